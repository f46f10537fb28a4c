"""What the baselines share: scaling, an order of classes that ignores spelling, and grids."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
from sklearn.base import clone

from mvbench import MultiViewClassifier, Training, Views, number_by_appearance
from mvbench_baselines.supervised.scaling import Scale, Scaler

T = TypeVar("T")

# A grid is fitted in this order of its parameters, so that points with work in common are adjacent.
_COSTLIEST_FIRST = ("scale", "kernel", "gamma", "degree", "coef0", "estimator", "ridge")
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


class Baseline(MultiViewClassifier):
    """A classifier that sees classes in order of first appearance, and gives ties to the earliest.

    A subclass writes `_learn` and `_class_scores`.
    """

    def _learn(self, lesson: Lesson) -> None:
        raise NotImplementedError

    def _class_scores(self, X: Views) -> np.ndarray:
        """A column for each class, in the lesson's order."""
        raise NotImplementedError

    def _fit(self, training: Training) -> None:
        lesson = Lesson(training)
        self.columns_ = lesson.columns
        self._learn(lesson)

    def _scores(self, X: Views) -> np.ndarray:
        scores = self._class_scores(X)
        return break_ties(scores, scores.argmax(axis=1))[:, self.columns_]


@dataclass(kw_only=True, repr=False, eq=False)
class ScaledBaseline(Baseline):
    """A baseline that may rescale its views, and shares work between the points of a grid."""

    scale: Scale = "none"

    def fit_grid(
        self, X: Any, y: Any, grid: Iterable[Mapping[str, Any]], unlabeled: Any = None
    ) -> list[Self]:
        """A fitted clone for each point of `grid`, the same as `fit` would give."""
        models = [clone(self).set_params(**clone(dict(point), safe=False)) for point in grid]
        if not models:
            return []
        training = models[0]._prepare(X, y)
        lesson = Lesson(training)
        for model in sorted(models, key=_place_in_grid):
            model.check_views(training.views)
            model.classes_, model.widths_ = models[0].classes_, models[0].widths_
            model.columns_ = lesson.columns
            model._learn(lesson)
        return models

    def _fit_scale(self, lesson: Lesson) -> Views:
        """Set `scalers_`, and give the training views rescaled."""
        views = lesson.training.views
        self.scalers_: list[Scaler] = lesson.shared(
            "scalers", self.scale, lambda: [Scaler.of(self.scale, rows) for rows in views.arrays]
        )
        return lesson.shared("scaled", self.scale, lambda: self._scaled(views))

    def _scaled(self, X: Views) -> Views:
        return Views([scaler(rows) for scaler, rows in zip(self.scalers_, X.arrays, strict=True)])


def _place_in_grid(model: ScaledBaseline) -> list[str]:
    return [repr(getattr(model, name, None)) for name in (*_COSTLIEST_FIRST, "c")]
