"""What a cell is told to do: specs with their parameters."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from mvbench.evaluation.grid import Axes
from mvbench.parameters import integer, signature_of
from mvbench.specs import LearnerSpec, MetricSpec, Plugin, Spec, ViewGeneratorSpec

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


@dataclass(frozen=True)
class BoundLearner(Bound[LearnerSpec]):
    """`grid` is None for the learner's default grid, and `views` is None for all views."""

    grid: Axes | None
    views: tuple[int | str, ...] | None
    latex: str = ""


@dataclass(frozen=True)
class Tuning:
    """How a grid point is chosen."""

    method: str
    folds: Annotated[int, integer(at_least=2)] = 3


@dataclass(frozen=True)
class Recipe:
    """All that decides a cell, beside its data and its partition."""

    learner: BoundLearner
    pipeline: tuple[Bound[ViewGeneratorSpec], ...]
    tuning: Tuning
    metrics: tuple[Bound[MetricSpec], ...]
