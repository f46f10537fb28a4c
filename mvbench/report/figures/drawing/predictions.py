"""Confusion matrices, curves of one rate against another, and learners' diagnostics."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mvbench.report.figures import charts
from mvbench.report.figures.drawing import layout
from mvbench.report.figures.drawing.layout import MARGIN, WIDTH, marker_of, panel_grid
from mvbench.report.figures.drawing.lettering import LINE, SIZE, height, shortened, width, wrapped


def draw_rates(chart: charts.RateChart) -> Figure:
    """A square panel per data set, and a line per learner."""
    titles = [panel.title for panel in chart.panels]
    figure, grid = layout.score_grid(titles, chart.y_label, chart.legend, lines=True)
    for axes, panel in zip(grid, chart.panels, strict=True):
        if chart.diagonal:
            axes.plot([0, 1], [0, 1], color="0.6", lw=0.7, ls=(0, (4, 3)))
        for place, trace in enumerate(panel.traces):
            # A smooth curve gets a few markers, staggered so that curves which coincide show.
            every = (0.3 * (place + 0.5) / len(panel.traces), 0.3) if len(trace.x) > 99 else None
            style = {"ls": trace.style.line, "label": trace.style.name, **marker_of(trace.style)}
            axes.plot(trace.x, trace.y, markevery=every, **style)
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel=chart.x_label)
        axes.set_box_aspect(1 if layout.columns_for(len(grid)) < 3 else None)
        axes.xaxis.set_major_locator(layout.round_ticks(6))
        axes.grid(axis="x")
    return figure


def draw_confusions(chart: charts.ConfusionChart) -> Figure:
    """A matrix per panel on one colour scale, with its numbers where they have room."""
    columns, most = chart.columns, max(len(panel.classes) for panel in chart.panels)
    longest = max(width(wrapped(c, math.inf)) for panel in chart.panels for c in panel.classes)
    room = min(longest + 0.01, (1.3, 0.8, 0.6)[columns - 1])
    beside = room + LINE + 0.22
    side = min((WIDTH - 0.22) / columns - beside, 1.2 + 0.2 * most)
    names = [_class_names(panel.classes, side, room) for panel in chart.panels]
    below = (room if any(turned for _, turned in names) else LINE) + LINE + 0.25
    titles = [panel.title for panel in chart.panels]
    figure, grid = panel_grid(
        titles, left=beside, gap=beside, tall=side, below=below, foot=0.5, columns=columns
    )
    # The root brings out the small shares, which are the mistakes.
    norm = PowerNorm(0.5, 0, 100)
    for axes, panel, (labels, turned) in zip(grid, chart.panels, names, strict=True):
        shares, count = np.array(panel.shares), len(panel.classes)
        mesh = axes.pcolormesh(range(count), range(count), shares, cmap="Blues", norm=norm)
        axes.set(ylim=(count - 0.5, -0.5), xlabel="Predicted class", ylabel="True class")
        axes.set_box_aspect(1)
        axes.spines[:].set_visible(True)
        axes.set_xticks(list(labels), list(labels.values()), rotation=90 * turned)
        axes.set_yticks(list(labels), list(labels.values()))
        if (size := min(SIZE, SIZE * 0.92 * side / count / width("100"))) >= 5:
            for row, column in np.argwhere(shares >= (0.5 if count > 6 else 0)):
                share = shares[row, column]
                ink = {"color": "white" if share > 45 else "black", "size": size}
                axes.text(column, row, f"{share:.0f}", ha="center", va="center_baseline", **ink)
    total = figure.get_figheight()
    bar = figure.add_axes((0.35, 0.4 / total, 0.35, 0.08 / total))
    label, ticks = "Share of the true class (%)", [0, 5, 25, 50, 75, 100]
    figure.colorbar(mesh, bar, orientation="horizontal", label=label, ticks=ticks)
    return figure


def _class_names(classes: tuple[str, ...], side: float, room: float) -> tuple[dict[int, str], bool]:
    """The names that have room, by place, and whether they must be turned to fit under columns."""
    step = math.ceil(0.9 * LINE * len(classes) / side)
    pitch = step * side / len(classes)
    names = {at: shortened(classes[at], room, pitch) for at in range(0, len(classes), step)}
    return names, any(width(name) > pitch - 0.02 or "\n" in name for name in names.values())


def draw_diagnostic(chart: charts.DiagnosticChart) -> Figure:
    """A panel per data set: a line with a band over positions, or a bar for each name."""
    named = [[item for item in panel.items if isinstance(item, str)] for panel in chart.panels]
    columns, most = layout.columns_for(len(named)), max(map(len, named))
    tall = max(0.2 + 1.1 * LINE * most, 1.0 if all(named) else (2.2, 1.7, 1.35)[columns - 1])
    room = (2.0, 1.1, 0.8)[columns - 1]
    named = [[shortened(name, room, tall / len(each)) for name in each] for each in named]
    beside = 0.2 + max(max(map(width, each), default=0.4) for each in named)
    title = wrapped(chart.title, WIDTH - 2 * MARGIN)
    titles, head = [panel.title for panel in chart.panels], height([title]) + 0.08
    figure, grid = panel_grid(titles, left=beside, gap=beside, tall=tall, below=0.45, head=head)
    figure.text(0.5, 1 - MARGIN / figure.get_figheight(), title, ha="center", va="top")
    for axes, panel, names in zip(grid, chart.panels, named, strict=True):
        ticks = min(8, max(2, int(layout.inches_across(axes) / 0.45)))
        axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=not names))
        if names:
            axes.barh(range(len(names)), panel.means, 0.65, color=chart.style.colour, alpha=0.6)
            axes.errorbar(panel.means, range(len(names)), xerr=panel.stds, fmt="none", c="0.2")
            axes.set_yticks(range(len(names)), names)
            axes.set(ylim=(len(names) - 0.4, -0.6), xlabel="Value")
        else:
            _draw_vector(axes, chart, panel)
        axes.grid(axis="x" if names else "y")
    return figure


def _draw_vector(axes: Axes, chart: charts.DiagnosticChart, panel: charts.DiagnosticPanel) -> None:
    means, stds = np.array(panel.means), np.array(panel.stds)
    places, colour = np.array(panel.items), chart.style.colour
    axes.fill_between(places, means - stds, means + stds, color=colour, alpha=0.2, lw=0)
    axes.plot(places, means, **marker_of(chart.style) if len(places) <= 20 else {"color": colour})
    axes.yaxis.set_major_locator(layout.round_ticks(5))
    axes.ticklabel_format(axis="y", scilimits=(-3, 4))
    axes.set_xlabel("Position")
