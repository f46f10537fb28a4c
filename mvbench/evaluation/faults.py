"""Describing an exception that a plugin raised, and telling which part of a suite it came from."""

import contextlib
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mvbench.evaluation.recipe import Bound

_CORE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Fault:
    """One line on what went wrong, and the traceback from where the plugin's code begins."""

    reason: str
    traceback: str

    @classmethod
    def of(cls, error: BaseException, plugin: str = "") -> "Fault":
        frames = error.__traceback__
        while frames and Path(frames.tb_frame.f_code.co_filename).is_relative_to(_CORE):
            frames = frames.tb_next
        lines = traceback.format_exception(type(error), error, frames or error.__traceback__)
        message = " ".join(str(error).split())[:1000]
        if isinstance(error, MemoryError):
            message = f"out of memory. {message}".rstrip()
        reason = f"{type(error).__name__}: {message}".removesuffix(": ")
        return cls(f"{reason} (in plugin '{plugin}')" if plugin else reason, "".join(lines))

    def __str__(self) -> str:
        return f"{self.reason}\n{self.traceback}".rstrip()


@contextlib.contextmanager
def running(part: Bound[Any]) -> Iterator[None]:
    """Mark exceptions from this block with the part of the suite whose code raised them."""
    try:
        yield
    except (Exception, SystemExit) as error:
        vars(error).setdefault("mvbench_part", part)
        raise


def part_at_fault(error: BaseException) -> Bound[Any] | None:
    """The part that was `running` when `error` was raised."""
    return vars(error).get("mvbench_part")
