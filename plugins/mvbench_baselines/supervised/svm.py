"""Support vector machines, on the concatenated views and on the mean of their kernels."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from mvbench import Matrix, Views
from mvbench.learning import Abilities, Gram, Kernel, Training, cache_bytes
from mvbench.parameters import (
    CountOrNone,
    Flag,
    NonNegative,
    Positive,
    ViewWeights,
    view_shares,
)
from mvbench_baselines.hinge import solve_hinge
from mvbench_baselines.supervised.machines import (
    KernelExpansion,
    KernelMachine,
    KernelRegressor,
    checked_diagonal,
    summed_gram,
    unit_factors,
)


@dataclass(kw_only=True, repr=False, eq=False)
class SVM(KernelMachine):
    """A support vector machine on the concatenated views.

        min  1/2 |w|^2 + c sum_t max(0, 1 - y_t (w.phi(x_t) + b))

    More than two classes are taken one against the rest.

    Parameters
    ----------
    c : the weight of the loss.
    scale : how each view is rescaled first, as by `columns`, `rows` or `views`.
    kernel, gamma, degree, coef0, tol : as in scikit-learn's SVC.
    max_iter : the most steps for one class. Default: 1,000 per row, and at least a million.
    landmarks : approximate the kernel by this many training rows. Default: the exact kernel.
    cache_size : the megabytes that it may keep of the kernel's rows. Default: a quarter of a
        worker's memory, and at most 950.
    bias : false to fix b at zero, which often suits text with few training rows.
    class_weight : `balanced`, or {class: weight}. It multiplies the loss of a class's rows.

    References
    ----------
    Cortes & Vapnik (1995). Support-vector networks. Machine Learning.

    Examples
    --------
    >>> X = Views([[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]])
    >>> SVM(c=10).fit(X, ["no", "no", "yes", "yes"]).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    _concatenates = True

    c: Positive = 1.0
    tol: Positive = 1e-4
    max_iter: CountOrNone = None
    bias: Flag = True

    def _grid_order(self, training: Training) -> tuple[Any, ...]:
        return *super()._grid_order(training), self.bias, self.c

    def _solve(
        self, training: Training, kernels: list[Kernel], arrays: list[Matrix]
    ) -> tuple[np.ndarray, np.ndarray]:
        checked_diagonal(kernels[0], arrays[0])
        make = functools.partial(summed_gram, self, kernels, arrays, np.ones(1))
        g, bias = solve_hinge(self, training, training.cache.get("gram", kernels, make))
        return g[None], bias


@dataclass(kw_only=True, repr=False, eq=False)
class SVR(KernelRegressor):
    """Support vector regression on the concatenated views, by scikit-learn's solver.

        min  1/2 |w|^2 + c sum_t max(0, |y_t - w.phi(x_t) - b| - epsilon)

    Parameters
    ----------
    c : the weight of the loss, for a target with a standard deviation of 1.
    epsilon : the error that costs nothing, in standard deviations of the target.
    scale : how each view is rescaled first, as by `columns`, `rows` or `views`.
    kernel, gamma, degree, coef0, tol : as in scikit-learn's SVR.
    landmarks, cache_size : as in the classifier `svm`.
    max_iter : the most steps. Default: 1,000 per row, and at least a million.

    References
    ----------
    Drucker, Burges, Kaufman, Smola & Vapnik (1996). Support vector regression machines. NIPS.

    Examples
    --------
    >>> X = Views([[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]])
    >>> SVR(c=100, epsilon=0).fit(X, [4, 1, 1, 4]).predict(X).round(1).tolist()
    [4.0, 1.0, 1.0, 4.0]
    """

    _concatenates = True

    c: Positive = 1.0
    epsilon: NonNegative = 0.1
    tol: Positive = 1e-4
    max_iter: CountOrNone = None

    def _solve(
        self, training: Training, kernels: list[Kernel], arrays: list[Matrix]
    ) -> tuple[np.ndarray, np.ndarray]:
        from sklearn import svm

        [kernel], [rows], n = kernels, arrays, len(training.views)
        checked_diagonal(kernel, rows)
        steps = self.max_iter or max(1000 * n, 1_000_000)
        solver = svm.SVR(C=self.c, epsilon=self.epsilon, tol=self.tol, max_iter=steps)
        if 8 * n**2 > (room := cache_bytes(self.cache_size)) and kernel.name != "precomputed":
            solver.set_params(cache_size=room / 2**20)
            solver.set_params(
                kernel=kernel.name, gamma=kernel.gamma, degree=kernel.degree, coef0=kernel.coef0
            )
            solver.fit(rows, training.targets, training.weights)
        else:  # A matrix product is much faster than the solver's own kernel.
            gram = training.cache.get("gram", kernels, lambda: kernel(rows))
            solver.set_params(kernel="precomputed").fit(gram, training.targets, training.weights)
        g, dual = np.zeros(n), solver.dual_coef_
        g[solver.support_] = np.ravel(dual.toarray() if sparse.issparse(dual) else dual)
        return g[None, :, None], solver.intercept_


