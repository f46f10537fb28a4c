"""`Source`: the rows and columns of one file, whether it stores text or a matrix."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from mvbench import InputError, Matrix, ParameterError
from mvbench.io import Table, folded, select_columns
from mvbench_datasets.user.categories import Categories, Spelling, as_declared, canonical
from mvbench_datasets.user.keys import YAML

TRANSPOSED = " (transposed)"
"""Ends the name of a table that was read on its side."""

_TEXT = np.dtypes.StringDType()

Numbers = tuple[np.ndarray, np.ndarray]


class Source(ABC):
    """A file's columns. `names` is empty without a header, and `lines` has the rows' numbers."""

    syntax = YAML  # That of the remedies in messages.

    def __init__(self, name: str, names: Sequence[str], width: int, lines: np.ndarray) -> None:
        self.name, self.names, self.width, self.lines = name, tuple(names), width, lines
        self.notes: list[str] = []
        self.label: int | None = None  # The column in which the format keeps the label, if any.
        self.taken: dict[int, str] = {}  # Columns that are no features, and the key that says so.
        self.content: set[int] = set()  # Columns of text and kernel views: never a label or an id.
        self.examined = {0, width - 1}  # Columns of numbers that may be a label or an id.
        self.declared: set[int] = set()  # Columns whose categories the file lists.
        self.categorical: set[int] = set()  # Columns whose type says that they hold categories.
        self.may_start_with_ids = True  # False if the ids stand apart, as in a frame's index.
        self.binary: frozenset[int] = frozenset()  # Columns of bytes that are no text.
        self.annotations: Sequence[str] = ()  # Headings of columns left out in transposing.
        self.is_positional = False  # Whether `names` are only a program's numbering.
        self.blank: tuple[int, ...] = ()  # The numbers of the empty rows that were left out.
        self.from_zero: bool | None = None  # Whether an svmlight file's indices start at 0.

    def __len__(self) -> int:
        return len(self.lines)

    @abstractmethod
    def text(self, column: int) -> np.ndarray:
        """A column's cells as they were written."""

    @abstractmethod
    def numbers(self, column: int) -> Numbers:
        """A column as floats, and a mask of its cells that are text. Those and gaps are NaN."""

    @abstractmethod
    def written(self) -> Iterable[int]:
        """The columns that may hold text."""

    def matrix(self, columns: np.ndarray, given: Mapping[int, np.ndarray]) -> Matrix:
        """These columns as a matrix, with the `given` values in place of some."""
        return np.column_stack(
            [given[at] if at in given else self.numbers(at)[0] for at in columns.tolist()]
        )

    def free(self) -> list[int]:
        """The unclaimed columns that could be a label or an identifier."""
        unclaimed = self.examined.union(self.written()) - self.taken.keys()
        return sorted(unclaimed - self.content - self.binary)

    def fill_blank_rows(self, rows: int) -> None:  # noqa: B027
        """Put back the empty rows that were left out, if that makes `rows` in all."""

    def categories(
        self, column: int, order: np.ndarray | None = None, spelling: Spelling = canonical
    ) -> Categories:
        """A column's categories, in all rows or in those of `order`, where -1 stands for none."""
        cells = self.text(column) if order is None else self.cells(column, order)
        return Categories.of(cells, as_declared if column in self.declared else spelling)

    def cells(self, column: int, order: np.ndarray) -> np.ndarray:
        """A column's text in the rows of `order`. It is empty where that is -1."""
        return np.where(order >= 0, self.text(column)[order], "")

    @functools.cached_property
    def headings(self) -> list[str]:
        """The names, folded."""
        together = folded("\0".join(self.names)).split("\0")  # One call is much the quickest.
        return list(map(str.strip, together)) if self.names else []

    def heading(self, column: int) -> str:
        """A column's heading, folded, or "" if it has none."""
        return self.headings[column] if self.names else ""

    def _declared_as_text(self, column: int, values: np.ndarray, is_text: np.ndarray) -> Numbers:
        """A declared category such as NA is text, and no gap."""
        if column in self.declared:
            is_text = np.isnan(values) & self.categories(column).present
        return values, is_text

    def title(self, column: int) -> str:
        """A column for a message: its heading, or its position."""
        named = self.heading(column)
        return f"column '{self.names[column]}'" if named else f"column {column} (counting from 0)"

    def place(self, row: int, column: int) -> str:
        """A cell for a message."""
        return f"{self.name}, row {self.lines[row]}, {self.title(column)}"

    def key(self, column: int) -> str | int:
        """What a suite would write to choose this column alone."""
        unique = self.heading(column) != "" and self.names.count(self.names[column]) == 1
        return self.names[column] if unique else int(column)

    def select(self, selection: Any, parameter: str) -> tuple[np.ndarray, set[int]]:
        """As `select_columns`, with `parameter` to blame."""
        try:
            return select_columns(selection, self.names, self.width)
        except InputError as error:
            raise ParameterError(parameter, f"{parameter}: in {self.name}, {error}") from None

    def has(self, selector: Any) -> bool:
        """Whether the selector matches any column."""
        try:
            self.select(selector, "")
        except ParameterError:
            return False
        return True

    def claim(self, selector: Any, parameter: str) -> int:
        """The one column that `parameter` names, which is then no feature."""
        found = self.select(selector, parameter)[0].tolist()
        if len(found) > 1:
            raise ParameterError(
                parameter,
                f"{parameter}: '{selector}' matches {len(found)} columns of {self.name}. Choose "
                f"one by its position: {', '.join(map(str, found[:10]))}.",
            )
        self.taken[found[0]] = parameter
        return int(found[0])


