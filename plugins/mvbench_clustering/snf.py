"""SNF: similarity network fusion."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mvbench import Matrix, MultiViewClusterer, Unsuitable, Views
from mvbench.learning import Abilities
from mvbench.parameters import Count, Positive
from mvbench_clustering.affinities import distances, kernel, sparse_rows, square_bytes
from mvbench_clustering.embeddings import kmeans, normalized, top, unit


@dataclass(kw_only=True, repr=False, eq=False)
class SNF(MultiViewClusterer):
    """Diffuses the other views' similarities along each view's neighbours, and clusters their mean.

        P_v = half(S_v mean_{w != v}(P_w) S_v'),  from  P_v = half(W_v)

    There is no objective. W_ij = exp(-rho_ij^2 / 2 sigma_ij^2) / sigma_ij for distances rho, where
    sigma_ij = mu (a_i + a_j + rho_ij) / 3 and a_i is the mean distance to row i's neighbours. A
    kernel view is its own W. half() puts half of each row's sum on the diagonal, and symmetrises.
    S_v keeps the largest entries in each row of the first P_v.

    Parameters
    ----------
    neighbors : how many rows count in a_i, and how many entries a row of S_v keeps.
    mu : the width of the similarities.
    rounds : how many times all views are updated, each from the round before.

    References
    ----------
    Wang et al. (2014). Similarity network fusion for aggregating data types on a genomic scale.
    Nature Methods.

    Examples
    --------
    >>> X = [[[0, 9], [1, 8], [2, 9], [8, 1], [9, 0], [9, 2]], [[1], [2], [1], [7], [8], [9]]]
    >>> clusters = SNF(n_clusters=2, neighbors=3).fit_predict(X)
    >>> (clusters == clusters[0]).tolist()
    [True, True, True, False, False, False]
    """

    abilities = Abilities(min_views=2, sparse=True)

    neighbors: Count = 20
    mu: Positive = 0.5
    rounds: Count = 20

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        if X.n_views < 2:
            raise Unsuitable("SNF needs two views or more. For one, use spectral.")

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return (X.n_views + 6) * square_bytes(X)

    def _cluster(self, X: Views) -> np.ndarray:
        k, seed = self.n_clusters, self.random_state
        P = [_half(self._affinity(A, kind)) for A, kind in zip(X.arrays, X.kinds, strict=True)]
        S = [self._largest(P_v) for P_v in P]
        for _ in range(self.rounds):
            total = sum(P)  # `_half` rescales, so a sum does for the mean.
            for v, S_v in enumerate(S):
                P[v] = _half(S_v @ (S_v @ (total - P[v])).T)
        self.affinity_ = _half(np.asarray(sum(P)))
        self.embedding_ = unit(top(normalized(self.affinity_), k, seed, direct=True))
        return kmeans(self.embedding_, k, seed)

    def _affinity(self, A: Matrix, kind: str) -> np.ndarray:
        if kind == "kernel-features":
            return kernel(A, kind)
        rho = distances(A)
        a = np.sort(rho, axis=1)[:, 1 : self.neighbors + 1].mean(axis=1)
        # Rows with more duplicates than neighbours would have no width.
        sigma = np.maximum(self.mu * (a + a[:, None] + rho) / 3, 1e-12 * (rho.max() or 1.0))
        return np.exp(-0.5 * (rho / sigma) ** 2) / sigma

    def _largest(self, P: np.ndarray) -> sparse.csr_array:
        """Entries that agree in single precision tie, and are taken in a random order."""
        order = np.random.default_rng(self.random_state).permutation(len(P))
        ranked = np.argsort(-P.astype(np.float32)[:, order], axis=1, kind="stable")
        columns = order[ranked[:, : self.neighbors]]
        values = np.take_along_axis(P, columns, axis=1)
        return sparse_rows(columns, values / values.sum(axis=1, keepdims=True))


def _half(A: np.ndarray) -> np.ndarray:
    """Scales each row to 1/2 off the diagonal and 1/2 on it, and symmetrises. It overwrites A."""
    np.fill_diagonal(A, 0)
    sums = A.sum(axis=1, keepdims=True)
    A /= 4 * np.where(sums > 0, sums, 1)
    np.fill_diagonal(A, 1 / 4)
    return A + A.T