class MeanKernel(KernelExpansion):
    """A learner on the weighted mean of the views' kernels."""

    abilities = Abilities(sparse=True, missing_views=True, kernels=True, weights=True)

    view_weights: ViewWeights

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        view_shares(self.view_weights, X.n_views)

    def _mean_gram(
        self, training: Training, kernels: list[Kernel], arrays: list[Matrix]
    ) -> tuple[Gram, np.ndarray]:
        """The Gram matrix, and the factor that each view's kernel has in it."""
        self.view_weights_ = np.array(view_shares(self.view_weights, len(arrays)))
        factors = unit_factors(kernels, training) * self.view_weights_
        by_row = self._row_factors(training.views)
        make = functools.partial(summed_gram, self, kernels, arrays, factors, by_row)
        return training.cache.get("gram", (kernels, factors.tolist()), make), factors

    def _row_factors(self, X: Views) -> np.ndarray | None:
        if X.is_complete:
            return None
        share = X.present @ self.view_weights_
        return X.present.T / np.sqrt(np.where(share > 0, share, 1))

    def _scores(self, X: Views) -> np.ndarray:
        if (factors := self._row_factors(X)) is None:
            return super()._scores(X)
        terms = np.stack([f(A) for f, A in zip(self.functions_, X.arrays, strict=True)], axis=1)
        return self.bias_ + np.einsum("tvp,vt->tp", terms, factors)


@dataclass(kw_only=True, repr=False, eq=False)
class MeanKernelSVM(MeanKernel, KernelMachine):
    """A support vector machine on the mean of the views' kernels.

        min  1/2 |w|^2 + c sum_t max(0, 1 - y_t (w.phi(x_t) + b)),   k = sum_v a_v k_v / m_v

    Here m_v is the mean of k_v(x, x) on the training rows, and the weights a_v sum to 1. More
    than two classes are taken one against the rest.

    An absent view adds nothing to k. A row's other features are divided by the square root of
    their a_v's sum, so that k stays a kernel, with k(x, x) about 1.

    Parameters
    ----------
    c : the weight of the loss.
    view_weights : the a_v, up to a common factor.
    scale, tol, max_iter, bias, class_weight : as in `svm`.
    kernel, gamma, degree, coef0 : as in scikit-learn's SVC, or a list with one value per view.
    landmarks, cache_size : as in `svm`.

    References
    ----------
    Gehler & Nowozin (2009). On feature combination for multiclass object classification. ICCV.

    Examples
    --------
    >>> X = Views([[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]])
    >>> MeanKernelSVM(kernel=["linear", "rbf"]).fit(X, [0, 0, 1, 1]).predict(X).tolist()
    [0, 0, 1, 1]
    """

    c: Positive = 1.0
    tol: Positive = 1e-4
    max_iter: CountOrNone = None
    view_weights: ViewWeights = 1.0
    bias: Flag = True

    def _grid_order(self, training: Training) -> tuple[Any, ...]:
        return *super()._grid_order(training), repr(self.view_weights), self.bias, self.c

    def _solve(
        self, training: Training, kernels: list[Kernel], arrays: list[Matrix]
    ) -> tuple[np.ndarray, np.ndarray]:
        gram, factors = self._mean_gram(training, kernels, arrays)
        g, bias = solve_hinge(self, training, gram)
        g, by_row = factors[:, None, None] * g, self._row_factors(training.views)
        return g if by_row is None else by_row[:, :, None] * g, bias
