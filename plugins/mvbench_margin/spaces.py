"""The space of one view's functions: its Gram matrix, and the way back from a dual solution."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
from scipy import sparse

from mvbench import InputError, Matrix
from mvbench.learning import Gram, Kernel, KernelGram, LinearGram, SumGram, ViewFunction
from mvbench_margin.solvers import MANY_ROWS
from mvbench_margin.solvers.grams import dense


class Space(Protocol):
    """Functions with a norm, whose reproducing kernel h has `gram` on the labelled rows."""

    gram: Gram

    def function(self, g: np.ndarray, bias: np.ndarray) -> ViewFunction:
        """sum_t g_t h(x_t, .) + bias, for `g` of shape (rows, problems)."""


class KernelSpace:
    """The kernel's own space, with the norm ridge |w|^2. If `affine`, a feature 1 is appended."""

    def __init__(
        self,
        kernel: Kernel,
        rows: Matrix,
        cache_bytes: float,
        ridge: float = 1.0,
        affine: bool = False,
    ) -> None:
        if affine and kernel.name == "poly":
            kernel = replace(kernel, coef0=kernel.coef0 + kernel.gamma)
        self._kernel, self._rows, self._ridge = kernel, rows, ridge
        self._has_constant = affine and kernel.name in ("linear", "precomputed")
        if affine and kernel.name == "precomputed":
            rows = rows + 1
        elif self._has_constant:
            parts = [rows, np.ones((rows.shape[0], 1))]
            rows = sparse.hstack(parts, "csr") if sparse.issparse(rows) else np.hstack(parts)
        self.gram = _gram(kernel, rows, cache_bytes, ridge)

    def function(self, g: np.ndarray, bias: np.ndarray) -> ViewFunction:
        """sum_t g_t k(x_t, .) / ridge + bias. A constant feature's weight joins the bias."""
        g = g / self._ridge
        constant = g.sum(axis=0) if self._has_constant else 0.0
        return ViewFunction.of(self._kernel, self._rows, g, bias + constant)


class SmoothSpace:
    """The kernel's space with the norm |w|^2 + F'LF.

    F holds the function's values at all the `rows`, of which the first `n_labeled` have labels,
    and L is a `laplacian` of their graph. With few linear features X, the norm is w'Mw for
    M = I + X'LX. Otherwise h(., x_t) = sum_i k(., x_i) A_it, A = (I + LK)^-1.
    """

    def __init__(self, kernel: Kernel, rows: Matrix, n_labeled: int, laplacian: Matrix) -> None:
        self._kernel, self._rows = kernel, rows
        plain = _gram(kernel, rows, cache_bytes=0)
        n_rows, width = rows.shape
        self._primal = kernel.name == "linear" and width < n_rows
        self.gram: Gram
        if self._primal:
            values, vectors = np.linalg.eigh(dense(rows.T @ (laplacian @ rows)))
            self._map = vectors / np.sqrt(1 + np.maximum(values, 0))  # its square is M^-1
            self._features = rows[:n_labeled] @ self._map
            self.gram = LinearGram(self._features)
        else:
            system = np.eye(n_rows) + laplacian @ plain.matrix
            try:
                self._map = np.linalg.solve(system, np.eye(n_rows, n_labeled))
            except np.linalg.LinAlgError:  # only if round-off has swallowed the identity
                raise InputError(
                    "the kernel's values swamp round-off. Scale the features."
                ) from None
            deformed = plain.matrix[:n_labeled] @ self._map
            self.gram = Gram((deformed + deformed.T) / 2)

    def function(self, g: np.ndarray, bias: np.ndarray) -> ViewFunction:
        """Weights on the features, or an expansion over labelled and unlabelled rows alike."""
        if self._primal:
            return ViewFunction(self._kernel, None, self._map @ (self._features.T @ g), bias)
        return ViewFunction.of(self._kernel, self._rows, self._map @ g, bias)


def _gram(kernel: Kernel, rows: Matrix, cache_bytes: float, ridge: float = 1.0) -> Gram:
    """The kernel's Gram matrix, divided by `ridge`."""
    if kernel.name == "linear":
        rows = rows if ridge == 1 else rows / ridge**0.5
        kernel.check_range(rows)
        return LinearGram(rows)
    kernel.check_range(rows)
    if rows.shape[0] < MANY_ROWS or kernel.name == "precomputed":
        return Gram(kernel(rows) / ridge)
    return KernelGram(kernel, rows, cache_bytes, 1 / ridge)


def weighted_sum(grams: Sequence[Gram], weights: Sequence[float], capacity: float) -> Gram:
    """sum_v weights_v K_v, kept as features if every K_v is, unless K is small and no larger."""
    terms = [(weight, gram) for weight, gram in zip(weights, grams, strict=True) if weight > 0]
    parts = [w**0.5 * gram.features for w, gram in terms if isinstance(gram, LinearGram)]
    if len(parts) == len(terms):
        rows, columns = parts[0].shape[0], sum(part.shape[1] for part in parts)
        if rows >= MANY_ROWS and any(map(sparse.issparse, parts)):
            return LinearGram(sparse.hstack(list(map(sparse.csr_array, parts)), format="csr"))
        if rows >= MANY_ROWS or columns < rows:
            return LinearGram(np.hstack([dense(part) for part in parts]))
    if len(grams[0].diagonal) >= MANY_ROWS:
        return SumGram(terms, capacity)
    return Gram(np.sum([weight * gram.matrix for weight, gram in terms], axis=0))
