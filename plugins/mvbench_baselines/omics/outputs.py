"""What the multi-omics learners report: probabilities, and the features that they chose."""

from typing import Any

import numpy as np
from scipy import special

from mvbench import Views

_MOST_NAMED = 10_000  # A run stores no longer vector.


def one_vs_rest_probabilities(logits: np.ndarray) -> np.ndarray:
    """From each class's log-odds against the rest, rescaled to sum to 1."""
    logits = logits * [-1, 1] if logits.shape[1] == 1 else logits
    return special.softmax(special.log_expit(logits), axis=1)


def feature_diagnostics(
    X: Views, coefficients: np.ndarray, classes: np.ndarray | None = None
) -> dict[str, Any]:
    """From the coefficients of all the views' columns, which are zero for a feature left out.

    They have a row for each class, or for the second of two alone. Without classes, one row.
    """
    view_of = np.repeat(np.arange(X.n_views), X.widths)
    starts, suffixes = np.cumsum([0, *X.widths]), [""]
    if classes is not None:
        suffixes = [f" | class {label}" for label in classes[-len(coefficients) :].tolist()]
    rows, columns = np.nonzero(coefficients)
    largest = np.argsort(-np.abs(coefficients[rows, columns]), kind="stable")[:_MOST_NAMED]
    chosen = {}
    for row, column in zip(rows[largest], columns[largest], strict=True):
        view = view_of[column]
        names, position = X.columns[view], column - starts[view]
        feature = f"{X.names[view]}: {names[position] if names else position}"
        chosen[feature + suffixes[row]] = coefficients[row, column]
    counts = np.bincount(view_of, coefficients.any(axis=0))
    return {"features_per_view": counts, "chosen_features": chosen}
