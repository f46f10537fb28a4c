"""Paths that a suite gives, which are relative to the suite's file, and writing a file whole."""

import contextlib
import os
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path

_folder: ContextVar[Path] = ContextVar("folder")


@contextlib.contextmanager
def relative_to(folder: Path) -> Iterator[None]:
    """Within this block, `locate` starts from `folder`."""
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)


def locate(path: str | Path) -> Path:
    """A path among a data set's parameters: beside the suite in a run, and as given otherwise."""
    return _folder.get(Path()) / Path(path).expanduser()


def write_atomically(path: Path, content: bytes) -> None:
    """Replace the file whole or not at all."""
    path.parent.mkdir(exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
