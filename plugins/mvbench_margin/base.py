"""What the margin learners share: kernels, one-vs-rest, the solver, and fitting a whole grid."""

import warnings
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mvbench import (
    Kernel,
    KernelMixin,
    Matrix,
    Positive,
    Training,
    ViewFunction,
    Views,
    one_of,
)
from mvbench.learning import ScaledClassifier
from mvbench_margin.solvers import Grams, Loss, Penalty, Solution
from mvbench_margin.spaces import KernelSpace, Space

Solver = Annotated[str, one_of("auto", "smo", "interior-point", "cvxopt", "cvxpy")]


@dataclass(kw_only=True, repr=False, eq=False)
class MarginClassifier(KernelMixin, ScaledClassifier):
    """A learner that minimises 1/2 sum_v |w_v|^2 plus the `_penalties` of each row.

    Attributes
    ----------
    functions_ : a `ViewFunction` for each view.
    dual_objective_ : the dual's value, summed over the one-vs-rest problems.
    duality_gap_ : (primal - dual) / max(1, |primal|), the worst over those problems.
    """

    tol: Positive = 1e-4
    solver: Solver = "auto"
    cache_size: Positive = 500.0

    _biased: ClassVar[bool] = True

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        self._kernel_settings(self._n_functions(X))

    def _n_functions(self, X: Views) -> int:
        return X.n_views

    def _penalties(self, n_views: int) -> list[Penalty]:
        """The loss of one row."""
        raise NotImplementedError

    def _arrays(self, X: Views) -> list[Matrix]:
        """The matrices that get a function each."""
        return X.arrays

    def _space_settings(self, n_views: int) -> Hashable:
        """What `_spaces` and `_grams` read beside the kernels. Models that agree share them."""
        return ()

    def _spaces(self, kernels: Sequence[Kernel], training: Training) -> list[Space]:
        """Where each function lives, and so what |w_v| means."""
        pairs = zip(kernels, self._arrays(training.views), strict=True)
        return [KernelSpace(*pair, self._cache_bytes(len(kernels))) for pair in pairs]

    def _cache_bytes(self, n_views: int) -> float:
        """One view's share of the kernel cache."""
        return self.cache_size * 2**20 / n_views

    def _grams(self, spaces: list[Space]) -> Grams:
        """The Gram matrices that the solver sees."""
        return Grams([space.gram for space in spaces])

    def _functions(
        self, spaces: list[Space], solutions: list[Solution], signs: np.ndarray
    ) -> list[ViewFunction]:
        """The fitted functions, from a solution for each row of `signs`."""
        g = np.array([solution.coefficients for solution in solutions])
        bias = np.array([solution.bias for solution in solutions])
        return [space.function(g[:, v].T, bias[:, v]) for v, space in enumerate(spaces)]

    def _solve(self, grams: Grams, y: np.ndarray, loss: Loss, start: np.ndarray | None) -> Solution:
        """Solve one two-class problem."""
        from mvbench_margin.solvers.dispatch import solve  # numba is slow to import

        return solve(grams, y, loss, self.solver, float(self.tol), start)

    def _view_scores(self, X: Views) -> np.ndarray:
        pairs = zip(self.functions_, self._arrays(X), strict=True)
        return np.stack([function(rows) for function, rows in pairs], axis=1)

    def _fit_together(self, models: Sequence[Self], training: Training) -> None:
        """Models share Gram matrices and warm starts. Their order changes no result."""
        arrays = self._arrays(training.views)
        groups: dict[tuple[tuple[Kernel, ...], Hashable], list[Self]] = {}
        for model in models:
            settings = model._space_settings(len(arrays)), model.cache_size
            key = tuple(model._kernels(arrays)), settings
            groups.setdefault(key, []).append(model)
        signs = training.signs
        for (kernels, _), group in groups.items():
            spaces = group[0]._spaces(kernels, training)
            for model, solutions in self._sweep(group, group[0]._grams(spaces), signs):
                model.functions_ = model._functions(spaces, solutions, signs)
                model._report(solutions)

    def _sweep(
        self, models: list[Self], grams: Grams, signs: np.ndarray
    ) -> Iterator[tuple[Self, list[Solution]]]:
        """Solve each problem once, lightest loss first, from the last that it admits."""
        n_views = len(grams.views)
        problems: dict[tuple[Any, ...], tuple[Loss, list[Self]]] = {}
        for model in models:
            loss = Loss.of(model._penalties(n_views), n_views, biased=self._biased)
            problems.setdefault((loss.key(), model.solver, model.tol), (loss, []))[1].append(model)
        solved: list[tuple[Loss, list[Solution]]] = []
        for _, (loss, alike) in sorted(problems.items()):
            starts: list[np.ndarray | None] = [None] * len(signs)
            for other, earlier in reversed(solved):
                if loss.admits(other):
                    starts = [loss.carry_over(other, each.multipliers) for each in earlier]
                    break
            pairs = zip(signs, starts, strict=True)
            solutions = [alike[0]._solve(grams, y, loss, start) for y, start in pairs]
            solved.append((loss, solutions))
            for model in alike:
                yield model, solutions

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
