"""The default base learner for real values. Unlike scikit-learn's, it takes soft labels."""

from typing import Self

import numpy as np
from scipy import linalg, sparse
from sklearn.base import BaseEstimator, ClassifierMixin

from mvbench import Matrix
from mvbench.learning import FitCache
from mvbench_baselines.semisupervised.coupling import with_ridge

_WIDEST_FULL_COVARIANCE = 1000
_LEAST_VARIANCE = 1e-3


class GaussianDiscriminant(ClassifierMixin, BaseEstimator):
    """Linear discriminant analysis: Gaussian classes that share one shrunken covariance.

    With the d varying columns standardised, n the rows' total weight and S the within-class
    covariance, the covariance is (n S + d mean(diag S) I) / (n + d). Beyond 1000 columns only the
    diagonal of S is kept. No column's unit matters, and one row a class is enough.
    """

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        """Fit to the class numbers 0, 1, ..."""
        return self.fit_soft(X, np.eye(y.max() + 1)[y])

    def fit_soft(self, X: Matrix, memberships: np.ndarray, cache: FitCache | None = None) -> Self:
        """Fit to each row's weight in each class, shape (rows, classes).

        Fits that share a `cache` must have the same X, and the same total weight in each row.
        """
        data = (cache or FitCache()).get("moments", None, lambda: _Moments(X, memberships.sum(1)))
        counts = memberships.sum(axis=0)
        n, varies = counts.sum(), data.scale > 0
        means = (memberships.T @ data.X / counts[:, None] - data.centre) * data.scale
        within = np.maximum(varies - counts @ means**2 / n, 0)
        d = max(1, varies.sum())
        floor = d * max(within.sum() / d, _LEAST_VARIANCE)
        if data.full:
            # Woodbury's identity takes the scatter between classes off the total.
            total = data.solve(floor, means, memberships / counts)
            slopes = np.linalg.inv(np.eye(len(counts)) - total @ means.T * counts) @ total * (n + d)
        else:
            slopes = means / (n * within + floor) * (n + d)
        self.classes_ = np.arange(len(counts))
        self.coef_ = slopes * data.scale
        self.intercept_ = (
            np.log(counts / n) - (slopes * means).sum(axis=1) / 2 - self.coef_ @ data.mean
        )
        return self

    def predict_joint_log_proba(self, X: Matrix) -> np.ndarray:
        """log P(x, y) for each class, up to a term that all classes share."""
        return X @ self.coef_.T + self.intercept_


class _Moments:
    """What a fit needs of the rows, whatever their classes. Z is X, standardised and weighted."""

    def __init__(self, X: Matrix, weights: np.ndarray) -> None:
        self.full, origin = X.shape[1] <= _WIDEST_FULL_COVARIANCE, np.zeros(X.shape[1])
        if self.full or not sparse.issparse(X):
            X = X.toarray() if sparse.issparse(X) else X
            origin = X[0]  # Keeps a large offset out of the squares, and zeroes constant columns.
            X = X - origin
        self.X, self.centre = X, weights @ X / weights.sum()
        self.mean, squares = origin + self.centre, weights @ (X * X) / weights.sum()
        variance = squares - self.centre**2
        varies = variance > 1e-12 * squares
        self.scale = varies / np.sqrt(np.where(varies, variance, 1))
        if self.full:
            self._roots = np.sqrt(weights)[:, None]
            Z = X - self.centre
            Z *= self.scale
            Z *= self._roots
            self._wide: np.ndarray | None = Z if len(Z) < Z.shape[1] else None
            self._gram = Z.T @ Z if self._wide is None else Z @ Z.T

    def solve(self, floor: float, means: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """means @ inv(Z'Z + floor I), where each mean weighs the rows by a column of `shares`."""
        gram = with_ridge(self._gram, floor)  # Z'Z, or ZZ' if that is smaller.
        factor = linalg.cho_factor(gram.T, lower=True, overwrite_a=True)
        if self._wide is None:
            return linalg.cho_solve(factor, means.T, check_finite=False).T
        by_row = shares / np.where(self._roots > 0, self._roots, 1)
        return linalg.cho_solve(factor, by_row, check_finite=False).T @ self._wide
