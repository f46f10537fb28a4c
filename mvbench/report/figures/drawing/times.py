"""Scores against fit times."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mvbench.report.figures.charts import TimeChart
from mvbench.report.figures.drawing.layout import marker_of, score_grid


def draw_times(chart: TimeChart) -> Figure:
    """A panel per data set, and a point per learner."""
    titles = [panel.title for panel in chart.panels]
    figure, grid = score_grid(titles, chart.score_label, chart.legend, lines=False)
    for axes, panel in zip(grid, chart.panels, strict=True):
        _time_axis(axes, [timing.seconds for timing in panel.timings])
        axes.margins(y=0.1)
        for timing in panel.timings:
            style = timing.style
            axes.plot(timing.seconds, timing.score, label=style.name, **marker_of(style))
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
