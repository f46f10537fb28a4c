"""Choosing the reader for a table's file."""

from dataclasses import replace
from pathlib import Path

from mvbench.errors import InputError
from mvbench.io.tables.delimited import parse_delimited
from mvbench.io.tables.parquet import SUFFIXES, read_parquet
from mvbench.io.tables.table import Table
from mvbench.io.tables.workbook import read_workbook
from mvbench.io.text import open_text


def read_table(
    path: Path,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    allow_empty: bool = False,
) -> Table:
    """Read delimited text, xlsx or Parquet. `header` says whether it has one, if that is known.

    The separator, decimal mark and header are found from the content. See `open_text`. A folder
    is read as the parts of one Parquet table. A header alone is refused, unless `allow_empty`.
    """
    suffix = path.suffix.lower()
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"{path}: no such file.")
    if path.is_dir() or suffix in SUFFIXES:
        table = read_parquet(path)
    elif suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: this format is not read. Save it as xlsx or CSV.")
    elif suffix in (".xlsx", ".xlsm"):
        table = read_workbook(path, sheet, header)
    else:
        with open_text(path, encoding) as file:
            table = parse_delimited(path.name, list(file), header)
        table = replace(table, notes=(*file.notes, *table.notes))
    if not len(table) and not allow_empty:
        raise InputError(f"{table.source} has a header but no rows of data.")
    return table
