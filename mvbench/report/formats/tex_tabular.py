"""A part of a table as a booktabs `tabular`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from mvbench.report.blocks import TIED_MARK, Entry
from mvbench.report.formats.tex_layout import TALL_GAP_POINTS, Layout, is_ruled, lines_of
from mvbench.report.formats.tex_text import escape
from mvbench.report.sections.bibliography import work_of

_STD = re.compile(r"\\,(\$\\pm\$)\\,([\d.]+(?:e-?\d+)?)")
_STYLES = {"best": "textbf", "own": "textbf", "aside": "textit"}


def tabular(
    layout: Layout, rows: Sequence[int], columns: Sequence[int], keys: Mapping[str, str]
) -> Iterator[str]:
    """Its lines. `keys` has the BibTeX key of each work."""
    table, marked = layout.table, layout.table.marked_columns
    titles, entries = [table.titles[at] for at in columns], table.entries
    sides = {at: "l" if table.align[at] == "<" else "r" for at in columns}

    def line(row: Sequence[Entry]) -> str:
        texts = (
            _entry(row[at], sides[at], layout.form.tight, keys)
            + (r"\enspace" if at in marked else "")
            for at in columns
        )
        return " & ".join(texts) + r" \\"

    rules = ("|" if each.apart else "" for each in titles)
    align = "".join(rule + side for rule, side in zip(rules, sides.values(), strict=True))
    yield rf"\begin{{tabular}}{{{align}}}"
    yield r"\toprule"
    if any(each.group for each in titles):
        yield from _spanners(titles)
    yield line(table.titles)
    heads = [row[0] for row in entries]
    for at in rows:
        head, *rest = entries[at]
        if at == rows[0] or is_ruled(heads, at):
            yield r"\midrule"
        else:
            head = Entry("") if head.group else head  # A group is named once.
            if layout.form.tall:
                yield rf"\addlinespace[{TALL_GAP_POINTS}pt]"
        yield line([head, *rest])
    yield r"\bottomrule"
    yield r"\end{tabular}"


def _spanners(titles: Sequence[Entry]) -> Iterator[str]:
    """Each group's name over its columns, with a rule under it."""
    names, rules, start = [], "", 1
    for group, run in groupby(each.group for each in titles):
        length = len(list(run))
        names.append(rf"\multicolumn{{{length}}}{{c}}{{{escape(group)}}}")
        if group:
            rules += rf"\cmidrule(lr){{{start}-{start + length - 1}}}"
        start += length
    yield " & ".join(names) + r" \\"
    yield rules


def _entry(entry: Entry, side: str, tight: bool, keys: Mapping[str, str]) -> str:
    lines = [escape(line).replace(r" $\pm$ ", r"\,$\pm$\,") for line in lines_of(entry)]
    if entry.second:
        lines[0] = re.sub(r"[-\d.]+(e-?\d+)?", r"\\underline{\g<0>}", lines[0], count=1)
    if tight:
        lines[0] = _STD.sub(r"\\textsubscript{\1\2}", lines[0])
    if entry.cite:
        lines[-1] += rf"~\cite{{{keys[work_of(entry.cite)]}}}"
    text = r" \\ ".join(lines)
    if len(lines) > 1:
        text = rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
    if entry.latex.lstrip().startswith(("[", "*")):  # The `\\` before would take it as its own.
        text = "{}" + entry.latex
    elif entry.latex:
        text = entry.latex
    if entry.style in _STYLES:
        text = rf"\{_STYLES[entry.style]}{{{text}}}"
    if entry.style == "tied":
        text += rf"\rlap{{\textsuperscript{{{escape(TIED_MARK)}}}}}"
    return text
