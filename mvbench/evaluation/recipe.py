"""What a cell is told to do: specs with their parameters."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from mvbench.evaluation.grid import Axes, size_of
from mvbench.parameters import integer, number, signature_of
from mvbench.records import Variant
from mvbench.specs import (
    ConditionSpec,
    LearnerSpec,
    MetricSpec,
    Plugin,
    SearchSpec,
    Spec,
    ViewGeneratorSpec,
)
from mvbench.tasks import Task

S = TypeVar("S", bound=Spec)


@dataclass(frozen=True)
class Bound(Generic[S]):
    """A spec with its checked parameters, its label in outputs and its place in the suite.

    `plugin` is None for an object that the suite holds itself.
    """

    spec: S
    params: Mapping[str, Any]
    plugin: Plugin | None
    name: str
    where: tuple[str | int, ...]

    @property
    def all_params(self) -> dict[str, Any]:
        """`params`, with the defaults of the others."""
        parameters = signature_of(self.spec.make, self.spec.supplied).parameters.values()
        return {each.name: each.default for each in parameters if not each.required} | dict(
            self.params
        )


Pipeline = tuple[Bound[ViewGeneratorSpec], ...]

Threshold = Bound[MetricSpec] | Mapping[str, float] | float
"""A metric to make the most of, a least value for one, or a probability."""


@dataclass(frozen=True)
class BoundLearner(Bound[LearnerSpec]):
    """`grid` is None for the learner's default grid, and `views` is None for all views.

    The grid names a parameter of the learner's own `pipeline` as `step__parameter`. `ablate` has
    `each`, `all-but-one` or both, for the variants that planning makes from a data set's views.
    An `oracle` is tuned by the labels of the rows that it is scored on.
    """

    grid: Axes | None
    views: tuple[int | str, ...] | None
    latex: str = ""
    pipeline: Pipeline = ()
    calibrate: str | None = None
    variant: Variant | None = None
    ablate: tuple[str, ...] = ()
    fill: str = "mean"
    threshold: Threshold | None = None
    oracle: bool = False

    @property
    def has_grid(self) -> bool:
        """Whether there may be points to choose from."""
        return bool(self.spec.grid) if self.grid is None else size_of(self.grid) > 1

    @property
    def written_threshold(self) -> Any:
        """As in a suite."""
        return self.threshold.name if isinstance(self.threshold, Bound) else self.threshold

    @property
    def reads_absent_views(self) -> bool:
        """Whether it is told which views are absent, and not given a fill in their place."""
        return self.spec.missing_views and self.fill == "mean"


@dataclass(frozen=True)
class BoundCondition(Bound[ConditionSpec]):
    """A condition at one level. It alters the data set's own views, or the `generated` ones."""

    variant: Variant
    generated: bool = False


@dataclass(frozen=True)
class Tuning:
    """Which points of a grid are tried, and on which rows they are scored.

    A task that is not supervised has a `criterion`: the metric to go by without labels.
    """

    method: str
    search: Bound[SearchSpec]
    criterion: Bound[MetricSpec] | None = None
    folds: Annotated[int, integer(at_least=2)] = 3
    share: Annotated[float, number(above=0, below=1)] = 0.2

    @property
    def refits(self) -> bool:
        """Whether points are scored in folds, so that the chosen one must be fitted again."""
        return self.method in ("cv", "holdout")


@dataclass(frozen=True)
class Recipe:
    """All that decides a cell, beside its data and its partition."""

    task: Task
    learner: BoundLearner
    pipeline: Pipeline
    tuning: Tuning
    metrics: tuple[Bound[MetricSpec], ...]
    conditions: tuple[BoundCondition, ...] = ()
    positive: Any = None
    label_noise: float = 0.0

    @property
    def tuning_metric(self) -> Bound[MetricSpec]:
        """What a grid point is chosen by."""
        criterion = None if self.learner.oracle else self.tuning.criterion
        return criterion or self.metrics[0]
