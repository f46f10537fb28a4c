"""Describing an exception that a plugin raised."""

import traceback
from dataclasses import dataclass
from pathlib import Path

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
