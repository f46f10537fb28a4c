"""A worker: it computes tasks, one at a time, in a process of its own."""

import contextlib
import functools
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import joblib
from filelock import FileLock

from mvbench.data.dataset import Dataset
from mvbench.evaluation.cell import Result, outcome_of, run_cell
from mvbench.evaluation.faults import running
from mvbench.evaluation.partition import Partition
from mvbench.evaluation.recipe import Recipe
from mvbench.evaluation.view_cache import ViewCache
from mvbench.execution.log import CellLog
from mvbench.execution.process import Process, ProcessEnded
from mvbench.planning.keys import RecipeKeys
from mvbench.records import Outcome
from mvbench.registry.files import PluginFile, forget_plugin_files, unpickle_with
from mvbench.registry.sources import file_digest, footprint, loaded_sources

Plugins = tuple[PluginFile, ...]


@dataclass(frozen=True)
class Task:
    """A job as it travels: the name of its data file, and its pickled recipe.

    The recipe stays pickled until the plugin files that it may refer to have been loaded.
    `code` has the digests of the modules that the cell's key vouches for. `label` names the cell,
    and `memory` is the bytes that its largest fit needs.
    """

    data: str
    recipe: bytes
    code: dict[str, str]
    rows: Partition
    label: str
    threads: int
    memory: float


class Worker:
    """`folder` holds the data files. What plugins print goes to `log`, or to standard error.

    `memory` is its share of the machine's, in bytes, by which learners size their caches.
    """

    def __init__(
        self, folder: Path, plugins: Plugins, log: Path | None, memory: float | None = None
    ) -> None:
        self._setting = (folder, plugins)
        self._log = CellLog(folder, log)
        self._process = Process(self._log.spool, memory)
        self._ready_for: set[bytes] = set()
        self._seed: int | None = None

    def run(self, task: Task, timeout: float | None) -> Result:
        """Compute a task's cell. The time limit starts once imports and compilation are done."""
        self._log.begin(task.label)
        self._process.threads = task.threads
        try:
            if self._ready_for and task.rows.seed != self._seed:
                self._process.call(_forget_split, self._setting[1])
                self._ready_for.clear()
            self._seed = task.rows.seed
            if task.recipe not in self._ready_for:
                if failure := self._process.call(_get_ready, *self._setting, task):
                    return failure, None
                self._ready_for.add(task.recipe)
            return self._process.call(_compute, *self._setting, task, timeout=timeout)
        except ProcessEnded as ended:
            self._ready_for.clear()
            return Outcome(ended.status, str(ended)), None
        finally:
            self._log.flush()

    def close(self) -> None:
        """End the process for good. Another thread may be waiting in `run`."""
        self._process.close()
        self._log.close()


# The rest runs inside the worker's process.

_code_here = RecipeKeys()
_view_cache = ViewCache()
_footprint = functools.cache(footprint)
_first_digest = functools.cache(file_digest)


def _forget_split(plugins: Plugins) -> None:
    """One split's training rows are another's test rows, so plugins' variables must not last.

    Plugins that were edited since the run began stay loaded, as the cells' keys describe them.
    """
    _recipe.cache_clear()
    now = RecipeKeys()
    if all(now.code_key(each.module) == _code_here.code_key(each.module) for each in plugins):
        forget_plugin_files()


def _get_ready(folder: Path, plugins: Plugins, task: Task) -> Outcome | None:
    """Load and compile what a task needs. Gives the cell's outcome if that fails."""
    try:
        _dataset(folder / task.data)
        learner = _recipe(plugins, task.recipe).learner
        for plugin in plugins:
            _code_here.code_key(plugin.module)  # As it is now, for `_forget_split`.
        for module, key in task.code.items():
            if _code_here.code_key(module) != key:
                return _other_code(module, plugins)
        _unforeseen(plugins, task)  # Footprints are taken before a fit can change the import path.
        if learner.spec.warm_up:
            with running(learner):
                _warm_up(folder, learner.spec.warm_up)
    except (Exception, SystemExit) as error:
        return outcome_of(error)
    return None


def _other_code(module: str, plugins: Plugins) -> Outcome:
    name = next((plugin.path.name for plugin in plugins if plugin.module == module), module)
    return Outcome(
        "failed",
        f"the worker has another version of '{name}', or of a library that it uses, than the run "
        "began with. Edit no code during a run, and install the same versions on every machine.",
    )


@functools.cache
def _warm_up(folder: Path, warm_up: Callable[[], None]) -> None:
    # One worker compiles; the others wait, and then find its work in the cache.
    with FileLock(folder / "compiling.lock"):
        warm_up()


def _compute(folder: Path, plugins: Plugins, task: Task) -> Result:
    try:
        recipe, dataset = _recipe(plugins, task.recipe), _dataset(folder / task.data)
        outcome, predictions = run_cell(recipe, dataset, task.rows, _view_cache)
        return replace(outcome, sources=_unforeseen(plugins, task)), predictions
    finally:
        with contextlib.suppress(OSError, ValueError):
            sys.stdout.flush()


def _unforeseen(plugins: Plugins, task: Task) -> dict[str, str]:
    """The digests of the source files that a task may have loaded, and that its key lacks."""
    if not _footprint(frozenset(task.code)).dynamic:
        return {}
    known = _footprint(frozenset({*task.code, *(plugin.module for plugin in plugins)}))
    return {str(file): _first_digest(file) for file in loaded_sources() - set(known.files.values())}


@functools.lru_cache(maxsize=64)
def _dataset(path: Path) -> Dataset:
    """Mapped read-only, so that all workers share one copy in memory and none can change it."""
    return joblib.load(path, mmap_mode="r")


@functools.lru_cache(maxsize=1024)
def _recipe(plugins: Plugins, pickled: bytes) -> Recipe:
    return unpickle_with(plugins, pickled)
