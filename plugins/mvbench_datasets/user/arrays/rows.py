"""Variables that say something of each row: ids, groups, folds and edges."""

import math

import numpy as np
from scipy import sparse

from mvbench import InputError

from .labels import as_label_vector
from .variables import Variables, as_vector, is_numeric, is_vector


def per_row(variables: Variables, key: str, name: str | None, rows: int) -> np.ndarray | None:
    """The vector `name`, which was given as `key` and must have a value for every row."""
    if name is None:
        return None
    stored = variables.array(name, key)
    if key == "id" and rows == math.prod(stored.shape) == 1:
        return as_vector(stored)
    if not is_vector(stored) or rows not in stored.shape or stored.dtype.kind not in "biufU":
        raise variables.error(f"`{key}`: '{name}' must be a vector of {rows} values, one per row.")
    values, present = as_label_vector(stored)
    if not present.all():
        row = present.argmin() + variables.first_row
        raise InputError(f"{variables.path}: `{key}`: '{name}' has no value for row {row}.")
    distinct, counts = np.unique(values, return_counts=True)
    if key == "id" and counts.max() > 1:
        raise InputError(
            f"{variables.path}: `id`: '{name}' gives {counts.max()} rows the id "
            f"'{distinct[counts.argmax()]}'. For rows that belong together, use `groups`."
        )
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
