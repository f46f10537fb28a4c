"""Running tasks on this machine's cores."""

import contextlib
import queue
import threading
from collections.abc import Generator
from pathlib import Path
from typing import TypeVar

from mvbench.evaluation.cell import Result
from mvbench.execution.worker import Plugins, Task, Worker
from mvbench.io.limits import total_memory

T = TypeVar("T")
Finished = Generator[tuple[str, Result], None, None]
"""Each task's key and result as it ends. Closing the generator stops all work."""


def run_locally(
    tasks: dict[str, Task],
    folder: Path,
    plugins: Plugins,
    *,
    jobs: int,
    timeout: float | None,
    log: Path,
) -> Finished:
    """Run tasks in `jobs` worker processes, each fed by a thread of this one."""
    waiting: queue.SimpleQueue[tuple[str, Task]] = queue.SimpleQueue()
    for item in tasks.items():
        waiting.put(item)
    finished: queue.SimpleQueue[tuple[str, Result] | BaseException] = queue.SimpleQueue()
    # A worker starts a task only when little is waiting to be stored, so little can be lost.
    room = threading.Semaphore(2 * jobs)

    def feed(worker: Worker) -> None:
        try:
            while room.acquire():
                key, task = waiting.get_nowait()
                finished.put((key, worker.run(task, timeout)))
        except queue.Empty:
            room.release()
        except BaseException as error:
            finished.put(error)

    workers = [
        Worker(folder, plugins, log, total_memory() / jobs) for _ in range(min(jobs, len(tasks)))
    ]
    try:
        for worker in workers:
            threading.Thread(target=feed, args=[worker], daemon=True).start()
        for _ in tasks:
            if isinstance(item_or_error := _next_from(finished), BaseException):
                raise item_or_error
            yield item_or_error
            room.release()
    finally:
        for worker in workers:
            worker.close()
            room.release()


def _next_from(items: "queue.SimpleQueue[T]") -> T:
    """On Windows, Ctrl-C does not interrupt a wait that has no time-out."""
    while True:
        with contextlib.suppress(queue.Empty):
            return items.get(timeout=0.2)
