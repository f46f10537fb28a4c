"""The row values of regression's metrics, against leaving each row out in turn."""

import numpy as np
import pytest

from mvbench_protocols import regression

rng = np.random.default_rng(0)
TARGETS = np.round(np.exp(rng.normal(size=150)), 1)
PREDICTIONS = np.round(TARGETS + rng.normal(size=150), 1)


def jackknife(metric):
    rows = np.arange(len(TARGETS))
    left_out = np.array([metric(TARGETS[rows != at], PREDICTIONS[rows != at]) for at in rows])
    return metric(TARGETS, PREDICTIONS) + (len(rows) - 1) * (left_out.mean() - left_out)


@pytest.mark.parametrize(
    "metric, row_values, tolerance",
    [
        (regression.mae, regression.absolute_errors, 1e-9),
        (regression.rmse, regression.rmse_rows, 1e-9),
        (regression.r2, regression.r2_rows, 1e-9),
        (regression.pearson, regression.pearson_rows, 1e-9),
        (regression.spearman, regression.spearman_rows, 0.05),
    ],
)
def test_row_values_are_the_jackknife_s(metric, row_values, tolerance):
    values = row_values(TARGETS, PREDICTIONS)
    assert values == pytest.approx(jackknife(metric), abs=tolerance)
    assert values.mean() == pytest.approx(metric(TARGETS, PREDICTIONS))


@pytest.mark.parametrize("name", ["pearson", "spearman"])
def test_constant_predictions_have_no_correlation(name):
    constant = np.full(len(TARGETS), 0.1)
    assert getattr(regression, name)(TARGETS, constant) == 0
    assert not getattr(regression, f"{name}_rows")(TARGETS, constant).any()


@pytest.mark.parametrize("name", ["r2", "pearson", "spearman"])
def test_a_lone_target_among_equal_ones_leaves_the_values_finite(name):
    targets = np.append(np.full(149, 0.3), 1)
    assert np.isfinite(getattr(regression, f"{name}_rows")(targets, PREDICTIONS)).all()
