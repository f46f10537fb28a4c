"""Views that are not stored as matrices: (row, column, value) triplets, and stacks of kernels."""

from typing import Any

import numpy as np
from scipy import sparse

from mvbench.io import check_memory

from .variables import Variables, is_matrix, is_numeric


def unpack(variables: Variables, names: list[str], rows: int) -> tuple[list[str], list[str]]:
    """Replace the packed ones among `names` by matrices. Gives notes, and the stacks' layers."""
    layers: list[str] = []
    notes, misfits = [], []
    for name in names:
        value, stored = variables.leaves[name], variables.describe(name)
        if (matrix := _from_triplets(value, rows, f"{variables.path}: '{name}'")) is not None:
            if rows not in matrix.shape:
                misfits.append(
                    f"{stored} holds (row, column, value) triplets of {matrix.shape[0]} rows"
                )
                continue
            variables.leaves[name] = matrix
            notes.append(
                f"{stored} holds (row, column, value) triplets, counted from "
                f"{min(1, int(value[:, :2].min()))}."
            )
        elif is_numeric(value) and value.ndim == 3 and value.shape[1] == rows:
            if (value.shape[0] == rows) == (value.shape[2] == rows):
                continue
            stack = np.moveaxis(value, 2, 0) if value.shape[0] == rows else value
            members = {f"{name}[{at}]": layer for at, layer in enumerate(stack)}
            variables.replace(name, members)
            layers += members
            notes.append(f"{stored} is a stack of {len(stack)} square matrices.")
    if misfits and notes:
        raise variables.error(
            f"{misfits[0]}, but there are {rows} labels. If the last rows are empty, add a triplet "
            "with the value 0 for the last. If it is no view, list the others in `views`."
        )
    return notes, layers


def _from_triplets(value: Any, rows: int, place: str) -> Any:
    """The sparse matrix that `value` lists the entries of, or None if it is no such list."""
    if not is_matrix(value) or sparse.issparse(value) or value.dtype.kind not in "iuf":
        return None
    if value.shape[1] != 3 or rows in value.shape:
        return None
    places = value[:, :2]
    if not ((places >= 0) & (places < 2**31) & (places == places.round())).all():
        return None
    places = places.astype(np.int64) - min(1, int(places.min()))
    shape = tuple(places.max(axis=0) + 1)
    if len(np.unique(places[:, 0] * shape[1] + places[:, 1])) < len(places):
        return None
    check_memory(8.0 * sum(shape), place)
    return sparse.csr_array((value[:, 2].astype(float), tuple(places.T)), shape=shape)
