"""One view's functions on given rows: by weights on its features, or by a kernel expansion."""

from functools import cached_property

import numpy as np
from scipy import sparse

from mvbench import Matrix
from mvbench.learning import Kernel, ViewFunction


class Space:
    """The function with coefficients w has the values `matrix @ w` on the rows.

    If `primal`, the matrix has the features, and the squared norm is w'w. Otherwise it is the Gram
    matrix K, and the norm is w'Kw. An `intercept` is a further feature of 1.
    """

    def __init__(self, kernel: Kernel, rows: Matrix, intercept: bool, primal: bool) -> None:
        kernel.check_range(rows)
        self.kernel, self.rows, self.intercept, self.primal = kernel, rows, intercept, primal
        self.largest = kernel.diagonal(rows).max() + intercept

    @cached_property
    def matrix(self) -> np.ndarray:
        return self.computed()

    def computed(self) -> np.ndarray:
        """The matrix, as a new array."""
        if self.primal:
            features = self.rows.toarray() if sparse.issparse(self.rows) else self.rows
            return np.hstack([features, np.ones((len(features), int(self.intercept)))])
        gram = self.kernel(self.rows)
        return np.add(gram, 1, out=gram) if self.intercept else gram

    def function(self, w: np.ndarray, bias: np.ndarray | float = 0.0) -> ViewFunction:
        """The function of any row, with a column of `w` for each problem."""
        if not self.primal:
            constant = w.sum(axis=0) * self.intercept
            return ViewFunction.of(self.kernel, self.rows, w, bias + constant)
        if self.intercept:
            w, bias = w[:-1], w[-1] + bias
        return ViewFunction(self.kernel, None, w, bias)
