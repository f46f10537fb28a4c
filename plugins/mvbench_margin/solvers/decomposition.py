"""SMO for many rows: improve a small working set at a time, and stop on the duality gap.

A step then costs as much as the working set is long, and the other rows' scores catch up once a
set, through `Gram.times`. No rows x rows matrix is formed (Joachims 1999; Wen et al. 2018).
"""

from typing import NamedTuple

import numpy as np

from mvbench.learning import compiled
from mvbench_margin.solvers.certificate import certify
from mvbench_margin.solvers.coordinate import ascend_by_rows
from mvbench_margin.solvers.grams import Grams
from mvbench_margin.solvers.network import level_biases, move_slopes, moves_and_swaps
from mvbench_margin.solvers.objective import (
    dual_reward,
    expansion,
    primal_loss,
    reward_slope,
    shortfalls,
)
from mvbench_margin.solvers.problem import Candidate, Loss, Solution
from mvbench_margin.solvers.smo import ascend_by_cycles

_STEPS_A_ROW = 4
_MOST_STRETCH = 10


class _Survey(NamedTuple):
    """How far each row is from optimal."""

    slopes: np.ndarray  # (directions, rows)
    leaders: np.ndarray  # rows among which the steepest step of all can be taken
    steepest: float
    bias: np.ndarray


class _WorkingSet:
    """The rows most recently asked for, and each view's Gram matrix on them."""

    def __init__(self, grams: Grams, size: int) -> None:
        self._grams, self._age = grams, np.ones(size)
        self.rows = np.arange(size)
        self.kernels = np.array(
            [gram.block(self.rows, self.rows) for gram in grams.views], order="C"
        )

    def admit(self, wanted: np.ndarray) -> None:
        """Put the `wanted` rows in place of the oldest."""
        self._age += 1
        self._age[np.isin(self.rows, wanted)] = 0
        new = wanted[~np.isin(wanted, self.rows)]
        places = np.sort(np.argsort(-self._age, kind="stable")[: len(new)])
        self.rows[places], self._age[places] = new, 0
        for kernel, gram in zip(self.kernels, self._grams.views, strict=True):
            _replace(kernel, places, np.ascontiguousarray(gram.block(new, self.rows)))


def solve_by_decomposition(
    grams: Grams, y: np.ndarray, loss: Loss, tol: float, steps: int, start: np.ndarray | None
) -> Solution:
    """Run SMO on the steepest rows, round after round, until the gap or `steps` end it."""
    a = loss.origin() if start is None else start.copy()
    f = grams.scores(expansion(loss, y, a), np.inf)
    if start is not None:
        a, f = _stretch(loss, y, a, f)
    ascend = ascend_by_cycles if loss.biased else ascend_by_rows
    survey = _survey_arcs if loss.biased else _survey_rows
    fresh, aim = np.zeros(0, np.int64), tol
    intake, easing = _round_size(len(y))
    working = _WorkingSet(grams, min(len(y), 2 * intake + len(f) ** 2))
    while True:
        slopes, leaders, steepest, bias = survey(loss, y, a, f)
        ended = steps <= 0 or not steepest > 0
        if ended or _gap(loss, y, a, f, bias) <= aim:
            solution = certify(grams, y, loss, Candidate(a, bias), tol)
            if ended or solution.duality_gap <= tol:
                return solution
            f[:-1], aim = solution.scores - solution.bias[:, None], aim / 2  # Round-off built up.
        fresh = _steepest_rows(slopes, intake, fresh)
        working.admit(np.union1d(fresh, leaders))
        rows, before = working.rows, expansion(loss, y, a)
        part, scores = a.take(rows, axis=1), f.take(rows, axis=1)
        allowed = min(steps, _STEPS_A_ROW * len(rows))
        own, threshold = loss.among(rows), easing * steepest
        _, left = ascend(working.kernels, y[rows], own, part, scores, threshold, allowed)
        steps -= max(allowed - left, intake)
        a[:, rows] = part
        f += grams.scores(expansion(loss, y, a) - before, np.inf)


