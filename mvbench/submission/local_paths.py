"""Keeping the machine's folders out of a pack."""

from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from pydantic import TypeAdapter

from mvbench.records import Study
from mvbench.report.local_paths import without_folders

_STUDY = TypeAdapter(Study)


def study_without_folders(study: Study) -> Study:
    """The study with each absolute path cut to its file's name."""
    return _STUDY.validate_python(_cut(_STUDY.dump_python(study)))


def _cut(value: Any) -> Any:
    if isinstance(value, dict):
        return {_cut(key): _cut(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_cut(item) for item in value]
    if not isinstance(value, str):
        return value
    for path in (PurePosixPath(value), PureWindowsPath(value)):
        if path.is_absolute() and len(path.parts) > 2:
            return path.name
    return without_folders(value)
