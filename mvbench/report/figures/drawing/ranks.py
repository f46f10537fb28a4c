"""The critical-difference diagram."""

import math

from matplotlib.figure import Figure

from mvbench.report.figures.charts import RankChart
from mvbench.report.figures.drawing.layout import MARGIN, WIDTH, ink_of, marker_of
from mvbench.report.figures.drawing.lettering import height, width, wrapped


def draw_ranks(chart: RankChart) -> Figure:
    """An axis of ranks with the better half named on the left, and a bar for each clique."""
    count = len(chart.ranks)
    half = math.ceil(count / 2)
    names = [wrapped(f"{style.label} ({rank:.2f})", 1.9) for style, rank in chart.ranks]
    title = wrapped(chart.title, WIDTH - 2 * MARGIN)
    left, right = (
        MARGIN + max(0.7, *map(width, side)) + 0.3 for side in (names[:half], names[half:])
    )
    wide = WIDTH - left - right
    per_inch = (count - 1) / wide

    # Depths are in inches below the axis. The outermost rank is named first, so no lines cross.
    bars = [0.14 + 0.09 * place for place in range(len(chart.cliques))]
    depths, tall = {}, 0.0
    for places in (range(half), range(count - 1, half - 1, -1)):
        depth = max(bars, default=0) + 0.1
        for place in places:
            depths[place] = depth + height([names[place]]) / 2
            depth += height([names[place]]) + 0.04
        tall = max(tall, depth)
    total = MARGIN + height([title]) + 0.3 + tall + MARGIN

    figure = Figure(figsize=(WIDTH, total))
    figure.text(0.5, 1 - MARGIN / total, title, ha="center", va="top")
    axes = figure.add_axes((left / WIDTH, MARGIN / total, wide / WIDTH, tall / total))
    axes.set(xlim=(1, count), ylim=(tall, 0), yticks=[])
    axes.set_xticks(range(1, count + 1, math.ceil(0.2 * per_inch)))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.text(1 - 0.15 * per_inch, -0.13, "← better", ha="right", va="center", color="0.4")

    for place, (style, rank) in enumerate(chart.ranks):
        edge, outward = (1, -per_inch) if place < half else (count, per_inch)
        end, depth = edge + 0.15 * outward, depths[place]
        axes.plot(
            [rank, rank, end],
            [0, depth, depth],
            lw=0.9,
            markevery=[2],
            clip_on=False,
            label=style.name,
            **marker_of(style),
        )
        align = "right" if place < half else "left"
        axes.text(end + 0.09 * outward, depth, names[place], c=ink_of(style), ha=align, va="center")

    rank_of = {style.name: rank for style, rank in chart.ranks}
    for clique, depth in zip(chart.cliques, bars, strict=True):
        ranks = [rank_of[name] for name in clique]
        # The end markers keep a bar between equal ranks visible.
        axes.plot(
            [min(ranks), max(ranks)],
            [depth, depth],
            color="0.15",
            lw=2.6,
            marker="o",
            markersize=3,
            clip_on=False,
            label="clique",
        )
    return figure
