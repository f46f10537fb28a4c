"""The base of clusterers, and the matching of one partition's parts to another's."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin

from mvbench.data.views import Views
from mvbench.errors import Unsuitable
from mvbench.learning.base import MultiViewEstimator
from mvbench.learning.scaling import Scale
from mvbench.learning.training import Training
from mvbench.parameters import Count, Seed


@dataclass(kw_only=True, repr=False, eq=False)
class MultiViewClusterer(ClusterMixin, MultiViewEstimator):
    """A scikit-learn clusterer of Views. A subclass writes `_cluster`, and may set `embedding_`.

    Parameters
    ----------
    n_clusters : a run sets it to the number of classes, unless the suite gives it.
    scale : how each view is rescaled first, from the rows that have it.
    random_state : the seed of all that is random in the fit.

    Attributes
    ----------
    labels_ : each row's cluster.
    embedding_ : the points that were clustered, a row each, if the method makes any.
    """

    _task = "clustering"
    _scales_to_tune = ()

    n_clusters: Count = 8
    scale: Scale = "spherical"
    random_state: Seed = None

    def fit(self, X: Any, y: Any = None, unlabeled: Any = None, **more: Any) -> Self:
        """Cluster Views, or a list of matrices. `y` is ignored."""
        return super().fit(X, None, unlabeled, **more)

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        if self.n_clusters > len(X):
            raise Unsuitable(
                f"{len(X):,} rows cannot fill {self.n_clusters:,} clusters. Lower n_clusters."
            )

    # What a learner writes.

    def _cluster(self, X: Views) -> np.ndarray:
        """Each row's cluster, as a whole number."""
        raise NotImplementedError

    # What `MultiViewEstimator` asks of a task.

    def _fit(self, training: Training) -> None:
        self.labels_ = np.asarray(self._cluster(training.views))

    def _training(self, views: Views, y: Any, weights: np.ndarray | None) -> Training:
        return Training(views, np.zeros(len(views), int), 1, weights=weights)


def contingency(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How many rows each part of one partition shares with each of another, in sorted order."""
    rows, columns = (np.unique(each, return_inverse=True)[1] for each in (first, second))
    shape = rows.max() + 1, columns.max() + 1
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)


def matched_rows(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A mask of the rows on which two partitions agree, under the best one-to-one matching."""
    from scipy.optimize import linear_sum_assignment

    table = contingency(first, second)
    partner = np.full(len(table), -1)
    ours, theirs = linear_sum_assignment(table, maximize=True)
    partner[ours] = theirs
    rows, columns = (np.unique(each, return_inverse=True)[1] for each in (first, second))
    return np.asarray(partner[rows] == columns)
