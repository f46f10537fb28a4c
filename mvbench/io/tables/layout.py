"""Finding the table among a file's rows, without the titles above it and the totals below."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mvbench.errors import InputError
from mvbench.io.tables.header import find_header
from mvbench.io.tables.numbers import MISSING, is_number
from mvbench.io.tables.table import Row, Table, folded, stack_rows

_HEAD_ROWS = 80
_MOST_COMMENTS = 1000
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|(?P<mean>average|avg|mean|overall))( rank)?[.:]?")


def assemble(
    source: str, rows: Iterable[Row], *, header: bool | None, ragged: bool = False
) -> Table:
    """The table in these rows. Only `ragged` ones, as in a spreadsheet, may differ in length."""
    blank: list[Row] = []
    filled = _filled(rows, blank)
    comments, filled = _split_comments(filled, ragged)
    head = list(itertools.islice(filled, _HEAD_ROWS))
    if not head:
        raise InputError(f"{source} is empty.")
    width = _width(head, ragged)
    top, start = find_header([cells for _, cells in head], width, header, ragged)
    if header is False and not ragged and _lacks_corner(head[start:], width):
        head[start][1].insert(0, "")
    notes = []
    if comments:
        notes.append(f"Lines of comment above the header, left out: {len(comments):,}.")
    notes += [_left_out(*row) for at, row in enumerate(head[:start]) if at != top]
    cells, lines = _body(source, itertools.chain(head[start:], filled), width, ragged, notes)
    names = None if top is None else _names(source, head[top], cells, ragged)
    used = (cells != "").any(axis=0) | np.array(list(map(bool, names or [""] * width)))
    if not used.all():
        cells, names = cells[:, used], tuple(itertools.compress(names, used)) if names else None
    above = head[start - 1][0] if start else 0
    empty = [line for line, each in blank if line > above and (ragged or len(each) >= width - 1)]
    return Table(source, names, cells, lines, tuple(notes), blank=tuple(empty))


def _filled(rows: Iterable[Row], blank: list[Row]) -> Iterator[Row]:
    """The rows that are neither empty nor a code fence. The empty ones are added to `blank`."""
    for line, cells in rows:
        if not any(cells):
            blank.append((line, cells))
        elif not re.fullmatch(r"```\w*", cells[0]):
            yield line, cells


def _split_comments(rows: Iterator[Row], ragged: bool) -> tuple[list[Row], Iterator[Row]]:
    """The comments above the header, with any titles among them, and the rows below them.

    Unless a header follows, a row that begins with # may be the header, as NumPy writes it.
    """
    head: list[Row] = []
    start = 0
    for line, cells in rows:
        head.append((line, cells))
        if _is_marked(cells):
            start = len(head)
        elif sum(map(bool, cells)) > 1:
            break
        if len(head) == _MOST_COMMENTS:
            break
    head += itertools.islice(rows, max(0, start + _HEAD_ROWS - len(head)))
    comments, below = head[:start], head[start : start + _HEAD_ROWS]
    if comments and len(below) > 1:
        width = _width(below, ragged)
        top, _ = find_header([cells for _, cells in below], width, None, ragged)
        # In a single column, a row without # is no title.
        if top is not None and (width > 1 or all(_is_marked(cells) for _, cells in comments)):
            return comments, itertools.chain(head[start:], rows)
    return [], itertools.chain(head, rows)


def _is_marked(cells: Sequence[str]) -> bool:
    """Whether a row begins as a comment does. The error #N/A is a value."""
    return cells[0].startswith("#") and cells[0].lower() not in MISSING


