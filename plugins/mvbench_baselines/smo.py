"""The dual of the support vector machine, by SMO on working sets. It knows only matrices.

    max  y'g - 1/2 g'(K + diag(ridge)) g,    0 <= y_t g_t <= bound_t,    sum_t g_t = 0

With slopes s = y - (K + diag(ridge)) g, it stops as LIBSVM does: when no g_i that can rise has a
slope more than `tol` above that of a g_t that can fall. Without a bias the sum is free, and a
slope is compared with zero. A step costs as much as the working set is long, and the other rows'
slopes catch up once a set (Joachims 1999; Fan, Chen & Lin 2005).
"""

from typing import NamedTuple

import numpy as np

from mvbench.learning import Gram, compiled

_SET = 320  # rows in a working set
_EASING = 0.03  # a set is done when its violation is this share of that of all rows
_STEPS_PER_ROW = 40  # of a set, in one round
_FLAT = 1e-12  # stands in for the zero curvature between duplicate rows
_ROUNDING_SHARE = 0.25  # of `tol`, that kernel rows in single precision may hide
_WORST_ROUND_OFF = 0.05  # of the margin, which is 1
_MAGNITUDE, _ROW_BITS = 2**63 - 1, 2**10 - 1


class Machine(NamedTuple):
    """The function sum_t g_t k(x_t, .) + bias, and how its solver ended."""

    g: np.ndarray
    bias: float
    steps: int
    violation: float
    converged: bool


def solve_svm(
    gram: Gram,
    y: np.ndarray,
    bounds: np.ndarray | float,
    *,
    tol: float,
    max_steps: int,
    biased: bool = True,
    ridge: np.ndarray | float = 0.0,
    start: np.ndarray | None = None,
) -> Machine:
    """Solve for labels `y` = ±1, from the feasible g in `start` if there is one."""
    g, ridge = np.zeros(len(y)) if start is None else start.copy(), np.full(len(y), ridge)
    low, high = np.minimum(y * bounds, 0), np.maximum(y * bounds, 0)
    slopes, exact_at = y - gram.times(g, rough=True) - ridge * g, np.zeros(len(y))
    steps, largest, age = 0, 0.0, np.zeros(len(y))
    while True:
        up, down = np.where(g < high, slopes, -np.inf), np.where(g > low, -slopes, -np.inf)
        violation = up.max() + down.max() if biased else 2 * max(up.max(), down.max())
        if not violation > tol and gram.rounding(g - exact_at) > _ROUNDING_SHARE * tol:
            slopes, exact_at = y - gram.times(g) - ridge * g, g.copy()
            continue
        if not violation > tol or steps >= max_steps:
            break
        rows, aim, allowed = np.arange(len(y)), tol, max_steps - steps
        if len(y) > _SET:
            rows = _working_set(up, down, (low < g) & (g < high), age)
            aim, allowed = max(tol, _EASING * violation), min(allowed, _STEPS_PER_ROW * _SET)
        block, new = gram.block(rows, rows) if len(y) > _SET else gram.matrix, g[rows]
        own = (ridge[rows], low[rows], high[rows], slopes[rows])
        steps += max(1, _ascend(block, *own, new, biased, aim, allowed))
        largest = max(largest, block.diagonal().max())
        change = np.zeros(len(y))
        change[rows], g[rows] = new - g[rows], new
        slopes -= gram.times(change, rough=True) + ridge * change
    free = (low < g) & (g < high)
    bias = (slopes[free].mean() if free.any() else (up.max() - down.max()) / 2) if biased else 0.0
    round_off = np.finfo(float).eps * largest * np.abs(g).sum()
    converged = violation <= tol and round_off < _WORST_ROUND_OFF
    return Machine(g, float(bias), steps, float(max(violation, round_off)), bool(converged))


def _working_set(up: np.ndarray, down: np.ndarray, free: np.ndarray, age: np.ndarray) -> np.ndarray:
    """The steepest rows each way, the latest free ones, and then the next steepest.

    `age` counts the rounds since each row was among the steepest.
    """
    rank = np.full(len(up), float(_SET))
    for slopes in (up, down):
        steepest = np.argpartition(-slopes, _SET // 2)[: _SET // 2]
        steepest = steepest[np.argsort(-slopes[steepest])]
        rank[steepest] = np.minimum(rank[steepest], np.arange(_SET // 2))
    age += 1
    age[rank < _SET // 4] = 0
    rank[free] = np.minimum(rank[free], _SET // 8 + 1 - 1 / (1 + age[free]))
    return np.sort(np.argpartition(rank, _SET)[:_SET])


@compiled
def _ascend(
    K: np.ndarray,
    ridge: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    slopes: np.ndarray,
    g: np.ndarray,
    biased: bool,
    tol: float,
    steps: int,
) -> int:
    """Raise the steepest g_i, and lower the g_j that gains most. Return the steps taken."""
    diagonal, gains = np.empty(len(g)), np.empty(len(g))
    for t in range(len(g)):
        diagonal[t] = K[t, t] + ridge[t]
    for step in range(steps):
        for t in range(len(g)):
            rise = slopes[t] if g[t] < high[t] else -np.inf
            gains[t] = rise if biased else max(rise, -slopes[t] if g[t] > low[t] else -np.inf)
        i = _argmax(gains)
        row, top = K[i], slopes[i]
        if not biased:
            if not 2 * gains[i] > tol:
                return step
            new = min(max(g[i] + top / max(diagonal[i], _FLAT), low[i]), high[i])
            amount, g[i] = new - g[i], new
            for t in range(len(g)):
                slopes[t] -= amount * row[t]
            slopes[i] -= amount * ridge[i]
            continue
        own, violators = diagonal[i], 0
        for t in range(len(g)):
            gap = max(top - slopes[t], 0.0) if g[t] > low[t] else 0.0
            gains[t] = gap * gap / max(own + diagonal[t] - 2 * row[t], _FLAT)
            violators += gap > tol
        if not (violators and g[i] < high[i]):
            return step
        j = _argmax(gains)
        other, headroom, legroom = K[j], high[i] - g[i], g[j] - low[j]
        amount = (top - slopes[j]) / max(own + diagonal[j] - 2 * row[j], _FLAT)
        amount = min(amount, headroom, legroom)
        g[i] = high[i] if amount == headroom else g[i] + amount
        g[j] = low[j] if amount == legroom else g[j] - amount
        for t in range(len(g)):
            slopes[t] -= amount * (row[t] - other[t])
        slopes[i] -= amount * ridge[i]
        slopes[j] += amount * ridge[j]
    return steps


@compiled
def _argmax(values: np.ndarray) -> int:
    """Integers that sort as the values do, with the row in their low bits, let this vectorise."""
    bits, best = values.view(np.int64), -_MAGNITUDE
    for t in range(len(bits)):
        best = max(best, ((bits[t] ^ ((bits[t] >> 63) & _MAGNITUDE)) & ~_ROW_BITS) | t)
    return best & _ROW_BITS
