import numpy as np
import pytest
from scipy import stats
from statsmodels.regression.linear_model import WLS
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.sandwich_covariance import cov_cluster_2groups

from mvbench.analysis.significance.inference import holm, infer
from mvbench.analysis.significance.nadeau_bengio import NadeauBengio
from mvbench.analysis.significance.two_way import TwoWay


@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize("group_size", [1, 4])
@pytest.mark.parametrize("effect", [0, 1])
@pytest.mark.parametrize("seed", range(4))
def test_two_way_variance_matches_statsmodels(seed, effect, group_size, pooled):
    rng = np.random.default_rng(seed)
    groups = [rng.permutation(80)[: 40 + split] // group_size for split in range(6)]
    hardness = effect * rng.normal(size=80)
    a = [hardness[g] + effect * rng.normal() + rng.normal(size=len(g)) > 0 for g in groups]
    b = [rng.random(len(g)) < 0.5 for g in groups]
    d = np.concatenate(a).astype(float) - np.concatenate(b)
    splits = np.repeat(range(6), [len(g) for g in groups])
    fit = WLS(d, np.ones(len(d)), weights=1 if pooled else 1 / (40 + splits)).fit()
    covariances = cov_cluster_2groups(fit, splits, np.concatenate(groups))
    _, by_split, by_row = (covariance.item() for covariance in covariances)
    pair = by_split + by_row - covariances[0].item()
    test = TwoWay(groups, {"a": a, "b": b}, pooled=pooled)
    rows = len(np.unique(np.concatenate(groups)))
    assert test.cluster_variances("a", "b") == pytest.approx([by_split, by_row, pair], rel=1e-10)
    variance = max(2 * by_row + 1 / rows**2 + by_split - pair, by_split)
    assert test.estimate("a", "b")[:2] == pytest.approx((fit.params[0], variance))


def test_one_large_split_does_not_turn_the_difference_of_the_means_round():
    rows = np.split(np.arange(440), [400, 410, 420, 430])
    a = [np.arange(400) < 280, *[np.ones(10)] * 4]
    b = [np.arange(400) < 360, *[np.arange(10) < 8] * 4]
    estimate = TwoWay(rows, {"a": a, "b": b}).estimate("a", "b")
    assert estimate.difference == pytest.approx((0.7 + 4 * 1.0) / 5 - (0.9 + 4 * 0.8) / 5)


def test_the_luck_of_one_large_split_raises_no_false_alarms():
    rng, rows = np.random.default_rng(0), np.split(np.arange(220), [200, 205, 210, 215])
    alarms = 0
    for _ in range(200):
        values = {
            name: [rng.random(len(own)) < rng.normal(0.7, 0.1) for own in rows] for name in "ab"
        }
        alarms += infer(TwoWay(rows, values).estimate("a", "b"), 0.05).p < 0.05
    assert alarms <= stats.binom.ppf(0.99, 200, 0.05)


def test_a_value_worked_by_hand():
    rows = [np.array(each) for each in ([0, 1, 2, 3], [2, 3, 4, 5], [0, 1, 4, 5])]
    d = np.array([[1, 0, 1, 0], [1, -1, 0, 1], [1, 1, 0, 1]])
    estimate = TwoWay(rows, {"a": d > 0, "b": d < 0}).estimate("a", "b")
    assert estimate[1:3] == pytest.approx((0.144066, 3.8376), rel=1e-4)
    assert infer(estimate, 0.05).p == pytest.approx(0.26088, abs=1e-5)


@pytest.mark.parametrize("repeats", [1, 2, 10])
def test_repeats_on_a_fixed_cohort_leave_the_noise_of_its_rows(repeats):
    a, b = np.random.default_rng(0).random((2, 30)) < 0.7
    test = TwoWay([np.arange(30)] * repeats, {"a": [a] * repeats, "b": [b] * repeats})
    estimate = test.estimate("a", "b")
    assert estimate[1:3] == pytest.approx((stats.sem(1.0 * a - b) ** 2 + 1 / 30**2, 29))


@pytest.mark.parametrize(("splits", "capped"), [(2, True), (3, True), (4, False)])
def test_two_or_three_splits_that_happen_to_agree_give_little_freedom(splits, capped):
    rows, a = np.split(np.arange(40 * splits), splits), np.arange(40) % 2
    estimate = TwoWay(rows, {"a": [a] * splits, "b": [0 * a] * splits}).estimate("a", "b")
    assert (estimate.freedom == 2 * (splits - 1)) if capped else estimate.freedom > 30


def test_a_row_value_that_moves_far_widens_the_interval_as_far():
    values = [np.r_[np.zeros(19), 8.0]]
    estimate = TwoWay([np.arange(20)], {"a": values, "b": values}).estimate("a", "b")
    assert estimate.variance == pytest.approx((8 / 20) ** 2)


def test_identical_predictions_give_p_of_one_and_no_certainty():
    values = list(np.random.default_rng(0).random((3, 20)) < 0.7)
    estimate = TwoWay([np.arange(20)] * 3, {"a": values, "b": values}).estimate("a", "b")
    margin = stats.t.ppf(0.975, 19) / 20
    assert infer(estimate, 0.05) == pytest.approx((0, -margin, margin, 1))


def test_a_difference_that_varies_only_by_round_off_gets_the_sign_test():
    estimate = NadeauBengio({"a": [0.3, 0.2, 0.8], "b": [0.2, 0.1, 0.7]}, 1).estimate("a", "b")
    assert infer(estimate, 0.05) == pytest.approx((0.1, 0.1, 0.1, stats.binomtest(3, 3).pvalue))


def test_nadeau_bengio_shrinks_the_paired_t_statistic():
    a, b = np.random.default_rng(1).random((2, 10))
    t = stats.ttest_rel(a, b).statistic / np.sqrt(1 + 10 * 0.25)
    result = infer(NadeauBengio({"a": a, "b": b}, 0.25).estimate("a", "b"), 0.05)
    assert result.p == pytest.approx(2 * stats.t.sf(abs(t), 9))


def test_holm_matches_statsmodels():
    p = np.random.default_rng(0).random(30).round(2) ** 4
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])


def test_holm_leaves_untested_pairs_out_of_the_family():
    expected = [0.03, np.nan, 0.06, 0.06]
    assert holm([0.01, np.nan, 0.04, 0.03]) == pytest.approx(expected, nan_ok=True)
