"""Fitting a learner at points of its grid, on one set of training rows."""

import copy
import functools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mvbench.clock import work_clock
from mvbench.data.dataset import Dataset
from mvbench.data.views import Views
from mvbench.evaluation.features import Features, build_learner, split_point
from mvbench.evaluation.grid import Point, probes
from mvbench.evaluation.recipe import BoundLearner, Recipe
from mvbench.evaluation.shuffling import Shuffled
from mvbench.evaluation.view_cache import FitGenerators
from mvbench.learning.estimators import derive_seed
from mvbench.learning.folds import early_stopping_fold


@dataclass
class Stopwatch:
    """The number of fits, and their seconds."""

    seconds: float = 0.0
    fits: int = 0

    def timed(self, fit: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        began = work_clock()
        result = fit(*arguments, **keywords)
        self.seconds += work_clock() - began
        return result


def shared_fits(learner: BoundLearner, points: Sequence[Point]) -> list[list[list[int]]]:
    """The points' positions, grouped by the pipeline and then by the fit that they can share."""
    groups: dict[Any, dict[Any, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, point in enumerate(points):
        steps, own = split_point(learner, point)
        fitted = {name: own[name] for name in own if name not in learner.spec.prediction_params}
        groups[_identity(steps)][_identity(fitted)].append(at)
    return [list(fits.values()) for fits in groups.values()]


def _identity(params: Point) -> frozenset[tuple[str, int]]:
    """Values need not be hashable, and equal ones, as 1 and 1.0 are, need not mean the same."""
    return frozenset((name, id(value)) for name, value in params.items())


def stops_early(learner: BoundLearner) -> bool:
    """Whether the learner wants validation rows, at any point of the suite's grid."""
    if not callable(wants := learner.spec.validation):
        return wants
    return any(wants(build_learner(learner, point, 0)) for point in probes(learner.grid or {}))


class FoldData:
    """Training rows, with the data set's generators fitted on them.

    If its fits `only_rank` the points of a grid, a learner may say how to make them cheaper.
    """

    def __init__(
        self,
        recipe: Recipe,
        dataset: Dataset,
        train: np.ndarray,
        unlabeled: np.ndarray,
        seed: int,
        clock: Stopwatch,
        generate: FitGenerators,
        *,
        only_rank: bool = False,
    ) -> None:
        self._only_rank = only_rank
        self._learner, self._dataset, self._seed, self._clock = recipe.learner, dataset, seed, clock
        spec = self._learner.spec
        self._unlabeled, self._stopping = unlabeled if spec.unlabeled else train[:0], train[:0]
        if stops_early(self._learner):
            fitting, stopping = early_stopping_fold(recipe.task.rows(dataset, train), seed)
            train, self._stopping = train[fitting], train[stopping]
        self._groups = dataset.groups[train] if spec.groups and dataset.groups is not None else None
        self._task, self._labels = recipe.task, dataset.labels_of(train)
        self.classes = recipe.task.classes(self._labels)
        self.generators = generate(recipe.pipeline, dataset, train, derive_seed(seed, "views"))
        self._last: tuple[Point, Features] | None = None

    def features(self, point: Point) -> Features:
        """What prepares rows for the learner at this point. Its own pipeline counts as fitting."""
        steps = split_point(self._learner, point)[0]
        if self._last is None or _identity(self._last[0]) != _identity(steps):
            clock = self._clock if self._learner.pipeline else Stopwatch()
            given = (self._learner, steps, self.generators, self._labels, self._seed)
            self._last = steps, clock.timed(Features, *given)
        return self._last[1]

    def fit(self, points: Sequence[Point]) -> Iterator[Any]:
        """A fitted model for each point, in order. The points share their pipeline's parameters.

        Each fit gets its own copy of the data.
        """
        features, seed = self.features(points[0]), derive_seed(self._seed, "learner")
        unlabeled = None
        if len(self._unlabeled):
            hidden = Shuffled.of(self._rows(self._unlabeled), self._seed, "unlabeled")
            unlabeled = features(hidden.views)
        stopping = features(self._rows(self._stopping)) if len(self._stopping) else None

        def timed(fit: Callable[..., Any], *more: Any) -> Any:
            extra: dict[str, Any] = {} if unlabeled is None else {"unlabeled": unlabeled[:]}
            if stopping is not None:
                extra["validation"] = stopping[:], self._dataset.labels_of(self._stopping)
            if self._groups is not None:
                extra["groups"] = np.array(self._groups)
            labels = copy.copy(self._labels)
            return self._clock.timed(fit, features.train[:], labels, *more, **extra)

        self._clock.fits += len(points)
        first = build_learner(self._learner, points[0], seed)
        if self._only_rank and hasattr(first, "ranking_params"):
            points = [first.ranking_params(features.train) | point for point in points]
            first = build_learner(self._learner, points[0], seed)
        if len(points) > 1 and hasattr(first, "fit_grid"):
            yield from timed(first.fit_grid, [split_point(self._learner, p)[1] for p in points])
            return
        for at, point in enumerate(points):
            model = build_learner(self._learner, point, seed) if at else first
            timed(functools.partial(self._task.fit, model))
            yield model

    def _rows(self, rows: np.ndarray) -> Views:
        own = rows < len(self._dataset)
        views = self._dataset.views[rows[own]]
        if self._dataset.unlabeled is not None and not own.all():
            views = views.followed_by(self._dataset.unlabeled[rows[~own] - len(self._dataset)])
        return views
