"""Parameter grids: expanding ranges, and picking points to check."""

import math
from collections.abc import Mapping
from typing import Any

from mvbench.errors import InputError
from mvbench.parameters import Range, integer, is_list, number, spelling_hint

MAX_POINTS = 100_000
_BASES = {"log2": 2, "log10": 10}
_DRAWN = ("uniform", "log-uniform")

Point = dict[str, Any]
Axes = dict[str, list[Any] | Range]
"""A grid with every range of exponents written out."""


def expand_axis(values: Any) -> list[Any] | Range:
    """The values of one parameter: a list, one value, whole exponents, or a range to draw from."""
    if isinstance(values, Range):
        return values
    if is_list(values):
        if len(values) == 0:
            raise InputError("the list is empty. Give at least one value.")
        return values.tolist() if hasattr(values, "tolist") else list(values)
    if not isinstance(values, Mapping):
        if hint := spelling_hint(values):
            raise InputError(f"{values!r} is not a number. {hint}")
        return [values]
    scale, bounds = next(iter(values.items())) if len(values) == 1 else ("", ())
    if scale in _DRAWN:
        return _range(scale, bounds)
    exponent = integer(at_least=-300).test
    if not (
        scale in _BASES
        and is_list(bounds)
        and len(bounds) == 2
        and all(exponent(bound) and bound <= 300 for bound in bounds)
    ):
        raise InputError(
            "expected a list of values, a range of whole exponents such as {log2: [-5, 5]} or "
            "{log10: [-3, 0]}, or a range to draw from such as {uniform: [0, 1]} or "
            f"{{log-uniform: [0.01, 100]}}, not {dict(values)}."
        )
    first, last = map(int, bounds)
    step = 1 if first <= last else -1
    # Whole powers stay integers, so that a range also suits a count.
    powers = (_BASES[scale] ** power for power in range(first, last + step, step))
    return [power if power < 2**53 else float(power) for power in powers]


def _range(scale: str, bounds: Any) -> Range:
    log = scale == "log-uniform"
    allowed = number(above=0) if log else number()
    if not (is_list(bounds) and len(bounds) == 2 and all(map(allowed.test, bounds))):
        raise InputError(f"{scale} takes [low, high], each {allowed.text}, not {bounds!r}.")
    if bounds[0] >= bounds[1]:
        raise InputError(f"{scale} takes [low, high], and {bounds[0]} is not below {bounds[1]}.")
    return Range(bounds[0], bounds[1], log)


def written_axis(axis: list[Any] | Range) -> Any:
    """An axis as a suite writes it."""
    return {_DRAWN[axis.log]: [axis.low, axis.high]} if isinstance(axis, Range) else axis


def size_of(axes: Axes) -> float:
    """How many points a grid has: infinitely many with a range. Too large a grid is refused."""
    lists = [axis for axis in axes.values() if isinstance(axis, list)]
    if (size := math.prod(map(len, lists))) > MAX_POINTS:
        raise InputError(f"the grid has {size:,} points. The limit is {MAX_POINTS:,}.")
    return size if len(lists) == len(axes) else math.inf


def probes(axes: Axes) -> list[Point]:
    """A few points that between them hold every value: the first, then it with one change.

    A range stands for its middle, and a number near each end.
    """
    lists = {
        name: [*map(axis.quantile, (0.5, 0.001, 0.999))] if isinstance(axis, Range) else axis
        for name, axis in axes.items()
    }
    first = {name: values[0] for name, values in lists.items()}
    changed = [first | {name: value} for name, values in lists.items() for value in values[1:]]
    return [first, *changed]
