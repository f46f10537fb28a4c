"""Principal axes: a basis in which a linear problem has no more unknowns than there are rows."""

import numpy as np
from scipy import sparse

from mvbench import Matrix
from mvbench.learning import Kernel, squared_norms


def centred(gram: np.ndarray) -> np.ndarray:
    """The Gram matrix of the same points, with their mean moved to the origin."""
    gram = gram - gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    return gram


class PrincipalAxes:
    """A matrix as `mean + coordinates @ axes'`, found without making sparse rows dense.

    The coordinates' columns are orthogonal, with the squared lengths `energies`. Those and the
    mean count each row by its weight, if there are `weights`. Axes whose energy is lost in
    round-off are dropped, unless `drop_flat` is false, which needs no more columns than rows.
    """

    def __init__(
        self, rows: Matrix, weights: np.ndarray | None = None, drop_flat: bool = True
    ) -> None:
        n, width = rows.shape
        Kernel().check_range(rows)
        self.mean = np.asarray(rows.mean(axis=0)).ravel()
        self._rows = rows if sparse.issparse(rows) else rows - self.mean
        offset = self.mean if sparse.issparse(rows) else np.zeros(width)
        self._wide = width > n
        if self._wide:
            scatter = centred(Kernel()(self._rows))
        else:
            scatter = Kernel()(self._rows.T) - n * np.outer(offset, offset)
        energies, vectors = np.linalg.eigh(scatter)
        # Round-off comes from the products, and from taking the mean off constant columns.
        kept = (
            energies > 1e-14 * squared_norms(self._rows).sum() + 1e-26 * n * self.mean @ self.mean
        ) | (not drop_flat)
        self.energies, self._vectors = energies[kept], vectors[:, kept]
        if self._wide:
            self.coordinates = self._vectors * np.sqrt(self.energies)
            self._vectors = self._vectors / np.sqrt(self.energies)
        else:
            self.coordinates = self._rows @ self._vectors - offset @ self._vectors
        if weights is not None:
            self.mean = weights @ rows / weights.sum()
            moved = self.coordinates - weights @ self.coordinates / weights.sum()
            self.energies, turn = np.linalg.eigh((moved.T * weights) @ moved)
            self.coordinates, self._vectors = moved @ turn, self._vectors @ turn

    def to_columns(self, weights: np.ndarray) -> np.ndarray:
        """Weights on the centred matrix's columns that act as `weights` on the coordinates do."""
        if not self._wide:
            return self._vectors @ weights
        by_row = self._vectors @ weights
        return self._rows.T @ (by_row - by_row.mean(axis=0))
