"""The rows of a sheet in an xlsx workbook."""

import contextlib
import itertools
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from mvbench.errors import InputError, ParameterError, suggest
from mvbench.io.tables.layout import Row, assemble
from mvbench.io.tables.numbers import is_number
from mvbench.io.tables.table import Table, folded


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
                table = assemble(source, _rows(sheets[title]), header=header, ragged=True)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Damage surfaces as errors of zip, XML and openpyxl alike.
        raise InputError(f"{path} is damaged, or is not an xlsx workbook: {error}") from None
    chosen = [f"Read from the sheet '{title}'."] * (len(sheets) > 1)
    return replace(table, notes=(*chosen, *table.notes))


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


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs write a wrong size, which would hide rows.
    for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        cells = list(map(_text, values))
        while cells and not cells[-1]:
            cells.pop()
        yield number, cells


def _text(value: Any) -> str:
    if isinstance(value, float) and len((text := repr(value)).partition(".")[2]) == 3:
        return f"{text}0" if "e" not in text else text  # So that 1.234 cannot pass for thousands.
    return "" if value is None else str(value).strip()
