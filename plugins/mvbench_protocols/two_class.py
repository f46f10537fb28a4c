"""Metrics of one positive class against the rest, with their jackknife row values.

Each is the share of right answers among some of the rows, and is NaN if there are no such rows.
"""

import math
from typing import Any

import numpy as np

from mvbench import Unsuitable
from mvbench_protocols.confusion import pseudo_values
from mvbench_protocols.metrics import right_rows
from mvbench_protocols.sizes import spelling


def sensitivity(labels: np.ndarray, predictions: np.ndarray, *, positive: Any = None) -> float:
    """The share of the positive class's rows that are predicted positive: its recall.

    Parameters
    ----------
    positive : the class to find. Of two classes the default is the later in sorted order.
    """
    actual, predicted = _is_positive(labels, predictions, positive)
    return _share_right(actual, predicted, among=actual)


def sensitivity_rows(
    labels: np.ndarray, predictions: np.ndarray, *, positive: Any = None
) -> np.ndarray:
    """Each row's jackknife pseudo-value of the sensitivity."""
    actual, predicted = _is_positive(labels, predictions, positive)
    return _share_right_rows(actual, predicted, among=actual)


def specificity(labels: np.ndarray, predictions: np.ndarray, *, positive: Any = None) -> float:
    """The share of the rows outside the positive class that are not predicted positive.

    Parameters
    ----------
    positive : the class to find. Of two classes the default is the later in sorted order.
    """
    actual, predicted = _is_positive(labels, predictions, positive)
    return _share_right(actual, predicted, among=~actual)


def specificity_rows(
    labels: np.ndarray, predictions: np.ndarray, *, positive: Any = None
) -> np.ndarray:
    """Each row's jackknife pseudo-value of the specificity."""
    actual, predicted = _is_positive(labels, predictions, positive)
    return _share_right_rows(actual, predicted, among=~actual)


def precision(labels: np.ndarray, predictions: np.ndarray, *, positive: Any = None) -> float:
    """The share of the rows predicted positive that are positive: the positive predictive value.

    Parameters
    ----------
    positive : the class to find. Of two classes the default is the later in sorted order.
    """
    actual, predicted = _is_positive(labels, predictions, positive)
    return _share_right(actual, predicted, among=predicted)


def precision_rows(
    labels: np.ndarray, predictions: np.ndarray, *, positive: Any = None
) -> np.ndarray:
    """Each row's jackknife pseudo-value of the precision."""
    actual, predicted = _is_positive(labels, predictions, positive)
    return _share_right_rows(actual, predicted, among=predicted)


def _is_positive(
    labels: np.ndarray, predictions: np.ndarray, positive: Any
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, whether its label is the positive class, and whether its prediction is."""
    classes = np.union1d(labels, predictions).tolist()
    if positive is None:
        if len(classes) > 2:
            raise Unsuitable(
                f"there are {len(classes)} classes, and none is named as the positive one. Set "
                "'positive' on the data set or the metric, to score that class against the rest."
            )
        positive = classes[-1]
    named = [label for label in classes if spelling(label) == spelling(positive)]
    return np.isin(labels, named), np.isin(predictions, named)


def _share_right(actual: np.ndarray, predicted: np.ndarray, among: np.ndarray) -> float:
    right = right_rows(actual, predicted)[among]
    return float(right.mean()) if len(right) else math.nan


def _share_right_rows(actual: np.ndarray, predicted: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Leaving out the only row that counts changes nothing, as for average precision."""
    share, right = _share_right(actual, predicted, among), right_rows(actual, predicted)[among]
    left_out = np.full(len(among), share)
    if len(right) > 1:
        left_out[among] = (right.sum() - right) / (len(right) - 1)
    return pseudo_values(share, left_out)
