"""A regressor for each view: pick one of them, or combine them all."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from mvbench import Matrix, Views
from mvbench.learning import ESTIMATOR, Kernel, MultiViewRegressor, Scale, Training, ViewFunction
from mvbench.parameters import TEXT, Seed, integer, one_of
from mvbench_baselines.stack.left_out import Targets
from mvbench_baselines.stack.regressor import stacking_weights
from mvbench_baselines.supervised.fusion import BestView, LateFusion, view_position
from mvbench_baselines.supervised.members import TakesEstimator
from mvbench_baselines.supervised.ridge import RidgeOrAuto, RidgeProblem, ridge_bytes
from mvbench_baselines.supervised.sklearn_adapter import SklearnRegressor, in_own_units

Member = Callable[[Matrix], np.ndarray]


@dataclass(frozen=True)
class NamedRegressor:
    """A user's regressor, whose predictions are standardised by this `mean` and `scale`."""

    model: SklearnRegressor
    mean: float
    scale: float

    def __call__(self, rows: Matrix) -> np.ndarray:
        return (self.model.predict(rows) - self.mean) / self.scale


@dataclass(kw_only=True, repr=False, eq=False)
class CompositeRegressor(TakesEstimator, MultiViewRegressor):
    """A learner built from one member for each view."""

    _penalty = "ridge"

    scale: Scale = "columns"
    estimator: Annotated[Any, ESTIMATOR | one_of(None)] = None
    ridge: RidgeOrAuto = "auto"
    random_state: Seed = None

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        if self.estimator is not None:
            SklearnRegressor(self.estimator).check_views(X)

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return ridge_bytes(len(X), max(X.widths)) if self.estimator is None else 0.0

    def _members(self, training: Training, among: Any = True) -> list[Member]:
        """A member for each view, fitted to the rows that have it, `among` those of this mask."""
        pairs = zip(training.views.arrays, training.views.present.T, strict=True)
        targets = Targets.of(training)
        return [self._member(training, A, targets, among & there) for A, there in pairs]

    def _member(self, training: Training, A: Matrix, targets: Targets, rows: np.ndarray) -> Member:
        if not rows.any():
            return ViewFunction(Kernel(), None, np.zeros(A.shape[1]), 0.0)
        if self.estimator is None:
            return RidgeProblem(A[rows], targets[rows]).solve(self.ridge)[0]
        model = SklearnRegressor(self.estimator, random_state=self.random_state).fit(
            A[rows],
            in_own_units(self, targets.values[rows, 0]),
            sample_weight=None if training.weights is None else training.weights[rows],
            groups=None if training.groups is None else training.groups[rows],
        )
        return NamedRegressor(model, self.target_mean_, self.target_scale_)


@dataclass(kw_only=True, repr=False, eq=False)
class BestViewRegressor(CompositeRegressor):
    """A regressor on the single view that tuning picks.

    Each view gets its own regressor, by default that of the learner `ridge`.

    Parameters
    ----------
    view : the position or name of the view that predicts. It may be changed after fitting.
    estimator : an import path, `{use: PATH, params: {...}}` or an estimator, to use instead of
        ridge regression, as `sklearn` would. Tune its parameters as `estimator__name`.
    ridge : as in `ridge`. `auto` chooses one for each view. It has no effect on an `estimator`.
    scale : how each view is rescaled first, as by `columns`, `rows` or `views`.
    random_state : the seed of an `estimator` that has none.

    Examples
    --------
    >>> X = Views([[[0.0], [0.0], [0.0], [0.0]], [[0.0], [1.0], [4.0], [3.0]]])
    >>> BestViewRegressor(view=1).fit(X, [1, 3, 9, 7]).predict(X).round(2).tolist()
    [1.0, 3.0, 9.0, 7.0]
    """

    abilities = BestView.abilities

    view: Annotated[int | str, integer() | TEXT] = 0

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        view_position(X, self.view)

    def _fit(self, training: Training) -> None:
        self.members_ = self._members(training)

    def _predict(self, X: Views) -> np.ndarray:
        at = view_position(X.replace(names=self.layout_.names), self.view)
        return self.members_[at](X.arrays[at])


@dataclass(kw_only=True, repr=False, eq=False)
class LateFusionRegressor(CompositeRegressor):
    """A regressor for each view, combined by their mean or by stacking.

    Each view's regressor, by default ridge regression, predicts the standardised target as f_v(x).

        mean:      the mean of the f_v(x)
        stacking:  sum_v u_v f_v(x), for the u >= 0 that minimises
                   sum_t (y_t - sum_v u_v F_vt)^2 + |u|^2

    F_vt is what view v predicts for row t when it was not trained on it. A view's regressor learns
    from the rows that have the view. Where it is absent, its f_v is the mean of the others'.

    Parameters
    ----------
    fusion : `mean` or `stacking`.
    folds : the folds of stacking. The rows of a group share one, or without groups duplicate rows
        do.
    estimator, ridge, scale, random_state : each view's regressor, as in `best-view`.

    References
    ----------
    Breiman (1996). Stacked regressions. Machine Learning.

    Examples
    --------
    >>> X = Views([[[0.0], [1.0], [2.0], [3.0]], [[5.0], [5.0], [5.0], [5.0]]])
    >>> LateFusionRegressor().fit(X, [0, 4, 8, 12]).predict(X).round(2).tolist()
    [3.0, 5.0, 7.0, 9.0]
    """

    abilities = LateFusion.abilities

    fusion: Annotated[str, one_of("mean", "stacking")] = "mean"
    folds: Annotated[int, integer(at_least=2)] = 5

    def _fit(self, training: Training) -> None:
        views, y = training.views, np.asarray(training.targets)
        self.members_ = self._members(training)
        self.view_weights_ = np.full(views.n_views, 1 / views.n_views)
        if self.fusion == "stacking":
            held_out, fold_of = _predictions(self.members_, views), training.folds(self.folds)
            for fold in np.unique(fold_of[fold_of >= 0]):
                held = fold_of == fold
                held_out[:, held] = _predictions(self._members(training, ~held), views[held])
            self.view_weights_ = stacking_weights(held_out, y, training.weights_or_ones)

    def _predict(self, X: Views) -> np.ndarray:
        return self.view_weights_ @ _predictions(self.members_, X)


def _predictions(members: list[Member], X: Views) -> np.ndarray:
    """Shape (views, rows). An absent view has the mean of those that the row has."""
    found = np.array([member(A) for member, A in zip(members, X.arrays, strict=True)])
    return np.where(X.present.T, found, found.mean(axis=0, where=X.present.T))
