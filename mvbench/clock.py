"""Clocks that stop during compilation, and a journal of those stops for another process."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass
class _Stops:
    seconds: float = 0.0
    processor_seconds: float = 0.0
    now: bool = False
    journal: Path | None = None

    def switch(self) -> float:
        """Begin or end a stop, and give the time."""
        self.now, stamp = not self.now, time.monotonic()
        if self.journal:
            with contextlib.suppress(OSError), self.journal.open("a") as file:
                print(stamp, file=file)
        return stamp


_stops = _Stops()


@contextlib.contextmanager
def stopped() -> Iterator[bool]:
    """Stop the clock. Gives False if it was stopped already."""
    if _stops.now:
        yield False
        return
    began, used = _stops.switch(), time.process_time()
    try:
        yield True
    finally:
        _stops.seconds += _stops.switch() - began
        _stops.processor_seconds += time.process_time() - used


def compile_seconds() -> float:
    """The time that this process has spent compiling, or loading compiled code."""
    return _stops.seconds


def wall_clock() -> float:
    """`time.perf_counter`, less `compile_seconds`. Time limits go by it."""
    return time.perf_counter() - _stops.seconds


def work_clock() -> float:
    """The processor time of all this process's threads, less that of compiling.

    Learners are timed by it, since it does not count what else the machine is doing.
    """
    return time.process_time() - _stops.processor_seconds


def keep_journal(path: Path) -> None:
    """Write to `path` when each stop begins and ends."""
    _stops.journal = path


def seconds_in_journal(path: Path, since: float) -> float:
    """The length of the stops that began after `since`, on the monotonic clock."""
    stamps = [*map(float, path.read_text().split("\n")[:-1]), time.monotonic()]
    spans = zip(stamps[::2], stamps[1::2], strict=False)
    return sum(end - start for start, end in spans if start >= since)
