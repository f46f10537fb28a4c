"""Gram matrices whose rows are computed when they are needed, and kept in a bounded LRU cache."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from scipy import sparse

from mvbench.io.limits import worker_memory
from mvbench.learning.grams import ALL, Gram, Index, dense, sum_rows
from mvbench.learning.kernels import Kernel, for_products, squared_norms
from mvbench.parameters import number, one_of

CacheSize = Annotated[float | None, number(above=0) | one_of(None)]

FEW_ROWS = 6000  # Longer rows are kept in single precision, and no matrix of them in full.
_DEFAULT_SHARE, _MEGABYTES_A_VIEW, _DEFAULT_MEGABYTES = 0.25, 250, (950, 1750)
_BATCH, _TILE = 64, 256  # rows computed by one matrix product, and the side of a square of them
_SHORT_ROW, _WIDE = 2500, 100
_SINGLE_ROUNDING = 3e-8
_LOW_RANK = 1000


def cache_bytes(megabytes: float | None, n_views: int = 1) -> float:
    """What a learner's `cache_size` allows. None is a share of a worker's memory, up to a limit."""
    if megabytes is None:
        limit = float(np.clip(_MEGABYTES_A_VIEW * n_views, *_DEFAULT_MEGABYTES))
        return min(_DEFAULT_SHARE * worker_memory(), limit * 2**20)
    return megabytes * 2.0**20


class RowCache(Gram):
    """K as given by `entries`, holding at most `capacity` bytes of rows, and at least one row.

    An entry costs about as much as `width` multiplications.
    """

    def __init__(self, n: int, width: float, capacity: float) -> None:
        self._n, self._capacity, self._is_single = n, capacity, n > FEW_ROWS
        dtype = np.dtype(np.float32 if self._is_single else float)
        slots = int(np.clip(capacity / (dtype.itemsize * n), 1, n))
        self._cache = np.empty((slots, n), dtype)
        self._slot_of = np.full(n + 1, -1)  # the extra row n stands for the row of an empty slot
        self._row_in = np.full(slots, n)
        self._last_use = np.arange(-slots, 0)  # empty slots fill in order
        self._clock = 0
        # Entries scattered over long rows are slower to fetch than to compute from few features.
        self._looks_up = slots == n and (n <= _SHORT_ROW or width >= _WIDE)

    @cached_property
    def matrix(self) -> np.ndarray:
        """K itself, whatever the capacity, from its lower triangle."""
        K = np.empty((self._n, self._n))
        for rows, columns, tile in self._lower_tiles(np.arange(self._n)):
            K[rows, columns], K[columns, rows] = tile, tile.T
        return K

    def in_full(self) -> Gram:
        fits = not self._is_single and len(self._cache) == self._n
        return Gram(self.matrix) if fits else self

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        from mvbench.learning.gram_loops import gather, gather_symmetric

        if not self._looks_up:
            return self.entries(rows, columns)
        for _ in self._compute(rows[self._slot_of[rows] < 0]):
            pass
        read = gather_symmetric if rows is columns else gather
        return read(self._cache, self._slot_of[rows], columns, np.argsort(columns))

    def times(self, vector: np.ndarray, rough: bool = False) -> np.ndarray:
        if vector.ndim == 2:
            return self._times_columns(vector, np.arange(self._n))
        rows = np.flatnonzero(vector)
        slots = self._slot_of[rows]
        held = (slots >= 0) & (rough or not self._is_single)
        self._clock += 1
        self._last_use[slots[held]] = self._clock
        total = sum_rows(self._cache, slots[held], vector[rows[held]])
        for batch, values in self._compute(rows[~held]):
            total += vector[batch] @ values
        return total

    def rounding(self, vector: np.ndarray) -> float:
        if not self._is_single:
            return 0.0
        return float(_SINGLE_ROUNDING * self.diagonal.max() * np.linalg.norm(vector))

    def between(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """From only the entries that count, for each pair apart or for all at once."""
        used = (left != 0) | (right != 0)
        apart = np.square(used.sum(axis=0)).sum() < np.square(used.any(axis=1).sum())
        products = []
        for pairs in np.arange(left.shape[1]).reshape((-1, 1) if apart else (1, -1)):
            rows = np.flatnonzero(used[:, pairs].any(axis=1))
            at = np.ix_(rows, pairs)
            products += np.einsum(
                "tp,tp->p", left[at], self._times_columns(right[at], rows)
            ).tolist()
        return np.array(products)

    def _times_columns(self, columns: np.ndarray, among: np.ndarray) -> np.ndarray:
        """K[among][:, among] @ columns, keeping nothing."""
        total = np.zeros(columns.shape)
        for rows, others, tile in self._lower_tiles(among):
            total[rows] += tile @ columns[others]
            if rows != others:
                total[others] += tile.T @ columns[rows]
        return total

    def _lower_tiles(self, among: np.ndarray) -> Iterator[tuple[slice, slice, np.ndarray]]:
        """The tiles of K[among][:, among] on and below its diagonal, with their places."""
        every = len(among) == self._n
        for top in range(0, len(among), _TILE):
            for left in range(0, top + 1, _TILE):
                rows, columns = slice(top, top + _TILE), slice(left, left + _TILE)
                chosen = (rows, columns) if every else (among[rows], among[columns])
                yield rows, columns, self.entries(*chosen)

    def _compute(self, rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Compute these rows of K, keep those that are new, and yield them in batches."""
        for at in range(0, len(rows), _BATCH):
            batch = rows[at : at + _BATCH]
            values = self.entries(batch, ALL)
            new = self._slot_of[batch] < 0
            self._keep(batch[new], values if new.all() else values[new])
            yield batch, values

    def _keep(self, rows: np.ndarray, values: np.ndarray) -> None:
        """Put these rows in place of the least recently used."""
        rows = rows[: len(self._cache)]
        slots = np.argpartition(self._last_use, len(rows) - 1)[: len(rows)]
        self._slot_of[self._row_in[slots]] = -1
        self._slot_of[rows], self._row_in[slots], self._last_use[slots] = slots, rows, self._clock
        self._cache[slots] = values[: len(slots)]


