"""Block-coordinate ascent on the dual of the relaxed M3N.

A view's weights are its variances times the sum over examples of cost * (the true labelling's
features - their mean under the marginals), where an example's costs in all views add up to c.
Every step keeps the weights equal to that.
"""

from typing import NamedTuple

import numpy as np

from mvbench.learning import compiled
from mvbench_structured.margin.relaxation.polytope import (
    LEAST_CURVATURE,
    Marginals,
    maximise_on_simplex,
)


class View(NamedTuple):
    """A view's features in CSR form, its prior variances and its current weights."""

    indptr: np.ndarray
    indices: np.ndarray
    values: np.ndarray
    curvatures: np.ndarray
    weight_variances: np.ndarray
    transition_variances: np.ndarray
    weights: np.ndarray
    transitions: np.ndarray


@compiled
def update_nodes(
    view: View,
    nodes: np.ndarray,
    codes: np.ndarray,
    order: np.ndarray,
    costs: np.ndarray,
    stiffness: np.ndarray,
    pull: np.ndarray,
) -> None:
    """Solve for each node's marginal in turn. `stiffness` is the penalty times its degree."""
    indptr, indices, values, curvatures, variances, _, weights, _ = view
    n = nodes.shape[1]
    linear, curvature, new = np.empty(n), np.empty(n), np.empty(n)
    for i in order:
        for k in range(n):
            score = 0.0
            for p in range(indptr[i], indptr[i + 1]):
                score += values[p] * weights[indices[p], k]
            own = costs[i] * curvatures[i, k] + LEAST_CURVATURE
            linear[k] = score + (k != codes[i]) + pull[i, k] + own * nodes[i, k]
            curvature[k] = own + stiffness[i]
        maximise_on_simplex(linear, curvature, new)
        for k in range(n):
            change = costs[i] * (nodes[i, k] - new[k])
            nodes[i, k] = new[k]
            if change != 0:
                for p in range(indptr[i], indptr[i + 1]):
                    weights[indices[p], k] += change * values[p] * variances[indices[p], k]


@compiled
def update_shares(
    views: tuple[View, ...],
    marginals: tuple[Marginals, ...],
    shares: np.ndarray,
    codes: np.ndarray,
    edges: np.ndarray,
    starts: np.ndarray,
    edge_starts: np.ndarray,
    order: np.ndarray,
    c: float,
) -> None:
    """Solve for each example's split of its unit mass, `shares[example, view]`, in turn."""
    n = len(views[0].transitions)
    node_parts = [np.zeros_like(view.weights) for view in views]
    edge_parts = np.zeros((len(views), n, n))
    linear, curvature, new = np.empty(len(views)), np.empty(len(views)), np.empty(len(views))
    for x in order:
        first, last = starts[x], starts[x + 1]
        for v in range(len(views)):
            view, links = views[v], (edge_starts[x], edge_starts[x + 1])
            loss, norm = _node_part(view, marginals[v].nodes, codes, first, last, node_parts[v])
            more, square = _edge_part(view, marginals[v], codes, edges, links, edge_parts[v])
            curvature[v] = c * (norm + square) + LEAST_CURVATURE
            linear[v] = loss + more + curvature[v] * shares[x, v]
        maximise_on_simplex(linear, curvature, new)
        for v in range(len(views)):
            indptr, indices, _, _, variances, transition_variances, weights, transitions = views[v]
            change, part = c * (new[v] - shares[x, v]), node_parts[v]
            shares[x, v] = new[v]
            for p in range(indptr[first], indptr[last]):
                for k in range(n):
                    weights[indices[p], k] += (
                        change * variances[indices[p], k] * part[indices[p], k]
                    )
                    part[indices[p], k] = 0.0
            for k in range(n):
                for m in range(n):
                    transitions[k, m] += change * transition_variances[k, m] * edge_parts[v, k, m]


@compiled
def _node_part(
    view: View, nodes: np.ndarray, codes: np.ndarray, first: int, last: int, part: np.ndarray
) -> tuple[float, float]:
    """Add the nodes' feature difference to `part`; return their loss and its squared norm."""
    indptr, indices, values, _, variances, _, weights, _ = view
    loss = norm = 0.0
    for i in range(first, last):
        loss += 1 - nodes[i, codes[i]]
        for k in range(nodes.shape[1]):
            residual = (k == codes[i]) - nodes[i, k]
            if residual != 0:
                for p in range(indptr[i], indptr[i + 1]):
                    j, term = indices[p], residual * values[p]
                    loss -= term * weights[j, k]
                    norm += variances[j, k] * term * (2 * part[j, k] + term)
                    part[j, k] += term
    return loss, max(norm, 0.0)


@compiled
def _edge_part(
    view: View,
    marginals: Marginals,
    codes: np.ndarray,
    edges: np.ndarray,
    links: tuple[int, int],
    part: np.ndarray,
) -> tuple[float, float]:
    """Write the edges' feature difference to `part`; return their loss and its squared norm.

    The loss prices disagreement by the messages, which cancels its first-order error.
    """
    nodes, tables, messages = marginals
    part[:] = 0.0
    loss = norm = 0.0
    for e in range(links[0], links[1]):
        tail, head = edges[e, 0], edges[e, 1]
        part[codes[tail], codes[head]] += 1
        for k in range(len(part)):
            loss += messages[e, 0, k] * nodes[tail, k] + messages[e, 1, k] * nodes[head, k]
            for m in range(len(part)):
                part[k, m] -= tables[e, k, m]
                loss -= (messages[e, 0, k] + messages[e, 1, m]) * tables[e, k, m]
    for k in range(len(part)):
        for m in range(len(part)):
            loss -= view.transitions[k, m] * part[k, m]
            norm += view.transition_variances[k, m] * part[k, m] ** 2
    return loss, norm
