"""Gram matrices as solvers read them: a block, or a product with a vector that is mostly zero."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dpstrf

from mvbench.learning.kernels import squared_norms

MANY_ROWS = 300  # with fewer, a Gram matrix is cheap, and needs no compiled loop
ALL = slice(None)

Index = np.ndarray | slice


def sum_rows(matrix: np.ndarray, rows: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """`factors @ matrix[rows]` in double precision, without a copy of those rows."""
    from mvbench.learning import gram_loops

    return gram_loops.sum_rows(matrix, rows, factors)


class Gram:
    """A positive semidefinite matrix K, given in full."""

    def __init__(self, matrix: np.ndarray) -> None:
        self._matrix = np.ascontiguousarray(matrix)

    @property
    def matrix(self) -> np.ndarray:
        """K itself."""
        return self._matrix

    @property
    def diagonal(self) -> np.ndarray:
        """k(x, x) for each row."""
        return self._matrix.diagonal()

    @property
    def rank_bound(self) -> int:
        """A bound on the rank of K that costs nothing to find."""
        return len(self.diagonal)

    @property
    def probed_rank(self) -> int:
        """A bound on the rank of K that may cost some work, and be far lower."""
        return self.rank_bound

    @property
    def spread(self) -> float:
        """The rows' total variance if they are known to span few dimensions, else zero."""
        return 0.0

    def in_full(self) -> "Gram":
        """The same matrix, all computed now if it is small, which is half the work of its rows."""
        return self

    def times(self, vector: np.ndarray, rough: bool = False) -> np.ndarray:
        """K @ vector, or @ columns. A `rough` product may be off by about `rounding(vector)`."""
        if vector.ndim == 2 or len(vector) < MANY_ROWS:
            return self.matrix @ vector
        rows = np.flatnonzero(vector)
        return sum_rows(self.matrix, rows, vector[rows])

    def rounding(self, vector: np.ndarray) -> float:
        """About how far each entry of a rough product with this vector is off."""
        return 0.0

    def between(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """l'K r for each pair of columns."""
        return np.array([u @ self.times(v) for u, v in zip(left.T, right.T, strict=True)])

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """K[rows][:, columns]."""
        if len(self.matrix) < MANY_ROWS:
            return self.matrix[np.ix_(rows, columns)]
        from mvbench.learning.gram_loops import gather, gather_symmetric

        read = gather_symmetric if rows is columns else gather
        return read(self.matrix, rows, columns, np.argsort(columns))

    def entries(self, rows: Index, columns: Index) -> np.ndarray:
        """K[rows][:, columns] as a new array, keeping nothing."""
        if isinstance(rows, slice) or isinstance(columns, slice):
            return np.array(self.matrix[rows, columns], order="C")
        return self.block(rows, columns)

    def factor(self) -> np.ndarray:
        """Z of shape (rank, rows) with K = Z'Z, by Cholesky's method with pivoting."""
        upper, pivots, rank, _ = dpstrf(self.matrix)
        return np.triu(upper[:rank])[:, np.argsort(pivots)]


class LinearGram(Gram):
    """K = X X', given by dense or sparse features X. Products and blocks do not form K."""

    def __init__(self, features: Any) -> None:
        self.features = features
        self._transposed = features.T

    @cached_property
    def matrix(self) -> np.ndarray:
        return dense(self.features @ self._transposed)

    @cached_property
    def diagonal(self) -> np.ndarray:
        return squared_norms(self.features)

    @property
    def rank_bound(self) -> int:
        """The smaller side of X."""
        return min(self.features.shape)

    @cached_property
    def spread(self) -> float:
        """The total variance of X, if it is dense and taller than it is wide."""
        X = self.features
        if sparse.issparse(X) or X.shape[1] >= len(X):
            return 0.0
        return max(float(self.diagonal.mean() - np.square(X.mean(axis=0)).sum()), 0.0)

    def times(self, vector: np.ndarray, rough: bool = False) -> np.ndarray:
        if vector.ndim == 1 and 8 * len(rows := np.flatnonzero(vector)) < len(vector):
            return self.features @ (self.features[rows].T @ vector[rows])
        return self.features @ (self._transposed @ vector)

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.entries(rows, columns)

    def entries(self, rows: Index, columns: Index) -> np.ndarray:
        return np.ascontiguousarray(dense(self.features[rows] @ self.features[columns].T))

    def factor(self) -> np.ndarray:
        """X' itself, unless X is wider than it is tall."""
        rows, columns = self.features.shape
        return dense(self._transposed) if columns < rows else super().factor()


def dense(matrix: Any) -> np.ndarray:
    """The matrix as an array, copied only if it is sparse."""
    return matrix.toarray() if sparse.issparse(matrix) else matrix
