"""Gram matrices as SMO reads them: a square block, or a product with a few rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.linalg import blas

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
        total = np.zeros((len(rows), len(rows)))
        for factor, term in zip(self.factors, self.terms, strict=True):
            blas.daxpy(term.block(rows).ravel(), total.ravel(), a=factor)
        return total

    def times(self, rows: np.ndarray, g: np.ndarray) -> np.ndarray:
        pairs = zip(self.factors, self.terms, strict=True)
        return np.asarray(sum(term.times(rows, factor * g) for factor, term in pairs))


def added(grams: Sequence[Gram]) -> Gram:
    """The sum, with the stored matrices added up once."""
    stored = [gram.matrix for gram in grams if isinstance(gram, Stored)]
    terms = [gram for gram in grams if not isinstance(gram, Stored)]
    if stored:
        total = stored[0].copy() if stored[1:] else stored[0]
        for matrix in stored[1:]:
            total += matrix
        terms.append(Stored(total))
    return Sum([1.0] * len(terms), terms) if terms[1:] else terms[0]


def is_tall(kernel: str, rows: int, columns: int) -> bool:
    """Whether a kernel is linear, on features that are much smaller than their Gram matrix."""
    return kernel == "linear" and rows > max(_FEW_ROWS, _ROWS_PER_COLUMN * columns)
