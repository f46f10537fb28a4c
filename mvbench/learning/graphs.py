"""Nearest-neighbour graphs, for learners that ask their scores to vary smoothly."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from mvbench.data.views import Matrix


def neighbor_laplacian(
    A: Matrix, neighbors: int, *, normalized: bool = False, weights: np.ndarray | None = None
) -> Matrix:
    """The sparse Laplacian of the graph that joins two rows if either is among the other's nearest.

    With 0/1 links W and degrees D it is D - W, or normalised, I - D^(-1/2) W D^(-1/2). A row whose
    weight is above 1 stands for that many copies, and W then counts the links between copies.
    """
    from sklearn.neighbors import NearestNeighbors

    if (n := A.shape[0]) == 1:
        return sparse.csr_array((1, 1))
    copies = np.ones(n) if weights is None else np.maximum(weights, 1)
    search = NearestNeighbors(n_neighbors=min(neighbors, n - 1)).fit(A)
    nearest = search.kneighbors(return_distance=False)
    # A copy takes its own row's other copies first, and then those of each neighbour in turn.
    before = copies[:, None] - 1 + np.cumsum(copies[nearest], axis=1) - copies[nearest]
    taken = np.clip(neighbors - before, 0, copies[nearest])
    starts = np.arange(0, nearest.size + 1, nearest.shape[1])
    T = sparse.csr_array((taken.ravel(), nearest.ravel(), starts), shape=(n, n))
    links = sparse.diags_array(copies) @ T
    return sparse.csr_array(csgraph.laplacian(links + links.T - T * T.T, normed=normalized))
