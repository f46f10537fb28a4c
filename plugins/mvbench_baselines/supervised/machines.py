"""What the kernel baselines share: scores that are a bias plus a function for each kernel."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from mvbench import InputError, Matrix, Views
from mvbench.learning import (
    Abilities,
    CacheSize,
    ClassWeight,
    Coef0,
    Degree,
    Gamma,
    Gram,
    Kernel,
    KernelGram,
    KernelName,
    Landmarks,
    LinearGram,
    MultiViewClassifier,
    MultiViewEstimator,
    MultiViewRegressor,
    Scale,
    SumGram,
    Training,
    ViewFunction,
    cache_bytes,
    kernels_for,
)

_ROWS_PER_COLUMN, _TALL_ROWS = 8, (1000, 8000)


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
    landmarks: Landmarks = None
    cache_size: CacheSize = None

    def _grid_order(self, training: Training) -> tuple[Any, ...]:
        return (repr((self.kernel, self.gamma, self.degree, self.coef0)),)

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


def is_tall(kernel: str, rows: int, columns: int) -> bool:
    """Whether a kernel is linear, and its Gram matrix large or much larger than the features."""
    return kernel == "linear" and rows > np.clip(_ROWS_PER_COLUMN * columns, *_TALL_ROWS)


def _gram(kernel: Kernel, rows: Matrix, capacity: float, factor: float = 1.0) -> Gram:
    """factor K, with at most `capacity` bytes of its rows."""
    if kernel.name == "precomputed":
        return Gram(rows if factor == 1 else factor * rows)
    if is_tall(kernel.name, *rows.shape):
        return LinearGram(rows if factor == 1 else factor**0.5 * rows)
    return KernelGram(kernel, rows, capacity, factor).in_full()


def unit_grams(model: KernelExpansion, kernels: list[Kernel], training: Training) -> list[Gram]:
    """Each view's Gram matrix times its `unit_factors`. A grid's fits share them.

    They are kept only if all of them, and one sum, fit in the cache.
    """

    def grams() -> list[Gram]:
        n, share = (
            len(training.views),
            cache_bytes(model.cache_size, len(kernels)) / (len(kernels) + 1),
        )
        terms = zip(kernels, training.views.arrays, unit_factors(kernels, training), strict=True)
        return [_gram(k, A, share if 8 * n**2 <= share else 0, f) for k, A, f in terms]

    return training.cache.get("grams", kernels, grams)


def weighted_sum(
    model: KernelExpansion,
    grams: list[Gram],
    weights: np.ndarray,
    row_factors: np.ndarray | None = None,
) -> Gram:
    """sum_v weight_v K_v, as features if every K_v is. `row_factors` are as in `SumGram`."""
    linear = [gram.features for gram in grams if isinstance(gram, LinearGram)]
    if len(linear) < len(grams):
        terms = list(zip(weights, grams, strict=True))
        return SumGram(terms, cache_bytes(model.cache_size), row_factors)
    factors = np.sqrt(weights)[:, None] * np.ones(linear[0].shape[0])
    factors *= 1 if row_factors is None else row_factors
    parts = [sparse.diags_array(by_row) @ A for by_row, A in zip(factors, linear, strict=True)]
    return LinearGram(Views(parts).concatenated())


def summed_gram(
    model: KernelExpansion,
    kernels: list[Kernel],
    arrays: list[Matrix],
    factors: np.ndarray,
    row_factors: np.ndarray | None = None,
) -> Gram:
    """The same from the views themselves, for a learner that needs no other sum of them."""
    if len(kernels) == 1 and row_factors is None:
        return _gram(kernels[0], arrays[0], cache_bytes(model.cache_size), factors[0])
    grams = [_gram(kernel, rows, 0) for kernel, rows in zip(kernels, arrays, strict=True)]
    return weighted_sum(model, grams, factors, row_factors).in_full()
