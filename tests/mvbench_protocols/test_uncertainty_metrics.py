import itertools

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from mvbench_protocols.uncertainty import aurc, aurc_rows, error_auroc, error_auroc_rows


def drawn(seed, rows, levels):
    rng = np.random.default_rng(seed)
    labels, predictions = rng.choice(["a", "b"], (2, rows))
    return labels, predictions, rng.integers(levels, size=rows) + 1.0 * (labels != predictions)


@pytest.mark.parametrize("levels", [1, 3, 10**6])
def test_error_auroc_is_scikit_learns_area_with_the_errors_as_positives(levels):
    labels, predictions, uncertainty = drawn(0, 60, levels)
    expected = roc_auc_score(labels != predictions, uncertainty)
    assert error_auroc(labels, predictions, uncertainty) == pytest.approx(expected)
    assert np.isnan(error_auroc(labels, labels, uncertainty))


@pytest.mark.parametrize("seed", range(5))
def test_aurc_is_the_mean_risk_over_coverages_and_over_the_orders_of_ties(seed):
    labels, predictions, uncertainty = drawn(seed, 6, 2)
    areas = [
        np.mean(np.cumsum((labels != predictions)[list(order)]) / np.arange(1, 7))
        for order in itertools.permutations(range(6))
        if (np.diff(uncertainty[list(order)]) >= 0).all()
    ]
    assert aurc(labels, predictions, uncertainty) == pytest.approx(np.mean(areas))


def test_under_a_constant_uncertainty_aurc_is_the_error():
    labels, predictions, _ = drawn(0, 30, 1)
    wrong = labels != predictions
    assert aurc(labels, predictions, np.ones(30)) == pytest.approx(wrong.mean())
    assert aurc_rows(labels, predictions, np.ones(30)) == pytest.approx(1.0 * wrong)
    assert aurc_rows(labels[:1], labels[:1], np.ones(1)).tolist() == [0]


@pytest.mark.parametrize("levels", [2, 9, 10**6])
@pytest.mark.parametrize(("metric", "by_row"), [(aurc, aurc_rows), (error_auroc, error_auroc_rows)])
def test_row_values_are_those_of_leaving_each_row_out(metric, by_row, levels):
    given = drawn(1, 25, levels)
    left_out = np.array([metric(*(np.delete(each, row) for each in given)) for row in range(25)])
    expected = metric(*given) + 24 * (left_out.mean() - left_out)
    assert by_row(*given) == pytest.approx(expected)
