"""Opening the files that the `file` data set's parameters name."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mvbench import InputError, ParameterError, suggest
from mvbench.io import locate
from mvbench_datasets.user import arrays
from mvbench_datasets.user.formats.opening import (
    Files,
    holds_arrays,
    is_plain,
    open_lines,
    open_source,
)
from mvbench_datasets.user.formats.r_tables import open_r_table
from mvbench_datasets.user.formats.source import MatrixSource, Source
from mvbench_datasets.user.keys import as_entry
from mvbench_datasets.user.tables.kinds import content_columns

ONLY_VIEW = "features"
HOW_TO_OPEN = ("sheet", "header", "variable", "encoding", "orientation", "lines")


def open_view(entry: Mapping[str, Any], files: Files, allow_empty: bool = False) -> Source:
    """The file `path` of a view's entry, opened as its other keys say."""
    path = files.find(entry["path"])
    if entry["lines"] and is_plain(path):
        return open_lines(path, entry.get("encoding"), entry.get("header"))
    return open_source(
        path,
        **{key: entry.get(key) for key in ("sheet", "header", "variable", "encoding")},
        transposed=entry.get("orientation") == "columns",
        allow_empty=allow_empty,
    )


class Inputs:
    """The open files. `sources` hold the views, and `side` the labels, ids, groups or folds."""

    def __init__(self, given: Mapping[str, Any], files: Files) -> None:
        self.given, self.files = given, files
        paths = {ONLY_VIEW: given["path"]} if "path" in given else given["views"]
        self.entries = {name: as_entry(each) for name, each in paths.items()}
        # For each file, the selection of columns of each view that it holds.
        self.selections = {name: {name: each.get("columns")} for name, each in self.entries.items()}
        if "path" in given and "views" in given:
            self.selections = {ONLY_VIEW: given["views"]}
        self.file_of = {view: name for name, views in self.selections.items() for view in views}
        self.kinds = dict.fromkeys(self.file_of, "features") | self.by_view("kinds")
        self.sources = {name: self._open_view(name) for name in self.entries}
        self.side = {
            key: self._open_vector(as_entry(given[key]))
            for key in ("labels", "id", "groups", "folds")
            if key in self.given and (key == "labels" or self._names_file(key))
        }
        self._fill_blank_rows()
        self._transpose_views()
        for source, columns in self.listed("ignore", self.side.values()).items():
            source.taken |= dict.fromkeys(columns, "ignore")
        self._mark_content()

    def by_view(self, key: str) -> dict[str, Any]:
        """A parameter that has one value for all views, or one for each of some by name."""
        value = self.given.get(key, {})
        if not isinstance(value, Mapping):
            return dict.fromkeys(self.file_of, value)
        if unknown := [view for view in value if view not in self.file_of]:
            raise ParameterError(
                key, f"{key}: no view named '{unknown[0]}'. {suggest(unknown[0], self.file_of)}"
            )
        return dict(value)

    def _open_view(self, name: str, transposed: bool = False) -> Source:
        entry = {**self.given, **self.entries[name]}
        if isinstance(entry["path"], Source):  # A DataFrame or new rows, which are open already.
            self.entries[name]["lines"] = False
            return entry["path"]
        has_columns = "id" in entry and not locate(str(entry["id"])).is_file()
        has_columns |= "columns" in entry or ("path" in self.given and "labels" not in entry)
        is_text = self.selections[name] == {name: None} and self.kinds[name] == "text"
        is_lines = entry.get("lines", is_text and not has_columns)
        self.entries[name]["lines"] = is_lines and is_plain(locate(entry["path"]))
        if transposed:
            self.entries[name]["orientation"] = "columns"
        return open_view(entry | self.entries[name], self.files)

    def _open_vector(self, entry: Mapping[str, Any]) -> Source:
        """A file with a value for each row."""
        if isinstance(entry["path"], Source):
            return entry["path"]
        path, rows = self.files.find(entry["path"]), len(next(iter(self.sources.values())))
        transposed = entry.get("orientation") == "columns"
        if (r_table := open_r_table(path, entry.get("variable"), transposed)) is not None:
            return r_table
        if holds_arrays(path):
            values, there = arrays.as_label_vector(arrays.read_array(path, entry.get("variable")))
            levels, codes = np.unique(values.astype(str), return_inverse=True)
            column = np.where(there, codes, np.nan)[:, None]
            return MatrixSource(path.name, column, levels={0: levels.tolist()})
        encoding, header = entry.get("encoding", self.given.get("encoding")), entry.get("header")
        read = partial(open_source, path, sheet=entry.get("sheet"), encoding=encoding)
        if transposed:
            return read(header=header, transposed=True)
        bare = read(header=False)
        if len(bare) == bare.width == 1 < rows:
            raise InputError(
                f"{bare.name} is empty below '{bare.text(0)[0]}'. Give it a value for each of the "
                f"{rows:,} rows."
            )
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
        if isinstance(value, Source):
            return True
        if isinstance(value, int) or any(each.has(str(value)) for each in self.sources.values()):
            return False
        return isinstance(value, Path) or locate(value).is_file()

    def _fill_blank_rows(self) -> None:
        """In a view's file that is too short, an empty row is an absent view or an empty text."""
        if "id" in self.given and "id" not in self.side:
            return
        rows = max(map(len, [*self.side.values(), *self.sources.values()]))
        for name, source in self.sources.items():
            if self.given.get("missing_views") or self.kinds.get(name) == "text":
                source.fill_blank_rows(rows)

    def _transpose_views(self) -> None:
        """Transpose the files whose columns, and not whose rows, are as many as the labels."""
        labels = self.side.get("labels")
        if labels is None or "orientation" in self.given or "id" in self.given:
            return
        for name, source in self.sources.items():
            fits = len(source) != len(labels) == source.width and not source.names
            has_features = self.kinds.get(name, "features") == "features"
            if fits and has_features and "orientation" not in self.entries[name]:
                self.sources[name] = self._open_view(name, transposed=True)
                self.sources[name].notes.append("It has an example in each column.")

    def listed(self, key: str, others: Iterable[Source] = ()) -> dict[Source, set[int]]:
        """The columns that `ignore` or `categorical` lists, in each file."""
        sources = [*self.sources.values(), *others]
        found: dict[Source, set[int]] = {each: set() for each in sources}
        value = self.given.get(key, [])
        for view, selection in value.items() if isinstance(value, Mapping) else [(None, value)]:
            if view is not None and view not in self.sources:
                raise ParameterError(key, f"{key}: '{view}' is not among the views' files.")
            for selector in [selection] if isinstance(selection, str | int) else selection:
                if key == "ignore" and any(selector in each.annotations for each in sources):
                    continue
                if view:
                    among = [self.sources[view]]
                else:  # A position counts in the views' files alone.
                    among = sources if isinstance(selector, str) else [*self.sources.values()]
                for source in [each for each in among if each.has(selector)] or among[:1]:
                    found[source].update(source.select(selector, key)[0].tolist())
        return found

    def _mark_content(self) -> None:
        for view, name in self.file_of.items():
            if self.kinds[view] != "features":
                source, selection = self.sources[name], self.selections[name][view]
                columns = np.arange(source.width)
                columns = columns if selection is None else source.select(selection, "views")[0]
                source.content.update(content_columns(source, self.kinds[view], columns))
