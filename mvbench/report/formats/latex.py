"""Tables in booktabs style for a paper to \\input, laid out so that each fits a page."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from mvbench.analysis.findings import Findings
from mvbench.report.blocks import TIED_MARK, Entry, Table, column_groups
from mvbench.report.formats.tex_text import escape
from mvbench.report.sections.clusterings import all_rows_table
from mvbench.report.sections.leaderboard import leaderboard_notes, leaderboard_table
from mvbench.report.sections.overview import (
    calibration_notes,
    calibration_table,
    mark_notes,
    overview_notes,
    overview_table,
)
from mvbench.report.sections.sweeps import sweep_groups, sweep_notes, sweep_table


class _Form(NamedTuple):
    """A font, and in its ems the `room` on a line and the `gap` between columns.

    A `tight` form has the standard deviations as subscripts, and long titles in several lines.
    """

    font: str
    room: float
    gap: float
    tight: bool


# From loose to tight. A line of the article class, which is narrow, has 40.5 or 43.2 of these ems.
_FORMS = (
    _Form("footnotesize", 40.0, 0.7, tight=False),
    _Form("footnotesize", 40.0, 0.4, tight=True),
    _Form("scriptsize", 42.7, 0.3, tight=True),
)
_MARK_WIDTH = 0.5
_BOLD = 1.15
_WIDEST_COLUMN = 14.0
_TIGHT_TITLE_LETTERS = 12
# A page holds so many lines of a table, less 1.2 for each 34 ems of its caption.
_PAGE_LINES = 51
_FEWEST_LINES = 10
_STD = re.compile(r"\\,(\$\\pm\$)\\,([\d.]+(?:e-?\d+)?)")
# LaTeX can hold back only so many floats.
_FLOATS_AT_ONCE = 16
_PREAMBLE = "% Written by mvbench. Load \\usepackage{booktabs}, then \\input this file.\n"


def render(findings: Findings) -> str:
    """A table for each metric, labelled `tab:<suite>-<metric>`, then any others.

    Warnings stand in every caption.
    """
    floats: list[str] = []
    for name, table, notes in _tables(findings):
        if table.rows:
            caption = " ".join([*findings.warnings, f"{table.caption}.", *notes])
            floats += _floats(f"{findings.study.name} {name}", table, caption)
    for at in range(_FLOATS_AT_ONCE, len(floats), _FLOATS_AT_ONCE):
        floats[at - 1] += "\\clearpage\n"
    return "\n".join([_PREAMBLE, *floats])


def _tables(findings: Findings) -> Iterator[tuple[str, Table, Sequence[str]]]:
    """Each table, between its name and its notes."""
    for each in findings.study.metrics:
        yield each.name, overview_table(findings, each), overview_notes(findings, each, "Bold")
    if board := findings.leaderboard:
        yield "leaderboard", leaderboard_table(findings, board), leaderboard_notes(findings, board)
    yield "all rows", all_rows_table(findings), mark_notes(findings.study)
    yield "calibration", calibration_table(findings), calibration_notes(findings, "Bold")
    for sweep in sweep_groups(findings):
        yield sweep.key, sweep_table(findings, sweep), sweep_notes(findings, sweep, "Bold")


def _floats(name: str, table: Table, caption: str) -> Iterator[str]:
    """The table in the first layout that takes the fewest floats."""
    label = "tab:" + re.sub(r"[^a-z0-9]+", "-", name.lower())
    height = _PAGE_LINES - 1.2 * math.ceil(_width(caption) / 34)
    orientations = table.orientations or [table]
    layouts = (list(_tabulars(each, form, height)) for form in _FORMS for each in orientations)
    title = rf"\caption[{{{escape(table.caption)}}}]{{{escape(caption)}}}\label{{{label}}}"
    for tabular in min(layouts, key=len):
        yield "\n".join([r"\begin{table}[htbp]", title, r"\smallskip", *tabular, "\\end{table}\n"])
        title = rf"\caption{{Table~\ref{{{label}}}, continued.}}"


def _tabulars(table: Table, form: _Form, height: float) -> Iterator[list[str]]:
    """The table in parts that fit the page's width, and `height` lines."""
    header, rows, marked = table.titles, table.entries, table.marked_columns
    if form.tight:
        header = list(map(_stacked, header))
    height = max(height - max(len(_lines(title)) for title in header), _FEWEST_LINES)
    widths = [
        max(_entry_width(entry, form) for entry in column)
        + form.gap
        + (_MARK_WIDTH if at in marked else 0)
        for at, column in enumerate(zip(header, *rows, strict=True))
    ]
    measured = sum(row[0].style != "aside" for row in rows)
    for group in column_groups(widths, form.room):
        align = "".join("l" if table.align[at] == "<" else "r" for at in group)
        head, *body = (
            " & ".join(_entry(row[at], table.align[at], at in marked, form) for at in group)
            + r" \\"
            for row in [header, *rows]
        )
        if rows[measured:] and all(row[0].style == "aside" for row in rows[measured:]):
            body[measured - 1] += "\n\\midrule"
        heights = [max(len(_lines(row[at])) for at in group) for row in rows]
        step = math.ceil(len(rows) / math.ceil(sum(heights) / height))
        for start in range(0, len(rows), step):
            yield [
                rf"\centering\{form.font}\setlength{{\tabcolsep}}{{{form.gap / 2}em}}",
                rf"\begin{{tabular}}{{{align}}}",
                r"\toprule",
                head,
                r"\midrule",
                "\n".join(body[start : start + step]).removesuffix("\n\\midrule"),
                r"\bottomrule",
                r"\end{tabular}",
            ]


