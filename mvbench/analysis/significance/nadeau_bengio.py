"""The corrected resampled t-test (Nadeau & Bengio 2003), which needs only a score per split.

variance = (1 / splits + test rows / training rows) * sample variance of the differences
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from mvbench.analysis.significance.inference import Estimate


class NadeauBengio:
    """Compares learners by their `scores`, one per split. `ratio` is test rows / training rows."""

    def __init__(self, scores: Mapping[str, ArrayLike], ratio: float) -> None:
        self._scores = {learner: np.array(values) for learner, values in scores.items()}
        self._ratio = ratio

    def estimate(self, a: str, b: str) -> Estimate:
        """The mean of a minus b. One split gives a difference, but no test."""
        differences = self._scores[a] - self._scores[b]
        splits = len(differences)
        mean = float(differences.sum()) / splits
        residuals = differences - mean
        spread = float(residuals @ residuals) / max(splits - 1, 1)
        return Estimate(mean, (1 / splits + self._ratio) * spread, splits - 1, splits)
