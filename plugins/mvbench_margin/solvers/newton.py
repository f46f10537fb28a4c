"""The interior point's Newton step, reduced row by row to one system in the weights and biases."""

import numpy as np

from mvbench.learning import compiled
from mvbench_margin.solvers.algebra import add_scaled, cholesky_solve, project, view_scores
from mvbench_margin.solvers.objective import expansion, shortfalls, sign
from mvbench_margin.solvers.problem import Loss


@compiled
def link_variables(
    loss: Loss, a: np.ndarray, z: np.ndarray, damping: float
) -> tuple[np.ndarray, np.ndarray]:
    """The pairs j < k within a penalty, and their conductances D_j D_k / sum D.

    Here 1 / D = z / a + softness + damping. In a Newton step, weight flows from k to j at the
    conductance times the difference of their s + z. Written by pairs, no large terms cancel.
    """
    count = 0
    for p in range(len(loss.weight)):
        size = loss.start[p + 1] - loss.start[p]
        count += size * (size - 1) // 2
    n = a.shape[1]
    pairs, conductance = np.zeros((count, 2), np.int64), np.zeros((count, n))
    d = np.zeros(a.shape)
    link = 0
    for p in range(len(loss.weight)):
        total = np.zeros(n)
        for j in range(loss.start[p], loss.start[p + 1]):
            for t in range(n):
                softness = loss.softness[j] / loss.row_weight[t]
                d[j, t] = a[j, t] / (z[j, t] + (softness + damping) * a[j, t])
                total[t] += d[j, t]
        for j in range(loss.start[p], loss.start[p + 1]):
            for k in range(j + 1, loss.start[p + 1]):
                pairs[link, 0], pairs[link, 1] = j, k
                for t in range(n):
                    conductance[link, t] = d[j, t] * d[k, t] / total[t]
                link += 1
    return pairs, conductance


@compiled
def normal_matrix(
    design: np.ndarray, first: np.ndarray, loss: Loss, links: tuple[np.ndarray, np.ndarray]
) -> np.ndarray:
    """The lower triangle of I + Z S Z', with S_t = -dg_t/df_t and no I on free biases."""
    pairs, conductance = links
    size, n = design.shape
    matrix = np.zeros((size, size))
    for v in range(loss.n_views):
        for o in range(v + 1):
            stiffness = np.zeros(n)
            for link in range(len(pairs)):
                j, k = pairs[link, 0], pairs[link, 1]
                along_v = sign(loss, j, v) - sign(loss, k, v)
                along_o = sign(loss, j, o) - sign(loss, k, o)
                if along_v * along_o != 0:
                    add_scaled(stiffness, along_v * along_o, conductance[link])
            scaled = np.empty((first[v + 1] - first[v], n))
            for r in range(len(scaled)):
                for t in range(n):
                    scaled[r, t] = design[first[v] + r, t] * stiffness[t]
            block = np.dot(scaled, design[first[o] : first[o + 1]].T)
            for r in range(len(block)):
                add_scaled(matrix[first[v] + r][first[o] : first[o + 1]], 1.0, block[r])
        for r in range(first[v], first[v + 1]):
            # The nudge keeps the matrix positive definite through round-off.
            matrix[r, r] = matrix[r, r] * (1 + 1e-14) + (r < first[v + 1] - 1 or not loss.biased)
    return matrix


@compiled
def newton_direction(
    design: np.ndarray,
    first: np.ndarray,
    y: np.ndarray,
    loss: Loss,
    links: tuple[np.ndarray, np.ndarray],
    lower: np.ndarray,
    a: np.ndarray,
    x: np.ndarray,
    pull: np.ndarray,
    prices: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Solve (I + Z S Z') dx = Z (g + dg) - w for the flow dg at dx = 0. da is the flow at dx."""
    s = shortfalls(loss, y, view_scores(design, first, x))
    da = np.zeros(prices.shape)
    for j in range(len(s)):
        for t in range(len(y)):
            s[j, t] += prices[j, t] - loss.softness[j] * (
                a[j, t] / loss.row_weight[t] - loss.rest[j]
            )
    _add_flow(links, s, da)
    dx = project(design, first, expansion(loss, y, da))
    for v in range(loss.n_views):
        for r in range(first[v], first[v + 1]):
            dx[r] += pull[r] - (x[r] if r < first[v + 1] - 1 else 0.0)
    cholesky_solve(lower, dx)
    df = view_scores(design, first, dx)
    for j in range(len(s)):
        for t in range(len(y)):
            s[j, t] = y[t] * (df[loss.rival[j], t] - df[loss.own[j], t])
    _add_flow(links, s, da)
    return dx, da


@compiled
def _add_flow(links: tuple[np.ndarray, np.ndarray], pressure: np.ndarray, da: np.ndarray) -> None:
    """da_j += sum_k conductance_jk (pressure_j - pressure_k)."""
    pairs, conductance = links
    for link in range(len(pairs)):
        j, k = pairs[link, 0], pairs[link, 1]
        for t in range(da.shape[1]):
            flow = conductance[link, t] * (pressure[j, t] - pressure[k, t])
            da[j, t] += flow
            da[k, t] -= flow
