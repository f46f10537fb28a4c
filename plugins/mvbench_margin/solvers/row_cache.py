"""The Gram matrix of an RBF or polynomial kernel, computed from the features as it is needed."""

from functools import cached_property, partial
from math import factorial, log
from typing import Any

import numpy as np
from scipy import sparse

from mvbench.learning import Kernel, compiled
from mvbench_margin.solvers.grams import Gram, Index, dense
from mvbench_margin.solvers.lru import ALL, RowCache

_LOW_RANK = 1000
_TAYLOR = tuple(1 / factorial(k) for k in range(11, -1, -1))
_LOG_2 = log(2)
_ROUNDER = 1.5 * 2**52  # adding it rounds to an integer, which lands in the lowest bits
_LEAST_EXPONENT = -100.0  # exp of it is as good as zero, and leads to no slow subnormal numbers


class KernelGram(RowCache):
    """K_it = scale k(x_i, x_t)."""

    def __init__(self, kernel: Kernel, features: Any, capacity: float, scale: float = 1.0) -> None:
        super().__init__(features.shape[0], features.size / features.shape[0], capacity)
        self._kernel, self._scale = kernel, scale
        self._features = sparse.csr_array(features) if sparse.issparse(features) else features
        self._norms = Kernel().diagonal(features)

    def entries(self, rows: Index, columns: Index) -> np.ndarray:
        kernel, norms = self._kernel, (self._norms[rows], self._norms[columns])
        right = self._transposed if columns is ALL else self._features[columns].T
        values = np.ascontiguousarray(dense(self._features[rows] @ right), dtype=float)
        if kernel.name == "rbf":
            _gaussian(values, *norms, kernel.gamma, self._scale)
        else:
            _polynomial(values, kernel.gamma, kernel.coef0, kernel.degree, self._scale)
        return values

    @cached_property
    def _transposed(self) -> Any:
        transposed = self._features.T
        return transposed.tocsr() if sparse.issparse(transposed) else transposed

    @property
    def probed_rank(self) -> int:
        """The numerical rank if it is low, as under an RBF kernel on two or three features."""
        return self.rank_bound if self._thin_factor is None else len(self._thin_factor)

    def factor(self) -> np.ndarray:
        """Z of shape (rank, rows) with K = Z'Z, found without K if the rank is low."""
        return super().factor() if self._thin_factor is None else self._thin_factor

    @cached_property
    def _thin_factor(self) -> np.ndarray | None:
        """Cholesky's method with pivoting, given up before its rows outgrow half of the cache.

        It is not begun if a sample of the rows has full rank.
        """
        some = np.arange(0, len(self._norms), len(self._norms) // _LOW_RANK + 1)
        if len(Gram(self.entries(some, some)).factor()) == len(some):
            return None
        left = self._scale * self._kernel.diagonal(self._features)
        floor = len(left) * np.finfo(float).eps * left.max()
        factor = np.empty((min(_LOW_RANK, len(self._cache) // 2), len(left)))
        for rank in range(len(factor)):
            t = int(left.argmax())
            if left[t] <= floor:
                return factor[:rank]
            row = self.entries(slice(t, t + 1), ALL)[0]
            factor[rank] = (row - factor[:rank, t] @ factor[:rank]) / np.sqrt(left[t])
            left -= factor[rank] ** 2
        return None


@compiled
def _polynomial(values: np.ndarray, gamma: float, coef0: float, degree: int, scale: float) -> None:
    """x'z becomes scale (gamma x'z + coef0)^degree."""
    for i in range(values.shape[0]):
        for t in range(values.shape[1]):
            values[i, t] = scale * (gamma * values[i, t] + coef0) ** degree


# Sums keep their order, since reordering would cancel the _ROUNDER.
@partial(compiled, fastmath=("contract", "nnan", "nsz"))
def _gaussian(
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
