"""What the max-margin learners share: the choice of solver, warm starts and prediction."""

import warnings
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mvbench import Unsuitable, Views
from mvbench.learning import (
    Abilities,
    Kernel,
    MultiViewClassifier,
    Training,
    kernels_for,
)
from mvbench.parameters import Count, Positive, Seed
from mvbench_structured.graph import Graph
from mvbench_structured.margin.priors import L1, Laplace, solve_reweighted
from mvbench_structured.margin.solution import Solution


@dataclass(kw_only=True, repr=False, eq=False)
class MaxMarginClassifier(MultiViewClassifier):
    """A linear model of nodes and edges, under the structured hinge loss.

    Solvers are imported where they are used, because numba is slow to import.
    """

    abilities = Abilities(sparse=True, edges=True)
    _concatenates = True
    kernel, prior = "linear", "l2"  # Unless a subclass makes them parameters.

    c: Positive = 0.1
    tol: Positive = 1e-2
    max_iter: Count = 2000
    random_state: Seed = 0

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        if self.kernel == "linear":
            return
        if self._sparse_prior() is not None:
            raise Unsuitable(
                "the l1 prior acts on weights, which the poly kernel does not have. "
                "Use the l2 prior or the linear kernel."
            )
        if not self._graph(X).all_chains:
            raise Unsuitable(
                "the poly kernel needs edges that form chains, and these branch or form cycles. "
                "Use the linear kernel."
            )

    def _grid_order(self, training: Training) -> float:
        """With a Gaussian prior, fits that differ in `c` alone start from the next smaller one."""
        return self.c

    def _graph(self, X: Views) -> Graph:
        return Graph.of(len(X), X.edges)

    def _sparse_prior(self) -> L1 | Laplace | None:
        """The prior, unless it is Gaussian."""
        if self.prior == "laplace":
            return Laplace(self.sparsity)
        return L1() if self.prior == "l1" else None

    def _fit(self, training: Training) -> None:
        states: dict[Any, Any] = training.cache.get("states", None, dict)
        rest = repr(self.get_params() | {"c": None})
        start = states.setdefault((rest, self.c), states.get(rest))  # Equal points start alike.
        self._forget()
        fit = self._fit_linear if self.kernel == "linear" else self._fit_kernel
        states[rest] = fit(training, start)

    def _fit_kernel(self, training: Training, start: Any) -> Any:
        from mvbench_structured.margin.kernelized import solve_kernel

        graph = self._graph(training.views)
        rows, codes = training.views.concatenated()[graph.order], training.codes[graph.order]
        (kernel,) = kernels_for(self, [rows])
        kernel.check_range(rows)
        solution = solve_kernel(
            kernel, rows, codes, graph, training.n_classes, self.c, self.tol, self.max_iter, start
        )
        self.expansion_ = solution.weights[0]
        self.transitions_: Any = solution.transitions[0]
        self._report_gap(solution)
        return solution.state

    def _fit_linear(self, training: Training, start: Any) -> Any:
        """Fit, and return what a fit with another `c` may start from."""
        graph, arrays = self._graph(training.views), training.views.arrays
        for rows in arrays:
            Kernel().check_range(rows)
        views = [graph.features(rows) for rows in arrays]
        problem = (views, training.codes[graph.order], graph, training.n_classes, float(self.c))
        if graph.all_chains:
            from mvbench_structured.margin.frank_wolfe import solve_chains

            solve: Any = partial(solve_chains, *problem, seed=self.random_state)
        else:
            from mvbench_structured.margin.relaxation import solve_relaxed

            solve = partial(solve_relaxed, *problem)
        solve = partial(solve, max_iter=self.max_iter)
        if (prior := self._sparse_prior()) is None:
            solution = solve(tol=self.tol, start=start)
            self._report_gap(solution)
        else:
            widths = [X.shape[1] for X in views]
            solution, self.objective_, self.criterion_ = solve_reweighted(
                solve, prior, widths, training.n_classes, self.tol, self.max_iter
            )
            self._warn_above_tol("stopping criterion", self.criterion_)
        self._keep(solution.weights, solution.transitions)
        return solution.state if prior is None else None

    def _forget(self) -> None:
        """Remove the results of an earlier fit that this one may not replace."""
        for name in ("weights_", "expansion_", "criterion_", "duality_gap_", "dual_objective_"):
            if hasattr(self, name):
                delattr(self, name)

    def _keep(self, weights: list[np.ndarray], transitions: list[np.ndarray]) -> None:
        self.weights_: Any = weights[0]
        self.transitions_ = transitions[0]

    def _report_gap(self, solution: Solution[Any]) -> None:
        self.objective_, self.dual_objective_ = float(solution.primal), float(solution.dual)
        self.duality_gap_ = solution.gap
        self._warn_above_tol("relative duality gap", self.duality_gap_)

    def _warn_above_tol(self, name: str, value: float) -> None:
        if not value <= self.tol:
            warnings.warn(
                f"{type(self).__name__} stopped at max_iter={self.max_iter} with a {name} of "
                f"{value:.2g}, above tol={self.tol:g}. Raise max_iter, lower c, or scale the "
                "features.",
                ConvergenceWarning,
                stacklevel=2,
            )

    def _potentials(self, X: Views) -> tuple[np.ndarray, np.ndarray]:
        """Each row's score for each class, and the scores of the edges."""
        if hasattr(self, "expansion_"):
            return self.expansion_(X.concatenated()), self.transitions_
        return X.concatenated() @ self.weights_[:-1] + self.weights_[-1], self.transitions_

    def _scores(self, X: Views) -> np.ndarray:
        graph = self._graph(X)
        scores, T = self._potentials(X)
        if not len(graph.edges):
            return scores
        scores, T = np.ascontiguousarray(scores[graph.order]), np.ascontiguousarray(T)
        if graph.all_chains:
            from mvbench_structured.margin.chains import max_marginals

            return graph.by_row(max_marginals(scores, T, graph.starts))
        from mvbench_structured.margin.relaxation import relaxed_scores

        return graph.by_row(relaxed_scores(scores, T, graph))