def _width(head: list[Row], ragged: bool) -> int:
    if ragged:
        return max(len(cells) for _, cells in head)
    return Counter(len(cells) for _, cells in head[len(head) // 2 :]).most_common(1)[0][0]


def _left_out(line: int, cells: Sequence[str]) -> str:
    return f"Row {line} ({_excerpt(cells)}) is not data, and was left out."


def _lacks_corner(rows: list[Row], width: int) -> bool:
    """Whether the first row is headings, with none for the row names, as R writes them."""
    if len(rows) < 2 or len(first := rows[0][1]) != width - 1:
        return False
    return not any(map(is_number, first)) or (is_number(first[0]) and not is_number(rows[1][1][0]))


def _excerpt(cells: Sequence[str]) -> str:
    text = ", ".join(filter(None, cells))
    return repr(text if len(text) <= 40 else f"{text[:37]}...")


def _body(
    source: str, rows: Iterable[Row], width: int, ragged: bool, notes: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The rows as an array, less comments, and any totals and footnotes at the end."""
    misfits: list[Row] = []

    def fitted() -> Iterator[Row]:
        for line, cells in rows:
            # A row of the table's width may begin with # and be data, as a colour or a number does.
            if len(cells) != width and not ragged and re.match(r"#(\s|#|$)", cells[0]):
                notes.append(_left_out(line, cells))
                continue
            if len(cells) != width:
                if any(cells[width:]) or (len(cells) < width and not ragged):
                    misfits.append((line, cells))
                cells = (cells + [""] * width)[:width]
            if misfits and (misfits[-1][0] != line or sum(map(bool, cells)) != 1):
                raise _wrong_length(source, misfits[0], width)
            yield line, cells

    body, lines = stack_rows(source, fitted(), width)
    end = len(body)
    while end > 1 and _is_footer(body[:end]):
        end -= 1
        notes.append(_left_out(lines[end], body[end]))
    if misfits and misfits[0][0] <= lines[end - 1]:
        raise _wrong_length(source, misfits[0], width)
    return body[:end], lines[:end]


def _wrong_length(source: str, row: Row, width: int) -> InputError:
    line, count = row[0], len(row[1])
    values = "1 value" if count == 1 else f"{count} values"
    return InputError(
        f"{source}, row {line}: {values} where the other rows have {width}. Look for a missing "
        "or extra separator, or a file cut short."
    )


def _is_footer(body: np.ndarray) -> bool:
    """Whether the last row is a total, or a lone remark under a wider table."""
    [at, *others] = np.flatnonzero(body[-1] != "")
    word = body[-1, at]
    if body.shape[1] == 1 or is_number(word) or (body[:-1, at] == word).any():
        return False
    if not (total := _TOTAL.fullmatch(folded(word))):
        return not others and " " in word and body.shape[1] > 2
    among_classes = 2 * len(set(body[:-1, at].tolist())) <= len(body) and all(body[:-1, at])
    return not (total["mean"] and among_classes and others) or _are_means(body[:, others[:20]])


def _are_means(body: np.ndarray) -> bool:
    """Whether most numbers in the last row are near the means of their columns, or unsaved."""
    table, near = Table("", None, body, np.arange(len(body)), decimal="."), []
    for at in range(table.width):
        if at in table.unsaved:
            near.append(True)
        elif np.isfinite(values := table.numbers(at)[0])[-1]:
            above = values[np.isfinite(values)][:-1]
            near.append(len(above) > 0 and abs(values[-1] - above.mean()) <= 0.1 * above.std())
    return 2 * sum(near) > len(near)


def _names(source: str, top: Row, cells: np.ndarray, ragged: bool) -> tuple[str, ...]:
    line, names = top[0], [top[1][0].removeprefix("#").lstrip() or top[1][0], *top[1][1:]]
    width = cells.shape[1]
    short = len(names) == width - 1 and not ragged and (cells[:, -1] != "").any()
    if short and len(set(cells[:, 0].tolist())) == len(cells):
        names = ["", *names]  # R leaves the row names without a heading.
    elif short or any(names[width:]):
        raise InputError(f"{source}, row {line}: {len(names)} headings for {width} columns.")
    return tuple(map(" ".join, map(str.split, (names + [""] * width)[:width])))
