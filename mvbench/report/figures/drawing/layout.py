"""Panels and legends, placed in inches from measured text.

Matplotlib's layout engines would draw every figure several more times, for each format.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from mvbench.report.figures.charts import Limits
from mvbench.report.figures.drawing.lettering import SIZE, height, width, wrapped
from mvbench.report.figures.styles import LearnerStyle

WIDTH, COLUMN_WIDTH = 7.0, 3.3
MARGIN = 0.08


def marker_of(style: LearnerStyle) -> dict[str, Any]:
    """The arguments that draw a learner's marker. Thin shapes are enlarged to seem as big."""
    size = {"*": 7, "P": 5.5, "X": 5.5, "D": 4}.get(style.marker, 4.5)
    marker = {"color": style.colour, "marker": style.marker, "markersize": size, "mew": 0.8}
    return marker | {"markersize": 1.2 * size, "zorder": 4} if style.is_own else marker


def line_of(style: LearnerStyle) -> dict[str, Any]:
    """The arguments that draw a learner's line. The user's own are thicker, and on top."""
    line = {"linestyle": style.line, "linewidth": 2.0 if style.is_own else 1.2}
    return line | marker_of(style) | {"label": style.name}


def ink_of(style: LearnerStyle) -> str:
    """The colour of a learner's name."""
    return style.colour if style.is_own else "black"


def keep_within(axes: Axes, bounds: Limits) -> None:
    """End the vertical axis at these bounds, where it would go past them."""
    low, high = axes.get_ylim()
    axes.set_ylim(max(low, bounds[0]), min(high, bounds[1]))


def figure_width() -> float:
    """That of the figure which is being drawn."""
    return float(rcParams["figure.figsize"][0])


def round_ticks(most: int) -> MaxNLocator:
    """A locator of a few round numbers."""
    return MaxNLocator(most, steps=[1, 2, 5, 10])


def columns_for(panels: int) -> int:
    """Three panels abreast at most, and four as a square."""
    return 2 if panels == 4 else min(panels, 3)


def panel_grid(
    titles: Sequence[str],
    *,
    left: float,
    gap: float,
    tall: float,
    below: float,
    head: float = 0,
    foot: float = 0,
    columns: int = 0,
) -> tuple[Figure, list[Axes]]:
    """A figure with a titled panel for each title, each `tall` high with `below` free under it.

    `left` and `gap` are the room before the first column and between columns. `head` and `foot`
    are kept free at the top and bottom of the figure.
    """
    columns = columns or columns_for(len(titles))
    across = figure_width()
    wide = (across - left - 0.22 - gap * (columns - 1)) / columns
    titles = [wrapped(title, wide) for title in titles]
    top, corners = MARGIN + head, []
    for start in range(0, len(titles), columns):
        row = titles[start : start + columns]
        top += height(row) + 0.08 + tall
        corners += [(left + column * (wide + gap), top) for column in range(len(row))]
        top += below
    total = top + foot
    figure = Figure(figsize=(across, total))
    panels = []
    for title, (x, y) in zip(titles, corners, strict=True):
        axes = figure.add_axes((x / across, 1 - y / total, wide / across, tall / total))
        axes.set_title(title)
        panels.append(axes)
    return figure, panels


def score_grid(
    titles: Sequence[str], score_label: str, legend: Sequence[LearnerStyle], *, lines: bool
) -> tuple[Figure, list[Axes]]:
    """Panels with the score up the side, under a legend with or without `lines`."""
    columns = columns_for(len(titles))
    tall = {1: 2.6, 2: 1.9, 3: 1.35}[columns] if figure_width() == WIDTH else 1.9
    if len(titles) > 9:  # Four rows must fit a page, with their caption.
        tall = 1.05
    score_label = wrapped(score_label, tall)
    left = MARGIN + height([score_label]) + 0.48
    figure, panels = legend_grid(titles, legend, lines, left=left, gap=0.5, tall=tall, below=0.48)
    for place, axes in enumerate(panels):
        axes.yaxis.set_major_locator(round_ticks(6))
        axes.grid(axis="y")
        if place % columns == 0:
            axes.set_ylabel(score_label)
    return figure, panels


def legend_grid(
    titles: Sequence[str], legend: Sequence[LearnerStyle], lines: bool, **lengths: Any
) -> tuple[Figure, list[Axes]]:
    """A `panel_grid` of these `lengths`, under a legend unless that is empty."""
    if not legend:
        return panel_grid(titles, **lengths)
    names = [wrapped(style.label, 2.0) for style in legend]
    handle = 3 if lines else 1
    stacks = _legend_columns(names, (handle + 1.8) * SIZE / 72)
    head = max(sum(height([name]) + 0.025 for name in stack) for stack in stacks)
    figure, panels = panel_grid(titles, head=head + 0.1, **lengths)
    handles = [
        Line2D([], [], **line_of(style)) if lines else Line2D([], [], ls="none", **marker_of(style))
        for style in legend
    ]
    box = figure.legend(
        handles,
        # Some releases drop a label that starts with an underscore, so the names go in later.
        ["name"] * len(names),
        loc="upper center",
        ncols=len(stacks),
        frameon=False,
        borderpad=0,
        borderaxespad=0.7,
        columnspacing=1.2,
        handlelength=handle,
        handletextpad=0.5,
        labelspacing=0.4,
    )
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set_text(name)
    return figure, panels


def _legend_columns(names: list[str], beside: float) -> list[list[str]]:
    """The names in the fewest rows that fit, shared among columns as matplotlib does it."""
    for rows in range(1, len(names) + 1):
        places = np.array_split(range(len(names)), math.ceil(len(names) / rows))
        stacks = [[names[place] for place in column] for column in places]
        if sum(max(map(width, stack)) + beside for stack in stacks) < figure_width() - 2 * MARGIN:
            break
    return stacks


def inches_across(axes: Axes) -> float:
    """The width of a panel."""
    return axes.get_position().width * figure_width()
