"""The cosine-normalised polynomial kernel, k(x, z) / sqrt(k(x, x) k(z, z)), and its expansions."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mvbench import Matrix
from mvbench.learning import Kernel

# A dense tile of kernel values stays in the processor's cache from the product to the sum.
_TILE = 256


def normalised(kernel: Kernel, rows: Matrix) -> tuple[Kernel, Matrix]:
    """A kernel and rows whose plain values are the cosine-normalised ones of the arguments.

    The normalised (gamma x'z + coef0)^degree is a power of the cosine between the rows extended by
    sqrt(coef0 / gamma), which cannot overflow. Where k(x, x) = 0, the values for x are all 0.
    """
    rows = rows.astype(np.float64, copy=False)
    constant = np.sqrt(kernel.coef0) / np.sqrt(kernel.gamma)
    return Kernel("poly", degree=kernel.degree), _unit_rows(rows, constant)


@dataclass(frozen=True, eq=False)
class Expansion:
    """Called on rows, their (rows, classes) scores. `support` holds rows from `normalised`."""

    kernel: Kernel
    support: Matrix
    coefficients: np.ndarray

    def __call__(self, rows: Matrix) -> np.ndarray:
        scores = np.zeros((rows.shape[0], self.coefficients.shape[1]))
        if not len(scores) or not len(self.coefficients):
            return scores
        kernel, rows = normalised(self.kernel, rows)
        if sparse.issparse(rows) or sparse.issparse(self.support):
            return kernel.expand(rows, self.support, self.coefficients)
        for first in range(0, len(self.coefficients), _TILE):
            part = slice(first, first + _TILE)
            for at in range(0, len(scores), _TILE):
                tile = kernel(rows[at : at + _TILE], self.support[part])
                scores[at : at + _TILE] += tile @ self.coefficients[part]
        return scores


def _unit_rows(rows: Matrix, constant: float) -> Matrix:
    """The rows, extended by `constant`, at length 1. Rows of zeros stay as they are."""
    column = np.full((rows.shape[0], 1), constant)
    # Dividing by the largest entry first keeps the squares from overflowing or vanishing.
    if sparse.issparse(rows):
        unit = sparse.csr_array(sparse.hstack([rows, sparse.csr_array(column)]))
        row = np.repeat(np.arange(unit.shape[0]), np.diff(unit.indptr))
        unit.data /= _divisors(abs(unit).max(axis=1).toarray().ravel())[row]
        unit.data /= _divisors(np.sqrt(np.bincount(row, unit.data**2)))[row]
        return unit
    unit = np.hstack([rows, column])
    unit /= _divisors(np.maximum(unit.max(axis=1), -unit.min(axis=1)))[:, None]
    unit /= _divisors(np.sqrt(np.einsum("ij,ij->i", unit, unit)))[:, None]
    return unit


def _divisors(sizes: np.ndarray) -> np.ndarray:
    return np.where(sizes > 0, sizes, 1.0)
