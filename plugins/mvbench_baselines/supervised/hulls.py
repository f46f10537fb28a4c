"""The nearest points of two classes' convex hulls, with a ridge. It knows only matrices.

min  (1 - ridge) (y p)'K (y p) + ridge sum_t p_t^2 / weight_t
p >= 0,   p sums to 1 within each class

Up to a factor, y p solves the hard-margin SVM on K + ridge / (1 - ridge) diag(1 / weight). Where
classes overlap and the ridge is tiny, SMO crawls on that, and a method that factorises takes over.
"""

import warnings

import numpy as np
from scipy import linalg, optimize
from sklearn.exceptions import ConvergenceWarning

from mvbench.learning import Gram

_TOL, _STEPS_PER_ROW = 1e-5, 200
_MOST_ROWS_TO_FACTORISE = 8000
_SMALLEST_RIDGE_TO_PIVOT = 1e-8
_MOST_PIVOTS = 50
_MOST_ROUNDS = 20
_SUM_WEIGHT = 100.0


def nearest_points(
    gram: Gram,
    y: np.ndarray,
    ridge: float,
    start: np.ndarray | None = None,
    weights: np.ndarray | float = 1.0,
) -> np.ndarray:
    """The optimal p, for a kernel whose diagonal is about 1. `start` is a like problem's p."""
    from mvbench_baselines.smo import solve_svm  # numba is slow to import

    members = np.column_stack([y > 0, y < 0]).astype(float)
    p = np.full(len(y), weights)
    if ridge < 1:
        added, g = ridge / (1 - ridge) / weights, None
        if start is not None and ridge:  # The best multiple of it.
            g = y * start
            g *= 2 / (g @ (gram.times(g, rough=True) + added * g))
        steps = _STEPS_PER_ROW * len(y)
        found = solve_svm(gram, y, np.inf, tol=_TOL, max_steps=steps, ridge=added, start=g)
        p = np.abs(found.g)
        if not found.converged and len(y) > _MOST_ROWS_TO_FACTORISE:
            _warn_unconverged()
        elif not found.converged:
            hessian = gram.matrix * np.outer((1 - ridge) * y, y)
            hessian.flat[:: len(y) + 1] += ridge / weights
            pivots = ridge >= _SMALLEST_RIDGE_TO_PIVOT
            exact = _by_pivoting(hessian, members) if pivots else None
            p = _by_least_squares(hessian, members) if exact is None else exact
    return p / (members @ (p @ members))


def _by_pivoting(hessian: np.ndarray, members: np.ndarray) -> np.ndarray | None:
    """Solve on a guess of the support, and move all rows that prove it wrong. None if it cycles."""
    free = np.full(len(members), True)
    for _ in range(_MOST_PIVOTS):
        at = np.flatnonzero(free)
        try:
            factor = linalg.cho_factor(hessian[at][:, at], overwrite_a=True, check_finite=False)
            solved = linalg.cho_solve(factor, members[at], check_finite=False)
            levels = np.linalg.solve(members[at].T @ solved, np.ones(2))
        except np.linalg.LinAlgError:
            return None
        p = np.zeros(len(free))
        p[at] = solved @ levels
        slopes = hessian @ p - members @ levels
        wrong = np.where(free, p < 0, slopes < -1e-10 * np.abs(levels).max())
        if not wrong.any():
            return p
        free = free ^ wrong
    return None


def _by_least_squares(hessian: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The method of multipliers on the two sums. Each round is one non-negative least squares."""
    values, vectors = np.linalg.eigh(hessian)
    kept = values > 1e-14 * max(values[-1], 0)
    root = (vectors[:, kept] * np.sqrt(values[kept] / values[-1])).T
    system = np.vstack([root, _SUM_WEIGHT * members.T])
    target = np.concatenate([np.zeros(len(root)), np.full(2, _SUM_WEIGHT)])
    p = np.ones(len(members))
    for _ in range(_MOST_ROUNDS):
        try:
            p, _ = optimize.nnls(system, target, maxiter=30 * len(p))
        except RuntimeError:
            break
        shortfall = 1 - p @ members
        if np.abs(shortfall).max() < 1e-10:
            return p
        target[-2:] += _SUM_WEIGHT * shortfall
    _warn_unconverged()
    return p


def _warn_unconverged() -> None:
    warnings.warn(
        "EasyMKL did not converge. Raise ridge, or set scale to 'columns'.",
        ConvergenceWarning,
        stacklevel=2,
    )
