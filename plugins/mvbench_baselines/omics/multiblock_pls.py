"""Multiblock partial least squares."""

from dataclasses import dataclass

import numpy as np

from mvbench import Matrix, Views
from mvbench.learning import Abilities, Kernel, MultiViewRegressor, Scale, Training, squared_norms
from mvbench.parameters import Count

_SPENT = 1e-12  # of the rows' length. A smaller covariance is round-off


def pls_slopes(X: Matrix, y: np.ndarray, shares: np.ndarray, components: int) -> np.ndarray:
    """The slopes of PLS for a standardised y, on rows whose `shares` sum to 1.

    Each score is made orthogonal to the earlier ones, in place of deflating X, which stays sparse.
    """
    mean, length = shares @ X, np.sqrt(shares @ squared_norms(X))
    rotations, scores = np.empty((0, X.shape[1])), np.empty((0, len(y)))
    slopes, residuals = np.zeros(X.shape[1]), y.copy()
    for _ in range(min(components, *X.shape)):
        w = (shares * residuals) @ X - (shares @ residuals) * mean
        if np.linalg.norm(w) <= _SPENT * length:
            break
        t = X @ w - mean @ w
        overlaps = scores @ (shares * t)
        w, t = w - overlaps @ rotations, t - overlaps @ scores
        spread = np.sqrt(shares @ t**2)
        w, t = w / spread, t / spread
        loading = (shares * t) @ residuals
        slopes, residuals = slopes + loading * w, residuals - loading * t
        rotations, scores = np.vstack([rotations, w]), np.vstack([scores, t])
    return slopes


@dataclass(kw_only=True, repr=False, eq=False)
class MultiblockPLS(MultiViewRegressor):
    """Partial least squares on the views side by side, each scaled to the same total variance.

        max  cov(X w, y),    |w| = 1,    X w uncorrelated with the earlier components

    The target is regressed on those components. This gives the predictions of multiblock PLS with
    deflation by the super scores.

    Parameters
    ----------
    components : how many. There are fewer if no covariance with the target is left.
    scale : `columns` standardises the columns and then gives each view a total variance of 1.
        `views` does the second step alone. The other values are as in `svm`.

    Attributes
    ----------
    coef_, intercept_ : for the rescaled columns and the standardised target.

    References
    ----------
    Westerhuis, Kourti & MacGregor (1998). Analysis of multiblock and hierarchical PCA and PLS
    models. Journal of Chemometrics.

    Examples
    --------
    >>> X = [[[0.0], [1.0], [2.0], [3.0]], [[1.0], [0.0], [1.0], [0.0]]]
    >>> MultiblockPLS(components=2).fit(X, [11, 12, 15, 16]).predict(X).round(2).tolist()
    [11.0, 12.0, 15.0, 16.0]
    """

    abilities = Abilities(sparse=True, weights=True)

    scale: Scale = "columns"
    components: Count = 3

    def _grid_order(self, training: Training) -> int:
        return self.components

    def _fit(self, training: Training) -> None:
        X, weights = training.views.concatenated(), training.weights_or_ones
        Kernel().check_range(X)
        shares = weights / weights.sum()
        self.coef_ = pls_slopes(X, np.asarray(training.targets), shares, self.components)
        self.intercept_ = -(shares @ X) @ self.coef_

    def _predict(self, X: Views) -> np.ndarray:
        return X.concatenated() @ self.coef_ + self.intercept_
