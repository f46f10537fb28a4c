"""Fitting a table to a column or a page: its orientation, its font, and where it breaks.

Lengths are estimates in ems, unless they are said to be in points.
"""

import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from mvbench.report.blocks import PUBLISHED, Entry, Table
from mvbench.report.formats.tex_text import escape


class Form(NamedTuple):
    """A font with its `em` and its `line` in points, and the `gap` between columns.

    A `tight` form has the standard deviations as subscripts, and long titles in several lines. One
    that is `tall` has each standard deviation under its mean instead. The titles of rows wrap
    at `stub` letters.
    """

    font: str
    em: float
    line: float
    gap: float
    tight: bool
    stub: int | None = None
    tall: bool = False


class Float(NamedTuple):
    """A LaTeX environment, and its width in points in the article class, which is narrow."""

    environment: str
    points: float


# From loose to tight.
_FORMS = (
    Form("footnotesize", em=8.5, line=9.5, gap=0.7, tight=False),
    Form("footnotesize", em=8.5, line=9.5, gap=0.4, tight=True),
    Form("scriptsize", em=8.0, line=8.0, gap=0.3, tight=True),
    Form("scriptsize", em=8.0, line=8.0, gap=0.3, tight=True, stub=14),
    Form("scriptsize", em=8.0, line=8.0, gap=0.5, tight=True, stub=14, tall=True),
)
# In a document of one column, `table*` is the same as `table`.
_FLOATS = {"page": [Float("table*", 341)], "column": [Float("table", 227), Float("table*", 464)]}
_PAGE_POINTS, _CAPTION_LINE_POINTS = 490, 12
_FEWEST_LINES = 10
_RULE_LINES = 0.6
TALL_GAP_POINTS = 1
_MARK_WIDTH, _CITE_WIDTH = 0.5, 2.0
_BOLD = 1.15
_WIDEST_COLUMN = 14.0
_TIGHT_TITLE_LETTERS = 8


@dataclass(frozen=True)
class Layout:
    """A table in `parts`, each of which has the positions of its rows and of its columns."""

    table: Table
    form: Form
    place: Float
    parts: list[tuple[list[int], list[int]]]

    @property
    def breaks_a_group(self) -> bool:
        rows = [each for each, _ in self.parts]
        columns = [each[self.table.stubs :] for _, each in self.parts]
        titles = [row[0] for row in self.table.entries]
        return _breaks(titles, rows) or _breaks(self.table.titles, columns)


def best_layout(table: Table, caption: str, width: str) -> Layout:
    """Of those that keep groups whole in the fewest floats, the narrowest, then the loosest."""
    choices = product(_FLOATS[width], _FORMS, table.for_paper or [table])
    layouts = (_layout(each, form, place, caption) for place, form, each in choices)
    return min(layouts, key=lambda each: (each.breaks_a_group, len(each.parts), each.form.tall))


def _layout(table: Table, form: Form, place: Float, caption: str) -> Layout:
    if form.tight:
        table = replace(table, header=list(map(_stacked, table.titles)))
    if form.stub:
        narrow = [[_stacked(title, form.stub), *row] for title, *row in table.entries]
        table = replace(table, rows=narrow)
    if form.tall:
        table = replace(table, rows=[list(map(_in_two_lines, row)) for row in table.entries])
    titles, rows, stubs = table.titles, table.entries, list(range(table.stubs))
    widths = _column_widths(table, form)
    room = place.points / form.em - sum(widths[: table.stubs])
    columns = _packed(_groups(titles, table.stubs), widths, room)

    caption_lines = math.ceil(10 * _width(caption) / place.points)
    lines = (_PAGE_POINTS - _CAPTION_LINE_POINTS * caption_lines) / form.line
    lines -= max(len(lines_of(title)) for title in titles) + any(each.group for each in titles)
    heads = [row[0] for row in rows]
    heights = [
        max(len(lines_of(entry)) for entry in row)
        + (_RULE_LINES if is_ruled(heads, at) else 0)
        + (TALL_GAP_POINTS / form.line if form.tall else 0)
        for at, row in enumerate(rows)
    ]
    runs = _packed(_groups(heads, 0), heights, max(lines, _FEWEST_LINES))
    return Layout(table, form, place, [(run, stubs + each) for each in columns for run in runs])


