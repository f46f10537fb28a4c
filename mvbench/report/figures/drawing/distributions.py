"""Histograms of uncertainty."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator

from mvbench.report.figures.charts import DensityChart
from mvbench.report.figures.drawing.layout import marker_of, round_ticks, score_grid


def draw_densities(chart: DensityChart) -> Figure:
    """A panel per data set and learner, and a filled outline for each kind of rows."""
    titles = [panel.title for panel in chart.panels]
    figure, grid = score_grid(titles, "Share of rows (%)", chart.legend, lines=False)
    for axes, panel in zip(grid, chart.panels, strict=True):
        for style, shares in zip(chart.legend, panel.shares, strict=True):
            axes.stairs(shares, panel.edges, color=style.colour, fill=True, alpha=0.25)
            axes.stairs(shares, panel.edges, color=style.colour, lw=1, label=style.name)
            # A marker on the peak tells the outlines apart without colour.
            peak = int(np.argmax(shares))
            axes.plot(np.mean(panel.edges[peak : peak + 2]), shares[peak], **marker_of(style))
        if panel.is_logarithmic:
            axes.set_xscale("log")
            axes.minorticks_off()
            axes.xaxis.set_major_locator(LogLocator(numticks=4))
            axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g}"))
        else:
            axes.xaxis.set_major_locator(round_ticks(5))
        axes.set_xlim(panel.edges[0], panel.edges[-1])
        axes.set_ylim(0, min(100, axes.get_ylim()[1]))
        axes.set_xlabel("Uncertainty, log" if panel.is_logarithmic else "Uncertainty")
    return figure
