"""Curves with bands."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mvbench.report.figures.charts import CurveChart, CurvePanel
from mvbench.report.figures.drawing.layout import inches_across, keep_within, line_of, score_grid
from mvbench.report.figures.drawing.lettering import width, wrapped


def draw_curves(chart: CurveChart) -> Figure:
    """A panel per data set, and a line per learner."""
    titles = [panel.title for panel in chart.panels]
    figure, grid = score_grid(titles, chart.score_label, chart.legend, lines=True)
    for axes, panel in zip(grid, chart.panels, strict=True):
        # Many bands would add up to a dark patch that hides the lines.
        alpha = min(0.15, max(0.05, 0.7 / len(panel.curves)))
        for curve in panel.curves:
            style, x = curve.style, curve.places
            if np.isfinite(curve.lows).any():
                axes.fill_between(x, curve.lows, curve.highs, color=style.colour, alpha=alpha, lw=0)
            # A marker at a bound would be cut in half.
            axes.plot(x, curve.means, clip_on=bool(panel.limits), **line_of(style))
        if panel.limits:
            axes.set_ylim(panel.limits)
        keep_within(axes, chart.bounds)
        _x_axis(axes, panel)
    return figure


def _x_axis(axes: Axes, panel: CurvePanel) -> None:
    """Mark the places, on a log scale if they multiply, and label those that have room."""
    places, label = np.array(panel.places), panel.x_label
    if len(places) > 2 and places[0] > 0 and places[-1] >= 8 * places[0]:
        logs = np.log(places)
        if np.diff(logs).min() / np.ptp(logs) > np.diff(places).min() / np.ptp(places):
            axes.set_xscale("log")
            axes.minorticks_off()
            places, label = logs, f"{label}, log"
    room = inches_across(axes)
    inches = (places - places[0]) / (np.ptp(places) or 1) * room / 1.1
    labels, taken = [], -np.inf
    for centre, tick in zip(inches, panel.ticks, strict=True):
        text = wrapped(tick, room)
        # A wide label at the end is moved left, to stay within the figure.
        shifted = centre == inches[-1] and width(text) / 2 > 0.2 + room / 22
        fits = centre - width(text) / (1 if shifted else 2) > taken
        labels.append(text if fits else "")
        if fits:
            taken = centre + width(text) / 2 + 0.04
    axes.set_xticks(panel.places, labels)
    if shifted:
        axes.get_xticklabels()[-1].set_horizontalalignment("right")
    axes.set_xlabel(wrapped(label, room + 0.4))
