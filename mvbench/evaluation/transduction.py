"""Noticing a model whose prediction for a row depends on the rows that are predicted with it."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mvbench.data.views import Views
from mvbench.tasks.base import ModelOutputs

_ROUND_OFF = 1e-4
_BEYOND_CHANCE = 3  # times the change that a model which predicts at random shows on the same rows


def depends_on_other_rows(
    predict: Callable[[Views], ModelOutputs], rows: Views, outputs: ModelOutputs | None = None
) -> bool:
    """Predict every second row again, with copies of one row in place of the others.

    The batch keeps its shape, so round-off breaks no tie in another way. Rows that edges link are
    kept or replaced together. `outputs` are those of `predict(rows)`, if they are at hand.
    """
    kept = _linked_sets(rows) % 2 == 0
    if kept.all():
        return False
    probe = rows[np.where(kept, np.arange(len(rows)), 0)].replace(edges=rows.edges)
    with warnings.catch_warnings(action="ignore"):
        outputs = outputs or predict(rows)
        try:
            change = _distance(outputs, predict(probe), kept)
        except Exception:  # It takes the kept rows in one company, and not in another.
            return True
        if change <= _ROUND_OFF:
            return False
        return change > _BEYOND_CHANCE * _distance(outputs, predict(rows), kept)


def _linked_sets(rows: Views) -> np.ndarray:
    """The number of each row's connected component."""
    if rows.edges is None:
        return np.arange(len(rows))
    graph = sparse.coo_array((np.ones(len(rows.edges)), rows.edges.T), (len(rows), len(rows)))
    return connected_components(graph, directed=False)[1]


def _distance(first: ModelOutputs, second: ModelOutputs, rows: np.ndarray) -> float:
    """The share of predictions that differ, plus the relative change in each kind of score."""
    distance = first.share_changed(second, rows)
    for before, after in zip(first.numbers(), second.numbers(), strict=True):
        finite = np.isfinite(before) & np.isfinite(after) & rows[:, None]
        size = np.abs(before[finite]).sum() or 1.0
        distance += np.abs(before[finite] - after[finite]).sum() / size
    return float(distance)
