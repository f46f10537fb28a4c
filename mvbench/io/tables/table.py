"""`Table`: the cells of a file's table, each still as it was written."""

import functools
import math
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mvbench.errors import InputError
from mvbench.io.limits import check_memory
from mvbench.io.tables.frames import cells_of, count_cells
from mvbench.io.tables.numbers import Decimal, decimal_mark, parse_number, plain_numbers

Row = tuple[int, list[str]]
"""A row's number in the file, and its stripped cells."""

UNSAVED = "#UNSAVED!"
"""Stands in a cell for a formula whose value the workbook does not hold."""

BYTES_PER_CELL = 64  # Its text, a copy while the chunks are joined, and its number.
_SAMPLE_CELLS = 20_000
_CHUNK_CELLS = 200_000


def folded(name: str) -> str:
    """A name without the differences that people do not mean: case, spacing, accents' encoding."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def stack_rows(source: str, rows: Iterable[Row], width: int) -> tuple[np.ndarray, np.ndarray]:
    """The `cells` and `lines` of a Table, from rows of `width` cells, if they fit in memory."""
    text = np.dtypes.StringDType()
    chunks, chunk, lines = [], [], []
    for line, cells in rows:
        chunk.append(cells)
        lines.append(line)
        if len(chunk) * width >= _CHUNK_CELLS:
            check_memory(len(lines) * width * BYTES_PER_CELL, f"{source}, read as text,")
            chunks.append(np.array(chunk, dtype=text))
            chunk = []
    chunks.append(np.array(chunk, dtype=text).reshape(-1, width))
    return np.concatenate(chunks), np.array(lines, dtype=int)


@dataclass(frozen=True, eq=False)
class Table:
    """The body of a table, without titles, empty rows or totals.

    `source` names the file, and the sheet if it has several. `names` has each column's heading,
    or is None without a header. `cells` holds stripped text, and `lines` each row's number in the
    file. `notes` say what was left out or assumed. `decimal` is the mark to assume where the
    cells do not show it. `blank` numbers the empty rows below the header, and `separator` is that
    of delimited text. `binary` has the columns of bytes that are no text, such as images.
    """

    source: str
    names: tuple[str, ...] | None
    cells: np.ndarray
    lines: np.ndarray
    notes: tuple[str, ...] = ()
    decimal: Decimal | None = None
    blank: tuple[int, ...] = ()
    separator: str = ""
    binary: frozenset[int] = frozenset()

    @classmethod
    def from_frame(cls, source: str, frame: Any) -> "Table":
        """The columns of a pandas DataFrame. Equally long lists give NAME_0, NAME_1, ..."""
        check_memory(count_cells(frame) * BYTES_PER_CELL, f"{source}, read as a table,")
        names, cells, binary = cells_of(frame)
        return cls(source, names, cells, np.arange(1, len(cells) + 1), decimal=".", binary=binary)

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def width(self) -> int:
        return int(self.cells.shape[1])

    def title(self, column: int) -> str:
        """A column for a message: its heading, or its 0-based position."""
        named = self.names[column] if self.names else ""
        return f"column '{named}'" if named else f"column {column} (counting from 0)"

    def place(self, row: int, column: int) -> str:
        """A cell for a message, with its row as the file numbers it."""
        return f"{self.source}, row {self.lines[row]}, {self.title(column)}"

    def find(self, *names: str) -> list[int]:
        """The columns with any of these headings, whatever their case and spacing."""
        wanted = set(map(folded, names))
        return [at for at, name in enumerate(self.names or ()) if folded(name) in wanted]

    def with_blank_rows(self, rows: int) -> "Table":
        """The table with its empty rows put back, if that makes it `rows` long."""
        lines = np.union1d(self.lines, np.array(self.blank, dtype=int))[:rows]
        if len(lines) < rows or not np.isin(self.lines, lines).all():
            return self
        cells = np.full((rows, self.width), "", dtype=self.cells.dtype)
        cells[np.isin(lines, self.lines)] = self.cells
        return replace(self, cells=cells, lines=lines, blank=())

    @functools.cached_property
    def unsaved(self) -> set[int]:
        """The columns that cannot be read, because they have formulas without values."""
        return set(np.flatnonzero((self.cells == UNSAVED).any(axis=0)).tolist())

    def text(self, column: int) -> np.ndarray:
        """A column's cells."""
        cells = self.cells[:, column]
        if column in self.unsaved:
            raise InputError(
                f"{self.place(int((cells == UNSAVED).argmax()), column)}: a formula with no saved "
                "value. Open the workbook in a spreadsheet program and save it, to compute them."
            )
        return cells

    def numbers(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """A column as floats, and a mask of its cells that are text. Those and gaps are NaN."""
        cells = self.text(column)
        decimal = self._decimal_in(column)
        if decimal == ".":
            values = plain_numbers(cells)
        elif (np.strings.find(cells, ".") < 0).all():
            values = plain_numbers(np.strings.replace(cells, ",", "."))
        else:
            values = None
        if values is not None:
            return values, np.zeros(len(cells), dtype=bool)
        texts = cells.tolist()
        known = {text: parse_number(text, decimal) for text in set(texts)}
        parsed = [known[text] for text in texts]
        is_text = np.array([value is None for value in parsed], dtype=bool)
        return np.array([math.nan if value is None else value for value in parsed]), is_text

    def _decimal_in(self, column: int) -> Decimal:
        """The column's own evidence decides, then the table's, and then the kind of file."""
        if not self._has_commas:
            return "."
        cells = self.cells[:, column]
        marked = cells[(np.strings.find(cells, ",") >= 0) | (np.strings.find(cells, ".") >= 0)]
        if mark := decimal_mark(marked[:200].tolist()) or self._decimal or self.decimal:
            return mark
        for row in np.flatnonzero(np.strings.find(cells, ",") >= 0)[:200]:
            if (small := parse_number(cells[row], ",")) is not None:
                raise InputError(
                    f"{self.place(row, column)}: '{cells[row]}' may mean {small:g} or "
                    f"{parse_number(cells[row], '.'):g}, and no other cell tells which. Save the "
                    "file with decimal points and no thousands separators."
                )
        return "."

    @functools.cached_property
    def _has_commas(self) -> bool:
        return bool((np.strings.find(self.cells, ",") >= 0).any())

    @functools.cached_property
    def _decimal(self) -> Decimal | None:
        step = 1 + self.cells.size // _SAMPLE_CELLS
        return decimal_mark(self.cells[::step].ravel()[:_SAMPLE_CELLS].tolist())
