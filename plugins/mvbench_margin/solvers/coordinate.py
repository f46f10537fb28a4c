"""Dual coordinate ascent, a row at a time, with an augmented Lagrangian for the biases.

A step gives each penalty of one row its best multipliers (`proximal`). In place of sum_t g_vt = 0,
the dual pays

    b0_v sum_t g_vt + rho_v / 2 (sum_t g_vt)^2,

as if each row had a constant feature sqrt(rho_v). The bias is b_v = b0_v + rho_v sum_t g_vt, and
becomes the next b0_v after each pass. Rows that have stopped moving sit out until the next round.
"""

from functools import partial

import numpy as np

from mvbench.learning import compiled
from mvbench_margin.solvers.algebra import shuffle
from mvbench_margin.solvers.objective import row_gaps
from mvbench_margin.solvers.problem import Loss
from mvbench_margin.solvers.proximal import slack_price

PATIENCE = 3  # visits without a move, after which a row sits out
STILL = 0.1  # a move below this share of the last pass's mean is no move
_RHO = 0.05  # as a share of the mean K_tt
_LEAST_SHARE = 1e-3  # of the largest view's rho: a constant view has only round-off left
_FLAT = 1e-9  # stands in for the zero curvature of an empty row
_IMBALANCE = 0.1  # about what it costs to mend sum_t g_vt = 1
_PASSES = 12  # in a round, after which all rows return and the gap is looked at


def curvatures(diagonal: np.ndarray, loss: Loss) -> tuple[np.ndarray, np.ndarray]:
    """K_tt + rho for each row and view, and zero for the ground; and rho."""
    mean = diagonal.mean(axis=0, dtype=float)
    rho = loss.biased * _RHO * np.maximum(mean, _LEAST_SHARE * mean.max() or 1.0)
    curvature = np.zeros((len(diagonal), len(rho) + 1))
    curvature[:, :-1] = np.maximum(diagonal, 0) + rho + _FLAT
    return curvature, rho


@partial(compiled, inline=True)
def ascend_row(loss: Loss, t: int, a: np.ndarray, curvature: np.ndarray, work: np.ndarray) -> float:
    """Improve a[t], given the row's margins in work[0]. Return how far it moved.

    work[1] gets the change of y_t g_vt.
    """
    mass, move = loss.row_weight[t], 0.0
    for p in range(len(loss.weight)):
        slack, end, left = loss.start[p], loss.start[p + 1], mass * loss.weight[p]
        for j in range(slack + 1, end):
            own, rival = loss.own[j], loss.rival[j]
            q = curvature[t, own] + curvature[t, rival]
            held = a[t, j] if loss.opposite[j] < 0 else a[t, j] - a[t, loss.opposite[j]]
            work[2, j] = loss.at_least[j, t] - work[0, own] + work[0, rival] + q * held
            work[3, j] = mass / (q * mass + loss.softness[j])
        barrier, shared = loss.barrier[slack] * mass, loss.softness[slack] / mass
        r = slack_price(work, slack + 1, end, left, barrier, shared)
        for j in range(slack + 1, end):
            own, rival, best = loss.own[j], loss.rival[j], work[3, j] * max(work[2, j] - r, 0.0)
            change, a[t, j], left = best - a[t, j], best, left - best
            if change != 0:
                work[1, own] += change
                work[1, rival] -= change
                work[0, own] += change * curvature[t, own]
                work[0, rival] -= change * curvature[t, rival]
                move += abs(change) * (curvature[t, own] + curvature[t, rival])
        a[t, slack] = max(left, 0.0)
    return move


@compiled
def ascend_by_rows(
    kernels: np.ndarray,
    curvature: np.ndarray,
    rho: np.ndarray,
    y: np.ndarray,
    loss: Loss,
    a: np.ndarray,
    f: np.ndarray,
    bias: np.ndarray,
    aim: float,
    share: float,
    steps: int,
) -> int:
    """Improve a, of shape (rows, variables), f = K g and the biases in place.

    Stop once these rows' part of the duality gap is within `aim` plus a `share` of their primal.
    Return the steps left.
    """
    n, views = len(y), loss.n_views
    work, excess = np.zeros((4, len(loss.own) + views + 1)), np.zeros(views)
    order, idle, state = np.zeros(n, np.int64), np.zeros(n, np.int8), steps
    while steps > 0:
        for t in range(n):
            order[t], idle[t] = t, PATIENCE - 1
        active, still = n, 0.0
        for _ in range(_PASSES):
            state = shuffle(order, active, state)
            kept, all_moves = 0, 0.0
            for k in range(active):
                t = order[k]
                for v in range(views):
                    work[0, v], work[1, v] = y[t] * (f[v, t] + bias[v]), 0.0
                move = ascend_row(loss, t, a, curvature, work)
                for v in range(views):
                    dg = y[t] * work[1, v]
                    if dg != 0:
                        for i in range(n):
                            f[v, i] += dg * kernels[v, t, i]
                        excess[v] += dg
                        bias[v] += rho[v] * dg
                all_moves += move
                idle[t] = 0 if move > still else idle[t] + 1
                if idle[t] < PATIENCE:
                    order[kept], kept = t, kept + 1
            for v in range(views):
                bias[v] += rho[v] * excess[v]
            steps, still, active = steps - active, STILL * all_moves / active, kept
            if steps <= 0 or active == 0:
                break
        gap, primal = row_gaps(loss, y, a.T.copy(), f, bias)
        for v in range(views):
            gap += abs(excess[v]) * _IMBALANCE * (rho[v] > 0)
        if not gap > aim + share * primal:
            break
    return steps
