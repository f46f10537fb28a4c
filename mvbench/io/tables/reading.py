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
    path: Path, *, sheet: str | None = None, header: bool | None = None, encoding: str | None = None
) -> Table:
    """Read delimited text, xlsx or Parquet. `header` says whether it has one, if that is known.

    The separator, decimal mark and header are found from the content. See `open_text`. A folder
    is read as the parts of one Parquet table.
    """
    if path.is_dir():
        return read_parquet(path)
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: this format is not read. Save it as xlsx or CSV.")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return read_workbook(path, sheet, header)
    if path.suffix.lower() in SUFFIXES:
        return read_parquet(path)
    with open_text(path, encoding) as file:
        table = parse_delimited(path.name, list(file), header)
    return replace(table, notes=(*file.notes, *table.notes))
