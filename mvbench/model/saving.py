"""A model as a file: with the versions that it needs, and without this machine's paths."""

import contextlib
import importlib.metadata
import io
import sys
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import cloudpickle

from mvbench.errors import InputError
from mvbench.evaluation.recipe import Bound
from mvbench.planning.keys import modules_of
from mvbench.registry.files import carrying_plugin_files
from mvbench.registry.sources import footprint, library_versions

_PYTHON = "Python"
_ALWAYS_NEEDED = ("numpy", "scipy", "scikit-learn")
_MARK, _MARK_WITHIN = b"mvbench.model.fitted", 100  # A pickle opens with its class's module.


def versions_behind(parts: Iterable[Bound[Any]]) -> dict[str, str]:
    """The versions of Python, and of the libraries that these parts of a suite use."""
    libraries = {name: library_versions()[name] for name in _ALWAYS_NEEDED}
    return {_PYTHON: _installed(_PYTHON)} | libraries | footprint(modules_of(parts)).versions


def check_versions(versions: Mapping[str, str]) -> None:
    """Warn of each that is installed in another version."""
    changes = [
        f"{name} {version} (here {_installed(name)})"
        for name, version in versions.items()
        if _installed(name) != version
    ]
    if changes:
        warnings.warn(
            f"The model was saved with {', '.join(changes)}. It may fail, or predict differently. "
            "Install those versions, or fit it again.",
            stacklevel=3,
        )


def _installed(name: str) -> str:
    if name == _PYTHON:
        return f"{sys.version_info.major}.{sys.version_info.minor}"
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        return importlib.metadata.version(name)
    return "none"


class _Pickler(cloudpickle.Pickler):
    """Code that is pickled by value names its module's files. They are cut to their names."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self._paths: set[Any] = set()
        for module in list(sys.modules.values()):
            known = getattr(module, "__dict__", {})
            self._paths |= {known.get("__file__"), known.get("__cached__")}
            if isinstance(known.get("__path__"), list):
                self._paths.update(known["__path__"])

    def persistent_id(self, value: Any) -> str | None:
        return Path(value).name if type(value) is str and value in self._paths else None


def pickled(value: Any) -> bytes:
    """A pickle that carries the code of plugin files, for `migration.unpickled`."""
    with carrying_plugin_files():
        _Pickler(content := io.BytesIO()).dump(value)
    return content.getvalue()


def is_saved_model(path: Path) -> bool:
    """By its first bytes, so that no code in it is run."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        return _MARK in file.read(_MARK_WITHIN)
    return False


def check_replaceable(path: Path) -> None:
    """Raise if saving a model as `path` would overwrite a file that is none."""
    if path.is_file() and path.stat().st_size and not is_saved_model(path):
        raise InputError(f"{path} exists, and is no saved model. Choose another name.")
