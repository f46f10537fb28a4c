"""SMO without biases: dual coordinate ascent.

Only a penalty's total ties its variables together, so the least step shifts weight between two
variables of one penalty in one row: from the least slope that has any, to the greatest.
"""

import numpy as np

from mvbench.learning import compiled
from mvbench_margin.solvers.algebra import add_scaled, shuffle
from mvbench_margin.solvers.objective import reward_slope, sign
from mvbench_margin.solvers.problem import Loss

_FLAT = 1e-12  # stands in for the zero curvature of an empty row
_ROWS_PER_STEP = 8  # visiting so many rows costs about as much as a step along a cycle


@compiled
def ascend_by_rows(
    kernels: np.ndarray,
    y: np.ndarray,
    loss: Loss,
    a: np.ndarray,
    f: np.ndarray,
    threshold: float,
    steps: int,
) -> tuple[np.ndarray, int]:
    """Improve a and f = K g in place until no slope exceeds `threshold`.

    Return the biases, which are zero, and the steps left.
    """
    moved, change = True, np.zeros(len(f))
    order, state = np.arange(len(y)), 0
    while moved and steps > 0:
        moved, state = False, shuffle(order, state)  # In a fixed order it can crawl.
        for k in range(len(y)):
            t = order[k]
            for p in range(len(loss.weight)):
                source, target, least, most = 0, 0, np.inf, -np.inf
                for j in range(loss.start[p], loss.start[p + 1]):
                    s = loss.at_least[j, t] - y[t] * (f[loss.own[j], t] - f[loss.rival[j], t])
                    s += reward_slope(loss, a, j, t)
                    if s > most:
                        target, most = j, s
                    if s < least and a[j, t] > 0:
                        source, least = j, s
                if most - least > threshold:
                    _shift(kernels, y, loss, a, f, change, t, source, target, most - least)
                    moved = True
            for v in range(loss.n_views):  # the other rows catch up once for all the penalties
                if change[v] != 0:
                    own_score = f[v, t]
                    add_scaled(f[v], change[v], kernels[v, t])
                    f[v, t], change[v] = own_score, 0.0
        steps = max(steps - max(1, len(y) // _ROWS_PER_STEP), 0)
    return np.zeros(len(f)), steps


@compiled
def _shift(
    kernels: np.ndarray,
    y: np.ndarray,
    loss: Loss,
    a: np.ndarray,
    f: np.ndarray,
    change: np.ndarray,
    t: int,
    source: int,
    target: int,
    slope: float,
) -> None:
    """Move slope / curvature from `source` to `target` in row t, room permitting.

    A logarithm damps the step, as in `smo`. Only that row's scores follow. `change` gathers what
    is added to g_vt.
    """
    r, slack = loss.row_weight[t], min(source, target)
    rate = 1 / a[slack, t] if loss.barrier[slack] > 0 else 0.0
    curvature = _FLAT + r * rate**2 + (loss.softness[source] + loss.softness[target]) / r
    for v in range(loss.n_views):
        curvature += (sign(loss, target, v) - sign(loss, source, v)) ** 2 * kernels[v, t, t]
    amount = min(slope / (curvature + slope * rate), a[source, t])
    a[source, t] -= amount
    a[target, t] += amount
    for v in range(loss.n_views):
        added = y[t] * amount * (sign(loss, target, v) - sign(loss, source, v))
        change[v] += added
        f[v, t] += added * kernels[v, t, t]
