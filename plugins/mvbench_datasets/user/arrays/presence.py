"""Which rows have which views: the key `present`, and finding the variable that it would name."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from mvbench import Matrix

from .values import all_missing
from .variables import Variables, as_vector, is_matrix, is_numeric, is_vector
from .views import ViewFinder, named_variables

_MOST_VIEWS = 32


def indicator_variables(present: Any) -> list[str]:
    """The variables that the key `present` names."""
    names = named_variables(present)
    return [name.removeprefix("~") if isinstance(name, str) else name for name in names]


def evident_indicator(finder: ViewFinder, named: Collection[str] = ()) -> str | None:
    """The value for `present`, if some matrix marks as absent only rows that are blank in a view.

    The variables `named` are known to be views.
    """
    leaves, rows = finder.variables.leaves, finder.rows
    candidates = {
        name: marks
        for name, value in leaves.items()
        if name not in finder.taken and name not in named
        if is_matrix(value) and min(value.shape) <= _MOST_VIEWS
        if (marks := _marks(value, rows)) is not None
    }
    blanks = [
        (name, blank)
        for name in ({*finder.candidates(), *named} if candidates else ())
        if name in leaves and is_matrix(value := leaves[name])
        for matrix in (value, value.T)
        if matrix.shape[0] == rows and not (blank := _blank(matrix)).all()
    ]
    for name, marks in candidates.items():
        others = [blank for other, blank in blanks if other != name]
        for spelling, mask in ((name, marks), (f"~{name}", ~marks)):
            if mask.any(axis=1).all() and _marks_blank_rows(mask, others):
                return spelling
    return None


def evident_vectors(
    variables: Variables, views: Mapping[str, Matrix], free: list[str]
) -> dict[str, str]:
    """For each view, the vector that is 0 in exactly its blank rows, if there is one."""
    rows = next(iter(views.values())).shape[0]
    vectors = {n: _marks(v, rows) for n in free if is_vector(v := variables.leaves[n])}
    marks = {name: each[:, 0] for name, each in vectors.items() if each is not None}
    blanks = {view: _blank(matrix) for view, matrix in views.items() if marks}
    return {
        view: name
        for view, blank in blanks.items()
        for name, kept in marks.items()
        if blank.any() and np.array_equal(blank, ~kept)
    }


def could_indicate(value: Any, views: Mapping[str, Matrix]) -> bool:
    """Whether `value` has the form of an indicator, marks some row, and keeps no row of NaN."""
    rows = next(iter(views.values())).shape[0]
    marks = _marks(value, rows) if is_matrix(value) and len(views) in value.shape else None
    if marks is None or marks.shape[1] != len(views):
        return False
    empty = np.column_stack(list(map(all_missing, views.values())))
    return bool(marks.any(axis=1).all() and not marks.all() and not (marks & empty).any())


def read_present(variables: Variables, present: Any, views: Mapping[str, Matrix]) -> np.ndarray:
    """The mask of shape (rows, views) that the key `present` gives."""
    names, rows = list(views), next(iter(views.values())).shape[0]
    if isinstance(present, Mapping):
        mask = np.ones((rows, len(names)), bool)
        for view, name in present.items():
            marks = _read(variables, name, rows)
            if view not in names or marks.shape[1] != 1:
                raise variables.error(
                    f"`present`: {{{view}: {name}}} must pair one of the views "
                    f"({', '.join(names)}) with a vector."
                )
            mask[:, names.index(view)] = marks[:, 0]
        return mask
    mask = np.hstack([_read(variables, name, rows) for name in named_variables(present)])
    if mask.shape[1] != len(names):
        raise variables.error(
            f"`present`: {present!r} marks the rows of {mask.shape[1]} views, but the views are "
            f"{', '.join(names)}. List them all in `views`, in its order. If no view is absent, "
            "set missing_views: false."
        )
    blanks = list(map(_blank, views.values()))
    if not (mask | np.column_stack(blanks)).all():
        if _marks_blank_rows(mask, blanks):
            raise variables.error(
                f"`present`: {present!r} marks the views' empty rows, but in another order than "
                f"{', '.join(names)}. List them in its order in `views`."
            )
        if _marks_blank_rows(~mask, blanks):
            raise variables.error(
                f"`present`: {present!r} would keep only the views' empty rows. A name after ~, "
                "as in '~missing', is 1 where a row lacks the view, and any other where it has it."
            )
    return mask


def _read(variables: Variables, spelling: Any, rows: int) -> np.ndarray:
    (name,), columns = indicator_variables(spelling), []
    for leaf in variables.under(name, "present"):
        if (marks := _marks(variables.readable(leaf), rows)) is None:
            raise variables.error(
                f"`present`: '{leaf}' must hold a 1 or a 0 for each of the {rows} rows."
            )
        columns.append(marks if name == spelling else ~marks)
    return np.hstack(columns)


def _marks(value: Any, rows: int) -> np.ndarray | None:
    """Truth values with a row per example, or None if `value` is not of that form."""
    if not is_numeric(value) or value.ndim > 2 or rows not in value.shape:
        return None
    tall: Any = as_vector(value)[:, None] if is_vector(value) else value
    tall = tall if tall.shape[0] == rows else tall.T
    tall = tall.toarray() if sparse.issparse(tall) else tall
    return tall == 1 if np.isin(tall, (0, 1)).all() else None


def _blank(matrix: Matrix) -> np.ndarray:
    """A mask of the rows that hold nothing but zeros and NaN, or no text."""
    if matrix.dtype.kind in "UO":
        return matrix.ravel() == ""
    return np.asarray(((matrix > 0) + (matrix < 0)).sum(axis=1)).ravel() == 0


def _marks_blank_rows(mask: np.ndarray, blanks: list[np.ndarray]) -> bool:
    """Whether rows are marked as absent, and each column's are all blank in one matrix."""
    return not mask.all() and all(any((kept | blank).all() for blank in blanks) for kept in mask.T)
