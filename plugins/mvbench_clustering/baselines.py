"""The clusterers that a multi-view method has to beat."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn import config_context

from mvbench import Matrix, MultiViewClusterer, Views
from mvbench.learning import Abilities
from mvbench.parameters import Count
from mvbench_clustering.affinities import CHUNK_MEGABYTES, graph, kernel, square_bytes
from mvbench_clustering.embeddings import kmeans, spectral_vectors, unit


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


@dataclass(kw_only=True, repr=False, eq=False)
class ConcatenatedKMeans(MultiViewClusterer):
    """k-means on the concatenated views: the lowest inertia of ten k-means++ starts.

    Examples
    --------
    >>> X = [[[0, 9], [1, 8], [2, 9], [8, 1], [9, 0], [9, 2]], [[1], [2], [1], [7], [8], [9]]]
    >>> clusters = ConcatenatedKMeans(n_clusters=2).fit_predict(X)
    >>> (clusters == clusters[0]).tolist()
    [True, True, True, False, False, False]
    """

    abilities = Abilities(sparse=True)

    def _cluster(self, X: Views) -> np.ndarray:
        return kmeans(X.concatenated(), self.n_clusters, self.random_state)


@dataclass(kw_only=True, repr=False, eq=False)
class ConcatenatedSpectral(MultiViewClusterer):
    """Spectral clustering on a graph of neighbours in the concatenated views.

    With a row's squared distances to the others in order, d_1 <= d_2 <= ..., its m nearest get

        s_j = (d_(m+1) - d_j) / sum_(h<=m) (d_(m+1) - d_h)

    The graph is W = (S + S') / 2, with row sums D. k-means clusters the rows of the leading
    eigenvectors of N(W) = D^(-1/2) W D^(-1/2), each brought to length 1.

    Parameters
    ----------
    neighbors : m. Equally near rows are taken in an order that `random_state` draws.

    Examples
    --------
    >>> X = [[[0, 9], [1, 8], [2, 9], [8, 1], [9, 0], [9, 2]], [[1], [2], [1], [7], [8], [9]]]
    >>> clusters = ConcatenatedSpectral(n_clusters=2, neighbors=2).fit_predict(X)
    >>> (clusters == clusters[0]).tolist()
    [True, True, True, False, False, False]
    """

    abilities = Abilities(sparse=True)

    neighbors: Count = 10

    def _cluster(self, X: Views) -> np.ndarray:
        k, seed = self.n_clusters, self.random_state
        W = graph(X.concatenated(), self.neighbors, seed)
        self.embedding_ = unit(spectral_vectors(W, k, seed))
        return kmeans(self.embedding_, k, seed)


@dataclass(kw_only=True, repr=False, eq=False)
class MeanGraph(MultiViewClusterer):
    """Spectral clustering on the mean of the views' graphs of neighbours.

    Each graph is that of `spectral`, on the rows that have the view. A pair of rows is averaged
    over the views that hold both.

    Parameters
    ----------
    neighbors : how many neighbours a row has in each view.

    Examples
    --------
    >>> X = [[[0, 9], [1, 8], [2, 9], [8, 1], [9, 0], [9, 2]], [[1], [2], [1], [7], [8], [9]]]
    >>> clusters = MeanGraph(n_clusters=2, neighbors=2).fit_predict(X)
    >>> (clusters == clusters[0]).tolist()
    [True, True, True, False, False, False]
    """

    abilities = Abilities(sparse=True, missing_views=True)

    neighbors: Count = 10

    def _cluster(self, X: Views) -> np.ndarray:
        k, seed, present = self.n_clusters, self.random_state, X.present
        total = sparse.csr_array((len(X), len(X)))
        for view in range(X.n_views):
            rows = np.flatnonzero(present[:, view])
            W = graph(X.present_rows(view), self.neighbors, seed).tocoo()
            total += sparse.csr_array((W.data, (rows[W.row], rows[W.col])), shape=total.shape)
        mean = total.tocoo()
        mean.data /= (present[mean.row] & present[mean.col]).sum(axis=1)
        self.embedding_ = unit(spectral_vectors(mean, k, seed))
        return kmeans(self.embedding_, k, seed)


@dataclass(kw_only=True, repr=False, eq=False)
class MeanKernel(MultiViewClusterer):
    """Spectral clustering on the mean of the views' kernels.

    A view's kernel is exp(-|x - z|^2 / 2 sigma^2), where sigma is the median of all its distances.
    A kernel view is used itself, plus the constant that lifts any negative entries to 0.

    Examples
    --------
    >>> X = [[[0, 9], [1, 8], [2, 9], [8, 1], [9, 0], [9, 2]], [[1], [2], [1], [7], [8], [9]]]
    >>> clusters = MeanKernel(n_clusters=2).fit_predict(X)
    >>> (clusters == clusters[0]).tolist()
    [True, True, True, False, False, False]
    """

    abilities = Abilities(sparse=True)

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return 5 * square_bytes(X)

    def _cluster(self, X: Views) -> np.ndarray:
        k, seed = self.n_clusters, self.random_state
        K = sum(kernel(A, kind) for A, kind in zip(X.arrays, X.kinds, strict=True)) / X.n_views
        self.embedding_ = unit(spectral_vectors(K, k, seed))
        return kmeans(self.embedding_, k, seed)


@dataclass(kw_only=True, repr=False, eq=False)
class BestView(MultiViewClusterer):
    """`spectral` on each view alone. It keeps the clusters with the best silhouette.

    Silhouettes are measured on the concatenated views. The "best single view" of papers is chosen
    by the labels instead, and so scores higher.

    Parameters
    ----------
    neighbors : how many neighbours a row has in each view.

    Examples
    --------
    >>> X = [[[0, 9], [1, 8], [2, 9], [8, 1], [9, 0], [9, 2]], [[1], [2], [1], [7], [8], [9]]]
    >>> clusters = BestView(n_clusters=2, neighbors=2).fit_predict(X)
    >>> (clusters == clusters[0]).tolist()
    [True, True, True, False, False, False]
    """

    abilities = Abilities(sparse=True)

    neighbors: Count = 10

    def _cluster(self, X: Views) -> np.ndarray:
        k, seed, joined = self.n_clusters, self.random_state, X.concatenated()
        points = [unit(spectral_vectors(graph(A, self.neighbors, seed), k, seed)) for A in X.arrays]
        partitions = [kmeans(each, k, seed) for each in points]
        silhouettes = np.array([_silhouette(joined, clusters) for clusters in partitions])
        self.view_ = int(silhouettes.argmax())
        self.embedding_, self.diagnostics_ = points[self.view_], {"view_silhouettes": silhouettes}
        return partitions[self.view_]


def _silhouette(points: Matrix, clusters: np.ndarray) -> float:
    """0 where there is none: for a single cluster, or for one for each row."""
    from sklearn.metrics import silhouette_score

    if len(np.unique(clusters)) in (1, len(clusters)):
        return 0.0
    with config_context(working_memory=CHUNK_MEGABYTES):
        return silhouette_score(points, clusters)
