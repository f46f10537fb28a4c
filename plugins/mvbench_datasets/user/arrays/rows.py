"""Variables that say something of each row: labels, ids, groups, folds and edges."""

import math

import numpy as np
from scipy import sparse

from mvbench import InputError
from mvbench_datasets.user.categories import Categories, as_code, is_missing_id
from mvbench_datasets.user.targets import check_numbers

from .labels import Labels, as_label_vector
from .variables import Variables, as_vector, is_numeric, is_vector


def read_classes(labels: Labels) -> tuple[np.ndarray, Categories]:
    """Each row's class, and the classes, under the rules for a table's column."""
    found = Categories.of_labels(_cells(*labels))
    return _in_stored_type(labels.values, found), found


def read_numbers(labels: Labels, where: str, first_row: int) -> np.ndarray:
    """Each row's continuous target, which is NaN where it has none."""
    is_text = labels.present & (labels.values.dtype.kind == "U")
    values = np.full(len(is_text), np.nan)
    values[labels.present & ~is_text] = labels.values[labels.present & ~is_text]
    check_numbers(values, labels.values, is_text, lambda row: f"{where}, row {row + first_row}")
    return values


def read_ids(variables: Variables, name: str | None, rows: int) -> np.ndarray | None:
    """The vector `name`, which must have a value of its own for every row."""
    if name is None:
        return None
    stored = variables.array(name, "id")
    if rows == math.prod(stored.shape) == 1:
        return as_vector(stored)
    values, there = _vector(variables, "id", name, rows)
    missing = list(map(is_missing_id, _cells(values, there).tolist()))
    if any(missing):
        row = missing.index(True) + variables.first_row
        raise InputError(f"{variables.path}, '{name}', row {row}: the id is missing. Fill it in.")
    distinct, counts = np.unique(values, return_counts=True)
    if counts.max() > 1:
        raise InputError(
            f"{variables.path}: `id`: '{name}' gives {counts.max()} rows the id "
            f"'{distinct[counts.argmax()]}'. For rows that belong together, use `groups`."
        )
    return values


def read_shared(
    variables: Variables, key: str, name: str | None, labeled: np.ndarray
) -> np.ndarray | None:
    """The groups or the folds, which every labelled row must have."""
    if name is None:
        return None
    values, there = _vector(variables, key, name, len(labeled))
    found = Categories.of(_cells(values, there), as_code)
    if (lacking := labeled & ~found.present).any():
        raise InputError(
            f"{variables.path}, '{name}', row {lacking.argmax() + variables.first_row}: '{key}' "
            "needs a value for every labelled row."
        )
    return _in_stored_type(values, found) if found.present.all() else found.per_row()


def _vector(variables: Variables, key: str, name: str, rows: int) -> Labels:
    stored = variables.array(name, key)
    if not is_vector(stored) or rows not in stored.shape or stored.dtype.kind not in "biufU":
        raise variables.error(f"`{key}`: '{name}' must be a vector of {rows} values, one per row.")
    return as_label_vector(stored)


def _cells(values: np.ndarray, there: np.ndarray) -> np.ndarray:
    return np.where(there, values.astype(str), "")


def _in_stored_type(values: np.ndarray, found: Categories) -> np.ndarray:
    """Each row's value in its one spelling. Unlike in a table, the text "1" stays text."""
    if values.dtype.kind == "f":
        numbers = found.per_row()
        if numbers.dtype.kind == "U":  # A lone value, or one of very many digits.
            return np.where(found.present, numbers, "nan").astype(float)
        return numbers
    values = values.copy()
    for spellings in found.merged:
        values[np.isin(values, spellings)] = spellings[0]
    return values


def read_edges(variables: Variables, name: str, rows: int) -> np.ndarray:
    """Pairs of row positions, from pairs of row numbers or an adjacency matrix."""
    stored, first = variables.array(name, "edges"), variables.first_row
    if 0 in stored.shape:
        return np.empty((0, 2), dtype=np.int64)
    if is_numeric(stored) and stored.shape == (rows, rows):
        return np.column_stack(stored.nonzero())
    if stored.dtype.kind not in "iuf" or stored.ndim != 2 or 2 not in stored.shape:
        raise variables.error(
            f"`edges`: '{name}' must hold pairs of rows, or be a {rows} × {rows} adjacency matrix."
        )
    pairs = stored.toarray() if sparse.issparse(stored) else stored
    pairs = pairs if pairs.shape[1] == 2 else pairs.T
    if (bad := ~np.isin(pairs, np.arange(rows) + first)).any():
        raise InputError(
            f"{variables.path}: `edges`: '{name}' names row {pairs[bad][0]:g}, but in this format "
            f"the rows are {first} to {rows - 1 + first}."
        )
    return pairs.astype(np.int64) - first
