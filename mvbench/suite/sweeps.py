"""Sweeps: the variants that one entry of a suite stands for, and their names."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mvbench.data.views import Views
from mvbench.errors import InputError, ParameterError
from mvbench.evaluation.grid import Point, expand_axis
from mvbench.evaluation.recipe import Bound, BoundCondition, BoundLearner
from mvbench.io import NAME_OR_POSITION
from mvbench.parameters import Range, is_list, list_of
from mvbench.records import Variant
from mvbench.registry.profiles import as_written
from mvbench.specs import ConditionSpec

MAX_VARIANTS = 1000
ABLATIONS = ("each", "all-but-one")
ALL_VIEWS = "[views=all]"

Sweep = dict[str, list[Any]]


def sweep_values(name: str, values: Any) -> list[Any]:
    """The levels of a swept parameter."""
    try:
        levels = expand_axis(values)
    except InputError as error:
        raise ParameterError(name, str(error)) from None
    if isinstance(levels, Range):
        raise ParameterError(name, "a sweep needs its values listed, not a range to draw from.")
    seen = set()
    for text in map(_text, levels):
        if text in seen:
            raise ParameterError(name, f"the value {text} is listed twice.")
        seen.add(text)
    return levels


def view_sets(levels: Sequence[Any]) -> list[tuple[int | str, ...]]:
    """The levels of a learner's `views`, each as a tuple."""
    sets = [tuple(level) if is_list(level) else (level,) for level in levels]
    if not all(map(list_of(NAME_OR_POSITION).test, sets)):
        raise ParameterError(
            "views", "expected 'each', 'all-but-one', or lists of views by name or position."
        )
    return sets


def variants(name: str, sweep: Sweep) -> Iterator[tuple[str, Point, Variant | None]]:
    """Each combination's name, values and place. Without a sweep, the entry itself."""
    if (size := math.prod(map(len, sweep.values()))) > MAX_VARIANTS:
        raise InputError(f"the sweep has {size:,} variants. The limit is {MAX_VARIANTS:,}.")
    for values in itertools.product(*sweep.values()):
        point = dict(zip(sweep, values, strict=True))
        variant = None
        if point:
            (parameter, level), *rest = point.items()
            texts = {each: _text(value) for each, value in point.items()}
            variant = Variant(name, _named(name, dict(rest)), parameter, _text(level), texts)
        yield _named(name, point), point, variant


def _named(name: str, point: Point) -> str:
    settings = ",".join(f"{parameter}={_text(value)}" for parameter, value in point.items())
    return f"{name}[{settings}]" if point else name


def _text(value: Any) -> str:
    if is_list(value):
        return "+".join(map(_text, value))
    return f"{value:.12g}" if isinstance(value, float) else as_written(value)


@dataclass(frozen=True)
class SweptCondition(Bound[ConditionSpec]):
    """A condition of the suite. `sweep` is None for the condition's default levels."""

    sweep: Sweep | None

    def levels(self, views: Views) -> Iterator[BoundCondition]:
        """The condition at each level, for a data set with these views."""
        sweep = self.sweep
        if sweep is None:
            grid = self.spec.sweep
            default: Mapping[str, Any] = grid(views) if callable(grid) else grid
            sweep = {n: sweep_values(n, default[n]) for n in default if n not in self.params}
        for name, point, variant in variants(self.name, sweep):
            given = (self.spec, {**self.params, **point}, self.plugin, name, self.where)
            yield BoundCondition(*given, variant or Variant(name, name, "", ""))


def ablations_of(learner: BoundLearner, views: Sequence[str]) -> Iterator[BoundLearner]:
    """The learner on each of its views alone, or without each, as its `ablate` asks."""
    family = learner.name.removesuffix(ALL_VIEWS)
    for kind, view in itertools.product(learner.ablate, views if views[1:] else ()):
        level = view if kind == "each" else f"all-but-{view}"
        yield replace(
            learner,
            name=f"{family}[views={level}]",
            views=tuple(each for each in views if (each == view) == (kind == "each")),
            variant=Variant(family, learner.name, "views", level),
            ablate=(),
        )


def oracle_of(learner: BoundLearner) -> BoundLearner:
    """The learner, tuned by the labels that score it."""
    family = learner.variant.of if learner.variant else learner.name
    variant = Variant(family, learner.name, "tune", "oracle")
    return replace(learner, name=f"{learner.name}[oracle]", variant=variant, ablate=(), oracle=True)
