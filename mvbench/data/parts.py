"""The parts of `Views`, converted from what users give, and checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from mvbench.errors import InputError, suggest

Matrix: TypeAlias = Any
"""A float64 `numpy.ndarray` or `scipy.sparse.csr_array`, a row per example."""

KINDS = ("features", "kernel", "text", "kernel-features")


def as_kinds(kinds: Any, names: list[str]) -> list[str]:
    """A kind for each view, from one for all, a list, or a mapping from some views' names."""
    if isinstance(kinds, Mapping):
        if unknown := [str(name) for name in kinds if name not in names]:
            raise InputError(f"kinds: no view named '{unknown[0]}'. {suggest(unknown[0], names)}")
        kinds = [kinds.get(name, "features") for name in names]
    elif kinds is None or isinstance(kinds, str):
        kinds = [kinds or "features"] * len(names)
    if len(kinds) != len(names):
        raise InputError(f"kinds has {len(kinds)} entries for {len(names)} views.")
    for kind in kinds:
        if kind not in KINDS:
            raise InputError(f"a view's kind is features, kernel or text, not {kind!r}.")
    return list(kinds)


@dataclass(frozen=True)
class DerivedMask:
    """A mask made from that of other Views. A choice of views may have left a row with none."""

    mask: np.ndarray


def as_mask(present: Any, n_rows: int, n_views: int) -> np.ndarray:
    """Truth values of shape (rows, views), with a view for every row."""
    derived = isinstance(present, DerivedMask)
    mask = present.mask if derived else np.asarray(present)
    if mask.shape != (n_rows, n_views):
        raise InputError(
            f"present has shape {mask.shape}, and needs a row per example and a column per view: "
            f"{n_rows, n_views}."
        )
    if derived:
        return mask
    if mask.dtype != bool and not np.isin(mask, (0, 1)).all():
        raise InputError("present must hold only True and False, or 1 and 0.")
    if (empty := np.flatnonzero(~mask.any(axis=1))).size:
        raise InputError(
            f"row {empty[0]} (counting from 0) has no view at all ({len(empty):,} such in all). "
            "Remove such rows."
        )
    return mask.astype(bool)


def as_texts(array: Any, name: str) -> np.ndarray:
    """A vector with a string for each row."""
    texts = np.asarray(array, dtype=object)
    if texts.ndim != 1 and texts.shape[1:] != (1,):
        raise InputError(f"view '{name}' is text, and needs one string per row, not {texts.shape}.")
    return texts.ravel()


def as_kernel(array: Any, name: str) -> np.ndarray:
    """A dense matrix."""
    matrix = as_matrix(array, name)
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def as_matrix(array: Any, name: str) -> Matrix:
    if hasattr(array, "dtype") and np.iscomplexobj(array):
        raise InputError(f"view '{name}' holds complex numbers. Complex data not supported.")
    if sparse.issparse(array):
        matrix = sparse.csr_array(array, dtype=np.float64)
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
        if matrix.indices.dtype != np.int32 and max(matrix.nnz, *matrix.shape) < 2**31:
            # LIBSVM and LIBLINEAR refuse 64-bit indices.
            matrix.indices = matrix.indices.astype(np.int32)
            matrix.indptr = matrix.indptr.astype(np.int32)
    else:
        try:
            matrix = np.asarray(array, dtype=np.float64, order="C")
        except (TypeError, ValueError) as error:
            hint = ". For strings, say kinds='text'." if "string" in str(error) else ""
            raise InputError(f"view '{name}' is not a matrix of numbers: {error}{hint}") from None
    if matrix.ndim != 2 or matrix.shape[1] == 0:
        raise InputError(
            f"view '{name}' has shape {matrix.shape}. A view is a matrix with a row per example "
            "and at least one column. Reshape your data."
        )
    return matrix


def as_column_names(names: Sequence[str] | None, width: int) -> tuple[str, ...] | None:
    if names is None:
        return None
    if len(names) != width:
        raise InputError(f"{len(names)} column names were given for {width} columns.")
    return names if isinstance(names, tuple) else tuple(map(str, names))


def as_edges(edges: Any, n_rows: int) -> np.ndarray:
    pairs = np.asarray(edges)
    if pairs.size == 0:
        return np.empty((0, 2), dtype=np.int64)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu":
        raise InputError(
            f"edges must be pairs of row positions, not {pairs.dtype} of shape {pairs.shape}."
        )
    if pairs.min() < 0 or pairs.max() >= n_rows:
        row = pairs.min() if pairs.min() < 0 else pairs.max()
        raise InputError(f"an edge names row {row}, but the rows are 0 to {n_rows - 1}.")
    return pairs.astype(np.int64, copy=False)
