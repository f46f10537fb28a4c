"""Joining one table, or a file for each view, with its labels and what else is known of rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from mvbench import InputError, ParameterError, Views
from mvbench_datasets.user import arrays
from mvbench_datasets.user.categories import Categories, as_code, as_declared
from mvbench_datasets.user.formats.opening import Files, read_names
from mvbench_datasets.user.formats.source import Source
from mvbench_datasets.user.gaps import ONE_HOT, settle_gaps
from mvbench_datasets.user.keys import as_entry
from mvbench_datasets.user.tables.edges import read_edges
from mvbench_datasets.user.tables.features import Features, View, as_ranges
from mvbench_datasets.user.tables.inputs import HOW_TO_OPEN, ONLY_VIEW, Inputs
from mvbench_datasets.user.tables.matching import (
    Identifiers,
    check_positions,
    counts_rows,
    evident_identifier,
    match_by_id,
)
from mvbench_datasets.user.tables.presence import claim_indicators, marked_absent
from mvbench_datasets.user.tables.roles import (
    find_label,
    find_target,
    headed_as_labels,
    identifier_kind,
)
from mvbench_datasets.user.tables.subjects import repeated_subjects
from mvbench_datasets.user.targets import check_numbers, is_continuous, may_lack_labels


@dataclass(frozen=True)
class FileLayout:
    """How a file of views was opened, and the positions of its columns by their use."""

    names: tuple[str, ...]
    width: int
    views: Mapping[str, np.ndarray]
    categorical: set[int]
    present: Mapping[str, int]
    how: dict[str, Any] = field(default_factory=dict)
    from_zero: bool | None = None
    label: int | None = None
    id: int | None = None


class Join:
    """One reading of the `file` data set's parameters, of which `given` has those that are set."""

    def __init__(self, given: Mapping[str, Any], files: Files) -> None:
        self.given, self.files = given, files
        self.reading = dict(given)
        self.notes: list[str] = []
        self.orders: dict[Source, np.ndarray] = {}
        self.ids: Identifiers | None = None
        self.parts: dict[str, Features] = {}
        self.indicators: dict[str, tuple[Source, int]] = {}
        self.inputs = Inputs(given, files)
        self.sources, self.side = self.inputs.sources, self.inputs.side
        self.first = next(iter(self.sources.values()))

    def bundle(self) -> arrays.Bundle:
        """All rows, labelled or not."""
        self._match()
        absent = self._marked_absent()
        places = {key: self._columns(key) for key in ("groups", "folds") if key in self.given}
        labels, codes = self._labels()
        sharing = {key: self._shared(key, place, codes >= 0) for key, place in places.items()}
        edges = self._edges()
        ungrouped = "" if "groups" in self.given else self._ungrouped(codes)
        views = self._views(codes, absent)
        for source in self.orders:
            prefix = f"{source.name}: " if len(self.orders) > 1 else ""
            self.notes += [prefix + note for note in source.notes]
        bundle = arrays.Bundle(
            views=self._joined(views, edges),
            labels=labels,
            labeled=codes >= 0,
            has_labels=self.reading.get("label") is not False,
            ids=np.array(self.ids.texts) if self.ids else None,
            groups=sharing.get("groups"),
            folds=sharing.get("folds"),
            notes=tuple(self.notes),
            reading=self.reading,
            part=self._part(),
            ungrouped=ungrouped,
            categories={name: view.categories for name, view in views.items() if view.categories},
        )
        locators = [view.locate for view in views.values()]
        return settle_gaps(bundle, locators, self.given, self.first.syntax)

    def layout(self, name: str) -> FileLayout:
        """What `bundle` has settled about one of the views' files."""
        source, part = self.sources[name], self.parts[name]
        entry = {**self.given, **self.inputs.entries[name], "header": bool(source.names)}
        roles = {role: at for at, role in source.taken.items()}
        return FileLayout(
            how={key: entry[key] for key in HOW_TO_OPEN if key in entry},
            names=source.names,
            width=source.width,
            from_zero=source.from_zero,
            views=part.views,
            categorical=part.categorical,
            present={view: at for view, (each, at) in self.indicators.items() if each is source},
            label=roles.get("label"),
            id=roles.get("id") if self.ids else evident_identifier(source),
        )

    def _match(self) -> None:
        views, side = list(self.sources.values()), self.side
        by_position = [*views, *side.values()]
        if "id" in side:
            self.ids = Identifiers(side["id"], side["id"].width - 1)
            side["id"].taken[self.ids.column] = "id"
        elif "id" in self.given:
            lists = [each for each in side.values() if each.width == 1 and len(views) == 1]
            others = [each for each in side.values() if each not in lists]
            union = bool(self.given.get("missing_views"))
            self.ids, self.orders = match_by_id(views, others, self.given["id"], union, self.notes)
            by_position = [self.first, *lists]
        if len(by_position) > 1:
            check_positions(by_position)
        self.orders = {each: np.arange(len(each)) for each in by_position} | self.orders

    def _marked_absent(self) -> dict[str, np.ndarray]:
        """For the views that `present` has a column for, a mask of the rows that lack them."""
        if "present" not in self.given:
            return {}
        self.inputs.by_view("present")  # Raises if it names an unknown view.
        views = {view: self.sources[name] for view, name in self.inputs.file_of.items()}
        self.indicators = claim_indicators(self.given["present"], views, self.side.get("labels"))
        return {
            view: marked_absent(source, at, self.orders[source])
            for view, (source, at) in self.indicators.items()
        }

    def _columns(self, key: str) -> list[tuple[Source, int]]:
        """The column of `label`, `groups` or `folds`, and then those of its name in other files."""
        if source := self.side.get(key):
            free = source.free()
            free = [at for at in free if not identifier_kind(source, at)] or free[-1:]
            if len(free) != 1:
                raise ParameterError(key, f"{source.name} must have one column of {key}.")
            return [(source, free[0])]
        selector = self.given[key]
        among = [*self.sources.values()]
        if (labels := self.side.get("labels")) is not None:
            among = [labels] if key == "label" else [labels, *among]
        holders = [each for each in among if isinstance(selector, str) and each.has(selector)]
        return [(each, each.claim(selector, key)) for each in holders or among[:1]]

    def _categories(
        self, places: list[tuple[Source, int]], read: Callable[[np.ndarray], Categories]
    ) -> Categories:
        """A column's values. For a row that its file lacks, they come from the next place."""
        lacking = [self.orders[source] < 0 for source, _ in places]
        cells = [source.cells(column, self.orders[source]) for source, column in places]
        first = np.array(cells)[np.argmin(lacking, axis=0), np.arange(len(cells[0]))]
        source, column = places[0]
        return Categories.of(first, as_declared) if column in source.declared else read(first)

    def _labels(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's label, and its class's code or -1. Amounts, or none, count as one class."""
        places, reason = self._label_columns()
        for each in self.sources.values():
            if each.label is not None and not each.names:
                each.taken[each.label] = "label"
        if not places:
            self.reading["label"] = False
            one_class = np.zeros(len(self.orders[self.first]), int)
            return one_class, one_class
        for source, column in places:
            source.taken[column] = "label"
        source, column = places[0]
        self.reading.setdefault("label", source.key(column))
        if reason and source.width > 1:
            source.notes.append(f"The label is {source.title(column)}: {reason}.")
        return self._numbers(places) if is_continuous(self.given) else self._classes(places)

    def _label_columns(self) -> tuple[list[tuple[Source, int]], str]:
        """As `_columns`, and the reason to think so if no key names the label."""
        if self.given.get("label") is False:
            for source, at in self._headed_as_labels():
                source.taken[at] = "label"
                source.notes.append(
                    f"Left out {source.title(at)}: it is a label, by its heading. To keep it, "
                    "name it in 'views'."
                )
            return [], ""
        if "label" in self.given:
            return self._columns("label"), ""
        source = self.side.get("labels") or self.first
        if "labels" not in self.given and may_lack_labels(self.given):
            return self._evident_label()
        if "labels" not in self.given and "path" not in self.given and source.label is None:
            raise ParameterError(
                "labels", "name the labels' file with 'labels', or their column with 'label'."
            )
        column, reason = (find_target if is_continuous(self.given) else find_label)(source)
        return [(source, column)], reason

    def _evident_label(self) -> tuple[list[tuple[Source, int]], str]:
        """As `_label_columns`, where the data may well have no labels."""
        first, places = self.first, self._headed_as_labels()
        # svmlight has a place for labels, which data without any leaves empty or fills with zeros.
        fixed = None if first.names else first.label
        if fixed is not None and len(first.categories(fixed).values) > 1:
            return [(first, fixed)], "the format keeps it there"
        if len({source.heading(at) for source, at in places}) > 1:
            shown = ", ".join(repr(source.key(at)) for source, at in places)
            raise InputError(f"several columns could be the label: {shown}. Name it with 'label'.")
        if not places:
            self.notes.append(
                "The data has no labels, since no column is headed as one. To score the clusters "
                "against a column, and keep it out of the views, name it with 'label'."
            )
        return places, "its heading says so"

    def _headed_as_labels(self) -> list[tuple[Source, int]]:
        """Such columns in the views' files, but for those that `views` names one by one."""
        places = []
        for name, source in self.sources.items():
            features = set(source.content)
            for selection in self.inputs.selections[name].values():
                if selection is not None:
                    features |= source.select(selection, "views")[1]
            places += [(source, at) for at in headed_as_labels(source) if at not in features]
        return places

    def _numbers(self, places: list[tuple[Source, int]]) -> tuple[np.ndarray, np.ndarray]:
        """For a row that the first file lacks, the target comes from the next place."""
        targets = np.full(len(self.orders[self.first]), np.nan)
        for source, column in reversed(places):
            values, is_text = source.numbers(column)
            place = partial(source.place, column=column)
            check_numbers(values, source.text(column), is_text, place)
            targets = np.where(self.orders[source] >= 0, values[self.orders[source]], targets)
        return targets, np.where(np.isnan(targets), -1, 0)

    def _classes(self, places: list[tuple[Source, int]]) -> tuple[np.ndarray, np.ndarray]:
        (source, column), labels = places[0], self._categories(places, Categories.of_labels)
        labels.check_classes(f"{source.name}, {source.title(column)}", may_lack_labels(self.given))
        if (slip := labels.misspelt()) and "encoding" not in self.given:
            place = source.place(self.orders[source][slip[0]], column)
            raise InputError(
                f"{place}: '{labels.values[labels.codes[slip[0]]]}' looks like a damaged "
                f"'{slip[1]}', as when a file mixes encodings. Correct it, and save the file as "
                "UTF-8. If they are two classes, name the file's 'encoding'."
            )
        source.notes += labels.notes_on_classes()
        return labels.values[labels.codes], labels.codes

    def _shared(self, key: str, places: list[tuple[Source, int]], needed: np.ndarray) -> np.ndarray:
        """The groups or the folds."""
        found = self._categories(places, partial(Categories.of, spelling=as_code))
        source, column = places[0]
        if (lacking := needed & ~found.present).any():
            row = self.orders[source][lacking.argmax()]
            place = source.place(row, column) if row >= 0 else source.name
            raise InputError(f"{place}: '{key}' needs a value for every labelled row.")
        return found.per_row()

    def _ungrouped(self, codes: np.ndarray) -> str:
        """If a subject repeats, propose its column for `groups`, and say why."""
        categorical = self.inputs.listed("categorical")
        for source, order in self.orders.items():
            unused = [at for at in source.free() if at not in categorical.get(source, ())]
            if repeated := repeated_subjects(source, unused, order, codes):
                self.reading["groups"] = repeated.key
                return repeated.warning
        return ""

    def _part(self) -> str:
        """The sheet that the labels are on, or their variable."""
        sheet = (self.side.get("labels") or self.first).name.partition(", sheet ")[2]
        return as_entry(self.given.get("labels")).get("variable") or sheet

    def _edges(self) -> np.ndarray | None:
        if "edges" not in self.given:
            return None
        column = None if self.ids else evident_identifier(self.first)
        if column is not None and not counts_rows(self.first, column, 0):
            key = repr(self.first.key(column))
            raise ParameterError(
                "edges",
                f"the edges may pair row positions, or the ids in {self.first.title(column)}. "
                f"For ids, set id: {key}. For positions, set ignore: [{key}].",
            )
        path = self.files.find(self.given["edges"])
        rows = len(self.orders[self.first])
        return read_edges(path, self.given.get("encoding"), rows, self.ids, self.notes)

    def _views(self, codes: np.ndarray, absent: Mapping[str, np.ndarray]) -> dict[str, View]:
        for name, source in self.sources.items():
            orders = {
                view: np.where(absent.get(view, False), -1, self.orders[source])
                for view in self.inputs.selections[name]
            }
            self.parts[name] = self._features(name, orders, codes)
        self._refuse_text()
        if "views" not in self.given:
            columns = np.sort(self.parts[ONLY_VIEW].views[ONLY_VIEW])
            self.reading["views"] = {ONLY_VIEW: as_ranges(columns)}
            self.first.notes.append(f"The view '{ONLY_VIEW}' has {len(columns):,} columns.")
        listed = {
            view: read_names(self.files.find(path), self.given.get("encoding"), self.notes)
            for view, path in self.inputs.by_view("feature_names").items()
        }
        return {
            view: self.parts[name].build(view, listed.get(view))
            for view, name in self.inputs.file_of.items()
        }

    def _features(self, name: str, orders: Mapping[str, np.ndarray], codes: np.ndarray) -> Features:
        source = self.sources[name]
        categorical = self.inputs.listed("categorical")[source]
        part = Features(source, orders, self.inputs.kinds, categorical)
        part.choose(self.inputs.selections[name], codes)
        # Added only now: unlike the key, a column's type does not keep a copy of the label.
        part.categorical |= source.categorical
        return part

    def _joined(self, views: Mapping[str, View], edges: np.ndarray | None) -> Views:
        present = np.column_stack([view.present for view in views.values()])
        if len(empty := np.flatnonzero(~present.any(axis=1))):
            row = empty[0]
            if self.ids:
                place = f"id '{self.ids.texts[row]}'"
            else:
                place = f"{self.first.name}, row {self.first.lines[row]}"
            raise InputError(
                f"{place}: every view is absent ({len(empty):,} such in all). Remove such rows."
            )
        return Views(
            {name: view.values for name, view in views.items()},
            edges=edges,
            columns=[view.names for view in views.values()],
            kinds=self.inputs.kinds,
            present=None if present.all() else present,
        )

    def _refuse_text(self) -> None:
        text = {name: cells for name, part in self.parts.items() if (cells := part.text_cells())}
        if not text:
            return

        syntax = self.first.syntax

        def with_text_columns(key: str) -> str:
            listed = self.inputs.listed(key, [each for each in self.orders if each.taken])
            value = {
                name: [source.key(at) for at in sorted(both)]
                for name, source in self.sources.items()
                if (both := listed[source] | set(text.get(name, ())))
            }
            return syntax.advice(key, value[ONLY_VIEW] if "path" in self.given else value)

        name, cells = next(iter(text.items()))
        part = self.parts[name]
        all_text = (view for view, columns in part.views.items() if set(columns) <= cells.keys())
        raise InputError(
            f"{part.text_problem(cells)}\n"
            f"To leave text columns out, {with_text_columns('ignore')}\n"
            f"To encode them, {with_text_columns('categorical')}\n"
            f"and beside 'params': views: [{ONE_HOT}]\n"
            "To read documents, give their columns a view of their own, and "
            f"{syntax.advice('kinds', {next(all_text, 'VIEW'): 'text'})}"
        )
