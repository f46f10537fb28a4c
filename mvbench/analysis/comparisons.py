"""Which learners are compared within a data set, on which splits, and by which test."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from mvbench.analysis.samples import Sample
from mvbench.analysis.significance.inference import (
    Estimate,
    Inference,
    Verdict,
    holm,
    infer,
    opposite,
    verdict,
)
from mvbench.analysis.significance.mcnemar import McNemar
from mvbench.analysis.significance.nadeau_bengio import NadeauBengio
from mvbench.analysis.significance.signed_rank import differences, signed_rank, units_needed
from mvbench.analysis.significance.subsample import Subsample
from mvbench.analysis.significance.two_way import TwoWay
from mvbench.records import Baseline

Pair = tuple[str, str]
_Names = Collection[str]
_Splits = Sequence[int]

ASSUMPTIONS = {
    "two-way": (
        "Allows for the noise of the splits, and of each row both where it is tested and where it "
        "trains; it is calibrated by simulation."
    ),
    "subsample": (
        "Allows for which rows are scored, and for how a partition depends on its sample; it is "
        "calibrated by simulation, and cautious, so a small difference often goes unseen."
    ),
    "paired-t": (
        "Assumes that splits are independent; they share rows, so over repeated splits it raises "
        "far too many false alarms."
    ),
    "nadeau-bengio": (
        "Assumes that splits correlate as the share of rows tested; it misses most real "
        "differences when few rows train."
    ),
    "wilcoxon": (
        "Assumes that splits are independent, as the paired t-test does, but not normal; it has "
        "no interval, and needs six splits to reach p < 0.05, or more for several pairs."
    ),
    "mcnemar": (
        "Counts each test row once, in the first split that tests it; it assumes independent rows "
        "and ignores the noise of training."
    ),
}


@dataclass(frozen=True, slots=True)
class Comparison:
    """Learner `a` minus learner `b`, on the `splits` that both finished.

    `verdict` is said of `a`, from `p_adjusted` and the metric's direction. The interval is not
    adjusted. An `untested` comparison had too little data for any difference to be significant.
    `wilcoxon` has NaN for its interval, and `mcnemar` has the difference on the rows it counts.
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

    @property
    def may_be_tied(self) -> bool:
        """Whether there is an interval, and it holds zero."""
        return self.low <= 0 <= self.high

    def swapped(self) -> "Comparison":
        """The same comparison, as `b` minus `a`."""
        return replace(
            self,
            a=self.b,
            b=self.a,
            difference=-self.difference,
            low=-self.high,
            high=-self.low,
            verdict=opposite(self.verdict),
        )


# From two learners and alpha to the inference, and a number that is positive if `a` scores higher.
_Test = Callable[[str, str, float], tuple[Inference, float]]


def _t_test(sample: Sample, estimate: Callable[[str, str], Estimate]) -> _Test:
    unit = sample.unit

    def test(a: str, b: str, alpha: float) -> tuple[Inference, float]:
        result = infer(estimate(a, b), alpha, unit)
        return result, result.difference

    return test


def _scores(sample: Sample, learners: _Names, splits: _Splits) -> dict[str, list[float]]:
    return {name: [sample.scores[name][split] for split in splits] for name in learners}


def _values(sample: Sample, learners: _Names, splits: _Splits) -> dict[str, list[np.ndarray]]:
    return {name: [sample.row_values[name][split] for split in splits] for name in learners}


def _two_way(sample: Sample, learners: _Names, splits: _Splits) -> _Test:
    groups = [sample.groups[split] for split in splits]
    # A percentage can move from 0 to 1 on one row, whether or not it was seen to.
    least_range = 1.0 if sample.metric.percent else 0.0
    values = _values(sample, learners, splits)
    return _t_test(sample, TwoWay(groups, values, least_range, pooled=bool(sample.pooled)).estimate)


def _subsample(sample: Sample, learners: _Names, splits: _Splits) -> _Test:
    groups, values = [sample.groups[split] for split in splits], _values(sample, learners, splits)
    return _t_test(sample, Subsample(groups, values, _drawn_per_left_out(sample, splits)).estimate)


def _drawn_per_left_out(sample: Sample, splits: _Splits) -> float:
    """Of the rows that any subsample holds, how many one has for each that it lacks."""
    drawn = fmean(len(sample.rows[split]) for split in splits)
    left_out = len(np.unique(np.concatenate(list(sample.rows.values())))) - drawn
    return drawn / left_out if left_out else math.inf


def _nadeau_bengio(sample: Sample, learners: _Names, splits: _Splits) -> _Test:
    cells = [sample.cells[split] for split in splits]
    ratio = sum(cell.test_rows for cell in cells) / sum(cell.train_rows for cell in cells)
    if sample.test == "subsample":
        ratio = _drawn_per_left_out(sample, splits)
    if math.isinf(ratio):
        return _no_test(sample, learners, splits)
    return _t_test(sample, NadeauBengio(_scores(sample, learners, splits), ratio).estimate)


