"""Explicit features for a kernel on given rows, so that every kernel is solved in the primal."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg, sparse

from mvbench import InputError, Kernel, Matrix


@dataclass(frozen=True)
class ViewFunction:
    """One view's scores, a column a problem: k(x, support) @ weights + bias.

    Without support rows, the weights apply to the view's own columns.
    """

    kernel: Kernel
    support: Matrix | None
    weights: np.ndarray
    bias: np.ndarray | float

    def __call__(self, rows: Matrix) -> np.ndarray:
        if self.support is None:
            return rows @ self.weights + self.bias
        return self.kernel.expand(rows, self.support, self.weights) + self.bias


@dataclass(frozen=True)
class Features:
    """A dense matrix P with P P' = K, and no more columns than rows.

    It is the view itself where that is linear and narrow. Otherwise it is K's pivoted Cholesky
    factor, whose `pivots` are rows that span all the others.
    """

    kernel: Kernel
    rows: Matrix
    matrix: np.ndarray
    pivots: np.ndarray | None = None

    @classmethod
    def of(cls, kernel: Kernel, rows: Matrix) -> Self:
        """The features of these rows under this kernel."""
        with np.errstate(over="ignore", invalid="ignore"):
            trace = kernel.diagonal(rows).sum()
        if not np.isfinite(trace):
            raise InputError(
                f"the {kernel.name} kernel overflows on these features. Scale them down."
            )
        if trace == 0:
            return cls(Kernel(), rows, np.zeros((rows.shape[0], 1)), np.zeros(0, dtype=int))
        if kernel.name == "linear" and rows.shape[1] <= rows.shape[0]:
            return cls(kernel, rows, rows.toarray() if sparse.issparse(rows) else rows)
        factor, order, rank, _ = linalg.lapack.dpstrf(kernel(rows), lower=True)
        order -= 1  # LAPACK counts from 1.
        return cls(kernel, rows, np.tril(factor[:, :rank])[np.argsort(order)], order[:rank])

    def function(self, w: np.ndarray, bias: np.ndarray | float) -> ViewFunction:
        """The function of any row that on these rows is P w + bias."""
        if self.pivots is None:
            return ViewFunction(self.kernel, None, w, bias)
        support, g = self.rows[self.pivots], w[:0]
        if len(self.pivots):
            g = linalg.solve_triangular(self.matrix[self.pivots], w, lower=True, trans="T")
        if self.kernel.name == "linear":
            return ViewFunction(self.kernel, None, support.T @ g, bias)
        return ViewFunction(self.kernel, support, g, bias)
