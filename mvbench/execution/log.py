"""Passing on what a worker prints, with the name of its cell before each line."""

import contextlib
import os
import sys
import tempfile
import threading
from pathlib import Path

from mvbench.wording import one_line

_POLL_SECONDS = 1.0


class CellLog:
    """The worker writes to `spool`, a file, so that nothing blocks it or is lost when it crashes.

    Lines are copied from there to `log`, or to standard error.
    """

    def __init__(self, folder: Path, log: Path | None) -> None:
        descriptor, name = tempfile.mkstemp(dir=folder, suffix=".log")
        self.spool, self._log, self._label = Path(name), log, b""
        self._reader, self._rest = os.fdopen(descriptor, "rb"), b""
        self._lock, self._closed = threading.Lock(), threading.Event()
        threading.Thread(target=self._follow, daemon=True).start()

    def begin(self, label: str) -> None:
        """What is printed from now on is this cell's."""
        self._label = f"[{one_line(label)}] ".encode(errors="backslashreplace")

    def flush(self, *, unfinished: bool = True) -> None:
        """Copy the lines that are waiting, and with `unfinished`, one that has no end yet."""
        with self._lock:
            if self._reader.closed:
                return
            lines = (self._rest + self._reader.read()).splitlines(keepends=True)
            waits = lines and not unfinished and not lines[-1].endswith(b"\n")
            self._rest = lines.pop() if waits else b""
            text = b"".join(self._label + line.rstrip(b"\r\n") + b"\n" for line in lines)
            if text and self._log:
                with contextlib.suppress(OSError), self._log.open("ab", buffering=0) as file:
                    file.write(text)
            elif text:
                sys.stderr.write(text.decode(errors="replace"))

    def close(self) -> None:
        self._closed.set()
        self.flush()
        with self._lock:
            self._reader.close()

    def _follow(self) -> None:
        while not self._closed.wait(_POLL_SECONDS):
            self.flush(unfinished=False)
