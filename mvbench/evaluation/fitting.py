"""Fitting a learner over its grid on one set of training rows."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mvbench.data.dataset import Dataset
from mvbench.data.views import Views
from mvbench.evaluation.building import build_seeded
from mvbench.evaluation.grid import Axes, expand_axis, points, probes
from mvbench.evaluation.pipeline import FittedPipeline, Generated
from mvbench.evaluation.recipe import BoundLearner, Recipe
from mvbench.learning.adapting import Adapter
from mvbench.learning.estimators import derive_seed

Point = dict[str, Any]


@dataclass
class Stopwatch:
    seconds: float = 0.0


def grid_for(learner: BoundLearner, views: Views) -> Axes:
    """The suite's grid, or else the learner's default for these training views."""
    if learner.grid is not None:
        return learner.grid
    grid = learner.spec.grid(views) if callable(learner.spec.grid) else learner.spec.grid
    return {name: expand_axis(grid[name]) for name in grid if name not in learner.params}


def split_grid(learner: BoundLearner, axes: Axes) -> tuple[list[Point], list[Point]]:
    """The points that each need a fit, and the settings that a fitted model takes for free."""
    free = learner.spec.prediction_params
    return (
        points({name: axes[name] for name in axes if name not in free}),
        points({name: axes[name] for name in axes if name in free}),
    )


def pick_views(learner: BoundLearner, views: Views) -> Views:
    """The views that the suite lets this learner see."""
    return views if learner.views is None else views.select(learner.views)


class FoldData:
    """Training rows made ready for a learner: views generated, picked, adapted and made dense."""

    def __init__(
        self,
        recipe: Recipe,
        dataset: Dataset,
        train: np.ndarray,
        unlabeled: np.ndarray,
        seed: int,
        clock: Stopwatch,
    ) -> None:
        self._learner, self._dataset, self._seed, self._clock = recipe.learner, dataset, seed, clock
        self.labels = np.asarray(dataset.labels[train])
        self.classes = np.unique(self.labels)
        self._pipeline = FittedPipeline(
            recipe.pipeline, dataset.views[train], self.labels, derive_seed(seed, "views")
        )
        spec = self._learner.spec
        self._adapter = Adapter(missing_views=spec.missing_views, kernels=spec.kernels)
        self.views = self._fitting(self._pipeline.train, self._adapter.fit_transform)
        wanted = spec.unlabeled and len(unlabeled)
        self._unlabeled = self.features(unlabeled) if wanted else None

    def features(self, rows: np.ndarray) -> Views:
        """Other rows, as the learner must see them."""
        own = rows < len(self._dataset)
        views = self._dataset.views[rows[own]]
        if self._dataset.unlabeled is not None and not own.all():
            views = views.followed_by(self._dataset.unlabeled[rows[~own] - len(self._dataset)])
        return self._fitting(self._pipeline.transform(views), self._adapter.transform)

    def _fitting(self, made: Generated, adapt: Callable[[Views], Views]) -> Views:
        views = pick_views(self._learner, made.views)
        if made.spoilt_by:
            models = map(self._build, probes(grid_for(self._learner, views)))
            if not all(map(self._learner.spec.takes_nan, models)):
                made.blame(views)
        views = adapt(views)
        return views if self._learner.spec.sparse else views.densified()

    def fit(self, grid: Sequence[Point]) -> Iterator[Any]:
        """A fitted model for each point, in order. Each fit gets its own copy of the data."""
        if len(grid) > 1 and hasattr(first := self._build(grid[0]), "fit_grid"):
            yield from self._timed(first.fit_grid, list(grid))
            return
        for point in grid:
            model = self._build(point)
            self._timed(model.fit)
            yield model

    def _build(self, point: Point) -> Any:
        params = {**self._learner.params, **point}
        return build_seeded(self._learner.spec, params, derive_seed(self._seed, "learner"))

    def _timed(self, fit: Any, *more: Any) -> Any:
        extra = {} if self._unlabeled is None else {"unlabeled": self._unlabeled[:]}
        views, labels = self.views[:], self.labels.copy()
        began = time.perf_counter()
        result = fit(views, labels, *more, **extra)
        self._clock.seconds += time.perf_counter() - began
        return result
