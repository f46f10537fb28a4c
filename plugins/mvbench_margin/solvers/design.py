"""Linear algebra on the views' own features, dense or sparse, without a copy of them."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy import linalg, sparse

_BLOCK = 2048  # rows gathered at a time, so that they stay in the cache


class Design:
    """The features as a map from x, which holds each view's weights and then its bias."""

    def __init__(self, features: list[Any], biased: bool) -> None:
        self.features = [sparse.csr_array(X) if sparse.issparse(X) else X for X in features]
        self.constant = float(biased)  # a bias whose feature is zero stays at zero
        self.first = np.cumsum([0, *(X.shape[1] + 1 for X in features)])
        self.weights = [slice(begin, end - 1) for begin, end in pairwise(self.first)]
        self.biases = self.first[1:] - 1
        self.ridge = np.ones(self.first[-1])
        self.ridge[self.biases] = not biased

    def typical_square(self) -> float:
        """The mean square of the median feature, from about a block of rows."""
        samples = [X[:: 1 + X.shape[0] // _BLOCK] for X in self.features]
        return float(np.median(np.concatenate([(X * X).mean(axis=0) for X in samples])))

    def scores(self, x: np.ndarray) -> np.ndarray:
        """f_v = X_v w_v + b_v, then a row of zeros for the ground."""
        f = np.zeros((len(self.features) + 1, self.features[0].shape[0]))
        for v, X in enumerate(self.features):
            np.add(X @ x[self.weights[v]], x[self.biases[v]], out=f[v])
        return f

    def project(self, g: np.ndarray) -> np.ndarray:
        """X_v' g_v and then sum_t g_vt for each view."""
        pairs = zip(self.features, g, strict=False)
        return np.concatenate([np.append(gv @ X, self.constant * gv.sum()) for X, gv in pairs])

    def product(self, v: int, o: int, S: np.ndarray) -> np.ndarray:
        """[X_v 1]' diag(S) [X_o 1], from the rows where S is not zero."""
        X, other = self.features[v], self.features[o]
        total = np.zeros((X.shape[1] + 1, other.shape[1] + 1))
        rows = np.flatnonzero(S != 0)
        size = len(S) if sparse.issparse(X) and sparse.issparse(other) else _BLOCK
        for begin in range(0, len(rows), size):
            block = rows[begin : begin + size]
            root = np.sqrt(np.abs(S[block]))
            signed = np.copysign(root, S[block])
            left = _scaled_rows(X, block, root)
            right = left if v == o else _scaled_rows(other, block, signed)  # BLAS sees symmetry
            inner = left.T @ right
            total[:-1, :-1] += inner.toarray() if sparse.issparse(inner) else inner
            total[:-1, -1] += self.constant * (signed @ left)
            total[-1, :-1] += self.constant * (root @ right)
        total[-1, -1] = self.constant * S.sum()
        return total

    def express(self, x: np.ndarray, g: np.ndarray) -> np.ndarray:
        """Add to g the least that makes X'g = w. Over many rows, a small gradient moves scores."""
        for v, X in enumerate(self.features):
            inner = X.T @ X
            inner = inner.toarray() if sparse.issparse(inner) else inner
            inner[np.diag_indices_from(inner)] += 1e-11 * inner.diagonal() + 1e-100
            factor = linalg.cho_factor(inner, check_finite=False)
            g[v] += X @ linalg.cho_solve(factor, x[self.weights[v]] - g[v] @ X, check_finite=False)
        return g


def _scaled_rows(X: Any, rows: np.ndarray, factors: np.ndarray) -> Any:
    """diag(factors) X[rows]."""
    if sparse.issparse(X):
        return sparse.diags_array(factors) @ X[rows]
    taken = X.take(rows, axis=0) if X.flags.c_contiguous else X[rows]
    taken *= factors[:, None]
    return taken
