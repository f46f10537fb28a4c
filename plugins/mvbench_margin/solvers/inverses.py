"""What ADMM needs of the Gram matrices: each (K_v + q_v I)^-1, in single precision."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, solve_triangular

from mvbench.learning import Gram, LinearGram
from mvbench_margin.solvers.grams import Grams
from mvbench_margin.solvers.low_rank import (
    FeatureInverses,
    WoodburyInverses,
    invert_by_features,
    invert_low_rank,
)
from mvbench_margin.solvers.problem import Loss

MOST_INVERTED_ROWS = 6600  # The cost of an exact inverse grows with their cube.
_NEAR, _MANY_ROWS = 4, 1000  # inverses of so many rows serve for a rho within this factor
_THIN, _BAND = 1_000_000, 12  # multiplications that BLAS does without a copy; rows in a band
_FEATURE_ROWS = 1500
_TILE = 128
_LANDMARKS = 16  # one row in so many


@dataclass(frozen=True)
class Inverses:
    """With biases K_v is centred, which keeps sums at zero. `q` ends with the ground's zero.

    `sketch` has Z_v with Z_v'Z_v close to K_v along its large eigenvalues (Nystrom's method).
    """

    matrices: np.ndarray | FeatureInverses | WoodburyInverses
    sketch: np.ndarray
    q: np.ndarray
    rho: float
    biased: bool

    @property
    def are_exact(self) -> bool:
        return not isinstance(self.matrices, WoodburyInverses)

    def times(self, targets: np.ndarray) -> np.ndarray:
        """targets @ matrices. BLAS copies a large matrix to multiply it, but not a thin band."""
        if not isinstance(self.matrices, np.ndarray):
            return self.matrices.times(targets)
        views, problems, n = targets.shape
        if problems == 1 or problems * n * n <= _THIN:
            return targets @ self.matrices
        banded, columns = n - n % _BAND, targets.transpose(0, 2, 1)
        columns = columns.copy() if problems >= _BAND else columns  # whichever is faster
        bands = self.matrices[:, :banded].reshape(views, -1, _BAND, n) @ columns[:, None]
        parts = [bands.reshape(views, banded, problems), self.matrices[:, banded:] @ columns]
        return np.concatenate(parts, axis=1).transpose(0, 2, 1).copy()

    def norms(self, g: np.ndarray) -> np.ndarray:
        """About sum_v g_v'K_v g_v for each problem, from g of shape (problems, views, rows)."""
        return np.square(self.sketch @ g.transpose(1, 2, 0).astype(np.float32)).sum(axis=(0, 1))


def inverses_for(grams: Grams, loss: Loss, rows: int) -> Inverses | None:
    """Those of an earlier grid point, if they suit this loss. None if single precision fails."""
    rho, near = _rho(loss), _NEAR ** min(1, rows / _MANY_ROWS)
    kept = grams.kept_inverses
    if not (kept and kept.biased == loss.biased and 1 / near <= kept.rho / rho <= near):
        kept = grams.kept_inverses = None  # Their memory is needed.
        invert = _invert if rows <= MOST_INVERTED_ROWS else _invert_many_rows
        grams.kept_inverses = invert(grams, rho, loss.biased, rows)
    return grams.kept_inverses


def _rho(loss: Loss) -> float:
    """For kernels whose diagonal is 1, by rules that were fitted to iteration counts."""
    if loss.is_capped():
        return 7 * loss.n_views * loss.heaviest() ** 0.6
    factor = 0.8 if loss.barrier.any() else 0.22 if loss.softness.any() else 1.8
    return factor * loss.heaviest() ** 0.4 * max(1, loss.n_views / 3) ** 0.5


def _step_sizes(sizes: np.ndarray, rho: float) -> np.ndarray:
    """q, from the mean of each kernel's diagonal."""
    return np.append(np.where(sizes > 0, sizes, 1.0) ** 0.75 / rho, 0.0)


def _invert_many_rows(grams: Grams, rho: float, biased: bool, rows: int) -> Inverses | None:
    q = _step_sizes(np.array([gram.diagonal.mean() for gram in grams.views]), rho)
    tall = [gram.features for gram in grams.views if isinstance(gram, LinearGram) and gram.spread]
    if len(tall) == len(grams.views):
        q *= (rows / _FEATURE_ROWS) ** 0.6  # At a fixed rank, more rows act as a heavier loss.
        return Inverses(*invert_by_features(tall, q, biased), q, rho, biased)
    found = invert_low_rank(grams, q, biased)
    return Inverses(*found, q, rho, biased) if found else None


def _invert(grams: Grams, rho: float, biased: bool, rows: int) -> Inverses | None:
    matrices = np.empty((len(grams.views), rows, rows), np.float32)
    for gram, K in zip(grams.views, matrices, strict=True):
        _fill(K, gram, biased)
    q = _step_sizes(np.trace(matrices, axis1=1, axis2=2).astype(float) / rows, rho)
    sketch = matrices[:, ::_LANDMARKS].copy()
    for K, Z, step in zip(matrices, sketch, q, strict=False):
        K.flat[:: rows + 1] += step
        lower, _ = lapack.spotrf(K[::_LANDMARKS, ::_LANDMARKS], lower=True)
        if not np.isfinite(step) or lapack.spotrf(K.T, overwrite_a=True, clean=False)[1]:
            return None
        Z[:] = solve_triangular(lower, Z, lower=True, check_finite=False)
        lapack.spotri(K.T, overwrite_c=True)
        _mirror(K)
    return Inverses(matrices, sketch, q, rho, biased)


def _fill(K: np.ndarray, gram: Gram, centre: bool) -> None:
    """A large mean would swamp single precision, so a sample's is taken off before rounding."""
    some = slice(None, None, _LANDMARKS)
    mean = gram.entries(some, slice(None)).mean(axis=0) * centre
    mean -= mean[some].mean() / 2
    for top in range(0, len(K), _TILE):
        band, end = slice(top, top + _TILE), top + _TILE
        part = gram.entries(band, slice(end))
        part -= mean[:end]
        with np.errstate(over="ignore"):
            np.subtract(part, mean[band, None], out=K[band, :end])
    _mirror(K)
    if centre:
        mean = K.mean(axis=1, dtype=float)
        mean = (mean - mean.mean() / 2).astype(np.float32)
        K -= mean
        K -= mean[:, None]


def _mirror(matrix: np.ndarray) -> None:
    """Copy the lower triangle onto the upper, in place."""
    for top in range(0, len(matrix), _TILE):
        band, end = slice(top, top + _TILE), top + _TILE
        tile = matrix[band, band]
        tile[:] = np.where(np.tri(len(tile), dtype=bool), tile, tile.T)
        matrix[band, end:] = matrix[end:, band].T
