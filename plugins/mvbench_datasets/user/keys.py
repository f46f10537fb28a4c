"""The forms that the values of the `file` data set's keys take."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mvbench import ParameterError


def without_nulls(keys: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that are set."""
    return {key: value for key, value in keys.items() if value is not None}


def as_entry(file: Any) -> dict[str, Any]:
    """A file as {path: PATH, ...}, whether it was given so or by its path alone."""
    return dict(file) if isinstance(file, Mapping) else {"path": file}


def files_by_name(paths: Iterable[Any]) -> dict[str, Any]:
    """A list of views' files, under the files' names."""
    paths = list(paths)
    if len(named := {Path(each).name.partition(".")[0]: each for each in paths}) < len(paths):
        raise ParameterError("views", "two files share a name. Write views: {NAME: FILE, ...}.")
    return named


def as_yaml(value: Any) -> str:
    """A value as a message proposes it for the suite."""
    return json.dumps(value, ensure_ascii=False)
