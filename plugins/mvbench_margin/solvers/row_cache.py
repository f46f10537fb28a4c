"""A kernel's Gram matrix whose rows are computed when they are needed, and kept in an LRU cache."""

from collections.abc import Callable, Iterator
from functools import cached_property
from math import factorial, log
from typing import Any

import numpy as np
from scipy import sparse

from mvbench.learning import Kernel, compiled
from mvbench_margin.solvers.algebra import add_scaled
from mvbench_margin.solvers.grams import Gram, dense

_BATCH = 64  # rows computed by one matrix product
_LOW_RANK = 1000
_SHORT_ROW, _WIDE = 2500, 100
_TAYLOR = tuple(1 / factorial(k) for k in range(11, -1, -1))
_LOG_2 = log(2)
_ROUNDER = 1.5 * 2**52  # adding it rounds to an integer, which lands in the lowest bits
_LEAST_EXPONENT = -100.0  # exp of it is as good as zero, and leads to no slow subnormal numbers


class KernelGram(Gram):
    """K_it = scale k(x_i, x_t), holding at most `capacity` bytes of rows, and at least one row."""

    def __init__(self, kernel: Kernel, features: Any, capacity: float, scale: float = 1.0) -> None:
        self._kernel, self._scale = kernel, scale
        self._features = sparse.csr_array(features) if sparse.issparse(features) else features
        self._norms = Kernel().diagonal(features)
        n = features.shape[0]
        slots = int(np.clip(capacity / (8 * n), 1, n))
        self._cache = np.empty((slots, n))
        self._slot_of = np.full(n + 1, -1)  # the extra row n stands for the row of an empty slot
        self._row_in = np.full(slots, n)
        self._last_use = np.arange(-slots, 0)  # empty slots fill in order
        self._clock = 0
        # Entries scattered over long rows are slower to fetch than to compute from few features.
        self._looks_up = slots == n and (n <= _SHORT_ROW or features.size >= _WIDE * n)

    @cached_property
    def matrix(self) -> np.ndarray:
        """K itself, whatever the capacity."""
        return self._values(self._features @ self._transposed, self._norms, self._norms)

    @property
    def rank_bound(self) -> int:
        """The number of rows."""
        return len(self._norms)

    @property
    def probed_rank(self) -> int:
        """The numerical rank if it is low, as under an RBF kernel on two or three features."""
        return self.rank_bound if self._thin_factor is None else len(self._thin_factor)

    def factor(self) -> np.ndarray:
        """Z of shape (rank, rows) with K = Z'Z, found without K if the rank is low."""
        return super().factor() if self._thin_factor is None else self._thin_factor

    @cached_property
    def _thin_factor(self) -> np.ndarray | None:
        """Cholesky's method with pivoting, given up before its rows outgrow half of the cache."""
        left = self._scale * self._kernel.diagonal(self._features)
        floor = len(left) * np.finfo(float).eps * left.max()
        factor = np.empty((min(_LOW_RANK, len(self._cache) // 2), len(left)))
        for rank in range(len(factor)):
            t = int(left.argmax())
            if left[t] <= floor:
                return factor[:rank]
            products = self._features[t : t + 1] @ self._transposed
            row = self._values(products, self._norms[t : t + 1], self._norms)[0]
            factor[rank] = (row - factor[:rank, t] @ factor[:rank]) / np.sqrt(left[t])
            left -= factor[rank] ** 2
        return None

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """K[rows][:, columns]."""
        if not self._looks_up:
            products = self._features[rows] @ self._features[columns].T
            return self._values(products, self._norms[rows], self._norms[columns])
        for _ in self._compute(rows[self._slot_of[rows] < 0]):
            pass
        return _gather(self._cache, self._slot_of[rows], columns, np.argsort(columns))

    def times(self, vector: np.ndarray) -> np.ndarray:
        """K @ vector, from the rows of K at which the vector is not zero."""
        if vector.ndim == 2:
            return np.column_stack([self.times(column) for column in vector.T])
        total, rows = np.zeros(len(vector)), np.flatnonzero(vector)
        slots = self._slot_of[rows]
        held, missing = slots >= 0, rows[slots < 0]
        self._clock += 1
        self._last_use[slots[held]] = self._clock
        _add_rows(total, vector[rows[held]], self._cache, slots[held])
        for batch, values in self._compute(missing):
            total += vector[batch] @ values
        return total

    def _compute(self, rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Compute and keep these rows of K, and yield them in batches."""
        for at in range(0, len(rows), _BATCH):
            batch = rows[at : at + _BATCH]
            products = self._features[batch] @ self._transposed
            values = self._values(products, self._norms[batch], self._norms)
            self._keep(batch, values)
            yield batch, values

    @cached_property
    def _transposed(self) -> Any:
        transposed = self._features.T
        return transposed.tocsr() if sparse.issparse(transposed) else transposed

    def _keep(self, rows: np.ndarray, values: np.ndarray) -> None:
        """Put these rows in place of the least recently used."""
        rows = rows[: len(self._cache)]
        slots = np.argpartition(self._last_use, len(rows) - 1)[: len(rows)]
        self._slot_of[self._row_in[slots]] = -1
        self._slot_of[rows], self._row_in[slots], self._last_use[slots] = slots, rows, self._clock
        self._cache[slots] = values[: len(slots)]

    def _values(self, products: Any, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """K's entries, from the rows' inner products and their squared norms."""
        values, kernel = np.ascontiguousarray(dense(products), dtype=float), self._kernel
        if kernel.name == "rbf":
            _gaussian(values, left, right, kernel.gamma, self._scale)
        else:
            _polynomial(values, kernel.gamma, kernel.coef0, kernel.degree, self._scale)
        return values


@compiled
def _add_rows(total: np.ndarray, factors: np.ndarray, matrix: np.ndarray, rows: np.ndarray) -> None:
    """total += factors @ matrix[rows], without a copy of those rows."""
    grouped = len(rows) - len(rows) % 4
    for i in range(0, grouped, 4):  # memory delivers four rows at once faster than in turn
        p, q, r, s = matrix[rows[i]], matrix[rows[i + 1]], matrix[rows[i + 2]], matrix[rows[i + 3]]
        fp, fq, fr, fs = factors[i], factors[i + 1], factors[i + 2], factors[i + 3]
        for t in range(len(total)):
            total[t] += fp * p[t] + fq * q[t] + fr * r[t] + fs * s[t]
    for i in range(grouped, len(rows)):
        add_scaled(total, factors[i], matrix[rows[i]])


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


@compiled
def _polynomial(values: np.ndarray, gamma: float, coef0: float, degree: int, scale: float) -> None:
    """x'z becomes scale (gamma x'z + coef0)^degree."""
    for i in range(values.shape[0]):
        for t in range(values.shape[1]):
            values[i, t] = scale * (gamma * values[i, t] + coef0) ** degree


def _compiled_in_order(function: Callable[..., None]) -> Callable[..., None]:
    """`compiled`, but with sums kept in their order, and no care for NaNs or the sign of zero."""
    return compiled(function, fastmath=("contract", "nnan", "nsz"))


@_compiled_in_order  # reordered sums would cancel the _ROUNDER
def _gaussian(
    values: np.ndarray, left: np.ndarray, right: np.ndarray, gamma: float, scale: float
) -> None:
    """x'z becomes scale exp(-gamma |x - z|^2), to 14 digits.

    exp(x) = 2^k exp(x - k log 2) is written out because the library's exp does not vectorise.
    """
    for i in range(len(left)):
        row, norm = values[i], left[i]
        for t in range(len(right)):
            x = max(min(gamma * (2 * row[t] - norm - right[t]), 0.0), _LEAST_EXPONENT)
            rounded = np.float64(x * (1 / _LOG_2) + _ROUNDER)
            r = x - (rounded - _ROUNDER) * _LOG_2
            even, odd = 0.0, 0.0
            for k in range(0, len(_TAYLOR), 2):
                odd, even = odd * (r * r) + _TAYLOR[k], even * (r * r) + _TAYLOR[k + 1]
            power = np.int64((rounded.view(np.int64) + 1023) << 52).view(np.float64)
            row[t] = scale * (even + r * odd) * power
