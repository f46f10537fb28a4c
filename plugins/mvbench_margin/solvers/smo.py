"""Sequential minimal optimisation along the cycles of the constraint network.

A cycle of two arcs is LIBSVM's pair of rows. Longer ones appear when a demand couples two views,
where pairs alone stall short of the optimum. Each step takes the cycle of greatest mean slope,
chooses its last row again by second-order gain, and moves as far as is best.

Without biases there is no network, and the least step stays within one row (`coordinate`).
"""

import numpy as np

from mvbench.learning import compiled
from mvbench_margin.solvers.certificate import certify
from mvbench_margin.solvers.coordinate import ascend_by_rows
from mvbench_margin.solvers.grams import Grams
from mvbench_margin.solvers.network import (
    level_biases,
    move_slopes,
    moves_and_swaps,
    steepest_cycle,
)
from mvbench_margin.solvers.objective import expansion
from mvbench_margin.solvers.problem import Candidate, Loss, Solution

_FLAT = 1e-12  # stands in for the zero curvature between duplicate rows
_CRUMB = 1e-12  # what round-off leaves of an emptied variable would pin the biases
_ROUNDS = 12
_NO_KEY, _MAGNITUDE = -(2**63), 2**63 - 1
_ROW_BITS = 2**16 - 1  # more than `MANY_ROWS`, or any working set, needs


def solve_by_smo(
    grams: Grams, y: np.ndarray, loss: Loss, tol: float, steps: int, start: np.ndarray | None
) -> Solution:
    """Tighten the bound on the cycles' slopes until the gap is within `tol` or `steps` run out."""
    a = loss.origin() if start is None else start.copy()
    ascend = ascend_by_cycles if loss.biased else ascend_by_rows
    for tightening in range(_ROUNDS):
        threshold = tol / 4**tightening
        f = grams.scores(expansion(loss, y, a))
        bias, steps = ascend(grams.matrices, y, loss, a, f, threshold, steps)
        solution = certify(grams, y, loss, Candidate(a.copy(), bias), tol)
        if solution.duality_gap <= tol or steps == 0:
            break
    return solution


@compiled
def ascend_by_cycles(
    kernels: np.ndarray,
    y: np.ndarray,
    loss: Loss,
    a: np.ndarray,
    f: np.ndarray,
    threshold: float,
    steps: int,
) -> tuple[np.ndarray, int]:
    """Improve a and f = K g in place until no cycle's mean slope exceeds `threshold`.

    Return the biases and the steps left.
    """
    table, nodes = moves_and_swaps(loss), len(f)
    slopes, diagonal = np.zeros((len(table), len(y))), np.zeros(f.shape)
    for v in range(loss.n_views):
        for t in range(len(y)):
            diagonal[v, t] = kernels[v, t, t]
    while True:
        for k in range(len(table)):
            move_slopes(loss, table[k], y, a, f, slopes[k])
        arcs, move, row = _steepest_arcs(table, y, slopes, nodes)
        cycle, mean_slope = steepest_cycle(arcs)
        if not mean_slope > threshold or steps == 0:
            break
        _rechoose_last(kernels, diagonal, y, loss, table, a, slopes, cycle, move, row)
        _step(kernels, loss, table, a, f, slopes, cycle, move, row)
        steps -= 1
    return level_biases(arcs)[1], steps


