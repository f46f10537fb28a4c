"""What all figures share: their panels' titles and labels, and how many panels make a page."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from typing import TypeVar

import numpy as np

from mvbench import wording
from mvbench.analysis.across import PairwiseTest
from mvbench.analysis.comparisons import Comparison
from mvbench.records import DatasetRecord, MetricRecord, Study
from mvbench.report.figures.charts import Curve, CurveChart, CurvePanel, Difference, Limits
from mvbench.report.figures.styles import Styles
from mvbench.report.sections.differences import name_with_unit

_Panel = TypeVar("_Panel")
# The panels of predictions or diagnostics that a report shows unasked.
MOST_DATASETS = 12


def panels_per_page(styles: Sized) -> int:
    """Four rows of three, less a row for a long legend."""
    return 12 if len(styles) <= 8 else 9


def pages(
    name: str, panels: Sequence[_Panel], most: int
) -> Iterator[tuple[str, tuple[_Panel, ...]]]:
    """The panels of each figure, under names that are numbered if there are several."""
    for number, start in enumerate(range(0, len(panels), most), 1):
        stem = f"{name}-{number}" if len(panels) > most else name
        yield stem, tuple(panels[start : start + most])


def heading(record: DatasetRecord) -> str:
    """A figure is copied into papers without the report's warnings, so it carries this one."""
    if record.audit and record.audit.leaks:
        return f"{record.name} (label leak)"
    return f"{record.name} (group leak)" if record.leaks else record.name


def score_bounds(metric: MetricRecord, scores: Iterable[float]) -> Limits:
    """Where an axis of these scores must end: at 0 unless some are negative, and at 100%."""
    known = [score for score in scores if not math.isnan(score)]
    low = 0.0 if min(known, default=0) >= 0 else -math.inf
    return low, 100.0 if metric.percent and max(known, default=0) <= 100 else math.inf


def curve_chart(study: Study, styles: Styles, panels: tuple[CurvePanel, ...]) -> CurveChart:
    """With a legend of the learners that are drawn."""
    metric, curves = study.metrics[0], [curve for panel in panels for curve in panel.curves]
    drawn = {curve.style for curve in curves}
    legend = tuple(style for style in styles.values() if style in drawn)
    bounds = score_bounds(metric, (mean for curve in curves for mean in curve.means))
    return CurveChart(score_label(metric), legend, panels, bounds, metric.in_target_units)


def evenly_spaced(values: np.ndarray, most: int) -> np.ndarray:
    """The positions of at most so many rows, evenly spaced in the order of these values."""
    places = np.linspace(0, len(values) - 1, min(len(values), most)).round().astype(int)
    return np.argsort(values, kind="stable")[places]


def only_the_first(most: int, total: int, what: str) -> str:
    """A sentence for a caption, if some things were left out."""
    return f" Only the first {most} of {total} {what} are drawn." if most < total else ""


def filled_remark(learners: Iterable[str]) -> str:
    """A sentence for a caption, on the learners whose absent views were filled in."""
    names = wording.listed(list(learners), 8)
    return f" Given a mean of training rows in place of absent views: {names}." if names else ""


def difference_of(test: Comparison | PairwiseTest, metric: MetricRecord) -> Difference:
    """`a` minus `b`, in the unit that figures show."""
    factor = wording.unit_of(metric).factor
    value, low, high = (factor * each for each in (test.difference, test.low, test.high))
    return Difference(test.a, value, low, high, significant=test.verdict in ("better", "worse"))


def far_behind(study: Study, means: Mapping[str, float], scale: float = 1.0) -> list[str]:
    """Those that would flatten the others on an axis, as an R² of -1,000 does.

    Only a continuous target has them. `scale` is its standard deviation, for scores in its units.
    """
    if not means or not study.is_continuous:
        return []
    best = (max if study.metrics[0].higher_is_better else min)(means.values())
    return [name for name, mean in means.items() if abs(mean - best) > 2 * max(scale, abs(best))]


def curve_limits(study: Study, curves: Sequence[Curve], scale: float) -> Limits | None:
    """Limits for the scores that leave out the points which are far behind, if any are."""
    points = {
        f"{curve.style.name} {at}": point
        for curve in curves
        for at, point in enumerate(zip(curve.means, curve.lows, curve.highs, strict=True))
        if not math.isnan(point[0])
    }
    scale *= wording.unit_of(study.metrics[0]).factor
    if not (far := far_behind(study, {name: point[0] for name, point in points.items()}, scale)):
        return None
    near = [x for name, point in points.items() if name not in far for x in point]
    low, high = min(filter(math.isfinite, near)), max(filter(math.isfinite, near))
    pad = 0.1 * (high - low or scale)
    return low - pad, high + pad


def limits_remark(panels: Iterable[CurvePanel]) -> str:
    """A sentence for a caption, if a curve leaves its panel."""
    cut = any(panel.limits for panel in panels)
    return " Scores far behind the best are off the scale: the table has them." if cut else ""


def interval_name(study: Study) -> str:
    return f"{100 * (1 - study.alpha):g}% confidence interval"


def with_difference_unit(label: str, metric: MetricRecord) -> str:
    return f"{label} (percentage points)" if metric.percent else label


def score_label(metric: MetricRecord) -> str:
    label = name_with_unit(metric)
    return label if metric.higher_is_better else f"{label}, lower is better"
