"""Multiple kernel learning by centred alignment with the labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize

from mvbench import Matrix
from mvbench.learning import Kernel, Training
from mvbench.parameters import CountOrNone, Flag, Positive
from mvbench_baselines.hinge import solve_hinge
from mvbench_baselines.supervised.machines import KernelMachine, summed_gram, unit_factors

_ENTRIES = 500_000  # of one kernel that are held at a time


def aligned_weights(kernels: list[Kernel], training: Training) -> np.ndarray:
    """theta. The centred kernels are made a band of rows at a time."""
    arrays, n = training.views.arrays, len(training.views)
    weights = training.weights_or_ones
    shares, Y = weights / weights.sum(), training.one_hot
    means = [kernel.expand(A, A, shares) for kernel, A in zip(kernels, arrays, strict=True)]
    factors, roots = [*unit_factors(kernels, training), 1.0], np.sqrt(shares)
    products, step = np.zeros((len(factors), len(factors))), _ENTRIES // n + 1
    for band in (slice(top, top + step) for top in range(0, n, step)):
        parts = zip(kernels, arrays, means, strict=True)
        K = [k(A[band], A) - m - (m[band, None] - shares @ m) for k, A, m in parts]
        weighted = np.array([*K, Y[band] @ Y.T]) * np.outer(roots[band], roots)
        flat = weighted.reshape(len(weighted), -1)
        products += flat @ flat.T
    # theta'M theta - 2 a'theta is a squared distance from YY', so a root gives least squares.
    values, vectors = np.linalg.eigh(products * np.outer(factors, factors))
    root = (vectors * np.sqrt(np.maximum(values, 0))).T
    varies = products.diagonal()[:-1] * np.square(factors[:-1]) > 1e-24
    theta = optimize.nnls(root[:, :-1] * varies, root[:, -1])[0]
    return theta / theta.sum() if theta.any() else np.full(len(theta), 1 / len(theta))


@dataclass(kw_only=True, repr=False, eq=False)
class AlignmentMKL(KernelMachine):
    """An SVM on the sum of the views' kernels that is best aligned with the labels.

        min  theta'M theta - 2 a'theta,   theta >= 0,     M_vw = <K_v, K_w>,   a_v = <K_v, YY'>

    Y is one-hot. Each kernel is divided by the mean of its diagonal, and centred for M and a. The
    SVM then takes sum_v theta_v K_v, with theta scaled to sum to 1 where the paper has length 1.
    More than two classes are taken one against the rest.

    Parameters
    ----------
    c, scale, tol, max_iter, bias, class_weight : as in `svm`.
    kernel, gamma, degree, coef0 : as in scikit-learn's SVC, or a list with one value per view.
    landmarks, cache_size : as in `svm`.

    Attributes
    ----------
    view_weights_ : theta, which is also the diagnostic `view_weights`.

    References
    ----------
    Cortes, Mohri & Rostamizadeh (2012). Algorithms for learning kernels based on centered
    alignment. JMLR.

    Examples
    --------
    >>> X = [[[-1.0], [-1.0], [1.0], [1.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> AlignmentMKL().fit(X, ["no", "no", "yes", "yes"]).view_weights_.round(2).tolist()
    [1.0, 0.0]
    """

    c: Positive = 1.0
    tol: Positive = 1e-4
    max_iter: CountOrNone = None
    bias: Flag = True

    def _grid_order(self, training: Training) -> tuple[Any, ...]:
        return *super()._grid_order(training), self.bias, self.c

    def _solve(
        self, training: Training, kernels: list[Kernel], arrays: list[Matrix]
    ) -> tuple[np.ndarray, np.ndarray]:
        theta = training.cache.get("theta", kernels, lambda: aligned_weights(kernels, training))
        factors = theta * unit_factors(kernels, training)
        gram = training.cache.get(
            "gram", kernels, lambda: summed_gram(self, kernels, arrays, factors)
        )
        g, bias = solve_hinge(self, training, gram)
        self.view_weights_, self.diagnostics_ = theta, {"view_weights": theta}
        return factors[:, None, None] * g, bias
