"""Scores against fit times."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from mvbench.report.figures.charts import Limits, TimeChart, TimePanel
from mvbench.report.figures.drawing.layout import (
    ink_of,
    keep_within,
    marker_of,
    panel_grid,
    round_ticks,
    score_grid,
)
from mvbench.report.figures.drawing.lettering import wrapped
from mvbench.report.figures.drawing.placing import place_names


def draw_times(chart: TimeChart) -> Figure:
    """A panel per data set, and a point per learner."""
    if not chart.legend:
        return _draw_with_names(chart)
    titles = [panel.title for panel in chart.panels]
    figure, grid = score_grid(titles, chart.score_label, chart.legend, lines=False)
    for axes, panel in zip(grid, chart.panels, strict=True):
        _draw_points(axes, panel, chart.bounds, margin=0.1)
    return figure


def _draw_points(axes: Axes, panel: TimePanel, bounds: Limits, margin: float) -> None:
    _time_axis(axes, [timing.seconds for timing in panel.timings])
    axes.margins(y=margin)
    for timing in panel.timings:
        marker = marker_of(timing.style)
        axes.plot(timing.seconds, timing.score, label=timing.style.name, clip_on=False, **marker)
    keep_within(axes, bounds)


def _draw_with_names(chart: TimeChart) -> Figure:
    """One panel, in which each point has its learner's name."""
    [panel] = chart.panels
    figure, [axes] = panel_grid([panel.title], left=0.65, gap=0, tall=4.2, below=0.48)
    _draw_points(axes, panel, chart.bounds, margin=0.08)
    axes.yaxis.set_major_locator(round_ticks(8))
    axes.grid(axis="y")
    axes.set_ylabel(wrapped(chart.score_label, 4.2))
    inches = figure.dpi_scale_trans
    points = (axes.transData - inches).transform([(t.seconds, t.score) for t in panel.timings])
    names = [wrapped(timing.style.label, 1.6) for timing in panel.timings]
    places = place_names(points, names, axes.bbox.transformed(inches.inverted()))
    for timing, name, place in zip(panel.timings, names, places, strict=True):
        x, y = place.box.get_points().mean(axis=0)
        axes.text(
            x, y, name, transform=inches, color=ink_of(timing.style), ha="center", va="center"
        )
        if place.line is not None:
            ends = np.transpose(place.line.vertices)
            axes.add_artist(Line2D(*ends, transform=inches, color="0.6", lw=0.5, zorder=1))
    return figure


def _time_axis(axes: Axes, seconds: list[float]) -> None:
    """A log axis with two to four plain labels: matplotlib's own need mathtext."""
    low, high = math.log10(min(seconds)), math.log10(max(seconds))
    pad = max(0.08 * (high - low), (0.9 - (high - low)) / 2)
    low, high = low - pad, high + pad
    powers = range(math.floor(low), math.ceil(high) + 1)
    for steps in ([1], [1, 3], [1, 2, 5]):
        ticks = [s * 10.0**p for p in powers for s in steps if low <= p + math.log10(s) <= high]
        if len(ticks) > 1:
            break
    ticks = ticks[:: math.ceil(len(ticks) / 4)]
    axes.set_xscale("log")
    axes.set_xlim(10**low, 10**high)
    axes.minorticks_off()
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.grid(axis="x")
    axes.set_xlabel("Fit time (s), log")
