"""A process of one's own to call functions in, so that a crash or a kill costs one call."""

import contextlib
import ctypes
import gc
import importlib
import logging
import math
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any, Literal, TypeVar

import loky
import psutil

from mvbench.clock import keep_journal, seconds_in_journal
from mvbench.io.limits import WORKER_MEMORY

T = TypeVar("T")

_POLL_SECONDS = 0.5
_NOTICEABLE = 2.0  # seconds. Loading from the cache takes less
_PR_SET_PDEATHSIG = 1
# A library reads these as it is loaded, so they hold for those that a plugin loads late, too.
_THREAD_LIMITS = (
    "BLIS_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",  # LightGBM and joblib count the cores with it, and ignore OpenMP's limit.
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "RAYON_NUM_THREADS",
    "TF_NUM_INTEROP_THREADS",
    "TF_NUM_INTRAOP_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
# loky replaces a process that has grown by 300 MB, as one does just by compiling the solvers.
_ROOM_TO_GROW = {"LOKY_MAX_MEMORY_LEAK_SIZE": os.environ.get("LOKY_MAX_MEMORY_LEAK_SIZE", "2e9")}


class ProcessEnded(Exception):
    """The process died during a call, or was killed at the call's time limit."""

    def __init__(self, status: Literal["failed", "timeout"], reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Process:
    """Started when needed, and again after it ends. It prints to `log`, or to standard error.

    `threads` limits its libraries from the next start on. `memory` is its share, in bytes.
    """

    def __init__(self, log: Path | None = None, memory: float | None = None) -> None:
        self._log, self.threads = log, 1
        self._environment = _ROOM_TO_GROW | ({WORKER_MEMORY: str(memory)} if memory else {})
        self._pool: loky.ProcessPoolExecutor | None = None
        self._lock = threading.Lock()
        self._closed = False
        descriptor, name = tempfile.mkstemp(dir=log and log.parent, suffix=".compiling")
        os.close(descriptor)
        self._journal = Path(name)

    def call(self, function: Callable[..., T], *arguments: Any, timeout: float | None = None) -> T:
        """Time spent compiling does not count toward `timeout`."""
        with self._lock:
            if self._closed:
                raise ProcessEnded("failed", "the run was stopped")
            if self._pool is None:
                self._journal.write_text("")
                self._pool = loky.ProcessPoolExecutor(
                    1,
                    initializer=_start,
                    initargs=(os.getpid(), self._log, self._journal),
                    env=dict.fromkeys(_THREAD_LIMITS, str(self.threads)) | self._environment,
                )
            pool = self._pool
        try:
            with self._lock, _interrupts_held():  # The first call starts the process.
                began, future = time.monotonic(), pool.submit(function, *arguments)
            if self._ends_in_time(future, began, timeout or math.inf):
                return future.result()
            ended = ProcessEnded("timeout", f"stopped at the limit of {timeout:g} seconds")
        except loky.BrokenProcessPool as error:
            ended = ProcessEnded("failed", _cause_of_death(error))
        self._kill()
        raise ended

    def _ends_in_time(self, future: "Future[Any]", began: float, limit: float) -> bool:
        left = limit
        while left > 0 and not wait([future], min(left, _POLL_SECONDS)).done:
            with contextlib.suppress(FileNotFoundError):  # after `close`
                compiling = seconds_in_journal(self._journal, since=began)
                left = limit + compiling - (time.monotonic() - began)
                if compiling > _NOTICEABLE:
                    logging.getLogger(__name__).info(
                        "Compiling the solvers that this run uses. Later runs reuse them."
                    )
        return left > 0

    def close(self) -> None:
        """End the process for good. Another thread may be waiting in `call`."""
        self._closed = True
        self._kill()
        self._journal.unlink(missing_ok=True)

    def _kill(self) -> None:
        with self._lock:
            if self._pool is not None:
                self._pool.shutdown(wait=True, kill_workers=True)
            self._pool = None


@contextlib.contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process started in here does not see Ctrl-C while it imports, before it can ignore it."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting it later would lift the block.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _cause_of_death(error: Exception) -> str:
    found = re.search(r"\{(\w+)\((-?\d+)\)", str(error))
    if not found:
        return f"the worker process died: {str(error).splitlines()[0]}"
    name, code = found[1], int(found[2])
    if code >= 0:
        return f"the worker process exited with status {code}"
    likely = ", most likely for running out of memory" if name == "SIGKILL" else ""
    return f"the worker process was killed by {name}{likely}"


def _start(parent: int, log: Path | None, journal: Path) -> None:
    """In the new process: tie its life to its parent's, and keep its output off the terminal."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    if sys.platform == "linux":
        # Unlike the watching thread, this also ends compiled code that holds the interpreter.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        with contextlib.suppress(OSError):  # Short of memory, the kernel should take a worker.
            Path("/proc/self/oom_score_adj").write_text("1000")
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    output = 2 if log is None else os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
    for stream in (1, 2):
        os.dup2(output, stream)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # A prompt must fail, and not wait for ever.
    # On Windows the old streams write to a console, which these descriptors no longer are.
    text: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "closefd": False}
    sys.stdin = os.fdopen(0, **text)
    sys.stdout, sys.stderr = (os.fdopen(stream, "w", buffering=1, **text) for stream in (1, 2))
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        _take_descendants_along()
    keep_journal(journal)
    # Every call needs scikit-learn, and the collector would take a sixth of its import's time.
    gc.disable()
    importlib.import_module("sklearn.base")
    gc.freeze()
    gc.enable()


def _take_descendants_along() -> None:
    """Have the processes that plugins start killed when this one ends, however it ends.

    They share a new process group with a shell, which kills the group once its input closes.
    """
    os.setpgid(0, 0)
    with contextlib.suppress(FileNotFoundError):  # Some containers have no shell.
        guard = subprocess.Popen(
            ["/bin/sh", "-c", "trap '' HUP; read line; kill -s KILL 0"], stdin=subprocess.PIPE
        )
        # A forked child must not hold the input open. The hook also keeps `guard` alive.
        os.register_at_fork(after_in_child=lambda: guard.stdin.close() if guard.stdin else None)


def _end_with(parent: int) -> None:
    while psutil.pid_exists(parent) if os.name == "nt" else os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
