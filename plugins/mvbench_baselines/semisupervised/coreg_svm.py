"""An SVM on the co-regularisation kernel."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from mvbench import Views
from mvbench.learning import (
    Gram,
    LinearGram,
    Training,
)
from mvbench.parameters import (
    Count,
    Flag,
    Positive,
    number,
    per_view,
)
from mvbench_baselines.hinge import one_vs_rest
from mvbench_baselines.semisupervised.coregularized import (
    Agreement,
    CoRegularizedClassifier,
    agreement_weight,
)
from mvbench_baselines.semisupervised.coupling import agreeing, solve_coupled
from mvbench_baselines.semisupervised.spaces import Space
from mvbench_baselines.supervised.machines import is_tall


@dataclass(kw_only=True, repr=False, eq=False)
class CoRegSVM(CoRegularizedClassifier):
    """Co-regularised SVM, after Sindhwani & Rosenberg: hinge loss on a sum of agreeing views.

        min  R / 2 + c sum_t max(0, 1 - y_t (sum_v f_v(x_t) + b))
        R = sum_v ridge_v |w_v|^2 + agreement sum_{v<o} sum_{x in U} (f_v(x) - f_o(x))^2

    The least R that gives a sum F is F's squared norm under one kernel, so this is an ordinary SVM
    on that kernel, one-vs-rest. The paper averages the views, which divides the kernel by V^2.

    Parameters
    ----------
    c : the weight of the loss.
    ridge : the weight of a view's norm, or a list with one per view.
    agreement : the weight of disagreement. `auto` is labelled rows / unlabelled rows.
    scale : how each view is rescaled first, as by `columns`, `rows` or `views`.
    kernel, gamma, degree, coef0 : as in scikit-learn's SVC, or a list with one value per view.
    landmarks : as in `svm`.
    tol, max_iter : as in `svm`.
    bias : false to fix b at zero.

    References
    ----------
    Sindhwani & Rosenberg (2008). An RKHS for multi-view learning and manifold co-regularization.
    ICML.

    Examples
    --------
    >>> X, U = [[[-2.0], [2.0]], [[-1.0], [3.0]]], [[[-1.0], [1.0]], [[0.0], [2.0]]]
    >>> CoRegSVM().fit(X, ["no", "yes"], unlabeled=U).predict(U).tolist()
    ['no', 'yes']
    """

    c: Positive = 1.0
    ridge: Annotated[Any, per_view(number(above=0))] = 1.0
    agreement: Agreement = "auto"
    tol: Positive = 1e-4
    max_iter: Count = 1_000_000
    bias: Flag = True

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        needed = super().memory_needed(X, n_unlabeled)
        return needed if n_unlabeled else min(needed, 2 * 8.0 * len(X) ** 2)

    def _fit(self, training: Training) -> None:
        n, spaces = len(training.views), self._spaces(training)
        ridges = self._ridges(spaces)
        agreement = agreement_weight(self.agreement, n, spaces[0].rows.shape[0])
        make = _by_features if spaces[0].primal else _by_kernels
        key = spaces, ridges, agreement if training.unlabeled else 0
        gram, weights = training.cache.get(
            "kernel", key, lambda: make(spaces, ridges, agreement, n)
        )
        # With the first row always positive, SMO's path does not depend on how labels sort.
        flips = training.signs[:, 0]
        g, bias = one_vs_rest(self, gram, flips[:, None] * training.signs)
        pairs = zip(spaces, weights(flips * g), strict=True)
        self.functions_ = [each.function(w, flips * bias / len(spaces)) for each, w in pairs]

    def _scores(self, X: Views) -> np.ndarray:
        return np.sum([f(A) for f, A in zip(self.functions_, X.arrays, strict=True)], axis=0)


# The co-regularisation kernel h on the n labelled rows, and the way from the g of a function
# sum_t g_t h(x_t, .) to each view's coefficients.
_Joint = tuple[Gram, Callable[[np.ndarray], list[np.ndarray]]]


def _by_features(spaces: list[Space], ridges: list[float], agreement: float, n: int) -> _Joint:
    labeled = [each.matrix[:n] for each in spaces]
    own = [ridge * np.eye(P.shape[1]) for ridge, P in zip(ridges, labeled, strict=True)]
    bases = solve_coupled(own, [e.matrix[n:] for e in spaces], agreement, [P.T for P in labeled])
    left, right = np.hstack(labeled), np.hstack([basis.T for basis in bases])
    gram = (
        LinearGram(_root(left, right)) if is_tall("linear", *left.shape) else Gram(left @ right.T)
    )
    return gram, lambda g: [basis @ g for basis in bases]


def _root(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Z with Z Z' = left right', which is positive semidefinite."""
    Q, R = np.linalg.qr(left)
    values, vectors = np.linalg.eigh(R @ (right.T @ Q))
    return np.asarray(Q @ (vectors * np.sqrt(np.maximum(values, 0))))


def _by_kernels(spaces: list[Space], ridges: list[float], agreement: float, n: int) -> _Joint:
    gram, covariances, alone = np.zeros((n, n)), [], []
    for each, ridge in zip(spaces, ridges, strict=True):
        K = each.matrix.copy() if each.rows.shape[0] > n else each.computed()
        K /= ridge
        gram += K[:n, :n]
        covariances.append(K[n:, n:].copy())
        alone.append(K[n:, :n].copy())
        del K
    pulls = agreeing(covariances, alone, agreement)
    if len(alone[0]):
        gram += np.vstack(alone).T @ np.vstack(pulls)
    pairs = list(zip(pulls, ridges, strict=True))
    return Gram(gram), lambda g: [np.vstack([g, pull @ g]) / ridge for pull, ridge in pairs]
