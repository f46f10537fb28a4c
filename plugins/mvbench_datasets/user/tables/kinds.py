"""Views of text and of kernels, made of a file's columns."""

import numpy as np

from mvbench import InputError
from mvbench_datasets.user.formats.source import Source
from mvbench_datasets.user.tables.matching import Identifiers
from mvbench_datasets.user.tables.roles import identifier_kind


def content_columns(source: Source, kind: str, columns: np.ndarray) -> list[int]:
    """The columns of a text or kernel view that cannot be a label or an identifier."""
    if kind == "kernel":  # Ids may come first, and labels last.
        start = 1 if len(columns) > len(source) else 0
        return list(columns[start : len(source)].tolist())
    return [at for at in columns.tolist() if len(columns) == 1 or _is_prose(source.text(at))]


def _is_prose(cells: np.ndarray) -> bool:
    filled = [cell for cell in cells.tolist() if cell]
    return 2 * sum(len(cell.split(None, 1)) > 1 for cell in set(filled)) > len(filled)


def joined_text(source: Source, columns: np.ndarray, order: np.ndarray) -> np.ndarray:
    """A string for each row of `order`: its cells, joined with a space."""
    rows = zip(*(source.cells(at, order).tolist() for at in columns.tolist()), strict=True)
    return np.array([" ".join(filter(None, cells)) for cells in rows], dtype=object)


def _starts_with_row_names(source: Source) -> bool:
    named = source.numbers(0)[1].all() or source.text(0)[0] in source.names[1:]
    return bool(named or identifier_kind(source, 0))


def kernel_columns(source: Source, columns: np.ndarray, view: str) -> np.ndarray:
    """A kernel's column for each of the file's rows: by the header's ids, or else by position."""
    id_column = next((at for at, role in source.taken.items() if role == "id"), None)
    if len(columns) == len(source) + 1 and columns[0] == 0 and _starts_with_row_names(source):
        columns = columns[1:]
    if id_column is None and 0 not in {*columns, *source.taken} and _starts_with_row_names(source):
        id_column = 0
    if len(columns) != len(source):
        raise InputError(
            f"{source.name}: view '{view}' is a kernel, but has {len(source):,} rows and "
            f"{len(columns):,} columns besides ids and labels. It needs a column for each row. "
            "Check 'header' and 'id', or list other columns under 'ignore'."
        )
    if id_column is not None and source.names:
        rows = Identifiers(source, id_column).rows_of([source.names[at] for at in columns])
        if np.array_equal(np.sort(rows), np.arange(len(source))):
            return np.asarray(columns[np.argsort(rows)])
    return columns
