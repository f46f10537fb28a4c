"""Ridge logistic regressions of one target on many subsets of the rows. It knows only matrices.

    min  sum_t mask_t loss(y_t, x_t'w + b) + ridge/2 |w|^2,    for each column of the masks

Subsets that share most of their rows have nearly one Hessian, so a single factorisation
preconditions the Newton steps of them all, and those that follow while it serves.
"""

import warnings
from collections.abc import Iterable, Iterator

import numpy as np
from scipy import linalg
from sklearn.exceptions import ConvergenceWarning

from mvbench_baselines.omics.lasso import logistic_loss

_TOL = 1e-7  # of the Newton decrement, relative to the objective
_MOST_STEPS, _MOST_CG_STEPS, _MOST_HALVINGS = 100, 50, 30
# A factorisation costs about as much as features / (_STEP_COST * masks) conjugate gradient steps.
_STEP_COST = 8
# Keeps the bias finite in a subset that lacks a class.
_RIDGE_OF_BIAS = 1e-4


def ridge_path(
    X: np.ndarray, y: np.ndarray, masks: np.ndarray, ridges: Iterable[float]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each ridge in turn: w with b as its last row, and all rows' scores; a column per mask."""
    X, y = np.c_[X, np.ones(len(X))], y[:, None]
    W, scores = np.zeros((X.shape[1], masks.shape[1])), np.zeros(masks.shape)
    loss = _dot(masks, logistic_loss(scores, y))
    newton = _NewtonSteps(X)
    for ridge in ridges:
        R = np.append(np.full(len(W) - 1, ridge), _RIDGE_OF_BIAS)[:, None]
        for _ in range(_MOST_STEPS):
            P = 0.5 + 0.5 * np.tanh(scores / 2)
            gradient, value = X.T @ (masks * (P - y)) + R * W, loss + _dot(R * W, W) / 2
            step = newton(masks * P * (1 - P), R, gradient)
            change, size = X @ step, np.ones(len(value))
            for _ in range(_MOST_HALVINGS):
                moved, new = W + size * step, scores + size * change
                loss = _dot(masks, logistic_loss(new, y))
                if not (worse := loss + _dot(R * moved, moved) / 2 > value * (1 + 1e-12)).any():
                    break
                size[worse] /= 2
            W, scores = moved, new
            # The step just taken squares the decrement.
            if (-_dot(gradient, step) <= _TOL**0.5 * value).all():
                break
        else:
            problem = "ridge logistic regression did not converge. Scale the features."
            warnings.warn(problem, ConvergenceWarning, stacklevel=2)
        yield W, scores


class _NewtonSteps:
    """Conjugate gradients on each column, preconditioned by the mean of their Hessians.

    That is factorised again once the steps since the last time have cost as much. A step need only
    be roughly right, so the products are in single precision, on columns of length 1.
    """

    def __init__(self, X: np.ndarray) -> None:
        lengths = np.linalg.norm(X, axis=0)
        self._lengths = np.where(lengths > 0, lengths, 1)[:, None]
        self._X, self._steps_left = (X / self._lengths.T).astype(np.float32), 0.0

    def __call__(self, curvatures: np.ndarray, R: np.ndarray, gradient: np.ndarray) -> np.ndarray:
        X, R, gradient = self._X, R / self._lengths**2, gradient / self._lengths
        if self._steps_left <= 0:
            root = X * np.sqrt(curvatures.mean(axis=1))[:, None]
            H = root.T @ root
            H[np.diag_indices_from(H)] += R[:, 0]
            factor = linalg.cholesky(H.T, overwrite_a=True, check_finite=False)
            self._factor = factor.astype(np.float32), False
            self._steps_left = X.shape[1] / (_STEP_COST * gradient.shape[1])
        curvatures, R, gradient = (each.astype(np.float32) for each in (curvatures, R, gradient))
        step, residual = np.zeros_like(gradient), -gradient
        size = _dot(residual, direction := self._preconditioned(residual))
        enough, tiny = 1e-2 * size + 1e-20, np.finfo(np.float32).tiny
        for _ in range(_MOST_CG_STEPS):
            self._steps_left -= 1
            product = X.T @ (curvatures * (X @ direction)) + R * direction
            length = size / (_dot(direction, product) + tiny)
            step, residual = step + length * direction, residual - length * product
            scaled = self._preconditioned(residual)
            last, size = size, _dot(residual, scaled)
            if (size <= enough).all():
                break
            direction = scaled + size / (last + tiny) * direction
        return step / self._lengths

    def _preconditioned(self, residual: np.ndarray) -> np.ndarray:
        return linalg.cho_solve(self._factor, residual, check_finite=False)


def _dot(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return np.einsum("tk,tk->k", A, B)
