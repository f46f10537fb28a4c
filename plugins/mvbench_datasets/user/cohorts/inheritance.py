"""The keys that a test cohort takes over from the training cohort."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from mvbench import ParameterError
from mvbench.io import locate
from mvbench_datasets.user import arrays
from mvbench_datasets.user.formats.opening import holds_variables
from mvbench_datasets.user.keys import as_entry, files_by_name, without_nulls

_NEVER_INHERITED = ("labels", "edges", "folds", "test")
_PER_ROW = ("views", "label", "id", "groups", "present")
_BY_VIEW = ("kinds", "feature_names", "present", "ignore", "categorical")
_HOW_TO_READ = ("header", "columns", "encoding", "orientation")


def shares_variables(training: Mapping[str, Any], own: Mapping[str, Any]) -> bool:
    """Whether both cohorts are variables of one file of arrays."""
    if "path" not in training or not holds_variables(Path(training["path"])):
        return False
    if own.get("path") is None:
        return not _lists_files(own.get("views"))
    return _same_file(training, own)


def inherited(training: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that a test cohort inherits, given its `own`. None names the training data."""
    keys = {key: value for key, value in training.items() if key not in _NEVER_INHERITED}
    has_files = own.get("path") is None and ("path" not in keys or _lists_files(own.get("views")))
    barred = {key for key in ("id", "groups") if _lists_files([keys.get(key)])}
    if has_files or "path" not in keys:
        barred |= {"path", "views"}
    if shares_variables(training, own):
        barred.update(_PER_ROW)
    if ("labels" in training) != (own.get("labels") is not None):
        barred.add("label")  # It would pick a column from another kind of file.
    keys = {key: value for key, value in keys.items() if key not in barred}
    if names := _view_names(own.get("views"), has_files):
        for key in _BY_VIEW:
            if isinstance(value := keys.get(key), Mapping):
                keys[key] = {n: each for v, each in value.items() if (n := counterpart(v, names))}
    return {key: value for key, value in keys.items() if value != {}}


def keys_of_test(training: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """All of the test cohort's keys. One that is null under `test` is not inherited."""
    if "labels" in training and own.get("labels") is None and own.get("label") is None:
        raise ParameterError("test", "name its own file of 'labels', or their column with 'label'.")
    keys = without_nulls(inherited(training, own) | dict(own))
    if shares_variables(training, own):
        is_apart = bool(keys.keys() & {"views", "label"})
    elif "path" in keys:
        is_apart = not _same_file(keys, training) or keys.get("sheet") != training.get("sheet")
    else:
        is_apart = "views" in keys
    if not is_apart:
        raise ParameterError("test", "give it a 'path', a 'sheet' or 'views' of its own.")
    entries = training.get("views")
    if "path" not in keys and "path" not in training and isinstance(keys.get("views"), Mapping):
        keys["views"] = {
            view: _entry(entries.get(view) if isinstance(entries, Mapping) else None, entry)
            for view, entry in keys["views"].items()
        }
    return keys


def counterpart(view: str, names: Collection[str]) -> str | None:
    """The test cohort's name for a view: the same, or as `x_test` is to `x_train`."""
    if view in names:
        return view
    return twin.name if (twin := arrays.twin(view, names)) else None


def _entry(training: Any, own: Any) -> Any:
    """A view's file, with what the training cohort's entry says of how to read it."""
    how = {k: training[k] for k in _HOW_TO_READ if isinstance(training, Mapping) and k in training}
    return (how | as_entry(own)) if how else own


def _same_file(*cohorts: Mapping[str, Any]) -> bool:
    paths = {locate(keys["path"]).resolve() if "path" in keys else None for keys in cohorts}
    return len(paths) == 1


def _lists_files(views: Any) -> bool:
    entries = views.values() if isinstance(views, Mapping) else views or ()
    return not isinstance(views, str) and any(
        isinstance(each, Mapping | Path) or (isinstance(each, str) and locate(each).is_file())
        for each in entries
    )


def _view_names(views: Any, has_files: bool) -> list[str]:
    """The views' names, where the key `views` shows them."""
    if not isinstance(views, list | tuple):
        return list(views) if isinstance(views, Mapping) else []
    return list(files_by_name(views)) if has_files else [str(v).rpartition(".")[2] for v in views]
