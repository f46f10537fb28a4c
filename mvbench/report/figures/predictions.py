"""The figures of a run's predictions and diagnostics, where its suite or learners call for them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from mvbench import wording
from mvbench.analysis import predictions as numbers
from mvbench.analysis.results import Results
from mvbench.records import Study
from mvbench.report.figures import charts
from mvbench.report.figures.diagnostics import diagnostic_figures
from mvbench.report.figures.maps import MOST_MAPS, embedded, map_figures
from mvbench.report.figures.pages import (
    MOST_DATASETS,
    heading,
    only_the_first,
    own_first,
    pages,
    panels_per_page,
    whose_panels,
)
from mvbench.report.figures.plan import FigurePlan
from mvbench.report.figures.scatter import scatter_figures
from mvbench.report.figures.styles import styles_of
from mvbench.tasks import task_named

_Datasets = list[numbers.LargestSize]
_TWO_CLASS_METRICS = ("sensitivity", "specificity", "precision")
_PROBABILITY_METRICS = ("ece", "brier", "log-loss")
# A task's other figures are drawn whatever the metrics.
_CALLED_FOR_BY = {
    "confusion": ("balanced-accuracy", "macro-f1", "mcc", *_TWO_CLASS_METRICS),
    "roc": ("roc-auc",),
    "precision-recall": ("average-precision",),
    "reliability": _PROBABILITY_METRICS,
    "risk": (*_TWO_CLASS_METRICS, *_PROBABILITY_METRICS),
}
_CURVES = 7  # The most that a panel shows unasked.
_CLASSES = 30  # The most that a panel has room for.
_BIN_ROWS = 5
_RISK_BINS = 10


def plan_prediction_figures(results: Results) -> list[FigurePlan]:
    """Those that the suite asks for, or that its metrics or its learners' diagnostics call for."""
    study, datasets, plans = results.findings.study, list(numbers.largest_sizes(results)), []
    metrics = {metric.use or metric.name for metric in study.metrics}
    task = task_named(study.task)
    for kind in task.figures:
        asked = kind in study.report.figures
        if asked or kind not in _CALLED_FOR_BY or metrics.intersection(_CALLED_FOR_BY[kind]):
            suited = _suited(kind, datasets, asked)
            most = MOST_MAPS if kind == "embedding" else MOST_DATASETS
            shown = suited if asked else suited[:most]
            remark = only_the_first(len(shown), len(suited), "data sets")
            plans += [(plan, remark) for plan in _figures(kind, study, shown, asked)]
    plans += [(plan, "") for plan in diagnostic_figures(study, datasets)]
    sized = any(len(each.by(study.metrics[0])) > 1 for each in results.findings.datasets)
    size = " The training size is the largest." if sized and task.supervised else ""
    return [replace(plan, caption=plan.caption + remark + size) for plan, remark in plans]


def _figures(kind: str, study: Study, datasets: _Datasets, asked: bool) -> Iterator[FigurePlan]:
    if kind == "confusion":
        return _confusions(study, datasets, asked)
    if kind == "contingency":
        return _contingencies(study, datasets, asked)
    if kind == "embedding":
        return map_figures(study, datasets, asked)
    if kind in ("predicted", "residuals"):
        return scatter_figures(kind, study, datasets, None if asked else _CURVES)
    return _rates(kind, study, datasets, asked)


def _suited(kind: str, datasets: _Datasets, asked: bool) -> _Datasets:
    """For two classes `risk` takes the place of `reliability`, unless the suite asks for that."""
    if kind == "embedding":
        return [each for each in datasets if any(embedded(each, each.cells))]
    if kind == "risk":
        return [each for each in datasets if len(each.record.classes) == 2]
    if kind == "reliability" and not asked:
        return [each for each in datasets if len(each.record.classes) != 2]
    return datasets


def _confusions(study: Study, datasets: _Datasets, asked: bool) -> Iterator[FigurePlan]:
    panels = []
    for dataset in datasets:
        for name in list(dataset.cells)[: None if asked else 1]:
            title, splits = f"{heading(dataset.record)}: {name}", dataset.predictions(name)
            classes, shares = numbers.confusion(splits, _CLASSES)
            if (total := len(numbers.class_names(splits))) > _CLASSES:
                title += f", the {_CLASSES} of {total:,} classes with the lowest recall"
            panels.append(_matrix_panel(title, classes, classes, shares))
    whose = "each learner, best first" if asked else "each data set's best learner"
    caption = (
        f"Confusion matrix of {whose} by {study.metrics[0].name}, over the test rows of all "
        "splits. The diagonal is each class's recall."
    )
    return _matrix_figures("confusion", caption, "Predicted class", panels)


