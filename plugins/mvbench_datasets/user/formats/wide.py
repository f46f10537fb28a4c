"""Delimited text with very many columns of numbers, which NumPy reads without holding the text."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from mvbench import Matrix
from mvbench.io import MISSING, Table, check_memory, parse_delimited
from mvbench_datasets.user.formats.source import Numbers, Source, TableSource

_WIDE = 10_000
_ENDS = 100  # So many columns at each end may hold text.
_HEAD_ROWS, _TAIL_ROWS = 5, 2
_BYTES_PER_CELL = 32  # Its number, and the copies made on the way to a view.


class WideSource(Source):
    """A matrix of `values`, of which the columns in `ends` are read from their text.

    `parse` gives the whole table as text. That is slow, and is done only if a key names a column
    between the ends, where 007 or 1.10 would not survive as a number.
    """

    def __init__(
        self,
        layout: Table,
        lines: np.ndarray,
        values: np.ndarray,
        ends: Mapping[int, list[str]],
        parse: Callable[[], Table],
    ) -> None:
        super().__init__(layout.source, layout.names or (), layout.width, lines)
        self.notes += layout.notes
        self.values = values
        self._whole = functools.cache(parse)
        self._ends = {column: at for at, column in enumerate(ends)}
        cells = np.strings.strip(np.array(list(ends.values()), dtype=layout.cells.dtype).T)
        names = tuple(self.names[column] for column in ends) if self.names else None
        self._table = TableSource(Table(self.name, names, cells, lines))

    def text(self, column: int) -> np.ndarray:
        if column in self._ends:
            return self._table.text(self._ends[column])
        if column in self.taken:
            return self._whole().text(column)
        return np.array([repr(each).removesuffix(".0") for each in self.values[:, column].tolist()])

    def cells(self, column: int, order: np.ndarray) -> np.ndarray:
        written = self.text(column) if column in self._ends else self._whole().text(column)
        return np.where(order >= 0, written[order], "")

    def numbers(self, column: int) -> Numbers:
        if column in self._ends:
            return self._table.numbers(self._ends[column])
        return self.values[:, column], np.zeros(len(self), dtype=bool)

    def written(self) -> Iterable[int]:
        return self._ends

    def matrix(self, columns: np.ndarray, given: Mapping[int, np.ndarray]) -> Matrix:
        block = self.values.take(columns, axis=1)
        for at in np.flatnonzero(np.isin(columns, [*given, *self._ends])):
            column = int(columns[at])
            block[:, at] = given[column] if column in given else self.numbers(column)[0]
        return block


def read_wide(name: str, lines: Sequence[str], header: bool | None) -> WideSource | None:
    """The table, if it is wide and holds plain numbers between its ends. Otherwise None."""
    long = [at for at, line in enumerate(lines) if len(line) > _WIDE]
    if len(long) <= _HEAD_ROWS + _TAIL_ROWS or max(map(lines[long[1]].count, ",\t ")) < _WIDE:
        return None
    # The first and last rows show the header, and any titles and totals.
    head, tail = long[_HEAD_ROWS], long[-_TAIL_ROWS]
    with contextlib.suppress(ValueError):  # The reader of all tables then says what is wrong.
        layout = parse_delimited(
            name, [*lines[:head], *[""] * (tail - head), *lines[tail:]], header
        )
        first, last = min(layout.lines), max(layout.lines)
        if layout.width > _WIDE and layout.separator != ";" and first <= head < tail < last:
            numbers = [line for line in range(first, last + 1) if lines[line - 1].strip()]
            check_memory(len(numbers) * layout.width * _BYTES_PER_CELL, name)
            values, ends = _parse([lines[line - 1] for line in numbers], layout)
            # Whether a last row named "mean" is a class or a total takes all rows to tell.
            cells = ends[0]
            may_be_total = cells.count(cells[-1]) == 1 and 2 * len(set(cells)) <= len(numbers)
            if values.shape == (len(numbers), layout.width) and not may_be_total:
                parse = functools.partial(parse_delimited, name, lines, header)
                return WideSource(layout, np.array(numbers), values, ends, parse)
    return None


def _parse(body: list[str], layout: Table) -> tuple[np.ndarray, dict[int, list[str]]]:
    """The numbers, and the text of the columns at the ends."""

    def load(
        converters: dict[int | str, Callable[[str], float | None]],
    ) -> tuple[np.ndarray, dict[int, list[str]]]:
        kept = (*range(_ENDS), *range(layout.width - _ENDS, layout.width))
        ends: dict[int, list[str]] = {at: [] for at in kept}
        converters.update((at, cells.append) for at, cells in ends.items())
        values = np.loadtxt(
            body,
            delimiter=layout.separator.strip(" ") or None,
            converters=converters,
            comments=None,
            quotechar='"',
            max_rows=len(body),  # So that the matrix is allocated once.
        )
        return values, ends

    try:
        return load({})
    except ValueError:
        return load(dict.fromkeys(range(layout.width), _number_or_gap))


def _number_or_gap(cell: str) -> float:
    # Python would read 1_2 as 12.
    return math.nan if cell.lower() in MISSING else float(cell.replace("_", "x"))
