"""Reading new rows for a fitted model, as its training cohort was read."""

import warnings
from collections.abc import Callable, Mapping, Sized
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mvbench import InputError, Views, suggest
from mvbench.io import folded
from mvbench.parameters import check_parameters
from mvbench_datasets.user.arrays import Bundle
from mvbench_datasets.user.cohorts.new_frames import JOINED_BY, Frames, is_frame
from mvbench_datasets.user.cohorts.reading import Cohort, Reader
from mvbench_datasets.user.cohorts.stacking import Stack
from mvbench_datasets.user.cohorts.training_columns import TrainingColumns
from mvbench_datasets.user.formats.opening import Files
from mvbench_datasets.user.formats.source import Source
from mvbench_datasets.user.keys import as_entry, files_by_name, without_nulls
from mvbench_datasets.user.tables.inputs import HOW_TO_OPEN, ONLY_VIEW, open_view
from mvbench_datasets.user.tables.joining import FileLayout
from mvbench_datasets.user.tables.rejoining import Rejoin

_INHERITED = ("views", "id", "present", "missing_views", "orientation", "feature_names")
_KEYS = (*_INHERITED, "label", "ignore", "edges", "sheet", "header", "encoding")

Index = dict[str, np.ndarray]


class NewRowReader:
    """A data set's `reader`. It keeps the training cohort's layout and codes, and none of its rows.

    `loader` declares the keys' ranges. Saved models hold it, so it must keep its attributes.
    """

    def __init__(self, training: Cohort, loader: Callable[..., Any]) -> None:
        bundle, self.loader, self.layouts = training.bundle, loader, training.layouts
        self.has_path = "path" in bundle.reading
        self.keys = {key: bundle.reading[key] for key in _INHERITED if key in bundle.reading}
        if self.layouts:  # These name the training files, or else what the layouts hold.
            self.keys.pop("views", None)
            self.keys.pop("feature_names", None)
            if next(iter(self.layouts.values())).id is None:
                self.keys.pop("id", None)
        self.training = Bundle(
            views=bundle.views[:0].replace(edges=None),
            labels=np.unique(bundle.labels[bundle.labeled]),
            labeled=np.zeros(0, dtype=bool),
            categories=bundle.categories,
            dropped=bundle.dropped,
        )

    def __call__(self, path: Any, /, **own: Any) -> tuple[Views, Index, Any]:
        """The views, the column that names the rows, and the messages on missing values.

        `path` is a file or a DataFrame. Or it is None, and `views` has one for each view that the
        rows have.
        """
        if unknown := sorted(own.keys() - _KEYS):
            raise InputError(
                f"'{unknown[0]}' cannot be set for new rows. {suggest(unknown[0], _KEYS)}"
            )
        if own.get("label") is False:
            own["label"] = None  # Both say that the new rows have no labels.
        known, views = self.training.views, own.get("views")
        if kernels := known.of_kind("kernel"):
            raise InputError(
                f"view '{known.names[kernels[0]]}' is a kernel, which is not read for new rows. In "
                "Python, pass model.predict their similarities, with a column per labelled "
                "training row."
            )
        has_frames = isinstance(views, Mapping) and any(map(is_frame, views.values()))
        if has_frames and path is not None:
            raise InputError("give one table for all views, or None and a frame for each view.")
        check_parameters(self.loader, own | {"views": None} if has_frames else own)
        if has_frames or is_frame(path):
            read = self._read_frames
        elif path is None and self.has_path:
            raise InputError("name the file of new rows.")
        else:
            read = self._read_tables if self.layouts else self._read_arrays
        bundle, index, notes = read(path, own)
        may_lack = self._allows_absent_views(own) or isinstance(views, Mapping)
        stack = Stack(Cohort(self.training), Cohort(bundle), may_lack, one_new_code=True)
        views = stack.views()
        for note in (*notes, *stack.notes):
            warnings.warn(note, stacklevel=3)
        return views, index, bundle.gaps

    def _allows_absent_views(self, own: Mapping[str, Any]) -> bool:
        return bool((self.keys | dict(own)).get("missing_views"))

    def _read_arrays(self, path: Any, own: Mapping[str, Any]) -> tuple[Any, Index, list[str]]:
        reader, keys = Reader(), dict(self.keys)
        if (variables := reader.variables({"path": path})) is None:
            raise InputError(f"{path}: the training file held arrays. Give one like it.")
        if keys.get("id") not in variables.leaves:
            keys.pop("id", None)
        known = self.training.views
        texts = {known.names[at]: "text" for at in known.of_kind("text")}
        keys = without_nulls({**keys, "path": path, "kinds": texts, **own})
        bundle = reader.read(keys, labeled=False).bundle
        numbers = np.arange(len(bundle.views)) + variables.first_row
        return bundle, {"row": numbers} if bundle.ids is None else {"id": bundle.ids}, []

    def _read_tables(self, path: Any, own: Mapping[str, Any]) -> tuple[Any, Index, list[str]]:
        how = {key: own[key] for key in HOW_TO_OPEN if key in own}
        keys = {key: self.keys.get(key) for key in ("id", "present", "missing_views")}
        if next(iter(self.layouts.values())).id is None:
            keys["id"] = None  # It names a file of training ids, which older saved models keep.
        keys |= own
        notes: list[str] = []
        if self.has_path:
            selections = self._selections(own)
            keys |= {**self.layouts[ONLY_VIEW].how, **how, "path": path}
            keys["views"] = dict.fromkeys(self.training.views.names)
        else:
            files = self._files(path, own.get("views"))
            sources = {
                view: open_view(self.layouts[view].how | how | entry, Files(), allow_empty=True)
                for view, entry in files.items()
            }
            self._check_headers(sources)
            names = self._with_rows(sources, own, notes)
            keys["views"] = {view: files[view] | {"path": sources[view]} for view in names}
            selections = {view: e["columns"] for view, e in files.items() if "columns" in e}
        bundle, join = self._join(keys, self.layouts, own, selections)
        return bundle, join.index(), notes + join.warnings

    def _read_frames(self, path: Any, own: Mapping[str, Any]) -> tuple[Any, Index, list[str]]:
        names, is_whole = self.training.views.names, path is not None
        notes: list[str] = []
        if is_whole and not len(path):
            raise InputError("the DataFrame has no rows.")
        given = {ONLY_VIEW: path} if is_whole else self._view_frames(own, notes)
        columns = TrainingColumns(self.training, self.layouts)
        id_keys = [own["id"]] if "id" in own else [self.keys.get("id"), *columns.id_headings]
        id_headings = [each for each in id_keys if isinstance(each, str)]
        frames = Frames(given, id_headings, must_match="edges" in own)
        layouts, sources = {}, {}
        for name, frame in frames.frames.items():
            title = "the DataFrame" if is_whole else f"the DataFrame '{name}'"
            if own.get("id") is not None and own["id"] not in [*frame.columns, frame.index.name]:
                raise InputError(f"id: {title} has no column {own['id']!r}.")
            layouts[name] = columns.layout(names if is_whole else [name], list(frame.columns))
            sources[name] = frames.source(name, title, layouts[name].names)
        if is_whole and "present" not in own:
            notes += [
                f"The DataFrame lacks the column '{heading}', so every row has the view '{view}'."
                for view, heading in columns.indicators.items()
                if view not in layouts[ONLY_VIEW].present
            ]
        own = {key: value for key, value in own.items() if key != "id"}
        keys = {"missing_views": self.keys.get("missing_views")} | own
        keys["id"] = JOINED_BY if frames.matched else None
        if is_whole:
            keys |= {"path": sources[ONLY_VIEW], "views": dict.fromkeys(names)}
        else:
            keys["views"] = {name: {"path": source} for name, source in sources.items()}
        bundle, join = self._join(keys, layouts, own, self._selections(own) if is_whole else {})
        return bundle, {"id": frames.ids_of(bundle.ids)}, notes + join.warnings

    def _join(
        self,
        keys: Mapping[str, Any],
        layouts: Mapping[str, FileLayout],
        own: Mapping[str, Any],
        selections: Mapping[str, Any],
    ) -> tuple[Bundle, Rejoin]:
        known = self.training.views.select(keys["views"])
        kinds = dict(zip(known.names, known.kinds, strict=True))
        keys = without_nulls({**keys, "kinds": kinds, "feature_names": None})
        join = Rejoin(keys, layouts, self.training.labels, own, selections)
        bundle = join.bundle()
        # The columns are in the training file's order by now, whatever they are called.
        return replace(bundle, views=bundle.views.replace(columns=known.columns)), join

    def _selections(self, own: Mapping[str, Any]) -> Mapping[str, Any]:
        """The columns that the user gave some views of one table."""
        names, selections = self.training.views.names, own.get("views") or {}
        if not isinstance(selections, Mapping) or selections.keys() - names:
            raise InputError(f"views: give columns by the model's views: {', '.join(names)}.")
        return selections

    def _view_frames(self, own: Mapping[str, Any], notes: list[str]) -> dict[str, Any]:
        """The frame of each view that has rows, in the training cohort's order."""
        names, frames = self.training.views.names, own["views"]
        for name, frame in frames.items():
            if name not in names:
                raise InputError(f"views: no view named '{name}'. {suggest(str(name), names)}")
            if not is_frame(frame):
                raise InputError(
                    f"views: '{name}' is no DataFrame. Give all as frames, or as files."
                )
        ordered = {name: frames[name] for name in names if name in frames}
        return {name: frames[name] for name in self._with_rows(ordered, own, notes)}

    def _check_headers(self, sources: Mapping[str, Source]) -> None:
        """Raise if what looks like a header alone may be one row without a header."""
        for view, source in sources.items():
            known = set(map(folded, self.layouts[view].names))
            if not len(source) and not known.intersection(source.headings):
                raise InputError(
                    f"{source.name} has no rows below its first, which is not the training file's "
                    "header. If that row is data, set header=false."
                )

    def _with_rows(
        self, tables: Mapping[str, Sized], own: Mapping[str, Any], notes: list[str]
    ) -> list[str]:
        """The views whose tables have rows. The others are absent, if `missing_views` allows."""
        names = [view for view, table in tables.items() if len(table)]
        if not names:
            raise InputError("there are no rows of data in any view.")
        for view in [each for each in tables if each not in names]:
            if not self._allows_absent_views(own):
                raise InputError(
                    f"view '{view}' has a header but no rows of data. If no row has the view, set "
                    "missing_views=true."
                )
            notes.append(f"View '{view}' has no rows of data, and so is absent from all rows.")
        return names

    def _files(self, path: Any, views: Any) -> dict[str, dict[str, Any]]:
        """The entry of each view's file, in the training cohort's order."""
        names = list(self.layouts)
        if path is not None and views is None and len(names) == 1:
            return {names[0]: {"path": path}}
        views = files_by_name(views) if isinstance(views, list | tuple) else views
        files = views if isinstance(views, Mapping) else {}
        entries = {view: as_entry(file) for view, file in files.items()}
        are_files = all(isinstance(each["path"], str | Path) for each in entries.values())
        if path is not None or not entries or entries.keys() - names or not are_files:
            example = ", ".join(f"{name}: FILE" for name in names)
            raise InputError(
                "the model was fitted on a file per view. In place of one file, give "
                f"--param 'views={{{example}}}'"
            )
        return {name: entries[name] for name in names if name in entries}
