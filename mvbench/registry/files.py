"""Importing single-file plugins."""

import contextlib
import hashlib
import importlib
import pickle
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

_PREFIX = "_mvbench_file_"
_BEFORE = "__modules_before__"
_ADDED_PATH = "__added_to_path__"


@dataclass(frozen=True)
class PluginFile:
    """A plugin's file, and the name that it is imported under in every process of a run."""

    path: Path
    module: str

    @classmethod
    def at(cls, path: Path) -> "PluginFile":
        path = path.resolve()
        return cls(path, f"{_PREFIX}{hashlib.sha256(bytes(path)).hexdigest()[:12]}")

    def load(self) -> ModuleType:
        """Run the file. It may import the modules beside it, then or later."""
        folder, path_before = self.path.parent, set(sys.path)
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # Last, so that a stray random.py hides no library.
        importlib.invalidate_caches()
        module = ModuleType(self.module)
        module.__file__ = str(self.path)
        module.__dict__.update({_BEFORE: frozenset(sys.modules), _ADDED_PATH: []})
        sys.modules[self.module] = module
        # Cached bytecode is dated to the second, and would hide an edit made within that second.
        wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            exec(compile(self.path.read_bytes(), self.path, "exec"), module.__dict__)
        finally:
            sys.dont_write_bytecode = wrote_bytecode
            module.__dict__[_ADDED_PATH] = [each for each in sys.path if each not in path_before]
        return module

    @property
    def folders(self) -> list[Path]:
        """Once it is loaded: its folder, and those that it added to the import path."""
        added = sys.modules[self.module].__dict__[_ADDED_PATH]
        return [self.path.parent, *(Path(each).resolve() for each in added)]


def unpickle_with(plugins: Iterable[PluginFile], pickled: bytes) -> Any:
    """In a worker: restore what the run's own process pickled, which may refer to plugin files."""
    for plugin in plugins:
        if plugin.module not in sys.modules:
            plugin.load()
    return pickle.loads(pickled)


@contextlib.contextmanager
def carrying_plugin_files() -> Iterator[None]:
    """Have cloudpickle carry the code of plugin files, and of the modules beside them."""
    plugins = [module for name, module in list(sys.modules.items()) if name.startswith(_PREFIX)]
    with contextlib.ExitStack() as stack:
        for module in {*plugins, *(sys.modules[n] for each in plugins for n in _beside(each))}:
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield


def forget_plugin_files() -> None:
    """Undo the imports of earlier plugin files, so that they run again, edited or not."""
    for plugin in [sys.modules.pop(name) for name in list(sys.modules) if name.startswith(_PREFIX)]:
        for name in _beside(plugin):
            del sys.modules[name]
        sys.path[:] = [each for each in sys.path if each not in _own_paths(plugin)]


def _own_paths(plugin: ModuleType) -> list[str]:
    """What a plugin file added to the import path within its own folder, libraries apart."""
    folder = Path(plugin.__file__ or "").parent
    return [
        each
        for each in plugin.__dict__[_ADDED_PATH]
        if Path(each).resolve().is_relative_to(folder) and "-packages" not in str(each)
    ]


def _beside(plugin: ModuleType) -> list[str]:
    """The modules in a plugin file's folder that have been imported since it was."""
    folders = [Path(plugin.__file__ or "").parent, *map(Path, _own_paths(plugin))]
    return [
        name
        for name, module in list(sys.modules.items())
        if (top := name.partition(".")[0]) not in plugin.__dict__[_BEFORE]
        and any(_lies_in(module, folder.absolute() / top) for folder in folders)
    ]


def _lies_in(module: ModuleType, top: Path) -> bool:
    file = Path(getattr(module, "__dict__", {}).get("__file__") or "")
    return file == top.parent / f"{top.name}.py" or file.is_relative_to(top)
