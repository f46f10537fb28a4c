"""Squared distances within a view, in units of their mean over the training rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from mvbench import Matrix
from mvbench.learning import Kernel, squared_norms

# Above this share of non-zero entries, a dense product is faster than a sparse one.
_DENSE_PRODUCT = 0.08
# Taken off the squared norms, so that equal rows are at exactly zero. A root magnifies round-off.
_ROUND_OFF = 1e-13


@dataclass(frozen=True, eq=False)
class Space:
    """Maps a view's rows to points whose squared distances have a mean of 1 in training.

    `filled` is the share of entries that are not zero. `origin` is None for a sparse view.
    `factor` is zero if the training rows are all the same.
    """

    filled: float
    origin: np.ndarray | None
    factor: float

    @classmethod
    def of(cls, rows: Matrix, weights: np.ndarray) -> Self:
        """From the training rows that have the view."""
        shares, filled = weights / weights.sum(), filled_share(rows, weights)
        mean = shares @ rows
        size = shares @ squared_norms(rows)
        if filled > 0.5:
            origin, variance = mean, shares @ squared_norms(_dense(rows) - mean)
            varies = variance > 1e-24 * size
        else:
            origin, variance = None, size - mean @ mean
            varies = variance > 1e-12 * size
        return cls(filled, origin, (2 * variance) ** -0.5 if varies else 0.0)

    @property
    def is_sparse(self) -> bool:
        """Whether at least half of the entries are zero, however they are stored."""
        return self.origin is None

    def __call__(self, rows: Matrix) -> Matrix:
        if self.origin is not None:
            return (_dense(rows) - self.origin) * self.factor
        stored = _dense(rows) if self.filled > _DENSE_PRODUCT else sparse.csr_array(rows)
        return stored * self.factor


def filled_share(rows: Matrix, weights: np.ndarray) -> float:
    """The share of entries that are not zero."""
    return float(np.average((rows != 0).sum(axis=1), weights=weights) / rows.shape[1])


def squared_distances(A: Matrix, B: Matrix) -> np.ndarray:
    """|a - b|^2 over the rows of A and of B."""
    distances = Kernel()(-2 * A, B)
    distances += (1 - _ROUND_OFF) * squared_norms(A)[:, None]
    distances += (1 - _ROUND_OFF) * squared_norms(B)
    return np.maximum(distances, 0, out=distances)


def _dense(rows: Matrix) -> np.ndarray:
    return rows.toarray() if sparse.issparse(rows) else rows