@compiled
def _steepest_arcs(
    table: np.ndarray, y: np.ndarray, slopes: np.ndarray, nodes: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each p -> q: the greatest slope, and the move and the row that have it."""
    arcs = np.full((nodes, nodes), -np.inf)
    move, row = np.zeros((nodes, nodes), np.int64), np.zeros((nodes, nodes), np.int64)
    for k in range(len(table)):
        p, q, along = table[k, 2], table[k, 3], slopes[k]
        forward, backward = _argmax_by_label(along, y)
        if y[forward] > 0 and along[forward] > arcs[p, q]:
            arcs[p, q], move[p, q], row[p, q] = along[forward], k, forward
        if y[backward] < 0 and along[backward] > arcs[q, p]:
            arcs[q, p], move[q, p], row[q, p] = along[backward], k, backward
    return arcs, move, row


@compiled
def _argmax_by_label(values: np.ndarray, y: np.ndarray) -> tuple[int, int]:
    """The rows of the greatest value where y = +1 and where y = -1, or 0 if there is none.

    Integers that sort as the values do, with the row in their low bits, let the search vectorise.
    """
    bits, plus, minus = values.view(np.int64), _NO_KEY, _NO_KEY
    for t in range(len(y)):
        key = ((bits[t] ^ ((bits[t] >> 63) & _MAGNITUDE)) & ~_ROW_BITS) | t
        plus = max(plus, key if y[t] > 0 else _NO_KEY)
        minus = max(minus, _NO_KEY if y[t] > 0 else key)
    return plus & _ROW_BITS, minus & _ROW_BITS


@compiled
def _rechoose_last(
    kernels: np.ndarray,
    diagonal: np.ndarray,
    y: np.ndarray,
    loss: Loss,
    table: np.ndarray,
    a: np.ndarray,
    slopes: np.ndarray,
    cycle: np.ndarray,
    move: np.ndarray,
    row: np.ndarray,
) -> None:
    """Give the last arc p -> q the row that maximises slope^2 / curvature (Fan, Chen & Lin 2005).

    A view entered by row i and left by row t adds K_ii + K_tt - 2 K_it to the curvature.
    """
    p, q = cycle[-2], cycle[-1]
    into_p, out_of_q = row[cycle[-3], p], row[q, cycle[1]]
    other_slopes, other_curvature = 0.0, _FLAT
    for i in range(len(cycle) - 2):
        k, t = move[cycle[i], cycle[i + 1]], row[cycle[i], cycle[i + 1]]
        other_slopes += slopes[k, t]
        other_curvature += _own_curvature(loss, table, a, k, t)
        if i > 0:
            other_curvature += _distance(kernels, cycle[i], row[cycle[i - 1], cycle[i]], t)
    curvature, gain = np.full(len(y), other_curvature), np.empty(len(y))
    for v, i in ((p, into_p), (q, out_of_q)):
        if v != loss.n_views:
            for t in range(len(y)):
                curvature[t] += max(diagonal[v, i] + diagonal[v, t] - 2 * kernels[v, i, t], 0.0)
    best = 0.0
    for k in range(len(table)):
        forward = table[k, 2] == p and table[k, 3] == q
        if not forward and not (table[k, 2] == q and table[k, 3] == p):
            continue
        slack = min(table[k, 0], table[k, 1])
        barrier, softness = loss.barrier[slack], _softness(loss, table, k)
        for t in range(len(y)):
            slope = other_slopes + slopes[k, t]
            square = a[slack, t] ** 2 if barrier > 0 else 1.0  # the logarithm adds r / square
            r = loss.row_weight[t]
            bend = (curvature[t] * r + softness) * square + barrier * r * r
            gain[t] = slope * abs(slope) * square * r / bend
        plus, minus = _argmax_by_label(gain, y)
        t = plus if forward else minus
        if (y[t] > 0) == forward and gain[t] > best:
            best, move[p, q], row[p, q] = gain[t], k, t


@compiled
def _step(
    kernels: np.ndarray,
    loss: Loss,
    table: np.ndarray,
    a: np.ndarray,
    f: np.ndarray,
    slopes: np.ndarray,
    cycle: np.ndarray,
    move: np.ndarray,
    row: np.ndarray,
) -> None:
    """Move round the cycle by slope / (curvature + slope / least entropic slack), room permitting.

    That is exact for hinges and squares. With logarithms it is the damped Newton step of a
    self-concordant function, which always ascends and never empties a slack.
    """
    slope, curvature, rate, room = 0.0, _FLAT, 0.0, np.inf
    entering = row[cycle[-2], cycle[-1]]
    for i in range(len(cycle) - 1):
        k, t = move[cycle[i], cycle[i + 1]], row[cycle[i], cycle[i + 1]]
        own_rate = _barrier_rate(loss, table, a, k, t)
        slope += slopes[k, t]
        curvature += _distance(kernels, cycle[i], entering, t)
        curvature += _own_curvature(loss, table, a, k, t)
        rate, room, entering = max(rate, own_rate), min(room, a[table[k, 0], t]), t
    amount = min(slope / (curvature + slope * rate), room)
    for i in range(len(cycle) - 1):
        v = cycle[i]
        k, t = move[v, cycle[i + 1]], row[v, cycle[i + 1]]
        left = a[table[k, 0], t] - amount
        a[table[k, 0], t] = left if left > _CRUMB * amount else 0.0
        a[table[k, 1], t] += amount
        if v != loss.n_views:
            for other in range(f.shape[1]):
                f[v, other] += amount * (kernels[v, entering, other] - kernels[v, t, other])
        entering = t


@compiled
def _distance(kernels: np.ndarray, v: int, i: int, t: int) -> float:
    """|phi_v(x_i) - phi_v(x_t)|^2, which is zero at the ground."""
    if v == len(kernels):
        return 0.0
    return max(kernels[v, i, i] + kernels[v, t, t] - 2 * kernels[v, i, t], 0.0)


@compiled
def _softness(loss: Loss, table: np.ndarray, k: int) -> float:
    """The curvature that a quadratic penalty adds to move k, in a row of weight 1."""
    return loss.softness[table[k, 0]] + loss.softness[table[k, 1]]


@compiled
def _barrier_rate(loss: Loss, table: np.ndarray, a: np.ndarray, k: int, t: int) -> float:
    """1 / slack if move k's penalty is entropic, else zero."""
    slack = min(table[k, 0], table[k, 1])
    return 1 / a[slack, t] if loss.barrier[slack] > 0 else 0.0


@compiled
def _own_curvature(loss: Loss, table: np.ndarray, a: np.ndarray, k: int, t: int) -> float:
    """The curvature that the dual's squares and logarithms give move k in row t."""
    r = loss.row_weight[t]
    return r * _barrier_rate(loss, table, a, k, t) ** 2 + _softness(loss, table, k) / r
