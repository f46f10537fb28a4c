"""Probabilities in a byte each, and two more bytes for each row's confidence."""

import numpy as np

# A probability p is kept as the byte _STEPS ln(1 - ln p / _FINEST), and 0 as the last one.
_STEPS, _FINEST, _ZERO = 24, 0.05, 255
_SECOND_BYTE = 256
_CASTING_VOTE = 1e-9
_MOST_TIES = 0.01  # With fewer, rounding moves the ROC-AUC of 200 rows by under 0.001.


def rounded(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A byte for each, which keeps -ln p to within 2.1% of itself plus 0.001, and the rests.

    A row's rest is the sum of all but its largest, kept 256 times as finely. Calibration bins rows
    by their largest probability, and a byte would move many of them to another bin.
    """
    is_largest = _at(probabilities.argmax(axis=1), probabilities)
    rests = _SECOND_BYTE * _encoded(probabilities.sum(axis=1, where=~is_largest, keepdims=True))
    return _encoded(probabilities).round().astype(np.uint8), rests.round().astype(np.uint16)


def restored(codes: np.ndarray, rests: np.ndarray | None, predicted: np.ndarray) -> np.ndarray:
    """Probabilities whose rows sum to 1. Older packs have no `rests`.

    Where rounding has tied the largest with another, it is that of the `predicted` class.
    """
    P = _decoded(codes)
    if rests is not None:
        is_largest = _at((P * (1 + _CASTING_VOTE * _at(predicted, P))).argmax(axis=1), P)
        rest, others = _decoded(rests / _SECOND_BYTE), np.where(is_largest, 0, P)
        total = others.sum(axis=1, keepdims=True)
        others = rest * (others / np.where(total > 0, total, 1))
        # Rounding must not raise another past the largest.
        P = np.where(is_largest, 1 - rest, np.minimum(others, (1 - rest) * (1 - _CASTING_VOTE)))
    return P / P.sum(axis=1, keepdims=True)


def _encoded(probabilities: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        steps = _STEPS * np.log1p(-np.log(np.minimum(probabilities, 1)) / _FINEST)
    return np.minimum(steps, _ZERO)


def _decoded(codes: np.ndarray) -> np.ndarray:
    return np.where(codes == _ZERO, 0, np.exp(-_FINEST * np.expm1(codes / _STEPS)))


def _at(columns: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """A mask of the matrix, with one column in each row."""
    return np.arange(matrix.shape[1]) == columns[:, None]


def still_rank(codes: np.ndarray, labels: np.ndarray) -> bool:
    """Whether few of a class's rows are tied with another class's, in the first one's column."""
    shares = []
    for label in np.unique(labels):
        own, others = (
            np.bincount(codes[rows, label], minlength=_ZERO + 1)
            for rows in (labels == label, labels != label)
        )
        shares.append(own @ others / max(own.sum() * others.sum(), 1))
    return bool(np.mean(shares) <= _MOST_TIES)
