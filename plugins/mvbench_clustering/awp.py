"""AWP: adaptively weighted Procrustes."""

from dataclasses import dataclass

import numpy as np

from mvbench import MultiViewClusterer, Views
from mvbench.learning import Abilities
from mvbench.parameters import Count
from mvbench_clustering.affinities import graph
from mvbench_clustering.embeddings import kmeans, polar, spectral_vectors, unit


@dataclass(kw_only=True, repr=False, eq=False)
class AWP(MultiViewClusterer):
    """The partition that is nearest to a rotation of every view's spectral embedding.

        min  sum_v |Y - F_v R_v|,  for one-hot Y and orthogonal R_v

    F_v holds the leading eigenvectors of the view's graph, as in `spectral`. The norms are not
    squared, so a view weighs as the inverse of its residual. Y starts from k-means. The authors'
    code starts from R_v = I, which depends on the signs of the eigenvectors.

    Parameters
    ----------
    neighbors : how many neighbours a row has in each view.
    rounds : the most updates of Y. It stops when Y is unchanged.

    References
    ----------
    Nie, Tian & Li (2018). Multiview clustering via adaptively weighted Procrustes. KDD.

    Examples
    --------
    >>> X = [[[0, 9], [1, 8], [2, 9], [8, 1], [9, 0], [9, 2]], [[1], [2], [1], [7], [8], [9]]]
    >>> clusters = AWP(n_clusters=2, neighbors=2).fit_predict(X)
    >>> (clusters == clusters[0]).tolist()
    [True, True, True, False, False, False]
    """

    abilities = Abilities(sparse=True)

    neighbors: Count = 10
    rounds: Count = 100

    def _cluster(self, X: Views) -> np.ndarray:
        k, seed = self.n_clusters, self.random_state
        F = [spectral_vectors(graph(A, self.neighbors, seed), k, seed) for A in X.arrays]
        clusters, objective = kmeans(unit(np.hstack(F)), k, seed), []
        for _ in range(self.rounds):
            Y = np.eye(k)[clusters]
            rotated = np.array([F_v @ polar(F_v.T @ Y) for F_v in F])
            residuals = np.linalg.norm(Y - rotated, axis=(1, 2))
            objective.append(residuals.sum())
            weights = 1 / np.maximum(residuals, 1e-12)
            self.embedding_ = np.average(rotated, axis=0, weights=weights)
            previous, clusters = clusters, self.embedding_.argmax(axis=1)
            if np.array_equal(clusters, previous):
                break
        self.diagnostics_ = {"view_weights": weights / weights.sum(), "objective": objective}
        empty = k - len(np.unique(clusters))
        self.defect_ = f"AWP left {empty} of its {k} clusters empty." if empty else ""
        return clusters
