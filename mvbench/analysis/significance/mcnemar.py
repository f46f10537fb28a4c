"""McNemar's exact test, on rows that each learner gets right or wrong."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import special

from mvbench.analysis.significance.inference import Estimate, Inference, infer


class McNemar:
    """Compares learners on each test row once, in the first split that tests it.

    `rows` has an array of test rows per split, and `values` gives each learner's 0 or 1 for them.
    Pooling a row's repeats would count one piece of evidence many times.
    """

    def __init__(
        self, rows: Sequence[np.ndarray], values: Mapping[str, Sequence[np.ndarray]]
    ) -> None:
        first = np.unique(np.concatenate(rows), return_index=True)[1]
        self._values = {
            learner: np.concatenate(arrays, dtype=float)[first]
            for learner, arrays in values.items()
        }

    def infer(self, a: str, b: str, alpha: float) -> Inference:
        """The mean of a minus b with its t interval, and the binomial test of where they differ."""
        gaps = self._values[a] - self._values[b]
        rows, ahead, behind = len(gaps), int((gaps > 0).sum()), int((gaps < 0).sum())
        variance = float(gaps.var()) / max(rows - 1, 1)
        result = infer(Estimate(float(gaps.mean()), variance, rows - 1, rows), alpha)
        if rows < 2:
            return result
        tail = float(special.bdtr(min(ahead, behind), ahead + behind, 0.5))
        return result._replace(p=min(1.0, 2 * tail))
