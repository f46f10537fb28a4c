"""Cooperative learning."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy import sparse
from sklearn.utils.metaestimators import available_if

from mvbench import Views
from mvbench.learning import (
    Abilities,
    ClassWeight,
    MultiViewClassifier,
    MultiViewRegressor,
    Scale,
    Training,
)
from mvbench.parameters import NonNegative, Positive, number, one_of
from mvbench_baselines.omics.lasso import Lasso
from mvbench_baselines.omics.outputs import feature_diagnostics, one_vs_rest_probabilities

Share = Annotated[float, number(at_least=0, at_most=1)]


def _lassos(training: Training, targets: np.ndarray, logistic: bool) -> list[Lasso]:
    """A problem for each row of `targets`."""
    views, weights = training.views, training.weights_or_ones
    X = views.concatenated()
    X = sparse.csc_array(X) if sparse.issparse(X) else np.asfortranarray(X)
    view_of = np.repeat(np.arange(views.n_views), views.widths)
    return [Lasso(X, view_of, y, weights / weights.sum(), logistic) for y in targets]


@dataclass(kw_only=True, repr=False, eq=False)
class Cooperative(MultiViewClassifier):
    """Cooperative learning: the lasso, with a penalty on views whose scores disagree.

        min  mean_t [loss(y_t, b + sum_v f_vt) + agreement/2 sum_{v<w} (f_vt - f_wt)^2]
             + lambda |w|_1 + ridge/2 |w|^2,      f_v = X_v w_v, with X centred

    The authors have no form for more than two classes, or for absent views. Here classes are taken
    one against the rest, and absent views are filled. The tuner chooses lambda, from a short grid,
    where the authors cross-validate 100 values inside the fit.

    Parameters
    ----------
    agreement : the paper's rho. 0 gives the lasso on the concatenated views.
    lasso : lambda, as a share of the least lambda that leaves a class with no feature.
    ridge : above 0, it gives the elastic net.
    loss : `logistic`, or `squared`, (y - f)^2 / 2 for y in {0, 1}, which gives no probabilities.
    tol : the largest error in a slope to accept, as a share of that least lambda.
    scale, class_weight : as in `svm`.

    Attributes
    ----------
    coef_, intercept_, lambdas_ : w on the rescaled columns, b and lambda: one row for two classes,
        and else a row for each of `classes_`.
    diagnostics_ : `features_per_view`, and as `chosen_features` the entries of `coef_` that are
        not zero, by feature and class: the 10,000 largest at most.

    References
    ----------
    Ding, Li, Narasimhan & Tibshirani (2022). Cooperative learning for multiview analysis. PNAS.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> Cooperative(agreement=0.5).fit(X, ["no", "no", "yes", "yes"]).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    abilities = Abilities(sparse=True, weights=True)

    scale: Scale = "standard"
    agreement: NonNegative = 0.0
    lasso: Share = 0.01
    ridge: NonNegative = 0.0
    loss: Annotated[str, one_of("logistic", "squared")] = "logistic"
    tol: Positive = 1e-5
    class_weight: ClassWeight = None

    def _grid_order(self, training: Training) -> tuple[str, float, float, float]:
        return self.loss, self.agreement, -self.ridge, -self.lasso

    def _fit(self, training: Training) -> None:
        problems = training.cache.get(
            "problems",
            self.loss,
            lambda: _lassos(training, 1.0 * (training.signs > 0), self.loss == "logistic"),
        )
        self.lambdas_ = self.lasso * np.array([each.largest for each in problems])
        found = [
            each.solve(penalty, self.agreement, self.ridge, self.tol)
            for each, penalty in zip(problems, self.lambdas_, strict=True)
        ]
        self.coef_, self.intercept_ = map(np.array, zip(*found, strict=True))
        self.diagnostics_ = feature_diagnostics(training.views, self.coef_, self.classes_)

    def _scores(self, X: Views) -> np.ndarray:
        threshold = 0.5 if self.loss == "squared" else 0.0
        return X.concatenated() @ self.coef_.T + self.intercept_ - threshold

    @available_if(lambda self: self.loss == "logistic")
    def _class_probabilities(self, X: Views) -> np.ndarray:
        return one_vs_rest_probabilities(self._scores(X))


@dataclass(kw_only=True, repr=False, eq=False)
class CooperativeRegressor(MultiViewRegressor):
    """Cooperative learning: the lasso, with a penalty on views whose predictions disagree.

        min  mean_t [(y_t - b - sum_v f_vt)^2 / 2 + agreement/2 sum_{v<w} (f_vt - f_wt)^2]
             + lambda |w|_1 + ridge/2 |w|^2,      f_v = X_v w_v, with X centred

    Absent views are filled. The tuner chooses lambda, from a short grid, where the authors
    cross-validate 100 values inside the fit.

    Parameters
    ----------
    agreement : the paper's rho. 0 gives the lasso on the concatenated views.
    lasso : lambda, as a share of the least lambda that leaves no feature.
    ridge, tol, scale : as in the classifier `cooperative`.

    Attributes
    ----------
    coef_, intercept_, lambda_ : w, b and lambda, for rescaled columns and the standardised target.
    diagnostics_ : `features_per_view`, and as `chosen_features` the entries of `coef_` that are
        not zero: the 10,000 largest at most.

    References
    ----------
    Ding, Li, Narasimhan & Tibshirani (2022). Cooperative learning for multiview analysis. PNAS.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [1.0], [0.0]]]
    >>> CooperativeRegressor().fit(X, [1, 2, 4, 5]).diagnostics_["features_per_view"].tolist()
    [1.0, 0.0]
    """

    abilities = Cooperative.abilities

    scale: Scale = "standard"
    agreement: NonNegative = 0.0
    lasso: Share = 0.03
    ridge: NonNegative = 0.0
    tol: Positive = 1e-5

    def _grid_order(self, training: Training) -> tuple[float, float, float]:
        return self.agreement, -self.ridge, -self.lasso

    def _fit(self, training: Training) -> None:
        targets = np.asarray(training.targets)[None]
        [problem] = training.cache.get("problems", None, lambda: _lassos(training, targets, False))
        self.lambda_ = self.lasso * problem.largest
        self.coef_, self.intercept_ = problem.solve(
            self.lambda_, self.agreement, self.ridge, self.tol
        )
        self.diagnostics_ = feature_diagnostics(training.views, self.coef_[None])

    def _predict(self, X: Views) -> np.ndarray:
        return X.concatenated() @ self.coef_ + self.intercept_
