import itertools
import math

import numpy as np
import pytest
from scikit_posthocs import posthoc_wilcoxon
from scipy import stats
from statsmodels.stats.multitest import multipletests

from mvbench.analysis.across import rank_learners
from mvbench.analysis.variants import rank_on_records
from mvbench.records import Audit, DatasetRecord, MetricRecord


def named(table):
    return {f"d{at}": dict(zip("abcdefg", row, strict=False)) for at, row in enumerate(table)}


def noisy(datasets=14, learners=5, seed=0):
    return np.random.default_rng(seed).normal(-0.6 * np.arange(learners), size=(datasets, learners))


def rank(scores, **options):
    return rank_learners(scores, **{"higher_is_better": True} | options)


@pytest.mark.parametrize("decimals", [0, 8])
def test_ranks_and_friedman_match_scipy(decimals):
    table = noisy().round(decimals)
    ranking = rank(named(table))
    means = stats.rankdata(-table, axis=1).mean(axis=0)
    assert ranking.mean_ranks == pytest.approx(dict(zip("abcde", means, strict=True)))
    assert list(ranking.mean_ranks.values()) == sorted(means)
    chi = stats.friedmanchisquare(*table.T).statistic
    f = 13 * chi / (14 * 4 - chi)
    assert (ranking.friedman.statistic, ranking.friedman.p) == pytest.approx(
        (f, stats.f.sf(f, 4, 52))
    )


def test_tests_match_scikit_posthocs():
    table = noisy()
    expected = posthoc_wilcoxon(table.T, p_adjust="holm").to_numpy()
    tests = rank(named(table)).pairs
    assert len(tests) == 10
    for test in tests:
        a, b = "abcde".index(test.a), "abcde".index(test.b)
        gaps = table[:, a] - table[:, b]
        assert (test.p_adjusted, test.difference) == pytest.approx((expected[a, b], gaps.mean()))
        assert (test.wins, test.ties, test.losses) == (sum(gaps > 0), 0, sum(gaps < 0))


@pytest.mark.parametrize("seed", range(8))
def test_bars_are_the_longest_runs_without_a_significant_pair(seed):
    ranking = rank(named(noisy(20, 7, seed)))
    order = tuple(ranking.mean_ranks)
    apart = [{d.a, d.b} for d in ranking.pairs if d.verdict != "not significant"]
    runs = [order[i : j + 1] for i, j in itertools.combinations(range(7), 2)]
    runs = [run for run in runs if not any(pair <= set(run) for pair in apart)]
    longest = tuple(run for run in runs if not any(set(run) < set(other) for other in runs))
    assert ranking.cliques == longest


def test_with_a_baseline_no_bar_joins_learners_apart_from_it():
    table = noisy(20) * 0.01 + [5, 5, 0, 0, -5]
    table[:, 3] = table[:, 2]
    ranking = rank(named(table), baseline="c")
    assert [test.b for test in ranking.pairs] == ["c"] * 4
    assert ranking.cliques == (("c", "d"),)


def test_everything_turns_round_when_lower_is_better():
    high, low = rank(named(noisy())), rank(named(-noisy()), higher_is_better=False)
    assert (low.mean_ranks, low.cliques) == (high.mean_ranks, high.cliques)
    assert [(d.a, d.wins, d.verdict, -d.difference) for d in low.pairs] == [
        (d.a, d.wins, d.verdict, d.difference) for d in high.pairs
    ]


def test_two_learners_get_wilcoxon_alone():
    ranking = rank(named(np.c_[np.arange(1, 7), np.zeros(6)]))
    assert (ranking.friedman, ranking.pairs[0].p) == (None, 2 / 2**6)
    assert "three learners" in ranking.notes[0]


def test_full_agreement_gets_its_exact_chance_and_round_off_is_a_tie():
    agreed = rank(named([[3, 2, 1]] * 3)).friedman
    assert (agreed.statistic, agreed.p) == (math.inf, pytest.approx(1 / 6**2))
    assert rank(named([[3, 2, 1]] * 2)).friedman is None  # Its p would be 1 / 6 at best.
    level = rank(named([[0.3, 0.1 + 0.2, 0.3]] * 4))
    assert (level.friedman.p, set(level.mean_ranks.values())) == (1, {2})
    assert {(test.ties, test.p) for test in level.pairs} == {(4, 1)}


@pytest.mark.parametrize("table", [[], [[1, 2]], [[1], [2]], [[1, 2], [1, math.nan]]])
def test_too_little_gives_no_ranking(table):
    assert rank(named(table)) is None


def test_a_learner_that_failed_once_is_compared_on_the_shared_data_sets():
    scores = named(noisy())
    del scores["d0"]["b"]
    ranking = rank(scores)
    assert ranking.pairs == rank(named(noisy()[1:])).pairs
    assert "shared data sets only. Left out: d0 (no score for b)" in ranking.notes[0]


def test_a_learner_missing_nearly_everywhere_is_left_out():
    table = noisy()
    table[2:, 4] = math.nan
    ranking = rank(named(table), baseline="e")
    assert ranking.pairs == rank(named(table[:, :4])).pairs
    assert ranking.notes[0] == "e is not ranked: it has a score on 2 of 14 data sets."


def test_variants_count_once_and_a_leak_not_at_all():
    records = [
        DatasetRecord("d0", "file", checksums={"x.csv": "1"}),
        DatasetRecord("d1", "file", checksums={"x.csv": "1"}),
        DatasetRecord("d2", "file", checksums={"x.csv": "2"}),
        DatasetRecord("d3", "other", audit=Audit(("column 0",), (), 0.5, 0)),
    ]
    scores = named([[0.9, 0.5], [0.5, 0.7], [0.8, 0.5], [0, 1]])
    ranking = rank_on_records(scores, records, MetricRecord("m"), 0.05, None)
    assert ranking.datasets == ("d0 + d1", "d2")
    assert ranking.pairs[0].difference == pytest.approx(0.2)
    assert "d3 is left out for its label leak." in ranking.notes
    clean = rank_on_records(scores, records[:3], MetricRecord("m"), 0.05, None)
    assert "d0 and d1 are variants" in clean.notes[0]
    assert "leak" not in " ".join(clean.notes)


def test_a_mean_difference_has_its_t_interval_and_controls_do_not_raise_the_others_p():
    table = np.random.default_rng(0).normal(size=(12, 4)) + np.array([0, 1, 0.8, 0.1])
    scores = {f"d{at}": dict(zip("abcz", row, strict=True)) for at, row in enumerate(table)}
    ranking = rank_learners(scores, higher_is_better=True, baseline="a", controls=["z"])
    pairs = {pair.a: pair for pair in ranking.pairs}
    interval = stats.ttest_rel(table[:, 1], table[:, 0]).confidence_interval()
    assert (pairs["b"].low, pairs["b"].high) == pytest.approx(interval)
    p = [stats.wilcoxon(table[:, at], table[:, 0]).pvalue for at in (1, 2, 3)]
    expected = [*multipletests(p[:2], method="holm")[1], p[2]]
    assert [pairs[name].p_adjusted for name in "bcz"] == pytest.approx(expected)
