"""What the kernel baselines share: scores that are a bias plus a function for each kernel."""

from dataclasses import dataclass

import numpy as np

from mvbench import InputError, Kernel, KernelMixin, Matrix, ViewFunction, Views
from mvbench_baselines.supervised.base import Baseline, Lesson, class_columns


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
class KernelMachine(KernelMixin, Baseline):
    """A one-vs-rest classifier with a kernel for each view. A subclass writes `_solve`."""

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        self._kernel_settings(self._n_kernels(X))

    def _n_kernels(self, X: Views) -> int:
        return X.n_views

    def _arrays(self, X: Views) -> list[Matrix]:
        """The matrices that get a kernel each."""
        return X.arrays

    def _solve(
        self, lesson: Lesson, kernels: list[Kernel], arrays: list[Matrix]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Coefficients of shape (kernels, rows, problems), and a bias for each problem."""
        raise NotImplementedError

    def _learn(self, lesson: Lesson) -> None:
        arrays = self._arrays(lesson.training.views)
        kernels = self._kernels(arrays)
        coefficients, self.bias_ = self._solve(lesson, kernels, arrays)
        self.functions_ = [
            ViewFunction.of(kernel, rows, g, np.zeros_like(self.bias_))
            for kernel, rows, g in zip(kernels, arrays, coefficients, strict=True)
        ]

    def _class_scores(self, X: Views) -> np.ndarray:
        pairs = zip(self.functions_, self._arrays(X), strict=True)
        return class_columns(self.bias_ + sum(function(rows) for function, rows in pairs))


def unit_factors(kernels: list[Kernel], arrays: list[Matrix]) -> np.ndarray:
    """What brings each kernel's mean training diagonal to 1. For an all-zero kernel, 0."""
    means = map(mean_diagonal, kernels, arrays)
    return np.array([1 / mean if mean > 0 else 0.0 for mean in means])
