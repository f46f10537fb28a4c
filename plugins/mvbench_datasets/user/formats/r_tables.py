"""R's data frames and named arrays, read as the CSV files that write.csv makes of them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mvbench.io import Table, locate
from mvbench_datasets.user.arrays.files import read_r_objects
from mvbench_datasets.user.arrays.r_data import R_SUFFIXES, is_frame, row_names
from mvbench_datasets.user.arrays.values import Named
from mvbench_datasets.user.formats.source import MatrixSource, Source, TableSource
from mvbench_datasets.user.formats.transposing import transpose


def holds_one_frame(path: Path) -> bool:
    """Whether this is an R file with a data frame and nothing else."""
    if path.suffix.lower() not in R_SUFFIXES or not locate(path).is_file():
        return False
    objects = [each for _, each in _members("", read_r_objects(locate(path)))]
    return len(objects) == 1 and is_frame(objects[0])


def open_r_table(path: Path, variable: str | None, transposed: bool) -> Source | None:
    """The object `variable` of an R file, or its only one. None if that has no names."""
    if path.suffix.lower() not in R_SUFFIXES:
        return None
    objects = dict(_members("", read_r_objects(path)))
    name = path.name if variable is None else f"{path.name} ({variable})"
    if variable is None:
        # As among arrays, single values do not count.
        several = [each for each in objects.values() if np.size(getattr(each, "values", 0)) > 1]
        found = several[0] if len(several) == 1 else None
    else:
        found = objects.get(variable, _column(objects, variable))
    if isinstance(found, Named):
        if found.values.ndim > 2 or all(names is None for names in found.names):
            return None
        if found.values.ndim == 2 and found.values.dtype.kind in "biuf":
            return _matrix_source(name, found, transposed)
        transposed &= found.values.ndim == 2
        found = _as_frame(found)
    if found is None or not is_frame(found):
        return None
    if (rows := row_names(found)) is not None:
        found.insert(0, "", rows, allow_duplicates=True)
    table = Table.from_frame(name, found)
    return (
        transpose(table, True if rows is not None else None) if transposed else TableSource(table)
    )


def _members(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for field, each in value.items():
            yield from _members(f"{name}.{field}" if name else field, each)
    elif isinstance(value, list):
        for position, each in enumerate(value):
            yield from _members(f"{name}[{position}]", each)
    else:
        yield name, value


def _column(objects: dict[str, Any], variable: str) -> Any:
    """The column `FRAME.COLUMN`, as a frame with its row names."""
    for name, each in objects.items():
        heading = variable.removeprefix(f"{name}.")
        if is_frame(each) and heading != variable and heading in each.columns:
            return each[[heading]]
    return None


def _as_frame(array: Named) -> Any:
    import pandas as pd

    columns = array.names[1] if array.values.ndim == 2 else ["x"]
    return pd.DataFrame(array.values, index=array.names[0], columns=columns)


def _matrix_source(name: str, array: Named, transposed: bool) -> Source:
    """The row names become a first column without a heading. A sparse matrix stays sparse."""
    matrix = array.values.T if transposed else array.values
    rows, columns = reversed(array.names) if transposed else array.names
    headings = (
        [f"V{at + 1}" for at in range(matrix.shape[1])] if columns is None else columns.tolist()
    )
    if rows is None:
        return MatrixSource(name, matrix, names=headings)
    positions = np.arange(len(rows), dtype=float)[:, None]
    if sparse.issparse(matrix):
        matrix = sparse.hstack([sparse.csc_array(positions), matrix])
    else:
        matrix = np.hstack([positions, matrix])
    return MatrixSource(name, matrix, names=["", *headings], levels={0: rows.tolist()})
