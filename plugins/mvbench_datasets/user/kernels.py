"""Telling whether a square view is a kernel matrix, from a sample of its rows."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from mvbench import Matrix, Views
from mvbench_datasets.user.keys import as_yaml

_ANCHORS, _NEIGHBOURS = 32, 8
_ROUNDING = 1e-3  # Files often keep only a few digits.


def looks_like_kernel(matrix: Matrix) -> bool:
    """Whether a principal submatrix of up to 288 rows is symmetric and positive semidefinite."""
    if matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind == "c":
        return False
    matrix = sparse.csr_array(matrix) if sparse.issparse(matrix) else matrix
    diagonal = matrix.diagonal()
    usable = np.flatnonzero(np.isfinite(diagonal) & (diagonal != 0))  # Not the absent rows.
    if len(usable) < 2:
        return False
    anchors = usable[np.linspace(0, len(usable) - 1, _ANCHORS).astype(int)]
    # Among rows taken blindly a sparse graph has no edges, and would pass for a kernel.
    strength = np.nan_to_num(np.abs(_dense(matrix[anchors])))
    rows = np.union1d(anchors, np.argsort(-strength, axis=1)[:, :_NEIGHBOURS])
    rows = rows[np.isfinite(diagonal[rows])]
    block = _dense(matrix[np.ix_(rows, rows)])
    if not np.isfinite(block).all() or abs(block - block.T).max() > _ROUNDING * abs(block).max():
        return False
    spectrum = np.linalg.eigvalsh(block)
    return bool(spectrum[0] >= -_ROUNDING * spectrum[-1])


def kernel_warnings(views: Views, kinds: Any) -> Iterator[str]:
    """A warning if views look like kernels, and the key `kinds` does not say what they are."""
    if isinstance(kinds, str):
        return
    declared: Mapping[str, str] = kinds or {}
    found = [
        name
        for name, kind, matrix in zip(views.names, views.kinds, views.arrays, strict=True)
        if kind == "features" and name not in declared and looks_like_kernel(matrix)
    ]
    if found:
        value = as_yaml({**declared, **dict.fromkeys(found, "kernel")})
        yield (
            f"Square, symmetric and positive semidefinite, as a kernel matrix is: "
            f"{', '.join(found)}. Read as features, such a view shows every learner the test "
            f"rows' columns. Add to 'params': kinds: {'kernel' if found == views.names else value}"
            ". If they are features, write features in place of kernel."
        )


def _dense(matrix: Matrix) -> np.ndarray:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, dtype=float)
