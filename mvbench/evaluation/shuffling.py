"""The order in which rows with hidden labels reach learners and view generators.

Most files are sorted by class, so a row's neighbours in the data would give its label away.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mvbench.data.views import Views
from mvbench.learning.estimators import derive_seed


@dataclass(frozen=True, eq=False)
class Shuffled:
    """Rows in a seeded random order. `order` has each one's position among the given rows."""

    views: Views
    order: np.ndarray

    @classmethod
    def of(cls, rows: Views, seed: int, purpose: str) -> Self:
        rng = np.random.default_rng(derive_seed(seed, "order", purpose))
        order = rng.permutation(len(rows))
        views = rows[order]
        if views.edges is not None:  # Their sequence would still tell the data's order.
            views = views.replace(edges=views.edges[np.lexsort(views.edges.T[::-1])])
        return cls(views, order)

    @property
    def inverse(self) -> np.ndarray:
        """The positions that put results back in the order of the given rows."""
        return np.argsort(self.order)
