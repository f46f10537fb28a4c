"""Reading a data set from DataFrames and Series, in place of a file for each view."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mvbench import InputError, ParameterError, suggest
from mvbench_datasets.user.cohorts.new_frames import JOINED_BY, Frames, is_frame
from mvbench_datasets.user.cohorts.reading import Cohort, Reader
from mvbench_datasets.user.formats.frames import FrameSource
from mvbench_datasets.user.keys import as_entry
from mvbench_datasets.user.tables.roles import headed_as_identifiers
from mvbench_datasets.user.targets import is_continuous, may_lack_labels

ROW_KEYS = ("label", "groups", "folds")
"""The keys that may be a Series, an array or a list."""

_FOR_FILES = ("path", "labels", "sheet", "header", "encoding", "orientation", "test")
_VALUES = "(values)"  # Not the Series' own name, which `ignore` may list for a view's frame.


def has_frames(views: Any) -> bool:
    """Whether the key `views` has a DataFrame or a Series in place of a file."""
    return isinstance(views, Mapping) and any(
        is_frame(as_entry(each).get("path")) for each in views.values()
    )


def read_frames(given: Mapping[str, Any]) -> Cohort:
    """The cohort of keys whose `views` are frames. Its `reading` names no frame and no file."""
    _check_keys(given)
    entries = {view: as_entry(each) for view, each in given["views"].items()}
    id_headings = [given["id"]] if "id" in given else []
    views = Frames({view: each["path"] for view, each in entries.items()}, id_headings)
    titles = {view: f"the DataFrame '{view}'" for view in entries}
    vectors = {key: given[key] for key in ROW_KEYS if not isinstance(given.get(key, ""), str)}
    if given.get("label") is False:
        del vectors["label"]
    tables = dict(views.frames)
    for key, values in vectors.items():
        titles[f"({key})"] = f"the Series '{key}'"
        tables[f"({key})"] = _vector_frame(key, values, views, given.get("id"))

    index = next(iter(tables.values())).index
    index_has_ids = index.is_unique and not np.array_equal(index, np.arange(len(index)))
    frames = Frames(tables, id_headings, index_has_ids or "id" in given or "edges" in given)
    _check_ids(frames, titles, given.get("id"))
    sources = {name: _source(frames, name, titles[name], given.get("id")) for name in tables}
    _check_column_names(given, [sources[view] for view in entries])

    keys = dict(given)
    keys["views"] = {view: each | {"path": sources[view]} for view, each in entries.items()}
    keys |= {key: sources[f"({key})"] for key in vectors}
    if "label" in vectors:
        keys |= {"labels": sources["(label)"], "label": _VALUES}
    reading = {key: given[key] for key in ("missing_views", "present") if key in given}
    if frames.matched:
        keys["id"] = JOINED_BY
        # New rows may have a column in place of the index, as they do in a file.
        reading["id"] = given.get("id", index.name if isinstance(index.name, str) else JOINED_BY)
    cohort = Reader().read(keys)
    bundle = replace(cohort.bundle, ids=frames.ids_of(cohort.bundle.ids), reading=reading)
    if is_continuous(given) or not bundle.has_labels:
        return replace(cohort, bundle=bundle)
    label = given.get("label", cohort.label)
    if isinstance(label, str | int):
        label = next((each[label] for each in views.frames.values() if label in each), ())
    return replace(cohort, bundle=replace(bundle, labels=_as_given(bundle.labels, label)))


def _as_given(labels: np.ndarray, given: Any) -> np.ndarray:
    """The labels in the user's own type, such as True for 'True', as predictions must be."""
    originals = {str(value): value for value in given}
    classes, codes = np.unique(labels, return_inverse=True)
    if not all(str(each) in originals for each in classes if str(each)):
        return labels
    any_class = originals[str(classes[-1])]  # It fills the rows without a label.
    return np.array([originals.get(str(each), any_class) for each in classes])[codes]


def _check_keys(given: Mapping[str, Any]) -> None:
    if unfit := [key for key in _FOR_FILES if key in given]:
        raise ParameterError(unfit[0], f"'{unfit[0]}' applies to files, not to DataFrames.")
    if "label" not in given and not may_lack_labels(given):
        raise ParameterError("label", "give the labels, as a Series or as the name of a column.")
    if not isinstance(given.get("id", ""), str):
        raise ParameterError("id", "id must be the name of a column. Without it, the index serves.")
    for view, each in given["views"].items():
        entry = as_entry(each)
        if not is_frame(entry.get("path")) or entry.keys() - {"path", "columns"}:
            raise ParameterError(
                "views",
                f"view '{view}' must be a DataFrame, a Series or "
                "{'path': FRAME, 'columns': COLUMNS}.",
            )
        if entry["path"].empty:
            raise ParameterError("views", f"the DataFrame '{view}' is empty.")


def _vector_frame(key: str, values: Any, views: Frames, id_heading: str | None) -> Any:
    """A Series as a frame. An array or a list gets the rows of the views' frames."""
    import pandas as pd

    if np.ndim(values) != 1 or not len(values):
        raise ParameterError(
            key, f"{key} must be a Series, the name of a column, or a value for each row."
        )
    if is_frame(values):
        return values.to_frame(_VALUES)
    if views.matched:
        raise ParameterError(
            key,
            f"{key} has no index, and the DataFrames do not have the same ids in the same order. "
            "Pass a Series whose index holds the ids.",
        )
    name, first = next(iter(views.frames.items()))
    if len(values) != len(first):
        raise ParameterError(
            key, f"{key} has {len(values):,} values, but the DataFrames have {len(first):,} rows."
        )
    frame = pd.DataFrame({_VALUES: values}, index=first.index)
    if id_heading is not None:
        frame[id_heading] = views.ids[name]
    return frame


def _check_ids(frames: Frames, titles: Mapping[str, str], id_heading: str | None) -> None:
    """Raise unless the rows can be matched safely, if they must be."""
    if not frames.matched:
        return
    is_named = [ids.name == id_heading for ids in frames.ids.values()]
    for (name, ids), named in zip(frames.ids.items(), is_named, strict=True):
        # Beside a column of ids, an index of numbers may be only pandas' own count of the rows.
        if id_heading is not None and not named and (ids.dtype.kind in "iuf" or not any(is_named)):
            raise ParameterError(
                "id", f"id: {titles[name]} has no column and no index named '{id_heading}'."
            )
        if ids.has_duplicates:
            raise InputError(
                f"{titles[name]} repeats the id '{ids[ids.duplicated()][0]}', so its rows cannot "
                "be matched. Give each row its own id, or give all frames and Series the same "
                "index in the same order."
            )


def _source(frames: Frames, name: str, title: str, id_heading: str | None) -> FrameSource:
    source = frames.source(name, title, wanted=())
    if id_heading in source.names:
        source.claim(id_heading, "id")
    source.may_start_with_ids = not frames.matched
    source.examined.update(headed_as_identifiers(source))
    return source


def _check_column_names(given: Mapping[str, Any], sources: list[FrameSource]) -> None:
    """Raise if a key names no column, so that it is not taken for the name of a file."""
    for key in ROW_KEYS:
        name = given.get(key)
        if isinstance(name, str) and not any(source.has(name) for source in sources):
            known = [heading for source in sources for heading in source.names]
            raise ParameterError(
                key, f"{key}: no DataFrame has a column '{name}'. {suggest(name, known)}"
            )