def _paired_t(sample: Sample, learners: _Names, splits: _Splits) -> _Test:
    return _t_test(sample, NadeauBengio(_scores(sample, learners, splits), ratio=0).estimate)


def _wilcoxon(sample: Sample, learners: _Names, splits: _Splits) -> _Test:
    scores = {name: np.array(each) for name, each in _scores(sample, learners, splits).items()}

    def test(a: str, b: str, _alpha: float) -> tuple[Inference, float]:
        p, lead = signed_rank(scores[a], scores[b])
        mean = float(differences(scores[a], scores[b]).mean())
        return Inference(mean, math.nan, math.nan, p if len(splits) > 1 else math.nan), lead

    return test


def _mcnemar(sample: Sample, learners: _Names, splits: _Splits) -> _Test:
    table = McNemar([sample.rows[split] for split in splits], _values(sample, learners, splits))

    def test(a: str, b: str, alpha: float) -> tuple[Inference, float]:
        result = table.infer(a, b, alpha)
        return result, result.difference

    return test


def _no_test(sample: Sample, learners: _Names, splits: _Splits) -> _Test:
    scores = _scores(sample, learners, splits)
    return _t_test(sample, lambda a, b: Estimate(fmean(scores[a]) - fmean(scores[b]), 0.0, 0, 0))


_TESTS: dict[str, Callable[[Sample, _Names, _Splits], _Test]] = {
    "two-way": _two_way,
    "subsample": _subsample,
    "paired-t": _paired_t,
    "nadeau-bengio": _nadeau_bengio,
    "wilcoxon": _wilcoxon,
    "mcnemar": _mcnemar,
}


def baseline_among(learners: Collection[str], baseline: Baseline) -> Baseline:
    """What is left of `baseline` when there are only these learners."""
    if isinstance(baseline, dict):
        return {a: b for a, b in baseline.items() if a in learners and b in learners} or None
    return baseline if baseline in learners else None


def pairs_of(learners: Sequence[str], baseline: Baseline) -> list[Pair]:
    """Each learner with its baseline second, or all pairs if there is no baseline."""
    if isinstance(baseline, dict):
        return [(learner, baseline[learner]) for learner in learners if learner in baseline]
    if baseline is None:
        return list(itertools.combinations(learners, 2))
    return [(learner, baseline) for learner in learners if learner != baseline]


def default_test(sample: Sample) -> str:
    """The task's own test where the metric has row values, and Nadeau-Bengio otherwise."""
    return sample.test if sample.has_row_values else "nadeau-bengio"


def further_tests(sample: Sample, asked: Sequence[str]) -> list[str]:
    """Those of the tests asked for that suit the metric, and are not already its default."""
    return [
        test
        for test in asked
        if test not in ("two-way", default_test(sample))
        and (test != "mcnemar" or sample.is_right_or_wrong)
    ]


def compare(sample: Sample, pairs: Sequence[Pair], test: str, alpha: float) -> list[Comparison]:
    """Test those pairs that share a split, as one family under Holm's adjustment."""
    by_splits: dict[frozenset[int], list[Pair]] = defaultdict(list)
    finished = {learner: frozenset(scores) for learner, scores in sample.scores.items()}
    for a, b in pairs:
        if a in finished and b in finished and (shared := finished[a] & finished[b]):
            by_splits[shared].append((a, b))

    found: dict[Pair, tuple[Inference, float, int]] = {}
    # Without row values, a pool's splits all have one score, which shows nothing of the noise.
    prepare = _no_test if sample.pooled and not sample.has_row_values else _TESTS[test]
    for shared, members in by_splits.items():
        run = prepare(sample, set(itertools.chain(*members)), sorted(shared))
        for pair in members:
            found[pair] = *run(*pair, alpha), len(shared)

    tested = [(pair, *found[pair]) for pair in pairs if pair in found]
    adjusted = holm([inference.p for _, inference, _, _ in tested])
    sign = 1 if sample.metric.higher_is_better else -1
    comparisons = []
    for (pair, result, lead, splits), p in zip(tested, adjusted, strict=True):
        said = verdict(sign * lead, p, alpha)
        # A difference that never varied is as clear as can be: the splits were too few for a test.
        never_varied = result.difference != 0 and result.low == result.high
        too_few = test == "wilcoxon" and splits < units_needed(len(tested), alpha)
        if said == "not significant" and (never_varied or too_few):
            said = "untested"
        comparisons.append(Comparison(*pair, test, *result, p, splits, said))
    return comparisons


def tied_with(best: str, sample: Sample, alpha: float) -> frozenset[str]:
    """The other learners whose difference from `best` may be zero, by the default test.

    Holm's adjustment has no part in this: the more rivals, the more ties it would grant.
    """
    pairs = [(learner, best) for learner in sample.scores if learner != best]
    tests = compare(sample, pairs, default_test(sample), alpha)
    return frozenset(test.a for test in tests if test.may_be_tied)
