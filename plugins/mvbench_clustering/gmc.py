"""GMC: graph-based multi-view clustering."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mvbench import MultiViewClusterer, Views
from mvbench.learning import Abilities, squared_norms
from mvbench.parameters import Count
from mvbench_clustering.affinities import nearest, neighbor_weights, sparse_rows
from mvbench_clustering.embeddings import onto_simplex, top


@dataclass(kw_only=True, repr=False, eq=False)
class GMC(MultiViewClusterer):
    """Learns a graph S_v for each view, and a fused graph U whose components are the clusters.

        min  sum_v [sum_ij d_ij^v s_ij^v + sum_i beta_i |s_i^v|^2 + w_v |U - S_v|^2]
             + 2 lambda tr(F' L F),  with the rows of S_v and U on the simplex

    d is squared distance, L is the Laplacian of (U + U') / 2, and F its lowest eigenvectors. lambda
    is doubled or halved until U has `n_clusters` components. If it never has, that is reported.
    The result depends on the features' scale. The authors standardise each row of each view.

    Parameters
    ----------
    neighbors : how many neighbours a row keeps in each view, which fixes beta. Equally near rows
        are taken in an order that `random_state` draws, and that can change the clusters much.
    rounds : the most updates of U.

    References
    ----------
    Wang, Yang & Liu (2020). GMC: graph-based multi-view clustering. IEEE TKDE.

    Examples
    --------
    >>> X = [[[0, 9], [1, 8], [2, 9], [8, 1], [9, 0], [9, 2]], [[1], [2], [1], [7], [8], [9]]]
    >>> clusters = GMC(n_clusters=2, neighbors=2).fit_predict(X)
    >>> (clusters == clusters[0]).tolist()
    [True, True, True, False, False, False]
    """

    abilities = Abilities(sparse=True)

    neighbors: Count = 15
    rounds: Count = 20

    def _cluster(self, X: Views) -> np.ndarray:
        k, seed, V = self.n_clusters, self.random_state, X.n_views
        near = [nearest(A, self.neighbors + 1, seed) for A in X.arrays]
        U = sum(neighbor_weights(others, d) for others, d in near) / V
        w, strength, F = np.full(V, 1 / V), 1.0, _lowest_eigenvectors(U, k, seed)
        for _ in range(self.rounds):
            S = [
                neighbor_weights(others, d - 2 * w_v * _entries(U, others))
                for w_v, (others, d) in zip(w, near, strict=True)
            ]
            w = 0.5 / np.maximum([np.sqrt(squared_norms(U - S_v).sum()) for S_v in S], 1e-12)
            U = _fused(sum(S) / V, F, strength / (2 * V) * np.mean(1 / w))
            count, clusters = connected_components(U, directed=False)
            if count == k:
                break
            if count < k:
                strength, F = 2 * strength, _lowest_eigenvectors(U, k, seed)
            else:
                strength /= 2
        self.graph_, self.diagnostics_ = U, {"view_weights": w / w.sum()}
        advice = "Lower neighbors" if count < k else "Raise neighbors"
        problem = f"GMC ended with {count} clusters, and not {k}. {advice}, or raise rounds."
        self.defect_ = problem if count != k else ""
        return clusters


def _entries(U: sparse.csr_array, columns: np.ndarray) -> np.ndarray:
    """U[i, columns[i]] for each row i."""
    return U[np.arange(len(columns))[:, None], columns].toarray()


def _lowest_eigenvectors(U: sparse.csr_array, k: int, seed: int | None) -> np.ndarray:
    """Those of the Laplacian L. They lead in I - L, where ARPACK need not converge on a zero."""
    W = (U + U.T) / 2
    return top(W + sparse.diags_array(1 - W.sum(axis=1)), k, seed)


def _fused(S: sparse.csr_array, F: np.ndarray, weight: float) -> sparse.csr_array:
    """Each row of s_ij - weight |f_i - f_j|^2, projected onto the simplex where s_ij > 0."""
    if not S.nnz:  # A single row has no neighbours.
        return S
    lengths, links = np.diff(S.indptr), S.tocoo()
    stored = np.arange(lengths.max()) < lengths[:, None]
    columns, values = np.zeros(stored.shape, int), np.full(stored.shape, -np.inf)
    columns[stored] = links.col
    values[stored] = links.data - weight * squared_norms(F[links.row] - F[links.col])
    return sparse_rows(columns, onto_simplex(values))
