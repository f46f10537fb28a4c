"""Support vector machines on the concatenated views and on the mean of their kernels."""

import warnings
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from mvbench import (
    Kernel,
    Matrix,
    ParameterError,
    Positive,
    Views,
    for_each_view,
    integer,
    number,
    one_of,
    per_view,
)
from mvbench_baselines.supervised.axes import centred
from mvbench_baselines.supervised.base import Lesson
from mvbench_baselines.supervised.machines import KernelMachine, mean_diagonal, unit_factors

_MOST_ROWS_FOR_A_GRAM = 8000
# LIBSVM keeps kernel values in single precision, which limits their size and can fool its test
# of convergence. Margins that are off by more than this show that it has been fooled.
_LARGEST_KERNEL = 1e37
_WORST_MARGIN = 0.05


@dataclass(kw_only=True, repr=False, eq=False)
class HingeMachine(KernelMachine):
    """A kernel machine with the hinge loss, solved by LIBSVM."""

    c: Positive = 1.0
    tol: Positive = 1e-4
    max_iter: Annotated[int | None, integer(at_least=1) | one_of(None)] = None

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return 2 * 8.0 * len(X) ** 2

    def _solve_sum(
        self, lesson: Lesson, kernels: list[Kernel], arrays: list[Matrix], factors: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """`_solve`, for the sum of the kernels times their `factors`."""
        terms = list(zip(factors.tolist(), kernels, arrays, strict=True))
        signs = lesson.training.signs
        if factors.tolist() == [1] and signs.shape[1] > _MOST_ROWS_FOR_A_GRAM:
            [(_, kernel, data)] = terms
            settings = {"kernel": kernel.name, "gamma": kernel.gamma}
            g, bias = self._libsvm(
                data, signs, **settings, degree=kernel.degree, coef0=kernel.coef0
            )
            scores = kernel.expand(data, data, g) + bias
        else:

            def summed() -> tuple[np.ndarray, np.ndarray]:
                gram: Any = sum(factor * kernel(rows) for factor, kernel, rows in terms)
                # The bias absorbs centring, which leaves single precision more digits to work with.
                return centred(gram), gram.mean(axis=0)

            gram, means = lesson.shared("gram", (kernels, factors.tolist()), summed)
            g, bias = self._libsvm(gram, signs, kernel="precomputed")
            scores, bias = gram @ g + bias, bias - means @ g
        self._check_optimal(np.abs(g), scores * signs.T)
        return factors[:, None, None] * g, bias

    def _libsvm(
        self, data: Matrix, signs: np.ndarray, **kernel: Any
    ) -> tuple[np.ndarray, np.ndarray]:
        from sklearn.svm import SVC

        limit = self.max_iter or max(100_000, 100 * data.shape[0])
        g, bias = np.zeros(signs.T.shape), np.zeros(len(signs))
        self.n_iter_, self.converged_ = 0, True
        for problem, y in enumerate(signs):
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ConvergenceWarning)  # One warning covers them all.
                model = SVC(C=self.c, tol=self.tol, max_iter=limit, **kernel).fit(data, y)
            dual = model.dual_coef_
            g[model.support_, problem] = (dual.toarray() if sparse.issparse(dual) else dual)[0]
            bias[problem] = model.intercept_[0]
            self.n_iter_ = max(self.n_iter_, int(model.n_iter_[0]))
            self.converged_ &= model.fit_status_ == 0
        return g, bias

    def _check_optimal(self, multipliers: np.ndarray, margins: np.ndarray) -> None:
        short, beyond = (1 - margins)[multipliers < self.c], (margins - 1)[multipliers > 0]
        error = max(short.max(initial=0), beyond.max(initial=0))
        self.converged_ &= bool(error <= self.tol + _WORST_MARGIN)
        if not self.converged_:
            warnings.warn(
                f"{type(self).__name__} did not converge: after {self.n_iter_} steps a margin is "
                f"off by {error:.2g}. Set scale to 'columns', lower c, or raise max_iter.",
                ConvergenceWarning,
                stacklevel=2,
            )


@dataclass(kw_only=True, repr=False, eq=False)
class SVM(HingeMachine):
    """A support vector machine on the concatenated views.

        min  1/2 |w|^2 + c sum_t max(0, 1 - y_t (w.phi(x_t) + b))

    More than two classes are taken one against the rest.

    Parameters
    ----------
    c : the weight of the loss.
    scale : `none`, or rescale each view first: `rows` to length 1, `views` to a total variance
        of 1, `columns` to that with all its columns' variances equal.
    kernel, gamma, degree, coef0, tol : as in scikit-learn's SVC.
    max_iter : the most steps for one class. Default: 100 a row, and at least 100,000.

    References
    ----------
    Cortes & Vapnik (1995). Support-vector networks. Machine Learning.

    Examples
    --------
    >>> X = Views([[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]])
    >>> SVM(c=10).fit(X, ["no", "no", "yes", "yes"]).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return super().memory_needed(X, n_unlabeled) * (len(X) <= _MOST_ROWS_FOR_A_GRAM)

    def _n_kernels(self, X: Views) -> int:
        return 1

    def _arrays(self, X: Views) -> list[Matrix]:
        return [X.concatenated()]

    def _solve(
        self, lesson: Lesson, kernels: list[Kernel], arrays: list[Matrix]
    ) -> tuple[np.ndarray, np.ndarray]:
        mean_diagonal(kernels[0], arrays[0], _LARGEST_KERNEL)
        return self._solve_sum(lesson, kernels, arrays, np.ones(1))


@dataclass(kw_only=True, repr=False, eq=False)
class MeanKernelSVM(HingeMachine):
    """A support vector machine on the mean of the views' kernels.

        min  1/2 |w|^2 + c sum_t max(0, 1 - y_t (w.phi(x_t) + b)),   k = sum_v a_v k_v / m_v

    Here m_v is the mean of k_v(x, x) on the training rows, and the weights a_v sum to 1. More
    than two classes are taken one against the rest.

    Parameters
    ----------
    c : the weight of the loss.
    view_weights : the a_v, up to a common factor.
    scale : `none`, or rescale each view first: `rows` to length 1, `views` to a total variance
        of 1, `columns` to that with all its columns' variances equal.
    kernel, gamma, degree, coef0 : as in scikit-learn's SVC, or a list with one value a view.
    tol : as in SVC.
    max_iter : the most steps for one class. Default: 100 a row, and at least 100,000.

    References
    ----------
    Gehler & Nowozin (2009). On feature combination for multiclass object classification. ICCV.

    Examples
    --------
    >>> X = Views([[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]])
    >>> MeanKernelSVM(kernel=["linear", "rbf"]).fit(X, [0, 0, 1, 1]).predict(X).tolist()
    [0, 0, 1, 1]
    """

    view_weights: Annotated[Any, per_view(number(at_least=0))] = 1.0

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        if not any(for_each_view("view_weights", self.view_weights, X.n_views)):
            raise ParameterError("view_weights", "view_weights are all 0. Make one positive.")

    def _solve(
        self, lesson: Lesson, kernels: list[Kernel], arrays: list[Matrix]
    ) -> tuple[np.ndarray, np.ndarray]:
        weights = np.array(for_each_view("view_weights", self.view_weights, len(arrays)))
        factors = weights / weights.sum() * unit_factors(kernels, arrays)
        return self._solve_sum(lesson, kernels, arrays, factors)
