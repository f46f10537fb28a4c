"""The base of regressors: it standardises the target, so that its units change nothing."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin

from mvbench.data.indexes import in_order
from mvbench.data.labels import as_numbers
from mvbench.data.undefined import check_scores
from mvbench.data.views import Views, as_views
from mvbench.learning.base import MultiViewEstimator
from mvbench.learning.training import Training


class MultiViewRegressor(RegressorMixin, MultiViewEstimator):
    """A scikit-learn regressor of Views. A subclass writes `_fit` and `_predict`.

    Both work on `training.targets`, which have a mean of 0 and a standard deviation of 1 over the
    weighted training rows. `target_mean_` and `target_scale_` lead back to the target's units.
    """

    _task = "regression"

    def predict(self, X: Any) -> np.ndarray:
        """A number for each row, in the target's units."""
        views = as_views(X)
        values = check_scores(np.ravel(self._predict(self.validated(views))), views)
        return self.target_mean_ + self.target_scale_ * values.astype(float)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R². A Series is matched to DataFrames by its index."""
        views = as_views(X)
        weights = in_order(views.index, sample_weight, "sample_weight")
        return super().score(views, in_order(views.index, y, "the labels"), weights)

    # What a learner writes.

    def _predict(self, X: Views) -> np.ndarray:
        """The standardised target of each row."""
        raise NotImplementedError

    # What `MultiViewEstimator` asks of a task.

    def _training(self, views: Views, y: Any, weights: np.ndarray | None) -> Training:
        y = as_numbers(y, len(views))
        self.target_mean_ = float(np.average(y, weights=weights))
        variance = np.average((y - self.target_mean_) ** 2, weights=weights)
        self.target_scale_ = float(np.sqrt(variance)) if np.ptp(y) else 1.0
        # Rounded, or the round-off of other units would break a tree's ties in other ways.
        targets = np.round((y - self.target_mean_) / self.target_scale_, 10)
        return Training(views, np.zeros(len(y), int), 1, weights=weights, targets=targets)

    def _validation_targets(self, y: Any, n_rows: int) -> np.ndarray:
        return (as_numbers(y, n_rows) - self.target_mean_) / self.target_scale_