def is_ruled(heads: Sequence[Entry], at: int) -> bool:
    """Whether a rule goes over the row with this title."""
    opens_a_group = at > 0 and bool(heads[at].group) and not _continues(heads, at)
    return heads[at].apart or opens_a_group


def _continues(titles: Sequence[Entry], at: int) -> bool:
    """Whether a title is of the same group as the one before."""
    return at > 0 and bool(titles[at].group) and titles[at].group == titles[at - 1].group


def _column_widths(table: Table, form: Form) -> list[float]:
    titles, marked = table.titles, table.marked_columns
    widths = [
        max(_entry_width(entry, form) for entry in column)
        + form.gap
        + (_MARK_WIDTH if at in marked else 0)
        for at, column in enumerate(zip(titles, *table.entries, strict=True))
    ]
    for group in _groups(titles, table.stubs):  # Its name may be wider than its columns.
        name = _width(titles[group[0]].group) + form.gap
        widths[group[-1]] += max(0, name - sum(widths[at] for at in group))
    return widths


def _groups(titles: Sequence[Entry], start: int) -> list[list[int]]:
    """The positions that belong together. A row of quoted figures belongs to the one above."""
    groups: list[list[int]] = []
    for at in range(start, len(titles)):
        if groups and (_continues(titles, at) or titles[at] == PUBLISHED):
            groups[-1].append(at)
        else:
            groups.append([at])
    return groups


def _packed(groups: list[list[int]], sizes: Sequence[float], room: float) -> list[list[int]]:
    """The positions in the fewest runs that fit the room, evenly. Only too large a group breaks."""
    units = []
    for group in groups:
        units += [group] if sum(sizes[at] for at in group) <= room else [[at] for at in group]

    def runs(limit: float) -> list[list[int]]:
        found: list[list[int]] = []
        for unit in units:
            if found and sum(sizes[at] for at in found[-1] + unit) <= limit:
                found[-1] = found[-1] + unit
            else:
                found.append(unit)
        return found

    fewest = len(runs(room))
    tighter = (runs(room * percent / 100) for percent in range(50, 101, 5))
    return next(each for each in tighter if len(each) <= fewest) or [[]]


def _breaks(titles: Sequence[Entry], runs: list[list[int]]) -> bool:
    return any(_continues(titles, run[0]) for run in runs if run)


def _stacked(title: Entry, letters: int = _TIGHT_TITLE_LETTERS) -> Entry:
    lines = textwrap.wrap(title.text, letters, break_long_words=False)
    return replace(title, text="\n".join(lines))


def _in_two_lines(entry: Entry) -> Entry:
    return replace(entry, text=entry.text.replace(" ± ", "\n±", 1))


def lines_of(entry: Entry) -> list[str]:
    """The text in lines that fit the widest column. LaTeX is one line, a letter per command."""
    if entry.latex:
        return [re.sub(r"[{}$^_]", "", re.sub(r"\\[a-zA-Z]+", "M", entry.latex))]
    return [line for part in entry.text.split("\n") for line in _wrapped(part)]


def _wrapped(text: str) -> list[str]:
    if _width(text) <= _WIDEST_COLUMN:
        return [text]
    for length in range(len(text), 1, -1):
        lines = textwrap.wrap(text, length)
        if all(_width(line) <= _WIDEST_COLUMN for line in lines):
            return lines or [""]
    return list(text) or [""]


def _entry_width(entry: Entry, form: Form) -> float:
    saved = 0.6 if form.tight and " ± " in entry.text else 0
    widths = list(map(_width, lines_of(entry)))
    widths[-1] += _CITE_WIDTH if entry.cite else 0
    return (max(widths) - saved) * (_BOLD if entry.style in ("best", "own") else 1)


@lru_cache(maxsize=10_000)
def _width(text: str) -> float:
    """An estimate for Computer Modern, which is wider than most."""
    return sum(map(_character_width, text.replace(" ± ", "±")))


@cache
def _character_width(character: str) -> float:
    if "U+" in escape(character):
        return 5.0
    if character in ".,:;il":
        return 0.28
    if character in " ()-fjrst":
        return 0.39
    if character.isdigit() or character in "acegoz↑↓°":
        return 0.5
    if character in "MW±":
        return 1.1
    return 0.56 if character.islower() and character not in "mw" else 0.83
