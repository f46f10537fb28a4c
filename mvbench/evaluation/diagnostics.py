"""A fitted learner's `diagnostics_`, as the store holds them."""

import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mvbench.records import Diagnostic

MAX_VALUES = 10_000


def diagnostics_of(model: Any, views: Sequence[str]) -> dict[str, Diagnostic]:
    """A vector that has `view` in its name, and one value per view, gets the views' names."""
    given, found = getattr(model, "diagnostics_", None), {}
    for name, value in given.items() if isinstance(given, Mapping) else ():
        try:
            found[str(name)] = _stored(value, views if "view" in str(name).lower() else ())
        except (TypeError, ValueError, RuntimeError):
            warnings.warn(
                f"diagnostics_[{name!r}] is not stored. It must be a number, or a vector or dict "
                f"of at most {MAX_VALUES:,} numbers",
                stacklevel=1,
            )
    return found


def _stored(value: Any, names: Sequence[str]) -> Diagnostic:
    if isinstance(value, Mapping):
        names, value = list(map(str, value)), list(value.values())
    array = np.asarray(value, dtype=float)
    if array.ndim > 1 or array.size > MAX_VALUES:
        raise ValueError
    numbers = [each if math.isfinite(each) else None for each in array.ravel().tolist()]
    if not array.ndim:
        return numbers[0]
    return dict(zip(names, numbers, strict=True)) if len(names) == len(numbers) else numbers
