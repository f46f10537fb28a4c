"""What a report says and in what order, as blocks of plain text that any format can lay out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from mvbench.report import wording
from mvbench.report.findings import Contest, DatasetFindings, Findings
from mvbench.report.tables import (
    TRANSDUCTIVE_MARK,
    Table,
    comparison_grid,
    comparison_table,
    score_tables,
)
from mvbench.report.wording import counted, listed

_PAIRS_IN_BRIEF = 15
_TEST_NOTES = {
    "two-way": "The two-way test clusters by split and by test row (or group of rows), since "
    "splits share rows. With only a few dozen training rows, false alarms can exceed alpha.",
    "nadeau-bengio": "The nadeau-bengio test is the corrected resampled t-test, for a metric that "
    "has no value for each row. It needs two splits, and misses much when training sets are small.",
}


@dataclass(frozen=True)
class Heading:
    """A title: level 1 for the report, and 2 for a section."""

    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    """Running text. A `strong` one must not be overlooked."""

    text: str
    strong: bool = False


@dataclass(frozen=True)
class Bullets:
    """A list of sentences."""

    items: Sequence[str]


@dataclass(frozen=True)
class Verbatim:
    """Lines to be shown as they are, such as a traceback."""

    text: str


Block = Heading | Paragraph | Bullets | Verbatim | Table


def outline(findings: Findings, *, brief: bool = False) -> Iterator[Block]:
    """The report. A brief one condenses long tables, and leaves problems to the alerts."""
    study = findings.study
    yield Heading(study.name, level=1)
    if findings.partial:
        yield Paragraph(findings.partial, strong=True)
    statuses = ", ".join(f"{n:,} {status}" for status, n in findings.counts.items() if n)
    yield Paragraph(
        f"{counted(sum(findings.counts.values()), 'cell')}: {statuses or 'none was planned'}. "
        "Scores are in percent, as mean ± standard deviation over splits."
    )
    for dataset in findings.datasets:
        yield Heading(dataset.record.name)
        if dataset.record.unavailable:
            yield from _unavailable(dataset, brief)
        else:
            yield from _dataset(findings, dataset, brief)
    if study.notes:
        yield Heading("Notes")
        yield Bullets(study.notes)
    if legend := list(_legend(findings)):
        yield Heading("How to read this")
        yield Bullets(legend)
    if not brief:
        yield from _problems(findings)
        yield from _methods(findings)


def _unavailable(dataset: DatasetFindings, brief: bool) -> Iterator[Block]:
    record = dataset.record
    if brief:
        yield Paragraph("Skipped: the data could not be had.")
        return
    yield Paragraph(f"Skipped, because the data could not be had: {record.unavailable}")
    if record.files:
        yield Paragraph("Put these files in the folder that MVBENCH_DATA names, and run again:")
        yield Bullets([f"{name}: {source}" for name, source in record.files.items()])
    if record.notes:
        yield Paragraph(" ".join(record.notes))


def _dataset(findings: Findings, dataset: DatasetFindings, brief: bool) -> Iterator[Block]:
    lead, *others = findings.study.metrics
    contests = dataset.by(lead)
    yield Paragraph(_description(dataset, contests))
    if dataset.record.notes:
        yield Bullets(dataset.record.notes)
    if not contests:
        return
    yield from score_tables(findings, dataset)

    curve = len(contests) > 1
    shown = [dataset.by(metric) for metric in ([lead] if brief and curve else [lead, *others])]
    pairs = max(len(contest.comparisons) for contest in dataset.contests)
    leader = None
    if brief and findings.baseline is None and pairs > _PAIRS_IN_BRIEF:
        leader = _leader(contests)
    if leader is not None:
        shown = [[_only(contest, leader) for contest in of_metric] for of_metric in shown]
    tables = [
        comparison_grid(shown[0]) if brief and curve else comparison_table(findings, shown[0])
    ]
    tables += map(comparison_grid, shown[1:])
    yield from (table for table in tables if table.rows)

    if leader is not None:
        yield Paragraph(
            f"Only the pairs with {leader}, which has the best mean, are shown. "
            f"report.md has all {pairs}, and p is adjusted for them all."
        )
    if brief and curve and pairs:
        yield Paragraph(f"report.md has the p-values{' and the other tests' if others else ''}.")
    if any(findings.baseline in contest.gaps and contest.summaries for contest in dataset.contests):
        yield Paragraph(f"Where the baseline, {findings.baseline}, has no score, there is no test.")


def _description(dataset: DatasetFindings, contests: Sequence[Contest]) -> str:
    record = dataset.record
    facts = [counted(record.rows, "row")]
    if record.groups:
        facts[0] += f" in {counted(record.groups, 'group')}"
    facts += [counted(len(record.classes), "class", "classes"), counted(len(record.views), "view")]
    if len(contests) == 1:
        facts.append(f"training size {wording.train_size(contests[0].train_size)}")
    if len(splits := {contest.splits for contest in contests}) == 1:
        facts.append(counted(splits.pop(), "split"))
    return ", ".join(facts) + "."


def _leader(contests: Sequence[Contest]) -> str | None:
    gains = defaultdict(list)
    for contest in contests:
        for learner, summary in contest.summaries.items():
            gains[learner].append(summary.mean * (1 if contest.metric.higher_is_better else -1))
    return max(gains, key=lambda learner: fmean(gains[learner]), default=None)


def _only(contest: Contest, learner: str) -> Contest:
    kept = tuple(c for c in contest.comparisons if learner in (c.a, c.b))
    return replace(contest, comparisons=kept)


def _legend(findings: Findings) -> Iterator[str]:
    study = findings.study
    contests = [contest for dataset in findings.datasets for contest in dataset.contests]
    comparisons = [c for contest in contests for c in contest.comparisons]
    if study.published and any(dataset.published for dataset in findings.datasets):
        yield f"Published figures: {study.published.source}"
    if marked := [learner.name for learner in study.learners if learner.transductive]:
        yield (
            f"{TRANSDUCTIVE_MARK} Transductive: {listed(marked)} saw the features of the test "
            "rows in training, without their labels."
        )
    if not comparisons:
        return
    if study.baseline is not None and findings.baseline is None:
        yield f"The baseline, {study.baseline}, is not in this run, so all pairs are compared."
    yield (
        "A difference is the first learner minus the second, in percentage points, with its "
        f"{100 * (1 - study.alpha):g}% confidence interval. Verdicts are about the first learner, "
        f"at alpha {study.alpha:g}, with p Holm-adjusted within a data set, training size and "
        "metric. Intervals are not adjusted, so one may exclude zero without being significant."
    )
    if any(c.verdict == "not significant" for c in comparisons):
        yield (
            "No significant difference (n.s.) does not mean equal: the interval shows how large "
            "the difference may be."
        )
    yield from (_TEST_NOTES[test] for test in dict.fromkeys(c.test for c in comparisons))
    if any(c.splits < contest.splits for contest in contests for c in contest.comparisons):
        yield "Where splits are missing, a pair is compared only on those that both finished."
    if any(c.splits == 1 and c.verdict != "untested" for c in comparisons):
        yield (
            "With one split, a test covers only the noise of the test rows: training noise is not "
            "covered, so another training set may give another verdict."
        )
    if any(c.difference and c.low == c.high for c in comparisons):
        yield "A difference that never varied has an interval of no width, and the sign test's p."


def _problems(findings: Findings) -> Iterator[Block]:
    if findings.problems:
        yield Heading("Failures, skips and warnings")
    for problem in findings.problems:
        yield Paragraph(problem.sentence())
        if problem.traceback:
            yield Verbatim(problem.traceback)


def _methods(findings: Findings) -> Iterator[Block]:
    study = findings.study
    for title, records in (("Learners", study.learners), ("Data sets", study.datasets)):
        items = []
        for record in records:
            name = record.name if record.name == record.use else f"{record.name} ({record.use})"
            about = f"{record.summary} {record.citation or ''}".strip()
            items.append(f"{name}: {about}" if about else name)
        yield Heading(title)
        yield Bullets(items)
