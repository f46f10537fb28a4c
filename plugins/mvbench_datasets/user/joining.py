"""Joining one table, or a file for each view, with its labels and what else is known of rows."""

import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mvbench import InputError, ParameterError, Views
from mvbench.io import locate
from mvbench_datasets.user import arrays
from mvbench_datasets.user.categories import Categories
from mvbench_datasets.user.edges import read_edges
from mvbench_datasets.user.features import Features, as_ranges, text_remedy
from mvbench_datasets.user.formats.opening import Files, holds_arrays, open_source
from mvbench_datasets.user.formats.source import MatrixSource, Source
from mvbench_datasets.user.matching import (
    Identifiers,
    check_positions,
    counts_rows,
    evident_identifier,
)
from mvbench_datasets.user.roles import find_label, identifier_kind, names_subjects

ONLY_VIEW = "features"
_REPEATED_SHARE = 0.05  # Fewer repeats than this are slips, and move no score much.


class Join:
    """One reading of the `file` data set's parameters, of which `given` has those that are set."""

    def __init__(self, given: Mapping[str, Any], files: Files) -> None:
        self.given, self.files = given, files
        self.reading = dict(given)
        self.notes: list[str] = []
        self.gaps: dict[str, str] = {}
        self.orders: dict[Source, np.ndarray] = {}
        self.ids: Identifiers | None = None
        self.entries = {
            name: dict(entry) if isinstance(entry, Mapping) else {"path": entry}
            for name, entry in (
                {ONLY_VIEW: given["path"]} if "path" in given else given["views"]
            ).items()
        }
        self.sources = {name: self._open_view(entry) for name, entry in self.entries.items()}
        self.first = next(iter(self.sources.values()))

    def bundle(self) -> arrays.Bundle:
        """All rows, labelled or not."""
        side = {
            key: self._open_vector(self.given[key])
            for key in ("labels", "id", "groups", "folds")
            if key in self.given and (key == "labels" or self._names_file(key))
        }
        self._transpose_views(side.get("labels"))
        for source, columns in self._listed("ignore", [*side.values()]).items():
            source.taken |= dict.fromkeys(columns, "ignore")
        self._match(side)
        places = {key: self._column(key, side) for key in ("groups", "folds") if key in self.given}
        labels = self._labels(side.get("labels"))
        sharing = {key: self._shared(key, *place, labels.present) for key, place in places.items()}
        edges = self._edges()
        ungrouped = "" if "groups" in self.given else self._ungrouped(labels.present)
        views = self._views(labels.codes, edges)
        for source in self.orders:
            prefix = f"{source.name}: " * (len(self.orders) > 1)
            self.notes += [prefix + note for note in source.notes]
        return arrays.Bundle(
            views=views,
            labels=labels.values[labels.codes],
            labeled=labels.present,
            ids=np.array(self.ids.texts) if self.ids else None,
            groups=sharing.get("groups"),
            folds=sharing.get("folds"),
            notes=tuple(self.notes),
            reading=self.reading,
            part=self._part(side.get("labels")),
            ungrouped=ungrouped,
        )

    def _open_view(self, entry: Mapping[str, Any], transposed: bool = False) -> Source:
        return open_source(
            self.files.find(entry["path"]),
            sheet=entry.get("sheet", self.given.get("sheet")),
            header=entry.get("header", self.given.get("header")),
            variable=entry.get("variable"),
            encoding=entry.get("encoding", self.given.get("encoding")),
            transposed=transposed or self.given.get("orientation") == "columns",
        )

    def _open_vector(self, entry: Any) -> Source:
        """A file with a value for each row."""
        entry = entry if isinstance(entry, Mapping) else {"path": entry}
        path, rows = self.files.find(entry["path"]), len(self.first)
        if holds_arrays(path):
            values, there = arrays.as_label_vector(arrays.read_array(path, entry.get("variable")))
            levels, codes = np.unique(values.astype(str), return_inverse=True)
            column = np.where(there, codes, np.nan)[:, None]
            return MatrixSource(path.name, column, levels={0: levels.tolist()})
        encoding, header = entry.get("encoding", self.given.get("encoding")), entry.get("header")
        read = partial(open_source, path, sheet=entry.get("sheet"), encoding=encoding)
        bare = read(header=False)
        if len(bare) == 1:
            return read(header=False, transposed=True)
        # A list of words does not show whether the first is a heading, but its length does.
        if header is None and bare.width == 1 and len(bare) in (rows, rows + 1):
            cells = bare.text(0)
            if bare.numbers(0)[1].all() and not (cells[1:] == cells[0]).any():
                header = True if len(bare) > rows else None
        return read(header=header)

    def _names_file(self, key: str) -> bool:
        value = self.given[key]
        if isinstance(value, int) or any(each.has(str(value)) for each in self.sources.values()):
            return False
        return isinstance(value, Path) or locate(value).is_file()

    def _transpose_views(self, labels: Source | None) -> None:
        """Transpose the files whose columns, and not whose rows, are as many as the labels."""
        if labels is None or "orientation" in self.given or "id" in self.given:
            return
        for name, source in self.sources.items():
            if len(source) != len(labels) == source.width and not source.names:
                self.sources[name] = self._open_view(self.entries[name], transposed=True)
                self.sources[name].notes.append("It has an example in each column.")
        self.first = next(iter(self.sources.values()))

    def _listed(self, key: str, others: list[Source]) -> dict[Source, set[int]]:
        """The columns that `ignore` or `categorical` lists, in each file."""
        sources = [*self.sources.values(), *others]
        found: dict[Source, set[int]] = {each: set() for each in sources}
        value = self.given.get(key, [])
        for view, selection in value.items() if isinstance(value, Mapping) else [(None, value)]:
            if view is not None and view not in self.sources:
                raise ParameterError(key, f"{key}: '{view}' is not among the views' files.")
            for selector in _as_list(selection):
                among = [self.sources[view]] if view else sources
                among = among if isinstance(selector, str) or view else [*self.sources.values()]
                for source in [each for each in among if each.has(selector)] or among[:1]:
                    found[source].update(source.select(selector, key)[0].tolist())
        return found

    def _match(self, side: Mapping[str, Source]) -> None:
        views = list(self.sources.values())
        by_position = [*views, *side.values()]
        if "id" in side:
            self.ids = Identifiers(side["id"], side["id"].width - 1)
            side["id"].taken[self.ids.column] = "id"
        elif "id" in self.given:
            key = self.given["id"]
            self.ids = Identifiers(self.first, self.first.claim(key, "id"))
            by_position = [self.first]
            for source in [*views[1:], *side.values()]:
                if source.width == 1 and len(views) == 1:
                    by_position.append(source)
                    continue
                own = Identifiers(source, source.claim(key, "id"))
                self.orders[source] = self.ids.order_of(own, self.notes, view=source in views)
        if len(by_position) > 1:
            check_positions(by_position)
        self.orders = {each: np.arange(len(each)) for each in by_position} | self.orders

    def _column(self, key: str, side: Mapping[str, Source]) -> tuple[Source, int]:
        """Where `label`, `groups` or `folds` is. Its namesakes are no features either."""
        if source := side.get(key):
            free = source.free()
            free = [at for at in free if not identifier_kind(source, at)] or free[-1:]
            if len(free) != 1:
                raise ParameterError(key, f"{source.name} must have one column of {key}.")
            return source, free[0]
        selector = self.given[key]
        among = [*self.sources.values()]
        if "labels" in side:
            among = [side["labels"]] if key == "label" else [side["labels"], *among]
        holders = [each for each in among if isinstance(selector, str) and each.has(selector)]
        claimed = [(each, each.claim(selector, key)) for each in holders or among[:1]]
        return claimed[0]

    def _cells(self, source: Source, column: int) -> np.ndarray:
        order = self.orders[source]
        return np.where(order >= 0, source.text(column)[order], "")

    def _labels(self, own: Source | None) -> Categories:
        source = own or self.first
        if "label" in self.given:
            source, column = self._column("label", {"labels": own} if own else {})
            reason = ""
        elif own is None and "path" not in self.given and source.label is None:
            raise ParameterError(
                "labels", "name the labels' file with 'labels', or their column with 'label'."
            )
        else:
            column, reason = find_label(source)
            self.reading["label"] = source.key(column)
        source.taken[column] = "label"
        for each in self.sources.values():
            if each.label is not None and not each.names:
                each.taken[each.label] = "label"
        labels = Categories.of(self._cells(source, column))
        labels.check_classes(f"{source.name}, {source.title(column)}")
        if reason and source.width > 1:
            source.notes.append(f"The label is {source.title(column)}: {reason}.")
        source.notes += [
            f"The labels {', '.join(map(repr, spellings))} are one class."
            for spellings in labels.merged[:20]
        ]
        return labels

    def _shared(self, key: str, source: Source, column: int, needed: np.ndarray) -> np.ndarray:
        """The groups or the folds."""
        found = Categories.of(self._cells(source, column))
        if (lacking := needed & ~found.present).any():
            row = self.orders[source][lacking.argmax()]
            place = source.place(row, column) if row >= 0 else source.name
            raise InputError(f"{place}: '{key}' needs a value for every labelled row.")
        if found.present.all():
            return np.asarray(found.values[found.codes])
        # An unlabelled row without a value gets one that no other row has.
        none = "" if found.values.dtype.kind == "U" else found.values.max() + 1
        return np.asarray(np.append(found.values, none)[found.codes])

    def _ungrouped(self, labeled: np.ndarray) -> str:
        """If an identifier repeats, propose it for `groups`, and say why."""
        categorical = self._listed("categorical", [])
        for source in self.orders:
            unused = [at for at in source.free() if at not in categorical.get(source, ())]
            for column in filter(partial(names_subjects, source), unused):
                codes = Categories.of(self._cells(source, column)).codes[labeled]
                rows, distinct = int((codes >= 0).sum()), len(np.unique(codes[codes >= 0]))
                if distinct > 1 and rows - distinct >= _REPEATED_SHARE * len(codes):
                    key = self.reading["groups"] = source.key(column)
                    written = json.dumps(key, ensure_ascii=False)
                    return (
                        f"{source.title(column)} has {distinct:,} values in {rows:,} rows, so one "
                        "subject's rows can stand in both training and test, and a learner can "
                        f"score by recognising it. Add to 'params': groups: {written}. If the rows "
                        f"are independent, add instead: ignore: [{written}]."
                    )
        return ""

    def _part(self, labels: Source | None) -> str:
        """The sheet that the labels are on, or their variable."""
        entry = self.given.get("labels")
        variable = entry.get("variable", "") if isinstance(entry, Mapping) else ""
        return variable or (labels or self.first).name.partition(", sheet ")[2]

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
        return read_edges(path, self.given.get("encoding"), len(self.first), self.ids, self.notes)

    def _views(self, codes: np.ndarray, edges: np.ndarray | None) -> Views:
        categorical = self._listed("categorical", [])
        parts = {}
        for name, source in self.sources.items():
            parts[name] = Features(source, self.orders[source], categorical[source])
            chosen = self.given.get("views") if "path" in self.given else None
            parts[name].choose(chosen or {name: self.entries[name].get("columns")}, codes)
        self._refuse_text(parts)
        if "views" not in self.given:
            columns = parts[ONLY_VIEW].views[ONLY_VIEW]
            self.reading["views"] = {ONLY_VIEW: as_ranges(columns)}
            self.first.notes.append(f"The view '{ONLY_VIEW}' has {len(columns):,} columns.")
        matrices, names = {}, []
        for part in parts.values():
            for view in part.views:
                matrices[view], columns_named, gap = part.build(view)
                names.append(columns_named)
                self.gaps |= {view: gap} if gap else {}
        return Views(matrices, edges=edges, columns=names)

    def _refuse_text(self, parts: Mapping[str, Features]) -> None:
        text = {name: columns for name, part in parts.items() if (columns := part.text_columns())}
        if not text:
            return
        remedies = []
        for key in ("ignore", "categorical"):
            listed = self._listed(key, [each for each in self.orders if each.taken])
            value = {
                name: [source.key(at) for at in sorted(both)]
                for name, source in self.sources.items()
                if (both := listed[source] | set(text.get(name, ())))
            }
            remedies.append(value[ONLY_VIEW] if "path" in self.given else value)
        name, columns = next(iter(text.items()))
        raise InputError(f"{parts[name].text_problem(columns[0])}\n{text_remedy(*remedies)}")


def _as_list(selection: Any) -> list[Any]:
    return [selection] if isinstance(selection, str | int) else list(selection)
