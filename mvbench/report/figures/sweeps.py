"""The figures of conditions, sweeps and ablations."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from mvbench import wording
from mvbench.analysis.findings import Findings
from mvbench.analysis.sweeps import Sweep
from mvbench.report.figures import charts
from mvbench.report.figures.pages import filled_remark, heading, pages, panels_per_page, score_label
from mvbench.report.figures.plan import FigurePlan
from mvbench.report.figures.styles import LearnerStyle
from mvbench.report.sections.leaderboard import featured
from mvbench.report.sections.sweeps import ONE_VIEW, SweepGroup, sweep_groups

_Styles = dict[str, LearnerStyle]
_NO_INTERVAL = (math.nan, math.nan)
_CROWD = 10  # More curves than this cannot be told apart.
_FEATURED = 7


def sweep_figures(findings: Findings, styles: _Styles) -> Iterator[FigurePlan]:
    """Curves, or the changes as intervals where the levels are views or other names."""
    stems: set[str] = set()
    for group in sweep_groups(findings):
        stem = re.sub(r"[^a-z0-9_]+", "-", group.key.lower())[:80].strip("-")
        while stem in stems:
            stem += "_"
        stems.add(stem)
        first = group.sweeps[0]
        named = first.kind == "ablation" or (first.kind == "condition" and not _numbers(first))
        yield from (_changes if named else _curves)(findings, group, stem, styles)


def _curves(
    findings: Findings, group: SweepGroup, stem: str, styles: _Styles
) -> Iterator[FigurePlan]:
    study, first = findings.study, group.sweeps[0]
    if first.kind == "learner":  # A curve has the style of its first variant.
        styles = {
            v.line: replace(styles[each.name], name=v.line)
            for each in reversed(study.learners)
            if (v := each.variant) and v.parameter == first.parameter
        }
    elif (board := findings.leaderboard) and len(styles) > _CROWD:
        styles = {name: styles[name] for name in featured(findings, board, _FEATURED)}
    panels = [_curve_panel(findings, group, sweep, styles) for sweep in group.sweeps]
    caption = (
        f"{group.title}: mean {study.metrics[0].name}. A band is the {100 * (1 - study.alpha):g}% "
        "confidence interval of that mean. Learners share their rows, so two whose bands overlap "
        "may still differ significantly: the table says."
    )
    if any(name not in styles for sweep in group.sweeps for name in sweep.learners):
        caption += f" Only {len(styles)} learners are drawn."
    caption += filled_remark(name for name in styles if name in _filled(group))
    for name, page in pages(stem, panels, panels_per_page(styles)):
        legend = tuple(dict.fromkeys(curve.style for panel in page for curve in panel.curves))
        chart = charts.CurveChart(score_label(study.metrics[0]), legend, page)
        yield FigurePlan(name, caption, chart)


def _filled(group: SweepGroup) -> set[str]:
    return {name for _, step in group.steps() for name in step.filled}


def _numbers(sweep: Sweep) -> list[float]:
    """The levels' places on a scale, or none. Unaltered rows are at 0, before rising levels."""
    altered = sweep.kind == "condition"
    levels = [wording.level_value(step.level) for step in sweep.steps]
    if altered:
        levels[0] = 0.0
    numbers = [level for level in levels if isinstance(level, float)]
    if len(numbers) < len(sweep.steps):
        return []
    rising = numbers == sorted(set(numbers))
    return numbers if rising or not altered else list(map(float, range(len(numbers))))


def _curve_panel(
    findings: Findings, group: SweepGroup, sweep: Sweep, styles: _Styles
) -> charts.CurvePanel:
    places = _numbers(sweep) or list(map(float, range(len(sweep.steps))))
    steps = sorted(zip(places, sweep.steps, strict=True), key=lambda pair: pair[0])
    metric, curves = findings.study.metrics[0], []
    factor = wording.unit_of(metric).factor
    for name in filter(styles.get, sweep.learners):
        points = [
            (place, *(factor * x for x in (found.mean, *step.intervals.get(name, _NO_INTERVAL))))
            for place, step in steps
            if (found := step.setting.summaries.get(name))
        ]
        if points:
            curves.append(charts.Curve(styles[name], *zip(*points, strict=True)))
    altered = sweep.kind == "condition"
    ticks = ["none" if altered and step is sweep.steps[0] else step.level for _, step in steps]
    label = f"{sweep.name}: {sweep.parameter}" if altered else sweep.parameter
    title = _title(findings, group, sweep)
    return charts.CurvePanel(title, label, tuple(sorted(places)), tuple(ticks), tuple(curves))


def _changes(
    findings: Findings, group: SweepGroup, stem: str, styles: _Styles
) -> Iterator[FigurePlan]:
    metric, alpha = findings.study.metrics[0], findings.study.alpha
    factor = wording.unit_of(metric).factor
    by_levels: dict[tuple[str, ...], list[charts.DifferencePanel]] = defaultdict(list)
    for sweep in group.sweeps:
        for name in sweep.learners:
            changes = tuple(
                charts.Difference(
                    *(step.level, factor * c.difference, factor * c.low, factor * c.high),
                    significant=c.verdict in ("better", "worse"),
                )
                for step in sweep.steps
                if (c := step.changes.get(name))
            )
            if changes:
                title = f"{name} on {_title(findings, group, sweep)}"
                levels = tuple(step.level for step in sweep.steps[1:])
                by_levels[levels].append(charts.DifferencePanel(title, None, changes, None))
    label = f"{metric.name} minus that {group.reference}"
    if metric.percent:
        label += " (percentage points)"
    caption = (
        f"{group.title}: each learner's {metric.name} minus its own {group.reference}, with the "
        f"{100 * (1 - alpha):g}% confidence interval. A filled marker is significant after Holm's "
        "adjustment."
    )
    if group.sweeps[0].kind == "ablation":
        caption += f" {ONE_VIEW}"
    caption += filled_remark(sorted(_filled(group)))
    plain = next(iter(styles.values()))
    sheets = [
        charts.DifferenceChart(
            label, metric.higher_is_better, tuple(replace(plain, name=n) for n in levels), page
        )
        for levels, panels in by_levels.items()
        for _, page in pages(stem, panels, 9)
    ]
    for name, (chart,) in pages(stem, sheets, 1):
        yield FigurePlan(name, caption, chart)


def _title(findings: Findings, group: SweepGroup, sweep: Sweep) -> str:
    """The place, with any warning of a leak."""
    for record in findings.study.datasets:
        if sweep.dataset in (record.name, record.variant and record.variant.line):
            return group.place(sweep) + heading(record).removeprefix(record.name)
    return group.place(sweep)
