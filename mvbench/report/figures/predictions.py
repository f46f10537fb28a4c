"""The figures of a run's predictions and diagnostics, where its suite or learners call for them."""

import hashlib
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mvbench import wording
from mvbench.analysis import predictions as numbers
from mvbench.analysis.results import Results
from mvbench.report.figures import charts
from mvbench.report.figures.pages import heading, pages, panels_per_page
from mvbench.report.figures.plan import FigurePlan
from mvbench.report.figures.styles import styles_of
from mvbench.store.records import Study

_CALLED_FOR_BY = {
    "confusion": ("balanced-accuracy", "macro-f1", "mcc"),
    "roc": ("roc-auc",),
    "precision-recall": ("average-precision",),
    "reliability": ("ece", "brier", "log-loss"),
}
# The most that a report shows unasked: data sets, curves in a panel, and figures of diagnostics.
_DATASETS, _CURVES, _DIAGNOSTICS = 12, 7, 8
# The most items that a diagnostic's panel has room for.
_NAMES, _POSITIONS = 16, 200
_LEAST_ROWS = 10


@dataclass(frozen=True)
class _Scope:
    """The data sets that a kind of figure shows, and the `remark` on them that ends its caption."""

    study: Study
    datasets: Sequence[numbers.LargestSize]
    asked: bool
    remark: str

    def parameter(self, metric: str, name: str) -> Any:
        """What the suite gives to the first metric that uses this one, or None."""
        entries = self.study.suite.get("protocol", {}).get("metrics", ())
        return next((e["params"].get(name) for e in entries if e["use"] == metric), None)


def plan_prediction_figures(results: Results) -> list[FigurePlan]:
    """Those that the suite asks for, or that its metrics or its learners' diagnostics call for."""
    study, plans = results.findings.study, list[FigurePlan]()
    metrics = {metric.use or metric.name for metric in study.metrics}
    sized = any(len(each.by(study.metrics[0])) > 1 for each in results.findings.datasets)

    def scope(datasets: Sequence[numbers.LargestSize], asked: bool) -> _Scope:
        remark = " The training size is the largest." * sized
        if not asked and len(datasets) > _DATASETS:
            remark += f" The first {_DATASETS} of {len(datasets)} data sets are shown."
        return _Scope(study, datasets if asked else datasets[:_DATASETS], asked, remark)

    for kind, callers in _CALLED_FOR_BY.items():
        if (asked := kind in study.report.figures) or metrics.intersection(callers):
            shown = scope(results.largest_sizes(), asked)
            plans += _confusions(shown) if kind == "confusion" else _curves(kind, shown)
    return [*plans, *_diagnostics(scope(results.largest_sizes(diagnosed=True), False))]


def _confusions(scope: _Scope) -> Iterator[FigurePlan]:
    controls = {learner.name for learner in scope.study.learners if learner.is_control}
    by_columns: dict[int, list[charts.ConfusionPanel]] = {3: [], 2: [], 1: []}
    for dataset in scope.datasets:
        ranked = [name for name in dataset.cells if name not in controls]
        for name in ranked if scope.asked else ranked[:1]:
            classes, shares = numbers.confusion(dataset.predictions(name))
            title, rows = f"{heading(dataset.record)}: {name}", map(_plain, 100 * shares)
            small = len(classes) <= 6 and max(map(len, classes)) <= 8
            columns = 3 if small else 2 if len(classes) <= 10 else 1
            by_columns[columns].append(charts.ConfusionPanel(title, tuple(classes), tuple(rows)))
    whose = "each learner, best first" if scope.asked else "each data set's best learner"
    caption = (
        f"Confusion matrix of {whose} by {scope.study.metrics[0].name}, over the test rows of all "
        f"splits. A row sums to 100%, so the diagonal is each class's recall.{scope.remark}"
    )
    paged = [
        charts.ConfusionChart(min(columns, len(page)), page)
        for columns, panels in by_columns.items()
        for _, page in pages("", panels, columns**2)
    ]
    return (FigurePlan(name, caption, chart) for name, (chart,) in pages("confusion", paged, 1))


def _curves(kind: str, scope: _Scope) -> Iterator[FigurePlan]:
    styles = styles_of(learner.name for learner in scope.study.learners)
    labels, trace, caption = _reliability(scope) if kind == "reliability" else _ranking(kind, scope)
    panels, remarks, lacking = [], dict[str, None](), dict[str, None]()
    for dataset in scope.datasets:
        traces, title = {}, heading(dataset.record)
        for name in dataset.cells:
            if len(traces) == _CURVES and not scope.asked:
                metric = scope.study.metrics[0].name
                remarks[f" A panel has at most {_CURVES} learners, the best by {metric}."] = None
                break
            if found := trace(dataset.predictions(name)):
                x, y, suffix, remark = found
                traces[name] = charts.Trace(styles[name], _plain(x), _plain(y))
                title, remarks[remark] = heading(dataset.record) + suffix, None
            else:
                lacking[name] = None
        if traces:
            panels.append(charts.RatePanel(title, tuple(traces[n] for n in styles if n in traces)))
    caption += "".join(remarks)
    if lacking:
        needs = "probabilities" if kind == "reliability" else "usable scores"
        caption += f" Left out where they give no {needs}: {wording.listed(list(lacking), 6)}."
    for name, page in pages(kind, panels, panels_per_page(styles) if scope.asked else _DATASETS):
        drawn = {each.style for panel in page for each in panel.traces}
        legend = tuple(style for style in styles.values() if style in drawn)
        chart = charts.RateChart(*labels, kind != "precision-recall", legend, page)
        yield FigurePlan(name, caption + scope.remark, chart)


