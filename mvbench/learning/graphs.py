"""Nearest-neighbour graphs, for learners that ask their scores to vary smoothly."""

from scipy import sparse
from scipy.sparse import csgraph

from mvbench.data.views import Matrix


def neighbor_laplacian(A: Matrix, neighbors: int, *, normalized: bool = False) -> Matrix:
    """The sparse Laplacian of the graph that joins two rows if either is among the other's nearest.

    With 0/1 weights W and degrees D it is D - W, or normalised, I - D^(-1/2) W D^(-1/2).
    """
    from sklearn.neighbors import kneighbors_graph

    nearest = kneighbors_graph(A, min(neighbors, A.shape[0] - 1))
    return sparse.csr_array(csgraph.laplacian(nearest.maximum(nearest.T), normed=normalized))
