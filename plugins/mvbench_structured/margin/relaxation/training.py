"""Training the relaxed M3N until a certified duality gap is small."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from mvbench import Matrix
from mvbench_structured.graph import Graph
from mvbench_structured.margin.relaxation.ascent import View, update_nodes, update_shares
from mvbench_structured.margin.relaxation.polytope import (
    Marginals,
    consistent_tables,
    update_messages,
    update_tables,
    upper_bounds,
)
from mvbench_structured.margin.solution import Solution

_SWEEPS_A_CHECK = 20
# Of the augmented Lagrangian. The Hamming loss fixes the scale of the scores, so one value serves.
_PENALTY = 0.5


class State(NamedTuple):
    """The dual variables: each view's marginals, and each example's split among the views."""

    marginals: tuple[Marginals, ...]
    shares: np.ndarray
    c: float


def solve_relaxed(
    views: list[Matrix],
    codes: np.ndarray,
    graph: Graph,
    n_classes: int,
    c: float,
    variances: list[tuple[np.ndarray, np.ndarray]] | None = None,
    tol: float = 1e-2,
    max_iter: int = 20_000,
    start: State | None = None,
) -> Solution[np.ndarray]:
    """Minimise 1/2 sum w^2 / variance + c * the sum of each example's largest loss in any view.

    The loss is M3N's with the Hamming distance, maximised over the local polytope. The solver stops
    when primal - dual <= tol * primal, or after `max_iter` sweeps over the graph; warning of that
    is left to the caller. `start` is the `state` of a solution on the same graph and labels.
    """
    codes, c = np.ascontiguousarray(codes, dtype=np.int64), float(c)
    edges = np.ascontiguousarray(graph.edges)
    truth = Marginals.at(codes, edges, n_classes)
    state = _first_state(truth, len(graph.starts) - 1, len(views), c, start)
    graph = graph._replace(edges=edges)
    priors = [variances[v] if variances else None for v in range(len(views))]
    problems = [
        _ViewProblem(X, prior, codes, graph, truth=truth, marginals=marginals)
        for X, prior, marginals in zip(views, priors, state.marginals, strict=True)
    ]
    for problem, shares in zip(problems, state.shares.T, strict=True):
        problem.set_weights(c * shares)
    arrays = tuple(problem.view for problem in problems)
    random = np.random.default_rng(0)
    primal, dual, sweeps = np.inf, -np.inf, 0
    while True:
        losses = np.max([problem.losses() for problem in problems], axis=0)
        bound = c * losses.sum() + sum(problem.prior() for problem in problems)
        if bound < primal or not sweeps:
            primal = float(bound)
            weights = [view.weights.copy() for view in arrays]
            transitions = [view.transitions.copy() for view in arrays]
        dual = max(dual, sum(p.dual(c * state.shares[:, v]) for v, p in enumerate(problems)))
        if primal - dual <= tol * primal or sweeps >= max_iter:
            return Solution(weights, transitions, primal, dual, state)
        for _ in range(min(_SWEEPS_A_CHECK, max_iter - sweeps)):
            sweeps += 1
            for problem, shares in zip(problems, state.shares.T, strict=True):
                problem.sweep(c * shares, random)
            if len(views) > 1:
                order = random.permutation(len(state.shares))
                layout = (edges, graph.starts, graph.edge_starts)
                update_shares(arrays, state.marginals, state.shares, codes, *layout, order, c)


def _first_state(
    truth: Marginals, n_examples: int, n_views: int, c: float, start: State | None
) -> State:
    if start is None:
        start = State((truth,) * n_views, np.full((n_examples, n_views), 1 / n_views), c)
    # When c grows, moving toward the true labelling keeps the weights where they were.
    kept = min(1.0, start.c / c)
    marginals = tuple(
        Marginals(
            kept * old.nodes + (1 - kept) * truth.nodes,
            kept * old.tables + (1 - kept) * truth.tables,
            old.messages.copy(),
        )
        for old in start.marginals
    )
    return State(marginals, start.shares.copy(), c)


class _ViewProblem:
    """One view's part of the problem, given `costs`: c times its share of each example."""

    def __init__(
        self,
        features: Matrix,
        variances: tuple[np.ndarray, np.ndarray] | None,
        codes: np.ndarray,
        graph: Graph,
        truth: Marginals,
        marginals: Marginals,
    ) -> None:
        self.codes, self.graph, self.truth, self.marginals = codes, graph, truth, marginals
        self.X = X = sparse.csr_array(features, dtype=np.float64)
        n = truth.nodes.shape[1]
        of_weights, of_transitions = (
            np.array(part, dtype=np.float64, order="C")
            for part in variances or (np.ones((X.shape[1], n)), np.ones((n, n)))
        )
        self.view = View(
            # Unsigned indices spare the compiled loops their check for negative ones.
            indptr=X.indptr.astype(np.uint64),
            indices=X.indices.astype(np.uint32),
            values=X.data.copy(),
            curvatures=np.ascontiguousarray(X.multiply(X) @ of_weights),
            weight_variances=of_weights,
            transition_variances=of_transitions,
            weights=np.zeros_like(of_weights),
            transitions=np.zeros_like(of_transitions),
        )
        self.node_example = np.repeat(np.arange(len(graph.starts) - 1), np.diff(graph.starts))
        self.edge_example = self.node_example[graph.edges[:, 0]]
        self.degrees = np.bincount(graph.edges.ravel(), minlength=len(codes))
        self.pull = np.empty_like(truth.nodes)

    def set_weights(self, costs: np.ndarray) -> None:
        """Make the weights those of the marginals."""
        of_nodes, of_edges = self._differences(costs, self.marginals.tables)
        self.view.weights[:] = self.view.weight_variances * of_nodes
        self.view.transitions[:] = self.view.transition_variances * of_edges

    def sweep(self, costs: np.ndarray, random: np.random.Generator) -> None:
        """Update every edge, then every node, then every message."""
        view, marginals, edges = self.view, self.marginals, self.graph.edges
        update_tables(
            marginals,
            edges,
            random.permutation(len(edges)),
            view.transitions,
            view.transition_variances,
            costs[self.edge_example],
            _PENALTY,
            self.pull,
        )
        update_nodes(
            view,
            marginals.nodes,
            self.codes,
            random.permutation(len(self.codes)),
            costs[self.node_example],
            _PENALTY * self.degrees,
            self.pull,
        )
        update_messages(marginals, edges, _PENALTY)

    def prior(self) -> float:
        """1/2 sum w^2 / variance, where a variance of zero holds its weight at zero."""
        view = self.view
        pairs = (view.weights, view.weight_variances), (view.transitions, view.transition_variances)
        return sum(float((w[v > 0] ** 2 / v[v > 0]).sum()) for w, v in pairs) / 2

    def losses(self) -> np.ndarray:
        """An upper bound on each example's loss at the current weights."""
        edges, transitions = self.graph.edges, self.view.transitions
        scores = self.X @ self.view.weights
        scores += 1 - self.truth.nodes - (scores * self.truth.nodes).sum(axis=1, keepdims=True)
        bounds = upper_bounds(scores, transitions, edges, self.marginals.messages)
        true = transitions[self.codes[edges[:, 0]], self.codes[edges[:, 1]]]
        bounds -= np.bincount(edges[:, 0], true, len(bounds))
        return np.bincount(self.node_example, bounds)

    def dual(self, costs: np.ndarray) -> float:
        """This view's terms of the dual objective, at a feasible point near the marginals."""
        tables = consistent_tables(self.marginals, self.graph.edges)
        of_nodes, of_edges = self._differences(costs, tables)
        wrong = (self.marginals.nodes * (1 - self.truth.nodes)).sum(axis=1)
        norm = np.vdot(self.view.weight_variances, of_nodes**2)
        norm += np.vdot(self.view.transition_variances, of_edges**2)
        return float(costs[self.node_example] @ wrong - norm / 2)

    def _differences(self, costs: np.ndarray, tables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        residuals = costs[self.node_example, None] * (self.truth.nodes - self.marginals.nodes)
        of_edges = np.tensordot(costs[self.edge_example], self.truth.tables - tables, axes=1)
        return self.X.T @ residuals, of_edges
