"""Tables for a paper: a file for each, and one that inputs them all."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from mvbench.analysis.findings import Findings
from mvbench.analysis.variants import degraded_copies
from mvbench.report.blocks import Table
from mvbench.report.folder import TABLES
from mvbench.report.formats import bibtex
from mvbench.report.formats.tex_layout import Layout, best_layout
from mvbench.report.formats.tex_tabular import tabular
from mvbench.report.formats.tex_text import escape
from mvbench.report.sections.averages import average_notes
from mvbench.report.sections.bibliography import citations, work_of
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
from mvbench.report.sections.switches import TICK, switch_tables

# LaTeX can hold back only so many floats.
_FLOATS_AT_ONCE = 16
_LONGEST_NAME = 80
_PREAMBLE = r"% Written by mvbench. Load \usepackage{booktabs}, then \input this file."
_OWN_FOLDER = r"""% The tables are found beside this file, wherever the document is.
\edef\mvbenchfolder{\ifdefined\CurrentFilePath\ifx\CurrentFilePath\empty\else\CurrentFilePath/\fi\fi}"""
# Widths are estimates, and author-year citations or a larger font can exceed them.
_SHRUNK_TO_FIT = (
    r"\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi"
    r"\usebox0"
)


def render(findings: Findings) -> dict[str, str]:
    """The files by name. A table is labelled `tab:<suite>-<name>`. Captions have any warning."""
    study = findings.study
    keys = {work_of(each): key for key, each in bibtex.by_key(citations(findings)).items()}
    files, inputs, count = {}, [_PREAMBLE, _OWN_FOLDER], 0
    for name, table, notes in _tables(_without_degraded_copies(findings)):
        if not table.rows:
            continue
        stem, label = (
            _slug(name)[:_LONGEST_NAME].strip("-") or "table",
            _slug(f"{study.name} {name}"),
        )
        while f"{TABLES}/{stem}.tex" in files:
            stem, label = f"{stem}-2", f"{label}-2"
        remarks = [each.caption for each in table.for_paper[:1] if each.caption]
        caption = " ".join([*findings.warnings, f"{table.caption}.", *notes, *remarks])
        layout = best_layout(table, caption, study.report.width)
        title = rf"\caption[{{{escape(table.caption)}}}]{{{escape(caption)}}}\label{{tab:{label}}}"
        floats = list(_floats(layout, title, f"tab:{label}", keys))
        for at in range(_FLOATS_AT_ONCE, len(floats), _FLOATS_AT_ONCE):
            floats[at - 1] += "\\clearpage\n"
        files[f"{TABLES}/{stem}.tex"] = "\n".join([_PREAMBLE, *floats])
        if count and count + len(floats) > _FLOATS_AT_ONCE:
            inputs.append(r"\clearpage")
            count = 0
        inputs.append(rf"\input{{\mvbenchfolder {TABLES}/{stem}}}")
        count += len(floats)
    return {"table.tex": "\n".join(inputs) + "\n"} | files


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower())


def _without_degraded_copies(findings: Findings) -> Findings:
    """A paper has those only in the table of their curve."""
    degraded = degraded_copies(findings.study.datasets)
    return replace(
        findings,
        datasets=tuple(each for each in findings.datasets if each.record.name not in degraded),
        sweeps=tuple(each for each in findings.sweeps if each.dataset not in degraded),
    )


def _tables(findings: Findings) -> Iterator[tuple[str, Table, Sequence[str]]]:
    """Each table, between its name and its notes."""
    for each in findings.study.metrics:
        notes = overview_notes(findings, each, "Bold") + average_notes(findings, each)
        yield each.name, overview_table(findings, each), notes
    if board := findings.leaderboard:
        yield "leaderboard", leaderboard_table(findings, board), leaderboard_notes(findings, board)
    yield "all rows", all_rows_table(findings), mark_notes(findings.study)
    yield "calibration", calibration_table(findings), calibration_notes(findings, "Bold")
    for sweep in sweep_groups(findings):
        yield sweep.key, sweep_table(findings, sweep), sweep_notes(findings, sweep, "Bold")
    for name, table, notes in switch_tables(findings, "Bold"):
        yield f"ablation {name}", table, notes


def _floats(layout: Layout, title: str, label: str, keys: Mapping[str, str]) -> Iterator[str]:
    """A float for each part of the table."""
    form, environment = layout.form, layout.place.environment
    setup = rf"\centering\{form.font}\setlength{{\tabcolsep}}{{{form.gap / 2}em}}"
    if any(TICK in row for row in layout.table.entries):
        setup += r"\providecommand{\checkmark}{$\surd$}"
    for rows, columns in layout.parts:
        body = "\n".join(tabular(layout, rows, columns, keys))
        lines = [title, r"\smallskip", setup, f"\\sbox0{{%\n{body}}}", _SHRUNK_TO_FIT]
        yield "\n".join([rf"\begin{{{environment}}}[htbp]", *lines, f"\\end{{{environment}}}\n"])
        title = rf"\caption{{Table~\ref{{{label}}}, continued.}}"
