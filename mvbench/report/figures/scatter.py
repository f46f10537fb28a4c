"""The figures of a continuous target: predicted against observed values, and residuals."""

from collections.abc import Iterator

import numpy as np

from mvbench.analysis import predictions as numbers
from mvbench.records import Study
from mvbench.report.figures import charts
from mvbench.report.figures.pages import evenly_spaced, heading, pages
from mvbench.report.figures.plan import FigurePlan
from mvbench.report.figures.selection import own_first, whose_first
from mvbench.report.figures.styles import learner_styles

_POINTS = 1000  # More would hide each other, and swell the files.
_PANELS = 9
_CAPTIONS = {
    "predicted": "Predicted against observed values. A perfect prediction lies on the diagonal.",
    "residuals": "Residuals (observed minus predicted) against predicted values.",
}


def scatter_figures(
    kind: str, study: Study, datasets: list[numbers.LargestSize], most: int | None
) -> Iterator[FigurePlan]:
    """A figure for each data set, with a panel for each of the `most` best learners."""
    styles = learner_styles(study)
    paged = []
    for dataset in datasets:
        names = own_first(study, dataset.cells)[:most]
        values = {name: numbers.observed_and_predicted(dataset.predictions(name)) for name in names}
        caption = f"{_CAPTIONS[kind]} A point is a test row, in the first split that tests it."
        if (rows := max(len(observed) for observed, _ in values.values())) > _POINTS:
            caption += f" {_POINTS:,} of {rows:,} rows are drawn, evenly spaced in target order."
        if len(names) < len(dataset.cells):
            caption += f" Only {most} learners are drawn: {whose_first(study)}."
        points = {name: _points(kind, *pair) for name, pair in values.items()}
        x_limits, y_limits = _limits(kind, values)
        panels = []
        for name, (x, y) in points.items():
            inside_x, inside_y = np.clip(x, *x_limits), np.clip(y, *y_limits)
            beyond = np.flatnonzero((x != inside_x) | (y != inside_y))
            trace = charts.Trace(styles[name], tuple(inside_x.tolist()), tuple(inside_y.tolist()))
            title = f"{heading(dataset.record)}: {styles[name].label}"
            panels.append(charts.ScatterPanel(title, trace, tuple(beyond.tolist())))
        if any(panel.beyond for panel in panels):
            caption += " A cross at the edge stands for a point beyond it."
        paged += [
            (caption, charts.ScatterChart(kind == "residuals", x_limits, y_limits, page))
            for _, page in pages("", panels, _PANELS)
        ]
    return (FigurePlan(name, *page) for name, (page,) in pages(kind, paged, 1))


def _points(kind: str, observed: np.ndarray, predicted: np.ndarray) -> tuple[np.ndarray, ...]:
    rows = evenly_spaced(observed, _POINTS)
    observed, predicted = observed[rows], predicted[rows]
    return (observed, predicted) if kind == "predicted" else (predicted, observed - predicted)


def _limits(
    kind: str, values: dict[str, tuple[np.ndarray, np.ndarray]]
) -> tuple[charts.Limits, charts.Limits]:
    """Those that all panels share. Wild predictions have no part in them."""
    observed, predicted = (np.concatenate(each) for each in zip(*values.values(), strict=True))
    span = float(np.ptp(observed) or np.abs(observed).max() or 1)
    near = (observed.min() - span / 4 <= predicted) & (predicted <= observed.max() + span / 4)
    shown = np.concatenate([observed, predicted[near]])
    limits = float(shown.min() - span / 50), float(shown.max() + span / 50)
    if kind == "predicted":
        return limits, limits
    largest = float(np.abs(observed - predicted)[near].max(initial=0)) or span
    return limits, (-largest, largest)
