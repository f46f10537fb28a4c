"""What the baselines share: an order of classes that ignores spelling, and work between fits."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from mvbench import Training, Views, number_by_appearance
from mvbench.learning import ScaledClassifier

T = TypeVar("T")

# A grid is fitted in this order of its parameters, so that points with work in common are adjacent.
_COSTLIEST_FIRST = ("kernel", "gamma", "degree", "coef0", "estimator", "ridge")
_TIE = 1e-12


def break_ties(scores: np.ndarray, winners: np.ndarray) -> np.ndarray:
    """A copy of `scores` in which each row's winner, if it ties for the top, is just above it."""
    scores = np.array(scores, dtype=float)
    top = scores.max(axis=1)
    margin = _TIE * np.maximum(1, np.abs(np.nan_to_num(top)))
    near = scores >= (top - margin)[:, None]
    tied = np.flatnonzero((near.sum(axis=1) > 1) & near[np.arange(len(scores)), winners])
    scores[tied, winners[tied]] = (top + margin)[tied]
    return scores


def class_columns(scores: np.ndarray) -> np.ndarray:
    """A column for each class, from one for each problem. Two classes differ by their one score."""
    scores = scores[:, None] if scores.ndim == 1 else scores
    return scores * [-0.5, 0.5] if scores.shape[1] == 1 else scores


class Lesson:
    """Training rows with classes numbered by first appearance, and the work done on them so far."""

    def __init__(self, training: Training) -> None:
        order, codes = number_by_appearance(training.codes)
        self.training = Training(training.views, codes, training.n_classes)
        self.columns = np.argsort(order)
        self._kept: dict[str, tuple[Any, Any]] = {}

    def shared(self, name: str, key: Any, make: Callable[[], T]) -> T:
        """`make()`, or its last result under `name` if `key` is the same. Do not change it."""
        if name not in self._kept or self._kept[name][0] != key:
            self._kept.pop(name, None)  # Free the old one before the new one is made.
            self._kept[name] = key, make()
        return self._kept[name][1]


class Baseline(ScaledClassifier):
    """A classifier that sees classes in order of first appearance, and gives ties to the earliest.

    A subclass writes `_learn` and `_class_scores`.
    """

    if TYPE_CHECKING:
        columns_: np.ndarray

    def _learn(self, lesson: Lesson) -> None:
        raise NotImplementedError

    def _class_scores(self, X: Views) -> np.ndarray:
        """A column for each class, in the lesson's order."""
        raise NotImplementedError

    def _fit_together(self, models: list[Self], training: Training) -> None:
        lesson = Lesson(training)
        for model in sorted(models, key=_place_in_grid):
            model.columns_ = lesson.columns
            model._learn(lesson)

    def _scores(self, X: Views) -> np.ndarray:
        scores = self._class_scores(X)
        return break_ties(scores, scores.argmax(axis=1))[:, self.columns_]

    def _scores_with_ties(self, X: Any) -> np.ndarray:
        """A column for each of `classes_`, with ties left as ties: metrics rank rows by them."""
        return self._class_scores(self._checked(X))[:, self.columns_]


def _place_in_grid(model: Baseline) -> list[str]:
    return [repr(getattr(model, name, None)) for name in (*_COSTLIEST_FIRST, "c")]