def _entry(entry: Entry, align: str, marked: bool, form: _Form) -> str:
    first, *more = (escape(line).replace(r" $\pm$ ", r"\,$\pm$\,") for line in _lines(entry))
    if entry.second:
        first = re.sub(r"[-\d.]+(e-?\d+)?", r"\\underline{\g<0>}", first, count=1)
    if form.tight:
        first = _STD.sub(r"\\textsubscript{\1\2}", first)
    side = "l" if align == "<" else "r"
    stacked = r" \\ ".join([first, *more])
    text = rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}" if more else first
    if entry.latex.lstrip().startswith(("[", "*")):  # The `\\` before would take it as its own.
        text = "{}" + entry.latex
    elif entry.latex:
        text = entry.latex
    if entry.style in ("best", "aside"):
        text = rf"\{'textbf' if entry.style == 'best' else 'textit'}{{{text}}}"
    if entry.style == "tied":
        text += rf"\rlap{{\textsuperscript{{{escape(TIED_MARK)}}}}}"
    return text + r"\enspace" if marked else text


def _stacked(title: Entry) -> Entry:
    lines = textwrap.wrap(title.text, _TIGHT_TITLE_LETTERS, break_long_words=False)
    return replace(title, text="\n".join(lines))


def _lines(entry: Entry) -> list[str]:
    """The text in lines that fit the widest column. LaTeX is one line, a letter per command."""
    if entry.latex:
        return [re.sub(r"[{}$^_]", "", re.sub(r"\\[a-zA-Z]+", "M", entry.latex))]
    return [line for part in entry.text.split("\n") for line in _wrapped(part)]


def _wrapped(text: str) -> list[str]:
    for length in range(len(text), 1, -1):
        lines = textwrap.wrap(text, length)
        if all(_width(line) <= _WIDEST_COLUMN for line in lines):
            return lines or [""]
    return list(text) or [""]


def _entry_width(entry: Entry, form: _Form) -> float:
    saved = 0.6 if form.tight and " ± " in entry.text else 0
    return (max(map(_width, _lines(entry))) - saved) * (_BOLD if entry.style == "best" else 1)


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
