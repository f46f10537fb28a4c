"""A view's classifier, when the training rows that have the view lack some of the classes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mvbench import Matrix


@dataclass(frozen=True)
class AmongSeen:
    """It abstains on the classes that it never saw: each gets 1 / classes, and so no veto.

    `among` gives probabilities among the `seen` classes, and is None if those are fewer than two.
    """

    among: Callable[[Matrix], np.ndarray] | None
    seen: np.ndarray
    n_classes: int

    def probabilities(self, rows: Matrix) -> np.ndarray:
        """One column per class."""
        found = np.ones((rows.shape[0], self.n_classes))
        if self.among is not None:
            found[:, self.seen] = len(self.seen) * self.among(rows)
        return found / self.n_classes
