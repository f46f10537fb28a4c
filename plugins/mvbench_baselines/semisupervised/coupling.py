"""The linear system of co-regularisation, solved once for all classes.

For weights w_v, and U_v a view's features on the unlabelled rows, the disagreement is

    sum_{v<o} |U_v w_v - U_o w_o|^2  =  V sum_v |U_v w_v|^2 - |sum_v U_v w_v|^2

The first term keeps the views apart, and the rank of the second is at most the number of those
rows. So no matrix to factorise is larger than one view's features or than that number.
"""

import warnings

import numpy as np
from scipy import linalg
from sklearn.exceptions import ConvergenceWarning


def solve_coupled(
    own: list[np.ndarray], unlabeled: list[np.ndarray], agreement: float, right: list[np.ndarray]
) -> list[np.ndarray]:
    """The w_v that minimise sum_v (w_v' own_v w_v - 2 right_v' w_v) + agreement * disagreement.

    Each column of `right` is a problem of its own.
    """
    n_unlabeled, widths = len(unlabeled[0]), list(map(len, own))
    if not (agreement and n_unlabeled):
        return [_solve(cholesky(A), b) for A, b in zip(own, right, strict=True)]
    scaled = [np.sqrt(agreement) * U for U in unlabeled]
    blocks = [A + len(own) * (U.T @ U) for A, U in zip(own, scaled, strict=True)]
    if sum(widths) <= n_unlabeled:
        joined = np.hstack(scaled)
        w = _solve(cholesky(linalg.block_diag(*blocks) - joined.T @ joined), np.vstack(right))
        return np.split(w, np.cumsum(widths)[:-1])
    # Woodbury's identity, in the coordinates where each block is the identity.
    factors = list(map(cholesky, blocks))
    links = [forward(L, U.T) for L, U in zip(factors, scaled, strict=True)]
    alone = list(map(forward, factors, right))
    capacitance = np.eye(n_unlabeled) - sum(C.T @ C for C in links)
    pull = _solve(cholesky(capacitance), np.vstack(links).T @ np.vstack(alone))
    return [backward(L, z + C @ pull) for L, z, C in zip(factors, alone, links, strict=True)]


def agreeing(
    covariances: list[np.ndarray], alone: list[np.ndarray], agreement: float
) -> list[np.ndarray]:
    """The b_v that minimise sum_v b_v' C_v b_v + agreement * disagreement: the kernel form.

    View v's scores on the unlabelled rows are alone_v + C_v b_v, with a column for each problem.
    With B_v = (C_v + I / (agreement V))^-1, b_v = B_v (mean - alone_v), and these sum to zero.
    """
    if not (agreement and len(alone[0])):
        return list(map(np.zeros_like, alone))
    if len(alone) == 2:  # One factorisation, and no inverse.
        pull = _solve(cholesky(np.add(*covariances), 1 / agreement), alone[1] - alone[0])
        return [pull, -pull]
    inverses = [_inverse(cholesky(C, 1 / (agreement * len(alone)))) for C in covariances]
    own = list(map(np.matmul, inverses, alone))
    mean = _solve(cholesky(np.sum(inverses, axis=0)), np.sum(own, axis=0))
    return [B @ mean - each for B, each in zip(inverses, own, strict=True)]


def with_ridge(A: np.ndarray, ridge: float) -> np.ndarray:
    """A + ridge I."""
    A = A.copy()
    A.flat[:: len(A) + 1] += ridge
    return A


def warn_of_round_off() -> None:
    """Say that the solution found may not be the optimum."""
    warnings.warn(
        "co-regularisation did not converge: the features are so large that ridge is lost in "
        "round-off. Scale the features, or raise ridge.",
        ConvergenceWarning,
        stacklevel=2,
    )


def cholesky(A: np.ndarray, ridge: float = 0.0) -> np.ndarray:
    """The lower factor of A + ridge I, which only round-off keeps from being positive definite."""
    factor, failed = linalg.lapack.dpotrf(with_ridge(A, ridge).T, lower=True, overwrite_a=True)
    if not failed:
        return factor
    warn_of_round_off()
    values, vectors = linalg.eigh(with_ridge(A, ridge))
    floor = 1e-12 * max(np.abs(values).max(), 1)
    return linalg.cholesky((vectors * np.maximum(values, floor)) @ vectors.T, lower=True)


def forward(L: np.ndarray, b: np.ndarray) -> np.ndarray:
    """L^-1 b."""
    return linalg.solve_triangular(L, b, lower=True, check_finite=False)


def backward(L: np.ndarray, b: np.ndarray) -> np.ndarray:
    """L'^-1 b."""
    return linalg.solve_triangular(L, b, lower=True, trans="T", check_finite=False)


def _inverse(L: np.ndarray) -> np.ndarray:
    lower = linalg.lapack.dpotri(L, lower=True, overwrite_c=True)[0]
    both = lower + lower.T
    both.flat[:: len(L) + 1] /= 2
    return both


def _solve(L: np.ndarray, b: np.ndarray) -> np.ndarray:
    return linalg.cho_solve((L, True), b, check_finite=False)
