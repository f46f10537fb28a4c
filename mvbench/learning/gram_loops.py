"""The compiled loops behind Gram matrices. Import it where it is used: numba is slow to load."""

from functools import partial
from math import factorial, log

import numpy as np

from mvbench.learning.compiling import compiled

_TAYLOR = tuple(1 / factorial(k) for k in range(11, -1, -1))
_LOG_2 = log(2)
_ROUNDER = 1.5 * 2**52  # adding it rounds to an integer, which lands in the lowest bits
_LEAST_EXPONENT = -60.0  # exp of it is as good as zero, and leads to no slow subnormal numbers


@compiled
def sum_rows(matrix: np.ndarray, rows: np.ndarray, factors: np.ndarray) -> np.ndarray:
    total, grouped = np.zeros(matrix.shape[1]), len(rows) - len(rows) % 4
    for i in range(0, grouped, 4):  # memory delivers four rows at once faster than in turn
        p, q, r, s = matrix[rows[i]], matrix[rows[i + 1]], matrix[rows[i + 2]], matrix[rows[i + 3]]
        fp, fq, fr, fs = factors[i], factors[i + 1], factors[i + 2], factors[i + 3]
        for t in range(len(total)):
            total[t] += fp * p[t] + fq * q[t] + fr * r[t] + fs * s[t]
    for i in range(grouped, len(rows)):
        row, factor = matrix[rows[i]], factors[i]
        for t in range(len(total)):
            total[t] += factor * row[t]
    return total


@compiled
def gather(
    matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray, order: np.ndarray
) -> np.ndarray:
    """matrix[rows][:, columns], reading each row from left to right by the columns' `order`."""
    block = np.empty((len(rows), len(columns)))
    for i in range(len(rows)):
        source, target = matrix[rows[i]], block[i]
        for t in order:  # unsigned indices need no test for wrapping around
            target[np.uint64(t)] = source[np.uint64(columns[np.uint64(t)])]
    return block


@compiled
def gather_symmetric(
    matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray, order: np.ndarray
) -> np.ndarray:
    """The same for a block that is symmetric, of which only half is read."""
    block = np.empty((len(rows), len(rows)))
    for done, i in enumerate(order):
        source = matrix[rows[i]]
        for t in order[: done + 1]:
            at = np.uint64(t)
            block[i, at] = block[at, i] = source[np.uint64(columns[at])]
    return block


@compiled
def polynomial(values: np.ndarray, gamma: float, coef0: float, degree: int, scale: float) -> None:
    """x'z becomes scale (gamma x'z + coef0)^degree."""
    for i in range(values.shape[0]):
        for t in range(values.shape[1]):
            values[i, t] = scale * (gamma * values[i, t] + coef0) ** degree


# Sums keep their order, since reordering would cancel the _ROUNDER.
@partial(compiled, fastmath=("contract", "nnan", "nsz"))
def gaussian(
    values: np.ndarray, left: np.ndarray, right: np.ndarray, gamma: float, scale: float
) -> None:
    """x'z becomes scale exp(-gamma |x - z|^2), to 14 digits.

    exp(x) = 2^k exp(x - k log 2) is written out because the library's exp does not vectorise.
    """
    for i in range(len(left)):
        row, norm = values[i], left[i]
        for t in range(len(right)):
            x = max(min(gamma * (2 * row[t] - norm - right[t]), 0.0), _LEAST_EXPONENT)
            rounded = np.float64(x * (1 / _LOG_2) + _ROUNDER)
            r = x - (rounded - _ROUNDER) * _LOG_2
            even, odd = 0.0, 0.0
            for k in range(0, len(_TAYLOR), 2):
                odd, even = odd * (r * r) + _TAYLOR[k], even * (r * r) + _TAYLOR[k + 1]
            power = np.int64((rounded.view(np.int64) + 1023) << 52).view(np.float64)
            row[t] = scale * (even + r * odd) * power


@compiled
def add_weighted(
    total: np.ndarray, values: np.ndarray, left: np.ndarray, right: np.ndarray
) -> None:
    """total_it += left_i values_it right_t."""
    for i in range(len(left)):
        target, source, factor = total[i], values[i], left[i]
        for t in range(len(right)):
            target[t] += factor * source[t] * right[t]
