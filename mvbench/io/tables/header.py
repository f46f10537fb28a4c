"""Finding the header and the first row of data among a file's first rows."""

import itertools
import re

from mvbench.io.tables.numbers import MISSING, is_number, parse_number
from mvbench.io.tables.table import UNSAVED, folded

_SAMPLE_COLUMNS = 200
# A score as papers print it: 90.1*, 90.1 (1.0), 90 ± 1.
_SCORE = re.compile(r"\W*(\d*[.,]\d+\W*|[\d.,]+\W*?(±|\+/?-|\\pm|[(\[])\W*[\d.,]+\W*)")
_HEADINGS = {"label", "labels", "class", "target", "y", "id", "name", "dataset", "data set"}


def find_header(
    head: list[list[str]], width: int, header: bool | None, ragged: bool
) -> tuple[int | None, int]:
    """The position of the header, if there is one, and of the first row of data."""
    rows = [cells + [""] * (width - len(cells)) for cells in head]
    body = rows[len(rows) // 2 :]
    sample = range(0, width, 1 + width // _SAMPLE_COLUMNS)
    numeric = [at for at in sample if 2 * sum(_is_figure(row[at]) for row in body) > len(body)]
    usual = min(sum(map(bool, row)) for row in body[: max(1, len(body) - 2)])

    def is_full(at: int) -> bool:
        return sum(map(bool, rows[at])) > usual / 2 and (ragged or len(head[at]) >= width - 1)

    def is_data(at: int) -> bool:
        present = [rows[at][c] for c in numeric if rows[at][c].lower() not in MISSING]
        if not ragged and len(head[at]) < width:
            return False
        if not present:  # All its numbers are missing, or it has none: its text must then recur.
            return _recurs(rows[at], rows[at + 1 :]) or (not numeric and _is_list(rows, at))
        return is_full(at) and 2 * sum(map(_is_figure, present)) >= len(present)

    def is_mostly_empty_data(at: int) -> bool:
        present = [rows[at][c] for c in numeric if rows[at][c].lower() not in MISSING]
        is_title = at == 0 and sum(map(bool, rows[at])) == 1
        fits = (ragged or len(head[at]) == width) and not is_title
        return fits and bool(present) and all(map(is_number, present))

    start = next((at for at in range(len(rows)) if is_data(at)), min(1, len(rows)))
    if not numeric:
        first = next((at for at in range(len(rows)) if is_full(at)), 0)
        start = min(start, first + 1)
    if start < len(rows) and header is not False:
        ends = [row[:_SAMPLE_COLUMNS] + row[_SAMPLE_COLUMNS:][-_SAMPLE_COLUMNS:] for row in rows]
        none_above = not any(map(is_full, range(start)))
        if none_above and (header or _is_numeric_header(ends[start], ends[start + 1 :])):
            return start, start + 1
    while start and is_mostly_empty_data(start - 1):
        start -= 1
    candidates = [at for at in range(start) if is_full(at)]
    if header is False:
        return None, min(candidates, default=start)
    # Rows of group names above the header, and of units below it, repeat themselves or have gaps.
    top = max(candidates, key=lambda at: len(set(rows[at]) - {""}), default=None)
    if top is not None:  # A row of units has no score in it.
        scored = (at for at in candidates if at > top and any(map(_is_score, rows[at][1:])))
        start = next(scored, start)
    return top, start


def _is_figure(cell: str) -> bool:
    return is_number(cell) or _is_score(cell)


def _is_score(cell: str) -> bool:
    return len(cell) < 40 and _SCORE.fullmatch(cell) is not None


def _recurs(row: list[str], below: list[list[str]]) -> bool:
    """Whether a cell recurs in its column, perhaps with another number, as s2 after s1."""
    for at, cell in enumerate(row[:_SAMPLE_COLUMNS]):
        stem = cell if is_number(cell) else cell.rstrip("0123456789")
        like = re.escape(cell) if stem == cell else re.escape(stem) + r"\d+"
        column = (other[at] for other in below if at < len(other))
        if cell not in ("", UNSAVED) and any(re.fullmatch(like, each) for each in column):
            return True
    return False


def _is_list(rows: list[list[str]], at: int) -> bool:
    """Whether this is one column of distinct values, and row `at` is no heading of sentences."""
    cells = [cell for row in rows for cell in row]
    heads_prose = " " not in rows[at][0] and 2 * sum(c.count(" ") > 1 for c in cells) > len(cells)
    return len(set(cells)) == len(cells) == len(rows) and not heads_prose


def _names_columns(row: list[str], below: list[list[str]]) -> bool:
    """Whether the row has a usual heading that does not come again in its column."""
    return any(
        folded(cell) in _HEADINGS and all(folded(other[at]) != folded(cell) for other in below)
        for at, cell in enumerate(row)
    )


def _is_numeric_header(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row of mostly numbers names the columns, as `0,1,2` or wavelengths do."""
    if _names_columns(row, below):
        return True
    if len(row) > 1 and not row[0] and below:
        index = [other[0] for other in below]
        names_rows = len(set(row)) == len(row) and set(index) <= set(row[1:])  # As in a kernel.
        if names_rows or _runs(index) == [len(index)]:
            return True
    for at, cell in enumerate(row):
        is_text = parse_number(cell, ".") is None and not is_number(cell)
        if is_text and below and all(at < len(other) and is_number(other[at]) for other in below):
            return True
    digits, *others = (list(filter(is_number, each[:_SAMPLE_COLUMNS])) for each in (row, *below))
    if not (runs := _runs(digits)) or any(_runs(other) == runs for other in others):
        return False
    if all(cell.isdigit() for other in others for cell in other):
        return runs[0] >= 5
    # pandas numbers each of several joined frames from 0. Data may begin 0,1,0 as well.
    fractions = not any(cell.isdigit() for other in others for cell in other[:2])
    return runs[0] >= (2 if fractions or len(runs) == 1 else 3)


def _runs(cells: list[str]) -> list[int]:
    """The lengths of the runs that count up, the first from 0 or 1 and the others from 0."""
    starts = [at for at, cell in enumerate(cells) if at == 0 or cell == "0"]
    runs = [end - start for start, end in itertools.pairwise([*starts, len(cells)])]
    counted = [at for run in runs for at in range(run)]
    if cells[:1] == ["1"]:
        counted[: runs[0]] = range(1, runs[0] + 1)
    return runs if cells == list(map(str, counted)) else []
