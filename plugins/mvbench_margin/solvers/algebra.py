"""Linear algebra on `Grams.design`, whose rows first[v] <= r < first[v + 1] belong to view v.

These are loops because they compile several times faster than array expressions.
"""

import numpy as np

from mvbench.learning import compiled


@compiled
def view_scores(design: np.ndarray, first: np.ndarray, x: np.ndarray) -> np.ndarray:
    """f_v = Z_v' w_v + b_v."""
    f = np.zeros((len(first), design.shape[1]))
    for v in range(len(first) - 1):
        for r in range(first[v], first[v + 1]):
            add_scaled(f[v], x[r], design[r])
    return f


@compiled
def project(design: np.ndarray, first: np.ndarray, g: np.ndarray) -> np.ndarray:
    """Z_v g_v and then sum_t g_vt for each view, laid out as x is."""
    pull = np.zeros(len(design))
    for v in range(len(first) - 1):
        for r in range(first[v], first[v + 1]):
            pull[r] = dot(design[r], g[v])
    return pull


@compiled
def cholesky_solve(lower: np.ndarray, x: np.ndarray) -> None:
    """x = (L L')^-1 x, in place."""
    for r in range(len(x)):
        x[r] = (x[r] - dot(lower[r][:r], x[:r])) / lower[r, r]
    for r in range(len(x) - 1, -1, -1):
        x[r] /= lower[r, r]
        add_scaled(x[:r], -x[r], lower[r][:r])


@compiled
def add_scaled(target: np.ndarray, factor: float, source: np.ndarray) -> None:
    """target += factor * source."""
    for i in range(len(target)):
        target[i] += factor * source[i]


@compiled
def dot(left: np.ndarray, right: np.ndarray) -> float:
    """The inner product."""
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@compiled
def shuffle(order: np.ndarray, state: int) -> int:
    """Shuffle in place, by Knuth's linear congruential generator. Return its next state."""
    for k in range(len(order)):
        state = state * 6364136223846793005 + 1442695040888963407
        other = (((state >> 33) & 0x7FFFFFFF) * (k + 1)) >> 31
        order[k], order[other] = order[other], order[k]
    return state
