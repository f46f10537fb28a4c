"""Which figures a study gets, and what goes into each."""

import math
import re
from collections.abc import Iterator

from mvbench import wording
from mvbench.analysis.across import Ranking
from mvbench.analysis.findings import Findings
from mvbench.analysis.settings import DatasetComparison
from mvbench.records import Baseline, MetricRecord
from mvbench.report.figures import charts
from mvbench.report.figures.leaderboard import leaderboard_figures
from mvbench.report.figures.pages import (
    difference_label,
    difference_of,
    heading,
    pages,
    panels_per_page,
    score_label,
    straggler,
)
from mvbench.report.figures.plan import FigurePlan
from mvbench.report.figures.styles import LearnerStyle, styles_of
from mvbench.report.figures.sweeps import sweep_figures

_Styles = dict[str, LearnerStyle]
_Settings = dict[str, list[DatasetComparison]]

# The lines of an interval plot that fit on a page.
_LINES = 54


def plan_figures(findings: Findings) -> list[FigurePlan]:
    """The figures that have something to show, for the study's first metric."""
    metric = findings.study.metrics[0]
    styles = styles_of(learner.name for learner in findings.study.learners)
    settings = {
        heading(dataset.record): dataset.by(metric)
        for dataset in findings.datasets
        if any(setting.summaries for setting in dataset.by(metric))
    }
    board = findings.leaderboard
    # Those of the leaderboard say it all for one setting, and sum up the times of many.
    apart = {} if board and sum(map(len, settings.values())) == 1 else settings
    return [
        *_learning_curves(settings, metric, styles),
        *leaderboard_figures(findings, styles),
        *sweep_figures(findings, styles),
        *_differences(apart, metric, styles, findings.baseline, findings.study.alpha),
        *_critical_differences(findings, metric, styles),
        *_times({} if board else settings, metric, styles),
    ]


def ranking_figure(ranking: Ranking, name: str, title: str) -> FigurePlan:
    """The critical-difference diagram of a ranking that comes from no study."""
    stem = re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[:80] or "critical-difference"
    return _rank_plan(ranking, stem, title, styles_of(sorted(ranking.mean_ranks)))


def _learning_curves(
    settings: _Settings, metric: MetricRecord, styles: _Styles
) -> Iterator[FigurePlan]:
    panels = [
        _curve_panel(dataset, sized, styles)
        for dataset, sized in settings.items()
        if sum(bool(setting.summaries) for setting in sized) > 1
    ]
    caption = (
        f"Mean {metric.name} against the training size. A band is one standard deviation over "
        "the splits on either side, not a confidence interval."
    )
    for name, page in pages("learning-curves", panels, panels_per_page(styles)):
        drawn = {curve.style for panel in page for curve in panel.curves}
        legend = tuple(style for style in styles.values() if style in drawn)
        yield FigurePlan(name, caption, charts.CurveChart(score_label(metric), legend, page))


def _curve_panel(
    dataset: str, settings: list[DatasetComparison], styles: _Styles
) -> charts.CurvePanel:
    unit, sizes, ticks, ordered = _size_axis(settings)
    curves, factor = [], wording.unit_of(settings[0].metric).factor
    for name, style in styles.items():
        summaries = [setting.summaries.get(name) for setting in ordered]
        if any(summaries):
            means = tuple(factor * s.mean if s else math.nan for s in summaries)
            lows, highs = (
                tuple(factor * (s.mean + sign * s.std) if s else math.nan for s in summaries)
                for sign in (-1, 1)
            )
            curves.append(charts.Curve(style, sizes, means, lows, highs))
    label = f"Training size ({unit})" if unit else "Training size"
    return charts.CurvePanel(dataset, label, sizes, ticks, tuple(curves))


def _size_axis(
    settings: list[DatasetComparison],
) -> tuple[str, tuple[float, ...], tuple[str, ...], list[DatasetComparison]]:
    """The sizes' unit, places and labels, and the settings in that order.

    Sizes in different units cannot share a scale, so they are evenly spaced in the suite's order.
    """
    texts = tuple(wording.train_size(setting.train_size) for setting in settings)
    parts = [found for text in texts if (found := re.fullmatch(r"(\d+\.?\d*) ?(%| \D+|)", text))]
    units = {part[2].strip() or "rows" for part in parts}
    if len(parts) < len(texts) or len(units) > 1:
        return "", tuple(map(float, range(len(texts)))), texts, settings
    sizes = [float(part[1]) for part in parts]
    order = sorted(range(len(sizes)), key=sizes.__getitem__)
    ticks = tuple(parts[place][1] for place in order)
    return units.pop(), tuple(sorted(sizes)), ticks, [settings[place] for place in order]


