"""Co-trained spectral clustering."""

from dataclasses import dataclass

import numpy as np

from mvbench import MultiViewClusterer, Unsuitable, Views
from mvbench.learning import Abilities
from mvbench.parameters import Count
from mvbench_clustering.affinities import kernels, square_bytes
from mvbench_clustering.embeddings import kmeans, spectral_vectors, unit


@dataclass(kw_only=True, repr=False, eq=False)
class CotrainSpectral(MultiViewClusterer):
    """Each view's kernel is projected onto the other views' spectral embeddings, again and again.

        B_v = sum_{w != v} U_w U_w' K_v,    U_v = the leading eigenvectors of N(B_v + B_v')

    There is no objective. The kernels are those of `mean-kernel`. B_v can have negative entries, so
    N divides by the absolute values of the row sums. k-means clusters all U_v side by side.

    Parameters
    ----------
    rounds : how many times all views are updated, each from the round before.

    References
    ----------
    Kumar & Daumé (2011). A co-training approach for multi-view spectral clustering. ICML.

    Examples
    --------
    >>> X = [[[0, 9], [1, 8], [2, 9], [8, 1], [9, 0], [9, 2]], [[1], [2], [1], [7], [8], [9]]]
    >>> clusters = CotrainSpectral(n_clusters=2).fit_predict(X)
    >>> (clusters == clusters[0]).tolist()
    [True, True, True, False, False, False]
    """

    abilities = Abilities(min_views=2, sparse=True)

    rounds: Count = 10

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        if X.n_views < 2:
            raise Unsuitable("co-training needs two views or more. For one, use mean-kernel.")

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return (X.n_views + 5) * square_bytes(X)

    def _cluster(self, X: Views) -> np.ndarray:
        k, seed, K = self.n_clusters, self.random_state, kernels(X)
        U = [spectral_vectors(K_v, k, seed) for K_v in K]
        for _ in range(self.rounds):
            previous = U.copy()
            for v, K_v in enumerate(K):
                others = np.hstack(previous[:v] + previous[v + 1 :])
                B = others @ (others.T @ K_v)
                U[v] = spectral_vectors(B + B.T, k, seed)
        self.embedding_ = np.hstack([unit(U_v) for U_v in U])
        return kmeans(self.embedding_, k, seed)
