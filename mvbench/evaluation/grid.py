"""Parameter grids: expanding ranges, and listing points."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

from mvbench.errors import InputError
from mvbench.parameters import integer, is_list, spelling_hint

MAX_POINTS = 100_000
_BASES = {"log2": 2, "log10": 10}

Axes = dict[str, list[Any]]
"""A grid with every range written out."""


def expand_axis(values: Any) -> list[Any]:
    """The values of one parameter: a list, a single value, or a range of whole exponents."""
    if is_list(values):
        if len(values) == 0:
            raise InputError("the list is empty. Give at least one value.")
        return values.tolist() if hasattr(values, "tolist") else list(values)
    if not isinstance(values, Mapping):
        if hint := spelling_hint(values):
            raise InputError(f"{values!r} is not a number. {hint}")
        return [values]
    scale, bounds = next(iter(values.items())) if len(values) == 1 else ("", ())
    exponent = integer(at_least=-300).test
    if not (
        scale in _BASES
        and is_list(bounds)
        and len(bounds) == 2
        and all(exponent(bound) and bound <= 300 for bound in bounds)
    ):
        raise InputError(
            "expected a list of values, or a range of whole exponents such as {log2: [-5, 5]} "
            f"or {{log10: [-3, 0]}}, not {dict(values)}."
        )
    first, last = map(int, bounds)
    step = 1 if first <= last else -1
    # Whole powers stay integers, so that a range also suits a count.
    powers = (_BASES[scale] ** power for power in range(first, last + step, step))
    return [power if power < 2**53 else float(power) for power in powers]


def points(axes: Axes) -> list[dict[str, Any]]:
    """Every combination, in a fixed order: parameters by name, the last varying fastest."""
    if (size := math.prod(map(len, axes.values()))) > MAX_POINTS:
        raise InputError(f"the grid has {size:,} points. The limit is {MAX_POINTS:,}.")
    names = sorted(axes)
    combinations = itertools.product(*(axes[name] for name in names))
    return [dict(zip(names, values, strict=True)) for values in combinations]


def probes(axes: Axes) -> list[dict[str, Any]]:
    """A few points that between them hold every value: the first, then it with one change."""
    first = {name: values[0] for name, values in axes.items()}
    changed = [first | {name: value} for name, values in axes.items() for value in values[1:]]
    return [first, *changed]
