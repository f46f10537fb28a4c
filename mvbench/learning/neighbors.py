"""Filling an absent view from the training rows that are nearest in the other views."""

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import euclidean_distances

from mvbench.data.views import Matrix, Views
from mvbench.learning.kernels import squared_norms
from mvbench.learning.scaling import Scaler

NEIGHBORS = 5
_BLOCK_ENTRIES = 4_000_000
_ROUND_OFF = 1e-9


class NeighborFill:
    """An absent view gets its mean over the nearest training rows that have it.

    The distance between two rows is the mean over the views that both have. Each view counts
    equally, with standardised columns or, if it is sparse, rows of length 1. A row that shares no
    view with such a training row keeps what stands in it.
    """

    def __init__(self, train: Views) -> None:
        self._train = train
        self._scalers = [
            Scaler.of("rows" if sparse.issparse(array) else "columns", train.present_rows(at))
            for at, array in enumerate(train.arrays)
        ]
        self._variances = [
            _total_variance(rows[there])
            for rows, there in zip(self._scaled(train), train.present.T, strict=True)
        ]

    def __call__(self, rows: Views) -> Views:
        """The same rows, with no view absent."""
        if rows.is_complete:
            return rows
        lacking, known = np.flatnonzero(~rows.present.all(axis=1)), self._scaled(self._train)
        step = max(1, _BLOCK_ENTRIES // len(self._train))
        blocks = [
            self._weights(rows[lacking[start : start + step]], known)
            for start in range(0, len(lacking), step)
        ]
        arrays = []
        for at, (array, donors) in enumerate(zip(rows.arrays, self._train.arrays, strict=True)):
            weights = sparse.vstack([block[at] for block in blocks], format="csr")
            found = np.diff(weights.indptr) > 0
            arrays.append(_with_rows(array, lacking[found], weights[found] @ donors))
        return rows.replace(arrays=arrays, present=None)

    def _scaled(self, rows: Views) -> list[Matrix]:
        return [_finite(f(array)) for f, array in zip(self._scalers, rows.arrays, strict=True)]

    def _weights(self, rows: Views, known: list[Matrix]) -> list[sparse.csr_array]:
        """For each view, the training rows' shares in each row that lacks it."""
        total = np.zeros((len(rows), len(self._train)))
        for at, own in enumerate(self._scaled(rows)):
            both = np.outer(rows.present[:, at], self._train.present[:, at])
            distances = euclidean_distances(own, known[at], squared=True) / self._variances[at]
            total += np.where(both, distances, 0)
        shared = rows.present.astype(float) @ self._train.present.T
        distances = np.divide(total, shared, out=np.full_like(total, np.inf), where=shared > 0)
        return [
            _nearest(np.where(np.outer(~own, theirs), distances, np.inf))
            for own, theirs in zip(rows.present.T, self._train.present.T, strict=True)
        ]


def _nearest(distances: np.ndarray) -> sparse.csr_array:
    """Equal shares for each row's least distances, of those that are finite.

    Rows that tie for the last places share them. Among sparse rows ties are common, and which of
    them a partial sort takes differs between processors.
    """
    finite = np.isfinite(distances)
    places = np.minimum(NEIGHBORS, finite.sum(axis=1, keepdims=True))
    last = np.take_along_axis(np.sort(distances, axis=1), np.maximum(places - 1, 0), axis=1)
    tied = finite & np.isclose(distances, last, rtol=_ROUND_OFF, atol=_ROUND_OFF)
    nearer = (distances < last) & ~tied
    left = places - nearer.sum(axis=1, keepdims=True)
    shares = nearer + tied * left / np.maximum(tied.sum(axis=1, keepdims=True), 1)
    return sparse.csr_array(shares / np.maximum(places, 1))


def _with_rows(array: Matrix, rows: np.ndarray, values: Matrix) -> Matrix:
    """A copy with these values in some absent rows, which in a sparse view are empty."""
    if sparse.issparse(array):
        placing = sparse.eye_array(array.shape[0], format="csc")[:, rows]
        return array + placing @ sparse.csr_array(values)
    array = array.copy()
    array[rows] = values.toarray() if sparse.issparse(values) else values
    return array


def _total_variance(rows: Matrix) -> float:
    mean = np.asarray(rows.mean(axis=0)).ravel()
    variance = squared_norms(rows).mean() - mean @ mean
    return float(variance) if variance > 1e-12 else 1.0


def _finite(array: Matrix) -> Matrix:
    """With zero for each missing value: in a centred view, its column's mean."""
    array = array.copy()
    values = array.data if sparse.issparse(array) else array
    values[~np.isfinite(values)] = 0
    return array
