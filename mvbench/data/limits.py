"""The limit on what is held in memory at once."""

import psutil

from mvbench.errors import Unsuitable

_SHARE_OF_MEMORY = 0.5


def check_memory(needed: float, what: str, remedy: str = "") -> None:
    """Raise if `what`, which takes `needed` bytes, would fill over half of the memory."""
    total = psutil.virtual_memory().total
    if needed > _SHARE_OF_MEMORY * total:
        raise Unsuitable(
            f"{what} needs {needed / 2**30:,.1f} GB or more, which is over half of this machine's "
            f"{total / 2**30:,.0f} GB of memory. {remedy}".rstrip()
        )
