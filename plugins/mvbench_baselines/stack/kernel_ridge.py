"""Kernel ridge regression on all the rows, with its left-out scores, from one Cholesky factor."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from mvbench import Matrix
from mvbench_baselines.stack.distances import squared_distances
from mvbench_baselines.stack.kernels import MemberKernel
from mvbench_baselines.stack.left_out import Targets, scores_from_inverse

# Rows at a time: many for a matrix product, and few for work that should stay in the cache.
_PRODUCT_BAND, _CACHED_BAND = 256, 32
_SINGLE_CONDITION = 1e6


@dataclass(frozen=True, eq=False)
class KernelFit:
    """f(x) = k(x, the training rows `support`) @ coefficients."""

    support: np.ndarray
    coefficients: np.ndarray
    left_out: np.ndarray


class ExactRidge:
    """Solves  min sum_t w_t |Y_t - f(x_t)|^2 + ridge |f|^2  for kernels that share distances.

    `points` has each view's rows. Their distances are kept in single precision, and only the
    lower triangles are filled.
    """

    def __init__(self, points: Mapping[int, Matrix], targets: Targets) -> None:
        self._points, self._targets = points, targets
        self._distances = {view: _lower_distances(A) for view, A in points.items()}

    def fit(self, kernel: MemberKernel, rows: np.ndarray) -> KernelFit:
        """The regression on these rows, which are in ascending order."""
        targets = self._targets[rows]
        K = _lower_kernel(kernel, self._distances, rows)
        shares = (targets.weights / targets.weights.sum()).astype(K.dtype)
        ridge = kernel.ridge(float(shares @ linalg.blas.ssymv(1.0, K.T, shares)))
        if precision(targets, ridge) is np.float64:
            K = kernel_matrix(kernel, self._points, rows, rows, np.float64)
        # With K + ridge / w = U'U, the inverse is P = U^-1 U^-T.
        K[np.diag_indices_from(K)] += ridge / targets.weights
        upper = linalg.cholesky(K.T, overwrite_a=True, check_finite=False)
        root, _ = linalg.get_lapack_funcs("trtri", [upper])(upper, overwrite_c=True)
        coefficients = (root @ (root.T @ targets.values.astype(K.dtype))).astype(float)
        return KernelFit(rows, coefficients, scores_from_inverse(root, coefficients, targets))


def precision(targets: Targets, ridge: float) -> type[np.floating]:
    """Single precision, which is twice as fast, unless the system may be too ill-conditioned."""
    return np.float32 if targets.weights.sum() < _SINGLE_CONDITION * ridge else np.float64


def bands(rows: int, height: int) -> Iterator[slice]:
    """Consecutive slices that cover the rows."""
    return (slice(top, min(top + height, rows)) for top in range(0, rows, height))


def kernel_matrix(
    kernel: MemberKernel,
    points: Mapping[int, Matrix],
    rows: np.ndarray,
    columns: np.ndarray,
    dtype: type[np.floating],
) -> np.ndarray:
    """The kernel between two choices of rows, without holding their distances."""
    K = np.empty((len(rows), len(columns)), dtype)
    ends = {view: points[view][columns] for view in kernel.views}
    for band in bands(len(rows), _PRODUCT_BAND):
        distances = {
            view: squared_distances(points[view][rows[band]], B).astype(dtype, copy=False)
            for view, B in ends.items()
        }
        K[band] = kernel(distances)
    return K


def _lower_distances(points: Matrix) -> np.ndarray:
    rows = points.shape[0]
    distances = np.zeros((rows, rows), np.float32)
    for band in bands(rows, _PRODUCT_BAND):
        distances[band, : band.stop] = squared_distances(points[band], points[: band.stop])
    return distances


def _lower_kernel(
    kernel: MemberKernel, distances: Mapping[int, np.ndarray], rows: np.ndarray
) -> np.ndarray:
    K = np.zeros((len(rows), len(rows)), np.float32)
    are_first_rows = rows[-1] == len(rows) - 1  # Then a slice spares a copy.
    for band in bands(len(rows), _CACHED_BAND):
        left = slice(band.stop)
        block = (band, left) if are_first_rows else np.ix_(rows[band], rows[left])
        K[band, left] = kernel({view: distances[view][block] for view in kernel.views})
    return K
