"""Accuracy and error, in plain numpy: tuning calls them thousands of times."""

import numpy as np


def right_rows(labels: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """For each row, 1 if its prediction is right and 0 if not."""
    labels, predictions = np.asarray(labels), np.asarray(predictions)
    if labels.shape != predictions.shape:  # A column of predictions would broadcast silently.
        raise ValueError(
            f"the labels have shape {labels.shape} but the predictions {predictions.shape}. "
            "Predict one label per row."
        )
    return (labels == predictions).astype(np.float64)


def wrong_rows(labels: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """For each row, 1 if its prediction is wrong and 0 if not."""
    return 1 - right_rows(labels, predictions)


def accuracy(labels: np.ndarray, predictions: np.ndarray) -> float:
    """The share of rows that are predicted rightly."""
    return float(right_rows(labels, predictions).mean())


def error(labels: np.ndarray, predictions: np.ndarray) -> float:
    """The share of rows that are predicted wrongly."""
    return float(wrong_rows(labels, predictions).mean())
