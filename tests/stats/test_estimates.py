import numpy as np
import pytest
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.sandwich_covariance import cov_cluster_2groups

from mvbench.stats.inference import holm, infer
from mvbench.stats.nadeau_bengio import NadeauBengio
from mvbench.stats.two_way import TwoWay


@pytest.mark.parametrize("group_size", [1, 4])
@pytest.mark.parametrize("effect", [0, 1])
@pytest.mark.parametrize("seed", range(4))
def test_two_way_variance_matches_statsmodels(seed, effect, group_size):
    rng = np.random.default_rng(seed)
    groups = [rng.permutation(80)[: 40 + split] // group_size for split in range(6)]
    hardness = effect * rng.normal(size=80)
    a = [hardness[g] + effect * rng.normal() + rng.normal(size=len(g)) > 0 for g in groups]
    b = [rng.random(len(g)) < 0.5 for g in groups]
    d = np.concatenate(a).astype(float) - np.concatenate(b)
    splits = np.repeat(range(6), [len(g) for g in groups])
    covariances = cov_cluster_2groups(OLS(d, np.ones(len(d))).fit(), splits, np.concatenate(groups))
    estimate = TwoWay(groups, {"a": a, "b": b}).estimate("a", "b")
    assert estimate.variance == pytest.approx(max(c.item() for c in covariances), rel=1e-10)
    assert (estimate.difference, estimate.freedom) == (pytest.approx(d.mean()), 5)


def test_one_split_is_the_paired_t_test_over_rows():
    a, b = np.random.default_rng(0).random((2, 30))
    result = infer(TwoWay([np.arange(30)], {"a": [a], "b": [b]}).estimate("a", "b"), 0.1)
    expected = stats.ttest_rel(a, b)
    assert result[1:] == pytest.approx((*expected.confidence_interval(0.9), expected.pvalue))


def test_identical_predictions_give_p_of_one():
    values = list(np.random.default_rng(0).random((3, 20)) < 0.7)
    estimate = TwoWay([np.arange(20)] * 3, {"a": values, "b": values}).estimate("a", "b")
    assert infer(estimate, 0.05) == (0, 0, 0, 1)


def test_the_same_difference_in_every_split_leaves_the_noise_of_the_rows():
    a, b = np.ones(20), 1.0 * (np.arange(20) > 3)
    estimate = TwoWay([np.arange(20)] * 3, {"a": [a] * 3, "b": [b] * 3}).estimate("a", "b")
    assert estimate.variance == pytest.approx(stats.sem(a - b) ** 2)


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
