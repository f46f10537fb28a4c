"""Gathering a sparse matrix from a file, a row at a time."""

from array import array

import numpy as np
from scipy import sparse

from mvbench import InputError, Matrix
from mvbench.io import check_memory

_BYTES_PER_ENTRY = 64  # With the copies made on the way to a view.
_BYTES_A_COLUMN = 64
_ROWS_BETWEEN_CHECKS = 1000


class SparseRows:
    """The rows read so far from the file `name`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.lines: list[int] = []
        self.width = 0
        self._columns, self._values, self._ends = array("q"), array("d"), array("q", [0])

    def add(self, line: int, columns: list[int], values: list[float]) -> None:
        """Add a row. Raises ValueError for columns that no row can have."""
        if columns and (min(columns) < 0 or len(set(columns)) < len(columns)):
            raise ValueError("an index is negative or comes twice")
        if (last := max(columns, default=-1)) >= self.width:
            self.width = last + 1
            what = f"{self.name}, row {line}: an index of {last:,}"
            check_memory(min(last, 10**30) * _BYTES_A_COLUMN, what, "Renumber the columns.")
        if len(self.lines) % _ROWS_BETWEEN_CHECKS == 0:
            check_memory(len(self._values) * _BYTES_PER_ENTRY, self.name)
        self._columns.extend(columns)
        self._values.extend(values)
        self._ends.append(len(self._values))
        self.lines.append(line)

    def matrix(self, width: int) -> Matrix:
        """All the rows."""
        if not self.lines or not width:
            raise InputError(f"{self.name} has no rows of data.")
        parts = tuple(map(np.asarray, (self._values, self._columns, self._ends)))
        return sparse.csr_array(parts, shape=(len(self.lines), width))
