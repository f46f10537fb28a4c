"""The base of classifiers: coding labels, class weights, one-vs-rest scores and the views' rule."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from mvbench.data.indexes import in_order
from mvbench.data.labels import as_labels, number_by_appearance
from mvbench.data.undefined import check_scores
from mvbench.data.views import Views, as_views
from mvbench.errors import InputError, Unsuitable
from mvbench.learning.base import MultiViewEstimator
from mvbench.learning.base_parameters import FOR_THE_BASE, base_parameters
from mvbench.learning.training import Training, class_columns
from mvbench.learning.weights import with_class_weights
from mvbench.parameters import integer, one_of

Rule = Annotated[str | int, one_of("mean") | integer(), FOR_THE_BASE]
_TIE = 1e-12


class MultiViewClassifier(ClassifierMixin, MultiViewEstimator):
    """A scikit-learn classifier of Views. A subclass writes `_fit` and `_scores`.

    Beside what any `MultiViewEstimator` may do, it may

    - declare `class_weight: ClassWeight`, and find it multiplied into `training.weights`;
    - declare `rule: Rule`, and write `_view_scores` in place of `_scores`, or leave a function of
      each view's rows in `functions_`;
    - write `_class_probabilities(X)`, and gain `predict_proba`.
    """

    # Whether codes and scores go by the classes' first appearance, so that the earliest wins a tie
    # however labels are spelt. `order_` then has each code's position in `classes_`.
    _by_appearance = False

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

    @available_if(lambda self: "rule" in base_parameters(type(self)))
    def view_decision_function(self, X: Any) -> np.ndarray:
        """Each view's scores: shape (rows, views) for two classes, else (rows, views, classes).

        An absent view has the mean of those that the row has.
        """
        scores = self.__present_scores(self.validated(X))
        if len(self.classes_) > 2:
            return self.__in_class_order(scores)
        return scores[:, :, 0] * (-1 if self._by_appearance and self.order_[0] else 1)

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        if not isinstance(rule := self.__rule(), str) and rule >= X.n_views:
            raise Unsuitable(
                f"rule {rule}: view index out of range. Positions count from 0, and the last is "
                f"{X.n_views - 1}."
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.abilities.multiclass
        return tags

    # What a learner writes.

    def _scores(self, X: Views) -> np.ndarray:
        """One column of scores per class, or per problem of `Training.signs`."""
        self.check_views(X)  # The rule may have been changed since the fit.
        scores, rule = self.__present_scores(X), self.__rule()
        return scores.mean(axis=1) if isinstance(rule, str) else scores[:, rule]

    def _view_scores(self, X: Views) -> np.ndarray:
        """Scores of shape (rows, views, problems), for the problems of `Training.signs`."""
        return np.stack([f(A) for f, A in zip(self.functions_, X.arrays, strict=True)], axis=1)

    def _class_weight(self) -> Any:
        """The weights of classes that the base is to apply."""
        declared = "class_weight" in base_parameters(type(self))
        return getattr(self, "class_weight", None) if declared else None

    # What `MultiViewEstimator` asks of a task.

    def _training(self, views: Views, y: Any, weights: np.ndarray | None) -> Training:
        self.classes_, codes = np.unique(as_labels(y, len(views)), return_inverse=True)
        weights = with_class_weights(weights, self._class_weight(), self.classes_, codes)
        if self._by_appearance:
            self.order_, codes = number_by_appearance(codes)
        return Training(views, codes, len(self.classes_), weights=weights)

    def _validation_targets(self, y: Any, n_rows: int) -> np.ndarray:
        labels = as_labels(y, n_rows)
        if unknown := np.setdiff1d(labels, self.classes_).tolist():
            raise InputError(f"validation has the label {unknown[0]!r}, which no training row has.")
        codes = np.searchsorted(self.classes_, labels)
        return np.argsort(self.order_)[codes] if self._by_appearance else codes

    def _preparation(self) -> tuple[Any, ...]:
        return *super()._preparation(), self._by_appearance, repr(self._class_weight())

    # The base's own. Two underscores keep them clear of a subclass's names.

    def __rule(self) -> str | int:
        return self.rule if "rule" in base_parameters(type(self)) else "mean"

    def __defined(self, answer: Callable[[Views], np.ndarray], X: Any) -> np.ndarray:
        views = as_views(X)
        return check_scores(answer(self.validated(views)), views)

    def __present_scores(self, X: Views) -> np.ndarray:
        scores, there = self._view_scores(X), X.present[:, :, None]
        if X.is_complete:
            return scores
        return np.where(there, scores, scores.mean(axis=1, where=there, keepdims=True))

    def __in_class_order(self, columns: np.ndarray) -> np.ndarray:
        return columns[..., np.argsort(self.order_)] if self._by_appearance else columns


@dataclass(kw_only=True, repr=False, eq=False)
class ViewwiseClassifier(MultiViewClassifier):
    """The base with `rule` declared: a subclass writes `_fit` and `_view_scores`.

    `rule` predicts from the mean of the views' scores, or from the view at that position alone. It
    may be changed after fitting.
    """

    rule: Rule = "mean"


def top_classes(classes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The class that each row of a `decision_function` stands for."""
    return classes[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]


def _first_wins_ties(scores: np.ndarray) -> np.ndarray:
    """A copy in which each row's first top score, if another comes near it, is just above that."""
    scores = np.array(scores, dtype=float)
    top, winners = scores.max(axis=1), scores.argmax(axis=1)
    margin = _TIE * np.maximum(1, np.abs(np.nan_to_num(top)))
    tied = np.flatnonzero((scores >= (top - margin)[:, None]).sum(axis=1) > 1)
    scores[tied, winners[tied]] = (top + margin)[tied]
    return scores
