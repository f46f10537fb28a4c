"""Reading a file of pairs of rows."""

from pathlib import Path

import numpy as np
from scipy import sparse

from mvbench import InputError
from mvbench_datasets.user.categories import canonical
from mvbench_datasets.user.formats.opening import holds_arrays, open_source
from mvbench_datasets.user.tables.matching import Identifiers


def read_edges(
    path: Path, encoding: str | None, rows: int, ids: Identifiers | None, notes: list[str]
) -> np.ndarray:
    """Pairs of row positions, from pairs of ids or, where the rows have none, of positions."""
    source = open_source(path, header=False, encoding=encoding)
    if holds_arrays(path) and len(source) == source.width == rows > 2:
        adjacency = sparse.coo_array(source.matrix(np.arange(rows), {}))
        return np.column_stack(adjacency.nonzero())
    if holds_arrays(path) and len(source) == 2 < source.width:
        source = open_source(path, transposed=True)
    if source.width == 1:  # Two words may as well be one name, so spaces were not tried.
        source = open_source(path, header=False, encoding=encoding, separator=" ")
    notes += [f"{source.name}: {note}" for note in source.notes]
    first = int(source.width == 3 and source.text(0)[0] == "")  # An index, as pandas writes it.
    if source.width - first != 2:
        raise InputError(f"{source.name} has {source.width} columns, but edges are pairs of rows.")
    cells = np.column_stack([source.text(first), source.text(first + 1)]).ravel().tolist()
    if ids:
        ends = ids.rows_of(cells)
    else:
        digits = map(canonical, cells)
        ends = np.array([int(t) if t.isdecimal() and len(t) < 19 else -1 for t in digits])
    ends = ends.reshape(-1, 2)
    has_header = first == 1 or ((ends[0] < 0).all() and not any(map(str.isdigit, cells[:2])))
    top = 1 if has_header else 0
    ends = ends[top:]
    if has_header:
        notes.append(f"{source.name}: the first row was taken for a header.")
    if not ids and ends.size and ends.min() >= 1 and ends.max() == rows:
        notes.append(f"{source.name} counts the rows from 1.")
        return ends - 1
    if len(bad := np.argwhere((ends < 0) | (ends >= rows))):
        row, column = bad[0] + (top, first)
        wanted = f"an id in {ids.where}" if ids else f"a row position from 0 to {rows - 1}"
        raise InputError(
            f"{source.place(row, column)}: '{source.text(column)[row]}' is not {wanted}. "
            + ("Correct or remove the edge." if ids else "For ids, name their column with 'id'.")
        )
    notes.append(f"{source.name} pairs {'ids' if ids else 'row positions, counted from 0'}.")
    return ends
