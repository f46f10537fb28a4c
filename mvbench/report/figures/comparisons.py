"""The figures of differences and of fit times, for each data set or for the whole leaderboard."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from mvbench import wording
from mvbench.analysis.findings import Findings
from mvbench.analysis.leaderboard import Leaderboard, Standing
from mvbench.analysis.scales import scale_note, scale_of
from mvbench.analysis.settings import DatasetComparison
from mvbench.records import UNALTERED, Study
from mvbench.report.figures import charts
from mvbench.report.figures.pages import (
    difference_of,
    far_behind,
    filled_remark,
    interval_name,
    pages,
    panels_per_page,
    score_bounds,
    score_label,
    with_difference_unit,
)
from mvbench.report.figures.plan import FigurePlan
from mvbench.report.figures.styles import Styles
from mvbench.report.sections.differences import split_name
from mvbench.report.sections.leaderboard import scope
from mvbench.tasks import task_named

# Fewer learners than this can be told apart on any scale.
_CROWD = 8
# The lines of an interval plot that fit on a page.
_LINES = 54
_MARKERS = (
    "A filled marker is significant after Holm's adjustment. The intervals are not adjusted, so "
    "that of a hollow marker can miss zero."
)


@dataclass(frozen=True)
class PanelScores:
    """What one panel compares. `baseline` is None where each learner has its own."""

    title: str
    means: Mapping[str, float]
    seconds: Mapping[str, float]
    baseline: str | None
    differences: tuple[charts.Difference, ...]
    stragglers: tuple[str, ...]
    test_names: frozenset[str] = frozenset()


def setting_scores(findings: Findings, setting: DatasetComparison, title: str) -> PanelScores:
    """One data set at one training size. Without a baseline, its best learner stands in."""
    against = None if isinstance(findings.baseline, dict) else findings.baseline or setting.best
    means = {name: summary.mean for name, summary in setting.summaries.items()}
    differences = tuple(
        difference_of(pair.swapped() if pair.a == against else pair, setting.metric)
        for pair in setting.comparisons
        if against in (None, pair.a, pair.b)
    )
    return PanelScores(
        title=title,
        means=means,
        seconds=setting.fit_seconds,
        baseline=against,
        differences=differences,
        stragglers=_stragglers(findings.study, means, setting.scale),
        test_names=frozenset(pair.test for pair in setting.comparisons),
    )


def leaderboard_scores(findings: Findings, board: Leaderboard) -> PanelScores:
    """The means over all data sets. The baseline has a point at zero."""
    rivals, baseline = _rivals(findings, board), board.baseline
    means = {each.learner: each.score for each in rivals if not math.isnan(each.score)}
    differences = [
        difference_of(each.test, board.metric)
        for each in rivals
        if each.test and not math.isnan(each.test.difference)
    ]
    if differences and baseline:
        differences.append(charts.Difference(baseline, 0))
    records = {each.name: each for each in findings.study.datasets}
    scale = 1.0 if board.ranking else scale_of(records[board.datasets[0]], board.metric)
    kept = (baseline, *findings.study.own_learners)
    return PanelScores(
        title=scope(findings, board),
        means=means,
        seconds={each.learner: each.seconds for each in rivals},
        baseline=baseline,
        differences=tuple(differences),
        stragglers=tuple(n for n in _stragglers(findings.study, means, scale) if n not in kept),
    )


def difference_figures(
    findings: Findings, scores: list[PanelScores], styles: Styles, board: Leaderboard | None = None
) -> Iterator[FigurePlan]:
    """Each learner minus its baseline. Give the `board` if the scores are its own."""
    metric = board.metric if board else findings.study.metrics[0]
    interval = interval_name(findings.study)
    scores = [each for each in scores if each.differences]
    baseline = board.baseline if board else findings.baseline or "the best of its panel"
    against = baseline if isinstance(baseline, str) else "its baseline"
    if board:
        stem = "leaderboard"
        learners = [each.learner for each in _rivals(findings, board)]
        caption = (
            f"Each learner's mean {metric.name} minus that of {against}, with its {interval}. "
            f"{board.why_untested or _MARKERS}{_remarks(findings, board)}"
        )
    else:
        stem = "differences"
        learners = [name for name in styles if name != findings.baseline]
        tests = " or ".join(sorted({name for each in scores for name in each.test_names}))
        better = "right" if metric.higher_is_better else "left"
        caption = (
            f"Each learner's {metric.name} minus that of {against}, with the {interval} of the "
            f"{tests} test; the shaded side, to the {better}, is better. {_MARKERS}"
        )
    panels = [
        charts.DifferencePanel(
            f"By {metric.name} {each.title}, best first" if board else each.title,
            each.differences,
            baseline=each.baseline,
            # Scores say nothing of the scale where each learner has its own baseline.
            stragglers=each.stragglers if board or each.baseline else (),
        )
        for each in scores
    ]
    drawn = {difference.learner for each in scores for difference in each.differences}
    drawn |= {each.baseline for each in scores if each.baseline}
    rows = tuple(styles[name] for name in learners if name in drawn)
    origin = styles[against].label if against in styles else against
    label = with_difference_unit(f"Difference in {metric.name} from {origin}", metric)
    tested = not (board and board.why_untested)
    # A panel's title and axis take the room of four lines.
    for name, page in pages(stem, panels, 3 * max(1, _LINES // (len(rows) + 4))):
        chart = charts.DifferenceChart(
            label,
            metric.higher_is_better,
            rows,
            page,
            tested=tested,
            in_target_units=metric.in_target_units,
        )
        yield FigurePlan(name, caption, chart)


def time_figures(
    findings: Findings, scores: list[PanelScores], styles: Styles, board: Leaderboard | None = None
) -> Iterator[FigurePlan]:
    """Scores against fit times. Give the `board` if the scores are its own."""
    metric = board.metric if board else findings.study.metrics[0]
    factor = wording.unit_of(metric).factor
    panels, stragglers, any_untimed = [], set[str](), False
    for each in scores:
        shown = [name for name in each.means if name not in each.stragglers]
        timings = tuple(
            charts.Timing(styles[name], each.seconds[name], factor * each.means[name])
            for name in shown
            if each.seconds.get(name, 0) > 0
        )
        if len(timings) > 1:
            panels.append(charts.TimePanel(f"Cost {each.title}" if board else each.title, timings))
            any_untimed |= len(timings) < len(shown)
            stragglers.update(each.stragglers)
    best = "upper" if metric.higher_is_better else "lower"
    caption = (
        f"Mean {metric.name} against the {'mean fit' if board else 'fit'} time of a "
        f"{split_name(findings.study)}, tuning included, on a log scale. The {best} left is best."
    )
    if any_untimed and not board:
        caption += " A learner with no measurable fit time is left out."
    if stragglers:
        lead = "Left out," if board else "Left out where"
        caption += f" {lead} far behind all others: {wording.listed(sorted(stragglers))}."
    if board:
        if lacking := [s.learner for s in _rivals(findings, board) if math.isnan(s.score)]:
            caption += f" Left out, with no mean over all the data sets: {wording.listed(lacking)}."
        caption += _remarks(findings, board)
    stem = "accuracy-vs-time" if task_named(findings.study.task).has_classes else "score-vs-time"
    for name, page in pages(stem, panels, panels_per_page(styles)):
        drawn = {timing.style for panel in page for timing in panel.timings}
        legend = () if board else tuple(style for style in styles.values() if style in drawn)
        bounds = score_bounds(metric, (each.score for panel in page for each in panel.timings))
        chart = charts.TimeChart(score_label(metric), legend, page, bounds, metric.in_target_units)
        yield FigurePlan(name, caption, chart)


def _rivals(findings: Findings, board: Leaderboard) -> list[Standing]:
    """The standings without the controls, unless one is the baseline."""
    controls = findings.study.controls - {board.baseline}
    return [each for each in board.standings if each.learner not in controls]


def _remarks(findings: Findings, board: Leaderboard) -> str:
    filled = filled_remark(s.learner for s in _rivals(findings, board) if UNALTERED in s.filled)
    note = scale_note(findings.study.metrics[0]) if board.ranking else ""
    return f"{filled} {note}".rstrip()


def _stragglers(study: Study, means: Mapping[str, float], scale: float) -> tuple[str, ...]:
    """Those far behind, or the worst of a crowd if it would take over half of a figure's scale."""
    if (far := far_behind(study, means, scale)) or len(means) < _CROWD:
        return tuple(far)
    sign = 1 if study.metrics[0].higher_is_better else -1
    ranked = sorted((sign * mean, name) for name, mean in means.items())
    (worst, name), (second, _), *_, (best, _) = ranked
    return (name,) if second - worst > best - second else ()
