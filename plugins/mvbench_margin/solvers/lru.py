"""A Gram matrix whose rows are computed when they are needed, and kept in an LRU cache."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from mvbench.learning import compiled, sum_rows
from mvbench_margin.solvers.algebra import add_scaled
from mvbench_margin.solvers.grams import Gram, Index

_BATCH = 64  # rows computed by one matrix product
ALL = slice(None)
_SHORT_ROW, _WIDE = 2500, 100


class RowCache(Gram):
    """K as given by `entries`, holding at most `capacity` bytes of rows, and at least one row.

    An entry costs about as much as `width` multiplications.
    """

    def __init__(self, n: int, width: float, capacity: float) -> None:
        slots = int(np.clip(capacity / (8 * n), 1, n))
        self._cache = np.empty((slots, n))
        self._slot_of = np.full(n + 1, -1)  # the extra row n stands for the row of an empty slot
        self._row_in = np.full(slots, n)
        self._last_use = np.arange(-slots, 0)  # empty slots fill in order
        self._clock = 0
        # Entries scattered over long rows are slower to fetch than to compute from few features.
        self._looks_up = slots == n and (n <= _SHORT_ROW or width >= _WIDE)

    @cached_property
    def matrix(self) -> np.ndarray:
        """K itself, whatever the capacity."""
        return self.entries(ALL, ALL)

    @property
    def rank_bound(self) -> int:
        """The number of rows."""
        return len(self._slot_of) - 1

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        if not self._looks_up:
            return self.entries(rows, columns)
        for _ in self._compute(rows[self._slot_of[rows] < 0]):
            pass
        return _gather(self._cache, self._slot_of[rows], columns, np.argsort(columns))

    def times(self, vector: np.ndarray) -> np.ndarray:
        """K @ vector, from the rows of K at which the vector is not zero."""
        if vector.ndim == 2:
            return self._times_columns(vector)
        rows = np.flatnonzero(vector)
        slots = self._slot_of[rows]
        held, missing = slots >= 0, rows[slots < 0]
        self._clock += 1
        self._last_use[slots[held]] = self._clock
        total = sum_rows(self._cache, slots[held], vector[rows[held]])
        for batch, values in self._compute(missing):
            total += vector[batch] @ values
        return total

    def _times_columns(self, columns: np.ndarray) -> np.ndarray:
        """K @ columns, from bands of K's lower triangle that are not kept."""
        total = np.zeros(columns.shape)
        for top in range(0, len(columns), _BATCH):
            band, end = slice(top, top + _BATCH), top + _BATCH
            values = self.entries(band, slice(end))
            total[band] += values @ columns[:end]
            total[:top] += values[:, :top].T @ columns[band]
        return total

    def _compute(self, rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Compute and keep these rows of K, and yield them in batches."""
        for at in range(0, len(rows), _BATCH):
            batch = rows[at : at + _BATCH]
            values = self.entries(batch, ALL)
            self._keep(batch, values)
            yield batch, values

    def _keep(self, rows: np.ndarray, values: np.ndarray) -> None:
        """Put these rows in place of the least recently used."""
        rows = rows[: len(self._cache)]
        slots = np.argpartition(self._last_use, len(rows) - 1)[: len(rows)]
        self._slot_of[self._row_in[slots]] = -1
        self._slot_of[rows], self._row_in[slots], self._last_use[slots] = slots, rows, self._clock
        self._cache[slots] = values[: len(slots)]


class SumGram(RowCache):
    """K = sum_v weight_v K_v. Only the sum's rows are kept."""

    def __init__(self, terms: Sequence[tuple[float, Gram]], n: int, capacity: float) -> None:
        super().__init__(n, np.inf, capacity)
        self._terms = terms

    def entries(self, rows: Index, columns: Index) -> np.ndarray:
        (weight, gram), *others = self._terms
        total = np.multiply(weight, gram.entries(rows, columns), order="C")
        for weight, gram in others:
            add_scaled(total.ravel(), weight, gram.entries(rows, columns).ravel())
        return total


@compiled
def _gather(
    matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray, order: np.ndarray
) -> np.ndarray:
    """matrix[rows][:, columns], reading each row from left to right by the columns' `order`."""
    block = np.empty((len(rows), len(columns)))
    for i in range(len(rows)):
        source, target = matrix[rows[i]], block[i]
        for t in order:  # unsigned indices need no test for wrapping around
            target[np.uint64(t)] = source[np.uint64(columns[np.uint64(t)])]
    return block
