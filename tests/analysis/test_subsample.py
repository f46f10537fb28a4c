import math
from collections import Counter
from statistics import mean, variance

import numpy as np
import pytest
from scipy import stats

from mvbench.analysis.comparisons import compare, default_test
from mvbench.analysis.samples import Sample
from mvbench.records import Cell, MetricRecord

ROWS = 60


def sample_of(taken=48, repeats=20, group_size=1):
    """Two learners' row values, with a part that stays with the group and a part that does not."""
    rng = np.random.default_rng(0)
    group_of = 7 * (np.arange(ROWS) // group_size)
    rows = {}
    for at in range(repeats):
        chosen = rng.permutation(np.unique(group_of))[: taken // group_size]
        rows[at] = rng.permutation(np.flatnonzero(np.isin(group_of, chosen)))
    groups = {at: group_of[own] for at, own in rows.items()}
    cells = {at: Cell("d", "", "", at, len(own), len(own), "") for at, own in rows.items()}
    sample = Sample(MetricRecord("m", True), rows, groups, cells, test="subsample")
    for learner, skill in {"a": 0.8, "b": 0.5}.items():
        lasting = rng.normal(skill, size=group_of.max() + 1)
        for at, own in groups.items():
            sample.row_values[learner][at] = lasting[own] + rng.normal(size=len(own))
            sample.scores[learner][at] = sample.row_values[learner][at].mean()
    return sample


def one(sample):
    [comparison] = compare(sample, [("a", "b")], default_test(sample), 0.05)
    return comparison


def differences(sample):
    return [sample.scores["a"][at] - sample.scores["b"][at] for at in sample.rows]


def t_test(difference, error, freedom):
    low, high = stats.t.interval(0.95, freedom, difference, error)
    return difference, low, high, 2 * stats.t.sf(abs(difference) / error, freedom)


def written_out(sample, weight=1):
    d, R, totals = differences(sample), len(sample.rows), Counter()
    for at, groups in sample.groups.items():
        gaps = sample.row_values["a"][at] - sample.row_values["b"][at]
        for group, e in zip(groups, gaps - gaps.mean(), strict=True):
            totals[group] += e / (R * len(groups))
    n, s2 = len(totals), weight * min(4, max(1.3, len(totals) / 400)) * variance(d)
    v_row = n / (n - 1) * sum(total**2 for total in totals.values())
    freedom = (v_row + s2) ** 2 / (v_row**2 / (n - 1) + s2**2 / (R - 1))
    return t_test(mean(d), math.sqrt(v_row + s2), freedom)


def figures(found):
    return found.difference, found.low, found.high, found.p


@pytest.mark.parametrize("repeats", [10, 20])
@pytest.mark.parametrize("group_size", [1, 4])
def test_the_test_equals_its_formula_written_out(group_size, repeats):
    sample = sample_of(repeats=repeats, group_size=group_size)
    assert one(sample).test == "subsample"
    assert figures(one(sample)) == pytest.approx(written_out(sample))


@pytest.mark.parametrize("rows", [1000, 2000])
def test_the_weight_of_the_subsamples_variance_grows_with_the_rows(monkeypatch, rows):
    monkeypatch.setitem(globals(), "ROWS", rows)
    sample = sample_of(taken=rows * 4 // 5)
    assert figures(one(sample)) == pytest.approx(written_out(sample))


def test_subsamples_may_differ_in_size_as_their_groups_do():
    sample = sample_of(taken=33, group_size=11)
    assert len({len(rows) for rows in sample.rows.values()}) > 1
    assert figures(one(sample)) == pytest.approx(written_out(sample))


@pytest.mark.parametrize(("taken", "weight"), [(30, 1), (54, 9 / 4), (57, 19 / 4)])
def test_the_spread_of_larger_subsamples_weighs_more_and_that_of_smaller_ones_no_less(
    taken, weight
):
    sample = sample_of(taken)
    assert figures(one(sample)) == pytest.approx(written_out(sample, weight))


def test_equal_learners_give_p_of_one():
    sample = sample_of()
    sample.scores["b"], sample.row_values["b"] = sample.scores["a"], sample.row_values["a"]
    assert figures(one(sample)) == (0, 0, 0, 1)
    assert one(sample).verdict == "not significant"


@pytest.mark.parametrize("row_values", [True, False])
@pytest.mark.parametrize("design", [{"repeats": 1}, {"taken": ROWS}], ids=str)
def test_one_repeat_or_repeats_of_the_same_rows_are_untested(design, row_values):
    sample = sample_of(**design)
    if not row_values:
        sample.row_values.clear()
    found = one(sample)
    assert found.verdict == "untested"
    assert math.isnan(found.p)
    assert found.difference == pytest.approx(mean(differences(sample)))


def test_only_the_repeats_that_both_finished_count():
    sample = sample_of()
    del sample.scores["b"][19], sample.row_values["b"][19]
    found = one(sample)
    del sample.rows[19], sample.groups[19]
    assert found.splits == 19
    assert figures(found) == pytest.approx(written_out(sample))


def test_a_metric_without_row_values_falls_back_on_nadeau_bengio():
    sample = sample_of()
    sample.row_values.clear()
    d = differences(sample)
    expected = t_test(mean(d), math.sqrt((4 + 1 / 20) * variance(d)), 19)
    assert one(sample).test == "nadeau-bengio"
    assert figures(one(sample)) == pytest.approx(expected)
