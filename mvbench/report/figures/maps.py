"""Maps of learners' embeddings in two dimensions."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from mvbench.analysis.predictions import LargestSize, as_text
from mvbench.records import Study
from mvbench.report.figures import charts
from mvbench.report.figures.pages import evenly_spaced, heading, pages
from mvbench.report.figures.plan import FigurePlan
from mvbench.report.figures.selection import own_first, whose_first
from mvbench.report.figures.styles import GROUP_COLOURS, learner_styles, styles_of
from mvbench.tasks import task_named

MOST_MAPS = 3  # Those that a report shows unasked, since each takes seconds.
_POINTS = 800
_PANELS = 9


class Embedding(NamedTuple):
    """A point for each row, and the name of the group that gives the row its colour."""

    title: str
    points: np.ndarray
    groups: np.ndarray


def embedded(study: Study, dataset: LargestSize) -> Iterator[Embedding]:
    """The embeddings of the learners that have one, beginning with the user's own or the best."""
    styles = learner_styles(study)
    for name in own_first(study, dataset.cells):
        if "embedding" in (arrays := dataset.first_fit(name)):
            kind, groups = ("class", "labels") if "labels" in arrays else ("cluster", "predicted")
            title = f"{heading(dataset.record)}: {styles[name].label}, coloured by {kind}"
            yield Embedding(title, arrays["embedding"], arrays[groups])


def map_figures(study: Study, datasets: list[LargestSize], asked: bool) -> Iterator[FigurePlan]:
    """A figure for each data set, with a panel for its best embedding, or for all if `asked`."""
    rows = "of the first split's test rows" if task_named(study.task).supervised else "of all rows"
    whose = "each learner that has one" if asked else "the first learner that has one"
    caption, paged = f"The embedding {rows}, for {whose}, beginning with {whose_first(study)}.", []
    for dataset in datasets:
        found = islice(embedded(study, dataset), None if asked else 1)
        paged += [map_plan(caption, page) for _, page in pages("", list(found), _PANELS)]
    return (FigurePlan(name, *page) for name, (page,) in pages("embedding", paged, 1))


def map_plan(caption: str, embeddings: Sequence[Embedding]) -> tuple[str, charts.MapChart]:
    """The caption with how to read the maps, and their chart. All share one legend."""
    names = np.unique(np.concatenate([each.groups for each in embeddings]))
    panels = []
    for title, points, groups in embeddings:
        # Rows that are evenly spaced in the groups' order keep each group's share.
        rows = evenly_spaced(groups, _POINTS)
        positions = tuple(names.searchsorted(groups[rows]).tolist())
        panels.append(charts.MapPanel(title, points[rows].astype(np.float32).tobytes(), positions))
    dimensions = [each.points.shape[1] for each in embeddings]
    if max(dimensions) > 2:
        caption += " The map is by t-SNE: distances between groups, and their sizes, mean little."
    if min(dimensions) <= 2:
        caption += " An embedding of one or two dimensions is drawn as it is."
    if (total := len(embeddings[0].points)) > _POINTS:
        caption += f" {_POINTS} of {total:,} rows are drawn, evenly from all groups."
    if not (has_legend := len(names) <= len(GROUP_COLOURS)):
        caption += f" The {len(names):,} groups share {len(GROUP_COLOURS)} colours."
    styles = tuple(styles_of(as_text(names), GROUP_COLOURS).values())
    return caption, charts.MapChart(styles, has_legend, tuple(panels))