# A learner's x and y, what follows its panel's title, and what the caption has to add.
_Traced = tuple[Any, Any, str, str] | None
# The axes' labels, how a learner is traced, and the caption.
_Kind = tuple[tuple[str, str], Callable[[numbers.Splits], _Traced], str]


def _ranking(kind: str, scope: _Scope) -> _Kind:
    def trace(splits: numbers.Splits) -> _Traced:
        if not (found := numbers.mean_curve(splits, curve, positive)):
            return None
        x, y = numbers.GRID, found.heights
        x, y = (np.r_[0, x], np.r_[0, y]) if kind == "roc" else (x, y)
        suffix = ", macro average" if found.positive is None else f", class {found.positive}"
        pooled = " Where a split's test rows lack a class, the scores of splits are pooled first."
        return x, y, suffix, pooled * found.pooled

    if kind == "roc":
        curve, positive, labels = numbers.roc, None, ("False positive rate", "True positive rate")
        caption = "ROC curves, averaged vertically over the splits. The diagonal is chance."
    else:
        curve, labels = numbers.precision_recall, ("Recall", "Precision")
        positive = scope.parameter("average-precision", "positive")
        caption = "Precision-recall curves, averaged vertically over the splits."
    caption += (
        " A title names the positive class, or else the macro average of each class against the "
        "rest."
    )
    return labels, trace, caption


def _reliability(scope: _Scope) -> _Kind:
    def trace(splits: numbers.Splits) -> _Traced:
        found = numbers.reliability(splits, bins)
        kept = found[found["rows"] >= min(_LEAST_ROWS, found["rows"].max())]
        remark = f" Bins of under {_LEAST_ROWS} rows are left out." * (len(kept) < len(found))
        return (kept["confidence"], kept["accuracy"], "", remark) if len(found) else None

    bins = scope.parameter("ece", "bins") or 15
    caption = (
        f"Reliability diagram: the accuracy of the most probable class against its probability, in "
        f"{bins} equal-width bins over the test rows of all splits. A learner below the diagonal "
        "is overconfident."
    )
    return ("Confidence", "Accuracy"), trace, caption


def _diagnostics(scope: _Scope) -> Iterator[FigurePlan]:
    styles = styles_of(learner.name for learner in scope.study.learners)
    found: dict[tuple[str, str], list[charts.DiagnosticPanel]] = {}
    for learner in styles:
        for dataset in (each for each in scope.datasets if learner in each.cells):
            for name, items in dataset.diagnostics(learner).items():
                panel = _diagnostic_panel(heading(dataset.record), items)
                found.setdefault((learner, name), []).append(panel)
    for number, ((learner, name), panels) in enumerate(list(found.items())[:_DIAGNOSTICS], 1):
        caption = (
            f"The diagnostic '{name}' of {learner}: the mean of each item over the splits that "
            f"have it, with one standard deviation on either side.{scope.remark}"
        )
        if number == _DIAGNOSTICS < len(found):
            caption += f" Results.diagnostics has {len(found) - number} more, which are not drawn."
        chart = charts.DiagnosticChart(f"{learner}: {name}", styles[learner], tuple(panels))
        yield FigurePlan(_stem(learner, name), caption, chart)


def _diagnostic_panel(title: str, items: pd.DataFrame) -> charts.DiagnosticPanel:
    if pd.api.types.is_integer_dtype(items.index):
        places = np.linspace(0, len(items) - 1, min(len(items), _POSITIONS))
        items = items.iloc[places.round().astype(int)]
    else:
        items = items.rename(index=str)
        if len(items) > _NAMES:
            title += f", the {_NAMES} largest of {len(items):,}"
            items = items.sort_values("mean", key=abs, ascending=False, kind="stable")[:_NAMES]
    means, stds = _plain(items["mean"]), _plain(items["std"])
    return charts.DiagnosticPanel(title, tuple(items.index.tolist()), means, stds)


def _stem(*names: str) -> str:
    """A digest keeps apart the names that differ only in what a file's name cannot hold."""
    parts = [re.sub(r"[^a-z0-9_]+", "-", name.lower())[:40].strip("-") or "_" for name in names]
    if parts != list(names):
        parts.append(hashlib.sha256(ascii(names).encode()).hexdigest()[:8])
    return "diagnostic-" + "--".join(parts)


def _plain(values: Any) -> tuple[float, ...]:
    return tuple(each if math.isfinite(each) else math.nan for each in values.tolist())
