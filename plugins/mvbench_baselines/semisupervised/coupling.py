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
        return [_solve(_cholesky(A), b) for A, b in zip(own, right, strict=True)]
    scaled = [np.sqrt(agreement) * U for U in unlabeled]
    blocks = [A + len(own) * (U.T @ U) for A, U in zip(own, scaled, strict=True)]
    if sum(widths) <= n_unlabeled:
        joined = np.hstack(scaled)
        w = _solve(_cholesky(linalg.block_diag(*blocks) - joined.T @ joined), np.vstack(right))
        return np.split(w, np.cumsum(widths)[:-1])
    # Woodbury's identity, in the coordinates where each block is the identity.
    factors = list(map(_cholesky, blocks))
    links = [_forward(L, U.T) for L, U in zip(factors, scaled, strict=True)]
    alone = list(map(_forward, factors, right))
    capacitance = np.eye(n_unlabeled) - sum(C.T @ C for C in links)
    pull = _solve(_cholesky(capacitance), np.vstack(links).T @ np.vstack(alone))
    return [
        linalg.solve_triangular(L, z + C @ pull, lower=True, trans="T")
        for L, z, C in zip(factors, alone, links, strict=True)
    ]


def warn_of_round_off() -> None:
    """Say that the solution found may not be the optimum."""
    warnings.warn(
        "co-regularisation did not converge: the features are so large that ridge is lost in "
        "round-off. Scale the features, or raise ridge.",
        ConvergenceWarning,
        stacklevel=2,
    )


def _cholesky(A: np.ndarray) -> np.ndarray:
    """The lower factor of a matrix that only round-off keeps from being positive definite."""
    try:
        return linalg.cholesky(A, lower=True)
    except linalg.LinAlgError:
        warn_of_round_off()
    values, vectors = linalg.eigh(A)
    floor = 1e-12 * max(np.abs(values).max(), 1)
    return linalg.cholesky((vectors * np.maximum(values, floor)) @ vectors.T, lower=True)


def _forward(L: np.ndarray, b: np.ndarray) -> np.ndarray:
    return linalg.solve_triangular(L, b, lower=True)


def _solve(L: np.ndarray, b: np.ndarray) -> np.ndarray:
    return linalg.cho_solve((L, True), b)
