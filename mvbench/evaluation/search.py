"""Asking a search for the points to try."""

import copy
from collections.abc import Callable, Iterable

from mvbench.errors import InputError, ParameterError
from mvbench.evaluation.faults import running
from mvbench.evaluation.grid import MAX_POINTS, Axes, Point
from mvbench.evaluation.recipe import Bound, BoundLearner
from mvbench.learning.estimators import derive_seed
from mvbench.parameters import Range
from mvbench.specs import SearchSpec


def check_ranges(search: Bound[SearchSpec], axes: Axes) -> None:
    """Raise ParameterError for a range that the search cannot draw from."""
    for name, axis in axes.items():
        if isinstance(axis, Range) and not search.spec.ranges:
            raise ParameterError(
                name,
                f"'{name}' is a range to draw from, and the search '{search.name}' takes only "
                "lists. Set 'search: random' under 'protocol', or list the values.",
            )


def run_search(
    search: Bound[SearchSpec],
    learner: BoundLearner,
    axes: Axes,
    seed: int,
    score: Callable[[list[Point]], list[float]],
) -> None:
    """Let the search call `score`."""
    names, tried = list(axes), 0

    def checked(proposed: Iterable[Point]) -> list[float]:
        nonlocal tried
        points = list(proposed)
        for point in points:
            if not isinstance(point, dict) or point.keys() != axes.keys():
                raise ValueError(f"score takes a list of dicts with the keys {names}: {point!r}")
        if (tried := tried + len(points)) > MAX_POINTS:
            raise InputError(f"the search tries over {MAX_POINTS:,} points, which is the limit.")
        with running(learner):
            return score([{name: point[name] for name in names} for point in points])

    space = {name: copy.copy(axis) for name, axis in axes.items()}
    with running(search):
        search.spec.make(space, checked, derive_seed(seed, "search"), **search.params)
        if not tried:
            raise ValueError("the search scored no point")
