"""Reading one file that holds the views, the labels and what else is known of the rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mvbench import InputError, Views
from mvbench.io import check_memory

from .files import read_variables
from .labels import as_label_vector, find_label, labels_in, same_classes
from .variables import Variables, is_numeric, is_vector
from .views import ViewFinder, named_variables, orient


@dataclass(frozen=True, eq=False)
class Bundle:
    """What a file holds, for all of its rows.

    Attributes
    ----------
    labeled : the mask of the rows that have a label. Elsewhere `labels` means nothing.
    notes : sentences that say what was found, transposed and left out.
    reading : the parameters that give this reading explicitly.
    part, ungrouped : as in `Dataset`.
    categories : for each view, by position, the categories that a coded column's numbers stand for.
    """

    views: Views
    labels: np.ndarray
    labeled: np.ndarray
    ids: np.ndarray | None
    groups: np.ndarray | None
    folds: np.ndarray | None
    notes: tuple[str, ...]
    reading: Mapping[str, Any]
    part: str = ""
    ungrouped: str = ""
    categories: Mapping[str, Mapping[int, np.ndarray]] = field(default_factory=dict)


def read_bundle(
    path: str | Path,
    *,
    views: Any = None,
    label: str | None = None,
    id: str | None = None,
    groups: str | None = None,
    folds: str | None = None,
    edges: str | None = None,
    orientation: str | None = None,
) -> Bundle:
    """Read a MAT, NPZ or NPY file, finding the views, labels and orientation that are not given.

    `views` is a cell array or struct of views, a list of variables, or a mapping from views' names
    to variables. `orientation` is `rows` or `columns`. The other keys each name a variable.
    """
    if orientation not in (None, "rows", "columns"):
        raise InputError(f"{path}: `orientation` must be rows or columns, not {orientation!r}.")
    variables = read_variables(path)
    keys = {"id": id, "groups": groups, "folds": folds, "edges": edges}
    keys = {key: name for key, name in keys.items() if name is not None}
    taken = {leaf for key, name in keys.items() for leaf in variables.under(name, key)}
    if label is None:
        given = [variables.under(name, "views") for name in named_variables(views)]
        alone = {each[0] for each in given if len(each) == 1}
        label = find_label(variables, taken | alone, [leaf for each in given for leaf in each])
    stored = variables.array(label, "label")
    try:
        labels, labeled = as_label_vector(stored)
    except InputError as error:
        raise variables.error(f"`label`: '{label}': {error}") from None
    taken.update(variables.under(label, "label"))

    rows = len(labels)
    finder = ViewFinder(variables, (labels, labeled), taken)
    views = finder.find() if views is None else views
    chosen = finder.resolve(views)
    names = list(chosen.values())
    matrices, transposed, orientation = orient(variables, names, rows, orientation)
    check_memory(
        sum(8 * matrix.size for matrix in matrices),
        f"{path}: holding the views",
        "Choose fewer with `views`, or save them as sparse matrices.",
    )
    pairs = None if edges is None else _edges(variables, edges, rows)
    try:
        built = Views(matrices, list(chosen), pairs)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None

    form = "" if is_vector(stored) else ", one-hot, with classes numbered from 0"
    notes = [f"The views are {variables.listing(names)}. The labels are {label}{form}."]
    if transposed:
        notes.append(f"Transposed, to make the examples rows: {variables.listing(transposed)}.")
    notes += _left_out(finder, taken | set(names))
    notes += _suspect_columns(built, labels, labeled)
    reading = {"views": views, "label": label, **keys}
    if orientation:
        reading["orientation"] = orientation
    return Bundle(
        views=built,
        labels=labels,
        labeled=labeled,
        ids=_per_row(variables, "id", id, rows),
        groups=_per_row(variables, "groups", groups, rows),
        folds=_per_row(variables, "folds", folds, rows),
        notes=tuple(notes),
        reading=reading,
        part=label,
    )


def _per_row(variables: Variables, key: str, name: str | None, rows: int) -> np.ndarray | None:
    if name is None:
        return None
    stored = variables.array(name, key)
    if not is_vector(stored) or rows not in stored.shape or stored.dtype.kind not in "biufU":
        raise variables.error(f"`{key}`: '{name}' must be a vector of {rows} values, one per row.")
    values, present = as_label_vector(stored)
    if not present.all():
        row = present.argmin() + variables.first_row
        raise InputError(f"{variables.path}: `{key}`: '{name}' has no value for row {row}.")
    distinct, counts = np.unique(values, return_counts=True)
    if key == "id" and counts.max() > 1:
        raise InputError(
            f"{variables.path}: `id`: '{name}' gives {counts.max()} rows the id "
            f"'{distinct[counts.argmax()]}'. For rows that belong together, use `groups`."
        )
    return values


def _edges(variables: Variables, name: str, rows: int) -> np.ndarray:
    stored, first = variables.array(name, "edges"), variables.first_row
    if 0 in stored.shape:
        return np.empty((0, 2), dtype=np.int64)
    if is_numeric(stored) and stored.shape == (rows, rows):
        return np.column_stack(stored.nonzero())
    if stored.dtype.kind not in "iuf" or stored.ndim != 2 or 2 not in stored.shape:
        raise variables.error(
            f"`edges`: '{name}' must hold pairs of rows, or be a {rows} × {rows} adjacency matrix."
        )
    pairs = stored.toarray() if sparse.issparse(stored) else stored
    pairs = pairs if pairs.shape[1] == 2 else pairs.T
    if (bad := ~np.isin(pairs, np.arange(rows) + first)).any():
        raise InputError(
            f"{variables.path}: `edges`: '{name}' names row {pairs[bad][0]:g}, but in this format "
            f"the rows are {first} to {rows - 1 + first}."
        )
    return pairs.astype(np.int64) - first


def _left_out(finder: ViewFinder, used: set[str]) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for name in finder.variables.leaves:
        if name not in used:
            by_reason.setdefault(finder.objection(name) or "not in `views`", []).append(name)
    for reason, names in by_reason.items():
        yield f"Left out, being {reason}: {finder.variables.listing(names)}."


def _suspect_columns(views: Views, labels: np.ndarray, labeled: np.ndarray) -> Iterator[str]:
    """Warn of labels or row numbers that were saved as a matrix's first or last column."""
    for name, matrix in zip(views.names, views.arrays, strict=True):
        for position in sorted({0, matrix.shape[1] - 1}):
            column = labels_in(matrix[:, [position]])
            if column is None or column[0].dtype.kind == "f":
                continue
            where = f"Column {position} (counting from 0) of view '{name}'"
            if same_classes(column, (labels, labeled)):
                yield f"{where} is a copy of the labels. Remove it, or the scores mean nothing."
            elif (np.diff(column[0]) == 1).all():
                yield f"{where} numbers the rows. Remove it, or it is used as a feature."
