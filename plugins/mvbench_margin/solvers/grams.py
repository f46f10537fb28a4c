"""The views' Gram matrices, in whichever form a solver asks for."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dpstrf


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

    def times(self, vector: np.ndarray) -> np.ndarray:
        """K @ vector."""
        return self.matrix @ vector

    def factor(self) -> np.ndarray:
        """Z of shape (rank, rows) with K = Z'Z, by Cholesky's method with pivoting."""
        upper, pivots, rank, _ = dpstrf(self.matrix)
        return np.triu(upper[:rank])[:, np.argsort(pivots)]


class LinearGram(Gram):
    """K = X X', given by dense or sparse features X and formed only on demand."""

    def __init__(self, features: Any) -> None:
        self._features = features
        self._transposed = features.T

    @cached_property
    def matrix(self) -> np.ndarray:
        """K itself."""
        return _dense(self._features @ self._transposed)

    @property
    def rank_bound(self) -> int:
        """The smaller side of X."""
        return min(self._features.shape)

    def times(self, vector: np.ndarray) -> np.ndarray:
        """K @ vector, without K."""
        return self._features @ (self._transposed @ vector)

    def factor(self) -> np.ndarray:
        """X' itself, unless X is wider than it is tall."""
        rows, columns = self._features.shape
        return _dense(self._transposed) if columns < rows else super().factor()


class Grams:
    """One Gram matrix a view. Each form is computed once, for all classes and grid points."""

    def __init__(self, views: Sequence[Gram]) -> None:
        self.views = views
        self.rank_bound = sum(gram.rank_bound for gram in views)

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

    def scores(self, coefficients: np.ndarray) -> np.ndarray:
        """K_v g_v for each view, then a row of zeros for the ground."""
        scores = np.zeros_like(coefficients)
        for v, gram in enumerate(self.views):
            scores[v] = gram.times(coefficients[v])
        return scores


def _dense(matrix: Any) -> np.ndarray:
    return matrix.toarray() if sparse.issparse(matrix) else matrix
