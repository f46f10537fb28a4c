"""Gram matrices as SMO reads them: a square block, or a product with a few rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mvbench import Matrix
from mvbench.learning import Kernel

_FEW_ROWS, _ROWS_PER_COLUMN = 1000, 8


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
        from mvbench_baselines.smo import gather  # numba is slow to import

        return self.matrix if len(rows) == len(self.matrix) else gather(self.matrix, rows)

    def times(self, rows: np.ndarray, g: np.ndarray) -> np.ndarray:
        from mvbench_baselines.smo import sum_rows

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
        pairs = zip(self.factors, self.terms, strict=True)
        return np.asarray(sum(factor * term.block(rows) for factor, term in pairs))

    def times(self, rows: np.ndarray, g: np.ndarray) -> np.ndarray:
        pairs = zip(self.factors, self.terms, strict=True)
        return np.asarray(sum(term.times(rows, factor * g) for factor, term in pairs))


def is_tall(kernel: str, rows: int, columns: int) -> bool:
    """Whether a kernel is linear, on features that are much smaller than their Gram matrix."""
    return kernel == "linear" and rows > max(_FEW_ROWS, _ROWS_PER_COLUMN * columns)
