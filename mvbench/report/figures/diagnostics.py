"""The figures of the vectors in learners' `diagnostics_`."""

import hashlib
import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from mvbench.analysis.diagnostics import Vector, is_selection, item_summary, selection_summary
from mvbench.analysis.predictions import LargestSize
from mvbench.records import Study
from mvbench.report.figures import charts
from mvbench.report.figures.pages import MOST_DATASETS, heading, only_the_first, pages
from mvbench.report.figures.plan import FigurePlan
from mvbench.report.figures.selection import own_first
from mvbench.report.figures.styles import learner_styles
from mvbench.tasks import task_named

_MOST_FIGURES = 8
_SELECTIONS_ON_A_PAGE = 3
# The most that a panel has room for.
_BARS, _POINTS = 16, 200
_POSITIONS = {
    **dict.fromkeys(["loss", "validation_loss"], "Epoch"),
    **dict.fromkeys(["objective", "training_error"], "Iteration"),
    "eigenvalues": "Component",
}
_OF_VECTORS = (
    "each item's mean over the splits that have it, with one standard deviation on either side."
)
_OF_SELECTIONS = (
    "the most often chosen first, each with the number of splits that chose it. A bar is the mean "
    "over all splits, with zero where it was not chosen, and one standard deviation on either side."
)


def diagnostic_figures(study: Study, datasets: Sequence[LargestSize]) -> Iterator[FigurePlan]:
    """A figure for each learner and vector, with a panel per data set."""
    styles = learner_styles(study)
    found: dict[tuple[str, str], list[charts.DiagnosticPanel]] = {}
    for dataset in datasets:
        for (learner, name), vectors in dataset.diagnostics().items():
            panel_of = _selection_panel if is_selection(name, vectors) else _vector_panel
            if panel := panel_of(heading(dataset.record), vectors):
                found.setdefault((learner, name), []).append(panel)
    learners = own_first(study, styles)
    in_order = sorted(found, key=lambda key: learners.index(key[0]))
    for learner, name in in_order[:_MOST_FIGURES]:
        panels = found[learner, name]
        selects = any(panel.chosen for panel in panels)
        caption = f"The diagnostic '{name}' of {learner}: "
        if task_named(study.task).supervised:
            caption += _OF_SELECTIONS if selects else _OF_VECTORS
        else:
            caption += "its values in the fit on all rows."
        caption += only_the_first(MOST_DATASETS, len(panels), "data sets")
        caption += only_the_first(_MOST_FIGURES, len(found), "diagnostics")
        per_page = _SELECTIONS_ON_A_PAGE if selects else MOST_DATASETS
        for stem, page in pages(_stem(learner, name), panels[:MOST_DATASETS], per_page):
            chart = charts.DiagnosticChart(
                title=f"{styles[learner].label}: {name}",
                name=name.replace("_", " ").capitalize(),
                position_label=_POSITIONS.get(name, f"Position in {name}"),
                style=styles[learner],
                panels=page,
            )
            yield FigurePlan(stem, caption, chart)


def _vector_panel(title: str, vectors: Sequence[Vector]) -> charts.DiagnosticPanel | None:
    items = item_summary([vector for vector in vectors if vector])
    if len(items) < 2 or items["mean"].isna().all():
        return None
    if pd.api.types.is_integer_dtype(items.index):
        items = items.iloc[np.linspace(0, len(items) - 1, min(len(items), _POINTS), dtype=int)]
    elif len(items := items.rename(index=str)) > _BARS:
        title += f", the {_BARS} largest of {len(items):,}"
        items = items.sort_values("mean", key=abs, ascending=False, kind="stable")[:_BARS]
    return charts.DiagnosticPanel(
        title, tuple(items.index), tuple(items["mean"]), tuple(items["std"])
    )


def _selection_panel(title: str, vectors: Sequence[Vector]) -> charts.DiagnosticPanel | None:
    items = selection_summary(vectors)
    if items.empty:
        return None
    if len(items) > _BARS:
        title += f", the first {_BARS} of {len(items):,}"
        items = items[:_BARS]
    names, classes = list(items.index), list(items["class"])
    if len(set(classes)) > 1:
        names = [f"{name} ({label})" for name, label in zip(names, classes, strict=True)]
        value_label = "Value for the class in brackets"
    else:
        value_label = f"Value for class {classes[0]}" if classes[0] else "Value"
    return charts.DiagnosticPanel(
        title=title,
        items=tuple(names),
        means=tuple(items["mean"]),
        stds=tuple(items["std"]),
        value_label=value_label,
        chosen=tuple(items["chosen"]),
        splits=len(vectors),
    )


def _stem(*names: str) -> str:
    """A digest keeps apart the names that differ only in what a file's name cannot hold."""
    parts = [re.sub(r"[^a-z0-9_]+", "-", name.lower())[:40].strip("-") or "_" for name in names]
    if parts != list(names):
        parts.append(hashlib.sha256(ascii(names).encode()).hexdigest()[:8])
    return "diagnostic-" + "--".join(parts)
