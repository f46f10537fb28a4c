"""Support vector machines on the concatenated views and on the mean of their kernels."""

import warnings
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mvbench import Matrix, Views
from mvbench.learning import (
    Abilities,
    Kernel,
    Training,
)
from mvbench.parameters import (
    Flag,
    Positive,
    ViewWeights,
    integer,
    one_of,
    view_shares,
)
from mvbench_baselines.libsvm import one_vs_rest
from mvbench_baselines.supervised.axes import centred
from mvbench_baselines.supervised.machines import KernelMachine, checked_diagonal, unit_factors

_Steps = Annotated[int | None, integer(at_least=1) | one_of(None)]
_MOST_ROWS_FOR_A_GRAM = 8000
# LIBSVM keeps kernel values in single precision, which limits their size and can fool its test
# of convergence. Margins that are off by more than this show that it has been fooled.
_LARGEST_KERNEL = 1e37
_WORST_MARGIN = 0.05


def _gram_bytes(rows: int, bias: bool) -> float:
    return (2 if bias else 5) * 8.0 * rows**2


def _solve_hinge(
    model: "SVM | MeanKernelSVM",
    training: Training,
    terms: list[tuple[float, Kernel, Matrix]],
    row_factors: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """`_solve` with the hinge loss, for the sum of kernels on matrices times their factors.

    `row_factors`, of shape (kernels, rows), multiply the rows and columns of each Gram matrix.
    """
    signs, factors = training.signs, [factor for factor, _, _ in terms]
    limit = model.max_iter or max(100_000, 100 * signs.shape[1])
    weights = training.weights
    settings: dict[str, Any] = {"C": model.c, "tol": model.tol, "max_iter": limit}
    solve: Any = partial(one_vs_rest, signs=signs, weights=weights, biased=model.bias, **settings)

    def summed() -> tuple[np.ndarray, np.ndarray]:
        grams: Any = (factor * kernel(rows) for factor, kernel, rows in terms)
        if row_factors is not None:
            grams = (K * r * r[:, None] for K, r in zip(grams, row_factors, strict=True))
        gram: Any = sum(grams)
        # The bias absorbs centring, which leaves single precision more digits to work with.
        return (centred(gram), gram.mean(axis=0)) if model.bias else (gram, np.zeros(len(gram)))

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # One warning covers them all.
        alone = factors == [1] and (model.bias or terms[0][1].name == "linear")
        if alone and signs.shape[1] > _MOST_ROWS_FOR_A_GRAM:
            [(_, k, data)] = terms
            g, bias, *ending = solve(
                data, kernel=k.name, gamma=k.gamma, degree=k.degree, coef0=k.coef0
            )
            scores = k.expand(data, data, g) + bias
        else:
            key = [term[:2] for term in terms], model.bias
            gram, means = training.cache.get("gram", key, summed)
            g, bias, *ending = solve(gram, kernel="precomputed")
            scores, bias = gram @ g + bias, bias - means @ g
    margins = scores * signs.T
    bounds = model.c if weights is None else model.c * weights[:, None]
    short, beyond = (1 - margins)[np.abs(g) < bounds], (margins - 1)[g != 0]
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
    g = np.array(factors)[:, None, None] * g
    return g if row_factors is None else row_factors[:, :, None] * g, bias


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
    max_iter: _Steps = None
    bias: Flag = True

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        from_rows = len(X) > _MOST_ROWS_FOR_A_GRAM and (self.bias or self.kernel == "linear")
        return 0.0 if from_rows else _gram_bytes(len(X), self.bias)

    def _solve(
        self, training: Training, kernels: list[Kernel], arrays: list[Matrix]
    ) -> tuple[np.ndarray, np.ndarray]:
        checked_diagonal(kernels[0], arrays[0], _LARGEST_KERNEL)
        return _solve_hinge(self, training, [(1.0, kernels[0], arrays[0])])


@dataclass(kw_only=True, repr=False, eq=False)
class MeanKernelSVM(KernelMachine):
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

    References
    ----------
    Gehler & Nowozin (2009). On feature combination for multiclass object classification. ICCV.

    Examples
    --------
    >>> X = Views([[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]])
    >>> MeanKernelSVM(kernel=["linear", "rbf"]).fit(X, [0, 0, 1, 1]).predict(X).tolist()
    [0, 0, 1, 1]
    """

    abilities = Abilities(sparse=True, missing_views=True, kernels=True, weights=True)

    c: Positive = 1.0
    tol: Positive = 1e-4
    max_iter: _Steps = None
    view_weights: ViewWeights = 1.0
    bias: Flag = True

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        view_shares(self.view_weights, X.n_views)

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return _gram_bytes(len(X), self.bias)

    def _solve(
        self, training: Training, kernels: list[Kernel], arrays: list[Matrix]
    ) -> tuple[np.ndarray, np.ndarray]:
        self.view_weights_ = np.array(view_shares(self.view_weights, len(arrays)))
        factors = unit_factors(kernels, training) * self.view_weights_
        terms = list(zip(factors.tolist(), kernels, arrays, strict=True))
        return _solve_hinge(self, training, terms, self._row_factors(training.views))

    def _row_factors(self, X: Views) -> np.ndarray | None:
        if X.is_complete:
            return None
        share = X.present @ self.view_weights_
        return X.present.T / np.sqrt(np.where(share > 0, share, 1))

    def _scores(self, X: Views) -> np.ndarray:
        if (factors := self._row_factors(X)) is None:
            return super()._scores(X)
        return self.bias_ + np.einsum("tvp,vt->tp", self._view_scores(X), factors)
