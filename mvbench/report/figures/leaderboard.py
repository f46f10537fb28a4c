"""The leaderboard's figures: each learner's difference, and its score against its cost."""

import math
from collections.abc import Iterator

from mvbench import wording
from mvbench.analysis.findings import Findings
from mvbench.records import UNALTERED
from mvbench.report.figures import charts
from mvbench.report.figures.pages import (
    difference_label,
    difference_of,
    filled_remark,
    score_label,
    straggler,
)
from mvbench.report.figures.plan import FigurePlan
from mvbench.report.figures.styles import LearnerStyle
from mvbench.report.sections.leaderboard import own_learners, scope

_Styles = dict[str, LearnerStyle]
_MARKERS = (
    "A filled marker is significant after Holm's adjustment. The intervals are not adjusted, so "
    "that of a hollow marker can miss zero."
)


def leaderboard_figures(findings: Findings, styles: _Styles) -> Iterator[FigurePlan]:
    """Both leave out the controls."""
    if (board := findings.leaderboard) is None:
        return
    controls = findings.study.controls - {board.reference}
    rivals = [s for s in board.standings if s.learner not in controls]
    scores = {each.learner: each.score for each in rivals if not math.isnan(each.score)}
    metric, factor = board.metric, wording.unit_of(board.metric).factor
    last = straggler(scores, metric)
    last = None if last in (board.reference, *own_learners(findings)) else last
    title, nan = f"By {metric.name} {scope(findings, board)}, best first", math.nan
    filled = filled_remark(each.learner for each in rivals if UNALTERED in each.filled)
    differences = [
        difference_of(t, metric)
        for each in rivals
        if (t := each.test) and not math.isnan(t.difference)
    ]
    if differences:
        differences += (
            [charts.Difference(board.reference, 0, nan, nan, False)] if board.reference else []
        )
        against = board.reference or "its baseline"
        label = difference_label(metric, against)
        panel = charts.DifferencePanel(title, None, tuple(differences), last)
        drawn = {each.learner for each in differences}
        rows = tuple(styles[each.learner] for each in rivals if each.learner in drawn)
        caption = (
            f"Each learner's mean {metric.name} minus that of {against}, with its "
            f"{100 * (1 - findings.study.alpha):g}% confidence interval. "
        ) + (board.why_untested or _MARKERS)
        chart = charts.DifferenceChart(
            label, metric.higher_is_better, rows, (panel,), tested=not board.why_untested
        )
        yield FigurePlan("leaderboard", caption + filled, chart)
    timings = tuple(
        charts.Timing(styles[each.learner], each.seconds, factor * each.score)
        for each in rivals
        if each.seconds > 0 and each.learner in scores.keys() - {last}
    )
    if len(timings) > 1:
        caption = (
            f"Mean {metric.name} against the mean fit time of a split, tuning included, on a log "
            f"scale. The {'upper' if metric.higher_is_better else 'lower'} left is best."
        )
        if last:
            caption += f" Left out, far behind all others: {last}."
        if lacking := [each.learner for each in rivals if each.learner not in scores]:
            caption += f" Left out, with no mean over all the data sets: {wording.listed(lacking)}."
        times = charts.TimePanel(f"Cost {scope(findings, board)}", timings)
        costs = charts.CostChart(score_label(metric), times)
        yield FigurePlan("accuracy-vs-time", caption + filled, costs)
