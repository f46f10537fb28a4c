"""LMVSC: multi-view subspace clustering in linear time."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mvbench import Matrix, MultiViewClusterer, Views
from mvbench.learning import Abilities
from mvbench.parameters import Count, Positive
from mvbench_clustering.embeddings import kmeans, onto_simplex

_STEPS, _TOL = 500, 1e-6


@dataclass(kw_only=True, repr=False, eq=False)
class LMVSC(MultiViewClusterer):
    """Writes each row of each view as a mixture of a few anchors, and clusters the mixtures.

        min  |x - A' z|^2 + alpha |z|^2,  for z on the simplex

    The rows of A are k-means centres of the view. k-means clusters the leading left singular
    vectors of all views' Z side by side. Time and memory are linear in the rows.

    Parameters
    ----------
    anchors : how many each view has. It is raised to `n_clusters`, and capped at the rows.
    alpha : how evenly a row is spread over the anchors. It depends on the features' scale.

    References
    ----------
    Kang, Zhou, Zhao, Shao, Han & Xu (2020). Large-scale multi-view subspace clustering in linear
    time. AAAI.

    Examples
    --------
    >>> X = [[[0, 9], [1, 8], [2, 9], [8, 1], [9, 0], [9, 2]], [[1], [2], [1], [7], [8], [9]]]
    >>> clusters = LMVSC(n_clusters=2, anchors=3).fit_predict(X)
    >>> (clusters == clusters[0]).tolist()
    [True, True, True, False, False, False]
    """

    abilities = Abilities(sparse=True)

    anchors: Count = 50
    alpha: Positive = 1.0

    def _cluster(self, X: Views) -> np.ndarray:
        Z = np.hstack([mixtures(rows, self._anchors(rows), self.alpha) for rows in X.arrays])
        self.embedding_ = np.linalg.svd(Z, full_matrices=False)[0][:, : self.n_clusters].copy()
        return kmeans(self.embedding_, self.n_clusters, self.random_state)

    def _anchors(self, rows: Matrix) -> np.ndarray:
        from sklearn.cluster import KMeans

        count = min(max(self.anchors, self.n_clusters), rows.shape[0])
        # Fewer distinct rows than anchors only repeat some anchors.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = KMeans(count, n_init=1, random_state=self.random_state).fit(rows)
        return model.cluster_centers_


def mixtures(rows: Matrix, A: np.ndarray, alpha: float) -> np.ndarray:
    """The z of all rows at once, by accelerated projected gradients."""
    G, products = A @ A.T + alpha * np.eye(len(A)), rows @ A.T
    smallest, largest = np.linalg.eigvalsh(G)[[0, -1]]
    q = np.sqrt(max(smallest, alpha) / largest)
    Z = Y = np.full(products.shape, 1 / len(A))
    for _ in range(_STEPS):
        previous, Z = Z, onto_simplex(Y - (Y @ G - products) / largest)
        if np.abs(Z - previous).max() < _TOL:
            break
        Y = Z + (1 - q) / (1 + q) * (Z - previous)
    return Z
