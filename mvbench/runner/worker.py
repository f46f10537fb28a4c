"""One worker process, seen from outside: it runs a task, or is killed at the time limit."""

import os
import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import loky

from mvbench.registry.files import PluginFile
from mvbench.runner import child
from mvbench.runner.cell import Result
from mvbench.store.records import Outcome

_ONE_THREAD = dict.fromkeys(
    (
        "BLIS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "NUMBA_NUM_THREADS",
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "RAYON_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
    ),
    "1",
)


class Worker:
    """A process of its own for one task at a time, so that a crash or a kill costs one cell.

    It is started when first needed, and again after it dies. `folder` holds the data files.
    """

    def __init__(self, folder: Path, plugins: Sequence[PluginFile], log: Path | None) -> None:
        self._folder, self._plugins, self._log = folder, plugins, log
        self._process: loky.ProcessPoolExecutor | None = None
        self._ready_for: set[bytes] = set()
        self._lock = threading.Lock()
        self._closed = False

    def run(self, task: child.Task, timeout: float | None) -> Result:
        """Compute a task's cell, waiting at most `timeout` seconds once the process is ready."""
        try:
            if task.recipe not in self._ready_for:
                if failure := self._submit(child.warm_up, task).result():
                    return failure, None
                self._ready_for.add(task.recipe)
            return self._submit(child.compute, task).result(timeout)
        except TimeoutError:
            outcome = Outcome("timeout", f"stopped at the limit of {timeout:g} seconds")
        except loky.BrokenProcessPool as error:
            outcome = Outcome("failed", _cause_of_death(error))
        self._kill()
        return outcome, None

    def close(self) -> None:
        """End the process for good. Another thread may be waiting in `run`."""
        self._closed = True
        self._kill()

    def _submit(self, function: Callable[..., Any], task: child.Task) -> Future[Any]:
        with self._lock:
            if self._closed:
                raise RuntimeError("the worker is closed")
            if self._process is None:
                self._process = loky.ProcessPoolExecutor(
                    max_workers=1,
                    initializer=child.start,
                    initargs=(os.getpid(), self._log),
                    env=_ONE_THREAD,
                )
            return self._process.submit(function, self._folder, self._plugins, task)

    def _kill(self) -> None:
        with self._lock:
            if self._process is not None:
                self._process.shutdown(wait=True, kill_workers=True)
            self._process = None
            self._ready_for.clear()


def _cause_of_death(error: Exception) -> str:
    found = re.search(r"\{(\w+)\((-?\d+)\)", str(error))
    if not found:
        return f"the worker process died: {str(error).splitlines()[0]}"
    name, code = found[1], int(found[2])
    if code >= 0:
        return f"the worker process exited with status {code}"
    likely = ", most likely for running out of memory" if name == "SIGKILL" else ""
    return f"the worker process was killed by {name}{likely}"
