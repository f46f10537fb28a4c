"""Kernels, with scikit-learn's meaning for every parameter."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from scipy import sparse

from mvbench.data.views import Matrix, Views
from mvbench.errors import InputError
from mvbench.learning.base_parameters import FOR_THE_BASE
from mvbench.parameters import for_each_view, integer, number, one_of, per_view

KernelName = Annotated[Any, per_view(one_of("linear", "rbf", "poly"))]
Gamma = Annotated[Any, per_view(number(above=0) | one_of("scale", "auto")), FOR_THE_BASE]
Degree = Annotated[Any, per_view(integer(at_least=1))]
Coef0 = Annotated[Any, per_view(number(at_least=0))]

KERNEL_PARAMETERS = ("kernel", "gamma", "degree", "coef0")

_BLOCK_ENTRIES = 4_000_000
_CACHED_ENTRIES = 32_768
_BAND = 248
_FILLED = 0.2


@dataclass(frozen=True)
class Kernel:
    """k(x, z): `linear` x'z, `rbf` exp(-gamma |x - z|^2) or `poly` (gamma x'z + coef0)^degree.

    Under `precomputed`, a row is itself its kernel values against the training rows.
    """

    name: str = "linear"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    def __call__(self, A: Matrix, B: Matrix | None = None) -> np.ndarray:
        """The dense matrix of k(a, b) over the rows of A and of B, which defaults to A."""
        if self.name == "precomputed":
            return A.copy()
        if B is None and A.shape[0] > 2 * _BAND and not sparse.issparse(A):
            return self._symmetric(A)
        B = A if B is None else B
        gram = for_products(A) @ for_products(B).T
        gram = gram.toarray() if sparse.issparse(gram) else np.ascontiguousarray(gram)
        if self.name == "poly":
            gram *= self.gamma
            gram += self.coef0
            _raise_in_place(gram, self.degree)
        elif self.name == "rbf":
            gram *= 2
            gram -= squared_norms(A)[:, None]
            gram -= squared_norms(B)
            np.minimum(gram, 0, out=gram)
            gram *= self.gamma
            np.exp(gram, out=gram)
        return gram

    def _symmetric(self, A: np.ndarray) -> np.ndarray:
        """k(A, A) from its lower triangle, in tiles that stay in the processor's cache."""
        gram = np.empty((len(A), len(A)), np.result_type(A, np.float32))
        B, rbf = A, self.name == "rbf"
        if rbf:  # Two more columns make -gamma |a - b|^2 an inner product.
            halves, ones = -squared_norms(A) / 2, np.ones(len(A))
            A, B = 2 * self.gamma * np.c_[A, halves, ones], np.c_[A, ones, halves]
        for top in range(0, len(A), _BAND):
            for left in range(0, top + 1, _BAND):
                rows, columns = slice(top, top + _BAND), slice(left, left + _BAND)
                tile = (Kernel() if rbf else self)(A[rows], B[columns])
                if rbf:
                    np.exp(np.minimum(tile, 0, out=tile), out=tile)
                gram[rows, columns], gram[columns, rows] = tile, tile.T
        return gram

    def diagonal(self, A: Matrix) -> np.ndarray:
        """k(a, a) for each row of A."""
        if self.name == "rbf":
            return np.ones(A.shape[0])
        if self.name == "precomputed":
            return A.diagonal()
        norms = squared_norms(A)
        return norms if self.name == "linear" else (self.gamma * norms + self.coef0) ** self.degree

    def check_range(self, A: Matrix) -> None:
        """Raise an InputError if sums of the kernel's values on these rows overflow."""
        with np.errstate(over="ignore", invalid="ignore"):
            bound = (squared_norms(A).sum() + self.diagonal(A).sum()) * A.shape[0]
        if not np.isfinite(bound):
            raise InputError(
                f"the {self.name} kernel overflows on these features. Scale them down."
            )

    def expand(self, A: Matrix, B: Matrix, coefficients: np.ndarray) -> np.ndarray:
        """k(A, B) @ coefficients, without ever holding the whole of k(A, B)."""
        if self.name == "linear":
            return A @ (B.T @ coefficients)
        if self.name == "precomputed":
            return A @ coefficients
        step = max(1, _BLOCK_ENTRIES // max(1, B.shape[0]))
        starts = range(0, max(1, A.shape[0]), step)
        return np.concatenate([self(A[at : at + step], B) @ coefficients for at in starts])


@dataclass(frozen=True)
class ViewFunction:
    """One view's scores, a column per problem: k(x, support) @ weights + bias.

    A linear or precomputed kernel needs no support rows: its weights apply to a row itself.
    """

    kernel: Kernel
    support: Matrix | None
    weights: np.ndarray
    bias: np.ndarray | float

    @classmethod
    def of(cls, kernel: Kernel, rows: Matrix, g: np.ndarray, bias: np.ndarray) -> Self:
        """From the expansion `g` over the training `rows`."""
        if kernel.name == "linear":
            return cls(kernel, None, rows.T @ g, bias)
        if kernel.name == "precomputed":
            return cls(kernel, None, g, bias)
        used = np.flatnonzero(g.any(axis=1))
        return cls(kernel, rows[used], g[used], bias)

    def __call__(self, rows: Matrix) -> np.ndarray:
        if self.support is None:
            return rows @ self.weights + self.bias
        return self.kernel.expand(rows, self.support, self.weights) + self.bias


def kernel_settings(model: Any, n_views: int) -> list[list[Any]]:
    """`kernel`, `gamma`, `degree` and `coef0` for each view. A list must have one per view."""
    return [for_each_view(name, getattr(model, name), n_views) for name in KERNEL_PARAMETERS]


def kernels_for(
    model: Any, arrays: Views | Sequence[Matrix], weights: np.ndarray | None = None
) -> list[Kernel]:
    """The kernel that the model's parameters give each training view. A kernel view is its own.

    As in scikit-learn's SVC, `gamma="scale"` is 1 / (columns * variance of the view's entries)
    and `gamma="auto"` is 1 / columns.
    """
    views = arrays if isinstance(arrays, Views) else Views(arrays)

    def kernel(at: int, name: str, gamma: float | str, degree: int, coef0: float) -> Kernel:
        if views.kinds[at] == "kernel":
            return Kernel("precomputed")
        if name == "linear" or views.kinds[at] == "kernel-features":
            return Kernel()
        own = None if weights is None else weights[views.present[:, at]]
        return Kernel(name, _gamma(gamma, views.present_rows(at), own), degree, float(coef0))

    return list(map(kernel, range(views.n_views), *kernel_settings(model, views.n_views)))


@dataclass(kw_only=True, repr=False, eq=False)
class KernelMixin:
    """The four parameters that `kernels_for` reads. Each may be a list with one value per view."""

    kernel: KernelName = "linear"
    gamma: Gamma = "scale"
    degree: Degree = 3
    coef0: Coef0 = 0.0


def for_products(A: Matrix) -> Matrix:
    """Dense if a fifth of its entries are stored, since products are then several times as fast."""
    if sparse.issparse(A) and A.nnz >= _FILLED * A.shape[0] * A.shape[1]:
        return A.toarray()
    return A


def squared_norms(A: Matrix) -> np.ndarray:
    """|a|^2 for each row of A."""
    if sparse.issparse(A):
        return np.asarray(A.multiply(A).sum(axis=1)).ravel()
    return np.einsum("ij,ij->i", A, A)


def _raise_in_place(gram: np.ndarray, degree: int) -> None:
    """Square and multiply, a cached piece at a time: `**` calls the slow `pow` above degree 2."""
    entries = gram.ravel(order="K")
    for at in range(0, len(entries), _CACHED_ENTRIES):
        piece = entries[at : at + _CACHED_ENTRIES]
        base = piece.copy()
        for bit in f"{degree:b}"[1:]:
            piece *= piece
            if bit == "1":
                piece *= base


def _gamma(gamma: float | str, A: Matrix, weights: np.ndarray | None) -> float:
    if not isinstance(gamma, str):
        return float(gamma)
    if gamma == "auto":
        return 1 / A.shape[1]
    if weights is None:
        variance = A.multiply(A).mean() - A.mean() ** 2 if sparse.issparse(A) else A.var()
    else:
        shares = weights / (weights.sum() * A.shape[1])
        A = A if sparse.issparse(A) else A - A[0, 0]  # Keeps a large offset out of the squares.
        variance = shares @ squared_norms(A) - (shares @ A).sum() ** 2
    return float(1 / (A.shape[1] * variance)) if variance > 0 else 1.0
