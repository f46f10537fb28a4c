"""Compiling inner loops with numba on first use, into a cache on disk that is never stale."""

import contextlib
import functools
import hashlib
import os
import tempfile
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, TypeVar

import platformdirs
from filelock import FileLock

from mvbench.clock import stopped

F = TypeVar("F", bound=Callable[..., Any])
_LONGEST_WAIT = 120  # seconds, for another process that is compiling


def compiled(function: F, fastmath: Collection[str] = ("reassoc", "contract")) -> F:
    """`numba.njit`, cached on disk also where the package is installed read-only.

    Division follows IEEE, which lets loops vectorise and turns a breakdown into a NaN. Under the
    default LLVM flags in `fastmath`, sums may be reordered, but infinities keep their meaning.
    Compilation counts in no cell's times, nor toward its time limit.
    """
    import numba

    package = Path(function.__code__.co_filename).parent
    while (package.parent / "__init__.py").is_file():
        package = package.parent
    folder = _cache_folder(package)
    settings: Any = numba.config
    before, settings.CACHE_DIR = settings.CACHE_DIR, str(folder or "")
    try:
        jit: Any = numba.njit(cache=bool(folder), error_model="numpy", fastmath=set(fastmath))
        dispatcher = jit(function)
    finally:
        settings.CACHE_DIR = before
    if not settings.DISABLE_JIT:
        dispatcher.compile = _compiling(folder)(dispatcher.compile)
    return dispatcher


@contextlib.contextmanager
def _compiling(folder: Path | None) -> Iterator[None]:
    """Time a compilation. One process does it, and the others then find its work in the cache."""
    from numba.core.compiler_lock import global_compiler_lock

    with global_compiler_lock, stopped() as outermost, contextlib.ExitStack() as stack:
        if folder and outermost:
            with contextlib.suppress(OSError, NotImplementedError):  # The lock only saves work.
                stack.enter_context(FileLock(folder / "lock", timeout=_LONGEST_WAIT))
        yield


@functools.cache
def _cache_folder(source: Path) -> Path | None:
    """A writable folder named after all the code in `source`.

    numba by itself watches only a function's own file, and would miss a change to one it calls.
    """
    code = hashlib.sha256(b"".join(file.read_bytes() for file in sorted(source.rglob("*.py"))))
    for root in _roots(source):
        folder = root / f"numba-{code.hexdigest()[:16]}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        return folder
    return None


def _roots(source: Path) -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
    yield source / "__pycache__"
    yield platformdirs.user_cache_path("mvbench")
    if hasattr(os, "getuid"):
        # Cached code is run, so a shared temporary folder must be this user's alone.
        private = Path(tempfile.gettempdir()) / f"mvbench-{os.getuid()}"
        try:
            private.mkdir(mode=0o700, exist_ok=True)
        except OSError:
            return
        if (facts := private.lstat()).st_uid == os.getuid() and not facts.st_mode & 0o077:
            yield private
