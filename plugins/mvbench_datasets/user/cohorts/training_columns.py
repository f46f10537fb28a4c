"""The columns that a DataFrame of new rows must have, whatever the training files were."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mvbench.io import CATEGORICAL
from mvbench_datasets.user.arrays import Bundle
from mvbench_datasets.user.tables.joining import FileLayout


@dataclass(frozen=True)
class _Column:
    """A feature of the training data. `heading` is empty if it had none."""

    heading: str
    is_categorical: bool


class TrainingColumns:
    """The features, indicators and ids of a cohort. `layouts` is empty for a file of arrays."""

    def __init__(self, training: Bundle, layouts: Mapping[str, FileLayout]) -> None:
        self.training = training
        self.files = {view: each for each in layouts.values() for view in each.views}
        self.is_one_table = len(layouts) == 1
        self.indicators = {
            view: each.names[at]
            for each in layouts.values()
            for view, at in each.present.items()
            if each.names
        }
        self.id_headings = [
            each.names[each.id] for each in layouts.values() if each.names and each.id is not None
        ]

    def layout(self, views: Sequence[str], offered: Sequence[str]) -> FileLayout:
        """The layout of a table with only these views' features, and the indicators `offered`."""
        columns = {view: self._columns(view) for view in views}
        merged = {place: column for own in columns.values() for place, column in own.items()}
        order = sorted(merged) if self.is_one_table else list(merged)
        position = {place: at for at, place in enumerate(order)}
        names = [merged[place].heading for place in order]
        is_named, present = all(names), {}
        for view, heading in self.indicators.items():
            if is_named and heading in offered:
                if heading not in names:
                    names.append(heading)
                present[view] = names.index(heading)
        return FileLayout(
            how={},
            names=tuple(names) if is_named else (),
            width=len(names),
            from_zero=None,
            views={view: np.array([position[p] for p in own]) for view, own in columns.items()},
            categorical={position[place] for place in order if merged[place].is_categorical},
            present=present,
            label=None,
            id=None,
        )

    def _columns(self, view: str) -> dict[tuple[str, int], _Column]:
        """A view's columns by their place. Views of one table may share some."""
        views, file = self.training.views, self.files.get(view)
        at = views.position(view)
        places = file.views[view].tolist() if file else list(range(views.widths[at]))
        headings = [name.removesuffix(CATEGORICAL) for name in views.columns[at] or ()]
        if not headings or headings == [f"column {place}" for place in places]:
            headings = [file.names[place] if file and file.names else "" for place in places]
        coded = self.training.categories.get(view, {})
        owner = "" if self.is_one_table else view
        return {
            (owner, place): _Column(heading, position in coded)
            for position, (place, heading) in enumerate(zip(places, headings, strict=True))
        }
