"""Explicit features for a kernel on given rows, so that every kernel is solved in the primal."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import linalg, sparse

from mvbench import Matrix
from mvbench.learning import Kernel, ViewFunction


@dataclass(frozen=True, eq=False)
class Features:
    """A dense matrix P with P P' = K, and no more columns than rows.

    It is the view itself where that is linear and narrow. Otherwise it is K's pivoted Cholesky
    factor, whose `pivots` are rows that span all the others.
    """

    kernel: Kernel
    rows: Matrix
    matrix: np.ndarray
    pivots: np.ndarray | None = None
    intercept: bool = False

    @classmethod
    def of(cls, kernel: Kernel, rows: Matrix) -> Self:
        """The features of these rows under this kernel."""
        kernel.check_range(rows)
        if not kernel.diagonal(rows).any():
            return cls(Kernel(), rows, np.zeros((rows.shape[0], 1)), np.zeros(0, dtype=int))
        if kernel.name == "linear" and rows.shape[1] <= rows.shape[0]:
            return cls(kernel, rows, rows.toarray() if sparse.issparse(rows) else rows)
        factor, order, rank, _ = linalg.lapack.dpstrf(kernel(rows), lower=True)
        order -= 1  # LAPACK counts from 1.
        return cls(kernel, rows, np.tril(factor[:, :rank])[np.argsort(order)], order[:rank])

    def with_intercept(self, wanted: bool) -> Self:
        """These features and, if `wanted`, a last column of ones."""
        if not wanted:
            return self
        ones = np.ones(len(self.matrix))
        return replace(self, matrix=np.column_stack([self.matrix, ones]), intercept=True)

    def function(self, w: np.ndarray, bias: np.ndarray | float = 0.0) -> ViewFunction:
        """The function of any row that on these rows is P w + bias."""
        if self.intercept:
            w, bias = w[:-1], w[-1] + bias
        if self.pivots is None:
            return ViewFunction(self.kernel, None, w, bias)
        support, g = self.rows[self.pivots], w[:0]
        if len(self.pivots):
            g = linalg.solve_triangular(
                self.matrix[self.pivots, : len(w)], w, lower=True, trans="T"
            )
        if self.kernel.name == "linear":
            return ViewFunction(self.kernel, None, support.T @ g, bias)
        return ViewFunction(self.kernel, support, g, bias)
