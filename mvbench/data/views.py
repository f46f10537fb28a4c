"""`Views`: several matrices that describe the same rows."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from mvbench.errors import InputError, suggest

Matrix: TypeAlias = Any
"""A float64 `numpy.ndarray` or `scipy.sparse.csr_array`, a row per example."""

_PARTS = ("arrays", "names", "edges", "columns")


class Views:
    """One dense or sparse matrix per view, all with the same rows.

    Length and indexing are by rows, so scikit-learn's model selection splits rows, not views.

    Parameters
    ----------
    arrays : a list of matrices, or a dict from names to matrices. They are held in `.arrays` as
        float64, sparse ones in CSR form, and are not copied when they already are.
    names : a name for each view. Default: `view0`, `view1`, ...
    edges : directed pairs of rows, shape (edges, 2). Indexing keeps those among the chosen rows.
    columns : for each view, its columns' names or None. Default: those of a DataFrame.

    Examples
    --------
    >>> X = Views([np.eye(3), np.ones((3, 2))], names=["page", "links"])
    >>> X[:2]
    Views(2 rows; page: 3, links: 2)
    """

    def __init__(
        self,
        arrays: Iterable[Any] | Mapping[str, Any],
        names: Sequence[str] | None = None,
        edges: Any = None,
        columns: Sequence[Sequence[str] | None] | None = None,
    ) -> None:
        if isinstance(arrays, Mapping):
            names, arrays = names or list(arrays), arrays.values()
        elif getattr(arrays, "ndim", None) == 2:
            raise InputError("Views takes a list of matrices. For one view, write Views([X]).")
        given = list(arrays)
        if not given:
            raise InputError("Views needs at least one view.")
        if names is None:
            names = [f"view{position}" for position in range(len(given))]
        self.names = [str(name) for name in names]
        if len(self.names) != len(given) or len(set(self.names)) != len(given):
            raise InputError(f"{len(given)} views need as many distinct names, not {self.names}.")
        self.arrays: list[Matrix] = list(map(_as_matrix, given, self.names))
        if len({array.shape[0] for array in self.arrays}) > 1:
            raise InputError(_unequal_rows(self.names, self.arrays))
        if columns is None:
            columns = [getattr(array, "columns", None) for array in given]
        if len(columns) != len(given):
            raise InputError(
                f"columns has {len(columns)} entries for {len(given)} views. "
                "Give each view a list of names, or None."
            )
        self.columns = [_as_column_names(*each) for each in zip(columns, self.arrays, strict=True)]
        self.edges = None if edges is None else _as_edges(edges, len(self))

    def __len__(self) -> int:
        return int(self.arrays[0].shape[0])

    @property
    def n_views(self) -> int:
        return len(self.arrays)

    @property
    def widths(self) -> list[int]:
        """The number of columns in each view."""
        return [array.shape[1] for array in self.arrays]

    @property
    def shape(self) -> tuple[int, int]:
        """Rows, and the columns of all views together."""
        return len(self), sum(self.widths)

    @property
    def is_sparse(self) -> bool:
        """Whether any view is sparse."""
        return any(map(sparse.issparse, self.arrays))

    @property
    def is_finite(self) -> bool:
        """Whether no value is NaN or infinite."""
        return all(np.isfinite(A.data if sparse.issparse(A) else A).all() for A in self.arrays)

    def __getitem__(self, rows: Any) -> "Views":
        """A copy of the chosen rows: a position, slice, mask or list of positions."""
        if isinstance(rows, tuple):  # scikit-learn writes X[rows, ...].
            rows, *rest = rows
            if not all(map(_takes_everything, rest)):
                raise IndexError("Views are indexed by rows alone. Pick views with .select().")
        if isinstance(rows, str):
            raise IndexError(f"Views are indexed by rows. For a view, use .select(['{rows}']).")
        chosen = np.atleast_1d(np.arange(len(self))[rows])
        edges = None if self.edges is None else _edges_among(self.edges, chosen, len(self))
        return self.replace(arrays=[array[chosen] for array in self.arrays], edges=edges)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        """All views side by side, so that a plain scikit-learn classifier takes Views too."""
        return np.array(self.densified().concatenated(), dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        views = ", ".join(
            f"{name}: {array.shape[1]}{' sparse' if sparse.issparse(array) else ''}"
            for name, array in zip(self.names, self.arrays, strict=True)
        )
        edges = "" if self.edges is None else f"; {len(self.edges)} edges"
        return f"Views({len(self)} rows; {views}{edges})"

    def replace(self, **changes: Any) -> "Views":
        """These views with other `arrays`, `names`, `edges` or `columns`. The rest is kept."""
        return Views(**{name: getattr(self, name) for name in _PARTS} | changes)

    def position(self, view: int | str) -> int:
        """The position of a view given by name or by position."""
        if isinstance(view, str):
            if view not in self.names:
                raise InputError(f"no view named '{view}'. {suggest(view, self.names)}")
            return self.names.index(view)
        if not 0 <= view < self.n_views:
            there = ", ".join(f"{at} ({name})" for at, name in enumerate(self.names))
            raise InputError(f"no view at position {view}. The views are: {there}.")
        return int(view)

    def select(self, views: Iterable[int | str]) -> "Views":
        """The chosen views, by name or 0-based position, with all rows."""
        chosen = [self.position(view) for view in views]
        return Views(
            [self.arrays[at] for at in chosen],
            [self.names[at] for at in chosen],
            self.edges,
            [self.columns[at] for at in chosen],
        )

    def concatenated(self) -> Matrix:
        """All views side by side in one matrix, which is sparse if any view is."""
        if self.n_views == 1:
            return self.arrays[0]
        if self.is_sparse:
            return _as_matrix(sparse.hstack(list(map(sparse.csr_array, self.arrays))), "all")
        return np.hstack(self.arrays)

    def densified(self) -> "Views":
        """The same views, all dense."""
        arrays = [each.toarray() if sparse.issparse(each) else each for each in self.arrays]
        return self.replace(arrays=arrays)

    def followed_by(self, other: "Views") -> "Views":
        """These rows and then those of `other`, which has the same views."""
        arrays = [
            sparse.vstack([top, sparse.csr_array(bottom)])
            if sparse.issparse(top)
            else np.vstack([top, bottom.toarray() if sparse.issparse(bottom) else bottom])
            for top, bottom in zip(self.arrays, other.arrays, strict=True)
        ]
        parts = [(self.edges, 0), (other.edges, len(self))]
        edges = [pairs + offset for pairs, offset in parts if pairs is not None]
        return self.replace(arrays=arrays, edges=np.vstack(edges) if edges else None)

    def check_finite(self, row_numbers: np.ndarray | None = None, allow_nan: bool = False) -> None:
        """Raise an InputError that locates the first NaN or infinite value, if there is one."""
        for name, array, columns in zip(self.names, self.arrays, self.columns, strict=True):
            values = array.data if sparse.issparse(array) else array
            bad = np.flatnonzero(np.isinf(values) if allow_nan else ~np.isfinite(values))
            if not bad.size:
                continue
            if sparse.issparse(array):
                row = np.searchsorted(array.indptr, bad[0], side="right") - 1
                column = array.indices[bad[0]]
            else:
                row, column = divmod(bad[0], array.shape[1])
            missing = np.isnan(array[row, column])
            raise InputError(
                f"view '{name}' has {'a missing value (NaN)' if missing else 'an infinite value'} "
                f"at row {row if row_numbers is None else row_numbers[row]}, "
                f"column {repr(columns[column]) if columns else column} (counting from 0; "
                f"{len(bad)} not finite in all). Remove or replace such values."
            )


def as_views(X: Any) -> Views:
    """`X` as Views: it may already be, or be a list of matrices, or one matrix."""
    if isinstance(X, Views):
        return X
    if hasattr(X, "__array__") and not hasattr(X, "ndim"):
        X = np.asarray(X)
    if isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1:
        # A list of views, or of one view's rows.
        is_one_view = not all(map(_is_matrix, itertools.islice(X, 1)))
    else:
        is_one_view = getattr(X, "ndim", None) == 2
    return Views([X] if is_one_view else X)


def _is_matrix(array: Any) -> bool:
    return np.ndim(array[:1] if isinstance(array, list | tuple) else array) > 1


def _takes_everything(index: Any) -> bool:
    return index is ... or (isinstance(index, slice) and index == slice(None))


def _as_matrix(array: Any, name: str) -> Matrix:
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
            raise InputError(f"view '{name}' is not a matrix of numbers: {error}") from None
    if matrix.ndim != 2 or matrix.shape[1] == 0:
        raise InputError(
            f"view '{name}' has shape {matrix.shape}. A view is a matrix with a row per example "
            "and at least one column. Reshape your data."
        )
    return matrix


def _as_column_names(names: Sequence[str] | None, array: Matrix) -> tuple[str, ...] | None:
    if names is None:
        return None
    if len(names) != array.shape[1]:
        raise InputError(f"{len(names)} column names were given for {array.shape[1]} columns.")
    return names if isinstance(names, tuple) else tuple(map(str, names))


def _unequal_rows(names: list[str], arrays: list[Matrix]) -> str:
    shapes = ", ".join(
        f"'{name}' has {array.shape[0]} rows of {array.shape[1]} columns"
        for name, array in zip(names, arrays, strict=True)
    )
    return f"the views differ in length: {shapes}. Every view needs one row for each example."


def _as_edges(edges: Any, n_rows: int) -> np.ndarray:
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


def _edges_among(edges: np.ndarray, chosen: np.ndarray, n_rows: int) -> np.ndarray:
    new_position = np.full(n_rows, -1)
    new_position[chosen] = np.arange(len(chosen))
    renumbered = new_position[edges]
    return renumbered[(renumbered >= 0).all(axis=1)]
