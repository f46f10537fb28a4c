"""`Views`: several matrices that describe the same rows."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from mvbench.data import parts
from mvbench.data.indexes import check_same_order, common_index, in_order, index_of
from mvbench.data.parts import Matrix
from mvbench.errors import InputError, Unsuitable, suggest

_PARTS = ("arrays", "names", "edges", "columns", "own_columns")
_BY_VIEW = ("arrays", "names", "columns", "kinds")
_CONVERTERS = {"text": parts.as_texts, "kernel": parts.as_kernel}


class Views:
    """One dense or sparse matrix per view, all with the same rows.

    Length and indexing are by rows, so scikit-learn's model selection splits rows, not views.

    Parameters
    ----------
    arrays : a list of matrices, or a dict from names to matrices. They are held in `.arrays` as
        float64, sparse ones in CSR form, and are not copied when they already are. DataFrames are
        matched by their index, which is kept in `.index`, and so are labels in a Series.
    names : a name for each view. Default: `view0`, `view1`, ...
    edges : directed pairs of rows, shape (edges, 2). Indexing keeps those among the chosen rows.
    columns : for each view, its columns' names or None. Default: those of a DataFrame.
    kinds : `features`, `kernel` or `text`: one for all views, a list, or a dict from some names.
        A kernel view has a row's similarity to each row of the data set, and a text view a string
        per row. `kernel-features` is what mvbench makes of a kernel for learners that need columns.
    present : a mask of shape (rows, views), True where a row has the view. Default: everywhere.
        What stands in an absent row does not matter. Every row needs at least one view.
    own_columns : each row's own column in the kernel views. Default: its position, if they are
        square. Indexing keeps all columns, and a fit then uses those of its training rows alone.

    Examples
    --------
    >>> X = Views([np.eye(3), np.ones((3, 2))], names=["page", "links"])
    >>> X[:2]
    Views(2 rows; page: 3, links: 2)
    """

    index: np.ndarray | None = None

    def __init__(
        self,
        arrays: Iterable[Any] | Mapping[str, Any],
        names: Sequence[str] | None = None,
        edges: Any = None,
        columns: Sequence[Sequence[str] | None] | None = None,
        *,
        kinds: str | Sequence[str] | Mapping[str, str] | None = None,
        present: Any = None,
        own_columns: np.ndarray | None = None,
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
        self.kinds = parts.as_kinds(kinds, self.names)
        if (index := common_index([*given, present])) is not None:
            given, present = self._matched(index, given, present, edges)
        self.arrays: list[Matrix] = [
            _CONVERTERS.get(kind, parts.as_matrix)(array, name)
            for array, name, kind in zip(given, self.names, self.kinds, strict=True)
        ]
        if len({array.shape[0] for array in self.arrays}) > 1:
            raise InputError(_unequal_rows(self))
        if columns is None:
            columns = [getattr(array, "columns", None) for array in given]
        if len(columns) != len(given):
            raise InputError(
                f"columns has {len(columns)} entries for {len(given)} views. "
                "Give each view a list of names, or None."
            )
        self.columns = list(map(parts.as_column_names, columns, self.widths))
        self.edges = None if edges is None else parts.as_edges(edges, len(self))
        self._mask = None if present is None else parts.as_mask(present, len(self), len(given))
        widths = {self.widths[at] for at in self.of_kind("kernel")}
        if own_columns is None and widths == {len(self)}:
            own_columns = np.arange(len(self))
        self.own_columns = own_columns if widths else None
        for at in self.of_kind("text"):
            for row in np.flatnonzero(self.present[:, at]):
                if not isinstance(text := self.arrays[at][row], str):
                    raise InputError(
                        f"view '{self.names[at]}' is text, but row {row} holds {text!r}. Give it "
                        "a string, or mark the row as absent in `present`."
                    )

    def _matched(
        self, index: np.ndarray, given: list[Any], present: Any, edges: Any
    ) -> tuple[list[Any], Any]:
        """The views and their mask, with the rows of DataFrames in the order of `index`."""
        others = {f"view '{name}'": each for name, each in zip(self.names, given, strict=True)}
        for name, each in (others | {"present": present, "edges": edges}).items():
            if each is not None and (index_of(each) is None or name == "edges"):
                check_same_order(index, given, name)
        if "kernel" in self.kinds:
            check_same_order(index, given, "a kernel's list of columns")
        self.index = index
        arrays = [in_order(index, each, name) for name, each in others.items()]
        return arrays, in_order(index, present, "present")

    def __len__(self) -> int:
        return int(self.arrays[0].shape[0])

    @property
    def n_views(self) -> int:
        return len(self.arrays)

    @property
    def widths(self) -> list[int]:
        """The number of columns in each view. Text counts as one."""
        return [array.shape[1] if array.ndim == 2 else 1 for array in self.arrays]

    @property
    def present(self) -> np.ndarray:
        """A mask of shape (rows, views), True where a row has the view."""
        return np.ones((len(self), self.n_views), bool) if self._mask is None else self._mask

    @property
    def is_complete(self) -> bool:
        """Whether every row has every view."""
        return self._mask is None or bool(self._mask.all())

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
        """Whether no value is NaN or infinite, absent rows apart."""
        numbers = (A for A in self.blanked().arrays if A.ndim == 2)
        return all(np.isfinite(A.data if sparse.issparse(A) else A).all() for A in numbers)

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
        own = None if self.own_columns is None else self.own_columns[chosen]
        views = self.replace(
            present=None if self._mask is None else parts.DerivedMask(self._mask[chosen]),
            arrays=[array[chosen] for array in self.arrays],
            edges=edges,
            own_columns=own,
        )
        views.index = None if self.index is None else self.index[chosen]
        return views

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        """All views side by side, so that a plain scikit-learn classifier takes Views too."""
        if not self.is_complete or set(self.kinds) & {"kernel", "text"}:
            raise InputError(
                "Views with absent rows, kernels or text are no plain matrix. To use a "
                "scikit-learn classifier on them, wrap it: make_learner('sklearn', estimator=...)."
            )
        return np.array(self.densified().concatenated(), dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        views = []
        for at, name in enumerate(self.names):
            text = f"{name}: {self.kinds[at] if self.kinds[at] in _CONVERTERS else self.widths[at]}"
            if sparse.issparse(self.arrays[at]):
                text += " sparse"
            if absent := np.sum(~self.present[:, at]):
                text += f" ({absent} absent)"
            views.append(text)
        edges = "" if self.edges is None else f"; {len(self.edges)} edges"
        return f"Views({len(self)} rows; {', '.join(views)}{edges})"

    def replace(self, **changes: Any) -> "Views":
        """These views with other values for some of the parameters. The rest is kept."""
        kept: dict[str, Any] = {name: getattr(self, name) for name in _PARTS}
        if set(self.kinds) != {"features"}:
            kept["kinds"] = self.kinds
        if not self.is_complete:
            kept["present"] = parts.DerivedMask(self.present)
        views = Views(**kept | changes)
        if views.index is None and len(views) == len(self):
            views.index = self.index
        return views

    def of_kind(self, kind: str) -> list[int]:
        """The positions of the views of this kind."""
        return [at for at, own in enumerate(self.kinds) if own == kind]

    def present_rows(self, view: int) -> Matrix:
        """One view's rows, without the absent ones."""
        array = self.arrays[view]
        return array if self.is_complete else array[self.present[:, view]]

    def blanked(self) -> "Views":
        """The same views with zeros, or empty strings, in absent rows."""
        if self.is_complete:
            return self
        return self.replace(arrays=list(map(_blanked, self.arrays, self.present.T)))

    def absent_as_in(self, source: "Views") -> "Views":
        """These views, absent where their namesakes in `source` are, unless given a mask."""
        if self._mask is not None or source.is_complete:
            return self
        masks, whole = (
            dict(zip(source.names, source.present.T, strict=True)),
            np.ones(len(self), bool),
        )
        return self.replace(
            present=parts.DerivedMask(np.column_stack([masks.get(n, whole) for n in self.names]))
        )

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
        """The chosen views, by name or 0-based position, with all rows, even those left empty."""
        chosen = [self.position(view) for view in views]
        return self.replace(
            present=None if self._mask is None else parts.DerivedMask(self._mask[:, chosen]),
            **{part: [getattr(self, part)[at] for at in chosen] for part in _BY_VIEW},
        )

    def concatenated(self) -> Matrix:
        """All views side by side in one matrix, which is sparse if any view is."""
        self.check_numeric()
        if self.n_views == 1:
            return self.arrays[0]
        if self.is_sparse:
            return parts.as_matrix(sparse.hstack(list(map(sparse.csr_array, self.arrays))), "all")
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
            else np.concatenate([top, bottom.toarray() if sparse.issparse(bottom) else bottom])
            for top, bottom in zip(self.arrays, other.arrays, strict=True)
        ]
        halves = [(self.edges, 0), (other.edges, len(self))]
        edges = [pairs + offset for pairs, offset in halves if pairs is not None]
        complete = self.is_complete and other.is_complete
        return self.replace(
            present=None
            if complete
            else parts.DerivedMask(np.vstack([self.present, other.present])),
            arrays=arrays,
            edges=np.vstack(edges) if edges else None,
            own_columns=None,
        )

    def beside(self, other: "Views") -> "Views":
        """These views and then those of `other`, which has the same rows."""
        lists = {part: getattr(self, part) + getattr(other, part) for part in _BY_VIEW}
        complete = self.is_complete and other.is_complete
        mask = None if complete else parts.DerivedMask(np.hstack([self.present, other.present]))
        return self.replace(present=mask, **lists)

    def check_numeric(self) -> None:
        """Raise Unsuitable if a view is text."""
        if texts := self.of_kind("text"):
            raise Unsuitable(
                f"view '{self.names[texts[0]]}' is text, and features are needed. Make them "
                "before any other step, as in views: [tfidf]."
            )

    def check_finite(self, row_numbers: np.ndarray | None = None, allow_nan: bool = False) -> None:
        """Raise an InputError that locates the first NaN or infinite value, if there is one."""
        for name, array, columns in zip(
            self.names, self.blanked().arrays, self.columns, strict=True
        ):
            if array.ndim == 1:
                continue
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


def _blanked(array: Matrix, kept: np.ndarray) -> Matrix:
    array = array.copy()
    if sparse.issparse(array):
        array.data[np.repeat(~kept, np.diff(array.indptr))] = 0
        array.eliminate_zeros()
    else:
        array[~kept] = "" if array.ndim == 1 else 0
    return array


def _unequal_rows(views: Views) -> str:
    shapes = ", ".join(
        f"'{name}' has {array.shape[0]} rows of {width} columns"
        for name, array, width in zip(views.names, views.arrays, views.widths, strict=True)
    )
    return f"the views differ in length: {shapes}. Every view needs one row for each example."


def _edges_among(edges: np.ndarray, chosen: np.ndarray, n_rows: int) -> np.ndarray:
    new_position = np.full(n_rows, -1)
    new_position[chosen] = np.arange(len(chosen))
    renumbered = new_position[edges]
    return renumbered[(renumbered >= 0).all(axis=1)]
