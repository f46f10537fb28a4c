"""What the margin learners share: kernels, one-vs-rest, the solver, and warm starts."""

import warnings
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mvbench import Views
from mvbench.learning import (
    Abilities,
    CacheSize,
    ClassWeight,
    Coef0,
    Degree,
    Gamma,
    Kernel,
    KernelName,
    Landmarks,
    MultiViewClassifier,
    Scale,
    Training,
    ViewFunction,
    cache_bytes,
    kernel_settings,
    kernels_for,
)
from mvbench.parameters import Flag, Positive, one_of
from mvbench_margin.solvers import Grams, Loss, Penalty, Solution
from mvbench_margin.spaces import KernelSpace, Space

_RANKING_GAP, _ROWS_TO_RANK_LOOSELY = 1e-2, 1000

Solver = Annotated[str, one_of("auto", "smo", "interior-point", "cvxopt", "cvxpy")]


@dataclass(kw_only=True, repr=False, eq=False)
class MarginClassifier(MultiViewClassifier):
    """A learner that minimises 1/2 sum_v |w_v|^2 plus the `_penalties` of each row.

    Attributes
    ----------
    functions_ : a `ViewFunction` for each view.
    dual_objective_ : the dual's value, summed over the one-vs-rest problems.
    duality_gap_ : (primal - dual) / max(1, |primal|), the worst over those problems.
    """

    abilities = Abilities(min_views=2, sparse=True, kernels=True, weights=True)
    _biased = True  # False where the problem has no free bias, whatever `bias` says.

    scale: Scale = "none"
    kernel: KernelName = "linear"
    gamma: Gamma = "scale"
    degree: Degree = 3
    coef0: Coef0 = 0.0
    landmarks: Landmarks = None
    tol: Positive = 1e-4
    solver: Solver = "auto"
    cache_size: CacheSize = None
    bias: Flag = True
    class_weight: ClassWeight = None

    def ranking_params(self, X: Views) -> dict[str, Any]:
        """For a fit that only ranks a grid point. A loose gap halves the cost of many rows."""
        return {"tol": max(self.tol, _RANKING_GAP)} if len(X) >= _ROWS_TO_RANK_LOOSELY else {}

    def _penalties(self, n_views: int) -> list[Penalty]:
        """The loss of one row."""
        raise NotImplementedError

    def _space_settings(self, n_views: int) -> Hashable:
        """What `_spaces` and `_grams` read beside the kernels. Models that agree share them."""
        return ()

    def _spaces(self, kernels: Sequence[Kernel], training: Training) -> list[Space]:
        """Where each function lives, and so what |w_v| means."""
        pairs = zip(kernels, training.views.arrays, strict=True)
        return [KernelSpace(*pair, self._cache_share(len(kernels))) for pair in pairs]

    def _cache_share(self, n_views: int) -> float:
        """One view's share of the kernel cache, in bytes."""
        return cache_bytes(self.cache_size, n_views) / n_views

    def _grams(self, spaces: list[Space]) -> Grams:
        """The Gram matrices that the solver sees."""
        return Grams([space.gram for space in spaces], cache_bytes(self.cache_size, len(spaces)))

    def _functions(
        self, spaces: list[Space], solutions: list[Solution], signs: np.ndarray
    ) -> list[ViewFunction]:
        """The fitted functions, from a solution for each row of `signs`."""
        g = np.array([solution.coefficients for solution in solutions])
        bias = np.array([solution.bias for solution in solutions])
        return [space.function(g[:, v].T, bias[:, v]) for v, space in enumerate(spaces)]

    def _loss(self, n_views: int) -> Loss:
        """That of one row."""
        return Loss.of(self._penalties(n_views), n_views, biased=self._biased and bool(self.bias))

    def _grid_order(self, training: Training) -> tuple[Any, ...]:
        """Models with the same Gram matrices together, and among them the lightest loss first."""
        n = training.views.n_views
        space = repr((kernel_settings(self, n), self._space_settings(n), self.cache_size))
        return space, self._loss(n).key(), self.solver, self.tol

    def _fit(self, training: Training) -> None:
        from mvbench_margin.solvers.dispatch import solve_all  # numba is slow to import

        views, signs = training.views, training.signs
        kernels = kernels_for(self, views, training.weights)

        def nothing_solved() -> tuple[list[Space], Grams, dict[Any, tuple[Loss, list[Solution]]]]:
            spaces = self._spaces(kernels, training)
            return spaces, self._grams(spaces), {}

        key = kernels, self._space_settings(len(kernels)), self.cache_size
        spaces, grams, solved = training.cache.get("spaces", key, nothing_solved)
        weights = training.weights_or_ones
        present = None if views.is_complete else views.present
        loss = self._loss(len(grams.views)).for_rows(weights, present)
        if (problem := (loss.key(), self.solver, self.tol)) not in solved:
            starts = None
            for other, earlier in reversed(solved.values()):
                if loss.admits(other):
                    starts = [loss.carry_over(other, each) for each in earlier]
                    break
            found = solve_all(grams, signs, loss, self.solver, float(self.tol), starts)
            solved[problem] = loss, found
        self.functions_ = self._functions(spaces, solved[problem][1], signs)
        self._report(solved[problem][1])

    def _report(self, solutions: list[Solution]) -> None:
        self.dual_objective_ = sum(solution.dual_objective for solution in solutions)
        self.duality_gap_ = max(solution.duality_gap for solution in solutions)
        self.defect_ = ""
        if all(solution.is_constant for solution in solutions):
            self.defect_ = (
                f"{type(self).__name__}'s optimum is the zero function, to within tol, so its "
                "predictions come from the bias and from round-off. No direction gains on the "
                "margin that it asks for: the views are too weak for that, or c is too small for "
                "the features' scale. Tune c and scale, or use fewer views."
            )
        complaints = sorted({solution.complaint for solution in solutions} - {""})
        if complaints or self.duality_gap_ > self.tol:
            facts = [*complaints, f"the duality gap is {self.duality_gap_:.2g}"]
            warnings.warn(
                f"{type(self).__name__} did not converge: {'; '.join(facts)} (tol is "
                f"{self.tol:g}). Scale the features, lower c, or try another solver.",
                ConvergenceWarning,
                stacklevel=2,
            )
