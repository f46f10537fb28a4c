"""The figures of a run's predictions and diagnostics, where its suite or learners call for them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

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
    pages,
)
from mvbench.report.figures.plan import FigurePlan
from mvbench.report.figures.rates import TWO_CLASS_METRICS, rate_figures
from mvbench.report.figures.scatter import scatter_figures
from mvbench.report.figures.selection import (
    MOST_CURVES,
    in_panels,
    whose_panels,
)
from mvbench.report.figures.styles import learner_styles
from mvbench.report.figures.uncertainty import uncertainty_figures
from mvbench.tasks import task_named

_Datasets = list[numbers.LargestSize]
_PROBABILITY_METRICS = ("ece", "brier", "log-loss")
_UNCERTAINTY_METRICS = ("error-auroc", "aurc")
# A task's other figures are drawn whatever the metrics, but for a classifier's embedding.
_CALLED_FOR_BY = {
    "confusion": ("balanced-accuracy", "macro-f1", "mcc", *TWO_CLASS_METRICS),
    "roc": ("roc-auc",),
    "precision-recall": ("average-precision",),
    "reliability": _PROBABILITY_METRICS,
    "risk": (*TWO_CLASS_METRICS, *_PROBABILITY_METRICS),
    "uncertainty": _UNCERTAINTY_METRICS,
    "rejection": _UNCERTAINTY_METRICS,
}
_CLASSES = 30  # The most that a panel has room for.


def plan_prediction_figures(results: Results) -> list[FigurePlan]:
    """Those that the suite asks for, or that its metrics or its learners' diagnostics call for."""
    study, datasets, plans = results.findings.study, list(numbers.largest_sizes(results)), []
    metrics = {metric.use or metric.name for metric in study.metrics}
    task = task_named(study.task)
    for kind in task.figures:
        asked = kind in study.report.figures
        is_usual = kind not in _CALLED_FOR_BY and not (kind == "embedding" and task.supervised)
        if asked or is_usual or metrics.intersection(_CALLED_FOR_BY.get(kind, ())):
            suited = _suited(kind, study, datasets, asked)
            most = MOST_MAPS if kind == "embedding" else MOST_DATASETS
            shown = suited if asked else suited[:most]
            remark = only_the_first(len(shown), len(suited), "data sets")
            plans += [(plan, remark) for plan in _figures(kind, study, shown, asked)]
    plans += [(plan, "") for plan in diagnostic_figures(study, datasets)]
    sized = any(len(each.by(study.metrics[0])) > 1 for each in results.findings.datasets)
    size = " The training size is the largest." if sized and task.supervised else ""
    return [
        replace(plan, caption=plan.caption + remark + size, width=study.report.width)
        for plan, remark in plans
    ]


def _figures(kind: str, study: Study, datasets: _Datasets, asked: bool) -> Iterator[FigurePlan]:
    if kind == "confusion":
        return _confusions(study, datasets, asked)
    if kind == "contingency":
        return _contingencies(study, datasets, asked)
    if kind == "embedding":
        return map_figures(study, datasets, asked)
    if kind == "uncertainty":
        return uncertainty_figures(study, datasets, asked)
    if kind in ("predicted", "residuals"):
        return scatter_figures(kind, study, datasets, None if asked else MOST_CURVES)
    return rate_figures(kind, study, datasets, asked)


def _suited(kind: str, study: Study, datasets: _Datasets, asked: bool) -> _Datasets:
    """For two classes `risk` takes the place of `reliability`, unless the suite asks for that."""
    if kind == "embedding":
        return [each for each in datasets if any(embedded(study, each))]
    if kind == "risk":
        return [each for each in datasets if len(each.record.classes) == 2]
    if kind == "reliability" and not asked:
        return [each for each in datasets if len(each.record.classes) != 2]
    return datasets


def _confusions(study: Study, datasets: _Datasets, asked: bool) -> Iterator[FigurePlan]:
    panels, styles = [], learner_styles(study)
    for dataset in datasets:
        for name in in_panels(study, dataset.cells, asked):
            title = f"{heading(dataset.record)}: {styles[name].label}"
            splits = dataset.predictions(name)
            classes, shares = numbers.confusion(splits, _CLASSES)
            if (total := len(numbers.class_names(splits))) > _CLASSES:
                title += f", the {_CLASSES} of {total:,} classes with the lowest recall"
            panels.append(_matrix_panel(title, classes, classes, shares))
    caption = (
        f"Confusion matrix of {whose_panels(study, asked)}, over the test rows of all "
        "splits. The diagonal is each class's recall."
    )
    return _matrix_figures("confusion", caption, "Predicted class", panels)


def _contingencies(study: Study, datasets: _Datasets, asked: bool) -> Iterator[FigurePlan]:
    panels, styles = [], learner_styles(study)
    for dataset in datasets:
        for name in in_panels(study, dataset.cells, asked):
            if "labels" not in (arrays := dataset.on_all_rows(name)):
                break
            labels, predicted = arrays["labels"], arrays["predicted"]
            classes, clusters, shares = numbers.matched_contingency(labels, predicted, _CLASSES)
            title = f"{heading(dataset.record)}: {styles[name].label}"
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
    rows = tuple(map(tuple, shares.tolist()))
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
