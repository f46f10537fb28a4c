"""Least squares on each view, tied to the others by agreement or by a shared graph."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np

from mvbench import (
    Count,
    Flag,
    Matrix,
    NonNegative,
    ParameterError,
    Training,
    Views,
    ViewwiseClassifier,
    for_each_view,
    neighbor_laplacian,
    number,
    per_view,
)
from mvbench_baselines.semisupervised.base import all_rows
from mvbench_baselines.semisupervised.coregularized import (
    Agreement,
    CoRegularizedClassifier,
    agreement_weight,
)
from mvbench_baselines.semisupervised.coupling import solve_coupled
from mvbench_baselines.semisupervised.features import Features


@dataclass(kw_only=True, repr=False, eq=False)
class LeastSquaresClassifier(CoRegularizedClassifier, ViewwiseClassifier):
    """A learner that fits each view's function to targets of +1 and -1, one-vs-rest."""

    intercept: Flag = True

    def _matrices(self, features: list[Features]) -> list[np.ndarray]:
        if not self.intercept:
            return [each.matrix for each in features]
        return [np.column_stack([each.matrix, np.ones(len(each.matrix))]) for each in features]

    def _keep(self, features: list[Features], weights: list[np.ndarray]) -> None:
        self.functions_ = [
            each.function(w[:-1], w[-1]) if self.intercept else each.function(w, 0.0)
            for each, w in zip(features, weights, strict=True)
        ]


@dataclass(kw_only=True, repr=False, eq=False)
class CoRLS(LeastSquaresClassifier):
    """Co-regularised least squares, after Sindhwani et al.: views agree on unlabelled rows.

        min  sum_v [sum_t (y_t - f_v(x_t))^2 + ridge_v |w_v|^2]
             + agreement sum_{v<o} sum_{x in U} (f_v(x) - f_o(x))^2

    Parameters
    ----------
    ridge : the weight of a view's norm, or a list with one a view.
    agreement : the weight of disagreement. `auto` is labelled rows / unlabelled rows.
    intercept : add 1 to each kernel, which gives f_v a bias that counts in its norm.
    rule : `mean` to predict from the mean of the views' scores, or one view's position.
    scale : `none`, or rescale each view first: `rows` to length 1, `views` to a total variance
        of 1, `columns` to that with all its columns' variances equal.
    kernel, gamma, degree, coef0 : as in scikit-learn's SVC, or a list with one value a view.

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

    agreement: Agreement = "auto"

    def _shared_across(self) -> set[str]:
        return {"ridge", "agreement", "rule"}

    def _fit_together(self, models: list[Self], training: Training) -> None:
        rows, n = all_rows(training), len(training.views)
        features = self._features(rows)
        matrices = self._matrices(features)
        losses = [P[:n].T @ P[:n] for P in matrices]
        right = [P[:n].T @ training.signs.T for P in matrices]
        for model in models:
            own = list(map(np.add, losses, model._ridges(matrices)))
            agreement = agreement_weight(model.agreement, n, len(rows))
            model._keep(features, solve_coupled(own, [P[n:] for P in matrices], agreement, right))


@dataclass(kw_only=True, repr=False, eq=False)
class CoLapRLS(LeastSquaresClassifier):
    """Co-Laplacian least squares, after Sindhwani et al.: views share one graph.

        min  sum_v [sum_t (y_t - f_v(x_t))^2 + ridge_v |w_v|^2 + smoothness F_v' L F_v]

    F_v holds f_v at all rows, labelled or not. L is the weighted mean of the normalised
    Laplacians of the views' nearest-neighbour graphs on those rows.

    Parameters
    ----------
    ridge : the weight of a view's norm, or a list with one a view.
    smoothness : the weight of the graph penalty.
    neighbors : how many nearest rows each row is joined to.
    view_weights : each view's weight in L, rescaled to sum to 1.
    intercept : add 1 to each kernel, which gives f_v a bias that counts in its norm.
    rule : `mean` to predict from the mean of the views' scores, or one view's position.
    scale : `none`, or rescale each view first: `rows` to length 1, `views` to a total variance
        of 1, `columns` to that with all its columns' variances equal.
    kernel, gamma, degree, coef0 : as in scikit-learn's SVC, or a list with one value a view.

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

    smoothness: NonNegative = 1.0
    neighbors: Count = 6
    view_weights: Annotated[Any, per_view(number(at_least=0))] = 1.0

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        if not any(for_each_view("view_weights", self.view_weights, X.n_views)):
            raise ParameterError(
                "view_weights", "view_weights are all zero. Give some view a weight above 0."
            )

    def _shared_across(self) -> set[str]:
        return {"ridge", "smoothness", "rule"}

    def _fit_together(self, models: list[Self], training: Training) -> None:
        rows, n = all_rows(training), len(training.views)
        features, laplacian = self._features(rows), self._laplacian(rows)
        matrices = self._matrices(features)
        terms = [(P[:n].T @ P[:n], P.T @ (laplacian @ P)) for P in matrices]
        right = [P[:n].T @ training.signs.T for P in matrices]
        for model in models:
            own = [
                loss + ridge + model.smoothness * roughness
                for (loss, roughness), ridge in zip(terms, model._ridges(matrices), strict=True)
            ]
            model._keep(features, solve_coupled(own, [P[n:] for P in matrices], 0.0, right))

    def _laplacian(self, rows: Views) -> Matrix:
        weights = for_each_view("view_weights", self.view_weights, rows.n_views)
        return sum(
            weight / sum(weights) * neighbor_laplacian(A, self.neighbors, normalized=True)
            for weight, A in zip(weights, rows.arrays, strict=True)
            if weight
        )
