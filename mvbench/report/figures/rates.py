"""The figures of one rate against another: ROC, precision-recall, calibration and rejection."""

from collections.abc import Callable, Iterator

from mvbench import wording
from mvbench.analysis import predictions as numbers
from mvbench.analysis.uncertainty import rejection
from mvbench.records import Study
from mvbench.report.figures import charts
from mvbench.report.figures.pages import (
    MOST_DATASETS,
    heading,
    pages,
    panels_per_page,
)
from mvbench.report.figures.plan import FigurePlan
from mvbench.report.figures.selection import (
    MOST_CURVES,
    own_first,
    whose_first,
)
from mvbench.report.figures.styles import learner_styles

TWO_CLASS_METRICS = ("sensitivity", "specificity", "precision")
_NEEDS = {
    **dict.fromkeys(["reliability", "risk"], "probabilities or of rows"),
    "rejection": "uncertainty or probabilities",
}
_BIN_ROWS = 5
_RISK_BINS = 10


def rate_figures(
    kind: str, study: Study, datasets: list[numbers.LargestSize], asked: bool
) -> Iterator[FigurePlan]:
    """A panel per data set, with a curve for a few learners, or for all if `asked`."""
    styles = learner_styles(study)
    curve, x_label, y_label, caption = _rate_kind(kind, study)
    panels, lacking, capped = [], dict[str, None](), False
    for dataset in datasets:
        found: dict[str, numbers.Points] = {}
        for name in own_first(study, dataset.cells):
            if not (points := curve(dataset.predictions(name), dataset.record.positive or None)):
                lacking[name] = None
            elif asked or len(found) < MOST_CURVES:
                found[name] = points
            else:
                capped = True
                break
        if found:
            positive = next(iter(found.values())).positive
            title = heading(dataset.record)
            if positive is not None:
                title += f", class {positive}"
            traces = [
                charts.Trace(styles[n], tuple(p.x.tolist()), tuple(p.y.tolist()))
                for n, p in found.items()
            ]
            floor = _floor(traces) if kind == "rejection" else 0.0
            panels.append(charts.RatePanel(title, tuple(traces), floor))
    if capped:
        caption += f" A panel has at most {MOST_CURVES} learners: {whose_first(study)}."
    if lacking:
        needs = _NEEDS.get(kind, "scores")
        caption += f" Left out for lack of {needs}: {wording.listed(list(lacking), 6)}."
    for name, page in pages(kind, panels, panels_per_page(styles) if asked else MOST_DATASETS):
        drawn = {trace.style for panel in page for trace in panel.traces}
        legend = tuple(style for style in styles.values() if style in drawn)
        diagonal = kind not in ("precision-recall", "rejection")
        yield FigurePlan(name, caption, charts.RateChart(x_label, y_label, diagonal, legend, page))


def _floor(traces: list[charts.Trace]) -> float:
    """A little under the lowest point."""
    lowest = min(min(each.y) for each in traces)
    return max(0.0, lowest - max(0.002, (1 - lowest) / 20))


def _rate_kind(
    kind: str, study: Study
) -> tuple[Callable[[numbers.Splits, str | None], numbers.Points | None], str, str, str]:
    """How a curve is computed, with its metric's parameters; the axes' labels; and the caption."""
    entries = study.suite.get("protocol", {}).get("metrics", [])
    params = {entry["use"]: entry["params"] for entry in reversed(entries)}
    averaged = (
        "curves, averaged vertically over the splits, which are pooled if one lacks a class. "
        "Unless a title names the positive class, they are macro averages of one-vs-rest curves."
    )
    if kind == "roc":
        return numbers.roc, "False positive rate", "True positive rate", f"ROC {averaged}"
    if kind == "precision-recall":
        own = params.get("average-precision", {}).get("positive")

        def curve(splits: numbers.Splits, positive: str | None) -> numbers.Points | None:
            return numbers.precision_recall(splits, positive if own is None else own)

        return curve, "Recall", "Precision", f"Precision-recall {averaged}"
    if kind == "rejection":
        caption = (
            "The accuracy on the rows that are kept, when the most uncertain share of a split's "
            "test rows is rejected, averaged over the splits. Rows of equal uncertainty go as "
            "if at random. A learner with no uncertainty of its own goes by its top probability."
        )
        return lambda splits, _: rejection(splits), "Share rejected", "Accuracy", caption
    if kind == "risk":
        named = [params.get(metric, {}).get("positive") for metric in TWO_CLASS_METRICS]
        own = next((each for each in named if each is not None), None)

        def risk(splits: numbers.Splits, positive: str | None) -> numbers.Points | None:
            return numbers.risk(splits, positive if own is None else own, _RISK_BINS, _BIN_ROWS)

        caption = (
            "Calibration plot: the observed share of the class in the title against its predicted "
            f"probability, in up to {_RISK_BINS} bins of equal count over the test rows of all "
            "splits. A learner below the diagonal overestimates the risk."
        )
        return risk, "Predicted probability", "Observed share", caption
    bins = params.get("ece", {}).get("bins", 15)
    caption = (
        f"Reliability diagram: the accuracy of the most probable class against its probability, in "
        f"{bins} equal-width bins over the test rows of all splits. Bins of under {_BIN_ROWS} rows "
        "are not drawn. A learner below the diagonal is overconfident."
    )
    return (
        lambda splits, _: numbers.reliability(splits, bins, _BIN_ROWS),
        "Confidence",
        "Accuracy",
        caption,
    )
