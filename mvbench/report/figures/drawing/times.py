"""Scores against fit times."""

import itertools
import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from mvbench.report.figures.charts import Limits, TimeChart, TimePanel
from mvbench.report.figures.drawing.layout import (
    ink_of,
    keep_within,
    marker_of,
    panel_grid,
    round_ticks,
    score_grid,
)
from mvbench.report.figures.drawing.lettering import height, width, wrapped

_GAPS = (0.06, *np.arange(0.16, 1.5, 0.1))
_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))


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
    """Each name takes the nearest place that is free."""
    [panel] = chart.panels
    figure, [axes] = panel_grid([panel.title], left=0.65, gap=0, tall=4.2, below=0.48)
    _draw_points(axes, panel, chart.bounds, margin=0.08)
    axes.yaxis.set_major_locator(round_ticks(8))
    axes.grid(axis="y")
    axes.set_ylabel(wrapped(chart.score_label, 4.2))
    inches = figure.dpi_scale_trans
    points = (axes.transData - inches).transform([(t.seconds, t.score) for t in panel.timings])
    frame = axes.bbox.transformed(inches.inverted())
    taken = [_box(point, 0.07, 0.07) for point in points]
    for timing, point in zip(panel.timings, points, strict=True):
        name = wrapped(timing.style.label, 1.6)
        gap, box = _free_place(point, name, taken, frame)
        taken.append(box)
        x, y = box.get_points().mean(axis=0)
        axes.text(
            x, y, name, transform=inches, color=ink_of(timing.style), ha="center", va="center"
        )
        if gap > _GAPS[0]:
            ends = np.transpose([point, np.clip(point, box.p0, box.p1)])
            axes.add_artist(Line2D(*ends, transform=inches, color="0.6", lw=0.5, zorder=1))
    return figure


def _box(centre: np.ndarray, wide: float, tall: float) -> Bbox:
    return Bbox.from_bounds(centre[0] - wide / 2, centre[1] - tall / 2, wide, tall)


def _free_place(point: np.ndarray, name: str, taken: list[Bbox], frame: Bbox) -> tuple[float, Bbox]:
    """A name's distance from its point, and its box, in inches. If none is free, the first."""
    wide, tall = width(name), height([name])
    places = []
    for gap, (x, y) in itertools.product(_GAPS, _SIDES):
        reach = gap / math.hypot(x, y)
        box = _box(point + np.array([x * (reach + wide / 2), y * (reach + tall / 2)]), wide, tall)
        places.append((gap, box))
        if frame.contains(*box.p0) and frame.contains(*box.p1) and not box.count_overlaps(taken):
            return places[-1]
    return places[0]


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
