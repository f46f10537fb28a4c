"""`Table`: the cells of a file's table, each still as it was written."""

import functools
import math
import unicodedata
from dataclasses import dataclass

import numpy as np

from mvbench.errors import InputError
from mvbench.io.tables.numbers import Decimal, decimal_mark, parse_number, plain_numbers

_SAMPLE_CELLS = 20_000


def folded(name: str) -> str:
    """A name without the differences that people do not mean: case, spacing, accents' encoding."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


@dataclass(frozen=True, eq=False)
class Table:
    """The body of a table, without titles, empty rows or totals.

    `source` names the file, and the sheet if it has several. `names` has each column's heading,
    or is None without a header. `cells` holds stripped text, and `lines` each row's number in the
    file. `notes` say what was left out or assumed. `decimal` is the mark to assume where the
    cells do not show it.
    """

    source: str
    names: tuple[str, ...] | None
    cells: np.ndarray
    lines: np.ndarray
    notes: tuple[str, ...] = ()
    decimal: Decimal | None = None

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def width(self) -> int:
        return int(self.cells.shape[1])

    def title(self, column: int) -> str:
        """A column for a message: its heading, or its 0-based position."""
        named = self.names and self.names[column]
        return f"column '{named}'" if named else f"column {column} (counting from 0)"

    def place(self, row: int, column: int) -> str:
        """A cell for a message, with its row as the file numbers it."""
        return f"{self.source}, row {self.lines[row]}, {self.title(column)}"

    def find(self, *names: str) -> list[int]:
        """The columns with any of these headings, whatever their case and spacing."""
        wanted = set(map(folded, names))
        return [at for at, name in enumerate(self.names or ()) if folded(name) in wanted]

    def numbers(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """A column as floats, and a mask of its cells that are text. Those and gaps are NaN."""
        cells = self.cells[:, column]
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
