"""The overview as booktabs tables for a paper to \\input, split so that each fits a page."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import cache

from mvbench.analysis.findings import Findings
from mvbench.report.blocks import TIED_MARK, Entry, Table, panels
from mvbench.report.formats.tex_text import escape
from mvbench.report.sections.overview import overview_notes, overview_table

# Lengths are in ems of \footnotesize. The article class, which is narrow, has 40.5 to a line.
_ROOM = 40.0
_GAP = 0.7
_MARK = 0.5
_BOLD = 1.15
_WIDEST_COLUMN = 14.0
_MOST_LINES = 36
# LaTeX can hold back only so many floats.
_FLOATS_AT_ONCE = 16
_PREAMBLE = "% Written by mvbench. Load \\usepackage{booktabs}, then \\input this file.\n"


def render(findings: Findings) -> str:
    """A table for each metric, labelled `tab:<suite>-<metric>`. Warnings stand in its caption."""
    floats: list[str] = []
    for metric in findings.study.metrics:
        table = overview_table(findings, metric)
        if not table.rows:
            continue
        label = re.sub(r"[^a-z0-9]+", "-", f"{findings.study.name} {metric.name}".lower())
        notes = overview_notes(findings, metric, "Bold")
        caption = escape(" ".join([*findings.warnings, f"{table.caption}.", *notes]))
        for number, tabular in enumerate(_tabulars(table)):
            if number:
                title = rf"\caption{{Table~\ref{{tab:{label}}}, continued.}}"
            else:
                title = rf"\caption[{{{escape(table.caption)}}}]{{{caption}}}\label{{tab:{label}}}"
            if floats and len(floats) % _FLOATS_AT_ONCE == 0:
                floats[-1] += "\\clearpage\n"
            floats.append(_float(title, tabular))
    return "\n".join([_PREAMBLE, *floats])


def _float(title: str, tabular: Sequence[str]) -> str:
    setup = rf"\centering\footnotesize\setlength{{\tabcolsep}}{{{_GAP / 2}em}}"
    lines = [r"\begin{table}[htbp]", title, r"\smallskip", setup, *tabular, r"\end{table}"]
    return "\n".join(lines) + "\n"


def _tabulars(table: Table) -> Iterator[list[str]]:
    header, marked = list(map(Entry, table.header)), table.marked_columns
    rows = table.entries
    widths = [
        max(map(_entry_width, column)) + _GAP + _MARK * (at in marked)
        for at, column in enumerate(zip(header, *rows, strict=True))
    ]
    for panel in panels(widths, _ROOM):
        align = "".join("l" if table.align[at] == "<" else "r" for at in panel)
        head, *body = (
            " & ".join(_entry(row[at], table.align[at], at in marked) for at in panel) + r" \\"
            for row in [header, *rows]
        )
        heights = [max(len(_lines(row[at].text)) for at in panel) for row in rows]
        step = math.ceil(len(rows) / math.ceil(sum(heights) / _MOST_LINES))
        for start in range(0, len(rows), step):
            yield [
                *(rf"\begin{{tabular}}{{{align}}}", r"\toprule", head, r"\midrule"),
                *body[start : start + step],
                *(r"\bottomrule", r"\end{tabular}"),
            ]


def _entry(entry: Entry, align: str, marked: bool) -> str:
    first, *more = (escape(line).replace(r" $\pm$ ", r"\,$\pm$\,") for line in _lines(entry.text))
    side = "l" if align == "<" else "r"
    stacked = r" \\ ".join([first, *more])
    text = rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}" if more else first
    if entry.style in ("best", "aside"):
        text = rf"\{'textbf' if entry.style == 'best' else 'textit'}{{{text}}}"
    if entry.style == "tied":
        text += rf"\rlap{{\textsuperscript{{{escape(TIED_MARK)}}}}}"
    return text + r"\enspace" * marked


def _lines(text: str) -> list[str]:
    """The text in lines that fit the widest column."""
    for length in range(len(text), 1, -1):
        lines = textwrap.wrap(text, length)
        if all(_width(line) <= _WIDEST_COLUMN for line in lines):
            return lines or [""]
    return list(text) or [""]


def _entry_width(entry: Entry) -> float:
    return max(map(_width, _lines(entry.text))) * (_BOLD if entry.style == "best" else 1)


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
    if character.isdigit() or character in "acegoz":
        return 0.5
    if character in "MW±":
        return 1.1
    return 0.56 if character.islower() and character not in "mw" else 0.83
