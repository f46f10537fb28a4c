"""Kernel ridge regression on the mean of the views' centred kernels."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from mvbench import InputError, Views
from mvbench.learning import Gram, LinearGram, Training, ViewFunction, kernels_for
from mvbench.parameters import Positive, ViewWeights
from mvbench_baselines.supervised.machines import KernelRegressor
from mvbench_baselines.supervised.svm import MeanKernel


@dataclass(kw_only=True, repr=False, eq=False)
class MeanKernelRidge(KernelRegressor, MeanKernel):
    """Kernel ridge regression on the mean of the views' kernels.

        min  sum_t (y_t - w.phi(x_t) - b)^2 + ridge |w|^2,   k = sum_v a_v k_v / m_v

    The kernel is that of `mean-kernel-svm`, but each view's phi is centred on the training rows
    that have the view. So an absent view shifts no prediction.

    Parameters
    ----------
    ridge : the weight of the penalty.
    view_weights : the a_v, up to a common factor.
    scale : as in `svm`.
    kernel, gamma, degree, coef0 : as in scikit-learn's SVR, or a list with one value per view.
    landmarks, cache_size : as in `svm`.

    References
    ----------
    Saunders, Gammerman & Vovk (1998). Ridge regression learning algorithm in dual variables. ICML.

    Examples
    --------
    >>> X = Views([[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]])
    >>> MeanKernelRidge(ridge=1e-4).fit(X, [4, 1, 1, 4]).predict(X).round(1).tolist()
    [4.0, 1.0, 1.0, 4.0]
    """

    ridge: Positive = 0.3
    view_weights: ViewWeights = 1.0

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return 3 * (super().memory_needed(X, n_unlabeled) or 8.0 * len(X) ** 2)

    def _fit(self, training: Training) -> None:
        X, weights = training.views, training.weights_or_ones
        kernels = kernels_for(self, X, training.weights)
        gram, factors = self._mean_gram(training, kernels, X.arrays)
        by_row = self._row_factors(X)
        R = np.ones(X.present.shape) if by_row is None else by_row.T
        shares = X.present * weights[:, None] / (weights @ X.present)

        def function(v: int, g: np.ndarray, bias: float) -> ViewFunction:
            coefficients = factors[v] * g[:, None]
            return ViewFunction.of(kernels[v], X.arrays[v], coefficients, np.array([bias]))

        def products_with_mean() -> np.ndarray:
            """Each row's inner product with the mean of phi, by view."""
            return np.hstack([function(v, shares[:, v], 0)(A) for v, A in enumerate(X.arrays)])

        means = training.cache.get("means", (kernels, factors.tolist()), products_with_mean)
        try:
            g, offsets, self.bias_ = _centred_solve(
                gram, self.ridge / weights, training.outcomes, R, means, (shares * means).sum(0)
            )
        except linalg.LinAlgError:
            problem = f"ridge {self.ridge:g} is lost in the kernel's round-off. Raise it."
            raise InputError(problem) from None
        centred = R * g[:, None] - shares * (g @ R)
        self.functions_ = [function(v, centred[:, v], offsets[v]) for v in range(X.n_views)]


def _centred_solve(
    gram: Gram,
    ridges: np.ndarray,
    y: np.ndarray,
    R: np.ndarray,
    means: np.ndarray,
    squares: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """g, each view's offset, and b in (K_c + diag(ridges)) g + b = y, where the g sum to zero.

    Centring gives K_c = K - U R' - R U' + R diag(squares) R', with U = R * means and the rows'
    factors R. That change has a low rank, so K_c is never formed.
    """
    V, eye = R.shape[1], np.eye(R.shape[1])
    border = np.c_[R * means, R, np.ones(len(y))]
    corner = linalg.block_diag(np.block([[np.diag(squares), eye], [eye, 0 * eye]]), 0)
    solved = _ridge_solve(gram, ridges, np.c_[y, border])
    of_y, of_border = solved[:, 0], solved[:, 1:]
    terms = np.linalg.solve(border.T @ of_border - corner, border.T @ of_y)
    return of_y - of_border @ terms, terms[V:-1], terms[-1:]


def _ridge_solve(gram: Gram, ridges: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """(K + diag(ridges))^-1 targets. For K = Z Z' with few columns in Z, by Woodbury's identity."""
    if isinstance(gram, LinearGram) and gram.rank_bound < len(ridges):
        Z, scaled = gram.features, sparse.diags_array(1 / ridges) @ gram.features
        inner = Z.T @ scaled + np.eye(Z.shape[1])
        return targets / ridges[:, None] - scaled @ np.linalg.solve(inner, scaled.T @ targets)
    system = gram.matrix.copy()
    system[np.diag_indices_from(system)] += ridges
    return linalg.cho_solve(
        linalg.cho_factor(system.T, overwrite_a=True, check_finite=False), targets
    )
