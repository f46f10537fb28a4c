"""The heat map of a learner with two swept parameters."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from mvbench import wording
from mvbench.analysis.findings import DatasetFindings, Findings
from mvbench.analysis.variants import switch_sweeps
from mvbench.records import MetricRecord, Variant
from mvbench.report.figures import charts
from mvbench.report.figures.pages import heading, pages, score_label
from mvbench.report.figures.plan import FigurePlan

_PANELS = 9


def heat_map_figures(findings: Findings) -> Iterator[FigurePlan]:
    """A figure for each such learner, with a panel per data set. Switches have a table instead."""
    study, metric = findings.study, findings.study.metrics[0]
    swept: dict[str, dict[str, Variant]] = defaultdict(dict)
    switched = switch_sweeps(study.learners)
    for each in study.learners:
        if (v := each.variant) and len(v.point) == 2 and v.of not in switched:
            swept[v.of][each.name] = v
    paged = []
    for name, variants in swept.items():
        points = [each.point for each in variants.values()]
        across, up = points[0]
        columns, rows = (tuple(dict.fromkeys(p[axis] for p in points)) for axis in (across, up))
        if min(len(columns), len(rows)) < 2:
            continue
        names = {(v.point[across], v.point[up]): learner for learner, v in variants.items()}
        grid = [[names.get((column, row), "") for column in columns] for row in rows]
        panels = [panel for each in findings.datasets for panel in _panels(each, metric, grid)]
        caption = (
            f"Mean {metric.name} of {name} at each {across} and {up}. Darker is better, on each "
            "panel's own scale. These are test scores: to choose a point, tune a grid."
        )
        for _, page in pages("", panels, _PANELS):
            chart = charts.HeatChart(
                title=f"{name}: {score_label(metric)}",
                x_label=across,
                y_label=up,
                columns=columns,
                rows=rows,
                higher_is_better=metric.higher_is_better,
                panels=page,
            )
            paged.append((caption, chart))
    return (FigurePlan(name, *page) for name, (page,) in pages("heat-map", paged, 1))


def _panels(
    dataset: DatasetFindings, metric: MetricRecord, grid: Sequence[Sequence[str]]
) -> Iterator[charts.HeatPanel]:
    factor, settings = wording.unit_of(metric).factor, dataset.by(metric)
    for setting in settings:
        means = {name: factor * each.mean for name, each in setting.summaries.items()}
        if any(name in means for row in grid for name in row):
            size = f" at {wording.train_size(setting.train_size)}" if len(settings) > 1 else ""
            scores = tuple(tuple(means.get(name, math.nan) for name in row) for row in grid)
            yield charts.HeatPanel(heading(dataset.record) + size, scores)
