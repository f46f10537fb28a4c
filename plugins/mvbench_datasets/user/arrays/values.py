"""What the readers of all formats give, and the checks that they share.

A value is an array, a sparse matrix, a list (a cell array), a dict (a struct) or `Unreadable`.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from mvbench.io import check_memory

MAX_DEPTH = 32


class Damaged(Exception):
    """The file contradicts its format. The message says how."""


@dataclass(frozen=True)
class Unreadable:
    """A variable that is never read: what it is, and how to save it instead."""

    what: str
    remedy: str


MATLAB_OBJECT = Unreadable(
    "a MATLAB object, such as a table, a string or a categorical array",
    "Convert it with double, table2array or cellstr, and save it again.",
)
TOO_DEEP = Unreadable(f"nested over {MAX_DEPTH} levels deep", "Save it as a variable of its own.")


@dataclass(frozen=True, eq=False)
class Named:
    """An array, with the names along each of its axes or None, and whether it was a data frame."""

    values: Any
    names: tuple[np.ndarray | None, ...]
    is_frame: bool = False


@dataclass(frozen=True)
class Annotations:
    """What a format such as AnnData says of its variables, so that it need not be found.

    Attributes
    ----------
    ids : the variable that names the rows, if its values are distinct.
    views, observed : the variables that are the views, and those with a value for each row.
    columns, present : for some matrices, their columns' names, and the rows that they have.
    """

    ids: str | None
    views: list[str] = field(default_factory=list)
    observed: list[str] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=dict)
    present: dict[str, np.ndarray] = field(default_factory=dict)


class Budget:
    """The running total of the bytes that a file's headers announce."""

    def __init__(self) -> None:
        self._total = 0.0
        self._checked = 0.0

    def spend(self, size: float) -> None:
        """Raise if `size` more bytes do not fit in memory."""
        self._total += size
        # Asking the system is slow, and a cell array may have a million members.
        if self._total > self._checked + 2**20:
            check_memory(
                self._total,
                "reading it",
                "Save only the variables that you need, and as sparse matrices if most values "
                "are 0. If the data is not that large, the file is damaged.",
            )
            self._checked = self._total


def compressed_columns(data: Any, indices: Any, starts: Any, shape: tuple[int, int]) -> Any:
    """A CSC matrix. Its indices are checked, since scipy's compiled loops trust them."""
    if indices.dtype.kind not in "iu" or starts.dtype.kind not in "iu":
        raise Damaged("a sparse matrix has indices that are not whole numbers")
    indices, starts = indices.astype(np.int64), starts.astype(np.int64)
    if starts.shape != (shape[1] + 1,) or starts[0] != 0 or (starts[1:] < starts[:-1]).any():
        raise Damaged("a sparse matrix has offsets that do not fit its shape")
    count = starts[-1]
    data, indices = data[:count], indices[:count]
    if min(len(data), len(indices)) < count or ((indices < 0) | (indices >= shape[0])).any():
        raise Damaged("a sparse matrix has indices outside its shape")
    data = data.astype(np.complex128 if data.dtype.kind == "c" else np.float64)
    return sparse.csc_array((data, indices, starts), shape=shape)


def all_missing(matrix: Any) -> np.ndarray:
    """A mask of a view's rows that are NaN throughout, or an empty text."""
    if matrix.ndim == 1:
        return matrix == ""
    if not sparse.issparse(matrix):
        return np.isnan(matrix).all(axis=1)
    rows = np.searchsorted(matrix.indptr, np.flatnonzero(np.isnan(matrix.data)), side="right") - 1
    return np.bincount(rows, minlength=matrix.shape[0]) == matrix.shape[1]


def plain_array(array: np.ndarray) -> Any:
    """An array of numbers or text, or a struct of them, from any array of numpy's."""
    if array.dtype.names:
        return {name: plain_array(array[name]) for name in array.dtype.names}
    if array.dtype.kind in "SO":
        return np.asarray(np.char.decode(array.astype(bytes), "utf-8", "replace"))
    return array.astype(str) if array.dtype.kind in "mM" else array


def text_rows(codes: np.ndarray) -> np.ndarray:
    """A string for each row of a matrix of UTF-16 code units."""
    if codes.size == 0:
        return np.array([""])
    rows = codes.reshape(len(codes), -1).astype("<u2")
    return np.array([row.tobytes().decode("utf-16-le", "replace").rstrip(" \0") for row in rows])
