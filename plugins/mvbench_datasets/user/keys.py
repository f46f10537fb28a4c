"""The forms that the values of the `file` data set's keys take."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Syntax:
    """How a message proposes a key: as a suite has it, or as a keyword in Python.

    `place` is where the user writes the keys.
    """

    place: str
    separator: str
    write: Callable[[Any], str]

    def setting(self, key: str, value: Any) -> str:
        """The key with its value."""
        return f"{key}{self.separator}{self.write(value)}"

    def advice(self, key: str, value: Any) -> str:
        """The clause that tells the user to set the key."""
        return f"add to {self.place}: {self.setting(key, value)}"


YAML = Syntax(place="'params'", separator=": ", write=as_yaml)
PYTHON = Syntax(place="the call", separator="=", write=repr)
