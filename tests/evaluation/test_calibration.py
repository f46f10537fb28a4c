import numpy as np
import pytest

from mvbench import Dataset


def calibrated(compute, sizes, method="sigmoid", gap=8.0, groups=None):
    """Each class has `sizes` training rows, and ten test rows."""
    y = np.r_[np.repeat(range(len(sizes)), sizes), np.repeat(range(len(sizes)), 10)]
    X = np.random.default_rng(0).normal(size=(len(y), len(sizes))) + gap * np.eye(len(sizes))[y]
    folds = np.where(np.arange(len(y)) < sum(sizes), "train", "test")
    [(_, outcome, rows)] = compute(
        {
            "protocol": {"split": "given", "tune": "none"},
            "datasets": [Dataset([X], y, folds=folds)],
            "learners": [{"use": "svm", "calibrate": method}],
        }
    )
    return outcome, rows


@pytest.mark.parametrize("method", ["sigmoid", "temperature"])
def test_a_well_separated_class_of_two_rows_gets_sound_probabilities_or_a_refusal(compute, method):
    outcome, rows = calibrated(compute, [40, 40, 2], method)
    if outcome.status == "skipped":
        assert method == "sigmoid" and "class '2'" in outcome.reason
    else:
        assert (rows.arrays["probabilities"][rows.arrays["labels"] == 2, 2] > 0.5).all()


def test_a_sigmoid_is_refused_for_a_class_that_cannot_be_held_out(compute):
    outcome, _ = calibrated(compute, [40, 40, 1])
    assert outcome.status == "skipped" and "class '2'" in outcome.reason


def test_calibrated_labels_are_the_most_probable_classes(compute):
    _, rows = calibrated(compute, [90, 30, 9], gap=1.0)
    assert rows.arrays["predicted"].tolist() == rows.arrays["probabilities"].argmax(axis=1).tolist()
