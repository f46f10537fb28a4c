"""Which figures a study gets, and what goes into each."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mvbench import wording
from mvbench.analysis.across import Ranking
from mvbench.analysis.findings import Findings
from mvbench.analysis.scales import scale_note, scaled
from mvbench.analysis.settings import DatasetComparison
from mvbench.records import MetricRecord, Study
from mvbench.report.figures import charts
from mvbench.report.figures.comparisons import (
    difference_figures,
    leaderboard_scores,
    setting_scores,
    time_figures,
)
from mvbench.report.figures.heat_maps import heat_map_figures
from mvbench.report.figures.pages import (
    MOST_DATASETS,
    curve_chart,
    curve_limits,
    heading,
    limits_remark,
    pages,
)
from mvbench.report.figures.plan import FigurePlan
from mvbench.report.figures.selection import few_learners, few_remark
from mvbench.report.figures.styles import Styles, learner_styles, styles_of
from mvbench.report.figures.sweeps import sweep_figures


class _SizeAxis(NamedTuple):
    """A data set's training sizes, in ascending order."""

    label: str
    places: tuple[float, ...]
    ticks: tuple[str, ...]
    settings: list[DatasetComparison]


def plan_figures(findings: Findings) -> list[FigurePlan]:
    """The figures that have something to show, for the study's first metric."""
    metric = findings.study.metrics[0]
    styles = learner_styles(findings.study)
    axes = {
        heading(dataset.record): _size_axis(dataset.by(metric))
        for dataset in findings.datasets
        if any(setting.summaries for setting in dataset.by(metric))
    }
    every_size, largest_size = [], []
    for dataset, axis in axes.items():
        scores = [setting_scores(findings, s, _title(dataset, s, axis)) for s in axis.settings]
        every_size += scores
        largest_size.append([each for each in scores if each.means][-1])
    plans = list(_learning_curves(axes, findings.study, styles))
    if board := findings.leaderboard:
        overall = [leaderboard_scores(findings, board)]
        plans += difference_figures(findings, overall, styles, board)
        plans += time_figures(findings, overall, styles, board)
    plans += sweep_figures(findings, styles)
    plans += heat_map_figures(findings)
    if not board or len(every_size) > 1:  # A leaderboard already shows a single setting.
        plans += difference_figures(findings, every_size, styles)
    plans += _critical_differences(findings, metric, styles)
    if not board:
        plans += time_figures(findings, largest_size, styles)
    return [replace(plan, width=findings.study.report.width) for plan in plans]


def ranking_figure(ranking: Ranking, name: str, title: str) -> FigurePlan:
    """The critical-difference diagram of a ranking that comes from no study."""
    stem = re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[:80] or "critical-difference"
    return _rank_plan(ranking, stem, title, styles_of(sorted(ranking.mean_ranks)))


def _learning_curves(
    axes: dict[str, _SizeAxis], study: Study, styles: Styles
) -> Iterator[FigurePlan]:
    metric = study.metrics[0]
    shown = few_learners(study, [each for axis in axes.values() for each in axis.settings], styles)
    panels = [
        _curve_panel(dataset, axis, study, shown)
        for dataset, axis in axes.items()
        if sum(bool(setting.summaries) for setting in axis.settings) > 1
    ]
    caption = (
        f"Mean {metric.name} against the training size. A band is one standard deviation over "
        f"the splits on either side, not a confidence interval.{few_remark(shown, styles)}"
    )
    for name, page in pages("learning-curves", panels, MOST_DATASETS):
        yield FigurePlan(name, caption + limits_remark(page), curve_chart(study, shown, page))


def _curve_panel(dataset: str, axis: _SizeAxis, study: Study, styles: Styles) -> charts.CurvePanel:
    factor = wording.unit_of(study.metrics[0]).factor
    curves = []
    for name, style in styles.items():
        summaries = [setting.summaries.get(name) for setting in axis.settings]
        if any(summaries):
            means = tuple(factor * s.mean if s else math.nan for s in summaries)
            lows = tuple(factor * (s.mean - s.std) if s else math.nan for s in summaries)
            highs = tuple(factor * (s.mean + s.std) if s else math.nan for s in summaries)
            curves.append(charts.Curve(style, axis.places, means, lows=lows, highs=highs))
    limits = curve_limits(study, curves, axis.settings[0].scale)
    return charts.CurvePanel(dataset, axis.label, axis.places, axis.ticks, tuple(curves), limits)


def _size_axis(settings: list[DatasetComparison]) -> _SizeAxis:
    """Sizes in different units share no scale, so they are evenly spaced in the suite's order."""
    texts = tuple(wording.train_size(setting.train_size) for setting in settings)
    parts = [found for text in texts if (found := re.fullmatch(r"(\d+\.?\d*) ?(%| \D+|)", text))]
    units = {part[2].strip() or "rows" for part in parts}
    if len(parts) < len(texts) or len(units) > 1:
        return _SizeAxis("Training size", tuple(map(float, range(len(texts)))), texts, settings)
    sizes = [float(part[1]) for part in parts]
    order = sorted(range(len(sizes)), key=sizes.__getitem__)
    return _SizeAxis(
        label=f"Training size ({units.pop()})",
        places=tuple(sorted(sizes)),
        ticks=tuple(parts[place][1] for place in order),
        settings=[settings[place] for place in order],
    )


def _critical_differences(
    findings: Findings, metric: MetricRecord, styles: Styles
) -> Iterator[FigurePlan]:
    rankings = [
        ranked
        for ranked in findings.rankings
        # Where each learner has its own baseline, most neighbours in rank are not tested.
        if ranked.metric == metric and not isinstance(ranked.ranking.baseline, dict)
        if ranked.ranking.testable
    ]
    for name, (ranked,) in pages("critical-difference", rankings, 1):
        title = f"Mean rank by {scaled(metric).name}"
        if len(rankings) > 1 or any(len(each.by(metric)) > 1 for each in findings.datasets):
            title += f", training size {wording.train_size(ranked.train_size)}"
        plan = _rank_plan(ranked.ranking, name, title, styles)
        yield replace(plan, caption=f"{plan.caption} {scale_note(metric)}".rstrip())


def _rank_plan(ranking: Ranking, name: str, title: str, styles: Styles) -> FigurePlan:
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


def _title(dataset: str, setting: DatasetComparison, axis: _SizeAxis) -> str:
    if len(axis.settings) == 1:
        return dataset
    return f"{dataset}, training size {wording.train_size(setting.train_size)}"
