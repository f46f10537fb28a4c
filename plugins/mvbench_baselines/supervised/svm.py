"""Support vector machines on the concatenated views and on the mean of their kernels."""

import warnings
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mvbench import Matrix, Views
from mvbench.learning import (
    Kernel,
    Training,
)
from mvbench.parameters import (
    Positive,
    ViewWeights,
    integer,
    one_of,
    view_shares,
)
from mvbench_baselines.libsvm import one_vs_rest
from mvbench_baselines.supervised.axes import centred
from mvbench_baselines.supervised.machines import KernelMachine, mean_diagonal, unit_factors

_Steps = Annotated[int | None, integer(at_least=1) | one_of(None)]
_MOST_ROWS_FOR_A_GRAM = 8000
# LIBSVM keeps kernel values in single precision, which limits their size and can fool its test
# of convergence. Margins that are off by more than this show that it has been fooled.
_LARGEST_KERNEL = 1e37
_WORST_MARGIN = 0.05


def _solve_hinge(
    model: "SVM | MeanKernelSVM", training: Training, terms: list[tuple[float, Kernel, Matrix]]
) -> tuple[np.ndarray, np.ndarray]:
    """`_solve` with the hinge loss, for the sum of kernels on matrices times their factors."""
    signs, factors = training.signs, [factor for factor, _, _ in terms]
    limit = model.max_iter or max(100_000, 100 * signs.shape[1])
    solve = partial(one_vs_rest, signs=signs, C=model.c, tol=model.tol, max_iter=limit)

    def summed() -> tuple[np.ndarray, np.ndarray]:
        gram: Any = sum(factor * kernel(rows) for factor, kernel, rows in terms)
        # The bias absorbs centring, which leaves single precision more digits to work with.
        return centred(gram), gram.mean(axis=0)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # One warning covers them all.
        if factors == [1] and signs.shape[1] > _MOST_ROWS_FOR_A_GRAM:
            [(_, k, data)] = terms
            g, bias, *ending = solve(
                data, kernel=k.name, gamma=k.gamma, degree=k.degree, coef0=k.coef0
            )
            scores = k.expand(data, data, g) + bias
        else:
            gram, means = training.cache.get("gram", [term[:2] for term in terms], summed)
            g, bias, *ending = solve(gram, kernel="precomputed")
            scores, bias = gram @ g + bias, bias - means @ g
    margins = scores * signs.T
    short, beyond = (1 - margins)[np.abs(g) < model.c], (margins - 1)[g != 0]
    error = max(short.max(initial=0), beyond.max(initial=0))
    model.n_iter_, model.converged_ = (
        ending[0],
        bool(ending[1] and error <= model.tol + _WORST_MARGIN),
    )
    if not model.converged_:
        warnings.warn(
            f"{type(model).__name__} did not converge: after {model.n_iter_} steps a margin is "
            f"off by {error:.2g}. Set scale to 'columns', lower c, or raise max_iter.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return np.array(factors)[:, None, None] * g, bias


@dataclass(kw_only=True, repr=False, eq=False)
class SVM(KernelMachine):
    """A support vector machine on the concatenated views.

        min  1/2 |w|^2 + c sum_t max(0, 1 - y_t (w.phi(x_t) + b))

    More than two classes are taken one against the rest.

    Parameters
    ----------
    c : the weight of the loss.
    scale : how each view is rescaled first: `none`, `columns`, `rows` or `views`.
    kernel, gamma, degree, coef0, tol : as in scikit-learn's SVC.
    max_iter : the most steps for one class. Default: 100 per row, and at least 100,000.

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
    max_iter: _Steps = None

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return 2 * 8.0 * len(X) ** 2 * (len(X) <= _MOST_ROWS_FOR_A_GRAM)

    def _solve(
        self, training: Training, kernels: list[Kernel], arrays: list[Matrix]
    ) -> tuple[np.ndarray, np.ndarray]:
        mean_diagonal(kernels[0], arrays[0], _LARGEST_KERNEL)
        return _solve_hinge(self, training, [(1.0, kernels[0], arrays[0])])


@dataclass(kw_only=True, repr=False, eq=False)
class MeanKernelSVM(KernelMachine):
    """A support vector machine on the mean of the views' kernels.

        min  1/2 |w|^2 + c sum_t max(0, 1 - y_t (w.phi(x_t) + b)),   k = sum_v a_v k_v / m_v

    Here m_v is the mean of k_v(x, x) on the training rows, and the weights a_v sum to 1. More
    than two classes are taken one against the rest.

    Parameters
    ----------
    c : the weight of the loss.
    view_weights : the a_v, up to a common factor.
    scale, tol, max_iter : as in `svm`.
    kernel, gamma, degree, coef0 : as in scikit-learn's SVC, or a list with one value per view.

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
    max_iter: _Steps = None
    view_weights: ViewWeights = 1.0

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        view_shares(self.view_weights, X.n_views)

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return 2 * 8.0 * len(X) ** 2

    def _solve(
        self, training: Training, kernels: list[Kernel], arrays: list[Matrix]
    ) -> tuple[np.ndarray, np.ndarray]:
        factors = unit_factors(kernels, arrays) * view_shares(self.view_weights, len(arrays))
        return _solve_hinge(
            self, training, list(zip(factors.tolist(), kernels, arrays, strict=True))
        )
