"""The limit on what is held in memory at once."""

import contextlib
import os
from pathlib import Path

import psutil

from mvbench.errors import Unsuitable

WORKER_MEMORY = "MVBENCH_WORKER_MEMORY"
_SHARE_OF_MEMORY = 0.5
_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def total_memory() -> int:
    """The bytes that this process may use: the machine's, or a container's or batch job's limit."""
    limits = [psutil.virtual_memory().total]
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controllers not in ("", "memory"):  # In version 2, and in version 1.
            continue
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            with contextlib.suppress(OSError, ValueError):  # Absent, or "max".
                limits.append(int((_CGROUPS / controllers / folder / name).read_text()))
    return min(limits)


def worker_memory() -> float:
    """This process's share of the memory. A run tells each of its workers."""
    return float(os.environ.get(WORKER_MEMORY) or total_memory())


def gigabytes(size: float) -> str:
    """A number of bytes, for a message."""
    return f"{size / 2**30:,.1f} GB"


def check_memory(needed: float, what: str, remedy: str = "") -> None:
    """Raise if `what`, which takes `needed` bytes, would fill over half of the memory."""
    if needed > _SHARE_OF_MEMORY * (total := total_memory()):
        raise Unsuitable(
            f"{what} needs {gigabytes(needed)} or more, which is over half of this machine's "
            f"{gigabytes(total)} of memory. {remedy}".rstrip()
        )
