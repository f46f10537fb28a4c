"""The best labelling of a graph, by ADMM on the LP relaxation."""

import numpy as np
from scipy.special import softmax

from mvbench.learning import compiled
from mvbench_structured.graph import Graph
from mvbench_structured.margin.relaxation.polytope import (
    LEAST_CURVATURE,
    Marginals,
    consistent_tables,
    maximise_on_simplex,
    update_messages,
    update_tables,
    upper_bounds,
)

_SWEEPS_A_CHECK = 50
_MAX_CHECKS = 100
_GAP_AN_EDGE = 1e-8
_PENALTY = 0.2


def relaxed_scores(node_scores: np.ndarray, transitions: np.ndarray, graph: Graph) -> np.ndarray:
    """The LP's node marginals, whose row-wise argmax is its rounded labelling.

    That labelling is the best one on a tree, if the best is unique. Marginals are rounded to three
    decimals, and a node's own scores break the ties that remain. ADMM stops when the LP is solved,
    or after 5,000 sweeps.
    """
    edges = np.ascontiguousarray(graph.edges)
    marginals = Marginals.at(node_scores.argmax(axis=1), edges, len(transitions))
    # In units of the transitions' range, one penalty and one tolerance suit every model.
    unit = np.ptp(transitions)
    if len(edges) and unit > 0:
        scores = np.ascontiguousarray((node_scores - node_scores.max(axis=1)[:, None]) / unit)
        table = np.ascontiguousarray((transitions - transitions.max()) / unit)
        for _ in range(_MAX_CHECKS):
            _sweeps(marginals, edges, scores, table, _PENALTY)
            reached = np.vdot(scores, marginals.nodes)
            reached += np.vdot(table, consistent_tables(marginals, edges).sum(axis=0))
            bound = upper_bounds(scores, table, edges, marginals.messages).sum()
            if bound - reached <= _GAP_AN_EDGE * len(edges):
                break
    return marginals.nodes.round(3) + 1e-4 * softmax(node_scores, axis=1)


@compiled
def _sweeps(
    marginals: Marginals, edges: np.ndarray, scores: np.ndarray, table: np.ndarray, penalty: float
) -> None:
    nodes = marginals.nodes
    degrees = np.zeros(len(nodes))
    for node in edges.ravel():
        degrees[node] += 1
    order, costs, pull = np.arange(len(edges)), np.zeros(len(edges)), np.empty_like(scores)
    variances = np.zeros_like(table)
    linear, curvature = np.empty(len(table)), np.empty(len(table))
    for _ in range(_SWEEPS_A_CHECK):
        update_tables(marginals, edges, order, table, variances, costs, penalty, pull)
        for i in range(len(nodes)):
            for k in range(len(table)):
                linear[k] = scores[i, k] + pull[i, k] + LEAST_CURVATURE * nodes[i, k]
                curvature[k] = penalty * degrees[i] + LEAST_CURVATURE
            maximise_on_simplex(linear, curvature, nodes[i])
        update_messages(marginals, edges, penalty)
