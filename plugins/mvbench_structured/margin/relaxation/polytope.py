"""The local polytope: a distribution for each node and each edge, which agree where they meet.

Agreement is enforced by an augmented Lagrangian, whose multipliers are the messages. Before they
converge, any messages bound the LP from above, and `consistent_tables` gives a feasible point.
"""

from typing import NamedTuple

import numpy as np

from mvbench.learning import compiled

# Keeps the step of a block with no curvature finite. It is proximal, so it moves no optimum.
LEAST_CURVATURE = 1e-6
_TRANSFERS = 3


class Marginals(NamedTuple):
    """`nodes[i, k]`, `tables[edge, tail's class, head's class]` and `messages[edge, end, k]`."""

    nodes: np.ndarray
    tables: np.ndarray
    messages: np.ndarray

    @classmethod
    def at(cls, codes: np.ndarray, edges: np.ndarray, n_classes: int) -> "Marginals":
        """The vertex of one labelling."""
        nodes = np.eye(n_classes)[codes]
        tables = nodes[edges[:, 0], :, None] * nodes[edges[:, 1], None, :]
        return cls(nodes, tables, np.zeros((len(edges), 2, n_classes)))


@compiled
def maximise_on_simplex(linear: np.ndarray, curvature: np.ndarray, out: np.ndarray) -> None:
    """Write the distribution p that maximises sum(linear * p - curvature * p^2 / 2)."""
    top, level = linear.max(), -np.inf
    for _ in range(len(linear)):
        total, slope = -1.0, 0.0
        for k in range(len(linear)):
            if linear[k] - top > level:
                total += (linear[k] - top) / curvature[k]
                slope += 1 / curvature[k]
        if total / slope <= level:
            break
        level = total / slope
    for k in range(len(linear)):
        out[k] = max(0.0, (linear[k] - top - level) / curvature[k])


@compiled
def update_tables(
    marginals: Marginals,
    edges: np.ndarray,
    order: np.ndarray,
    transitions: np.ndarray,
    variances: np.ndarray,
    costs: np.ndarray,
    penalty: float,
    pull: np.ndarray,
) -> None:
    """Improve each edge's table by moving mass from its worst cell in use to its best cell.

    Mass that enters a cell lowers its transition score by cost * variance, as it does in the dual
    of training. `pull` receives the edges' linear terms in the problem of each node.
    """
    nodes, tables, messages = marginals
    n = nodes.shape[1]
    sums, prices = np.empty((2, n)), np.empty((2, n))
    pull[:] = 0.0
    for e in order:
        sums[:] = 0.0
        for k in range(n):
            for m in range(n):
                sums[0, k] += tables[e, k, m]
                sums[1, m] += tables[e, k, m]
        for _ in range(_TRANSFERS):
            for end in range(2):
                for k in range(n):
                    excess = sums[end, k] - nodes[edges[e, end], k]
                    prices[end, k] = messages[e, end, k] + penalty * excess
            best, worst = -np.inf, np.inf
            to_k = to_m = from_k = from_m = 0
            for k in range(n):
                for m in range(n):
                    gain = transitions[k, m] - prices[0, k] - prices[1, m]
                    if gain > best:
                        best, to_k, to_m = gain, k, m
                    if gain < worst and tables[e, k, m] > 0:
                        worst, from_k, from_m = gain, k, m
            if best <= worst:
                break
            fall, rise = costs[e] * variances[to_k, to_m], costs[e] * variances[from_k, from_m]
            curvature = fall + rise + 2 * penalty * (int(to_k != from_k) + int(to_m != from_m))
            step = min((best - worst) / curvature, tables[e, from_k, from_m])
            tables[e, to_k, to_m] += step
            tables[e, from_k, from_m] -= step
            transitions[to_k, to_m] -= step * fall
            transitions[from_k, from_m] += step * rise
            sums[0, to_k] += step
            sums[1, to_m] += step
            sums[0, from_k] -= step
            sums[1, from_m] -= step
        for end in range(2):
            for k in range(n):
                pull[edges[e, end], k] += messages[e, end, k] + penalty * sums[end, k]


@compiled
def update_messages(marginals: Marginals, edges: np.ndarray, step: float) -> None:
    """Move each multiplier along its constraint's violation."""
    nodes, tables, messages = marginals
    for e in range(len(edges)):
        for k in range(nodes.shape[1]):
            leaving, arriving = -nodes[edges[e, 0], k], -nodes[edges[e, 1], k]
            for m in range(nodes.shape[1]):
                leaving += tables[e, k, m]
                arriving += tables[e, m, k]
            messages[e, 0, k] += step * leaving
            messages[e, 1, k] += step * arriving


@compiled
def upper_bounds(
    scores: np.ndarray, transitions: np.ndarray, edges: np.ndarray, messages: np.ndarray
) -> np.ndarray:
    """A share for each node, whose sum over a component is at least that component's LP optimum."""
    beliefs, shares = scores.copy(), np.zeros(len(scores))
    for e in range(len(edges)):
        best = -np.inf
        for k in range(scores.shape[1]):
            beliefs[edges[e, 0], k] += messages[e, 0, k]
            beliefs[edges[e, 1], k] += messages[e, 1, k]
            for m in range(scores.shape[1]):
                best = max(best, transitions[k, m] - messages[e, 0, k] - messages[e, 1, m])
        shares[edges[e, 0]] += best
    for i in range(len(scores)):
        shares[i] += beliefs[i].max()
    return shares


def consistent_tables(marginals: Marginals, edges: np.ndarray) -> np.ndarray:
    """Nearby tables that agree with their nodes: trim what is too much, then spread the rest."""
    tiny = np.finfo(float).tiny
    tails, heads = marginals.nodes[edges[:, 0]], marginals.nodes[edges[:, 1]]
    tables = marginals.tables.copy()
    tables *= (tails / np.maximum(np.einsum("ekm->ek", tables), tails + tiny))[:, :, None]
    tables *= (heads / np.maximum(np.einsum("ekm->em", tables), heads + tiny))[:, None, :]
    rows = np.maximum(tails - np.einsum("ekm->ek", tables), 0)
    columns = np.maximum(heads - np.einsum("ekm->em", tables), 0)
    columns /= columns.sum(axis=1, keepdims=True) + tiny
    return tables + rows[:, :, None] * columns[:, None, :]
