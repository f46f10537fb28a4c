"""Parameter values as JSON can hold them."""

import math
from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import Any

import numpy as np


def as_plain(value: Any, describe: Callable[[Any], Any] = repr) -> Any:
    """`value` in dicts, lists, text and finite numbers. Other objects go through `describe`."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): as_plain(item, describe) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_plain(item, describe) for item in value]
    if isinstance(value, PurePath) or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    return value if isinstance(value, str | int | float | None) else describe(value)
