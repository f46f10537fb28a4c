"""The base of all learners: validation, layout, absent and kernel views, weights and scaling."""

import copy
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from mvbench.data.indexes import in_order
from mvbench.data.labels import as_row_values, as_targets
from mvbench.data.layout import Layout
from mvbench.data.views import Views, as_views
from mvbench.errors import InputError
from mvbench.learning.adapting import Adapter
from mvbench.learning.base_parameters import base_parameters
from mvbench.learning.kernels import KERNEL_PARAMETERS, kernel_settings, kernels_for
from mvbench.learning.landmarks import LandmarkFeatures, landmark_maps, through_maps
from mvbench.learning.scaling import scaler_for
from mvbench.learning.training import Abilities, Training
from mvbench.learning.weights import as_weights
from mvbench.parameters import check_parameters, signature_of


class MultiViewEstimator(BaseEstimator):
    """A scikit-learn estimator of Views, whatever its task. Each task has a subclass.

    Parameters are declared with their ranges, most briefly as the fields of a
    `@dataclass(kw_only=True, repr=False, eq=False)`, and are checked in `fit`. A learner writes
    `_fit`, and may also

    - set `abilities`;
    - declare `scale: Scale`, and be handed rescaled views;
    - declare `landmarks: Landmarks` beside its kernel's parameters, and be handed Nyström features;
    - write `_grid_order(training)`, and gain `fit_grid`, whose fits share `training.cache`;
    - set `defect_` in a fit that ends in a model of no use. It becomes a warning;
    - set `diagnostics_`, a dict of numbers and short vectors, which a run stores and draws.
    """

    abilities = Abilities()
    # The name of the task, which the base of that task sets.
    _task = "classification"
    # What a default grid tries for `scale`, if the learner declares it.
    _scales_to_tune: ClassVar[tuple[str, ...]] = ("columns", "rows", "views")
    # Whether `_fit` and `_scores` get the views side by side, as one.
    _concatenates = False
    # Whether rescaling may make negative values of positive ones.
    _may_centre = True
    __maps: dict[int, LandmarkFeatures] | None = None

    def __init_subclass__(cls, **options: Any) -> None:
        # scikit-learn's ensembles pass weights to exactly those estimators whose `fit` names them,
        # so the signature has to follow `abilities`.
        if cls.abilities.weights and cls.fit is MultiViewEstimator.fit:
            cls.fit = _fit_with_weights  # type: ignore[method-assign]
        super().__init_subclass__(**options)

    def fit(self, X: Any, y: Any, unlabeled: Any = None, **more: Any) -> Self:
        """Fit to Views, or a list of matrices. Only semi-supervised learners use `unlabeled`.

        A learner that takes weights also takes `sample_weight`, which multiplies each row's loss.
        One that stops early takes `validation`, a pair of Views and labels. One that makes inner
        folds takes `groups`, a value for each row, and keeps the rows of a group in one fold.
        """
        self._fit(self._prepare(X, y, unlabeled, **more))
        if defect := getattr(self, "defect_", ""):
            warnings.warn(defect, stacklevel=2)
        return self

    @available_if(lambda self: hasattr(self, "_grid_order"))
    def fit_grid(
        self,
        X: Any,
        y: Any,
        grid: Iterable[Mapping[str, Any]],
        unlabeled: Any = None,
        **more: Any,
    ) -> list[Self]:
        """For each point of `grid`, a clone with those parameters, fitted as `fit` would have.

        The fits run in ascending `_grid_order`, so the order of `grid` changes no result.
        """
        blank, models = clone(self), []
        names = blank.get_params(deep=False).keys()
        alike: dict[tuple[Any, ...], list[Any]] = {}
        for point in grid:
            # On small data, `clone` and `set_params` for each point take as long as its fit.
            if point.keys() <= names:
                vars(model := copy.copy(blank)).update(point)
            else:
                model = clone(blank).set_params(**clone(dict(point), safe=False))
            models.append(model)
            alike.setdefault(model._preparation(), []).append(model)
        for first, *others in alike.values():
            before = set(vars(first))
            training = first._prepare(X, y, unlabeled, **more)
            for model in others:
                model.check_views(training.views)
                vars(model).update(
                    {name: vars(first)[name] for name in vars(first).keys() - before}
                )
            for model in sorted([first, *others], key=lambda each: each._grid_order(training)):
                model._fit(training)
        return models

    def check_views(self, X: Views) -> None:
        """Raise if the parameters are out of range or do not suit views like these.

        A run calls this before it fits anything. Subclasses add their own checks to it.
        """
        names = signature_of(type(self)).parameters
        check_parameters(type(self), {name: getattr(self, name) for name in names})
        if "gamma" in base_parameters(type(self)):
            kernel_settings(self, 1 if self._concatenates else X.n_views)

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        """About how many bytes a fit on `X` takes beyond the data. A run skips what cannot fit."""
        rows = len(X) + n_unlabeled
        return (
            8.0
            * rows
            * min(self.__landmarks() or 0, rows)
            * (1 if self._concatenates else X.n_views)
        )

    def validated(self, X: Any) -> Views:
        """`X` as `_scores` gets it: checked, laid out as in training, and rescaled."""
        views = self.__rescaled(self.__matched(X))
        return through_maps(self.__maps, views) if self.__maps else views

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = bool(self.abilities.sparse)
        tags.input_tags.allow_nan = self.abilities.takes_nan(self)
        return tags

    def __sklearn_clone__(self) -> Self:
        """A clone keeps the abilities that a spec gave this object."""
        cloned = super().__sklearn_clone__()
        if "abilities" in vars(self):
            cloned.abilities = self.abilities
        return cloned

    # What a learner writes.

    def _fit(self, training: Training) -> None:
        """Learn from checked data, without changing it."""
        raise NotImplementedError

    def _scale_method(self) -> str:
        """How to rescale the views."""
        return self.scale if "scale" in base_parameters(type(self)) else "none"

    # What the base of a task writes.

    def _training(self, views: Views, y: Any, weights: np.ndarray | None) -> Training:
        """These rows with their checked targets, and with any weights that follow from those."""
        raise NotImplementedError

    def _validation_targets(self, y: Any, n_rows: int) -> np.ndarray:
        """The targets of the rows for early stopping, in the form that `_training` gave."""
        raise NotImplementedError

    def _preparation(self) -> tuple[Any, ...]:
        """The settings that `_prepare` depends on. Fits that agree on them share its work."""
        kernels = (
            repr([getattr(self, name) for name in KERNEL_PARAMETERS]) if self.__landmarks() else ""
        )
        return self._scale_method(), self._may_centre, self.__landmarks(), kernels

    # The base's own. Two underscores keep them clear of a subclass's names.

    def _prepare(
        self,
        X: Any,
        y: Any,
        unlabeled: Any = None,
        sample_weight: Any = None,
        validation: tuple[Any, Any] | None = None,
        groups: Any = None,
    ) -> Training:
        views, able = as_views(X), self.abilities
        views.check_numeric()
        self.check_views(views)
        layout, training = Layout.of(views), self.__weighted(views, y, sample_weight, groups)
        kernels = able.kernels and not (self._concatenates and views.n_views > 1)
        self.__adapter = Adapter(missing_views=able.missing_views, kernels=kernels)
        training = replace(
            training, views=self.__adapter.fit_transform(training.views, training.weights)
        )
        self.__check_values(training.views)
        self.layout_, self.n_features_in_, self.__scalers = layout, sum(layout.widths), []
        unlabeled = None if unlabeled is None else self.__matched(unlabeled) or None
        if (scale := self._scale_method()) != "none":
            # A few labelled rows leave most words unseen, so unlabelled ones count in scaling too.
            seen = replace(training, unlabeled=unlabeled if able.unlabeled else None)
            rows, weights = seen.all_views, seen.all_weights
            self.__scalers = [
                scaler_for(scale, rows, at, weights, self._may_centre) for at in range(rows.n_views)
            ]
        unlabeled = self.__rescaled(unlabeled) if unlabeled else None
        training = replace(training, views=self.__rescaled(training.views), unlabeled=unlabeled)
        training = self.__through_landmarks(training)
        return replace(training, validation=self.__validation(*validation) if validation else None)

    def __landmarks(self) -> int | None:
        return self.landmarks if "landmarks" in base_parameters(type(self)) else None

    def __through_landmarks(self, training: Training) -> Training:
        self.__maps = None
        if not (count := self.__landmarks()):
            return training
        seen = training if self.abilities.unlabeled else replace(training, unlabeled=None)
        rows = seen.all_views
        self.__maps = maps = landmark_maps(kernels_for(self, rows, seen.all_weights), rows, count)
        unlabeled = through_maps(maps, seen.unlabeled) if seen.unlabeled else None
        return replace(training, views=through_maps(maps, training.views), unlabeled=unlabeled)

    def __weighted(self, views: Views, y: Any, sample_weight: Any, groups: Any) -> Training:
        """The rows whose weight is above zero."""
        y, weights = in_order(views.index, y, "the labels"), None
        if groups is not None:
            groups = as_row_values(in_order(views.index, groups, "groups"), len(views), "groups")
        if sample_weight is not None:
            if not (self.abilities.weights or type(self).abilities.weights):
                raise InputError(f"{type(self).__name__} cannot take sample_weight.")
            weights = as_weights(in_order(views.index, sample_weight, "sample_weight"), len(views))
            kept = weights > 0
            y = None if y is None else as_targets(y, len(views))[kept]
            views, weights = views[kept], weights[kept]
            groups = None if groups is None else groups[kept]
        return replace(self._training(views, y, weights), groups=groups)

    def __validation(self, X: Any, y: Any) -> tuple[Views, np.ndarray]:
        views = as_views(X)
        y = in_order(views.index, y, "the validation labels")
        return self.validated(views), self._validation_targets(y, len(views))

    def __matched(self, X: Any) -> Views:
        if not hasattr(self, "layout_"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet. Call fit first.")
        views = self.__adapter.transform(self.layout_.match(as_views(X), "the model was fitted on"))
        self.__check_values(views)
        return views

    def __check_values(self, views: Views) -> None:
        if not views.is_finite:
            views.check_finite(allow_nan=self.abilities.takes_nan(self))

    def __rescaled(self, X: Views) -> Views:
        if self.__scalers:
            X = X.replace(arrays=[f(A) for f, A in zip(self.__scalers, X.arrays, strict=True)])
        if not self._concatenates:
            return X
        kind = X.kinds[0] if len(set(X.kinds)) == 1 else "features"
        return Views([X.concatenated()], edges=X.edges, kinds=kind)


def _fit_with_weights(
    self: MultiViewEstimator,
    X: Any,
    y: Any,
    unlabeled: Any = None,
    sample_weight: Any = None,
    **more: Any,
) -> MultiViewEstimator:
    """Fit to Views, or a list of matrices. `sample_weight` multiplies each row's loss."""
    weights = {} if sample_weight is None else {"sample_weight": sample_weight}
    return MultiViewEstimator.fit(self, X, y, unlabeled, **weights, **more)
