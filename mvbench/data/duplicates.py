"""Finding rows with the same features, by hashing them."""

import numpy as np
from scipy import sparse

from mvbench.data.views import Matrix, Views

_BLOCK_ROWS = 4096


def distinct_rows(views: Views) -> np.ndarray:
    """The positions, in order, of the rows that repeat no earlier row in all views."""
    return np.unique(duplicate_groups(views))


def duplicate_groups(views: Views) -> np.ndarray:
    """For each row, the position of the first row that agrees with it in all views."""
    first, kinds = kinds_of_row(fingerprints(views))
    return first[kinds]


def kinds_of_row(prints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each kind, and each row's kind. Rows of a kind agree in all views."""
    _, first, kinds = np.unique(prints.sum(axis=0), return_index=True, return_inverse=True)
    return first, kinds


def fingerprints(views: Views) -> np.ndarray:
    """A hash of each row in each view, of shape (views, rows)."""
    arrays = numbered_texts(views).arrays
    hashes = np.array([_row_hashes(array, seed) for seed, array in enumerate(arrays)])
    # An absent row differs from a row of zeros, and from one that lacks another view.
    marks = np.random.default_rng(0).integers(2**64, size=(len(arrays), 1), dtype=np.uint64)
    return np.where(views.present.T, hashes, marks)


def numbered_texts(views: Views) -> Views:
    """The views with each text view as one column that numbers its distinct strings."""
    if "text" not in views.kinds:
        return views
    arrays = [
        A if A.ndim == 2 else np.unique(A, return_inverse=True)[1][:, None]
        for A in views.blanked().arrays
    ]
    return views.replace(arrays=arrays, kinds=[k.replace("text", "features") for k in views.kinds])


def _row_hashes(array: Matrix, seed: int) -> np.ndarray:
    """A 64-bit hash of each row. Integer sums, unlike a product of floats, have no round-off."""
    factors = np.random.default_rng(seed).integers(2**64, size=array.shape[1], dtype=np.uint64) | 1

    def mixed(values: np.ndarray, by: np.ndarray) -> np.ndarray:
        bits = (values + 0.0).view(np.uint64)  # Adding zero turns -0.0 into 0.0.
        bits = (bits ^ (bits >> 32)) * by
        return (bits ^ (bits >> 29)) * by

    if sparse.issparse(array):
        totals = np.zeros(len(array.data) + 1, dtype=np.uint64)
        np.cumsum(mixed(array.data, factors[array.indices]), out=totals[1:])
        return np.diff(totals[array.indptr])
    starts = range(0, len(array), _BLOCK_ROWS)
    return np.concatenate([mixed(array[at : at + _BLOCK_ROWS], factors).sum(1) for at in starts])
