"""The one base of learners: validation, labels, weights, scaling, one-vs-rest and grids."""

import copy
import warnings
from abc import ABC
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from mvbench.data.indexes import in_order
from mvbench.data.labels import as_labels, as_row_values, number_by_appearance
from mvbench.data.layout import Layout
from mvbench.data.undefined import check_scores
from mvbench.data.views import Matrix, Views, as_views
from mvbench.errors import InputError, Unsuitable
from mvbench.learning.adapting import Adapter
from mvbench.learning.kernels import Gamma, kernel_settings
from mvbench.learning.scaling import Scale, scaler_for
from mvbench.learning.training import Abilities, Training, class_columns
from mvbench.learning.weights import ClassWeight, as_weights, with_class_weights
from mvbench.parameters import check_parameters, integer, one_of, signature_of

Rule = Annotated[str | int, one_of("mean") | integer()]
_TIE = 1e-12


class MultiViewClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier of Views. A subclass writes `_fit` and `_scores`.

    Parameters are declared with their ranges, most briefly as the fields of a
    `@dataclass(kw_only=True, repr=False, eq=False)`, and are checked in `fit`. A subclass may also

    - set `abilities`;
    - declare `scale: Scale`, and be handed rescaled views;
    - declare `class_weight: ClassWeight`, and find it multiplied into `training.weights`;
    - declare `rule: Rule`, and write `_view_scores` in place of `_scores`, or leave a function of
      each view's rows in `functions_`;
    - write `_class_probabilities(X)`, and gain `predict_proba`;
    - write `_grid_order(training)`, and gain `fit_grid`, whose fits share `training.cache`;
    - set `defect_` in a fit that ends in a model of no use. It becomes a warning;
    - set `diagnostics_`, a dict of numbers and short vectors, which a run stores and draws.
    """

    abilities = Abilities()
    # Whether `_fit` and `_scores` get the views side by side, as one.
    _concatenates = False
    # Whether codes and scores go by the classes' first appearance, so that the earliest wins a tie
    # however labels are spelt. `order_` then has each code's position in `classes_`.
    _by_appearance = False
    # Whether rescaling may make negative values of positive ones.
    _may_centre = True
    __scalers: Sequence[Callable[[Matrix], Matrix]] = ()
    __adapter: Adapter | None = None

    def __init_subclass__(cls, **options: Any) -> None:
        # scikit-learn reads from the signature of `fit` whether it may pass weights.
        if cls.abilities.weights and cls.fit is MultiViewClassifier.fit:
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
            preparation = model._scale_method(), model._may_centre, model._by_appearance
            alike.setdefault((*preparation, repr(model._class_weight())), []).append(model)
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

    def predict(self, X: Any) -> np.ndarray:
        """The class with the highest score, spelt as in training."""
        scores = self.decision_function(X)  # First, so that an unfitted model says so.
        return top_classes(self.classes_, scores)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy. A Series is matched to DataFrames by its index."""
        views = as_views(X)
        weights = in_order(views.index, sample_weight, "sample_weight")
        return super().score(views, in_order(views.index, y, "the labels"), weights)

    def decision_function(self, X: Any) -> np.ndarray:
        """Scores of shape (rows, classes); for two classes (rows,), positive for the second."""
        scores = self.__defined(self._scores, X)
        if self._by_appearance:
            scores = self.__in_class_order(_first_wins_ties(class_columns(scores)))
        if scores.ndim == 1 or len(self.classes_) > 2:
            return scores
        return scores[:, 0] if scores.shape[1] == 1 else scores[:, 1] - scores[:, 0]

    @available_if(lambda self: hasattr(self, "_class_probabilities"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """One column for each of `classes_`."""
        return self.__in_class_order(self.__defined(self._class_probabilities, X))

    @available_if(lambda self: isinstance(self, ViewwiseClassifier))
    def view_decision_function(self, X: Any) -> np.ndarray:
        """Each view's scores: shape (rows, views) for two classes, else (rows, views, classes).

        An absent view has the mean of those that the row has.
        """
        scores = self.__present_scores(self._checked(X))
        if len(self.classes_) > 2:
            return self.__in_class_order(scores)
        return scores[:, :, 0] * (-1 if self._by_appearance and self.order_[0] else 1)

    def check_views(self, X: Views) -> None:
        """Raise if the parameters are out of range or do not suit views like these.

        A run calls this before it fits anything. Subclasses add their own checks to it.
        """
        names = signature_of(type(self)).parameters
        check_parameters(type(self), {name: getattr(self, name) for name in names})
        if declares(type(self), "gamma", Gamma):
            kernel_settings(self, 1 if self._concatenates else X.n_views)
        if not isinstance(rule := self.__rule(), str) and rule >= X.n_views:
            raise Unsuitable(
                f"rule {rule}: view index out of range. Positions count from 0, and the last is "
                f"{X.n_views - 1}."
            )

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        """About how many bytes a fit on `X` takes beyond the data. A run skips what cannot fit."""
        return 0.0

    def validated(self, X: Any) -> Views:
        """`X` as `_scores` gets it: checked, laid out as in training, and rescaled."""
        return self._checked(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = bool(self.abilities.sparse)
        tags.input_tags.allow_nan = self.abilities.takes_nan(self)
        tags.classifier_tags.multi_class = self.abilities.multiclass
        return tags

    def __sklearn_clone__(self) -> Self:
        """A clone keeps the abilities that a spec gave this object."""
        cloned = super().__sklearn_clone__()
        if "abilities" in vars(self):
            cloned.abilities = self.abilities
        return cloned

    # What a subclass writes.

    def _fit(self, training: Training) -> None:
        """Learn from checked data, without changing it."""
        raise NotImplementedError

    def _scores(self, X: Views) -> np.ndarray:
        """One column of scores per class, or per problem of `Training.signs`."""
        self.check_views(X)  # The rule may have been changed since the fit.
        scores, rule = self.__present_scores(X), self.__rule()
        return scores.mean(axis=1) if isinstance(rule, str) else scores[:, rule]

    def _view_scores(self, X: Views) -> np.ndarray:
        """Scores of shape (rows, views, problems), for the problems of `Training.signs`."""
        return np.stack([f(A) for f, A in zip(self.functions_, X.arrays, strict=True)], axis=1)

    def _scale_method(self) -> str:
        """How to rescale the views."""
        return self.scale if declares(self.__class__, "scale", Scale) else "none"

    def _class_weight(self) -> Any:
        """The weights of classes that the base is to apply."""
        declared = hasattr(self, "class_weight") and declares(
            type(self), "class_weight", ClassWeight
        )
        return self.class_weight if declared else None

    # The base's own. Two underscores keep them clear of a subclass's names.

    def __rule(self) -> str | int:
        return self.rule if isinstance(self, ViewwiseClassifier) else "mean"

    def __defined(self, answer: Callable[[Views], np.ndarray], X: Any) -> np.ndarray:
        views = as_views(X)
        return check_scores(answer(self._checked(views)), views)

    def __present_scores(self, X: Views) -> np.ndarray:
        scores, there = self._view_scores(X), X.present[:, :, None]
        if X.is_complete:
            return scores
        return np.where(there, scores, scores.mean(axis=1, where=there, keepdims=True))

    def _prepare(
        self,
        X: Any,
        y: Any,
        unlabeled: Any = None,
        sample_weight: Any = None,
        validation: tuple[Any, Any] | None = None,
        groups: Any = None,
    ) -> Training:
        views, weights, able = as_views(X), None, self.abilities
        views.check_numeric()
        self.check_views(views)
        layout, y = Layout.of(views), in_order(views.index, y, "the labels")
        if groups is not None:
            groups = as_row_values(in_order(views.index, groups, "groups"), len(views), "groups")
        if sample_weight is not None:
            sample_weight = in_order(views.index, sample_weight, "sample_weight")
            if not (able.weights or type(self).abilities.weights):
                raise InputError(f"{type(self).__name__} cannot take sample_weight.")
            weights, y = as_weights(sample_weight, len(views)), as_labels(y, len(views))
            kept = weights > 0
            views, y, weights = views[kept], y[kept], weights[kept]
            groups = None if groups is None else groups[kept]
        self.classes_, codes = np.unique(as_labels(y, len(views)), return_inverse=True)
        weights = with_class_weights(weights, self._class_weight(), self.classes_, codes)
        if self._by_appearance:
            self.order_, codes = number_by_appearance(codes)
        kernels = able.kernels and not (self._concatenates and views.n_views > 1)
        self.__adapter = Adapter(missing_views=able.missing_views, kernels=kernels)
        views = self.__adapter.fit_transform(views, weights)
        self.__check_values(views)
        self.layout_ = layout
        self.n_features_in_, self.__scalers = sum(layout.widths), []
        unlabeled = None if unlabeled is None else self.__matched(unlabeled) or None
        # A few labelled rows leave most words unseen, so unlabelled ones count in scaling too.
        seen = Training(views, codes, 0, unlabeled if able.unlabeled else None, weights=weights)
        if (scale := self._scale_method()) != "none":
            rows, counts, centre = seen.all_views, seen.all_weights, self._may_centre
            self.__scalers = [
                scaler_for(scale, rows, at, counts, centre) for at in range(rows.n_views)
            ]
        unlabeled = unlabeled and self.__rescaled(unlabeled)
        return Training(
            self.__rescaled(views),
            codes,
            len(self.classes_),
            unlabeled,
            weights=weights,
            validation=validation and self.__coded(*validation),
            groups=groups,
        )

    def __coded(self, X: Any, y: Any) -> tuple[Views, np.ndarray]:
        views = self._checked(X)
        labels = as_labels(in_order(views.index, y, "the validation labels"), len(views))
        for label in np.setdiff1d(labels, self.classes_).tolist():
            raise InputError(f"validation has the label {label!r}, which no training row has.")
        codes = np.searchsorted(self.classes_, labels)
        return views, np.argsort(self.order_)[codes] if self._by_appearance else codes

    def _checked(self, X: Any) -> Views:
        return self.__rescaled(self.__matched(X))

    def __matched(self, X: Any) -> Views:
        if not hasattr(self, "layout_"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet. Call fit first.")
        views = self.layout_.match(as_views(X), "the model was fitted on")
        views = self.__adapter.transform(views) if self.__adapter else views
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

    def __in_class_order(self, columns: np.ndarray) -> np.ndarray:
        return columns[..., np.argsort(self.order_)] if self._by_appearance else columns


@dataclass(kw_only=True, repr=False, eq=False)
class ViewwiseClassifier(MultiViewClassifier, ABC):
    """The base with `rule` declared: a subclass writes `_fit` and `_view_scores`.

    `rule` predicts from the mean of the views' scores, or from the view at that position alone. It
    may be changed after fitting.
    """

    rule: Rule = "mean"

    @classmethod
    def __subclasshook__(cls, other: type) -> Any:
        """Any learner that declares `rule` is one."""
        return (cls is ViewwiseClassifier and declares(other, "rule", Rule)) or NotImplemented


def _fit_with_weights(
    self: MultiViewClassifier,
    X: Any,
    y: Any,
    unlabeled: Any = None,
    sample_weight: Any = None,
    **more: Any,
) -> MultiViewClassifier:
    """Fit to Views, or a list of matrices. `sample_weight` multiplies each row's loss."""
    weights = {} if sample_weight is None else {"sample_weight": sample_weight}
    return MultiViewClassifier.fit(self, X, y, unlabeled, **weights, **more)


def top_classes(classes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The class that each row of a `decision_function` stands for."""
    return classes[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]


def declares(cls: type, name: str, annotation: Any) -> bool:
    """Whether the class or an ancestor has a parameter of this name and range."""
    ancestors = (each for each in cls.__mro__ if MultiViewClassifier in each.__mro__)
    found = (signature_of(each).parameters.get(name) for each in ancestors)
    return any(each and each.allowed is annotation.__metadata__[0] for each in found)


def _first_wins_ties(scores: np.ndarray) -> np.ndarray:
    """A copy in which each row's first top score, if another comes near it, is just above that."""
    scores = np.array(scores, dtype=float)
    top, winners = scores.max(axis=1), scores.argmax(axis=1)
    margin = _TIE * np.maximum(1, np.abs(np.nan_to_num(top)))
    tied = np.flatnonzero((scores >= (top - margin)[:, None]).sum(axis=1) > 1)
    scores[tied, winners[tied]] = (top + margin)[tied]
    return scores
