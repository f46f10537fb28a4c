"""What a report says and in what order, as blocks of plain text that any format can lay out."""

from collections.abc import Iterator, Sequence

from mvbench import wording
from mvbench.analysis.findings import Findings
from mvbench.report.blocks import Block, Bullets, Figure, Fold, Heading, Paragraph
from mvbench.report.sections.diagnostics import data_blocks, problem_blocks, tuning_blocks
from mvbench.report.sections.differences import metric_title
from mvbench.report.sections.findings import sentences
from mvbench.report.sections.overview import overview_blocks, timing_table
from mvbench.report.sections.protocol import procedure_blocks
from mvbench.report.sections.rankings import ranking_blocks
from mvbench.report.sections.references import reference_blocks
from mvbench.report.sections.significance import comparisons_in, evidence_blocks
from mvbench.report.sections.sweeps import sweep_blocks
from mvbench.wording import counted


def outline(findings: Findings, figures: Sequence[Figure] = ()) -> Iterator[Block]:
    """The full report."""
    yield from _opening(findings)
    yield from _findings(findings)
    yield from _scores(findings, plain=False)
    yield from sweep_blocks(findings)
    yield from _notes(findings)
    yield from _across(findings, brief=False)
    yield from evidence_blocks(findings)
    yield from data_blocks(findings)
    if figures:
        yield Heading("Figures")
        yield from figures
    yield from tuning_blocks(findings)
    if (timings := timing_table(findings)).rows:
        yield Heading("Timings")
        yield timings
    yield from problem_blocks(findings)
    yield from procedure_blocks(findings.study)
    yield from reference_blocks(findings)


def brief_outline(findings: Findings) -> Iterator[Block]:
    """The report for a terminal, where the end is read first. Problems are left to the alerts."""
    yield from _opening(findings)
    yield from data_blocks(findings)
    yield from _notes(findings)
    yield from evidence_blocks(findings, brief=True)
    yield from _across(findings, brief=True)
    yield from sweep_blocks(findings, plain=True)
    yield from _scores(findings, plain=True)
    yield from _findings(findings)


def warning_blocks(findings: Findings) -> list[Block]:
    """What must be known before any score is read."""
    return [Paragraph(text, strong=True) for text in findings.warnings]


def _opening(findings: Findings) -> Iterator[Block]:
    study = findings.study
    yield Heading(study.name, level=1)
    yield from warning_blocks(findings)
    statuses = ", ".join(f"{n:,} {status}" for status, n in findings.counts.items() if n)
    ablations = f" and {counted(len(study.ablations), 'ablation')}" * bool(study.ablations)
    yield Paragraph(
        f"{counted(len(study.learners), 'learner')}{ablations} on "
        f"{counted(len(study.datasets), 'data set')}, "
        f"in {counted(sum(findings.counts.values()), 'cell')}: {statuses or 'none was planned'}."
    )


def _findings(findings: Findings) -> Iterator[Block]:
    yield Heading("Findings")
    yield Bullets(sentences(findings))
    if all(c.verdict == "untested" for c in comparisons_in(findings)):
        return
    alpha = findings.study.alpha
    unit = wording.unit_of(findings.study.metrics[0]).differences or "the metric's own unit"
    terms = (
        f"Differences are in {unit}, with {100 * (1 - alpha):g}% intervals. Better and "
        f"worse mean significantly so, at alpha {alpha:g} after Holm's adjustment."
    )
    fixed = [d.record.name for d in findings.datasets if any(c.fixed_cohort for c in d.settings)]
    if fixed:
        terms += (
            f" On {wording.listed(fixed, 4)} no tested row ever trains, so the verdict holds for "
            "this training set: training noise is not covered, and another may give another."
        )
    yield Paragraph(terms)


def _scores(findings: Findings, *, plain: bool) -> Iterator[Block]:
    if blocks := list(overview_blocks(findings, plain=plain)):
        yield Heading("Scores")
        yield from blocks


def _notes(findings: Findings) -> Iterator[Block]:
    if findings.study.notes:
        yield Heading("Notes")
        yield Bullets(findings.study.notes)


def _across(findings: Findings, *, brief: bool) -> Iterator[Block]:
    """A fold per ranking. The first metric's last size is open, and is all that is brief."""
    rankings = findings.rankings
    lead = [ranked for ranked in rankings if ranked.metric == findings.study.metrics[0]][-1:]
    if shown := lead if brief else rankings:
        yield Heading("Across data sets")
    for ranked in shown:
        title = f"By {metric_title(ranked.metric)}"
        title += f", at training size {wording.train_size(ranked.train_size)}"
        difference = wording.unit_of(ranked.metric).difference
        blocks = ranking_blocks(ranked.ranking, brief=brief, difference=difference)
        yield Fold(title, blocks, closed=ranked not in lead)
