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
from mvbench.report.figures.pages import (
    curve_chart,
    curve_limits,
    difference_of,
    far_behind,
    filled_remark,
    heading,
    interval_name,
    limits_remark,
    pages,
    panels_per_page,
    with_difference_unit,
)
from mvbench.report.figures.plan import FigurePlan
from mvbench.report.figures.selection import few_learners, few_remark
from mvbench.report.figures.styles import Styles, styles_of
from mvbench.report.names import paper_name
from mvbench.report.sections.sweeps import ONE_VIEW, SweepGroup, sweep_groups


def sweep_figures(findings: Findings, styles: Styles) -> Iterator[FigurePlan]:
    """Curves, or the changes as intervals where the levels are views or other names."""
    stems: set[str] = set()
    for group in sweep_groups(findings):
        stem = re.sub(r"[^a-z0-9_]+", "-", group.key.lower())[:80].strip("-")
        while stem in stems:
            stem += "_"
        stems.add(stem)
        first = group.sweeps[0]
        if first.kind == "ablation" or (first.kind == "condition" and not _level_places(first)):
            yield from _changes(findings, group, stem, styles)
        else:
            yield from _curves(findings, group, stem, styles)


def _curves(
    findings: Findings, group: SweepGroup, stem: str, styles: Styles
) -> Iterator[FigurePlan]:
    study, first = findings.study, group.sweeps[0]
    if first.kind == "learner":  # A curve has the style of its first variant.
        lines = {
            v.line: replace(
                styles[each.name], name=v.line, label=paper_name(replace(each, name=v.line))
            )
            for each in reversed(study.learners)
            if (v := each.variant) and v.parameter == first.parameter
        }
        shown = styles = {name: lines[name] for s in group.sweeps for name in s.learners}
    else:
        shown = few_learners(study, [step.setting for _, step in group.steps()], styles)
    panels = [_curve_panel(findings, group, sweep, shown) for sweep in group.sweeps]
    caption = (
        f"{group.title}: mean {study.metrics[0].name}. A band is the {interval_name(study)} "
        "of that mean. Learners share their rows, so two whose bands overlap may still differ "
        f"significantly: the table says.{few_remark(shown, styles)}"
    )
    caption += filled_remark(name for name in shown if name in _filled(group))
    for name, page in pages(stem, panels, panels_per_page(shown)):
        yield FigurePlan(name, caption + limits_remark(page), curve_chart(study, shown, page))


def _filled(group: SweepGroup) -> set[str]:
    return {name for _, step in group.steps() for name in step.filled}


def _level_places(sweep: Sweep) -> list[float]:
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
    findings: Findings, group: SweepGroup, sweep: Sweep, styles: Styles
) -> charts.CurvePanel:
    places = _level_places(sweep) or list(map(float, range(len(sweep.steps))))
    steps = sorted(zip(places, sweep.steps, strict=True), key=lambda pair: pair[0])
    factor = wording.unit_of(findings.study.metrics[0]).factor
    curves = []
    for name in filter(styles.get, sweep.learners):
        if scored := [(place, step) for place, step in steps if name in step.setting.summaries]:
            bands = [step.intervals.get(name, (math.nan, math.nan)) for _, step in scored]
            curve = charts.Curve(
                style=styles[name],
                places=tuple(place for place, _ in scored),
                means=tuple(factor * step.setting.summaries[name].mean for _, step in scored),
                lows=tuple(factor * low for low, _ in bands),
                highs=tuple(factor * high for _, high in bands),
            )
            curves.append(curve)
    altered = sweep.kind == "condition"
    ticks = tuple("none" if altered and step is sweep.steps[0] else step.level for _, step in steps)
    label = f"{sweep.name}: {sweep.parameter}" if altered else sweep.parameter
    if sweep.kind == "labels":
        label = "Share of wrong training labels"
    title = _title(findings, group, sweep)
    limits = curve_limits(findings.study, curves, sweep.scale)
    return charts.CurvePanel(title, label, tuple(sorted(places)), ticks, tuple(curves), limits)


def _changes(
    findings: Findings, group: SweepGroup, stem: str, styles: Styles
) -> Iterator[FigurePlan]:
    metric = findings.study.metrics[0]
    by_levels: dict[tuple[str, ...], list[charts.DifferencePanel]] = defaultdict(list)
    for sweep in group.sweeps:
        for name in sweep.learners:
            changes = tuple(
                replace(difference_of(step.changes[name], metric), learner=step.level)
                for step in sweep.steps
                if name in step.changes
            )
            if changes:
                title = f"{styles[name].label} on {_title(findings, group, sweep)}"
                levels = tuple(step.level for step in sweep.steps[1:])
                own = {step.level: step.setting.summaries.get(name) for step in sweep.steps}
                means = {level: summary.mean for level, summary in own.items() if summary}
                far = tuple(far_behind(findings.study, means, sweep.scale))
                by_levels[levels].append(charts.DifferencePanel(title, changes, stragglers=far))
    label = with_difference_unit(f"{metric.name} minus that {group.origin}", metric)
    caption = (
        f"{group.title}: each learner's {metric.name} minus its own {group.origin}, with the "
        f"{interval_name(findings.study)}. A filled marker is significant after Holm's adjustment."
    )
    if group.sweeps[0].kind == "ablation":
        caption += f" {ONE_VIEW}"
    caption += filled_remark(sorted(_filled(group)))
    [style] = styles_of([""]).values()
    paged = [
        charts.DifferenceChart(
            label,
            metric.higher_is_better,
            tuple(replace(style, name=n, label=n) for n in levels),
            page,
            in_target_units=metric.in_target_units,
        )
        for levels, panels in by_levels.items()
        for _, page in pages(stem, panels, 9)
    ]
    for name, (chart,) in pages(stem, paged, 1):
        yield FigurePlan(name, caption, chart)


def _title(findings: Findings, group: SweepGroup, sweep: Sweep) -> str:
    """The data set and training size, with any warning of a leak."""
    for record in findings.study.datasets:
        if sweep.dataset in (record.name, record.variant.line if record.variant else None):
            return group.place(sweep) + heading(record).removeprefix(record.name)
    return group.place(sweep)
