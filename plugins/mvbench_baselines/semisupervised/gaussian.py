"""The default base learner for real values. Unlike scikit-learn's, it takes soft labels."""

from typing import Self

import numpy as np
from scipy import linalg, sparse
from sklearn.base import BaseEstimator, ClassifierMixin

from mvbench import Matrix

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

    def fit_soft(self, X: Matrix, memberships: np.ndarray) -> Self:
        """Fit to each row's weight in each class, shape (rows, classes)."""
        full = X.shape[1] <= _WIDEST_FULL_COVARIANCE
        weights, counts = memberships.sum(axis=1), memberships.sum(axis=0)
        n = counts.sum()
        origin = np.zeros(X.shape[1])
        if full or not sparse.issparse(X):
            X = X.toarray() if sparse.issparse(X) else X
            origin = X[0]  # Keeps a large offset out of the squares, and zeroes constant columns.
            X = X - origin
        centre, squares = weights @ X / n, weights @ (X * X) / n
        variance = squares - centre**2
        varies = variance > 1e-12 * squares
        scale = varies / np.sqrt(np.where(varies, variance, 1))
        means = ((X.T @ memberships).T / counts[:, None] - centre) * scale
        within = np.maximum(varies - counts @ means**2 / n, 0)
        d = max(1, varies.sum())
        floor = d * max(within.sum() / d, _LEAST_VARIANCE)
        if full:
            Z = (X - centre) * scale * np.sqrt(weights)[:, None]
            scatter = Z.T @ Z - (means.T * counts) @ means + floor * np.eye(len(scale))
            slopes = linalg.cho_solve(linalg.cho_factor(scatter), means.T).T * (n + d)
        else:
            slopes = means / (n * within + floor) * (n + d)
        self.classes_ = np.arange(len(counts))
        self.coef_ = slopes * scale
        self.intercept_ = (
            np.log(counts / n) - (slopes * means).sum(axis=1) / 2 - self.coef_ @ (origin + centre)
        )
        return self

    def predict_joint_log_proba(self, X: Matrix) -> np.ndarray:
        """log P(x, y) for each class, up to a term that all classes share."""
        return X @ self.coef_.T + self.intercept_
