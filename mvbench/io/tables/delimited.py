"""The rows of a text file, whichever separator it uses."""

import contextlib
import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from mvbench.errors import InputError
from mvbench.io.tables.layout import assemble
from mvbench.io.tables.numbers import is_number
from mvbench.io.tables.table import Row, Table

_SEPARATORS = "\t;|, "  # On a tie the first wins: commas and spaces also occur inside values.
_SAMPLE_ROWS = 60
_SAMPLE_CHARACTERS = 500_000
_LONGEST_CELL = 2**31 - 1


def parse_delimited(
    source: str, lines: Sequence[str], header: bool | None, separator: str | None = None
) -> Table:
    """The table in the lines of a CSV, TSV or space-separated file, which is named `source`.

    Below a header it may have no rows.
    """
    csv.field_size_limit(_LONGEST_CELL)  # A cell may hold a whole document.
    if lines and (stated := re.fullmatch(r'"?sep=(.)"?[,;\s]*', lines[0])):
        separator, lines = stated[1], ["\n", *lines[1:]]
    separator = separator or _separator(lines)
    table = assemble(source, _rows(source, lines, separator), header=header)
    return replace(table, decimal="," if separator == ";" else None, separator=separator)


def _rows(source: str, lines: Sequence[str], separator: str) -> Iterator[Row]:
    def read(lines: Sequence[str], strict: bool = False) -> Any:
        clean = (line.replace("\t", " ").strip() for line in lines) if separator == " " else lines
        return csv.reader(clean, delimiter=separator, skipinitialspace=True, strict=strict)

    reader, ended = read(lines), 0
    try:
        for cells in reader:
            if reader.line_num > ended + 1:  # A stray quote would swallow the rows below it.
                spanned = lines[ended : reader.line_num]
                next(read([re.sub(r'" +', '"', line) for line in spanned], strict=separator != " "))
            yield ended + 1, list(map(str.strip, cells))
            ended = reader.line_num
    except csv.Error as error:
        raise InputError(f"{source}, row {ended + 1}: {error}. Is a quote left open?") from None


def _separator(lines: Sequence[str]) -> str:
    """The one that cuts the most rows into the same number of values."""
    comments = len(list(itertools.takewhile(lambda line: line.startswith("#"), lines)))
    if len(lines) - comments > 1:
        lines = lines[comments:]
    head = lines[:_SAMPLE_ROWS]
    longest = max(map(len, head), default=0)
    long_from = next((at for at, line in enumerate(head) if 4 * len(line) > longest), 0)
    sample = min(_SAMPLE_ROWS, long_from + 3 + _SAMPLE_CHARACTERS // (longest + 1))

    def agreement(separator: str) -> float:
        rows: list[list[str]] = []
        if any(separator in line for line in head):
            with contextlib.suppress(InputError):  # It is raised again when the table is read.
                for _, cells in itertools.islice(_rows("", lines, separator), sample):
                    if any(cells):
                        rows.append(cells)
        rows = rows[len(rows) // 3 :]  # Titles come first.
        [(width, count)] = Counter(map(len, rows)).most_common(1) or [(1, 0)]
        if width == 1:
            return 0
        cells = [cell for row in rows[:5] for cell in row[:50]]
        # R quotes the first cell of each line.
        quoted = all(re.match(r'"[^"]*"(\s|$)', line) for line in head if line.strip())
        if separator == " " and not quoted and 2 * sum(map(is_number, cells)) <= len(cells):
            return 0  # One column of text with spaces in it.
        return min(count / len(rows), 0.8)  # A few broken rows must not hand it to another.

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else ","
