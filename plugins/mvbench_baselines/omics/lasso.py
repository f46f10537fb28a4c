"""The lasso with a penalty on the disagreement of blocks of columns. It knows only matrices.

    min  sum_t shares_t [loss(y_t, b + sum_v f_vt) + agreement/2 sum_{v<w} (f_vt - f_wt)^2]
         + lasso |w|_1 + ridge/2 |w|^2,      f_v = X_v w_v, with X centred

The loss is (y - f)^2 / 2, or the logistic one for y in {0, 1}. Each step of the proximal Newton
method minimises a quadratic model, by coordinate descent, on the columns in use and on those that
most violate the optimality conditions (Yuan, Ho & Lin 2012).
"""

import warnings
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse, special
from sklearn.exceptions import ConvergenceWarning

from mvbench import Matrix

_MOST_STEPS, _MOST_HALVINGS = 200, 40
_NEW_COLUMNS = 30


@dataclass
class Lasso:
    """One target on `X`, whose column j is in block `block_of[j]`. `shares` sum to 1.

    Each `solve` starts from the last. `positive` allows no negative coefficient.
    """

    X: Matrix
    block_of: np.ndarray
    y: np.ndarray
    shares: np.ndarray
    logistic: bool = True
    positive: bool = False

    def __post_init__(self) -> None:
        self._mean, base = self.shares @ self.X, self.shares @ self.y
        self._w = np.zeros(self.X.shape[1])
        self._b = special.logit(np.clip(base, 1e-12, 1 - 1e-12)) if self.logistic else base
        self._blocks = self.block_of.max() + 1
        pull = (self.shares * (self.y - base)) @ self.X
        noise = 1e-12 * (self.shares @ abs(self.X)).max()
        self.largest = float((pull if self.positive else np.abs(pull)).max())
        """The least `lasso` at which every coefficient is zero."""
        self._is_flat = self.largest <= noise

    def solve(
        self, lasso: float, agreement: float = 0.0, ridge: float = 0.0, tol: float = 1e-5
    ) -> tuple[np.ndarray, float]:
        """w and the bias of uncentred rows, once no slope is off by `tol` times `largest`."""
        from mvbench_baselines.omics import descent  # numba is slow to import

        w, shares, V = self._w, self.shares, self._blocks
        if self._is_flat:
            return w.copy(), float(self._b)
        for _ in range(_MOST_STEPS):
            used = np.flatnonzero(w)
            f = self._by_block(self.X[:, used], used, w[used])
            scores = self._b + f.sum(axis=1)
            fitted = special.expit(scores) if self.logistic else scores
            residual = shares * (fitted - self.y)
            apart = agreement * shares[:, None] * (V * f - f.sum(axis=1, keepdims=True))
            slopes = (self.X.T @ (apart + residual[:, None]))[np.arange(len(w)), self.block_of]
            slopes += ridge * w - self._mean * residual.sum()
            idle = (-slopes if self.positive else np.abs(slopes)) - lasso
            off = np.where(w != 0, np.abs(slopes + lasso * np.sign(w)), idle) / self.largest
            if (worst := max(off.max(), abs(residual.sum()))) <= tol:
                break
            new = np.flatnonzero((w == 0) & (off > 0))
            at = np.union1d(used, new[np.argsort(-off[new])[: _NEW_COLUMNS + len(used) // 2]])
            A = self.X[:, at]
            # For any step in w the best step in b is known, which centres A by the curvatures.
            curvature = shares * (np.maximum(fitted * (1 - fitted), 1e-9) if self.logistic else 1)
            centre = curvature @ A / curvature.sum() - self._mean[at]
            slope = slopes[at] - centre * residual.sum()
            quadratic = A, at, curvature, agreement, ridge
            if lasso or self.positive:
                if sparse.issparse(self.X):
                    sweep = partial(descent.sparse_sweep, *self._scatters(*quadratic), ridge)
                else:
                    sweep = partial(descent.dense_sweep, self._hessian(*quadratic))
                aim = 0.1 * worst * self.largest
                target = descent.descend(sweep, w[at], slope, lasso, self.positive, aim)
            else:  # Coordinate descent is slow where all of many correlated columns are in use.
                target = w[at] - np.linalg.lstsq(self._hessian(*quadratic), slope)[0]
            step = target - w[at]
            shift = -residual.sum() / curvature.sum() - centre @ step
            before = self._value(f, self._b, w[at], lasso, agreement, ridge)
            change = self._by_block(A, at, step)
            for size in 0.5 ** np.arange(_MOST_HALVINGS):
                moved = f + size * change, self._b + size * shift, w[at] + size * step
                if self._value(*moved, lasso, agreement, ridge) <= before * (1 + 1e-13):
                    break
            _, self._b, w[at] = moved
        else:
            problem = "the lasso did not converge. Raise lasso, or add a ridge."
            warnings.warn(problem, ConvergenceWarning, stacklevel=2)
        return w.copy(), float(self._b - self._mean @ w)

    def _hessian(
        self, A: Matrix, at: np.ndarray, curvature: np.ndarray, agreement: float, ridge: float
    ) -> np.ndarray:
        A = A.toarray() if sparse.issparse(A) else A
        H = _scatter(A, curvature) + ridge * np.eye(len(at))
        if agreement:
            alike = self.block_of[at, None] == self.block_of[at]
            H += agreement * _scatter(A, self.shares) * (self._blocks * alike - 1)
        return H

    def _scatters(
        self, A: Matrix, at: np.ndarray, curvature: np.ndarray, agreement: float, ridge: float
    ) -> tuple[tuple[np.ndarray, ...], np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The same Hessian of sparse columns, in the parts that `sparse_sweep` takes."""
        A, ties = sparse.csc_array(A), agreement * self.shares
        weights = np.array([curvature, -ties, self._blocks * ties])
        means = np.array([curvature @ A / curvature.sum(), self._mean[at], self._mean[at]])
        diagonal = weights.sum(axis=0) @ A**2 - weights.sum(axis=1) @ means**2 + ridge
        return (A.data, A.indices, A.indptr), self.block_of[at], weights, means, diagonal

    def _by_block(self, A: Matrix, at: np.ndarray, w: np.ndarray) -> np.ndarray:
        """Each block's scores, as a column."""
        W = w[:, None] * (self.block_of[at, None] == np.arange(self._blocks))
        return A @ W - self._mean[at] @ W

    def _value(
        self, f: np.ndarray, b: float, w: np.ndarray, lasso: float, agreement: float, ridge: float
    ) -> float:
        scores = b + f.sum(axis=1)
        loss = logistic_loss(scores, self.y) if self.logistic else (scores - self.y) ** 2 / 2
        if agreement:
            loss = loss + agreement / 2 * self._blocks**2 * f.var(axis=1)
        return float(self.shares @ loss + lasso * np.abs(w).sum() + ridge / 2 * w @ w)


def logistic_loss(scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For y in {0, 1}. `np.logaddexp` takes several times as long."""
    return np.log1p(np.exp(-np.abs(scores))) + np.maximum((1 - 2 * y) * scores, 0)


def _scatter(A: np.ndarray, weights: np.ndarray) -> np.ndarray:
    A = (A - weights @ A / weights.sum()) * np.sqrt(weights)[:, None]
    return A.T @ A
