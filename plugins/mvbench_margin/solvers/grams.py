"""The views' Gram matrices, in whichever form a solver asks for."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dpstrf

MAX_RANK = 6000  # beyond it a matrix of second derivatives takes gigabytes, and long to factorise
MANY_ROWS = 300  # with fewer, a Gram matrix is cheap, and all classes and grid points share it
_MOST_ENTRIES = 4_000_000

Index = np.ndarray | slice


class Gram:
    """A positive semidefinite matrix K, given in full."""

    def __init__(self, matrix: np.ndarray) -> None:
        self._matrix = matrix

    @property
    def matrix(self) -> np.ndarray:
        """K itself."""
        return self._matrix

    @property
    def rank_bound(self) -> int:
        """A bound on the rank of K that costs nothing to find."""
        return len(self._matrix)

    @property
    def probed_rank(self) -> int:
        """A bound on the rank of K that may cost some work, and be far lower."""
        return self.rank_bound

    @property
    def spread(self) -> float:
        """The rows' total variance if they are known to span few dimensions, else zero."""
        return 0.0

    def times(self, vector: np.ndarray) -> np.ndarray:
        """K @ vector, from only the rows of K at which it is not zero, if those are few."""
        if vector.ndim == 1 and len(vector) >= MANY_ROWS:
            rows = np.flatnonzero(vector)
            if 4 * len(rows) < len(vector):
                return vector[rows] @ self.matrix[rows]
        return self.matrix @ vector

    def between(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """l'K r for each pair of columns, from only the entries that count, if those are few."""
        columns = zip(left.T, right.T, strict=True)
        pairs = [(u, np.flatnonzero(u), v, np.flatnonzero(v)) for u, v in columns]
        needed = [len(i) * len(j) for _, i, _, j in pairs]
        if 2 * sum(needed) > len(left) ** 2 or max(needed) > _MOST_ENTRIES or self.spread:
            return np.einsum("tp,tp->p", left, self.times(right))
        return np.array([u[i] @ self.entries(i, j) @ v[j] for u, i, v, j in pairs])

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """K[rows][:, columns]."""
        return self.matrix[np.ix_(rows, columns)]

    def entries(self, rows: Index, columns: Index) -> np.ndarray:
        """K[rows][:, columns] as a new array, keeping nothing."""
        return self.matrix[rows][:, columns].copy()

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

    @property
    def rank_bound(self) -> int:
        """The smaller side of X."""
        return min(self.features.shape)

    @cached_property
    def spread(self) -> float:
        """The total variance of X, if it is dense and taller than it is wide."""
        X = self.features
        return 0.0 if sparse.issparse(X) or X.shape[1] >= len(X) else float(X.var(axis=0).sum())

    def times(self, vector: np.ndarray) -> np.ndarray:
        return self.features @ (self._transposed @ vector)

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.entries(rows, columns)

    def entries(self, rows: Index, columns: Index) -> np.ndarray:
        return dense(self.features[rows] @ self.features[columns].T)

    def factor(self) -> np.ndarray:
        """X' itself, unless X is wider than it is tall."""
        rows, columns = self.features.shape
        return dense(self._transposed) if columns < rows else super().factor()


class Grams:
    """One Gram matrix per view. Each form is computed once, for all classes and grid points.

    `room` is the most bytes that a solver should spend on matrices of rows x rows.
    """

    def __init__(self, views: Sequence[Gram], room: float = np.inf) -> None:
        self.views, self.room = views, room
        self.rank_bound = sum(gram.rank_bound for gram in views)
        self.kept_inverses: Any = None  # ADMM's

    @cached_property
    def matrices(self) -> np.ndarray:
        """Every K_v, in shape (views, rows, rows)."""
        return np.array([gram.matrix for gram in self.views], order="C")

    @cached_property
    def design(self) -> tuple[np.ndarray, np.ndarray]:
        """Each view's factor Z_v over a row of ones for its bias, stacked; and their starts."""
        factors = [gram.factor() for gram in self.views]
        ones = np.ones((1, factors[0].shape[1]))
        stacked = np.vstack([part for factor in factors for part in (factor, ones)])
        return np.ascontiguousarray(stacked), np.cumsum([0, *(len(z) + 1 for z in factors)])

    @cached_property
    def inverses(self) -> list[np.ndarray]:
        """Each Z_v's pseudo-inverse, which takes weights to the least g with those weights."""
        design, first = self.design
        return [np.linalg.pinv(design[begin : end - 1], 1e-10) for begin, end in pairwise(first)]

    def scores(self, coefficients: np.ndarray) -> np.ndarray:
        """K_v g_v for each view, then a row of zeros for the ground."""
        scores = np.zeros_like(coefficients)
        for v, gram in enumerate(self.views):
            scores[v] = gram.times(coefficients[v])
        return scores


def dense(matrix: Any) -> np.ndarray:
    """The matrix as an array, copied only if it is sparse."""
    return matrix.toarray() if sparse.issparse(matrix) else matrix
