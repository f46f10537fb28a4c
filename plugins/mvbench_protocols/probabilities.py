"""Metrics of predicted probabilities. Each is the mean of its row values."""

import numpy as np

from mvbench.parameters import Count

_LEAST_PROBABILITY = np.finfo(float).eps


def log_loss(labels: np.ndarray, probabilities: np.ndarray, classes: np.ndarray) -> float:
    """The mean of -ln p(label), with p taken as at least 2.2e-16."""
    return float(log_loss_rows(labels, probabilities, classes).mean())


def log_loss_rows(labels: np.ndarray, probabilities: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Each row's -ln p(label)."""
    own = (probabilities * _one_hot(labels, classes)).sum(axis=1)
    return -np.log(np.clip(own, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY))


def brier(labels: np.ndarray, probabilities: np.ndarray, classes: np.ndarray) -> float:
    """The Brier score: the probabilities' squared error, summed over classes; halved for two."""
    return float(brier_rows(labels, probabilities, classes).mean())


def brier_rows(labels: np.ndarray, probabilities: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Each row's squared error. A label that is not among `classes` had probability 0."""
    truth = _one_hot(labels, classes)
    errors = ((probabilities - truth) ** 2).sum(axis=1) + ~truth.any(axis=1)
    return errors / 2 if len(classes) == 2 else errors


def ece(
    labels: np.ndarray, probabilities: np.ndarray, classes: np.ndarray, *, bins: Count = 15
) -> float:
    """The expected calibration error of the most probable class, over equal-width bins.

    It is the sum over bins of their share of the rows times |accuracy - mean confidence|.
    """
    return float(ece_rows(labels, probabilities, classes, bins=bins).mean())


def ece_rows(
    labels: np.ndarray, probabilities: np.ndarray, classes: np.ndarray, *, bins: int = 15
) -> np.ndarray:
    """Each row's (right - confidence), with the sign of its bin's total."""
    confidence = probabilities.max(axis=1)
    gaps = (np.asarray(classes)[probabilities.argmax(axis=1)] == labels) - confidence
    # A bin holds its upper edge. Rounding keeps a vote share such as 3/5 on that edge.
    bin_of = np.unique(np.ceil(np.round(confidence * bins, 9)), return_inverse=True)[1]
    return np.where(np.bincount(bin_of, gaps) < 0, -1, 1)[bin_of] * gaps


def _one_hot(labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    return np.asarray(labels)[:, None] == np.asarray(classes)
