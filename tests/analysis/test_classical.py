import itertools
import math
from typing import get_args

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar

from mvbench.analysis.comparisons import ASSUMPTIONS, compare, further_tests, tied_with
from mvbench.analysis.samples import Sample
from mvbench.analysis.significance.signed_rank import signed_rank
from mvbench.records import Cell, MetricRecord
from mvbench.suite.schema import TestName as AskedTest

# The splits here all test the same rows, which `subsample` refuses. It has a file of its own.
ON_HELD_OUT_ROWS = [test for test in ASSUMPTIONS if test != "subsample"]


def sample_of(values, rows=None, higher=True):
    """`values` goes learner -> split -> row."""
    first = next(iter(values.values()))
    rows = dict(enumerate(rows or [np.arange(len(each)) for each in first]))
    cells = {at: Cell("d", "", "", at, 100, len(each), "") for at, each in rows.items()}
    arrays = {name: dict(enumerate(np.array(each, float))) for name, each in values.items()}
    scores = {name: {at: v.mean() for at, v in each.items()} for name, each in arrays.items()}
    return Sample(MetricRecord("m", higher), rows, rows, cells, {}, scores, arrays)


def draws(skills, splits=8, rows=300):
    rng = np.random.default_rng(0)
    return {name: rng.random((splits, rows)) < skill for name, skill in skills.items()}


def one(sample, test):
    [comparison] = compare(sample, [("a", "b")], test, 0.05)
    return comparison


def test_every_test_that_a_suite_can_ask_for_says_what_it_assumes():
    assert set(ASSUMPTIONS) == {"two-way", "subsample", *get_args(AskedTest)}


def test_paired_t_matches_scipy():
    values = draws({"a": 0.8, "b": 0.78})
    found = one(sample_of(values), "paired-t")
    expected = stats.ttest_rel(values["a"].mean(1), values["b"].mean(1))
    interval = expected.confidence_interval()
    assert (found.low, found.high, found.p) == pytest.approx((*interval, expected.pvalue))


@pytest.mark.parametrize("n", [1, 2, 6, 25, 100, 101, 300])
def test_wilcoxon_matches_scipy(n):
    a, b = np.random.default_rng(n).random((2, n))
    expected = stats.wilcoxon(a, b, method="exact" if n <= 100 else "asymptotic")
    assert signed_rank(a, b).p == pytest.approx(expected.pvalue)


@pytest.mark.parametrize("seed", range(5))
def test_wilcoxon_with_ties_and_zeros_matches_enumeration(seed):
    a, b = np.random.default_rng(seed).integers(6, size=(2, 11))
    gaps = (a - b)[a != b]
    places = stats.rankdata(abs(gaps))
    leads = np.array(list(itertools.product([-1, 1], repeat=len(gaps)))) @ places
    expected = np.mean(abs(leads) >= abs(places @ np.sign(gaps)))
    assert signed_rank(a / 10, b / 10).p == pytest.approx(expected)


def test_wilcoxon_on_many_ties_matches_scipy():
    a, b = np.random.default_rng(0).integers(9, size=(2, 200))
    assert signed_rank(a / 10, b / 10).p == pytest.approx(stats.wilcoxon(a, b).pvalue)


def test_wilcoxon_ties_differences_despite_round_off():
    assert 0.3 - 0.2 != 0.2 - 0.1
    assert signed_rank(np.array([0.3, 0.1]), np.array([0.2, 0.2])) == (1, 0)
    assert signed_rank(np.array([0.1 + 0.2]), np.array([0.3])) == (1, 0)


def test_wilcoxon_takes_its_verdict_from_the_ranks_and_not_the_mean():
    found = one(sample_of({"a": [[0.81]] * 19 + [[0.1]], "b": [[0.8]] * 20}), "wilcoxon")
    assert found.difference < 0
    assert found.verdict == "better"


def test_mcnemar_matches_statsmodels_on_the_first_appearance_of_each_row():
    values = draws({"a": 0.8, "b": 0.7}, splits=2, rows=100)
    found = one(sample_of(values, [np.arange(100), np.arange(60, 160)]), "mcnemar")
    a, b = (np.concatenate([each[0], each[1][40:]]) for each in values.values())
    assert found.p == pytest.approx(mcnemar(stats.contingency.crosstab(a, b).count).pvalue)
    assert found.difference == pytest.approx(a.mean() - b.mean())


def test_mcnemar_gains_no_certainty_from_repeating_a_split():
    values = draws({"a": 0.8, "b": 0.75}, splits=1)
    repeated = {name: np.repeat(each, 10, axis=0) for name, each in values.items()}
    assert one(sample_of(repeated), "mcnemar").p == one(sample_of(values), "mcnemar").p


def test_mcnemar_is_only_for_metrics_that_count_rows_right_or_wrong():
    asked = ["mcnemar", "wilcoxon"]
    assert further_tests(sample_of({"a": [[0, 1]], "b": [[1, 1]]}), asked) == asked
    assert further_tests(sample_of({"a": [[0.2, 1.3]], "b": [[1, 1]]}), asked) == ["wilcoxon"]


@pytest.mark.parametrize("test", ON_HELD_OUT_ROWS)
def test_the_same_predictions_give_p_of_one(test):
    values = draws({"a": 0.8})["a"]
    found = one(sample_of({"a": values, "b": values}), test)
    assert (found.difference, found.p, found.verdict) == (0, 1, "not significant")


@pytest.mark.parametrize("test", ON_HELD_OUT_ROWS)
def test_the_same_difference_in_every_split_gives_a_finite_result(test):
    found = one(sample_of({"a": [[1] * 20] * 4, "b": [[1] * 16 + [0] * 4] * 4}), test)
    assert found.difference == pytest.approx(0.2)
    assert 0 < found.p < 1


@pytest.mark.parametrize("test", ON_HELD_OUT_ROWS)
def test_verdicts_turn_round_when_lower_is_better(test):
    values = draws({"a": 0.9, "b": 0.5})
    assert one(sample_of(values), test).verdict == "better"
    assert one(sample_of(values, higher=False), test).verdict == "worse"


@pytest.mark.parametrize("test", ON_HELD_OUT_ROWS)
def test_only_the_splits_that_both_finished_count(test):
    values = draws({"a": 0.8, "b": 0.75})
    sample = sample_of(values)
    del sample.scores["b"][7], sample.row_values["b"][7]
    found, expected = one(sample, test), one(sample_of({n: v[:7] for n, v in values.items()}), test)
    assert (found.splits, found.difference, found.p) == (7, expected.difference, expected.p)


@pytest.mark.parametrize("test", ["paired-t", "nadeau-bengio", "wilcoxon"])
def test_a_test_over_splits_needs_two(test):
    found = one(sample_of(draws({"a": 0.9, "b": 0.5}, splits=1)), test)
    assert found.verdict == "untested"
    assert math.isnan(found.p)


def test_a_learner_as_good_as_the_best_may_tie_with_it():
    sample = sample_of(draws({"a": 0.8, "b": 0.8, "c": 0.5}))
    assert tied_with("a", sample, 0.05) == {"b"}
