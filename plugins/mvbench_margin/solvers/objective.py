"""The terms of the primal and the dual. `a` is the dual point, of shape (variables, rows)."""

import numpy as np

from mvbench.learning import compiled
from mvbench_margin.solvers.problem import Loss


@compiled
def sign(loss: Loss, j: int, v: int) -> float:
    """The factor of y_t a_jt in g_vt."""
    return 1.0 * (loss.own[j] == v) - 1.0 * (loss.rival[j] == v)


@compiled
def expansion(loss: Loss, y: np.ndarray, a: np.ndarray) -> np.ndarray:
    """g_vt = y_t (sum of a_jt with view v - sum of a_jt with rival v), and a row for the ground."""
    g = np.zeros((loss.n_views + 1, len(y)))
    for j in range(len(a)):
        view, rival = loss.own[j], loss.rival[j]
        for t in range(len(y)):
            if view != loss.n_views:
                g[view, t] += y[t] * a[j, t]
            if rival != loss.n_views:
                g[rival, t] -= y[t] * a[j, t]
    return g


@compiled
def shortfalls(loss: Loss, y: np.ndarray, f: np.ndarray) -> np.ndarray:
    """s_jt = at_least_j - y_t (f_view,t - f_rival,t), which is zero for a slack."""
    s = np.zeros((len(loss.own), len(y)))
    for j in range(len(s)):
        view, rival, at_least = loss.own[j], loss.rival[j], loss.at_least[j]
        for t in range(len(y)):
            s[j, t] = at_least[t] - y[t] * (f[view, t] - f[rival, t])
    return s


@compiled
def primal_loss(loss: Loss, s: np.ndarray) -> float:
    """The sum over rows and penalties of h(largest shortfall), or of the quadratic charge."""
    total = 0.0
    for p in range(len(loss.weight)):
        slack, end = loss.start[p], loss.start[p + 1]
        if loss.softness[end - 1] > 0:
            total += _quadratic_loss(
                s[slack + 1 : end], loss.softness[end - 1], loss.softness[slack], loss.row_weight
            )
            continue
        for t in range(s.shape[1]):
            u = 0.0
            for j in range(slack + 1, end):
                u = max(u, loss.weight[p] * s[j, t])
            if loss.barrier[slack] == 0:
                total += loss.row_weight[t] * u
            elif u > 1:
                total += loss.row_weight[t] * (u - 1 - np.log(u))
    return total


@compiled
def _quadratic_loss(s: np.ndarray, each: float, shared: float, weights: np.ndarray) -> float:
    """The weighted sum over rows of min_r r^2 / (2 shared) + sum_j (s_j - r)+^2 / (2 each).

    At the minimum, r = shared sum_j a_j with a_j = (s_j - r)+ / each, and the value is a's / 2.
    Each pass solves for r on the shortfalls that exceed the last r, so one pass a demand is enough.
    """
    total = 0.0
    for t in range(s.shape[1]):
        relief = 0.0
        for _ in range(len(s)):
            above, count = 0.0, 0
            for j in range(len(s)):
                if s[j, t] > relief:
                    above, count = above + s[j, t], count + 1
            relief = max(relief, shared * above / (each + shared * count))
        for j in range(len(s)):
            total += weights[t] * max(s[j, t] - relief, 0.0) * s[j, t] / (2 * each)
    return total


@compiled
def dual_reward(loss: Loss, a: np.ndarray) -> float:
    """The dual, but for its term in the Gram matrices."""
    total = 0.0
    for p in range(len(loss.weight)):
        for j in range(loss.start[p], loss.start[p + 1]):
            for t in range(a.shape[1]):
                r = loss.row_weight[t]
                total += loss.at_least[j, t] * a[j, t]
                if loss.softness[j] > 0:
                    total -= loss.softness[j] * (a[j, t] - r * loss.rest[j]) ** 2 / (2 * r)
                if loss.barrier[j] > 0:
                    total += r * np.log(a[j, t] / (r * loss.weight[p]))
    return total


@compiled
def reward_slope(loss: Loss, a: np.ndarray, j: int, t: int) -> float:
    """The slope in a_jt of the dual's squares and logarithms."""
    r = loss.row_weight[t]
    if loss.barrier[j] > 0:
        return r / a[j, t]
    return loss.softness[j] * (loss.rest[j] - a[j, t] / r) if loss.softness[j] > 0 else 0.0