def _differences(
    settings: _Settings, metric: MetricRecord, styles: _Styles, baseline: Baseline, alpha: float
) -> Iterator[FigurePlan]:
    panels, tests = [], set()
    for dataset, sized in settings.items():
        for setting in _size_axis(sized)[-1]:
            reference = None if isinstance(baseline, dict) else baseline or setting.best
            if differences := tuple(_differences_from(reference, setting)):
                title = _title(dataset, setting, sized)
                # Scores say nothing of the scale where each learner has its own baseline.
                last = _straggler(setting) if reference else None
                panels.append(charts.DifferencePanel(title, reference, differences, last))
                tests |= {comparison.test for comparison in setting.comparisons}
    against = "its baseline" if isinstance(baseline, dict) else baseline or "the best of its panel"
    better = "right" if metric.higher_is_better else "left"
    caption = (
        f"Each learner's {metric.name} minus that of {against}, with the {100 * (1 - alpha):g}% "
        f"confidence interval of the {' or '.join(sorted(tests))} test; the shaded side, to the "
        f"{better}, is better. A filled marker is significant after Holm's adjustment. The "
        "intervals are not adjusted, so that of a hollow marker can miss zero."
    )
    label = difference_label(metric, against)
    drawn = {difference.learner for panel in panels for difference in panel.differences}
    drawn |= {panel.reference for panel in panels if panel.reference}
    rows = tuple(style for name, style in styles.items() if name in drawn and name != baseline)
    # A panel's title and axis take the room of four lines.
    for name, page in pages("differences", panels, 3 * max(1, _LINES // (len(rows) + 4))):
        chart = charts.DifferenceChart(label, metric.higher_is_better, rows, page)
        yield FigurePlan(name, caption, chart)


def _differences_from(
    reference: str | None, setting: DatasetComparison
) -> Iterator[charts.Difference]:
    """Each learner minus `reference`, or without one, every comparison as it stands."""
    for pair in setting.comparisons:
        if reference in (None, pair.a, pair.b):
            yield difference_of(pair.swapped() if pair.a == reference else pair, setting.metric)


def _critical_differences(
    findings: Findings, metric: MetricRecord, styles: _Styles
) -> Iterator[FigurePlan]:
    rankings = [
        ranked
        for ranked in findings.rankings
        # Where each learner has its own baseline, most neighbours in rank are not tested.
        if ranked.metric == metric and not isinstance(ranked.ranking.baseline, dict)
        if ranked.ranking.testable
    ]
    for name, (ranked,) in pages("critical-difference", rankings, 1):
        title = f"Mean rank by {metric.name}"
        if len(rankings) > 1 or any(len(each.by(metric)) > 1 for each in findings.datasets):
            title += f", training size {wording.train_size(ranked.train_size)}"
        yield _rank_plan(ranked.ranking, name, title, styles)


def _rank_plan(ranking: Ranking, name: str, title: str, styles: _Styles) -> FigurePlan:
    joined = "A bar joins learners that Wilcoxon's test does not tell apart"
    beyond = ""
    if (baseline := ranking.baseline) and len(ranking.mean_ranks) > 2:
        # Without this, the lack of a bar between two others would read as a difference.
        title += f" (tested against {baseline} only)"
        joined = (
            f"Learners are tested against {baseline} alone, and a bar joins it to its neighbours "
            "that Wilcoxon's test does not tell from it"
        )
        on_bar = {learner for clique in ranking.cliques for learner in clique}
        if alike := [
            test.a
            for test in ranking.pairs
            if test.verdict == "not significant" and test.a not in on_bar
        ]:
            beyond = f" Off the bar, but not told from {baseline} either: {wording.listed(alike)}."
    caption = (
        f"Mean ranks over {wording.counted(len(ranking.datasets), 'data set')}; 1 is the best. "
        f"{joined} (at the {100 * ranking.alpha:g}% level, after Holm's adjustment). That does "
        f"not show that they are equal.{beyond}"
    )
    ranks = tuple((styles[learner], rank) for learner, rank in ranking.mean_ranks.items())
    cliques = tuple(tuple(clique) for clique in ranking.cliques if len(clique) > 1)
    return FigurePlan(name, caption, charts.RankChart(title, ranks, cliques))


def _times(settings: _Settings, metric: MetricRecord, styles: _Styles) -> Iterator[FigurePlan]:
    panels, untimed, stragglers = [], False, set()
    for dataset, sized in settings.items():
        setting = next(each for each in reversed(_size_axis(sized)[-1]) if each.summaries)
        last = _straggler(setting)
        shown = {name: each for name, each in setting.summaries.items() if name != last}
        timings = tuple(
            charts.Timing(styles[name], seconds, wording.unit_of(metric).factor * summary.mean)
            for name, summary in shown.items()
            if (seconds := setting.fit_seconds.get(name, 0)) > 0
        )
        if len(timings) > 1:
            panels.append(charts.TimePanel(_title(dataset, setting, sized), timings))
            untimed |= len(timings) < len(shown)
            stragglers |= {last} if last else set()
    caption = (
        f"Mean {metric.name} against the fit time of a split, tuning included, on a log scale. "
        f"The {'upper' if metric.higher_is_better else 'lower'} left is best."
    )
    if untimed:
        caption += " A learner with no measurable fit time is left out."
    if stragglers:
        caption += f" Left out where far behind all others: {wording.listed(sorted(stragglers))}."
    for name, page in pages("accuracy-vs-time", panels, panels_per_page(styles)):
        drawn = {timing.style for panel in page for timing in panel.timings}
        legend = tuple(style for style in styles.values() if style in drawn)
        yield FigurePlan(name, caption, charts.TimeChart(score_label(metric), legend, page))


def _straggler(setting: DatasetComparison) -> str | None:
    return straggler({name: each.mean for name, each in setting.summaries.items()}, setting.metric)


def _title(dataset: str, setting: DatasetComparison, sized: list[DatasetComparison]) -> str:
    if len(sized) == 1:
        return dataset
    return f"{dataset}, training size {wording.train_size(setting.train_size)}"
