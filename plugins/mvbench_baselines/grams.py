"""Gram matrices as SMO reads them: a square block, or a product with a few rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.linalg import blas

from mvbench import Matrix
from mvbench.learning import Kernel, sum_rows

_FEW_ROWS, _ROWS_PER_COLUMN, MANY_ROWS = 1000, 8, 8000


class Gram(Protocol):
    """A positive semidefinite matrix K. `rows` are in ascending order."""

    def block(self, rows: np.ndarray) -> np.ndarray:
        """K[rows][:, rows]."""

    def times(self, rows: np.ndarray, g: np.ndarray) -> np.ndarray:
        """g @ K[rows]."""


@dataclass(frozen=True, eq=False)
class Stored:
    """K in full."""

    matrix: np.ndarray

    def block(self, rows: np.ndarray) -> np.ndarray:
        if len(rows) == len(self.matrix):
            return self.matrix
        from mvbench_baselines.blocks import gather  # numba is slow to import

        return gather(self.matrix, rows)

    def times(self, rows: np.ndarray, g: np.ndarray) -> np.ndarray:
        return sum_rows(self.matrix, rows, g)


@dataclass(frozen=True, eq=False)
class Computed:
    """K_it = k(left_i, right_t), of which nothing is kept."""

    kernel: Kernel
    left: Matrix
    right: Matrix

    def block(self, rows: np.ndarray) -> np.ndarray:
        return self.kernel(self.left[rows], self.right[rows])

    def times(self, rows: np.ndarray, g: np.ndarray) -> np.ndarray:
        return self.kernel.expand(self.left, self.right[rows], g)


@dataclass(frozen=True, eq=False)
class Sum:
    """K = sum_v factor_v K_v."""

    factors: Sequence[float]
    terms: Sequence[Gram]

    def block(self, rows: np.ndarray) -> np.ndarray:
        total = np.zeros((len(rows), len(rows)))
        for factor, term in zip(self.factors, self.terms, strict=True):
            blas.daxpy(term.block(rows).ravel(), total.ravel(), a=factor)
        return total

    def times(self, rows: np.ndarray, g: np.ndarray) -> np.ndarray:
        pairs = zip(self.factors, self.terms, strict=True)
        return np.asarray(sum(term.times(rows, factor * g) for factor, term in pairs))


def added(grams: Sequence[Gram], factors: np.ndarray | None = None) -> Gram:
    """sum_v factor_v K_v, with the stored matrices added up once."""
    pairs = list(zip(np.ones(len(grams)) if factors is None else factors, grams, strict=True))
    stored = [(factor, gram.matrix) for factor, gram in pairs if isinstance(gram, Stored)]
    if len(stored) > 1:
        total = np.zeros(stored[0][1].shape)
        for factor, matrix in stored:
            blas.daxpy(matrix.ravel(), total.ravel(), a=factor)
        pairs = [*(pair for pair in pairs if not isinstance(pair[1], Stored)), (1.0, Stored(total))]
    if len(pairs) == 1 and pairs[0][0] == 1:
        return pairs[0][1]
    return Sum(*zip(*pairs, strict=True))


def is_tall(kernel: str, rows: int, columns: int) -> bool:
    """Whether a kernel is linear, and its Gram matrix large or much larger than the features."""
    return kernel == "linear" and rows > np.clip(_ROWS_PER_COLUMN * columns, _FEW_ROWS, MANY_ROWS)
