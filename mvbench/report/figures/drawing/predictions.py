"""Confusion matrices, curves of one rate against another, scatter plots, maps and diagnostics."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from mvbench.report.figures import charts
from mvbench.report.figures.drawing import layout
from mvbench.report.figures.drawing.layout import MARGIN, WIDTH, panel_grid
from mvbench.report.figures.drawing.lettering import LINE, SIZE, height, width, wrapped


def draw_rates(chart: charts.RateChart) -> Figure:
    """A panel per data set, and a line per learner."""
    titles = [panel.title for panel in chart.panels]
    figure, grid = layout.score_grid(titles, chart.y_label, chart.legend, lines=True)
    for axes, panel in zip(grid, chart.panels, strict=True):
        if chart.diagonal:
            axes.plot([0, 1], [0, 1], color="0.6", lw=0.7, ls=(0, (4, 3)))
        for place, trace in enumerate(panel.traces):
            # A smooth curve gets a few markers, staggered so that curves which coincide show.
            every = (0.3 * (place + 0.5) / len(panel.traces), 0.3) if len(trace.x) > 99 else None
            style = layout.line_of(trace.style)
            style.setdefault("zorder", 3)  # Over the edge of the panel, along which it may run.
            axes.plot(trace.x, trace.y, markevery=every, clip_on=False, **style)
        axes.set(xlim=(0, 1), ylim=(panel.floor, 1), xlabel=chart.x_label)
        is_square = layout.columns_for(len(grid)) < 3 and not panel.floor
        axes.set_box_aspect(1 if is_square else None)
        axes.xaxis.set_major_locator(layout.round_ticks(6))
        axes.grid(axis="x")
    return figure


def draw_scatter(chart: charts.ScatterChart) -> Figure:
    """A square panel per learner, all on one scale."""
    titles = [panel.title for panel in chart.panels]
    columns = layout.columns_for(len(titles))
    tall = {1: 3.0, 2: 2.4, 3: 1.65}[columns]
    figure, grid = panel_grid(titles, left=0.72, gap=0.55, tall=tall, below=0.5, head=LINE)
    for place, (axes, panel) in enumerate(zip(grid, chart.panels, strict=True)):
        x, y = np.array(panel.points.x), np.array(panel.points.y)
        beyond = np.isin(range(len(x)), panel.beyond)
        dots: dict[str, Any] = {"color": panel.points.style.colour, "ls": "none", "clip_on": False}
        axes.plot(x[~beyond], y[~beyond], marker="o", ms=2.2, mew=0, alpha=0.5, **dots)
        axes.plot(x[beyond], y[beyond], marker="x", ms=3, mew=0.5, **dots)
        ideal = (0, 0) if chart.residuals else chart.x_limits
        axes.plot(chart.x_limits, ideal, color="0.3", lw=0.7, ls=(0, (4, 3)))
        axes.set(xlim=chart.x_limits, ylim=chart.y_limits)
        axes.set_box_aspect(1)
        axes.set_xlabel("Predicted" if chart.residuals else "Observed")
        if place % columns == 0:
            axes.set_ylabel("Observed − predicted" if chart.residuals else "Predicted")
        axes.xaxis.set_major_locator(layout.round_ticks(5))
        axes.yaxis.set_major_locator(layout.round_ticks(5))
    return figure


def draw_confusions(chart: charts.ConfusionChart) -> Figure:
    """A matrix per panel on one colour scale, with its numbers where they have room."""
    columns, most = chart.columns, max(max(np.shape(panel.shares)) for panel in chart.panels)
    longest = max(width(wrapped(c, math.inf)) for panel in chart.panels for c in panel.classes)
    room = min(longest + 0.01, (1.3, 0.8, 0.6)[columns - 1])
    beside = room + LINE + 0.22
    side = min((WIDTH - 0.22) / columns - beside, 1.2 + 0.2 * most)
    names = [_fitted(panel.predicted, max(room, width("0000")), side) for panel in chart.panels]
    rotated = [any(width(n) > side / len(own) - 0.02 or "\n" in n for n in own) for own in names]
    widest = max(width(name) for own in names for name in own)
    below = (widest if any(rotated) else LINE) + LINE + 0.25
    titles = [panel.title for panel in chart.panels]
    figure, grid = panel_grid(
        titles, left=beside, gap=beside, tall=side, below=below, foot=0.5, columns=columns
    )
    # The root brings out the small shares, which are the mistakes.
    norm = PowerNorm(0.5, 0, 100)
    for axes, panel, labels, rotate in zip(grid, chart.panels, names, rotated, strict=True):
        shares = np.array(panel.shares)
        (down, across), count = shares.shape, max(shares.shape)
        edges = np.arange(across + 1) - 0.5, np.arange(down + 1) - 0.5
        mesh = axes.pcolormesh(*edges, shares, cmap="Blues", norm=norm)
        axes.set(ylim=(down - 0.5, -0.5), xlabel=chart.x_label, ylabel="True class")
        axes.set_box_aspect(1)
        axes.spines[:].set_visible(True)
        axes.set_xticks(range(across), labels, rotation=90 if rotate else 0)
        axes.set_yticks(range(down), _fitted(panel.classes, room, side))
        if (size := min(SIZE, SIZE * 0.92 * side / count / width("100"))) >= 5:
            for row, column in np.argwhere(shares >= (0.5 if count > 6 else 0)):
                share = shares[row, column]
                ink: dict[str, Any] = {"color": "white" if share > 45 else "black", "size": size}
                axes.text(column, row, f"{share:.0f}", ha="center", va="center_baseline", **ink)
    total = figure.get_figheight()
    bar = figure.add_axes((0.35, 0.4 / total, 0.35, 0.08 / total))
    label, ticks = "Share of the true class (%)", [0, 5, 25, 50, 75, 100]
    figure.colorbar(mesh, bar, orientation="horizontal", label=label, ticks=ticks)
    return figure


def draw_maps(chart: charts.MapChart) -> Figure:
    """A square panel per embedding, without ticks, since its coordinates mean nothing."""
    titles, legend = [panel.title for panel in chart.panels], []
    if chart.has_legend:
        names = _fitted([style.label for style in chart.groups], 1.9, tall=0)
        legend = [replace(s, label=name) for s, name in zip(chart.groups, names, strict=True)]
    tall = {1: 3.8, 2: 3.1, 3: 2.05}[layout.columns_for(len(titles))]
    figure, grid = layout.legend_grid(
        titles, legend, lines=False, left=0.22, gap=0.2, tall=tall, below=0.15
    )
    for axes, panel in zip(grid, chart.panels, strict=True):
        groups = np.array(panel.groups)
        points = _in_the_plane(np.frombuffer(panel.embedding, np.float32).reshape(len(groups), -1))
        for place, style in enumerate(chart.groups):
            x, y = points[groups == place].T
            axes.plot(x, y, style.marker, color=style.colour, ms=1.1 * tall, mew=0, alpha=0.8)
        axes.set(xticks=[], yticks=[], box_aspect=1, aspect="equal", adjustable="datalim")
        axes.spines[:].set_visible(True)
    return figure


def _in_the_plane(embedding: np.ndarray) -> np.ndarray:
    """By t-SNE, unless there are two dimensions at most, or all rows are one point."""
    rows, dimensions = embedding.shape
    if dimensions <= 2 or (embedding == embedding[0]).all():
        return np.column_stack([embedding, np.zeros(rows)])[:, :2]
    with threadpool_limits(1):  # The order of a parallel sum would change the map.
        tsne = TSNE(perplexity=min(30, (rows - 1) / 3), max_iter=500, random_state=0)
        return np.asarray(tsne.fit_transform(embedding))


def draw_diagnostic(chart: charts.DiagnosticChart) -> Figure:
    """A panel per data set: a line with a band over positions, or a bar for each name."""
    named = [[item for item in panel.items if isinstance(item, str)] for panel in chart.panels]
    columns, most = layout.columns_for(len(named)), max(map(len, named))
    room, title = (2.0, 1.1, 0.8)[columns - 1], wrapped(chart.title, WIDTH - 2 * MARGIN)
    if any(panel.chosen for panel in chart.panels):
        title += "\nBeside each name: the splits that chose it"
        columns, room = 1, 3.2  # The names are the finding, and must not be cut.
    tall = max(0.2 + 1.1 * LINE * most, 1.0 if all(named) else (2.2, 1.7, 1.35)[columns - 1])
    named = [
        _with_counts(_fitted(names, room, tall), panel)
        for names, panel in zip(named, chart.panels, strict=True)
    ]
    beside = 0.2 + max(max(map(width, each), default=0.4) for each in named)
    titles, head = [panel.title for panel in chart.panels], height([title]) + 0.08
    left = beside if all(named) else beside + height([wrapped(chart.name, tall)])
    figure, grid = panel_grid(
        titles, left=left, gap=beside, tall=tall, below=0.45, head=head, columns=columns
    )
    figure.text(0.5, 1 - MARGIN / figure.get_figheight(), title, ha="center", va="top")
    for place, (axes, panel, names) in enumerate(zip(grid, chart.panels, named, strict=True)):
        ticks = min(8, max(3, int(layout.inches_across(axes) / 0.45)))
        axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=not names))
        means, stds, colour = np.array(panel.means), np.array(panel.stds), chart.style.colour
        if names:
            thickness = min(0.65, 0.25 * len(names) / tall)
            axes.barh(range(len(names)), means, thickness, color=colour, alpha=0.6)
            axes.errorbar(means, range(len(names)), xerr=stds, fmt="none", c="0.2")
            axes.set_yticks(range(len(names)), names)
            axes.axvline(0, color="0.3", lw=0.7)
            label = wrapped(panel.value_label or chart.name, layout.inches_across(axes) + 0.4)
            axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=label)
        else:
            places = np.array(panel.items) + 1
            axes.fill_between(places, means - stds, means + stds, color=colour, alpha=0.2, lw=0)
            axes.plot(places, means, color=colour, marker="." if len(places) <= 20 else "")
            axes.yaxis.set_major_locator(layout.round_ticks(5))
            axes.set_xlabel(wrapped(chart.position_label, layout.inches_across(axes)))
            if place % columns == 0:
                axes.set_ylabel(wrapped(chart.name, tall))
        axes.ticklabel_format(axis="x" if names else "y", scilimits=(-3, 4))
        axes.grid(axis="x" if names else "y")
    return figure


def _with_counts(names: list[str], panel: charts.DiagnosticPanel) -> list[str]:
    if not panel.chosen:
        return names
    counts = zip(names, panel.chosen, strict=True)
    return [f"{name}   {count}/{panel.splits}" for name, count in counts]


def _fitted(names: Sequence[str], room: float, tall: float) -> list[str]:
    """Names that share an axis `tall` long. Long ones lose their shared start, then the middle."""

    def fits(name: str) -> bool:
        return height([wrapped(name, room)]) <= max(tall / len(names), LINE)

    if not all(map(fits, names)):
        ends = (match.end() for match in re.finditer(r"[\W_]", names[0]))
        shared = max((end for end in ends if len({name[:end] for name in names}) == 1), default=0)
        if shared:
            names = ["…" + name[shared:] for name in names]
    cuts = [[n, *(f"{n[:k]}…{n[-k:]}" for k in range(min(len(n) // 2, 60), 0, -1))] for n in names]
    return [wrapped(next(filter(fits, each), each[-1]), room) for each in cuts]
