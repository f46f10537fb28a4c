"""What the task asks of the labels, and reading a continuous target."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mvbench import InputError


def is_continuous(keys: Mapping[str, Any]) -> bool:
    """Whether the labels that these keys name are amounts, and not classes."""
    return keys.get("task") == "regression"


def may_lack_labels(keys: Mapping[str, Any]) -> bool:
    """Whether the task does without labels. They are then never guessed from values or position."""
    return keys.get("task") == "clustering"


def check_numbers(
    values: np.ndarray, cells: np.ndarray, is_text: np.ndarray, place: Callable[[int], str]
) -> None:
    """Raise unless each row has a finite number or nothing, and some row has a number."""
    if is_text.any():
        row = int(is_text.argmax())
        remedy = "If the labels are classes, set 'task' to classification."
        if np.isfinite(values).sum() > is_text.sum():
            remedy = "Correct it, or empty it if the target is unknown."
        raise InputError(
            f"{place(row)}: regression needs a number, not {str(cells[row])[:60]!r}. {remedy}"
        )
    if (infinite := np.isinf(values)).any():
        raise InputError(
            f"{place(int(infinite.argmax()))}: the target is infinite. Correct it, or empty it."
        )
    if np.isnan(values).all():
        raise InputError(
            f"{place(0)} is empty, and no other row has a target. Fill them in, or name another "
            "with 'label'."
        )
