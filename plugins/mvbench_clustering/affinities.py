"""How alike the rows of a view are: dense kernels, and sparse graphs of neighbours."""

import numpy as np
from scipy import sparse
from sklearn import config_context

from mvbench import Matrix, Views
from mvbench.learning import squared_norms

_DIGITS = 12  # that a squared distance keeps, relative to the rows' mean squared length
CHUNK_MEGABYTES = 64  # of distances at a time. scikit-learn's default is a gigabyte.


def square_bytes(X: Views) -> float:
    """The size of one matrix of rows x rows."""
    return 8.0 * len(X) ** 2


def inverse_root(values: np.ndarray) -> np.ndarray:
    """1 / sqrt(values), and 0 for a value that is zero but for round-off."""
    positive = values > 1e-12 * values.max()
    return positive / np.sqrt(np.where(positive, values, 1))


def distances(A: Matrix) -> np.ndarray:
    """The Euclidean distances between all rows."""
    from sklearn.metrics import euclidean_distances

    A = _near_origin(A)
    return np.sqrt(_rounded(euclidean_distances(A, squared=True), A))


def kernel(A: Matrix, kind: str = "features") -> np.ndarray:
    """exp(-|x - z|^2 / 2 sigma^2), where sigma is the median of all distances.

    Features that stand for a user's kernel give that kernel back. Scaling has centred it, and an
    affinity cannot be negative, so a constant is added that lifts its least entry to 0.
    """
    if kind == "kernel-features":
        K = A @ A.T
        return K - min(K.min(), 0)
    rho = distances(A)
    sigma = np.median(rho) or rho.mean() or 1.0  # Most rows may be equal, or all.
    return np.exp(-0.5 * (rho / sigma) ** 2)


def kernels(X: Views) -> list[np.ndarray]:
    return [kernel(A, kind) for A, kind in zip(X.arrays, X.kinds, strict=True)]


def centred(K: np.ndarray) -> np.ndarray:
    """The kernel of the same points after they are centred and brought to length 1."""
    means = K.mean(axis=0)
    K = K - means - means[:, None] + means.mean()
    factors = inverse_root(K.diagonal())
    return K * factors * factors[:, None]


def nearest(A: Matrix, count: int, seed: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest others, the nearest first, and their squared distances.

    The search runs on shuffled rows, so that no tie is broken by a row's position.
    """
    from sklearn.neighbors import NearestNeighbors

    if (n := A.shape[0]) == 1:
        return np.zeros((1, 0), int), np.zeros((1, 0))
    order = np.random.default_rng(seed).permutation(n)
    A, back = _near_origin(A)[order], np.argsort(order)
    with config_context(working_memory=CHUNK_MEGABYTES):
        lengths, found = NearestNeighbors(n_neighbors=min(count, n - 1)).fit(A).kneighbors()
    return order[found[back]], _rounded(lengths[back] ** 2, A)


def neighbor_weights(others: np.ndarray, d: np.ndarray) -> sparse.csr_array:
    """s_ij = (d_last - d_j)+ / sum_h (d_last - d_h), over row i's m + 1 `others`, or else 1/m."""
    gaps = d[:, -1:] - d
    gaps[gaps.sum(axis=1) == 0, : max(d.shape[1] - 1, 1)] = 1
    return sparse_rows(others, np.maximum(gaps / gaps.sum(axis=1, keepdims=True), 0))


def graph(A: Matrix, neighbors: int, seed: int | None) -> sparse.csr_array:
    """The neighbour weights, made symmetric."""
    S = neighbor_weights(*nearest(A, neighbors + 1, seed))
    return (S + S.T) / 2


def sparse_rows(columns: np.ndarray, values: np.ndarray) -> sparse.csr_array:
    """The square matrix whose row i has `values[i]` at `columns[i]`. It stores no zeros."""
    n, kept = len(values), np.nonzero(values)
    return sparse.csr_array((values[kept], (kept[0], columns[kept])), shape=(n, n))


def _near_origin(A: Matrix) -> Matrix:
    """Distances come from inner products, which lose their digits far from the origin."""
    return A if sparse.issparse(A) else A - A.mean(axis=0)


def _rounded(squared: np.ndarray, A: Matrix) -> np.ndarray:
    """So that equal distances between the rows of A are exactly equal."""
    size = squared_norms(A).mean() or 1.0
    return (squared / size).round(_DIGITS) * size
