"""Least squares on each view, tied to the others by agreement or by a shared graph."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mvbench import Views
from mvbench.learning import (
    Rule,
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
    CoRegularizedClassifier,
    agreement_weight,
)
from mvbench_baselines.semisupervised.coupling import solve_coupled
from mvbench_baselines.semisupervised.features import Features


@dataclass(kw_only=True, repr=False, eq=False)
class CoRLS(CoRegularizedClassifier):
    """Co-regularised least squares, after Sindhwani et al.: views agree on unlabelled rows.

        min  sum_v [sum_t (y_t - f_v(x_t))^2 + ridge_v |w_v|^2]
             + agreement sum_{v<o} sum_{x in U} (f_v(x) - f_o(x))^2

    Parameters
    ----------
    ridge : the weight of a view's norm, or a list with one per view.
    agreement : the weight of disagreement. `auto` is labelled rows / unlabelled rows.
    intercept : add 1 to each kernel, which gives f_v a bias that counts in its norm.
    rule : `mean` to predict from the mean of the views' scores, or one view's position.
    scale : how each view is rescaled first: `none`, `columns`, `rows` or `views`.
    kernel, gamma, degree, coef0 : as in scikit-learn's SVC, or a list with one value per view.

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
        n, features = len(training.views), self._features(training, self.intercept)
        matrices = [each.matrix for each in features]
        losses, right = _squared_loss(training, features)
        own = list(map(np.add, losses, self._ridges(matrices)))
        agreement = agreement_weight(self.agreement, n, len(matrices[0]))
        weights = solve_coupled(own, [P[n:] for P in matrices], agreement, right)
        self.functions_ = list(map(Features.function, features, weights))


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
    intercept, rule, scale, kernel, gamma, degree, coef0 : as in `corls`.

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
        n, features = len(training.views), self._features(training, self.intercept)
        matrices = [each.matrix for each in features]
        losses, right = _squared_loss(training, features)
        shares = view_shares(self.view_weights, len(features))

        def roughness() -> list[np.ndarray]:
            laplacian = sum(
                share * neighbor_laplacian(each.rows, self.neighbors, normalized=True)
                for share, each in zip(shares, features, strict=True)
                if share
            )
            return [P.T @ (laplacian @ P) for P in matrices]

        rough = training.cache.get("roughness", (features, self.neighbors, shares), roughness)
        terms = zip(losses, self._ridges(matrices), rough, strict=True)
        own = [loss + ridge + self.smoothness * graph for loss, ridge, graph in terms]
        weights = solve_coupled(own, [P[n:] for P in matrices], 0.0, right)
        self.functions_ = list(map(Features.function, features, weights))


def _squared_loss(training: Training, features: list[Features]) -> tuple[list[Any], list[Any]]:
    """Each view's P'P and P'y on the labelled rows, for one-vs-rest targets y of +1 and -1."""
    labeled = [each.matrix[: len(training.views)] for each in features]
    return training.cache.get(
        "loss",
        features,
        lambda: ([P.T @ P for P in labeled], [P.T @ training.signs.T for P in labeled]),
    )
