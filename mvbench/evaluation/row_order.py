"""Noticing a clusterer whose result depends on the order of the rows.

Another order changes many honest methods just as another seed does, since both move a random
start. So a method depends on the order only if each of many shuffles changes its result more than
any of as many seeds. Chance alone does that once in 185,000 times.
"""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mvbench.data.kernels import square_kernels
from mvbench.data.views import Views
from mvbench.evaluation.embeddings import embedding_of
from mvbench.evaluation.shuffling import Shuffled
from mvbench.learning.clusterer import matched_rows
from mvbench.tasks.clustering import clusters_of

_TRIALS = 10
_NEGLIGIBLE = np.array([0.01, 1e-3])  # in the share of rows, and in the embedding


class _Result(NamedTuple):
    clusters: np.ndarray
    embedding: np.ndarray | None


def depends_on_order(fit: Callable[[Views, int], Any], rows: Views) -> bool:
    """`fit(views, seed)` gives a fitted clusterer. For most, two or three fits settle it."""

    def result(shuffle: int, seed: int) -> _Result:
        shuffled = Shuffled.of(rows, shuffle, "row order")
        model, back = fit(square_kernels(shuffled.views)[0], seed), shuffled.inverse
        embedding = embedding_of(model, len(rows))
        return _Result(
            clusters_of(model, len(rows))[back], None if embedding is None else embedding[back]
        )

    with warnings.catch_warnings(action="ignore"):
        first, least_by_order, most_by_seed = result(0, 0), np.inf, _NEGLIGIBLE
        for trial in range(1, _TRIALS + 1):
            least_by_order = np.minimum(least_by_order, _changes(first, result(trial, 0)))
            if np.any(least_by_order > most_by_seed):
                most_by_seed = np.maximum(most_by_seed, _changes(first, result(0, trial)))
            if not np.any(least_by_order > most_by_seed):
                return False
    return True


def _changes(first: _Result, second: _Result) -> np.ndarray:
    """The share of rows in another cluster, and the relative change of EE', which no turn moves."""
    share = 1 - matched_rows(first.clusters, second.clusters).mean()
    A, B = first.embedding, second.embedding
    if A is None or B is None:
        return np.array([share, 0.0])
    own, other, cross = (np.square(L.T @ R).sum() for L, R in ((A, A), (B, B), (A, B)))
    return np.array([share, np.sqrt(max(own + other - 2 * cross, 0) / (own or 1.0))])