def _round_size(rows: int) -> tuple[int, float]:
    """How many rows join the set in a round, and the share of the steepest slope that ends it.

    The longer the kernel's rows, the more it pays to do within a round.
    """
    return min(max(rows // 32, 144), 700), 0.3 if rows < 4000 else 0.15 if rows < 10_000 else 0.1


def _stretch(
    loss: Loss, y: np.ndarray, a: np.ndarray, f: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The best of some feasible multiples of a lighter loss's multipliers, and its scores."""
    outward, slacks = a - loss.origin(), loss.start[:-1]
    fullest = np.max(-outward[slacks] / loss.origin()[slacks])
    if not fullest > 0:
        return a, f
    regulariser = np.vdot(expansion(loss, y, a), f) / 2
    factors = np.geomspace(1, min(1 / fullest, _MOST_STRETCH), 12, endpoint=False)
    best = max(factors, key=lambda k: dual_reward(loss, a + (k - 1) * outward) - k**2 * regulariser)
    return a + (best - 1) * outward, best * f


def _gap(loss: Loss, y: np.ndarray, a: np.ndarray, f: np.ndarray, bias: np.ndarray) -> float:
    """The relative duality gap, if f = K g."""
    regulariser = np.vdot(expansion(loss, y, a), f) / 2
    primal = regulariser + primal_loss(loss, shortfalls(loss, y, f + bias[:, None]))
    return float((primal - dual_reward(loss, a) + regulariser) / max(1.0, primal))


def _steepest_rows(slopes: np.ndarray, count: int, kept: np.ndarray) -> np.ndarray:
    """An equal share of the steepest rows from each line of `slopes`, apart from those `kept`."""
    slopes[:, kept] = -np.inf
    share = min(count // len(slopes), slopes.shape[1] - 1)
    return np.argpartition(-slopes, share, axis=1)[:, :share].ravel()


def _survey_arcs(loss: Loss, y: np.ndarray, a: np.ndarray, f: np.ndarray) -> _Survey:
    """Rank rows by their slopes net of the biases: along arcs p -> q with p < q, and with p > q."""
    slopes = _arc_slopes(loss, y, a, f)
    leaders = slopes.argmax(axis=2)
    steepest, bias = level_biases(slopes.max(axis=2))
    slopes -= (bias - bias[:, None])[:, :, None]
    rising = ~np.tri(len(f), dtype=bool)
    lines = np.array([slopes[rising].max(axis=0), slopes[rising.T].max(axis=0)])
    return _Survey(lines, leaders.ravel(), steepest, bias)


def _survey_rows(loss: Loss, y: np.ndarray, a: np.ndarray, f: np.ndarray) -> _Survey:
    """Without biases, rank rows by the steepest shift within one of their penalties."""
    s = _variable_slopes(loss, y, a, f)
    most = np.maximum.reduceat(s, loss.start[:-1])
    least = np.minimum.reduceat(np.where(a > 0, s, np.inf), loss.start[:-1])
    slopes = (most - least).max(axis=0, keepdims=True)
    return _Survey(slopes, slopes.argmax(axis=1), slopes.max(), np.zeros(len(f)))


@compiled
def _variable_slopes(loss: Loss, y: np.ndarray, a: np.ndarray, f: np.ndarray) -> np.ndarray:
    """The dual's slope in each variable."""
    s = shortfalls(loss, y, f)
    for j in range(len(s)):
        for t in range(len(y)):
            s[j, t] += reward_slope(loss, a, j, t)
    return s


@compiled
def _replace(matrix: np.ndarray, places: np.ndarray, values: np.ndarray) -> None:
    """Overwrite the rows and columns at `places` of a symmetric matrix."""
    for i in range(len(places)):
        row = matrix[places[i]]
        for t in range(len(matrix)):
            row[t] = values[i, t]
    for t in range(len(matrix)):
        for i in range(len(places)):
            matrix[t, np.uint64(places[i])] = values[i, t]


@compiled
def _arc_slopes(loss: Loss, y: np.ndarray, a: np.ndarray, f: np.ndarray) -> np.ndarray:
    """slopes[p, q, t] is that of row t's steepest move along the arc p -> q."""
    slopes, along = np.full((len(f), len(f), len(y)), -np.inf), np.zeros(len(y))
    for move in moves_and_swaps(loss):
        move_slopes(loss, move, y, a, f, along)
        forward, backward = slopes[move[2], move[3]], slopes[move[3], move[2]]
        for t in range(len(y)):
            forward[t] = max(forward[t], along[t] if y[t] > 0 else -np.inf)
            backward[t] = max(backward[t], along[t] if y[t] < 0 else -np.inf)
    return slopes
