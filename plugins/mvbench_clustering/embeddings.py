"""From affinities to points, and from points to clusters."""

import inspect
import warnings

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh

from mvbench import Matrix
from mvbench_clustering.affinities import inverse_root

# ARPACK is the quicker above this many rows, and this many for each eigenvector.
_DENSE_ROWS, _DENSE_ROWS_PER_VECTOR = 300, 20
# Newer versions of SciPy draw ARPACK's restarts from a generator, which is unseeded by default.
_ARPACK_TAKES_RNG = "rng" in inspect.signature(eigsh).parameters


def unit(A: np.ndarray) -> np.ndarray:
    """Each row at length 1. Zero rows stay zero."""
    lengths = np.linalg.norm(A, axis=1, keepdims=True)
    return A / np.where(lengths > 0, lengths, 1)


def normalized(W: Matrix) -> Matrix:
    """N(W) = D^(-1/2) W D^(-1/2), where D holds the absolute values of the row sums."""
    factors = inverse_root(np.abs(W.sum(axis=1)))
    return W * factors * factors[:, None]


def top(A: Matrix, k: int, seed: int | None, *, direct: bool = False) -> np.ndarray:
    """The eigenvectors of a symmetric matrix's k algebraically largest eigenvalues.

    ARPACK can miss the copies of a repeated eigenvalue. So a sparse matrix is solved one connected
    component at a time, and `direct` keeps a dense one from ARPACK.
    """
    rng = np.random.default_rng(seed)
    if not sparse.issparse(A):
        return _eigenpairs(A, k, rng, direct)[1]
    A = sparse.csr_array(A)
    count, component = connected_components(A, directed=False)
    found = []
    for each in rng.permutation(count):
        rows = np.flatnonzero(component == each)
        values, vectors = _eigenpairs(A[rows][:, rows], min(k, len(rows)), rng, direct)
        found += [(value, rows, vector) for value, vector in zip(values, vectors.T, strict=True)]
    # Of equal eigenvalues, that of the larger component goes first.
    found.sort(key=lambda pair: (-round(pair[0], 12), -len(pair[1])))
    E = np.zeros((A.shape[0], k))
    for column, (_, rows, vector) in enumerate(found[:k]):
        E[rows, column] = vector
    return E


def _eigenpairs(
    A: Matrix, k: int, rng: np.random.Generator, direct: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Where eigenvalues tie, `rng` chooses among the eigenvectors, and the rows' order does not."""
    n = A.shape[0]
    if not direct and n > max(_DENSE_ROWS, _DENSE_ROWS_PER_VECTOR * k) and A.max() > 0:
        restarts = {"rng": rng} if _ARPACK_TAKES_RNG else {}
        return eigsh(A, k, which="LA", v0=rng.normal(size=n), ncv=2 * k + 20, **restarts)
    order = rng.permutation(n)
    A = (A.toarray() if sparse.issparse(A) else A)[np.ix_(order, order)]
    values, vectors = linalg.eigh(A, subset_by_index=(n - k, n - 1))
    if len(values) < k:  # LAPACK may return too few if the cut falls among equal eigenvalues.
        values, vectors = linalg.eigh(A, driver="evd")
    return values[-k:], vectors[np.argsort(order), -k:]


def spectral_vectors(W: Matrix, k: int, seed: int | None) -> np.ndarray:
    """top(N(W)), with a warning if a graph leaves that ambiguous."""
    if sparse.issparse(W) and (count := connected_components(W, directed=False)[0]) > k:
        warnings.warn(
            f"the graph of neighbours has {count} separate parts for {k} clusters, so it does not "
            "say which parts belong together. Raise neighbors.",
            stacklevel=2,
        )
    return top(normalized(W), k, seed)


def polar(A: np.ndarray) -> np.ndarray:
    """PQ' for A = P S Q', which is the nearest matrix with orthonormal columns, or rows."""
    P, _, Qt = np.linalg.svd(A, full_matrices=False)
    return P @ Qt


def onto_simplex(A: np.ndarray) -> np.ndarray:
    """Each row's nearest point with no negative entry and a sum of 1. -inf becomes 0."""
    sums = np.cumsum(np.sort(A, axis=1)[:, ::-1], axis=1)
    theta = ((sums - 1) / np.arange(1, A.shape[1] + 1)).max(axis=1, keepdims=True)
    return np.maximum(A - theta, 0)


def kmeans(points: Matrix, k: int, seed: int | None) -> np.ndarray:
    """Each point's cluster, in the one of ten k-means++ starts that has the lowest inertia."""
    from sklearn.cluster import KMeans

    return KMeans(k, n_init=10, random_state=seed).fit_predict(points)
