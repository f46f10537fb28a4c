"""The clusterers that a multi-view method has to beat."""

from dataclasses import dataclass

import numpy as np

from mvbench import MultiViewClusterer, Views
from mvbench.learning import Abilities


@dataclass(kw_only=True, repr=False, eq=False)
class RandomClusters(MultiViewClusterer):
    """A control that deals the rows at random into clusters of equal size. It marks chance.

    Examples
    --------
    >>> np.bincount(RandomClusters(n_clusters=2).fit_predict(np.eye(6))).tolist()
    [3, 3]
    """

    abilities = Abilities(sparse=True, missing=True, missing_views=True)

    def _cluster(self, X: Views) -> np.ndarray:
        return np.random.default_rng(self.random_state).permutation(len(X)) % self.n_clusters
