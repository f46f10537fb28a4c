"""The two-way test, which clusters by split and by test row (Cameron, Gelbach & Miller 2011).

    d = a's value - b's value, for each of the M scored rows of every split;  r = d - mean(d)
    V(grouping) = G / (G - 1) * sum over its G groups of (sum of r in the group)^2 / M^2
    variance = max(V(split) + V(row) - V(pair), V(split), V(row))

Where rows come in groups, a "row" is a group and a "pair" is a (split, group). A sum of r is a
difference of two learners' own sums, so rows are added up once a learner, not once a comparison.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from mvbench.stats.inference import Estimate


class TwoWay:
    """Compares learners on some splits.

    `groups` has an array a split, which numbers each test row's group. `values` gives, for each
    learner, an array of row values a split, in the same order.
    """

    def __init__(
        self, groups: Sequence[np.ndarray], values: Mapping[str, Sequence[np.ndarray]]
    ) -> None:
        self._splits = len(groups)
        split_of_row = np.repeat(np.arange(self._splits), [len(rows) for rows in groups])
        distinct, group_of_row = np.unique(np.concatenate(groups), return_inverse=True)
        self._groups = len(distinct)
        pairs, pair_of_row = np.unique(
            split_of_row * self._groups + group_of_row, return_inverse=True
        )
        split_of_pair, group_of_pair = np.divmod(pairs, self._groups)
        self._means: dict[str, float] = {}
        self._sums: dict[str, tuple[np.ndarray, ...]] = {}
        for learner, arrays in values.items():
            rows = np.concatenate(arrays, dtype=float)
            self._means[learner] = mean = float(rows.mean())
            by_pair = np.bincount(pair_of_row, rows - mean) / len(rows)
            by_split = np.bincount(split_of_pair, by_pair)
            self._sums[learner] = (by_split, np.bincount(group_of_pair, by_pair), by_pair)

    def estimate(self, a: str, b: str) -> Estimate:
        """The mean of a minus b. With one split only V(row) is left, and rows give the freedom."""
        split, row, pair = (
            _cluster_variance(ours - theirs)
            for ours, theirs in zip(self._sums[a], self._sums[b], strict=True)
        )
        difference = self._means[a] - self._means[b]
        if self._splits == 1:
            return Estimate(difference, row, self._groups - 1, self._groups)
        variance = max(split + row - pair, split, row)
        return Estimate(difference, variance, self._splits - 1, self._groups)


def _cluster_variance(sums: np.ndarray) -> float:
    clusters = len(sums)
    return float(sums @ sums) * clusters / (clusters - 1) if clusters > 1 else 0.0
