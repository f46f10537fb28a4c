"""The rows of a text file, whichever separator it uses."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from mvbench.errors import InputError
from mvbench.io.tables.layout import Row, assemble
from mvbench.io.tables.numbers import is_number
from mvbench.io.tables.table import Table
from mvbench.io.text import open_text

_SEPARATORS = "\t;|, "  # On a tie the first wins: commas and spaces also occur inside values.
_SAMPLE_LINES = 60


def read_delimited(path: Path, header: bool | None, encoding: str | None) -> Table:
    """The table in a CSV, TSV or space-separated file."""
    with open_text(path, encoding) as file:
        sample = list(itertools.islice(file, _SAMPLE_LINES))
        if stated := sample and re.fullmatch(r'"?sep=(.)"?[,;\s]*', sample[0]):
            separator, sample[0] = stated[1], "\n"
        else:
            separator = _separator(sample)
        rows = _rows(path.name, itertools.chain(sample, file), separator)
        table = assemble(path.name, rows, header=header)
    return replace(table, decimal="," if separator == ";" else None)


def _rows(source: str, lines: Iterable[str], separator: str) -> Iterator[Row]:
    lines = (line.replace("\0", "") for line in lines)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    ended = 0
    try:
        for cells in reader:
            yield ended + 1, list(map(str.strip, cells))
            ended = reader.line_num
    except csv.Error as error:
        raise InputError(f"{source}, row {ended + 1}: {error}. Is a quote left open?") from None


def _separator(sample: list[str]) -> str:
    """The one that cuts the most lines into the same number of values."""

    def agreement(separator: str) -> float:
        try:
            rows = [cells for _, cells in _rows("", sample, separator) if any(cells)]
        except InputError:
            return 0
        rows = rows[len(rows) // 3 :]  # Titles come first.
        [(width, count)] = Counter(map(len, rows)).most_common(1) or [(1, 0)]
        if width == 1:
            return 0
        cells = [cell for row in rows[:5] for cell in row[:50]]
        if separator == " " and 2 * sum(map(is_number, cells)) <= len(cells):
            return 0  # One column of text with spaces in it.
        return min(count / len(rows), 0.8)  # A few broken rows must not hand it to another.

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else ","
