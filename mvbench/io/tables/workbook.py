"""The rows of a sheet in an xlsx workbook."""

import contextlib
import functools
import itertools
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from mvbench.errors import InputError, ParameterError, suggest
from mvbench.io.tables.layout import assemble
from mvbench.io.tables.numbers import is_number
from mvbench.io.tables.table import UNSAVED, Row, Table, folded


def read_workbook(path: Path, sheet: str | None, header: bool | None) -> Table:
    """The table on `sheet`, or on the one sheet that holds a table of numbers."""
    import openpyxl

    try:
        with warnings.catch_warnings(), path.open("rb") as file:
            warnings.simplefilter("ignore")  # About styles and extensions, which are not read.
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            with contextlib.closing(book):
                sheets = {each.title: each for each in book.worksheets}
                title = _choose(path, sheets, sheet)
                source = f"{path.name}, sheet '{title}'" if len(sheets) > 1 else path.name
                # Finding the formulas takes a second reading, so it waits for an empty cell.
                rows = _rows(sheets[title], functools.cache(lambda: _formula_cells(file, title)))
                table = assemble(source, rows, header=header, ragged=True)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Damage surfaces as errors of zip, XML and openpyxl alike.
        raise InputError(f"{path} is damaged, or is not an xlsx workbook: {error}") from None
    if len(sheets) == 1:
        return table
    return replace(table, notes=(f"Read from the sheet '{title}'.", *table.notes))


def _choose(path: Path, sheets: dict[str, Any], wanted: str | None) -> str:
    if wanted is not None:
        for title in sheets:
            if folded(title) == folded(wanted):
                return title
        message = f"{path.name} has no sheet named '{wanted}'. {suggest(wanted, sheets)}"
        raise ParameterError("sheet", message)
    tables = [title for title, each in sheets.items() if _holds_data(each)]
    if len(tables) > 1:
        names = ", ".join(map(repr, tables))
        raise InputError(f"{path.name} has tables on the sheets {names}. Name one with 'sheet'.")
    return tables[0] if tables else next(iter(sheets))


def _holds_data(sheet: Any) -> bool:
    rows = itertools.islice(_rows(sheet), 200)
    return (
        sum(any(map(is_number, cells[:50])) and sum(map(bool, cells)) > 1 for _, cells in rows) > 2
    )


def _formula_cells(file: BinaryIO, title: str) -> set[str]:
    import openpyxl

    with contextlib.closing(openpyxl.load_workbook(file, read_only=True)) as book:
        (sheet := book[title]).reset_dimensions()
        return {cell.coordinate for row in sheet for cell in row if cell.data_type == "f"}


def _rows(sheet: Any, formulas: Callable[[], set[str]] = set) -> Iterator[Row]:
    def text(cell: Any) -> str:
        # A formula that gave "" has the type of text, and a cell never written has no coordinate.
        empty = cell.value is None and cell.data_type == "n" and hasattr(cell, "coordinate")
        return UNSAVED if empty and cell.coordinate in formulas() else _text(cell.value)

    sheet.reset_dimensions()  # Some programs write a wrong size, which would hide rows.
    for number, row in enumerate(sheet.iter_rows(), start=1):
        cells = list(map(text, row))
        while cells and not cells[-1]:
            cells.pop()
        yield number, cells


def _text(value: Any) -> str:
    if isinstance(value, float) and len((text := repr(value)).partition(".")[2]) == 3:
        return f"{text}0" if "e" not in text else text  # So that 1.234 cannot pass for thousands.
    return "" if value is None else str(value).strip()
