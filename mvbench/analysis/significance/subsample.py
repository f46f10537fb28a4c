"""The test for clusterings of overlapping subsamples, each scored on the rows that it fitted.

    d = a's score - b's score in each of R repeats, with the sample variance s^2
    e = a's row value - b's, centred within its repeat and divided by R * the repeat's rows
    V = n / (n - 1) * sum over the n rows of (the sum of the row's e)^2
    variance = V + w s^2;  freedom = variance^2 / (V^2 / (n - 1) + (w s^2)^2 / (R - 1))

V covers which rows are scored. s^2 stands for how a partition depends on the sample, which more
repeats do not remove, so it is not divided by R. Its weight w is calibrated by simulation
(benchmarks/false_alarms_clustering.py), not proved. For subsamples of 80% it is n / 400, but at
least 1.3 and at most 4: on few rows partitions jump and s^2 is large, while on many they vary
smoothly, and s^2 falls towards a quarter of the variance, as for a mean. Larger subsamples vary
less, by the factor (1 - share) / share, and w makes up for that. With groups, a "row" is a group.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from mvbench.analysis.significance.inference import Estimate

_CALIBRATED_ODDS, _FEW_ROWS, _LEAST_WEIGHT = 0.8 / 0.2, 400, 1.3


class Subsample:
    """Compares learners on some repeats. `groups` and `values` are as for `TwoWay`.

    `odds` is the number of rows in a subsample for each one that is left out.
    """

    def __init__(
        self, groups: Sequence[np.ndarray], values: Mapping[str, Sequence[np.ndarray]], odds: float
    ) -> None:
        distinct, group_of_row = np.unique(np.concatenate(groups), return_inverse=True)
        for_size = float(np.clip(len(distinct) / _FEW_ROWS, _LEAST_WEIGHT, _CALIBRATED_ODDS))
        self._repeats, self._weight = len(groups), for_size * max(1.0, odds / _CALIBRATED_ODDS)
        self._scores: dict[str, np.ndarray] = {}
        self._sums: dict[str, np.ndarray] = {}
        for learner, repeats in values.items():
            self._scores[learner] = np.array([each.mean() for each in repeats])
            centred = [(each - each.mean()) / (len(repeats) * len(each)) for each in repeats]
            self._sums[learner] = np.bincount(group_of_row, np.concatenate(centred))

    def estimate(self, a: str, b: str) -> Estimate:
        """The mean of a minus b. A single repeat, or group, gives no test."""
        differences, sums = self._scores[a] - self._scores[b], self._sums[a] - self._sums[b]
        difference, rows, repeats = float(differences.mean()), len(sums), self._repeats
        if min(rows, repeats) < 2 or np.isinf(self._weight):
            return Estimate(difference, 0.0, 0, repeats)
        from_rows = float(sums @ sums) * rows / (rows - 1)
        from_samples = self._weight * float(differences.var(ddof=1))
        variance = from_rows + from_samples
        spread = from_rows**2 / (rows - 1) + from_samples**2 / (repeats - 1)
        return Estimate(difference, variance, variance**2 / spread if spread else 1, repeats)