class TableSource(Source):
    """A table of text cells."""

    def __init__(self, table: Table) -> None:
        super().__init__(table.source, table.names or (), table.width, table.lines)
        self.notes += table.notes
        self.examined -= table.unsaved
        self._table, self.blank, self.binary = table, table.blank, table.binary
        self._numbers: dict[int, Numbers] = {}

    def text(self, column: int) -> np.ndarray:
        return self._table.text(column)

    def numbers(self, column: int) -> Numbers:
        if column not in self._numbers:
            self._numbers[column] = self._declared_as_text(column, *self._table.numbers(column))
        return self._numbers[column]

    def written(self) -> Iterable[int]:
        return (at for at in range(self.width) if at not in self._table.unsaved)

    def fill_blank_rows(self, rows: int) -> None:
        self._table, self._numbers = self._table.with_blank_rows(rows), {}
        self.lines, self.blank = self._table.lines, self._table.blank


class MatrixSource(Source):
    """A dense or sparse matrix. In a column that has `levels`, a value is a position among them."""

    def __init__(
        self,
        name: str,
        matrix: Matrix,
        lines: np.ndarray | None = None,
        names: Sequence[str] = (),
        levels: Mapping[int, Sequence[str]] | None = None,
    ) -> None:
        lines = np.arange(1, matrix.shape[0] + 1) if lines is None else lines
        super().__init__(name, names, matrix.shape[1], lines)
        self._matrix = sparse.csc_array(matrix) if sparse.issparse(matrix) else matrix
        self._levels = levels or {}

    def _stored(self, column: int) -> np.ndarray:
        values = self._matrix[:, [column]]
        return np.asarray(values.toarray() if sparse.issparse(values) else values, float)[:, 0]

    def text(self, column: int) -> np.ndarray:
        values = self._stored(column)
        if column not in self._levels:
            return values.astype(_TEXT)
        words = np.array([*self._levels[column], "?"], dtype=_TEXT)
        return np.asarray(words[np.nan_to_num(values, nan=-1).astype(int)])

    def numbers(self, column: int) -> Numbers:
        if column not in self._levels:
            return self._stored(column), np.zeros(len(self), dtype=bool)
        table = Table(self.name, None, self.text(column)[:, None], self.lines)
        return self._declared_as_text(column, *table.numbers(0))

    def written(self) -> Iterable[int]:
        return self._levels

    def matrix(self, columns: np.ndarray, given: Mapping[int, np.ndarray]) -> Matrix:
        special = np.isin(columns, [*given, *self._levels])
        block = self._matrix[:, columns[~special]]
        if special.any():
            form = sparse.csc_array if sparse.issparse(block) else np.asarray
            others = [
                form((given[at] if at in given else self.numbers(at)[0])[:, None])
                for at in columns[special].tolist()
            ]
            stack = sparse.hstack if sparse.issparse(block) else np.hstack
            block = stack([block, *others])[:, np.argsort(np.argsort(special, kind="stable"))]
        return sparse.csr_array(block) if sparse.issparse(block) else block
