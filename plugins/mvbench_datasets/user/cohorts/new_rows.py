"""Reading new rows for a fitted model, as its training cohort was read."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mvbench import InputError, Views, suggest
from mvbench.parameters import check_parameters
from mvbench_datasets.user.cohorts.reading import Cohort, Reader, files_by_name
from mvbench_datasets.user.cohorts.stacking import Stack
from mvbench_datasets.user.tables.inputs import HOW_TO_OPEN, ONLY_VIEW
from mvbench_datasets.user.tables.rejoining import Rejoin

_INHERITED = ("views", "id", "present", "missing_views", "orientation", "feature_names")
_KEYS = (*_INHERITED, "label", "ignore", "edges", "sheet", "header", "encoding")

Index = dict[str, np.ndarray]


class NewRowReader:
    """A data set's `reader`. It keeps the training cohort's layout and codes, and none of its rows.

    `loader` declares the keys' ranges.
    """

    def __init__(self, training: Cohort, loader: Callable[..., Any]) -> None:
        bundle, self.loader, self.layouts = training.bundle, loader, training.layouts
        self.has_path = "path" in bundle.reading
        self.keys = {key: bundle.reading[key] for key in _INHERITED if key in bundle.reading}
        self.training = replace(
            bundle,
            views=bundle.views[:0].replace(edges=None),
            labels=np.unique(bundle.labels[bundle.labeled]),
            labeled=np.zeros(0, dtype=bool),
            ids=None,
            groups=None,
            folds=None,
            notes=(),
            reading={},
            gaps={},
        )

    def __call__(self, path: str | Path | None, /, **own: Any) -> tuple[Views, Index, Any]:
        """The views, the column that names the rows, and the messages on missing values."""
        for key in own.keys() - _KEYS:
            raise InputError(f"'{key}' cannot be set for new rows. {suggest(key, _KEYS)}")
        check_parameters(self.loader, own)
        known = self.training.views
        for at in known.of_kind("kernel"):
            raise InputError(
                f"view '{known.names[at]}' is a kernel, which is not read for new rows. In Python, "
                "pass model.predict their similarities, with a column per labelled training row."
            )
        if path is None and self.has_path:
            raise InputError("name the file of new rows.")
        read = self._read_tables if self.layouts else self._read_arrays
        bundle, index, notes = read(path, own)
        absent = bool((self.keys | own).get("missing_views"))
        stack = Stack(Cohort(self.training), Cohort(bundle), absent)
        views = stack.views()
        for note in (*notes, *stack.notes):
            warnings.warn(note, stacklevel=3)
        return views, index, bundle.gaps

    def _read_arrays(self, path: Any, own: Mapping[str, Any]) -> tuple[Any, Index, list[str]]:
        reader, keys = Reader(), dict(self.keys)
        if (variables := reader.variables({"path": path})) is None:
            raise InputError(f"{path}: the training file held arrays. Give one like it.")
        if keys.get("id") not in variables.leaves:
            keys.pop("id", None)
        known = self.training.views
        texts = {known.names[at]: "text" for at in known.of_kind("text")}
        keys = _without_nulls({**keys, "path": path, "kinds": texts, **own})
        bundle = reader.read(keys, labeled=False).bundle
        numbers = np.arange(len(bundle.views)) + variables.first_row
        return bundle, {"row": numbers} if bundle.ids is None else {"id": bundle.ids}, []

    def _read_tables(self, path: Any, own: Mapping[str, Any]) -> tuple[Any, Index, list[str]]:
        known, how = self.training.views, {key: own[key] for key in HOW_TO_OPEN if key in own}
        keys = {key: self.keys.get(key) for key in ("id", "present", "missing_views")}
        if next(iter(self.layouts.values())).id is None:
            keys["id"] = None  # The training rows' ids were in a file of their own.
        keys |= own
        if self.has_path:
            names, selections = known.names, own.get("views") or {}
            if not isinstance(selections, Mapping) or selections.keys() - names:
                raise InputError(f"views: give columns by the model's views: {', '.join(names)}.")
            keys |= {**self.layouts[ONLY_VIEW].how, **how, "path": path}
            keys["views"] = dict.fromkeys(names)
        else:
            files = self._files(path, own.get("views"))
            keys["views"] = {
                view: self.layouts[view].how | how | entry for view, entry in files.items()
            }
            names = list(files)
            selections = {view: e["columns"] for view, e in files.items() if "columns" in e}
        keys["kinds"] = {view: known.kinds[known.position(view)] for view in names}
        keys.pop("feature_names", None)
        join = Rejoin(_without_nulls(keys), self.layouts, self.training.labels, own, selections)
        bundle = join.bundle()
        # The columns are in the training file's order by now, whatever they are called.
        views = bundle.views.replace(columns=known.select(names).columns)
        return replace(bundle, views=views), join.index(), join.told

    def _files(self, path: Any, views: Any) -> dict[str, dict[str, Any]]:
        """The entry of each view's file, in the training cohort's order."""
        names = list(self.layouts)
        if path is not None and views is None and len(names) == 1:
            return {names[0]: {"path": path}}
        views = files_by_name(views) if isinstance(views, list | tuple) else views
        entries = {
            view: dict(entry) if isinstance(entry, Mapping) else {"path": entry}
            for view, entry in (views.items() if isinstance(views, Mapping) else ())
        }
        are_files = all(isinstance(each["path"], str | Path) for each in entries.values())
        if path is not None or not entries or entries.keys() - names or not are_files:
            example = ", ".join(f"{name}: FILE" for name in names)
            raise InputError(
                "the model was fitted on a file per view. In place of one file, give "
                f"--param 'views={{{example}}}'"
            )
        return {name: entries[name] for name in names if name in entries}


def _without_nulls(keys: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value is not None}
