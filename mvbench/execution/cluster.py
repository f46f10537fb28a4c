"""Running tasks on a Dask cluster. Each Dask thread drives a Worker, as a local thread does."""

import contextlib
import itertools
import logging
import multiprocessing
import shutil
import socket
import tempfile
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker

from mvbench.errors import InputError
from mvbench.evaluation.cell import Result
from mvbench.execution.pool import Finished
from mvbench.execution.worker import Plugins, Task, Worker
from mvbench.io.limits import gigabytes, total_memory
from mvbench.planning.keys import digest
from mvbench.records import Outcome
from mvbench.registry.files import PluginFile
from mvbench.registry.sources import footprint

CONNECT_SECONDS = 10
_IN_FLIGHT = 2000  # Keeps any likely cluster busy, and the scheduler's memory small.


@contextlib.contextmanager
def connect(address: str) -> Iterator[Client]:
    """A client of the scheduler at `address`."""
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at '{address}' ({error}). Start one with `dask scheduler`, "
            "and give its address, such as tcp://127.0.0.1:8786."
        ) from None
    try:
        yield client
    finally:
        # A client that has lost its scheduler logs a traceback on closing, which adds nothing.
        logger = logging.getLogger("distributed.client")
        was_disabled, logger.disabled = logger.disabled, True
        with contextlib.suppress(OSError):
            client.close(timeout=2)
        logger.disabled = was_disabled


def run_on_cluster(
    client: Client, tasks: dict[str, Task], folder: Path, plugins: Plugins, timeout: float | None
) -> Finished:
    """Run tasks whose data files are in `folder`, which the cluster need not be able to see."""
    if not tasks:
        return
    # Named after the output folder, so that a rerun replaces what a killed run left behind.
    name = f"mvbench-{digest(socket.gethostname(), folder)}"
    waiting = iter(tasks.items())
    keys: dict[Any, str] = {}
    running = as_completed(with_results=True, raise_errors=False, loop=client.loop)

    def submit(count: int) -> None:
        for key, task in itertools.islice(waiting, count):
            future = client.submit(_run, name, task, timeout, pure=False)
            keys[future] = key
            running.add(future)

    try:
        _deliver(client, name, RunFiles(folder, {task.data for task in tasks.values()}, plugins))
        submit(_IN_FLIGHT)
        for future, result in running:
            yield keys.pop(future), result if future.status == "finished" else _failure(result)
            submit(1)
    finally:
        if client.status == "running":
            with contextlib.suppress(Exception):  # The scheduler may be what went wrong.
                client.cancel(list(keys))
                client.unregister_worker_plugin(name)


def _deliver(client: Client, name: str, files: "RunFiles") -> None:
    if not client.nthreads():
        warnings.warn("the cluster has no workers yet, so the run waits for one", stacklevel=1)
    try:
        client.register_plugin(files, name=name)
    except ImportError as error:
        raise InputError(
            f"the cluster cannot load mvbench ({error}). Install the same version on its "
            "scheduler and its workers."
        ) from None


def _failure(raised: Any) -> Result:
    """A cell that outlives no Dask worker fails. Anything else is a fault of the cluster's."""
    error = raised[1] if isinstance(raised, tuple) else raised
    if isinstance(error, KilledWorker):
        return Outcome("failed", "every Dask worker that tried this cell was lost"), None
    raise ConnectionError(f"the Dask cluster failed: {error}")


class RunFiles(WorkerPlugin):
    """A run's data and plugin files. Dask hands it once to each worker, latecomers included."""

    def __init__(self, folder: Path, data: set[str], plugins: Plugins) -> None:
        self.files = {name: (folder / name).read_bytes() for name in data}
        self.plugins = {}
        for plugin in plugins:
            home = f"code-{digest(plugin.path.parent)}"
            self.plugins[plugin.module] = f"{home}/{plugin.path.name}"
            for name, path in footprint([plugin.module]).files.items():
                if path == plugin.path.parent / name:
                    self.files[f"{home}/{name}"] = path.read_bytes()

    def setup(self, worker: Any) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="mvbench-", dir=worker.local_directory))
        while self.files:
            name, content = self.files.popitem()
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(content)
        self.workers: dict[int, Worker] = {}
        self.memory_limit = worker.memory_manager.memory_limit or total_memory()
        self._share = self.memory_limit / worker.state.nthreads
        self._free_memory, self._memory_changed = self.memory_limit, threading.Condition()
        # A nanny starts its worker as a daemon, and a daemon may not start processes.
        multiprocessing.current_process().daemon = False

    def worker(self) -> Worker:
        """This thread's Worker."""
        if (thread := threading.get_ident()) not in self.workers:
            files = (PluginFile(self.folder / path, name) for name, path in self.plugins.items())
            self.workers[thread] = Worker(self.folder, tuple(files), None, self._share)
        return self.workers[thread]

    @contextlib.contextmanager
    def reserved(self, memory: int) -> Iterator[None]:
        """Wait until the worker's other cells leave this many bytes of its limit."""
        with self._memory_changed:
            self._memory_changed.wait_for(lambda: memory <= self._free_memory)
            self._free_memory -= memory
        try:
            yield
        finally:
            with self._memory_changed:
                self._free_memory += memory
                self._memory_changed.notify_all()

    def teardown(self, worker: Any) -> None:
        for each in list(self.workers.values()):
            each.close()
        shutil.rmtree(self.folder, ignore_errors=True)


def _run(name: str, task: Task, timeout: float | None) -> Result:
    files: Any = get_worker().plugins[name]
    if task.memory > files.memory_limit:  # Dask does not see the memory of a Worker's process.
        reason = (
            f"a fit needs about {gigabytes(task.memory)} of memory, and the Dask worker's "
            f"memory_limit is {gigabytes(files.memory_limit)}. Raise that, or train on fewer rows."
        )
        return Outcome("skipped", reason), None
    with files.reserved(int(task.memory)):
        return files.worker().run(task, timeout)
