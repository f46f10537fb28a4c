"""Dual coordinate ascent on sparse features, with an augmented Lagrangian for the biases.

It keeps w_v = X_v' g_v, so a row's scores cost only its non-zeros (Hsieh et al. 2008). A step gives
one penalty of one row its best multipliers (`proximal`). In place of sum_t g_vt = 0, the dual pays

    b0_v sum_t g_vt + rho_v / 2 (sum_t g_vt)^2,

as if each row had a constant feature sqrt(rho_v). The bias is b_v = b0_v + rho_v sum_t g_vt, and
becomes the next b0_v after each pass. Rows that have stopped moving sit out until the next round.
"""

from typing import Any

import numpy as np
from scipy import sparse

from mvbench.learning import compiled
from mvbench_margin.solvers.algebra import shuffle
from mvbench_margin.solvers.certificate import certify
from mvbench_margin.solvers.grams import Grams
from mvbench_margin.solvers.objective import dual_reward, expansion, primal_loss, shortfalls
from mvbench_margin.solvers.problem import Candidate, Loss, Solution
from mvbench_margin.solvers.proximal import slack_price

_RHO = 0.05  # as a share of a row's mean squared length
_FLAT = 1e-9  # stands in for the zero curvature of an empty row
_ROUND = 8  # the work between two looks at the gap, in passes over all rows
_PATIENCE = 3  # visits without a move, after which a row sits out
_STILL = 0.1  # a move below this share of the last pass's mean is no move


def solve_by_sparse_ascent(
    grams: Grams,
    features: list[Any],
    y: np.ndarray,
    loss: Loss,
    tol: float,
    passes: float,
    start: np.ndarray | None,
) -> Solution:
    """Ascend from `start` until the gap is within `tol`, or for the work of `passes` passes."""
    views = [sparse.csr_array(X) for X in features]
    rows, first = _interleave(views), np.cumsum([0, *(X.shape[1] for X in views)])
    lengths = _squared_lengths(rows[0], rows[2]).reshape(len(y), -1)
    mean = lengths.mean(axis=0)
    rho = loss.biased * _RHO * np.where(mean > 0, mean, 1.0)
    curvature = np.column_stack([lengths + rho + _FLAT, np.zeros(len(y))])

    a = loss.origin() if start is None else start
    g = expansion(loss, y, a)
    w = np.concatenate([g[v] @ X for v, X in enumerate(views)])
    by_row, bias, excess = a.T.copy(), np.zeros(len(g)), g.sum(axis=1)
    f, rounds = np.zeros(g.shape), max(1, int(passes / _ROUND))
    for turn in range(rounds):
        _ascend(*rows, curvature, rho, y, loss, by_row, w, bias, excess, turn)
        a = by_row.T.copy()
        for v, X in enumerate(views):
            f[v] = X @ w[first[v] : first[v + 1]] + bias[v]
        primal = w @ w / 2 + primal_loss(loss, shortfalls(loss, y, f))
        gap = primal - (dual_reward(loss, a) - w @ w / 2 - bias @ excess)
        if gap <= tol * primal or turn == rounds - 1:
            solution = certify(grams, y, loss, Candidate(a, bias.copy()), tol)
            if solution.duality_gap <= tol:
                break
    return solution


def _interleave(views: list[Any]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The views side by side, as CSR arrays in which row t of view v is segment t V + v."""
    joined = sparse.hstack(views, format="csr")
    sizes = np.column_stack([np.diff(X.indptr) for X in views])
    # Unsigned indices spare compiled code its test for negative ones.
    ends = np.append(0, np.cumsum(sizes)).astype(np.uint64)
    return ends, joined.indices.astype(np.uint32), joined.data


@compiled
def _squared_lengths(ends: np.ndarray, values: np.ndarray) -> np.ndarray:
    """|x|^2 for each segment."""
    lengths = np.zeros(len(ends) - 1)
    for segment in range(len(lengths)):
        for i in range(ends[segment], ends[segment + 1]):
            lengths[segment] += values[i] ** 2
    return lengths


@compiled
def _ascend(
    ends: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    curvature: np.ndarray,
    rho: np.ndarray,
    y: np.ndarray,
    loss: Loss,
    a: np.ndarray,
    w: np.ndarray,
    bias: np.ndarray,
    excess: np.ndarray,
    seed: int,
) -> None:
    """One round. It updates a, of shape (rows, variables), w, b and excess_v = sum_t g_vt."""
    n, views = len(y), loss.n_views
    start, own, rival = loss.start, loss.own, loss.rival
    margin, pushed = np.zeros(views + 1), np.zeros(views + 1)
    bid, d = np.zeros(len(own)), np.zeros(len(own))
    order, idle = np.arange(n), np.full(n, _PATIENCE - 1, np.int8)
    active, work, still, state = n, 0, 0.0, seed
    while active > 0 and work < _ROUND * n:
        state = shuffle(order[:active], state)
        kept, all_moves = 0, 0.0
        for k in range(active):
            t, move = order[k], 0.0
            mass = loss.row_weight[t]
            for v in range(views):
                score = bias[v]
                for i in range(ends[t * views + v], ends[t * views + v + 1]):
                    score += values[i] * w[columns[i]]
                margin[v], pushed[v] = y[t] * score, 0.0
            for p in range(len(start) - 1):
                slack, count, left = start[p], start[p + 1] - start[p] - 1, mass * loss.weight[p]
                for m in range(count):
                    j = slack + 1 + m
                    q = curvature[t, own[j]] + curvature[t, rival[j]]
                    bid[m] = loss.at_least[j, t] - margin[own[j]] + margin[rival[j]] + q * a[t, j]
                    d[m] = mass / (q * mass + loss.softness[j])
                barrier, shared = loss.barrier[slack] * mass, loss.softness[slack] / mass
                r = slack_price(bid, d, count, left, barrier, shared)
                for m in range(count):
                    j, best = slack + 1 + m, d[m] * max(bid[m] - r, 0.0)
                    change, a[t, j], left = best - a[t, j], best, left - best
                    pushed[own[j]] += change
                    pushed[rival[j]] -= change
                    margin[own[j]] += change * curvature[t, own[j]]
                    margin[rival[j]] -= change * curvature[t, rival[j]]
                    move += abs(change) / d[m]
                a[t, slack] = max(left, 0.0)
            for v in range(views):
                if pushed[v] != 0:
                    dg = y[t] * pushed[v]
                    for i in range(ends[t * views + v], ends[t * views + v + 1]):
                        w[columns[i]] += dg * values[i]
                    excess[v] += dg
                    bias[v] += rho[v] * dg
            all_moves += move
            idle[t] = 0 if move > still else idle[t] + 1
            if idle[t] < _PATIENCE:
                order[kept], kept = t, kept + 1
        for v in range(views):
            bias[v] += rho[v] * excess[v]
        work, still, active = work + active + n // 200, _STILL * all_moves / active, kept
