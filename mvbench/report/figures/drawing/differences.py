"""Differences from a baseline, with their confidence intervals."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mvbench.report.figures.charts import Difference, DifferenceChart, DifferencePanel
from mvbench.report.figures.drawing.layout import (
    MARGIN,
    WIDTH,
    columns_for,
    inches_across,
    ink_of,
    marker_of,
    panel_grid,
    round_ticks,
)
from mvbench.report.figures.drawing.lettering import LINE, height, width, wrapped


def draw_differences(chart: DifferenceChart) -> Figure:
    """A panel per setting, and a row per learner."""
    names = [wrapped(style.label, 2.0) for style in chart.rows]
    # The vertical axis is in inches from the top, so a name of two lines gets a taller row.
    spacing = 0.07 if len(names) <= 6 else 0.015
    centres, tall = [], 0.03
    for name in names:
        centres.append(tall + (height([name]) + spacing) / 2)
        tall += height([name]) + spacing
    tall += 0.03
    left = MARGIN + max(map(width, names)) + 0.08
    side = "better →" if chart.higher_is_better else "← better"
    label = wrapped(chart.label, WIDTH - left - 0.3)
    if chart.tested:
        label += f"\nFilled: significant.  Hollow: not significant.  Shaded side: {side}"
    else:
        label += f"\nToo few data sets for a test.  Shaded side: {side}"
    titles = [panel.title for panel in chart.panels]
    foot = height([label]) + MARGIN
    below = 0.28 + LINE if chart.in_target_units else 0.28  # For an axis's power of ten.
    figure, grid = panel_grid(titles, left=left, gap=0.3, tall=tall, below=below, foot=foot)
    middle = (left + WIDTH - 0.22) / 2 / WIDTH
    figure.text(middle, MARGIN / figure.get_figheight(), label, ha="center", va="bottom")
    columns = columns_for(len(grid))
    for place, (axes, panel) in enumerate(zip(grid, chart.panels, strict=True)):
        axes.set_ylim(tall, 0)
        axes.set_yticks([])
        axes.spines["left"].set_visible(False)
        axes.xaxis.set_major_locator(round_ticks(min(8, int(inches_across(axes) / 0.36))))
        if place % columns == 0:
            beside = axes.get_yaxis_transform()
            for style, name, y in zip(chart.rows, names, centres, strict=True):
                axes.annotate(
                    name,
                    (0, y),
                    (-0.4 * LINE * 72, 0),
                    xycoords=beside,
                    color=ink_of(style),
                    textcoords="offset points",
                    ha="right",
                    va="center",
                )
        _draw_panel(axes, chart, panel, centres)
    return figure


def _draw_panel(
    axes: Axes, chart: DifferenceChart, panel: DifferencePanel, centres: list[float]
) -> None:
    shown = {d.learner: d for d in panel.differences}
    off_scale = {name: shown.pop(name) for name in panel.stragglers if name in shown}
    ends = [0, *(x for d in shown.values() for x in (d.value, d.low, d.high) if math.isfinite(x))]
    pad = 0.1 * (max(ends) - min(ends)) or 1
    left, right = min(ends) - pad, max(ends) + pad
    axes.set_xlim(left, right)
    axes.axvspan(0, right if chart.higher_is_better else left, color="0.94", lw=0, zorder=0)
    axes.axvline(0, color="0.3", lw=0.7, zorder=1)
    guides = [y for style, y in zip(chart.rows, centres, strict=True) if style.name in shown]
    axes.hlines(guides, left, right, color="0.87", lw=0.4, zorder=0.5)
    for style, y in zip(chart.rows, centres, strict=True):
        if style.name in off_scale:
            _write_off_scale(axes, off_scale[style.name], y, tested=chart.tested)
        elif found := shown.get(style.name):
            if not math.isnan(found.low):
                span = [max(found.low, left), min(found.high, right)]
                axes.plot(span, [y, y], color=style.colour, solid_capstyle="butt")
            face = style.colour if found.significant else "white"
            axes.plot(found.value, y, mfc=face, label=style.name, **marker_of(style))
        else:
            # On the wider side, clear of the line at zero.
            on_left = -left > right
            axes.text(
                -pad / 4 if on_left else pad / 4,
                y,
                "best" if style.name == panel.baseline else "no result",
                color="0.4",
                ha="right" if on_left else "left",
                va="center",
            )


def _write_off_scale(axes: Axes, difference: Difference, y: float, *, tested: bool) -> None:
    """The value as text, at the edge beyond which it lies."""
    size = abs(difference.value)
    form = ".1f" if size >= 1 else ".3f"
    text = f"{difference.value:+{form if 1e-3 <= size < 1e5 else '.2e'}}".replace("-", "−")
    if tested and not difference.significant:
        text += " (n.s.)"
    if difference.value < 0:
        x, side, text = 0, "left", f"← {text}"
    else:
        x, side, text = 1, "right", f"{text} →"
    axes.text(x, y, text, transform=axes.get_yaxis_transform(), color="0.4", ha=side, va="center")
