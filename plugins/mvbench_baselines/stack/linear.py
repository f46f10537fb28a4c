"""Linear ridge regression that chooses its ridge by its left-out error, from one decomposition."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from mvbench.learning import squared_norms
from mvbench_baselines.stack.left_out import Targets, scores_from_hat

# Multiples of the rows' mean squared norm. A tie goes to the first.
RELATIVE_RIDGES = (10, 1, 0.1, 0.01, 1e-3, 1e-4)
_LEAST_RIDGE = 1e-10  # of the largest eigenvalue, so that no leverage rounds to 1


@dataclass(frozen=True, eq=False)
class LinearFit:
    """f(x) = x @ slopes + bias."""

    slopes: np.ndarray
    bias: np.ndarray
    left_out: np.ndarray


def fit_linear(A: np.ndarray, targets: Targets) -> LinearFit:
    """Solves  min sum_t w_t |Y_t - f(x_t)|^2 + ridge (|slopes|^2 + |bias|^2)  for centred rows."""
    # Without a bias, a wide view leaks: a centred row is minus the sum of the others, and so is its
    # target, which a fit to the others then gives exactly.
    design = targets.roots * np.column_stack([A, np.ones(len(A))])
    values, scores = _principal_scores(design)
    size = np.average(squared_norms(A), weights=targets.weights)
    ridges = np.maximum(size * np.array(RELATIVE_RIDGES), _LEAST_RIDGE * values[-1])
    left_out = [scores_from_hat(scores / np.sqrt(values + ridge), targets) for ridge in ridges]
    errors = [targets.weights @ squared_norms(each - targets.values) for each in left_out]
    best = int(np.argmin(errors))
    Y, ridge = targets.roots * targets.values, float(ridges[best])
    residuals = Y - (scores / (values + ridge)) @ (scores.T @ Y)
    coefficients = design.T @ residuals / ridge
    return LinearFit(coefficients[:-1], coefficients[-1], left_out[best])


def _principal_scores(A: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """S^2, ascending, and U S, for A = U S V'. The smaller Gram matrix is faster than an SVD."""
    is_tall = A.shape[0] > A.shape[1]
    gram = A.T @ A if is_tall else A @ A.T
    values, vectors = linalg.eigh(gram, overwrite_a=True, check_finite=False, driver="evd")
    values = np.maximum(values, 0)
    return values, A @ vectors if is_tall else vectors * np.sqrt(values)
