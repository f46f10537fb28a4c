"""Least squares on each view, tied to the others by agreement or by a shared graph."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from mvbench import Views
from mvbench.learning import (
    KernelName,
    MultiViewRegressor,
    Rule,
    Scale,
    Training,
    neighbor_laplacian,
)
from mvbench.parameters import (
    Count,
    Flag,
    NonNegative,
    ViewWeights,
    view_shares,
)
from mvbench_baselines.semisupervised.coregularized import (
    Agreement,
    CoRegularized,
    CoRegularizedClassifier,
    Ridges,
    agreement_weight,
)
from mvbench_baselines.semisupervised.coupling import (
    agreeing,
    backward,
    cholesky,
    forward,
    solve_coupled,
    with_ridge,
)
from mvbench_baselines.semisupervised.spaces import Space


class AgreeingLeastSquares(CoRegularized):
    """The problem of `corls`, for any columns of targets."""

    intercept: Flag
    agreement: Agreement

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        needed = super().memory_needed(X, n_unlabeled)
        grams = (X.n_views + 1) * (len(X) + n_unlabeled) ** 2
        coupled = grams + 1.5 * ((X.n_views - 1) * n_unlabeled) ** 2
        return min(needed, 8.0 * (coupled if n_unlabeled else 2 * len(X) ** 2))

    def _fit_columns(self, training: Training, y: np.ndarray) -> None:
        n, spaces = len(training.views), self._spaces(training, self.intercept)
        ridges = self._ridges(spaces)
        agreement = agreement_weight(self.agreement, n, spaces[0].rows.shape[0])
        if spaces[0].primal:
            losses, right = _squared_loss(training, spaces, y)
            own = list(map(with_ridge, losses, ridges))
            weights = solve_coupled(own, [each.matrix[n:] for each in spaces], agreement, right)
        else:
            pairs = zip(spaces, ridges, strict=True)
            alone = training.cache.get(
                "alone", (spaces, ridges), lambda: [_KernelRidge(*pair, y) for pair in pairs]
            )
            pulls = agreeing([e.covariance for e in alone], [e.scores for e in alone], agreement)
            weights = list(map(_KernelRidge.coefficients, alone, pulls))
        self.functions_ = list(map(Space.function, spaces, weights))


@dataclass(kw_only=True, repr=False, eq=False)
class CoRLS(AgreeingLeastSquares, CoRegularizedClassifier):
    """Co-regularised least squares, after Sindhwani et al.: views agree on unlabelled rows.

        min  sum_v [sum_t (y_t - f_v(x_t))^2 + ridge_v |w_v|^2]
             + agreement sum_{v<o} sum_{x in U} (f_v(x) - f_o(x))^2

    Parameters
    ----------
    ridge : the weight of a view's norm, or a list with one per view.
    agreement : the weight of disagreement. `auto` is labelled rows / unlabelled rows.
    intercept : add 1 to each kernel, which gives f_v a bias that counts in its norm.
    rule : `mean` to predict from the mean of the views' scores, or one view's position.
    scale : how each view is rescaled first, as by `columns`, `rows` or `views`.
    kernel, gamma, degree, coef0 : as in scikit-learn's SVC, or a list with one value per view.
    landmarks : as in `svm`.

    References
    ----------
    Sindhwani, Niyogi & Belkin (2005). A co-regularization approach to semi-supervised learning
    with multiple views. ICML Workshop on Learning with Multiple Views.

    Examples
    --------
    >>> X, U = [[[-2.0], [2.0]], [[0.0], [4.0]]], [[[-1.0], [1.0]], [[1.0], [3.0]]]
    >>> CoRLS().fit(X, ["no", "yes"], unlabeled=U).predict(U).tolist()
    ['no', 'yes']
    """

    rule: Rule = "mean"
    intercept: Flag = True
    agreement: Agreement = "auto"

    def _fit(self, training: Training) -> None:
        self._fit_columns(training, training.signs.T)


@dataclass(kw_only=True, repr=False, eq=False)
class CoRLSRegressor(AgreeingLeastSquares, MultiViewRegressor):
    """Co-regularised least squares, after Brefeld et al.: views agree on unlabelled rows.

        min  sum_v [sum_t (y_t - f_v(x_t))^2 + ridge_v |w_v|^2]
             + agreement sum_{v<o} sum_{x in U} (f_v(x) - f_o(x))^2

    It predicts the mean of the f_v. This is the paper's exact form, and not its approximation.

    Parameters
    ----------
    ridge, agreement, intercept, scale, kernel, gamma, degree, coef0 : as in the classifier `corls`.
    landmarks : likewise.

    References
    ----------
    Brefeld, Gärtner, Scheffer & Wrobel (2006). Efficient co-regularised least squares regression.
    ICML.

    Examples
    --------
    >>> X, U = [[[-2.0], [2.0]], [[0.0], [4.0]]], [[[-1.0], [1.0]], [[1.0], [3.0]]]
    >>> model = CoRLSRegressor(kernel="linear", ridge=0.001).fit(X, [0, 8], unlabeled=U)
    >>> model.predict(U).round(1).tolist()
    [2.0, 6.0]
    """

    scale: Scale = "columns"
    kernel: KernelName = "rbf"
    ridge: Ridges = 1.0
    intercept: Flag = True
    agreement: Agreement = "auto"

    def _fit(self, training: Training) -> None:
        self._fit_columns(training, np.asarray(training.targets)[:, None])

    def _predict(self, X: Views) -> np.ndarray:
        return np.mean([f(A) for f, A in zip(self.functions_, X.arrays, strict=True)], axis=0)


class _KernelRidge:
    """One view fitted to the labelled rows alone, read as a Gaussian process.

    `scores` and `covariance` are its posterior on the unlabelled rows.
    """

    def __init__(self, space: Space, ridge: float, y: np.ndarray) -> None:
        n, self._ridge = len(y), ridge
        K = space.matrix if space.rows.shape[0] > n else space.computed()
        L = cholesky(K[:n, :n], ridge)
        z, S = forward(L, y), forward(L, K[:n, n:])
        self.scores, self.covariance = S.T @ z, (K[n:, n:] - S.T @ S) / ridge
        self._own, self._response = backward(L, z), backward(L, S)

    def coefficients(self, pull: np.ndarray) -> np.ndarray:
        """Those of all rows, once the scores have moved by `covariance @ pull`."""
        return np.vstack([self._own - self._response @ pull / self._ridge, pull / self._ridge])


@dataclass(kw_only=True, repr=False, eq=False)
class CoLapRLS(CoRegularizedClassifier):
    """Co-Laplacian least squares, after Sindhwani et al.: views share one graph.

        min  sum_v [sum_t (y_t - f_v(x_t))^2 + ridge_v |w_v|^2 + smoothness F_v' L F_v]

    F_v holds f_v at all rows, labelled or not. L is the weighted mean of the normalised
    Laplacians of the views' nearest-neighbour graphs on those rows.

    Parameters
    ----------
    ridge : the weight of a view's norm, or a list with one per view.
    smoothness : the weight of the graph penalty.
    neighbors : how many nearest rows each row is joined to.
    view_weights : each view's weight in L, rescaled to sum to 1.
    intercept, rule, scale, kernel, gamma, degree, coef0, landmarks : as in `corls`.

    References
    ----------
    Sindhwani, Niyogi & Belkin (2005). A co-regularization approach to semi-supervised learning
    with multiple views. ICML Workshop on Learning with Multiple Views.

    Examples
    --------
    >>> X, U = [[[-2.0], [2.0]], [[0.0], [4.0]]], [[[-1.5], [1.5]], [[0.5], [3.5]]]
    >>> CoLapRLS(neighbors=1).fit(X, ["no", "yes"], unlabeled=U).predict(U).tolist()
    ['no', 'yes']
    """

    rule: Rule = "mean"
    intercept: Flag = True
    smoothness: NonNegative = 1.0
    neighbors: Count = 6
    view_weights: ViewWeights = 1.0

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        view_shares(self.view_weights, X.n_views)

    def _fit(self, training: Training) -> None:
        n, spaces = len(training.views), self._spaces(training, self.intercept)
        shares = view_shares(self.view_weights, len(spaces))
        laplacian = training.cache.get(
            "graph",
            (self.neighbors, shares),
            lambda: sum(
                share * neighbor_laplacian(each.rows, self.neighbors, normalized=True)
                for share, each in zip(shares, spaces, strict=True)
                if share
            ),
        )

        def roughness() -> list[np.ndarray]:
            rough = [laplacian @ each.matrix for each in spaces]
            pairs = zip(spaces, rough, strict=True)
            return [each.matrix.T @ LP if each.primal else LP for each, LP in pairs]

        rough = training.cache.get("roughness", (spaces, self.neighbors, shares), roughness)
        terms = zip(rough, self._ridges(spaces), strict=True)
        systems = (with_ridge(self.smoothness * graph, ridge) for graph, ridge in terms)
        if spaces[0].primal:
            losses, right = _squared_loss(training, spaces, training.signs.T)
            own = list(map(np.add, systems, losses))
            weights = solve_coupled(own, [each.matrix[n:] for each in spaces], 0.0, right)
        else:  # (J K + ridge I + smoothness L K) w = J y, where J keeps the labelled rows.
            weights, y = [], np.pad(training.signs.T, [(0, len(spaces[0].matrix) - n), (0, 0)])
            for system, each in zip(systems, spaces, strict=True):
                system[:n] += each.matrix[:n]
                factor = linalg.lu_factor(system.T, overwrite_a=True, check_finite=False)
                weights.append(linalg.lu_solve(factor, y, trans=1, check_finite=False))
        self.functions_ = list(map(Space.function, spaces, weights))


def _squared_loss(
    training: Training, spaces: list[Space], y: np.ndarray
) -> tuple[list[Any], list[Any]]:
    """Each view's P'P and P'y on the labelled rows."""
    labeled = [each.matrix[: len(training.views)] for each in spaces]
    return training.cache.get(
        "loss",
        spaces,
        lambda: ([P.T @ P for P in labeled], [P.T @ y for P in labeled]),
    )
