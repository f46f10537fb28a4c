"""Scores at the values of two parameters."""

import numpy as np
from matplotlib.figure import Figure

from mvbench.report.figures.charts import HeatChart
from mvbench.report.figures.drawing import layout
from mvbench.report.figures.drawing.lettering import LINE, SIZE, height, width, wrapped

_SMALLEST_FONT = 5


def draw_heat_maps(chart: HeatChart) -> Figure:
    """A panel per data set, with its numbers where they have room, and else a colour bar."""
    titles = [panel.title for panel in chart.panels]
    title = wrapped(chart.title, layout.figure_width() - 2 * layout.MARGIN)
    columns, rows = ([wrapped(text, 0.9) for text in each] for each in (chart.columns, chart.rows))
    tall = min(2.2, max(1.0, 0.3 * len(rows)))
    beside = max(map(width, rows)) + LINE + 0.25
    wide = layout.figure_width() / layout.columns_for(len(titles)) - beside - 0.22
    rotated = max(map(width, columns)) > wide / len(columns) - 0.03
    below = (max(map(width, columns)) if rotated else height(columns)) + LINE + 0.25
    figure, grid = layout.panel_grid(
        titles, left=beside, gap=beside + 0.2, tall=tall, below=below, head=height([title]) + 0.08
    )
    figure.text(0.5, 1 - layout.MARGIN / figure.get_figheight(), title, ha="center", va="top")
    for axes, panel in zip(grid, chart.panels, strict=True):
        scores = np.array(panel.scores)
        edges = np.arange(len(columns) + 1) - 0.5, np.arange(len(rows) + 1) - 0.5
        mesh = axes.pcolormesh(
            *edges, scores, cmap="Blues" if chart.higher_is_better else "Blues_r"
        )
        for axis, labels in ((axes.xaxis, columns), (axes.yaxis, rows)):
            step = 1 + int(len(labels) * LINE / (wide if axis is axes.xaxis else tall))
            axis.set_ticks(range(0, len(labels), step), labels[::step])
        axes.tick_params(axis="x", labelrotation=90 if rotated else 0)
        axes.set(xlabel=wrapped(chart.x_label, wide), ylabel=wrapped(chart.y_label, tall))
        axes.spines[:].set_visible(True)
        texts = {(y, x): f"{scores[y, x]:.3g}" for y, x in np.argwhere(np.isfinite(scores))}
        across = 0.9 * wide / len(columns) / max(map(width, texts.values()))
        size = SIZE * min(1, across, tall / len(rows) / LINE)
        if size < _SMALLEST_FONT:
            figure.colorbar(mesh, ax=axes, fraction=0.06, pad=0.03)
            continue
        for (y, x), text in texts.items():
            ink = "white" if sum(mesh.to_rgba(scores[y, x])[:3]) < 1.5 else "black"
            axes.text(x, y, text, ha="center", va="center_baseline", color=ink, size=size)
    return figure
