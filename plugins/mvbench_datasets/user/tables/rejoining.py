"""Joining tables of new rows, whose columns are those that a training file settled."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from mvbench import InputError
from mvbench.io import first_few, folded, match_names
from mvbench_datasets.user.categories import canonical, is_numbering
from mvbench_datasets.user.formats.opening import Files
from mvbench_datasets.user.formats.source import MatrixSource, Source
from mvbench_datasets.user.tables.features import Features
from mvbench_datasets.user.tables.joining import FileLayout, Join
from mvbench_datasets.user.tables.matching import evident_identifier
from mvbench_datasets.user.tables.presence import marked_absent


class Rejoin(Join):
    """A join of new rows. There may be only one, so it guesses nothing and reads no labels.

    `own` has the keys that the user set, and `selections` the columns that they gave a view.
    """

    def __init__(
        self,
        given: dict[str, Any],
        layouts: Mapping[str, FileLayout],
        classes: Iterable[Any],
        own: Mapping[str, Any],
        selections: Mapping[str, Any],
    ) -> None:
        super().__init__(given, Files())
        self.layouts, self.own = layouts, own
        self.classes = {canonical(str(each)) for each in classes}
        self.warnings: list[str] = []
        self.places: dict[str, np.ndarray] = {}
        for name, layout in layouts.items():
            if name in self.sources:
                self._match_columns(
                    name, {v: selections[v] for v in layout.views if v in selections}
                )
        name, self.first = next(iter(self.sources.items()))
        key, at = given.get("id"), layouts[name].id
        self.id_column = -1 if at is None else int(self.places[name][at])
        if "id" in own or key is None:
            return
        if len(self.sources) == 1 and "edges" not in given:
            del given["id"]  # Nothing is matched by it, so it may be absent or repeat.
        elif isinstance(key, int) and self.id_column >= 0:
            given["id"] = self.id_column

    def index(self) -> dict[str, np.ndarray]:
        """The rows' ids, or else their numbers in the file."""
        if self.ids:
            return {"id": np.array(self.ids.texts)}
        at = evident_identifier(self.first) if self.id_column < 0 else self.id_column
        if at is None:
            return {"row": self.first.lines}
        return {"id": np.array(self.first.cells(at, np.arange(len(self.first))).tolist())}

    def _warn(self, source: Source, note: str) -> None:
        self.warnings.append(f"{source.name}: {note}")

    def _match_columns(self, name: str, chosen: Mapping[str, Any]) -> None:
        source, layout = self.sources[name], self.layouts[name]
        self.warnings += [f"{source.name}: {note}" for note in source.notes]
        if blank := source.blank:
            self._warn(source, f"Empty rows left out: {len(blank):,}, from row {blank[0]} on.")
        if None not in (source.from_zero, layout.from_zero):
            source = self.sources[name] = self._widened(source, layout)
            self.places[name] = np.append(np.arange(source.width), -1)
        else:
            self.places[name] = self._positions(source, layout, chosen)
        features = np.concatenate([*layout.views.values()])
        self._require(name, features, "Add them, or if it has no headings, set header=false.")
        source.content.update(self.places[name][features].tolist())

    def _positions(
        self, source: Source, layout: FileLayout, chosen: Mapping[str, Any]
    ) -> np.ndarray:
        """For each of the training file's columns, its position in `source`, or -1."""
        if self.own.get("label") is not None:
            source.claim(self.own["label"], "label")
        kept = [at for at in range(source.width) if at not in source.taken]
        has_headings = bool(source.names) and not source.is_positional
        names = [source.names[at] for at in kept] if has_headings else []
        if names and layout.names and not (_are_numbered(names) and _are_numbered(layout.names)):
            places = np.array([*kept, -1])[_by_name(layout.names, names, layout.label)]
        elif len(chosen) < len(layout.views):
            places = self._by_position(source, layout, kept)
        else:
            places = np.full(layout.width, -1)
        for view, selection in chosen.items():
            columns, given = layout.views[view], source.select(selection, "views")[0]
            if len(given) != len(columns):
                raise InputError(
                    f"views: '{view}' has {len(given):,} columns of {source.name}, but had "
                    f"{len(columns):,} in training."
                )
            if set(given) != set(places[columns]) or not (names and layout.names):
                places[columns] = given
        return places

    def _by_position(self, source: Source, layout: FileLayout, kept: list[int]) -> np.ndarray:
        """As `_positions`. The file's width tells whether it has the label's column."""
        label, has_label_key = layout.label, "label" in self.own
        opening = f"{source.name} is matched to the training file by position"
        if len(kept) == layout.width and not (has_label_key and label is not None):
            if label is not None and not self._are_labels(source, kept[label]):
                raise InputError(
                    f"{opening}, but {source.title(kept[label])} does not hold its classes. If "
                    "there is an extra column, list it under 'ignore'. If these are the labels, "
                    f"set label={kept[label]}."
                )
            return np.array(kept)
        if label is None or len(kept) != layout.width - 1:
            optional = "" if label is None else ", of which only the label may be absent"
            raise InputError(
                f"{opening}, but has {len(kept):,} columns for its {layout.width:,}{optional}. "
                "List extra ones under 'ignore', and write NA in those that are empty."
            )
        for at in kept[max(label - 1, 0) : label + 1]:
            if not has_label_key and self._are_labels(source, at):
                raise InputError(
                    f"{opening}, and has one column fewer. {source.title(at).capitalize()} could "
                    "be the label, and a feature be absent or empty. If it is the label that is "
                    "absent, set label=null."
                )
        self._warn(source, f"Read by position, without the training file's label column, {label}.")
        return np.insert(kept, label, -1)

    def _are_labels(self, source: Source, column: int) -> bool:
        found = source.categories(column).values.tolist()
        return all(canonical(str(each)) in self.classes for each in found)

    def _widened(self, source: Source, layout: FileLayout) -> Source:
        """An svmlight file's features, under the indices that they have in the training file."""
        if source.from_zero and not layout.from_zero:
            raise InputError(
                f"{source.name} has the index 0, but the training file's indices start at 1. "
                "Number the features alike in both."
            )
        matrix = source.matrix(np.arange(source.width - 1), {})
        first = sparse.csr_array((len(source), int(layout.from_zero != source.from_zero)))
        matrix = sparse.hstack([first, matrix], format="csr")
        if matrix.shape[1] >= layout.width:
            self._warn(source, "Indices above the training file's highest were left out.")
        matrix.resize(len(source), layout.width - 1)
        return MatrixSource(source.name, matrix, source.lines)

    def _require(self, name: str, columns: np.ndarray, remedy: str) -> None:
        names = self.layouts[name].names
        if lacking := columns[self.places[name][columns] < 0].tolist():
            shown = first_few((repr(names[at] if names else at) for at in lacking), 8)
            raise InputError(
                f"{self.sources[name].name} lacks these columns of the training file, or repeats "
                f"their headings: {shown}. {remedy}"
            )

    def _marked_absent(self) -> dict[str, np.ndarray]:
        if "present" in self.own:
            return super()._marked_absent()
        absent, remedy = {}, "Name indicators with 'present', or for none, set present=null."
        if "present" in self.given and not any(each.present for each in self.layouts.values()):
            raise InputError(f"the training rows' 'present' was in their file of labels. {remedy}")
        for name, source in self.sources.items():
            for view, at in self.layouts[name].present.items():
                self._require(name, np.array([at]), remedy)
                absent[view] = marked_absent(source, self.places[name][at], self.orders[source])
        return absent

    def _ungrouped(self, codes: np.ndarray) -> str:
        return ""

    def _labels(self) -> tuple[np.ndarray, np.ndarray]:
        rows = len(self.orders[self.first])
        return np.zeros(rows), np.full(rows, -1)

    def _features(self, name: str, orders: Mapping[str, np.ndarray], codes: np.ndarray) -> Features:
        layout, places = self.layouts[name], self.places[name]
        views = {view: places[columns] for view, columns in layout.views.items()}
        categorical = set(places[list(layout.categorical)].tolist()) - {-1}
        return Features(self.sources[name], orders, self.inputs.kinds, categorical, views)

    def _refuse_text(self) -> None:
        for part in self.parts.values():
            if cells := part.text_cells():
                problem = part.text_problem(cells)
                if cells[min(cells)] == 0 and not part.source.names:
                    problem += " If the row holds headings, set header=true."
                raise InputError(problem)


def _are_numbered(names: Iterable[str]) -> bool:
    """Whether headings merely number the columns, and so shift when one is left out."""
    return is_numbering([name for name in names if name])


def _by_name(known: tuple[str, ...], names: list[str], label: int | None) -> np.ndarray:
    """Each known heading's position in `names`, or -1. Another spelling serves if it fits one."""
    places = np.arange(len(known))
    if list(known) == names:
        return places
    if label is not None and [*known[:label], *known[label + 1 :]] == names:
        return np.insert(places[:-1], label, -1)
    places[:] = -1
    for spelling in (folded, str):  # An exact match replaces a loose one.
        for at, position in enumerate(match_names(known, names, spelling).positions):
            if position >= 0 and spelling(known[at]):
                places[at] = position
    return places
