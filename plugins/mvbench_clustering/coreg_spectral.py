"""Co-regularised spectral clustering."""

from dataclasses import dataclass

import numpy as np

from mvbench import MultiViewClusterer, Views
from mvbench.learning import Abilities
from mvbench.parameters import Count, NonNegative
from mvbench_clustering.affinities import kernel, square_bytes
from mvbench_clustering.embeddings import kmeans, normalized, top, unit


@dataclass(kw_only=True, repr=False, eq=False)
class CoregSpectral(MultiViewClusterer):
    """A spectral embedding for each view, with a reward where two span the same space.

        max  sum_v tr(U_v' N_v U_v) + agreement sum_{v<w} |U_v' U_w|^2,  for orthonormal U_v

    N_v is the view's kernel, as in `mean-kernel`, normalised by its row sums. Each U_v in turn is
    solved for exactly. k-means clusters all of them side by side, where the authors' code takes
    the first.

    Parameters
    ----------
    agreement : the paper's lambda. Zero gives independent embeddings.
    sweeps : how many times each view is solved for, after the start.

    References
    ----------
    Kumar, Rai & Daumé (2011). Co-regularized multi-view spectral clustering. NIPS.

    Examples
    --------
    >>> X = [[[0, 9], [1, 8], [2, 9], [8, 1], [9, 0], [9, 2]], [[1], [2], [1], [7], [8], [9]]]
    >>> clusters = CoregSpectral(n_clusters=2).fit_predict(X)
    >>> (clusters == clusters[0]).tolist()
    [True, True, True, False, False, False]
    """

    abilities = Abilities(sparse=True)

    agreement: NonNegative = 0.01
    sweeps: Count = 9

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return (X.n_views + 4) * square_bytes(X)

    def _cluster(self, X: Views) -> np.ndarray:
        k, seed = self.n_clusters, self.random_state
        N = [normalized(kernel(A, kind)) for A, kind in zip(X.arrays, X.kinds, strict=True)]
        U = [top(N_v, k, seed) for N_v in N]
        for _ in range(self.sweeps):
            for v in [*range(1, X.n_views), 0]:
                others = np.delete(np.hstack(U), slice(v * k, (v + 1) * k), axis=1)
                U[v] = top(N[v] + (self.agreement * others) @ others.T, k, seed)
        self.view_embeddings_, self.embedding_ = U, unit(np.hstack(U))
        return kmeans(self.embedding_, k, seed)
