"""Coordinate ascent on Gram matrices: a working set at a time, until the duality gap is small.

A step costs as much as the working set is long, and reads its kernels in single precision. The
other rows' scores catch up once a set, in double precision, through `Gram.times`. With many rows,
no rows x rows matrix is formed (Joachims 1999; Wen et al. 2018).
"""

import numpy as np

from mvbench.learning import compiled
from mvbench_margin.solvers.certificate import balance, certify
from mvbench_margin.solvers.coordinate import ascend_by_rows, curvatures
from mvbench_margin.solvers.grams import Grams
from mvbench_margin.solvers.objective import (
    dual_reward,
    expansion,
    reward_slope,
    row_gaps,
    shortfalls,
)
from mvbench_margin.solvers.problem import Candidate, Loss, Solution

_ALL_ROWS = 600  # up to this many, all rows are one working set
_GROWTH = 1.3  # a larger set's rows, as a multiple of the free rows
_SET_ENTRIES = 10_000_000  # at most, over all views
_FEW_ROWS, _OVERSHOOT = 100, 1e-2  # here a smaller gap is cheap, and settles the scores
_EASING = 0.02  # a set is done when its gap is this share of that of all rows
_MOST_PASSES = 400  # over a working set
_MOST_STRETCH = 10
_MOST_IDLE_ROUNDS = 8


def solve_by_decomposition(
    grams: Grams, y: np.ndarray, loss: Loss, tol: float, steps: int, start: np.ndarray | None
) -> Solution:
    """Ascend from `start` until the gap is within `tol`, or for `steps` visits to a row."""
    a, bias = loss.origin(), np.zeros(loss.n_views + 1)
    g = f = np.zeros((len(bias), len(y)))
    if start is not None:
        a, f = _stretch(loss, y, start, grams.scores(expansion(loss, y, start)))
        g = expansion(loss, y, a)
    share = 0.7 * tol * (_OVERSHOOT if len(y) < _FEW_ROWS else 1)
    gap, primal = row_gaps(loss, y, a, f, bias)
    whole, age, idle = len(y) <= _ALL_ROWS, np.zeros(len(y)), 0
    while True:
        rows = _working_set(loss, y, a, f + bias[:, None], age)
        aims = (0.0, share) if whole else (max(_EASING * gap, share * primal / 2), 0.0)
        allowed = steps if whole else min(steps, _MOST_PASSES * len(rows))
        steps -= _ascend(grams, y, loss, rows, a, f, bias, aims, allowed)
        before, g = g, balance(loss, y, a)
        f = grams.scores(g) if whole else f + grams.scores(g - before)
        last, (gap, primal) = gap, row_gaps(loss, y, a, f, bias)
        idle = 0 if gap < last else idle + whole
        ended = steps <= 0 or not np.isfinite(gap) or idle >= _MOST_IDLE_ROUNDS
        if ended or gap <= tol * max(1.0, primal):
            solution = certify(grams, y, loss, Candidate(a.copy(), bias.copy()), tol)
            if ended or solution.duality_gap <= tol:
                return solution
            f = grams.scores(g)  # Round-off has built up in it.
        share /= 1 + whole


def _ascend(
    grams: Grams,
    y: np.ndarray,
    loss: Loss,
    rows: np.ndarray,
    a: np.ndarray,
    f: np.ndarray,
    bias: np.ndarray,
    aims: tuple[float, float],
    steps: int,
) -> int:
    """`ascend_by_rows` on a working set: improve a and the biases. Return the steps taken."""
    whole = len(rows) == len(y)
    kernels, means = grams.whole(len(y), loss.biased) if whole else grams.centred(rows, loss.biased)
    curving = curvatures(kernels.diagonal(axis1=1, axis2=2).T, loss)
    own, part, scores = loss.among(rows), a.T[rows], f.take(rows, axis=1)
    left = ascend_by_rows(kernels, *curving, y[rows], own, part, scores, bias, *aims, steps)
    change = expansion(own, y[rows], np.ascontiguousarray(part.T) - a.take(rows, axis=1))
    a[:, rows] = part.T
    bias[:-1] -= np.einsum("vt,vt->v", means, change[:-1])
    return steps - left


def _working_set(
    loss: Loss, y: np.ndarray, a: np.ndarray, f: np.ndarray, age: np.ndarray
) -> np.ndarray:
    """Rows that are not optimal: the steepest of each class, the latest free ones, and the rest.

    A row is free if a penalty of its is split between variables. `age` counts the rounds since
    each row was among the steepest.
    """
    if len(y) <= _ALL_ROWS:
        return np.arange(len(y))
    slopes, free = _survey(loss, y, a, f)
    size = int(max(_ALL_ROWS, min(_GROWTH * free.sum(), (_SET_ENTRIES / loss.n_views) ** 0.5)))
    size = min(size, len(y) - 1)
    rank = np.full(len(y), np.inf)
    for side in (y > 0, y < 0):
        violating = np.flatnonzero(side & (slopes > 0))
        rank[violating[np.argsort(-slopes[violating], kind="stable")]] = np.arange(len(violating))
    age += 1
    age[rank < size // 4] = 0
    rank[free] = np.minimum(rank[free], size // 8 + 1 - 1 / (1 + age[free]))
    rows = np.argpartition(rank, size)[:size]
    return np.sort(rows[rank[rows] <= max(size // 3, size * (free.sum() > size // 2))])


@compiled
def _survey(
    loss: Loss, y: np.ndarray, a: np.ndarray, f: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the steepest shift of weight within one penalty, and whether it is free."""
    s, slopes, free = shortfalls(loss, y, f), np.zeros(len(y)), np.zeros(len(y), np.bool_)
    for p in range(len(loss.weight)):
        for t in range(len(y)):
            most, least, held = -np.inf, np.inf, 0
            for j in range(loss.start[p], loss.start[p + 1]):
                slope = s[j, t] + reward_slope(loss, a, j, t)
                most = max(most, slope)
                if a[j, t] > 0:
                    least, held = min(least, slope), held + 1
            slopes[t], free[t] = max(slopes[t], most - least), free[t] or held > 1
    return slopes, free


def _stretch(
    loss: Loss, y: np.ndarray, a: np.ndarray, f: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The best of some feasible multiples of a lighter loss's multipliers, and its scores."""
    outward, slacks = a - loss.origin(), loss.start[:-1]
    fullest = np.max(-outward[slacks] / loss.origin()[slacks])
    if not fullest > 0:
        return a.copy(), f
    regulariser = np.vdot(expansion(loss, y, a), f) / 2
    factors = min(1 / fullest, _MOST_STRETCH) ** (np.arange(8) / 8)
    best = max(factors, key=lambda k: dual_reward(loss, a + (k - 1) * outward) - k**2 * regulariser)
    return a + (best - 1) * outward, best * f
