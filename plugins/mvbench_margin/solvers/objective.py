"""The terms of the primal and the dual. `a` is the dual point, of shape (variables, rows)."""

import numpy as np

from mvbench_margin.solvers.compiler import compiled
from mvbench_margin.solvers.problem import Loss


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
            s[j, t] = at_least - y[t] * (f[view, t] - f[rival, t])
    return s


@compiled
def primal_loss(loss: Loss, s: np.ndarray) -> float:
    """The sum over rows and penalties of h(largest shortfall)."""
    total = 0.0
    for p in range(len(loss.weight)):
        slack, end = loss.start[p], loss.start[p + 1]
        for t in range(s.shape[1]):
            u = 0.0
            for j in range(slack + 1, end):
                u = max(u, loss.weight[p] * s[j, t])
            if loss.barrier[slack] == 0:
                total += u
            elif u > 1:
                total += u - 1 - np.log(u)
    return total


@compiled
def dual_reward(loss: Loss, a: np.ndarray) -> float:
    """The dual less its quadratic term: sum at_least a + sum_entropic log(slack / weight)."""
    total = 0.0
    for p in range(len(loss.weight)):
        for j in range(loss.start[p], loss.start[p + 1]):
            for t in range(a.shape[1]):
                total += loss.at_least[j] * a[j, t]
                if loss.barrier[j] > 0:
                    total += np.log(a[j, t] / loss.weight[p])
    return total
