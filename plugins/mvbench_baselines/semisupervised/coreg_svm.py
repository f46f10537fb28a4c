"""An SVM on the co-regularisation kernel."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from mvbench import Views
from mvbench.learning import (
    Training,
)
from mvbench.parameters import (
    Count,
    Flag,
    Positive,
    for_each_view,
    number,
    per_view,
)
from mvbench_baselines.libsvm import one_vs_rest
from mvbench_baselines.semisupervised.coregularized import (
    Agreement,
    CoRegularizedClassifier,
    agreement_weight,
)
from mvbench_baselines.semisupervised.coupling import solve_coupled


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
    scale : how each view is rescaled first: `none`, `columns`, `rows` or `views`.
    kernel, gamma, degree, coef0 : as in scikit-learn's SVC, or a list with one value per view.
    tol, max_iter : when LIBSVM stops. It warns if it reaches `max_iter`.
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
        return super().memory_needed(X, n_unlabeled) + (2 if self.bias else 5) * 8.0 * len(X) ** 2

    def _fit(self, training: Training) -> None:
        n, features = len(training.views), self._features(training)
        matrices = [each.matrix for each in features]
        agreement = agreement_weight(self.agreement, n, len(matrices[0]))
        # The free bias absorbs a shift, and LIBSVM's single-precision kernel is better without it.
        centres = [P[:n].mean(axis=0) * self.bias for P in matrices]

        def kernel() -> tuple[list[np.ndarray], np.ndarray, float]:
            labeled = [(P[:n] - centre).T for P, centre in zip(matrices, centres, strict=True)]
            own, unlabeled = self._ridges(matrices), [P[n:] for P in matrices]
            # Column t of a basis holds that view's weights for the function h(x_t, .).
            bases = solve_coupled(own, unlabeled, agreement, labeled)
            gram = np.vstack(labeled).T @ np.vstack(bases)
            gram = (gram + gram.T) / 2
            # Dividing the kernel and multiplying c changes no score, and suits single precision.
            unit = float(np.abs(gram).max()) or 1.0
            return bases, gram / unit, unit

        key = features, agreement, self.bias, for_each_view("ridge", self.ridge, len(features))
        bases, gram, unit = training.cache.get("kernel", key, kernel)
        # With the first row always positive, LIBSVM's path does not depend on how labels sort.
        flips = training.signs[:, 0]
        limits: dict[str, Any] = {"tol": self.tol, "max_iter": self.max_iter}
        signs = flips[:, None] * training.signs
        found = one_vs_rest(
            gram, signs, biased=self.bias, kernel="precomputed", C=self.c * unit, **limits
        )
        g, bias = flips * found.coefficients / unit, flips * found.bias
        self.n_iter_ = found.n_iter
        self.functions_ = [
            each.function(basis @ g, bias / len(features) - centre @ basis @ g)
            for each, basis, centre in zip(features, bases, centres, strict=True)
        ]

    def _scores(self, X: Views) -> np.ndarray:
        return np.sum([f(A) for f, A in zip(self.functions_, X.arrays, strict=True)], axis=0)
