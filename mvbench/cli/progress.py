"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

import contextlib
import functools
import logging
import time
from collections.abc import Callable, Iterator
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from mvbench.cli.messages import tell
from mvbench.records import Outcome

_LOG_SECONDS = 15


@contextlib.contextmanager
def progress(total: int) -> Iterator[Callable[[Outcome], None]]:
    """Gives the function to call with each finished cell."""
    console = Console(stderr=True)
    live = console.is_terminal and total > 0
    bar = Progress(
        BarColumn(),
        TextColumn("{task.description}"),
        console=console,
        transient=True,
        disable=not live,
    )
    task = bar.add_task(f"0/{total} cells, starting workers", total=total)
    done, failed, first_end, logged = 0, 0, 0.0, time.monotonic()

    def advance(outcome: Outcome) -> None:
        nonlocal done, failed, first_end, logged
        now = time.monotonic()
        done, first_end = done + 1, first_end or now
        if outcome.status in ("failed", "timeout"):
            failed += 1
        text = f"{done}/{total} cells" + (f", {failed} failed" if failed else "")
        if done > 1:  # Timed from the first cell's end, to leave out start-up and compilation.
            left = (now - first_end) / (done - 1) * (total - done)
            text += f", {timedelta(seconds=round(left))} left"
        if live:
            bar.update(task, completed=done, description=text)
        elif now - logged > _LOG_SECONDS and done > 1:
            logged = now
            tell(text)

    with bar if live else contextlib.nullcontext(), _notices():
        yield advance


@contextlib.contextmanager
def _notices() -> Iterator[None]:
    """Print each distinct message that the run logs."""
    tell_once = functools.cache(tell)

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            tell_once(record.getMessage())

    logger, handler = logging.getLogger("mvbench"), Handler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
