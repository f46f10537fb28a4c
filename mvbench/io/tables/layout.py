"""Finding the table among a file's rows: its header, and what above or below is no part of it."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from mvbench.errors import InputError
from mvbench.io.limits import check_memory
from mvbench.io.tables.numbers import MISSING, is_number, parse_number
from mvbench.io.tables.table import Table, folded

Row = tuple[int, list[str]]
"""A row's number in the file, and its stripped cells."""

_HEAD_ROWS = 80
_SAMPLE_COLUMNS = 200
_CHUNK_CELLS = 200_000
_BYTES_A_CELL = 64  # Its text, a copy while the chunks are joined, and its number.
_HEADINGS = {"label", "labels", "class", "target", "y", "id", "name", "dataset", "data set"}
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|average|avg|mean|overall)( rank)?[.:]?")


def assemble(
    source: str, rows: Iterable[Row], *, header: bool | None, ragged: bool = False
) -> Table:
    """The table in these rows. Only `ragged` ones, as in a spreadsheet, may differ in length."""
    filled = (row for row in rows if any(row[1]) and not row[1][0].startswith("```"))
    head = list(itertools.islice(filled, _HEAD_ROWS))
    if not head:
        raise InputError(f"{source} is empty.")
    lengths = Counter(len(cells) for _, cells in head[len(head) // 2 :])
    width = max(len(cells) for _, cells in head) if ragged else lengths.most_common(1)[0][0]
    top, start = _find_header([cells for _, cells in head], width, header, ragged)
    notes = [
        f"Row {line} ({_excerpt(cells)}) is not data, and was left out."
        for at, (line, cells) in enumerate(head[:start])
        if at != top
    ]
    cells, lines = _body(source, itertools.chain(head[start:], filled), width, ragged, notes)
    if not len(cells):
        raise InputError(f"{source} has a header but no rows of data.")
    names = None if top is None else _names(source, head[top], cells, ragged)
    used = (cells != "").any(axis=0) | (np.array(names or [""] * width) != "")
    if not used.all():
        cells, names = cells[:, used], names and tuple(itertools.compress(names, used))
    return Table(source, names, cells, lines, tuple(notes))


def _excerpt(cells: Sequence[str]) -> str:
    text = ", ".join(filter(None, cells))
    return repr(text if len(text) <= 40 else f"{text[:37]}...")


def _find_header(
    head: list[list[str]], width: int, header: bool | None, ragged: bool
) -> tuple[int | None, int]:
    """The position of the header, if there is one, and of the first row of data."""
    rows = [cells + [""] * (width - len(cells)) for cells in head]
    body = rows[len(rows) // 2 :]
    sample = range(0, width, 1 + width // _SAMPLE_COLUMNS)
    numeric = [at for at in sample if 2 * sum(is_number(row[at]) for row in body) > len(body)]
    usual = min(sum(map(bool, row)) for row in body[: max(1, len(body) - 2)])

    def is_full(at: int) -> bool:
        return sum(map(bool, rows[at])) > usual / 2 and (ragged or len(head[at]) >= width - 1)

    def is_data(at: int) -> bool:
        present = [rows[at][c] for c in numeric if rows[at][c].lower() not in MISSING]
        if not ragged and len(head[at]) < width:
            return False
        if not present:  # All its numbers are missing, or it has none: its text must then recur.
            others = rows[at + 1 :]
            recurs = any(
                cell and cell == row[c] for row in others for c, cell in enumerate(rows[at])
            )
            is_list = width == 1 and not numeric and len({row[0] for row in rows}) == len(rows)
            return recurs or is_list
        return is_full(at) and 2 * sum(map(is_number, present)) >= len(present)

    start = next((at for at in range(len(rows)) if is_data(at)), min(1, len(rows)))
    if not numeric:
        first = next((at for at in range(len(rows)) if is_full(at)), 0)
        start = min(start, first + 1)
    if start < len(rows) and header is not False:
        lacking = header and not any(map(is_full, range(start)))
        above = any(is_full(at) for at in range(start))
        if lacking or (not above and _is_numeric_header(rows[start], rows[start + 1 :], width)):
            return start, start + 1
    candidates = [at for at in range(start) if is_full(at)]
    if header is False:
        return None, min(candidates, default=start)
    # Rows of group names above the header, and of units below it, repeat themselves or have gaps.
    return max(candidates, key=lambda at: len(set(rows[at]) - {""}), default=None), start


def _names_columns(row: list[str], below: list[list[str]]) -> bool:
    """Whether the row has a usual heading that does not come again in its column."""
    return any(
        folded(cell) in _HEADINGS and all(folded(other[at]) != folded(cell) for other in below)
        for at, cell in enumerate(row)
    )


def _is_numeric_header(row: list[str], below: list[list[str]], width: int) -> bool:
    """Whether a row of mostly numbers names the columns, as `0,1,2` or wavelengths do."""
    if _names_columns(row, below):
        return True
    if width > 1 and not row[0] and below and _counts_up([other[0] for other in below]):
        return True
    for at, cell in enumerate(row[:width]):
        is_text = parse_number(cell, ".") is None and not is_number(cell)
        if is_text and below and all(is_number(other[at]) for other in below):
            return True
    digits = [cell for cell in row if is_number(cell)]
    like_it = sum(_counts_up([cell for cell in other if is_number(cell)]) for other in below)
    whole = all(cell.isdigit() for other in below for cell in other if is_number(cell))
    return len(digits) >= (5 if whole else 2) and _counts_up(digits) and not like_it


def _counts_up(cells: list[str]) -> bool:
    return any(cells == [str(at + first) for at in range(len(cells))] for first in (0, 1))


def _body(
    source: str, rows: Iterable[Row], width: int, ragged: bool, notes: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The rows as an array, less any totals and footnotes at the end."""
    text = np.dtypes.StringDType()
    chunks, chunk, lines = [], [], []
    misfits: list[Row] = []
    for line, cells in rows:
        if len(cells) != width:
            if any(cells[width:]) or (len(cells) < width and not ragged):
                misfits.append((line, cells))
            cells = (cells + [""] * width)[:width]
        if misfits and (misfits[-1][0] != line or sum(map(bool, cells)) != 1):
            raise _wrong_length(source, misfits[0], width)
        chunk.append(cells)
        lines.append(line)
        if len(chunk) * width >= _CHUNK_CELLS:
            check_memory(len(lines) * width * _BYTES_A_CELL, f"{source}, read as text,")
            chunks.append(np.array(chunk, dtype=text))
            chunk = []
    body = np.concatenate([*chunks, np.array(chunk, dtype=text).reshape(-1, width)])
    end = len(body)
    while end > 1 and _is_footer(body[:end]):
        end -= 1
        notes.append(f"Row {lines[end]} ({_excerpt(body[end])}) is not data, and was left out.")
    if misfits and misfits[0][0] <= lines[end - 1]:
        raise _wrong_length(source, misfits[0], width)
    return body[:end], np.array(lines[:end])


def _wrong_length(source: str, row: Row, width: int) -> InputError:
    line, count = row[0], len(row[1])
    return InputError(
        f"{source}, row {line}: {count} value{'s' * (count != 1)} where the other rows have "
        f"{width}. Look for a missing or extra separator, or a file cut short."
    )


def _is_footer(body: np.ndarray) -> bool:
    """Whether the last row is a total, or a lone remark under a wider table."""
    [at, *others] = np.flatnonzero(body[-1] != "")
    word = body[-1, at]
    if body.shape[1] == 1 or is_number(word) or (body[:-1, at] == word).any():
        return False
    return bool(_TOTAL.fullmatch(folded(word))) or (
        not others and " " in word and body.shape[1] > 2
    )


def _names(source: str, top: Row, cells: np.ndarray, ragged: bool) -> tuple[str, ...]:
    line, names = top[0], [top[1][0].removeprefix("#").lstrip() or top[1][0], *top[1][1:]]
    width = cells.shape[1]
    short = len(names) == width - 1 and not ragged and (cells[:, -1] != "").any()
    if short and len(set(cells[:, 0].tolist())) == len(cells):
        names = ["", *names]  # R leaves the row names without a heading.
    elif short or any(names[width:]):
        raise InputError(f"{source}, row {line}: {len(names)} headings for {width} columns.")
    return tuple(" ".join(name.split()) for name in (names + [""] * width)[:width])
