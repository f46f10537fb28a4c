"""What the kernel baselines share: scores that are a bias plus a function for each kernel."""

from dataclasses import dataclass

import numpy as np

from mvbench import InputError, Matrix, Views
from mvbench.learning import (
    Abilities,
    Coef0,
    Degree,
    Gamma,
    Kernel,
    KernelName,
    MultiViewClassifier,
    Scale,
    Training,
    ViewFunction,
    kernels_for,
)


def mean_diagonal(kernel: Kernel, rows: Matrix, limit: float = 1e150) -> float:
    """The mean of k(x, x) over `rows`. Raises if any value of the kernel can pass `limit`."""
    with np.errstate(over="ignore"):
        diagonal = kernel.diagonal(rows)
    if not diagonal.max() < limit:
        raise InputError(
            f"the {kernel.name} kernel overflows on these features. Set scale to 'columns'."
        )
    return float(diagonal.mean())


@dataclass(kw_only=True, repr=False, eq=False)
class KernelMachine(MultiViewClassifier):
    """A one-vs-rest classifier with a kernel for each view. A subclass writes `_solve`."""

    abilities = Abilities(sparse=True)
    _by_appearance = True

    scale: Scale = "none"
    kernel: KernelName = "linear"
    gamma: Gamma = "scale"
    degree: Degree = 3
    coef0: Coef0 = 0.0

    def _grid_order(self, training: Training) -> str:
        return repr((self.kernel, self.gamma, self.degree, self.coef0))

    def _solve(
        self, training: Training, kernels: list[Kernel], arrays: list[Matrix]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Coefficients of shape (kernels, rows, problems), and a bias for each problem."""
        raise NotImplementedError

    def _fit(self, training: Training) -> None:
        arrays = training.views.arrays
        kernels = kernels_for(self, arrays)
        coefficients, self.bias_ = self._solve(training, kernels, arrays)
        self.functions_ = [
            ViewFunction.of(kernel, rows, g, np.zeros_like(self.bias_))
            for kernel, rows, g in zip(kernels, arrays, coefficients, strict=True)
        ]

    def _scores(self, X: Views) -> np.ndarray:
        pairs = zip(self.functions_, X.arrays, strict=True)
        return self.bias_ + sum(function(rows) for function, rows in pairs)


def unit_factors(kernels: list[Kernel], arrays: list[Matrix]) -> np.ndarray:
    """What brings each kernel's mean training diagonal to 1. For an all-zero kernel, 0."""
    means = map(mean_diagonal, kernels, arrays)
    return np.array([1 / mean if mean > 0 else 0.0 for mean in means])
