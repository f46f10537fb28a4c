"""Metrics of the confusion matrix's diagonal and margins, with their jackknife row values.

Leaving a row out lowers at most three counts by one, so all n leave-one-out values take O(n).
Sums over classes are exact (`math.fsum`): the order of classes, and so their spelling, cannot
break a tie in tuning.
"""

import math
from typing import Any

import numpy as np

from mvbench_protocols.metrics import right_rows


class _Counts:
    """For each class, its rows (`actual`), its `predicted` rows, and the `hits` that are both.

    For each row, `label` and `guess` are positions among the classes, and `right` is 1 or 0.
    """

    def __init__(self, labels: np.ndarray, predictions: np.ndarray) -> None:
        self.right = right_rows(labels, predictions)
        classes, codes = np.unique(np.concatenate([labels, predictions]), return_inverse=True)
        self.label, self.guess = codes.reshape(2, -1)
        self.actual = np.bincount(self.label, minlength=len(classes)).astype(float)
        self.predicted = np.bincount(self.guess, minlength=len(classes)).astype(float)
        self.hits = np.bincount(self.label, self.right, minlength=len(classes))


def balanced_accuracy(labels: np.ndarray, predictions: np.ndarray) -> float:
    """The mean recall of the classes among the labels."""
    counts = _Counts(labels, predictions)
    return _mean_ratio(counts.hits, counts.actual)


def balanced_accuracy_rows(labels: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """Each row's jackknife pseudo-value of the balanced accuracy."""
    counts = _Counts(labels, predictions)
    hits, actual, own = counts.hits, counts.actual, counts.label
    recalls = _ratio(hits, actual)
    total = recalls.sum() - recalls[own] + _ratio(hits[own] - counts.right, actual[own] - 1)
    classes = np.count_nonzero(actual) - (actual[own] == 1)
    return pseudo_values(_mean_ratio(hits, actual), _ratio(total, classes))


def macro_f1(labels: np.ndarray, predictions: np.ndarray) -> float:
    """The mean F1 score of the classes among the labels or the predictions."""
    counts = _Counts(labels, predictions)
    return _mean_ratio(2 * counts.hits, counts.actual + counts.predicted)


def macro_f1_rows(labels: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """Each row's jackknife pseudo-value of the macro F1 score."""
    counts = _Counts(labels, predictions)
    above, below = 2 * counts.hits, counts.actual + counts.predicted
    scores, own, other, right = above / below, counts.label, counts.guess, counts.right
    own_left, wrong = below[own] - 1 - right, 1 - right
    total = scores.sum() - scores[own] + _ratio(above[own] - 2 * right, own_left)
    total += wrong * (_ratio(above[other], below[other] - 1) - scores[other])
    classes = len(scores) - (own_left == 0) - wrong * (below[other] == 1)
    return pseudo_values(_mean_ratio(above, below), _ratio(total, classes))


def mcc(labels: np.ndarray, predictions: np.ndarray) -> float:
    """The Matthews correlation, from -1 to 1; 0 if the labels or predictions are all one class."""
    return float(_correlation(_Counts(labels, predictions)))


def mcc_rows(labels: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """Each row's jackknife pseudo-value of the Matthews correlation."""
    counts = _Counts(labels, predictions)
    return pseudo_values(float(_correlation(counts)), _correlation(counts, leave_one_out=True))


def _correlation(counts: _Counts, leave_one_out: bool = False) -> np.ndarray:
    """The Matthews correlation of all rows or, for each row, of the others."""
    actual, predicted = counts.actual, counts.predicted
    rows, hits, cross = actual.sum(), counts.hits.sum(), actual @ predicted
    actual_squares, predicted_squares = actual @ actual, predicted @ predicted
    if leave_one_out:
        rows, hits = rows - 1, hits - counts.right
        cross = cross - predicted[counts.label] - actual[counts.guess] + counts.right
        actual_squares = actual_squares - 2 * actual[counts.label] + 1
        predicted_squares = predicted_squares - 2 * predicted[counts.guess] + 1
    spread = np.sqrt((rows**2 - actual_squares) * (rows**2 - predicted_squares))
    return _ratio(rows * hits - cross, spread)


def _ratio(above: Any, below: Any) -> np.ndarray:
    """`above / below`, and 0 where `below` is."""
    return np.divide(above, below, out=np.zeros(np.shape(above)), where=below != 0)


def _mean_ratio(above: np.ndarray, below: np.ndarray) -> float:
    return float(math.fsum(_ratio(above, below)) / np.count_nonzero(below))


def pseudo_values(metric: float, left_out: np.ndarray) -> np.ndarray:
    """Values with mean `metric`, whose variance over their number is the jackknife variance."""
    return metric + (len(left_out) - 1) * (left_out.mean() - left_out)
