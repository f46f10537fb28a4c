"""Coordinate ascent (`coordinate`) on sparse features.

It keeps w_v = X_v' g_v, so a row's scores cost only its non-zeros (Hsieh et al. 2008).
"""

from typing import Any

import numpy as np
from scipy import sparse

from mvbench.learning import compiled
from mvbench_margin.solvers.algebra import shuffle
from mvbench_margin.solvers.certificate import certify
from mvbench_margin.solvers.coordinate import PATIENCE, STILL, ascend_row, curvatures
from mvbench_margin.solvers.grams import Grams
from mvbench_margin.solvers.objective import dual_reward, expansion, primal_loss, shortfalls
from mvbench_margin.solvers.problem import Candidate, Loss, Solution

_ROUND = 8  # the work between two looks at the gap, in passes over all rows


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
    curvature, rho = curvatures(_squared_lengths(rows[0], rows[2]).reshape(len(y), -1), loss)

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
    scratch = np.zeros((4, len(loss.own) + views + 1))
    order, idle = np.arange(n), np.full(n, PATIENCE - 1, np.int8)
    active, work, still, state = n, 0, 0.0, seed
    while active > 0 and work < _ROUND * n:
        state = shuffle(order, active, state)
        kept, all_moves = 0, 0.0
        for k in range(active):
            t = order[k]
            for v in range(views):
                score = bias[v]
                for i in range(ends[t * views + v], ends[t * views + v + 1]):
                    score += values[i] * w[columns[i]]
                scratch[0, v], scratch[1, v] = y[t] * score, 0.0
            move = ascend_row(loss, t, a, curvature, scratch)
            for v in range(views):
                dg = y[t] * scratch[1, v]
                if dg != 0:
                    for i in range(ends[t * views + v], ends[t * views + v + 1]):
                        w[columns[i]] += dg * values[i]
                    excess[v] += dg
                    bias[v] += rho[v] * dg
            all_moves += move
            idle[t] = 0 if move > still else idle[t] + 1
            if idle[t] < PATIENCE:
                order[kept], kept = t, kept + 1
        for v in range(views):
            bias[v] += rho[v] * excess[v]
        work, still, active = work + active + n // 200, STILL * all_moves / active, kept