def _contingencies(study: Study, datasets: _Datasets, asked: bool) -> Iterator[FigurePlan]:
    panels = []
    for dataset in datasets:
        for name in own_first(study, dataset.cells)[: None if asked else 1]:
            if "labels" not in (arrays := dataset.on_all_rows(name)):
                break
            labels, predicted = arrays["labels"], arrays["predicted"]
            classes, clusters, shares = numbers.matched_contingency(labels, predicted, _CLASSES)
            title = f"{heading(dataset.record)}: {name}"
            if (total := len(dataset.record.classes)) > _CLASSES:
                title += f", the {_CLASSES} of {total:,} classes that are matched worst"
            if (total := predicted.max() + 1) > _CLASSES:
                title += f", {_CLASSES} of {total:,} clusters"
            panels.append(_matrix_panel(title, classes, clusters, shares))
    caption = (
        f"Classes against clusters in the fit on all rows, for {whose_panels(study, asked)}. The "
        "best one-to-one matching is on the diagonal. Any other clusters follow, largest first."
    )
    return _matrix_figures("contingency", caption, "Cluster", panels)


def _matrix_panel(
    title: str, classes: list[str], predicted: list[str], shares: Any
) -> charts.ConfusionPanel:
    rows = tuple(map(_plain, shares))
    return charts.ConfusionPanel(title, tuple(classes), tuple(predicted), rows)


def _matrix_figures(
    stem: str, caption: str, x_label: str, matrices: list[charts.ConfusionPanel]
) -> Iterator[FigurePlan]:
    """Matrices share a figure with others of about their size."""
    by_columns: dict[int, list[charts.ConfusionPanel]] = {3: [], 2: [], 1: []}
    for panel in matrices:
        count = max(len(panel.classes), len(panel.predicted))
        small = count <= 6 and max(map(len, panel.classes)) <= 8
        by_columns[3 if small else 2 if count <= 10 else 1].append(panel)
    paged = [
        charts.ConfusionChart(x_label, min(columns, len(page)), page)
        for columns, panels in by_columns.items()
        for _, page in pages("", panels, columns**2)
    ]
    return (FigurePlan(name, caption, chart) for name, (chart,) in pages(stem, paged, 1))


def _rates(kind: str, study: Study, datasets: _Datasets, asked: bool) -> Iterator[FigurePlan]:
    styles = styles_of(learner.name for learner in study.learners)
    curve, x_label, y_label, caption = _rate_kind(kind, study)
    stored = {learner.name for learner in study.learners if learner.stored}
    panels, lacking, capped = [], dict[str, None](), False
    for dataset in datasets:
        found: dict[str, numbers.Points] = {}
        for name in own_first(study, dataset.cells):
            if not (points := curve(dataset.predictions(name), dataset.record.positive or None)):
                lacking[name] = None
            elif asked or len(found) < _CURVES:
                found[name] = points
            else:
                capped = True
                break
        if found:
            positive = next(iter(found.values())).positive
            title = heading(dataset.record)
            if positive is not None:
                title += f", class {positive}"
            traces = [charts.Trace(styles[n], _plain(p.x), _plain(p.y)) for n, p in found.items()]
            panels.append(charts.RatePanel(title, tuple(traces)))
    if capped:
        caption += f" A panel has at most the {_CURVES} best by {study.metrics[0].name}"
        caption += ", stored ones last." if stored else "."
    if lacking:
        needs = "probabilities or of rows" if kind in ("reliability", "risk") else "scores"
        caption += f" Left out for lack of {needs}: {wording.listed(list(lacking), 6)}."
    for name, page in pages(kind, panels, panels_per_page(styles) if asked else MOST_DATASETS):
        drawn = {trace.style for panel in page for trace in panel.traces}
        legend = tuple(style for style in styles.values() if style in drawn)
        diagonal = kind != "precision-recall"
        yield FigurePlan(name, caption, charts.RateChart(x_label, y_label, diagonal, legend, page))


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
    if kind == "risk":
        named = [params.get(metric, {}).get("positive") for metric in _TWO_CLASS_METRICS]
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


def _plain(values: Any) -> tuple[Any, ...]:
    return tuple(values.tolist())
