"""Describing a plugin's exceptions and warnings, and telling which part of a suite raised one."""

import contextlib
import re
import traceback
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mvbench.evaluation.recipe import Bound

MAX_WARNINGS = 10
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


@contextlib.contextmanager
def recorded_warnings() -> Iterator[list[str]]:
    """A list that gets a line for each kind of warning, as the block ends.

    Warnings that differ only in their numbers are one kind.
    """
    lines: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for for_developers in (DeprecationWarning, PendingDeprecationWarning, ResourceWarning):
            warnings.simplefilter("ignore", for_developers)
        yield lines
    kinds: dict[str, str] = {}
    for warning in caught:
        text = f"{warning.category.__name__}: {' '.join(str(warning.message).split())}"[:400]
        kinds.setdefault(re.sub(r"[-+\d.e]*\d", "", text), text)
    lines += list(kinds.values())[:MAX_WARNINGS]
