"""The two-way test, which clusters by split and by row, after Cameron, Gelbach & Miller (2011).

    d = a's value - b's value, for each scored row of every split
    w = 1 / (splits * the rows of its split);  D = sum of w d;  r = w (d - D)
    V(grouping) = G / (G - 1) * sum over its G groups of (sum of r in the group)^2
    A = 2 V(row) + (u / rows)^2
    variance = max(A + V(split) - V(pair), V(split))
    freedom = max(variance^2 / (A^2 / (rows - 1) + V(split)^2 / (splits - 1)), splits - 1)

The weights make D the difference of the two means over splits, which tables show. Weighing rows
alike would let one large split decide, whose model's luck V(split) cannot see. Pooled splits are
scored as one, so their rows do weigh alike.

A row counts twice because it also trains in other splits, and that noise does not shrink with more
of them. The factor 2 is calibrated by simulation (benchmarks/false_alarms.py), not proved. u is how
far one row's value can move: its term keeps the interval open when two learners nearly always
agree. With two or three splits, V(split) is often small by chance while an unstable learner's real
noise is not, so the freedom is then at most 2 (splits - 1).

If every split tests the same rows, none of them ever trains. V(row) then counts once, and the
variance is at least A: repeats on one cohort must not look like new rows.

Where rows come in groups, a "row" is a group and a "pair" is a (split, group). A sum of r is a
difference of two learners' own sums, so rows are added up once per learner, not per comparison.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from mvbench.analysis.significance.inference import ROUND_OFF, Estimate

_FEW_SPLITS = 3


class TwoWay:
    """Compares learners on some splits.

    `groups` has one array per split, which numbers each test row's group. `values` gives, for each
    learner, one array of row values per split, in the same order. u is the range of the two
    learners' values, and at least `least_range`. `pooled` splits were scored together.
    """

    def __init__(
        self,
        groups: Sequence[np.ndarray],
        values: Mapping[str, Sequence[np.ndarray]],
        least_range: float = 1.0,
        *,
        pooled: bool = False,
    ) -> None:
        self._splits, self._least_range = len(groups), least_range
        self._fixed_cohort = is_fixed_cohort(groups)
        sizes = np.array([len(rows) for rows in groups])
        split_of_row = np.repeat(np.arange(self._splits), sizes)
        weights = np.ones(sizes.sum()) if pooled else 1 / sizes[split_of_row]
        weights /= weights.sum()
        distinct, group_of_row = np.unique(np.concatenate(groups), return_inverse=True)
        self._groups = len(distinct)
        pairs, pair_of_row = np.unique(
            split_of_row * self._groups + group_of_row, return_inverse=True
        )
        split_of_pair, group_of_pair = np.divmod(pairs, self._groups)
        self._means: dict[str, float] = {}
        self._extremes: dict[str, tuple[float, float]] = {}
        self._sums: dict[str, tuple[np.ndarray, ...]] = {}
        for learner, arrays in values.items():
            rows = np.concatenate(arrays, dtype=float)
            self._means[learner] = mean = float(weights @ rows)
            self._extremes[learner] = float(rows.min()), float(rows.max())
            by_pair = np.bincount(pair_of_row, weights * (rows - mean))
            by_split = np.bincount(split_of_pair, by_pair)
            self._sums[learner] = (by_split, np.bincount(group_of_pair, by_pair), by_pair)

    def cluster_variances(self, a: str, b: str) -> list[float]:
        """V(split), V(row) and V(pair) of a minus b."""
        sums = zip(self._sums[a], self._sums[b], strict=True)
        return [_cluster_variance(ours - theirs) for ours, theirs in sums]

    def estimate(self, a: str, b: str) -> Estimate:
        """The mean of a minus b. A single row or group gives no test."""
        difference, rows, splits = self._means[a] - self._means[b], self._groups, self._splits
        if rows < 2:
            return Estimate(difference, 0.0, 0, rows)
        split, row, pair = self.cluster_variances(a, b)
        extremes = (*self._extremes[a], *self._extremes[b])
        u = max(max(extremes) - min(extremes), self._least_range)
        from_rows = (1 if self._fixed_cohort else 2) * row + (u / rows) ** 2
        variance = max(from_rows + split - pair, split, from_rows if self._fixed_cohort else 0.0)
        spread = from_rows**2 / (rows - 1) + split**2 / max(splits - 1, 1)
        freedom = max(variance**2 / spread if spread else 0.0, splits - 1, 1)
        deterministic = self._fixed_cohort and split <= ROUND_OFF**2
        if splits <= _FEW_SPLITS and not deterministic:
            freedom = min(freedom, 2 * (splits - 1))
        return Estimate(difference, variance, freedom, rows)


def is_fixed_cohort(tested: Sequence[np.ndarray]) -> bool:
    """Whether all splits test the same rows, as a single split does."""
    return all(np.array_equal(rows, tested[0]) for rows in tested[1:])


def _cluster_variance(sums: np.ndarray) -> float:
    clusters = len(sums)
    return float(sums @ sums) * clusters / (clusters - 1) if clusters > 1 else 0.0
