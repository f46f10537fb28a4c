"""Maps of learners' embeddings in two dimensions."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from mvbench.analysis.predictions import LargestSize, as_text
from mvbench.records import Study
from mvbench.report.figures import charts
from mvbench.report.figures.pages import evenly_spaced, heading, own_first, pages, whose_panels
from mvbench.report.figures.plan import FigurePlan
from mvbench.report.figures.styles import GROUP_COLOURS, styles_of

MOST_MAPS = 3  # Those that a report shows unasked, since each takes seconds.
_POINTS = 800
_PANELS = 9


class Embedding(NamedTuple):
    """A point for each row, and the name of the group that gives the row its colour."""

    title: str
    points: np.ndarray
    groups: np.ndarray


def embedded(dataset: LargestSize, learners: Iterable[str]) -> Iterator[Embedding]:
    """The embeddings of those learners that have one, in the fit on all rows."""
    for name in learners:
        if "embedding" in (arrays := dataset.on_all_rows(name)):
            kind, groups = ("class", "labels") if "labels" in arrays else ("cluster", "predicted")
            title = f"{heading(dataset.record)}: {name}, coloured by {kind}"
            yield Embedding(title, arrays["embedding"], arrays[groups])


def map_figures(study: Study, datasets: list[LargestSize], asked: bool) -> Iterator[FigurePlan]:
    """A figure for each data set, with a panel for its best embedding, or for all if `asked`."""
    whose, paged = whose_panels(study, asked), []
    caption = f"The embedding in the fit on all rows, for {whose}, among those that have one."
    for dataset in datasets:
        found = islice(embedded(dataset, own_first(study, dataset.cells)), None if asked else 1)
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
