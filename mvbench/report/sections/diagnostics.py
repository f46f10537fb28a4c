"""The sections on the data, on tuning and on what went wrong."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from mvbench import wording
from mvbench.analysis.findings import DatasetFindings, Findings
from mvbench.analysis.tuning import Choices
from mvbench.records import Spread, Study
from mvbench.report.blocks import Block, Bullets, Fold, Heading, Paragraph, Table, Verbatim
from mvbench.report.local_paths import without_folders
from mvbench.report.sections.audit import audit_remarks
from mvbench.report.sections.differences import split_name
from mvbench.tasks import task_named
from mvbench.wording import counted, listed

_VALUES_SHOWN = 4


def data_blocks(findings: Findings) -> Iterator[Block]:
    """Each data set's size, its notes and the audit's remarks."""
    study = findings.study
    if items := [_description(study, d) for d in findings.datasets if not d.record.unavailable]:
        yield Heading("The data")
        yield Bullets(items)


def _description(study: Study, dataset: DatasetFindings) -> str:
    record = dataset.record
    facts = [counted(record.rows, "row")]
    if record.groups:
        facts[0] += f" in {counted(record.groups, 'group')}"
    if record.classes:
        facts.append(counted(len(record.classes), "class", "classes"))
    if spread := record.spread:
        facts.append(_target(spread))
    facts.append(counted(len(record.views), "view"))
    if len(sizes := {setting.train_size for setting in dataset.settings}) == 1:
        kind = "training" if task_named(study.task).supervised else "subsample"
        facts.append(f"{kind} size {wording.train_size(sizes.pop())}")
    if len(splits := {setting.splits for setting in dataset.settings}) == 1:
        facts.append(counted(splits.pop(), split_name(study)))
    remarks = audit_remarks(record.audit) if record.audit else ()
    return " ".join([f"{record.name}: {', '.join(facts)}.", *remarks, *record.notes])


def _target(spread: Spread) -> str:
    """With enough digits to tell the ends apart, however far from zero they are."""
    size = max(abs(spread.lowest), abs(spread.highest))
    digits = 4 + max(0, math.floor(math.log10(size / spread.std)) - 1)
    return (
        f"a target from {spread.lowest:.{digits}g} to {spread.highest:.{digits}g} "
        f"(mean {spread.mean:.{digits}g}, standard deviation {spread.std:.4g})"
    )


def tuning_blocks(findings: Findings) -> Iterator[Block]:
    """Each learner's budget, where a grid looks too narrow, and what was chosen."""
    if not any(budget.points[1] > 1 for budget in findings.budgets):
        return
    yield Heading("Tuning")
    apart = {learner.name for learner in findings.study.ablations}
    budgets = [
        [b.learner, _span(b.points), _span(b.fits)]
        for b in findings.budgets
        if b.learner not in apart
    ]
    caption = "Each learner's budget in one split. Fits count tuning, calibration and the final one"
    if not task_named(findings.study.task).supervised:
        caption = "Each learner's budget in one subsample"
    yield Table(["learner", "points tried", "fits"], budgets, "<>>", caption)
    edges: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    by_learner: dict[str, list[Choices]] = defaultdict(list)
    for c in findings.tuning:
        by_learner[c.learner].append(c)
    for c in chain(*by_learner.values()):
        if c.edge:
            place = f"{c.dataset} ({c.at_edge} of {c.cells} cells)"
            edges[c.learner, c.parameter, c.edge].append(place)
    if edges:
        yield Paragraph("Tuning kept choosing the edge of a grid. A wider one may score better:")
        yield Bullets(
            [
                f"{learner} chose its {edge} {parameter} on {listed(places, 4)}."
                for (learner, parameter, edge), places in edges.items()
            ]
        )
    for learner, choices in by_learner.items():
        rows = [[c.dataset, c.parameter, _values(c)] for c in choices]
        table = Table(["data set", "parameter", "values chosen (cells)"], rows, "<<<")
        yield Fold(f"Chosen for {learner}", [table])


def _span(counts: tuple[int, int] | None) -> str:
    return " to ".join(f"{n:,}" for n in dict.fromkeys(counts)) if counts else wording.MISSING


def _values(choices: Choices) -> str:
    return listed([f"{value} ({cells})" for value, cells in choices.counts], _VALUES_SHOWN)


def problem_blocks(findings: Findings) -> Iterator[Block]:
    """Data sets that were not available, and cells that failed, were skipped or warned."""
    missing = [dataset.record for dataset in findings.datasets if dataset.record.unavailable]
    if missing or findings.problems or findings.unaltered or findings.unsuited_figures:
        yield Heading("Failures, skips and warnings")
    yield from (Paragraph(without_folders(sentence)) for sentence in findings.unaltered)
    yield from map(Paragraph, findings.unsuited_figures)
    for record in missing:
        why = without_folders(record.unavailable)
        yield Paragraph(f"{record.name} was skipped, because the data is not available: {why}")
        if record.files:
            yield Paragraph("Put these files in the folder that MVBENCH_DATA names, and run again:")
            yield Bullets([f"{name}: {source}" for name, source in record.files.items()])
        if record.notes:
            yield Paragraph(" ".join(record.notes))
    for problem in findings.problems:
        yield Paragraph(without_folders(problem.sentence()))
        if problem.traceback:
            yield Fold("Traceback", [Verbatim(without_folders(problem.traceback))])
