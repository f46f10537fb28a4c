"""The columns that a DataFrame of new rows must have, whatever the training files were."""

from collections.abc import Mapping, Sequence

import numpy as np

from mvbench.io import CATEGORICAL
from mvbench_datasets.user.arrays import Bundle
from mvbench_datasets.user.tables.joining import FileLayout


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
        columns = {view: self._headings(view) for view in views}
        headings = {place: name for own in columns.values() for place, name in own.items()}
        order = sorted(headings) if self.is_one_table else list(headings)
        position = {place: at for at, place in enumerate(order)}
        positions = {view: [position[place] for place in own] for view, own in columns.items()}
        coded = self.training.categories
        names = [headings[place] for place in order]
        is_named, present = all(names), {}
        for view, heading in self.indicators.items():
            if is_named and heading in offered:
                if heading not in names:
                    names.append(heading)
                present[view] = names.index(heading)
        return FileLayout(
            names=tuple(names) if is_named else (),
            width=len(names),
            views={view: np.array(own) for view, own in positions.items()},
            categorical={positions[view][at] for view in views for at in coded.get(view, ())},
            present=present,
        )

    def _headings(self, view: str) -> dict[tuple[str, int], str]:
        """A view's headings, or "", by their place. Views of one table may share places."""
        views, file = self.training.views, self.files.get(view)
        at = views.position(view)
        places = file.views[view].tolist() if file else list(range(views.widths[at]))
        headings = [name.removesuffix(CATEGORICAL) for name in views.columns[at] or ()]
        if not headings or headings == [f"column {place}" for place in places]:
            headings = [file.names[place] if file and file.names else "" for place in places]
        owner = "" if self.is_one_table else view
        return {(owner, place): name for place, name in zip(places, headings, strict=True)}
