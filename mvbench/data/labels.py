"""Class labels, continuous targets, and the other values that rows have."""

from typing import Any

import numpy as np

from mvbench.errors import InputError

_MOST_FRACTIONAL_CLASSES = 20


def as_targets(y: Any, n_rows: int) -> np.ndarray:
    """`y` as a vector with one value per row, none missing."""
    if y is None:
        raise InputError(
            "the task requires y to be passed, but the target y is None. Give labels, or set "
            "'task' to clustering."
        )
    labels = np.asarray(y)
    if labels.ndim == 2 and 1 in labels.shape:
        labels = labels.ravel()
    if labels.shape != (n_rows,):
        raise InputError(
            f"the views have {n_rows} rows but the labels have shape {labels.shape}. "
            "Give one label per row."
        )
    if (missing := np.flatnonzero(_is_missing(y, labels))).size:
        raise InputError(f"row {missing[0]} (counting from 0) has no label.")
    if labels.dtype.hasobject:
        labels = np.array(labels.tolist())
    if n_rows == 0:
        raise InputError("there are no labelled rows.")
    return labels


def as_labels(y: Any, n_rows: int) -> np.ndarray:
    """`y` as targets that are classes, two or more."""
    labels = as_targets(y, n_rows)
    if (labels == labels[0]).all():
        raise InputError(
            f"all {n_rows} rows have the label '{labels[0]}': a single class. "
            "Classification needs more than one class."
        )
    if labels.dtype.kind == "f":
        _check_discrete(labels)
    return labels


def _check_discrete(labels: np.ndarray) -> None:
    """A few fractions that recur, such as doses, are classes. Others are measurements."""
    if (infinite := np.flatnonzero(np.isinf(labels))).size:
        raise InputError(f"row {infinite[0]} (counting from 0) has an infinite label.")
    values = np.unique(labels)
    fractions = values[values != values.round()]
    if fractions.size and len(values) > min(_MOST_FRACTIONAL_CLASSES, max(2, len(labels) / 2)):
        raise InputError(
            f"Unknown label type: continuous. The labels are {len(values):,} distinct numbers in "
            f"{len(labels):,} rows, such as {fractions[0]:g}, and classification needs classes. "
            "To predict the number, set 'task' to regression. If they are classes, give them as "
            "text."
        )


def class_sizes(labels: np.ndarray) -> dict[str, int]:
    """The number of rows in each class, by its name."""
    classes, counts = np.unique(labels, return_counts=True)
    return dict(zip(map(str, classes), counts.tolist(), strict=True))


def as_numbers(y: Any, n_rows: int) -> np.ndarray:
    """`y` as targets that are finite numbers."""
    targets = as_targets(y, n_rows)
    if targets.dtype.kind not in "iuf":
        raise InputError(
            f"regression needs numbers, and the labels are such as {targets[0].item()!r}. If they "
            "are classes, set 'task' to classification."
        )
    if (infinite := np.flatnonzero(np.isinf(targets))).size:
        raise InputError(f"row {infinite[0]} (counting from 0) has an infinite target.")
    return targets.astype(float)


def _is_missing(given: Any, labels: np.ndarray) -> np.ndarray:
    # In a list that also holds text, numpy has turned a NaN into the word "nan".
    if labels.dtype.hasobject or (labels.dtype.kind == "U" and not isinstance(given, np.ndarray)):
        import pandas as pd

        return pd.isna(np.asarray(given, dtype=object))
    return labels != labels


def as_row_values(given: Any, n_rows: int, name: str) -> np.ndarray:
    """A vector with a group, fold or id for each row."""
    values = np.asarray(given)
    if values.shape != (n_rows,):
        raise InputError(f"the views have {n_rows} rows but {name} has shape {values.shape}.")
    # Only plain values can be hashed, mapped and stored.
    return np.array(list(map(str, values)), dtype=str) if values.dtype.hasobject else values


def number_by_appearance(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values in order of first appearance, and each value's position among them.

    Unlike sorting, this order does not depend on how the values are spelt.
    """
    distinct, first, codes = np.unique(values, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return distinct[order], np.argsort(order)[codes]
