"""The lasso's inner loop: coordinate descent on lasso |w|_1 plus a quadratic.

A sweep moves w and the quadratic's `slopes` in place, and returns the largest error that it mended.
"""

from collections.abc import Callable

import numpy as np

from mvbench.learning import compiled

Sweep = Callable[[np.ndarray, np.ndarray, float, bool], float]

_SWEEPS, _MOST_ROUNDS = 5, 60


def descend(
    sweep: Sweep, w: np.ndarray, slopes: np.ndarray, lasso: float, positive: bool, tol: float
) -> np.ndarray:
    """The minimum. Every few sweeps are extrapolated, if that gains (Bertrand & Massias 2021)."""

    def value(point: np.ndarray) -> float:
        return (point[0] - w) @ (point[1] + slopes) / 2 + lasso * np.abs(point[0]).sum()

    point = np.array([w, slopes])
    for _ in range(_MOST_ROUNDS):
        path = np.array([point] * (_SWEEPS + 1))
        for visited in path[1:]:
            if sweep(point[0], point[1], lasso, positive) <= tol:
                return point[0]
            visited[:] = point
        steps = np.diff(path[:, 0], axis=0)
        mix = np.linalg.lstsq(steps @ steps.T, np.ones(_SWEEPS))[0]
        if mix.sum() > 0:
            ahead = np.tensordot(mix / mix.sum(), path[1:], 1)
            if value(ahead) < value(point) and not (positive and ahead[0].min() < 0):
                point = ahead
    return path[-1, 0]


@compiled
def _shrunk(pull: float, lasso: float, positive: bool) -> float:
    return max(pull - lasso, 0.0) if positive or pull > 0 else min(pull + lasso, 0.0)


@compiled
def dense_sweep(
    H: np.ndarray, w: np.ndarray, slopes: np.ndarray, lasso: float, positive: bool
) -> float:
    """By the rows of the Hessian."""
    worst = 0.0
    for j in range(len(w)):
        if not H[j, j] > 0:
            continue
        new = _shrunk(H[j, j] * w[j] - slopes[j], lasso, positive) / H[j, j]
        change = new - w[j]
        if change:
            w[j], row, worst = new, H[j], max(worst, abs(change) * H[j, j])
            for k in range(len(w)):
                slopes[k] += change * row[k]
    return worst


@compiled
def sparse_sweep(
    columns: tuple[np.ndarray, ...],
    block_of: np.ndarray,
    weights: np.ndarray,
    means: np.ndarray,
    diagonal: np.ndarray,
    ridge: float,
    w: np.ndarray,
    slopes: np.ndarray,
    lasso: float,
    positive: bool,
) -> float:
    """By the entries of CSC `columns`, without forming the Hessian.

    That is the sum of the ridge and of three scatter matrices, each with a row of `weights` and of
    `means`. The last of them holds only between columns of one block.
    """
    entries, rows, starts = columns
    before, n_blocks, totals = w.copy(), block_of.max() + 1, weights.sum(axis=1)
    across, within = weights[0] + weights[1], weights[2]
    # What this sweep has added to the weighted scores, and to their means.
    scores, block_scores = np.zeros(len(across)), np.zeros((n_blocks, len(across)))
    mean_scores, block_mean_scores = np.zeros(2), np.zeros(n_blocks)

    def added_slope(j: int) -> float:
        v = block_of[j]
        added = -totals[2] * means[2, j] * block_mean_scores[v]
        for term in range(2):
            added -= totals[term] * means[term, j] * mean_scores[term]
        for k in range(starts[j], starts[j + 1]):
            added += entries[k] * (scores[rows[k]] + block_scores[v, rows[k]])
        return added

    worst = 0.0
    for j in range(len(w)):
        if not diagonal[j] > 0:
            continue
        pull = diagonal[j] * w[j] - slopes[j] - added_slope(j)
        w[j] = _shrunk(pull, lasso, positive) / diagonal[j]
        change, v = w[j] - before[j], block_of[j]
        if change:
            worst = max(worst, abs(change) * diagonal[j])
            block_mean_scores[v] += change * means[2, j]
            for term in range(2):
                mean_scores[term] += change * means[term, j]
            for k in range(starts[j], starts[j + 1]):
                scores[rows[k]] += change * entries[k] * across[rows[k]]
                block_scores[v, rows[k]] += change * entries[k] * within[rows[k]]
    for j in range(len(w)):
        slopes[j] += added_slope(j) + ridge * (w[j] - before[j])
    return worst
