"""What a report says and in what order, as blocks of plain text that any format can lay out."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from mvbench import wording
from mvbench.analysis.findings import Findings
from mvbench.analysis.scales import scale_note, scaled
from mvbench.report.blocks import BEST_MARK, Block, Bullets, Figure, Fold, Heading, Paragraph
from mvbench.report.sections.bibliography import bibliography_blocks
from mvbench.report.sections.clusterings import agreement_blocks, all_rows_blocks, oracle_blocks
from mvbench.report.sections.diagnostics import data_blocks, problem_blocks, tuning_blocks
from mvbench.report.sections.differences import metric_title
from mvbench.report.sections.findings import sentences
from mvbench.report.sections.leaderboard import leaderboard_blocks
from mvbench.report.sections.overview import overview_blocks, overview_parts, timing_table
from mvbench.report.sections.protocol import procedure_blocks
from mvbench.report.sections.rankings import ranking_blocks
from mvbench.report.sections.significance import comparisons_in, evidence_blocks
from mvbench.report.sections.sweeps import sweep_blocks
from mvbench.report.units import unit_of
from mvbench.tasks import task_named
from mvbench.wording import counted

# A report opens with a figure whose name starts like one of these, or else with its first figure.
_LEADS = ("learning-curves", "leaderboard")


def outline(findings: Findings, figures: Sequence[Figure] = ()) -> Iterator[Block]:
    """The full report. It opens with the warnings, one figure and the scores."""
    leads = [each for stem in _LEADS for each in figures if each.name.startswith(stem)]
    lead = [*leads, *figures][:1]
    yield from _opening(findings)
    yield from lead
    if findings.leaderboard:
        yield from _section("Leaderboard", leaderboard_blocks(findings))
        yield from _findings(findings)
    yield from _section("Scores", overview_blocks(findings))
    if not findings.leaderboard:
        yield from _findings(findings)
    yield from agreement_blocks(findings)
    yield from all_rows_blocks(findings)
    yield from oracle_blocks(findings)
    yield from sweep_blocks(findings)
    if findings.study.notes:
        yield from _section("Notes", [Bullets(findings.study.notes)])
    yield from _across(findings)
    yield from evidence_blocks(findings)
    yield from data_blocks(findings)
    yield from _section("Figures", (each for each in figures if each not in lead))
    yield from tuning_blocks(findings)
    if (timings := timing_table(findings)).rows:
        yield from _section("Timings", [timings])
    yield from problem_blocks(findings)
    yield from procedure_blocks(findings.study)
    yield from bibliography_blocks(findings)


def brief_outline(findings: Findings, fits: Callable[[list[Block]], bool]) -> list[Block]:
    """The report for a terminal: the findings, and as many tables as fit, the most important last.

    Problems are left to the alerts.
    """
    main, *others = (fold.blocks for fold in overview_parts(findings, BEST_MARK))
    board = list(leaderboard_blocks(findings, brief=True))
    sweeps, data = sweep_blocks(findings, plain=True), data_blocks(findings)
    apart = [agreement_blocks(findings), oracle_blocks(findings)]
    rest = [*others, all_rows_blocks(findings), evidence_blocks(findings, brief=True)]
    parts = [] if board else [main, *apart, data, sweeps, *rest]
    opening, kept = list(_opening(findings)), [*board, *_findings(findings, brief=bool(board))]
    for part in map(list, parts):
        if fits([*opening, *part, *kept]):
            kept = [*part, *kept]
    return [*opening, *kept]


def warning_blocks(findings: Findings) -> list[Block]:
    """What must be known before any score is read."""
    return [Paragraph(text, strong=True) for text in findings.warnings]


def _opening(findings: Findings) -> Iterator[Block]:
    study = findings.study
    yield Heading(study.name, level=1)
    yield from warning_blocks(findings)
    statuses = ", ".join(f"{n:,} {status}" for status, n in findings.counts.items() if n)
    kinds = Counter("oracle" if each.oracle else "ablation" for each in study.ablations)
    ablations = "".join(f" and {counted(count, kind)}" for kind, count in kinds.items())
    stored = sum(each.stored for each in study.learners)
    origin = f" ({stored} stored in '{study.against}')" if stored else ""
    yield Paragraph(
        f"{counted(len(study.learners), 'learner')}{origin}{ablations} on "
        f"{counted(len(study.datasets), 'data set')}, "
        f"in {counted(sum(findings.counts.values()), 'cell')}: {statuses or 'none was planned'}."
    )


def _findings(findings: Findings, *, brief: bool = False) -> Iterator[Block]:
    """`brief` leaves out what the leaderboard above them already says."""
    yield Heading("Findings")
    said = sentences(findings, brief=brief)
    yield Bullets(said)
    if brief or all(c.verdict == "untested" for c in comparisons_in(findings)):
        return
    alpha = findings.study.alpha
    metric = findings.study.metrics[0]
    own_unit = "the target's units" if metric.in_target_units else "the metric's own unit"
    unit = unit_of(metric).differences or own_unit
    across = metric.in_target_units and any(scaled(metric).name in line for line in said)
    subject = "Differences on one data set" if across else "Differences"
    terms = (
        f"{subject} are in {unit}, with {100 * (1 - alpha):g}% intervals. Better and "
        f"worse mean significantly so, at alpha {alpha:g} after Holm's adjustment."
    )
    if across:
        terms += f" {scale_note(metric)}"
    fixed = [d.record.name for d in findings.datasets if any(c.fixed_cohort for c in d.settings)]
    if fixed:
        terms += (
            f" On {wording.listed(fixed, 4)} no tested row ever trains, so the verdict holds for "
            "this training set: training noise is not covered, and another may give another."
        )
    yield Paragraph(terms)


def _section(title: str, blocks: Iterable[Block]) -> list[Block]:
    return [Heading(title), *found] if (found := list(blocks)) else []


def _across(findings: Findings) -> Iterator[Block]:
    """A fold per ranking that can show a difference. The first metric's last size is open."""
    rankings = findings.rankings
    lead = [ranked for ranked in rankings if ranked.metric == findings.study.metrics[0]][-1:]
    if rankings:
        yield Heading("Across data sets")
    for ranked in rankings:
        if ranked.ranking.testable:
            title = f"By {metric_title(scaled(ranked.metric))}"
            if task_named(findings.study.task).supervised:
                title += f", at training size {wording.train_size(ranked.train_size)}"
            blocks = ranking_blocks(ranked.ranking, difference=unit_of(ranked.metric).difference)
            yield Fold(title, blocks, closed=ranked not in lead or bool(findings.leaderboard))
        elif ranked in lead:
            yield Paragraph(" ".join([*ranked.ranking.notes, "ranks.csv has the mean ranks."]))
