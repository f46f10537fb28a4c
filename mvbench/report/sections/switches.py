"""A sweep over switches as an ablation table: a row for each variant, with a tick for each part."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mvbench.analysis.findings import DatasetFindings, Findings
from mvbench.analysis.settings import DatasetComparison
from mvbench.analysis.variants import switch_sweeps, switches_of
from mvbench.records import LearnerRecord
from mvbench.report.blocks import BEST_MARK, Entry, Table
from mvbench.report.sections.differences import ARROWS, arrows_note, scores_title, split_name
from mvbench.report.sections.learner_tables import within_group
from mvbench.report.sections.overview import FILLED_NOTE, best_note, place, score_entry

TICK = Entry("✓", latex=r"\checkmark")
_Column = tuple[DatasetFindings, DatasetComparison]


def switch_tables(findings: Findings, best_mark: str) -> Iterator[tuple[str, Table, list[str]]]:
    """Each such sweep's table, between the name of its entry and its notes."""
    for name, variants in switch_sweeps(findings.study.learners).items():
        columns = [(d, setting) for d in findings.datasets for setting in d.switches.get(name, ())]
        if any(setting.summaries for _, setting in columns):
            caption = (
                f"Ablation of {variants[0].published_name or name}: "
                f"{scores_title(findings.study.metrics[0])}, mean ± standard deviation over "
                f"{split_name(findings.study)}s"
            )
            notes = _notes(findings, variants, columns, best_mark)
            yield name, replace(_table(variants, columns), caption=caption), notes


def _table(variants: Sequence[LearnerRecord], columns: Sequence[_Column]) -> Table:
    switches = list(switches_of(variants[0]))
    rows = [
        [TICK if switches_of(each)[switch] else Entry("") for switch in switches]
        + [_entry(column, each.name, variants[-1].name) for column in columns]
        for each in variants
    ]
    titles = [place(*column) for column in columns]
    align = "<" * len(switches) + ">" * len(columns)
    paper = Table([*switches, *map(within_group, titles)], rows, align, stubs=len(switches))
    return replace(paper, header=[*switches, *titles], for_paper=[paper])


def _entry(column: _Column, learner: str, full: str) -> Entry:
    dataset, setting = column
    entry = score_entry(setting, learner, learner in dataset.record.filled)
    verdicts = {c.a: c.verdict for c in setting.comparisons if c.b == full}
    return replace(entry, text=ARROWS.get(verdicts.get(learner, ""), "") + entry.text)


def _notes(
    findings: Findings, variants: Sequence[LearnerRecord], columns: Sequence[_Column], mark: str
) -> list[str]:
    settings, alpha = [setting for _, setting in columns], findings.study.alpha
    notes = [
        "Only these variants are compared.",
        best_note(mark, settings, alpha),
        arrows_note("that of the last row", (c for s in settings for c in s.comparisons), alpha),
    ]
    if mark != BEST_MARK and len(variants) > 2:
        notes.append("The second best is underlined.")
    if any(each.name in dataset.record.filled for dataset, _ in columns for each in variants):
        notes.append(FILLED_NOTE)
    return notes
