"""The area under the ROC curve, with row values from DeLong's placements.

A row's placement is the share of the other side's rows against which it is ranked rightly, a tie
counting half. The placements of either side average to the area.
"""

import math

import numpy as np


def roc_auc(labels: np.ndarray, scores: np.ndarray, classes: np.ndarray) -> float:
    """The area under the ROC curve: the mean over classes, each against the rest.

    Only classes that have both rows and a column of scores count. It is NaN if the rows are all
    of one class, or if a score that counts is NaN.
    """
    problems = one_vs_rest(labels, scores, classes)
    areas = [_share_below(column[own], column[~own]).mean() for own, column in problems]
    return math.fsum(areas) / len(areas) if areas else math.nan


def roc_auc_rows(labels: np.ndarray, scores: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Each row's jackknife pseudo-value of the area. A row alone on its side adds no spread."""
    problems, rows = one_vs_rest(labels, scores, classes), len(labels)
    if not problems:
        return np.full(rows, np.nan)
    values = np.zeros(rows)
    for own, column in problems:
        for side, signed in ((own, column), (~own, -column)):
            placements = _share_below(signed[side], signed[~side])
            area = placements.mean()
            values[side] += area + (placements - area) * (rows - 1) / max(1, len(placements) - 1)
    return values / len(problems)


def one_vs_rest(
    labels: np.ndarray, scores: np.ndarray, classes: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each class that counts, which rows are its own and its scores; [] if undefined."""
    labels, scores = np.asarray(labels), np.asarray(scores, dtype=float)
    if scores.shape != (len(labels), len(classes)):
        raise ValueError(
            f"the scores have shape {scores.shape} for {len(labels)} rows and {len(classes)} "
            "classes. Give a column of scores for each class."
        )
    sides = zip((labels == each for each in classes), np.ascontiguousarray(scores.T), strict=True)
    problems = [(own, column) for own, column in sides if own.any() and not own.all()]
    return [] if any(np.isnan(column).any() for _, column in problems) else problems


def _share_below(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each value, the share of `others` that are lower, an equal one counting half."""
    ordered = np.sort(others)
    twice = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return twice / (2 * len(others))
