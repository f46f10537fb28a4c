import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from mvbench import Unsuitable
from mvbench_protocols import mvbench_metrics

SPECS = {spec.name: spec for spec in mvbench_metrics()}
CLASSES = np.array(["a", "b"])
Y = np.array(["a", "a", "b", "b"])
P = np.array([[0.9, 0.1], [0.3, 0.7], [0.3, 0.7], [1.0, 0.0]])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("log-loss", -np.log(0.9 * 0.3 * 0.7 * 2.0**-52) / 4),
        ("brier", (0.01 + 0.49 + 0.09 + 1) / 4),
        ("ece", (0.1 + 2 * abs(0.5 - 0.7) + 1) / 4),
        ("average-precision", (1 / 2 + 2 / 4) / 2),
    ],
)
def test_a_value_worked_by_hand_is_the_mean_of_its_row_values(name, expected):
    assert SPECS[name].make(Y, P, CLASSES) == pytest.approx(expected)
    assert SPECS[name].row_values(Y, P, CLASSES).mean() == pytest.approx(expected)


def test_a_class_that_was_never_trained_on_had_probability_zero():
    y = np.array(["c"])
    assert SPECS["brier"].make(y, P[:1], CLASSES) == pytest.approx((0.81 + 0.01 + 1) / 2)
    assert SPECS["log-loss"].make(y, P[:1], CLASSES) == pytest.approx(52 * np.log(2))


@pytest.mark.parametrize("seed", range(3))
def test_average_precisions_row_values_are_the_jackknife_of_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    y = rng.random(25) < 0.3
    scores = np.round(rng.normal(size=25) + y, seed)
    left_out = [
        average_precision_score(np.delete(y, at), np.delete(scores, at)) for at in range(25)
    ]
    expected = average_precision_score(y, scores) + 24 * (np.mean(left_out) - left_out)
    columns, classes = np.column_stack([-scores, scores]), np.array([False, True])
    assert SPECS["average-precision"].row_values(y, columns, classes) == pytest.approx(expected)


def test_the_positive_class_can_be_named():
    metric = SPECS["average-precision"].make
    assert metric(Y, P, CLASSES, positive="a") == average_precision_score(Y == "a", P[:, 0])
    with pytest.raises(Unsuitable, match="'c', which is not a class"):
        metric(Y, P, CLASSES, positive="c")
