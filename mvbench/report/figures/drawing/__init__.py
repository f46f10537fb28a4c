"""Charts as matplotlib figures and as files. Nothing here uses pyplot or the user's settings."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from mvbench.report.figures import charts
from mvbench.report.figures.drawing.curves import draw_curves
from mvbench.report.figures.drawing.differences import draw_differences
from mvbench.report.figures.drawing.distributions import draw_densities
from mvbench.report.figures.drawing.heat_maps import draw_heat_maps
from mvbench.report.figures.drawing.layout import COLUMN_WIDTH, WIDTH
from mvbench.report.figures.drawing.lettering import SIZE, families_for
from mvbench.report.figures.drawing.predictions import (
    draw_confusions,
    draw_diagnostic,
    draw_maps,
    draw_rates,
    draw_scatter,
)
from mvbench.report.figures.drawing.ranks import draw_ranks
from mvbench.report.figures.drawing.times import draw_times

_DRAWERS: dict[type, Callable[..., Figure]] = {
    charts.CurveChart: draw_curves,
    charts.DifferenceChart: draw_differences,
    charts.RankChart: draw_ranks,
    charts.TimeChart: draw_times,
    charts.HeatChart: draw_heat_maps,
    charts.RateChart: draw_rates,
    charts.DensityChart: draw_densities,
    charts.ScatterChart: draw_scatter,
    charts.ConfusionChart: draw_confusions,
    charts.MapChart: draw_maps,
    charts.DiagnosticChart: draw_diagnostic,
}
# Those of which a single panel fits a column.
_NARROW = (charts.CurveChart, charts.HeatChart, charts.RateChart, charts.DensityChart)
_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": "0.3",
    "axes.formatter.useoffset": False,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": SIZE,
    # A fixed place spares matplotlib from measuring every axis to find one.
    "axes.titley": 1.0,
    "axes.titlepad": 5,
    "font.size": SIZE,
    "grid.color": "0.9",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 4.5,
    # Publishers refuse the default, Type 3.
    "pdf.fonttype": 42,
    # Hinted text is wider than it measures, and would differ between the formats.
    "text.hinting": "no_hinting",
    "text.parse_math": False,
    "xtick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "ytick.major.size": 2.5,
    "ytick.major.width": 0.6,
}


@contextmanager
def drawn(chart: charts.Chart, width: str = "page") -> Iterator[Figure]:
    """The chart's figure. Use it within the block, since matplotlib reads its settings late."""
    own: dict[str, Any] = {"font.family": families_for(repr(chart))}
    is_narrow = width == "column" and isinstance(chart, _NARROW) and len(chart.panels) == 1
    own["figure.figsize"] = (COLUMN_WIDTH if is_narrow else WIDTH, 1)
    if any_size := getattr(chart, "in_target_units", False):
        own["axes.formatter.limits"] = (-3, 4)  # Longer ticks would run into each other.
    with matplotlib.style.context(["default", _STYLE, own]):
        figure = _DRAWERS[type(chart)](chart)
        if any_size:
            for axes in figure.axes:  # The power of ten goes over the ticks, clear of the title.
                axes.yaxis.get_offset_text().set_horizontalalignment("right")
        yield figure


def render(chart: charts.Chart, width: str) -> dict[str, bytes]:
    """The chart as "pdf" and "png", from one layout and with no date inside."""
    pdf, png = io.BytesIO(), io.BytesIO()
    with drawn(chart, width) as figure:
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        figure.savefig(png, format="png", dpi=150)
    return {"pdf": pdf.getvalue(), "png": png.getvalue()}