class KernelGram(RowCache):
    """K_it = scale k(x_i, x_t)."""

    def __init__(self, kernel: Kernel, features: Any, capacity: float, scale: float = 1.0) -> None:
        features = for_products(features)
        super().__init__(features.shape[0], features.size / features.shape[0], capacity)
        self._kernel, self._scale = kernel, scale
        self._features = sparse.csr_array(features) if sparse.issparse(features) else features
        self._norms = squared_norms(features)

    @cached_property
    def diagonal(self) -> np.ndarray:
        return self._scale * self._kernel.diagonal(self._features)

    def entries(self, rows: Index, columns: Index) -> np.ndarray:
        from mvbench.learning.gram_loops import gaussian, polynomial

        kernel, norms = self._kernel, (self._norms[rows], self._norms[columns])
        right = self._transposed if columns is ALL else self._features[columns].T
        values = np.ascontiguousarray(dense(self._features[rows] @ right), dtype=float)
        if kernel.name == "rbf":
            gaussian(values, *norms, kernel.gamma, self._scale)
        elif kernel.name == "poly":
            polynomial(values, kernel.gamma, kernel.coef0, kernel.degree, self._scale)
        else:
            values *= self._scale
        return values

    @cached_property
    def _transposed(self) -> Any:
        transposed = self._features.T
        return transposed.tocsr() if sparse.issparse(transposed) else transposed

    @property
    def probed_rank(self) -> int:
        """The numerical rank if it is low, as under an RBF kernel on two or three features."""
        return self.rank_bound if self._thin_factor is None else len(self._thin_factor)

    def factor(self) -> np.ndarray:
        """Z of shape (rank, rows) with K = Z'Z, found without K if the rank is low."""
        return super().factor() if self._thin_factor is None else self._thin_factor

    @cached_property
    def _thin_factor(self) -> np.ndarray | None:
        """Cholesky's method with pivoting, given up before its rows outgrow half of the cache.

        It is not begun if a sample of the rows has full rank.
        """
        some = np.arange(0, len(self._norms), len(self._norms) // _LOW_RANK + 1)
        if len(Gram(self.entries(some, some)).factor()) == len(some):
            return None
        left = self.diagonal.copy()
        floor = len(left) * np.finfo(float).eps * left.max()
        factor = np.empty(
            (min(_LOW_RANK, int(self._capacity / (16 * self._n)), self._n // 2), len(left))
        )
        for rank in range(len(factor)):
            t = int(left.argmax())
            if left[t] <= floor:
                return factor[:rank]
            row = self.entries(slice(t, t + 1), ALL)[0]
            factor[rank] = (row - factor[:rank, t] @ factor[:rank]) / np.sqrt(left[t])
            left -= factor[rank] ** 2
        return None


class SumGram(RowCache):
    """K_it = sum_v weight_v r_vi r_vt K_v,it. Only the sum's rows are kept.

    The `row_factors` r have shape (terms, rows), and are 1 by default.
    """

    def __init__(
        self,
        terms: Sequence[tuple[float, Gram]],
        capacity: float,
        row_factors: np.ndarray | None = None,
    ) -> None:
        n = len(terms[0][1].diagonal)
        super().__init__(n, np.inf, capacity)
        self._grams = [gram for _, gram in terms]
        self._factors = np.sqrt([[weight] for weight, _ in terms]) * np.ones(n)
        self._factors *= 1 if row_factors is None else row_factors

    @cached_property
    def diagonal(self) -> np.ndarray:
        return np.einsum("vt,vt->t", self._factors**2, [gram.diagonal for gram in self._grams])

    def entries(self, rows: Index, columns: Index) -> np.ndarray:
        from mvbench.learning.gram_loops import add_weighted

        left, right = (np.ascontiguousarray(self._factors[:, each]) for each in (rows, columns))
        total = np.zeros((left.shape[1], right.shape[1]))
        for v, gram in enumerate(self._grams):
            add_weighted(total, gram.entries(rows, columns), left[v], right[v])
        return total
