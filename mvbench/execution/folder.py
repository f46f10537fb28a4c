"""Claiming a run's output folder."""

import contextlib
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from mvbench.errors import InputError
from mvbench.store.database import FILE_NAME
from mvbench.store.packed import INDEX_NAME

LOG_NAME = "plugins.log"
_LOCK_NAME = ".mvbench.lock"
_SCRATCH_NAME = ".mvbench-scratch"
# A report's file is written under such a name, with its writer's process id, and then renamed.
_DRAFT = re.compile(r"\..+\.(?:bib|csv|html|json|md|pdf|png|tex)\.(\d{1,9})\.tmp")


def default_folder(suite_name: str) -> Path:
    """`reports/<suite name>`, with whatever could lead out of `reports` replaced."""
    return Path("reports") / (re.sub(r"[^\w.+-]+", "-", suite_name).strip(".-")[:100] or "suite")


def check_folder(folder: Path, outputs: Iterable[str]) -> None:
    """Refuse a folder in which a run would overwrite files that no run wrote."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. The output needs a folder.")
    if (folder / INDEX_NAME).exists():
        raise InputError(f"{folder} is a packed reference. Choose another output folder.")
    if not (folder / FILE_NAME).exists():
        for name in (*outputs, LOG_NAME):
            if (folder / name).exists():
                raise InputError(
                    f"{folder} already has a '{name}', but no {FILE_NAME}, so no run of mvbench "
                    "wrote it. Nothing was changed: choose another output folder."
                )


@contextlib.contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Keep other runs out of the folder. The system frees the lock if this process dies."""
    lock = FileLock(folder / _LOCK_NAME, timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _check_locks_work(folder)
        lock.acquire()
    except Timeout:
        raise InputError(
            f"another run is using {folder}. Wait for it to end, or choose another output folder."
        ) from None
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}.") from None
    try:
        if (folder / FILE_NAME).exists():
            _clear_drafts(folder)
        yield
    finally:
        lock.release()


def _check_locks_work(folder: Path) -> None:
    """filelock takes a file system without locks for one whose lock is held."""
    if sys.platform == "win32":
        return
    import fcntl

    with tempfile.TemporaryFile(dir=folder) as own:
        try:
            fcntl.flock(own, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            raise InputError(
                f"the file system of {folder} gives no locks ({error.strerror}), and the store "
                "needs them. Choose a folder on a local disk, or have it mounted with locking."
            ) from None


def _clear_drafts(folder: Path) -> None:
    """Remove what a process that was killed while it wrote a report left half-written."""
    for path in (*folder.glob(".*.tmp"), *folder.glob("figures/.*.tmp")):
        if (draft := _DRAFT.fullmatch(path.name)) and not psutil.pid_exists(int(draft[1])):
            path.unlink(missing_ok=True)


@contextlib.contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    """An empty folder for the workers' data, inside a claimed one. It clears a killed run's."""
    path = folder.resolve() / _SCRATCH_NAME
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(exist_ok=True)
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)
