"""What each kind of figure shows, as plain data. Scores are in the unit of their axis."""

import math
from dataclasses import dataclass

from mvbench.report.figures.styles import LearnerStyle

Limits = tuple[float, float]


@dataclass(frozen=True)
class Curve:
    """A learner's score and its band at some places on the axis, with NaN where there is none."""

    style: LearnerStyle
    places: tuple[float, ...]
    means: tuple[float, ...]
    lows: tuple[float, ...]
    highs: tuple[float, ...]


@dataclass(frozen=True)
class CurvePanel:
    """A data set's curves. `places` are the ascending positions of the `ticks` on the axis.

    `limits` are those of the scores, where some are too far off to be shown.
    """

    title: str
    x_label: str
    places: tuple[float, ...]
    ticks: tuple[str, ...]
    curves: tuple[Curve, ...]
    limits: Limits | None = None


@dataclass(frozen=True)
class CurveChart:
    """Scores against the training size, or the level of a sweep. No axis goes past `bounds`."""

    score_label: str
    legend: tuple[LearnerStyle, ...]
    panels: tuple[CurvePanel, ...]
    bounds: Limits
    in_target_units: bool = False


@dataclass(frozen=True)
class HeatPanel:
    """A score for each row and column, or NaN."""

    title: str
    scores: tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class HeatChart:
    """A learner's scores at the values of two parameters."""

    title: str
    x_label: str
    y_label: str
    columns: tuple[str, ...]
    rows: tuple[str, ...]
    higher_is_better: bool
    panels: tuple[HeatPanel, ...]


@dataclass(frozen=True)
class Difference:
    """A learner minus its baseline. `low` and `high` are NaN if the pair was not tested."""

    learner: str
    value: float
    low: float = math.nan
    high: float = math.nan
    significant: bool = False


@dataclass(frozen=True)
class DifferencePanel:
    """One setting's differences from the learner called `baseline`, or from each one's own.

    The differences of the `stragglers` are off the scale, and are written out.
    """

    title: str
    differences: tuple[Difference, ...]
    baseline: str | None = None
    stragglers: tuple[str, ...] = ()


@dataclass(frozen=True)
class DifferenceChart:
    """Differences with their intervals. Every panel has the same `rows`.

    Unless they were `tested`, the figure says nothing of significance.
    """

    label: str
    higher_is_better: bool
    rows: tuple[LearnerStyle, ...]
    panels: tuple[DifferencePanel, ...]
    tested: bool = True
    in_target_units: bool = False


@dataclass(frozen=True)
class RankChart:
    """Mean ranks, best first, and the groups of learners that no test told apart."""

    title: str
    ranks: tuple[tuple[LearnerStyle, float], ...]
    cliques: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Timing:
    """A learner's mean fit time and mean score."""

    style: LearnerStyle
    seconds: float
    score: float


@dataclass(frozen=True)
class TimePanel:
    """A data set's timings, all of them above zero."""

    title: str
    timings: tuple[Timing, ...]


@dataclass(frozen=True)
class TimeChart:
    """Scores against the fit time. Without a legend, one panel has each name beside its point."""

    score_label: str
    legend: tuple[LearnerStyle, ...]
    panels: tuple[TimePanel, ...]
    bounds: Limits
    in_target_units: bool = False


@dataclass(frozen=True)
class Trace:
    """A learner's line through the unit square, or its points."""

    style: LearnerStyle
    x: tuple[float, ...]
    y: tuple[float, ...]


@dataclass(frozen=True)
class RatePanel:
    """A data set's traces, over a vertical axis that starts at `floor`."""

    title: str
    traces: tuple[Trace, ...]
    floor: float = 0.0


@dataclass(frozen=True)
class RateChart:
    """One rate against another: ROC, precision-recall, rejection or calibration curves."""

    x_label: str
    y_label: str
    diagonal: bool
    legend: tuple[LearnerStyle, ...]
    panels: tuple[RatePanel, ...]


@dataclass(frozen=True)
class DensityPanel:
    """The share of rows in each bin between `edges`, for each of the chart's kinds of rows."""

    title: str
    edges: tuple[float, ...]
    shares: tuple[tuple[float, ...], ...]
    is_logarithmic: bool


@dataclass(frozen=True)
class DensityChart:
    """Histograms of uncertainty, in percent of the rows."""

    legend: tuple[LearnerStyle, ...]
    panels: tuple[DensityPanel, ...]


@dataclass(frozen=True)
class ScatterPanel:
    """A learner's points. Those at the positions `beyond` were moved in to the edge."""

    title: str
    points: Trace
    beyond: tuple[int, ...]


@dataclass(frozen=True)
class ScatterChart:
    """Predicted against observed values, or `residuals` against predicted ones."""

    residuals: bool
    x_limits: Limits
    y_limits: Limits
    panels: tuple[ScatterPanel, ...]
    in_target_units: bool = True


@dataclass(frozen=True)
class ConfusionPanel:
    """A row of percentages per true class, which is NaN for a class that was never tested.

    `predicted` names the columns, which are classes or clusters.
    """

    title: str
    classes: tuple[str, ...]
    predicted: tuple[str, ...]
    shares: tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class ConfusionChart:
    """Confusion matrices or contingency tables, with `columns` of them abreast."""

    x_label: str
    columns: int
    panels: tuple[ConfusionPanel, ...]


@dataclass(frozen=True)
class MapPanel:
    """Some rows of an embedding, and each one's group as a position in the chart's `groups`.

    The rows are the bytes of a float32 matrix, since thousands of numbers make a plan's key slow.
    """

    title: str
    embedding: bytes
    groups: tuple[int, ...]


@dataclass(frozen=True)
class MapChart:
    """Embeddings, which are reduced to two dimensions only when they are drawn."""

    groups: tuple[LearnerStyle, ...]
    has_legend: bool
    panels: tuple[MapPanel, ...]


@dataclass(frozen=True)
class DiagnosticPanel:
    """A diagnostic on one data set. Its `items` are all positions, or all names.

    Where splits choose among the items, `chosen` says how many of the `splits` chose each.
    """

    title: str
    items: tuple[int | str, ...]
    means: tuple[float, ...]
    stds: tuple[float, ...]
    value_label: str = ""
    chosen: tuple[int, ...] = ()
    splits: int = 0


@dataclass(frozen=True)
class DiagnosticChart:
    """One diagnostic of one learner. `position_label` says what a vector's positions count."""

    title: str
    name: str
    position_label: str
    style: LearnerStyle
    panels: tuple[DiagnosticPanel, ...]


Chart = (
    CurveChart
    | DifferenceChart
    | RankChart
    | TimeChart
    | HeatChart
    | RateChart
    | DensityChart
    | ScatterChart
    | ConfusionChart
    | MapChart
    | DiagnosticChart
)
