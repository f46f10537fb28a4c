"""What runs inside a worker process."""

import contextlib
import ctypes
import functools
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import joblib
import psutil
from filelock import FileLock

from mvbench.data.dataset import Dataset
from mvbench.protocol.fitting import Recipe
from mvbench.protocol.partition import Partition
from mvbench.protocol.pipeline import running
from mvbench.registry.files import PluginFile
from mvbench.runner.cell import Result, outcome_of, run_cell
from mvbench.store.records import Outcome

_PR_SET_PDEATHSIG = 1
_warmed: set[object] = set()


@dataclass(frozen=True)
class Task:
    """A job as it travels: the name of its data file, and its pickled recipe.

    The recipe stays pickled until the plugin files that it may refer to have been loaded.
    """

    data: str
    recipe: bytes
    rows: Partition


def start(parent: int, log: Path | None) -> None:
    """Tie this process's life to its parent's, and keep its output off the terminal."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    if sys.platform == "linux":
        # Unlike the watching thread, this also ends compiled code that holds the interpreter.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        with contextlib.suppress(OSError):  # Short of memory, the kernel should take a worker.
            Path("/proc/self/oom_score_adj").write_text("1000")
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    if log is not None:
        descriptor = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
        for stream in (1, 2):
            os.dup2(descriptor, stream)


def _end_with(parent: int) -> None:
    while os.getppid() == parent or (os.name == "nt" and psutil.pid_exists(parent)):
        time.sleep(0.5)
    os._exit(1)


def warm_up(folder: Path, plugins: Sequence[PluginFile], task: Task) -> Outcome | None:
    """Load and compile what a task needs, outside its time limit. Gives the outcome if it fails."""
    try:
        _dataset(folder / task.data)
        learner = _recipe(tuple(plugins), task.recipe).learner
        if learner.spec.warm_up and learner.spec.warm_up not in _warmed:
            # One worker compiles; the others wait, and then find its work in the cache.
            with running(learner), FileLock(folder / "compiling.lock"):
                learner.spec.warm_up()
            _warmed.add(learner.spec.warm_up)
    except (Exception, SystemExit) as error:
        return outcome_of(error)
    return None


def compute(folder: Path, plugins: Sequence[PluginFile], task: Task) -> Result:
    """Compute a task's cell."""
    try:
        recipe = _recipe(tuple(plugins), task.recipe)
        return run_cell(recipe, _dataset(folder / task.data), task.rows)
    finally:
        with contextlib.suppress(OSError, ValueError):
            sys.stdout.flush()


@functools.lru_cache(maxsize=64)
def _dataset(path: Path) -> Dataset:
    """Mapped read-only, so that all workers share one copy in memory and none can change it."""
    return joblib.load(path, mmap_mode="r")


@functools.lru_cache(maxsize=1024)
def _recipe(plugins: tuple[PluginFile, ...], pickled: bytes) -> Recipe:
    for plugin in plugins:
        if plugin.module not in sys.modules:
            plugin.load()
    return pickle.loads(pickled)
