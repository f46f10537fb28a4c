"""Which learners are compared within a data set, on which splits, and by which test."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from mvbench.stats.inference import Estimate, Inference, holm, infer
from mvbench.stats.nadeau_bengio import NadeauBengio
from mvbench.stats.samples import Sample
from mvbench.stats.two_way import TwoWay

Pair = tuple[str, str]
Verdict = Literal["better", "worse", "not significant", "untested"]


@dataclass(frozen=True, slots=True)
class Comparison:
    """Learner `a` minus learner `b`, on the `splits` that both finished.

    `verdict` is said of `a`, from `p_adjusted` and the metric's direction. The interval is not
    adjusted. An `untested` comparison had too little data, and has NaN for all but `difference`.
    """

    a: str
    b: str
    test: str
    difference: float
    low: float
    high: float
    p: float
    p_adjusted: float
    splits: int
    verdict: Verdict


class _Estimator(Protocol):
    def estimate(self, a: str, b: str) -> Estimate: ...


def _two_way(sample: Sample, learners: Collection[str], splits: Sequence[int]) -> TwoWay:
    values = {name: [sample.row_values[name][split] for split in splits] for name in learners}
    return TwoWay([sample.groups[split] for split in splits], values)


def _nadeau_bengio(
    sample: Sample, learners: Collection[str], splits: Sequence[int]
) -> NadeauBengio:
    scores = {name: [sample.scores[name][split] for split in splits] for name in learners}
    cells = [sample.cells[split] for split in splits]
    ratio = sum(cell.test_rows for cell in cells) / sum(cell.train_rows for cell in cells)
    return NadeauBengio(scores, ratio)


_TESTS: dict[str, Callable[[Sample, Collection[str], Sequence[int]], _Estimator]] = {
    "two-way": _two_way,
    "nadeau-bengio": _nadeau_bengio,
}


def pairs_of(learners: Sequence[str], baseline: str | None) -> list[Pair]:
    """Each other learner with the baseline second, or all pairs if there is no baseline."""
    if baseline is None:
        return list(itertools.combinations(learners, 2))
    return [(learner, baseline) for learner in learners if learner != baseline]


def default_test(sample: Sample) -> str:
    """The two-way test where the metric is shared out among rows, and Nadeau-Bengio otherwise."""
    return "two-way" if sample.has_row_values else "nadeau-bengio"


def compare(sample: Sample, pairs: Sequence[Pair], test: str, alpha: float) -> list[Comparison]:
    """Test those pairs that share a split, as one family under Holm's adjustment."""
    by_splits: dict[frozenset[int], list[Pair]] = defaultdict(list)
    finished = {learner: frozenset(scores) for learner, scores in sample.scores.items()}
    for a, b in pairs:
        if a in finished and b in finished and (shared := finished[a] & finished[b]):
            by_splits[shared].append((a, b))

    found: dict[Pair, tuple[Inference, int]] = {}
    for shared, members in by_splits.items():
        estimator = _TESTS[test](sample, set(itertools.chain(*members)), sorted(shared))
        for pair in members:
            found[pair] = infer(estimator.estimate(*pair), alpha), len(shared)

    tested = [(pair, *found[pair]) for pair in pairs if pair in found]
    adjusted = holm([inference.p for _, inference, _ in tested])
    sign = 1 if sample.metric.higher_is_better else -1
    return [
        Comparison(*pair, test, *result, p, splits, _verdict(sign * result.difference, p, alpha))
        for (pair, result, splits), p in zip(tested, adjusted, strict=True)
    ]


def _verdict(gain: float, p: float, alpha: float) -> Verdict:
    if math.isnan(p):
        return "untested"
    if p > alpha:
        return "not significant"
    return "better" if gain > 0 else "worse"
