"""How well a learner's uncertainty tells its wrong predictions from its right ones."""

import numpy as np

from mvbench_protocols.confusion import pseudo_values
from mvbench_protocols.roc import roc_auc, roc_auc_rows

_WRONG = np.array([True])


def error_auroc(labels: np.ndarray, predictions: np.ndarray, uncertainty: np.ndarray) -> float:
    """The chance that a wrong prediction is more uncertain than a right one.

    A tie counts half. It is NaN unless some predictions are wrong and some are right.
    """
    return roc_auc(labels != predictions, uncertainty[:, None], _WRONG)


def error_auroc_rows(
    labels: np.ndarray, predictions: np.ndarray, uncertainty: np.ndarray
) -> np.ndarray:
    """Each row's jackknife pseudo-value."""
    return roc_auc_rows(labels != predictions, uncertainty[:, None], _WRONG)


def aurc(labels: np.ndarray, predictions: np.ndarray, uncertainty: np.ndarray) -> float:
    """The area under the risk-coverage curve: the mean error of the k surest rows, over all k.

    Rows of equal uncertainty count as if in a random order.
    """
    _, sizes, errors = _ties(labels != predictions, uncertainty)
    weights, ends = _weights_up_to(len(labels)), np.cumsum(sizes)
    return float(errors / sizes @ (weights[ends] - weights[ends - sizes]))


def aurc_rows(labels: np.ndarray, predictions: np.ndarray, uncertainty: np.ndarray) -> np.ndarray:
    """Each row's jackknife pseudo-value."""
    wrong, area = labels != predictions, aurc(labels, predictions, uncertainty)
    if len(wrong) == 1:
        return np.array([area])
    tie, sizes, errors = _ties(wrong, uncertainty)
    weights, ends = _weights_up_to(len(wrong) - 1), np.cumsum(sizes)
    starts, rates = ends - sizes, errors / sizes
    # Without a row, the surer ties keep their ranks, and the less sure ones move up by one.
    in_place = rates[:-1] * (weights[ends[:-1]] - weights[starts[:-1]])
    moved_up = rates[1:] * (weights[ends[1:] - 1] - weights[starts[1:] - 1])
    others = np.r_[0, np.cumsum(in_place)] + np.r_[np.cumsum(moved_up[::-1])[::-1], 0]
    own_weight = (weights[ends - 1] - weights[starts]) / np.maximum(sizes - 1, 1)
    return pseudo_values(area, others[tie] + (errors[tie] - wrong) * own_weight[tie])


def _ties(wrong: np.ndarray, uncertainty: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's place among the distinct uncertainties, and the rows and errors of each."""
    tie = np.unique(uncertainty, return_inverse=True)[1]
    return tie, np.bincount(tie), np.bincount(tie, wrong)


def _weights_up_to(rows: int) -> np.ndarray:
    """For r from 0 to `rows`, what errors in all of the r surest rows would add to the area."""
    by_rank = np.cumsum(1 / np.arange(rows, 0, -1))[::-1] / rows
    return np.r_[0, np.cumsum(by_rank)]
