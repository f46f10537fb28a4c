"""What the kernel baselines share: scores that are a bias plus a function for each kernel."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from mvbench import InputError, Matrix, Views
from mvbench.learning import (
    Abilities,
    ClassWeight,
    Coef0,
    Degree,
    Gamma,
    Kernel,
    KernelName,
    MultiViewClassifier,
    MultiViewEstimator,
    MultiViewRegressor,
    Scale,
    Training,
    ViewFunction,
    kernels_for,
)
from mvbench.parameters import for_each_view
from mvbench_baselines.grams import Computed, Gram, Stored, added, is_tall


def checked_diagonal(kernel: Kernel, rows: Matrix) -> np.ndarray:
    """k(x, x) for the `rows`. Raises if the square of a value of the kernel can overflow."""
    with np.errstate(over="ignore"):
        diagonal = kernel.diagonal(rows)
    if not diagonal.max() < 1e150:
        raise InputError(
            f"the {kernel.name} kernel overflows on these features. Set scale to 'columns'."
        )
    return diagonal


@dataclass(kw_only=True, repr=False, eq=False)
class KernelExpansion(MultiViewEstimator):
    """A learner with a kernel for each view. A subclass writes `_solve`."""

    abilities = Abilities(sparse=True, kernels=True, weights=True)

    scale: Scale = "none"
    kernel: KernelName = "linear"
    gamma: Gamma = "scale"
    degree: Degree = 3
    coef0: Coef0 = 0.0

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return min(self._stored_grams(X), 2) * 8.0 * len(X) ** 2

    def _grid_order(self, training: Training) -> tuple[Any, ...]:
        return (repr((self.kernel, self.gamma, self.degree, self.coef0)),)

    def _stored_grams(self, X: Views) -> int:
        """How many of the views get a Gram matrix."""
        views = zip(for_each_view("kernel", self.kernel, X.n_views), X.widths, strict=True)
        return sum(not is_tall(kernel, len(X), width) for kernel, width in views)

    def _solve(
        self, training: Training, kernels: list[Kernel], arrays: list[Matrix]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Coefficients of shape (kernels, rows, problems), and a bias for each problem."""
        raise NotImplementedError

    def _fit(self, training: Training) -> None:
        arrays = training.views.arrays
        kernels = kernels_for(self, training.views, training.weights)
        coefficients, self.bias_ = self._solve(training, kernels, arrays)
        self.functions_ = [
            ViewFunction.of(kernel, rows, g, np.zeros_like(self.bias_))
            for kernel, rows, g in zip(kernels, arrays, coefficients, strict=True)
        ]

    def _scores(self, X: Views) -> np.ndarray:
        pairs = zip(self.functions_, X.arrays, strict=True)
        return self.bias_ + sum(function(rows) for function, rows in pairs)


@dataclass(kw_only=True, repr=False, eq=False)
class KernelMachine(KernelExpansion, MultiViewClassifier):
    """A one-vs-rest classifier with a kernel for each view."""

    _by_appearance = True

    class_weight: ClassWeight = None


@dataclass(kw_only=True, repr=False, eq=False)
class KernelRegressor(KernelExpansion, MultiViewRegressor):
    """A regressor with a kernel for each view. The target is its one problem."""

    scale: Scale = "columns"
    kernel: KernelName = "rbf"

    def _predict(self, X: Views) -> np.ndarray:
        return self._scores(X)


def unit_factors(kernels: list[Kernel], training: Training) -> np.ndarray:
    """What brings each kernel's mean training diagonal to 1. For an all-zero kernel, 0."""
    views, weights = training.views, training.weights_or_ones
    means = [
        np.average(checked_diagonal(kernel, rows), weights=weights * there)
        for kernel, rows, there in zip(kernels, views.arrays, views.present.T, strict=True)
    ]
    return np.array([1 / mean if mean > 0 else 0.0 for mean in means])


def unit_grams(kernels: list[Kernel], training: Training) -> list[Gram]:
    """Each view's Gram matrix times its `unit_factors`. A grid's fits share them."""

    def grams() -> list[Gram]:
        terms = zip(kernels, training.views.arrays, unit_factors(kernels, training), strict=True)
        return [summed_gram([k], [A], np.array([f])) for k, A, f in terms]

    return training.cache.get("grams", kernels, grams)


def summed_gram(
    kernels: list[Kernel],
    arrays: list[Matrix],
    factors: np.ndarray,
    row_factors: np.ndarray | None = None,
) -> Gram:
    """sum_v factor_v K_v, as one matrix but for the tall linear views.

    `row_factors`, of shape (kernels, rows), multiply the rows and columns of each K_v.
    """
    terms: list[Gram] = []
    total = None
    for v, (kernel, rows, factor) in enumerate(zip(kernels, arrays, factors, strict=True)):
        by_row = np.full(rows.shape[0], factor**0.5) * (
            1 if row_factors is None else row_factors[v]
        )
        if is_tall(kernel.name, *rows.shape):
            rows = sparse.diags_array(by_row) @ rows
            terms.append(Computed(kernel, rows, rows))
            continue
        matrix = kernel(rows)
        if row_factors is not None:
            matrix *= by_row
            matrix *= by_row[:, None]
        elif factor != 1:
            matrix *= factor
        total = matrix if total is None else np.add(total, matrix, out=total)
        del matrix
    return added(terms if total is None else [*terms, Stored(np.ascontiguousarray(total))])
