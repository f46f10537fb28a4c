"""The one base of learners: validation, label coding, scaling, one-vs-rest and grids."""

import copy
import warnings
from abc import ABC
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from mvbench.data.labels import as_labels, number_by_appearance
from mvbench.data.layout import Layout
from mvbench.data.views import Views, as_views
from mvbench.errors import Unsuitable
from mvbench.learning.kernels import Gamma, KernelMixin, kernel_settings
from mvbench.learning.scaling import Scale, Scaler
from mvbench.learning.training import Abilities, Training, class_columns
from mvbench.parameters import check_parameters, integer, one_of, signature_of

Rule = Annotated[str | int, one_of("mean") | integer()]
_TIE = 1e-12


class MultiViewClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier of Views. A subclass writes `_fit` and `_scores`.

    Parameters are declared with their ranges, most briefly as the fields of a
    `@dataclass(kw_only=True, repr=False, eq=False)`, and are checked in `fit`. A subclass may also

    - set `abilities`;
    - declare `scale: Scale`, and be handed rescaled views;
    - declare `rule: Rule`, and write `_view_scores` in place of `_scores`, or leave a function of
      each view's rows in `functions_`;
    - write `_class_probabilities(X)`, and gain `predict_proba`;
    - write `_grid_order(training)`, and gain `fit_grid`, whose fits share `training.cache`;
    - set `defect_` in a fit that ends in a model of no use. It becomes a warning.
    """

    abilities = Abilities()
    # Whether `_fit` and `_scores` get the views side by side, as one.
    _concatenates = False
    # Whether codes and scores go by the classes' first appearance, so that the earliest wins a tie
    # however labels are spelt. `order_` then has each code's position in `classes_`.
    _by_appearance = False
    # Whether rescaling may make negative values of positive ones.
    _may_centre = True
    __scalers: Sequence[Scaler] = ()

    def fit(self, X: Any, y: Any, unlabeled: Any = None) -> Self:
        """Fit to Views, or a list of matrices. Only semi-supervised learners use `unlabeled`."""
        self._fit(self._prepare(X, y, unlabeled))
        if defect := getattr(self, "defect_", ""):
            warnings.warn(defect, stacklevel=2)
        return self

    @available_if(lambda self: hasattr(self, "_grid_order"))
    def fit_grid(
        self, X: Any, y: Any, grid: Iterable[Mapping[str, Any]], unlabeled: Any = None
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
            alike.setdefault(preparation, []).append(model)
        for first, *others in alike.values():
            before = set(vars(first))
            training = first._prepare(X, y, unlabeled)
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
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]

    def decision_function(self, X: Any) -> np.ndarray:
        """Scores of shape (rows, classes); for two classes (rows,), positive for the second."""
        scores = self._scores(self._checked(X))
        if self._by_appearance:
            scores = self.__in_class_order(_first_wins_ties(class_columns(scores)))
        if scores.ndim == 1 or len(self.classes_) > 2:
            return scores
        return scores[:, 0] if scores.shape[1] == 1 else scores[:, 1] - scores[:, 0]

    @available_if(lambda self: hasattr(self, "_class_probabilities"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """One column for each of `classes_`."""
        return self.__in_class_order(self._class_probabilities(self._checked(X)))

    @available_if(lambda self: isinstance(self, ViewwiseClassifier))
    def view_decision_function(self, X: Any) -> np.ndarray:
        """Each view's scores: shape (rows, views) for two classes, else (rows, views, classes)."""
        scores = self._view_scores(self._checked(X))
        if len(self.classes_) > 2:
            return self.__in_class_order(scores)
        return scores[:, :, 0] * (-1 if self._by_appearance and self.order_[0] else 1)

    def check_views(self, X: Views) -> None:
        """Raise if the parameters are out of range or do not suit views like these.

        A run calls this before it fits anything. Subclasses add their own checks to it.
        """
        names = signature_of(type(self)).parameters
        check_parameters(type(self), {name: getattr(self, name) for name in names})
        if declares(type(self), "gamma", Gamma) and not isinstance(self, KernelMixin):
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
        scores, rule = self._view_scores(X), self.__rule()
        return scores.mean(axis=1) if isinstance(rule, str) else scores[:, rule]

    def _view_scores(self, X: Views) -> np.ndarray:
        """Scores of shape (rows, views, problems), for the problems of `Training.signs`."""
        return np.stack([f(A) for f, A in zip(self.functions_, X.arrays, strict=True)], axis=1)

    def _scale_method(self) -> str:
        """How to rescale the views."""
        return self.scale if declares(self.__class__, "scale", Scale) else "none"

    # The base's own. Two underscores keep them clear of a subclass's names.

    def __rule(self) -> str | int:
        return self.rule if isinstance(self, ViewwiseClassifier) else "mean"

    def _prepare(self, X: Any, y: Any, unlabeled: Any = None) -> Training:
        views = as_views(X)
        self.check_views(views)
        self.__check_values(views)
        self.classes_, codes = np.unique(as_labels(y, len(views)), return_inverse=True)
        if self._by_appearance:
            self.order_, codes = number_by_appearance(codes)
        self.layout_, self.widths_ = Layout.of(views), views.widths
        self.n_features_in_, self.__scalers = views.shape[1], []
        unlabeled = None if unlabeled is None else self.__matched(unlabeled) or None
        if (scale := self._scale_method()) != "none":
            # A few labelled rows leave most words unseen, so unlabelled ones count too.
            seen = views.followed_by(unlabeled) if unlabeled and self.abilities.unlabeled else views
            self.__scalers = [Scaler.of(scale, A, centre=self._may_centre) for A in seen.arrays]
        unlabeled = unlabeled and self.__rescaled(unlabeled)
        return Training(self.__rescaled(views), codes, len(self.classes_), unlabeled)

    def _checked(self, X: Any) -> Views:
        return self.__rescaled(self.__matched(X))

    def __matched(self, X: Any) -> Views:
        if not hasattr(self, "widths_"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet. Call fit first.")
        # A plugin's own `fit_grid` may hand on the widths alone.
        layout = getattr(self, "layout_", None) or Layout.unnamed(self.widths_)
        views = layout.match(as_views(X), "the model was fitted on")
        self.__check_values(views)
        return views

    def __check_values(self, views: Views) -> None:
        if not views.is_finite:
            views.check_finite(allow_nan=self.abilities.takes_nan(self))

    def __rescaled(self, X: Views) -> Views:
        if self.__scalers:
            X = X.replace(arrays=[f(A) for f, A in zip(self.__scalers, X.arrays, strict=True)])
        return Views([X.concatenated()], edges=X.edges) if self._concatenates else X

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
