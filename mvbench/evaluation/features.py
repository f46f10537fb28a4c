"""From a data set's rows to what one learner is given: its views, pipeline and adapter."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from mvbench.data.parts import DerivedMask
from mvbench.data.views import Views
from mvbench.evaluation.building import build_seeded
from mvbench.evaluation.grid import Axes, Point, expand_axis, probes
from mvbench.evaluation.pipeline import FittedPipeline, Generated
from mvbench.evaluation.recipe import Bound, BoundLearner
from mvbench.learning.adapting import Adapter
from mvbench.learning.estimators import derive_seed
from mvbench.learning.neighbors import NeighborFill


def grid_for(learner: BoundLearner, views: Callable[[], Views]) -> Axes:
    """The suite's grid, or else the learner's default for the training views.

    Parameters go by name, and those that need no refit come last.
    """
    spec, axes = learner.spec, learner.grid
    if axes is None:
        grid = spec.grid(views()) if callable(spec.grid) else spec.grid
        axes = {name: expand_axis(grid[name]) for name in grid if name not in learner.params}
    return {
        name: axes[name] for name in sorted(axes, key=lambda n: (n in spec.prediction_params, n))
    }


def pick_views(learner: BoundLearner, views: Views) -> Views:
    """The views that the suite lets this learner see."""
    return views if learner.views is None else views.select(learner.views)


def split_point(learner: BoundLearner, point: Point) -> tuple[Point, Point]:
    """The parameters of the learner's own pipeline, and those of the learner itself."""
    prefixes = tuple(f"{step.name}__" for step in learner.pipeline)
    steps = {name: value for name, value in point.items() if name.startswith(prefixes)}
    return steps, {name: value for name, value in point.items() if name not in steps}


def step_params(step: Bound[Any], point: Point) -> Point:
    """What a point sets for one step of a learner's pipeline."""
    prefix = f"{step.name}__"
    return {name.removeprefix(prefix): point[name] for name in point if name.startswith(prefix)}


def build_learner(learner: BoundLearner, point: Point, seed: int) -> Any:
    """A new estimator at a point of the grid."""
    return build_seeded(learner.spec, {**learner.params, **split_point(learner, point)[1]}, seed)


def fit_own_pipeline(
    learner: BoundLearner, point: Point, views: Views, labels: np.ndarray, seed: int
) -> FittedPipeline:
    """The learner's own pipeline at a point of the grid, fitted on its training views."""
    steps = [
        replace(step, params={**step.params, **step_params(step, point)})
        for step in learner.pipeline
    ]
    return FittedPipeline(steps, views, labels, derive_seed(seed, "pipeline"))


class Features:
    """Views generated, picked, put through the learner's pipeline, adapted and made dense.

    All of it is learnt from the rows that the `generators` were fitted on, which become `train`.
    """

    _neighbors: NeighborFill | None = None

    def __init__(
        self,
        learner: BoundLearner,
        point: Point,
        generators: FittedPipeline,
        labels: np.ndarray,
        seed: int,
    ) -> None:
        self._learner, self._generators, self._own = learner, generators, None
        made = self._picked(generators.train)
        if learner.pipeline:
            self._own = fit_own_pipeline(learner, point, made.views, labels, seed)
            made = self._own.train.following(made)
        self._adapter = Adapter(
            missing_views=learner.reads_absent_views, kernels=learner.spec.kernels
        )
        views = self._adapter.fit_transform(self._checked(made))
        if learner.fill == "neighbors":
            self._neighbors = NeighborFill(views.replace(present=DerivedMask(made.views.present)))
        self.train = self._finished(views, made.views)

    def __getstate__(self) -> dict[str, Any]:
        """A saved model does not need the training rows."""
        return {name: value for name, value in vars(self).items() if name != "train"}

    @property
    def generators(self) -> FittedPipeline:
        """The data set's, which all learners share."""
        return self._generators

    def __call__(self, rows: Views) -> Views:
        return self.for_learner(self._generators.transform(rows))[0]

    def for_learner(self, generated: Generated, *, new: bool = False) -> tuple[Views, bool]:
        """What the learner gets of generated rows, and whether absent views were filled."""
        made = self._picked(generated)
        if self._own:
            made = self._own.transform(made.views, new=new).following(made)
        present = made.views.present
        usable = present.any(axis=1) if self._learner.reads_absent_views else present
        filled = generated.filled or made.filled or not usable.all()
        return self._finished(self._adapter.transform(self._checked(made)), made.views), filled

    def _picked(self, made: Generated) -> Generated:
        return replace(made, views=pick_views(self._learner, made.views))

    def _checked(self, made: Generated) -> Views:
        learner = self._learner
        if made.spoilt_by:
            build = functools.partial(build_learner, learner, seed=0)
            models = map(build, probes(grid_for(learner, lambda: made.views)))
            if not all(map(learner.spec.takes_nan, models)):
                made.blame(made.views)
        return made.views

    def _finished(self, views: Views, source: Views) -> Views:
        """`views` are what the adapter made of `source`, which still has every absence."""
        if self._neighbors:
            views = self._neighbors(views.replace(present=DerivedMask(source.present)))
        return views if self._learner.spec.sparse else views.densified()
