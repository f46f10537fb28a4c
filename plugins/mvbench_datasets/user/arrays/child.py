"""Reading in a child process, since scipy and the HDF5 library can crash on a damaged file."""

import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

from mvbench import InputError

from .values import Damaged

_SECONDS, _SECONDS_PER_MEGABYTE = 30, 2
# The pickle is written by the child, from arrays. No pickle comes from the file.
_PROGRAM = """
import importlib, pickle, sys
module, function, path, *sys.path[:] = sys.argv[1:]
try:
    result = getattr(importlib.import_module(module), function)(path)
except ValueError as error:
    if not type(error).__module__.startswith("mvbench"):
        raise
    result = error
pickle.dump(result, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
"""


def read_in_child(module: str, function: str, path: Path) -> Any:
    """What `module.function(path)` returns. An `InputError` that it raises is raised here."""
    seconds = _SECONDS + _SECONDS_PER_MEGABYTE * path.stat().st_size / 2**20
    command = [sys.executable, "-P", "-W", "ignore", "-c", _PROGRAM, module, function, str(path)]
    try:
        child = subprocess.run(
            [*command, *sys.path], input=b"", capture_output=True, timeout=seconds, check=False
        )
    except subprocess.TimeoutExpired:
        raise Damaged(f"it was not read in {seconds:.0f} seconds") from None
    if child.returncode:
        last_line = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        last_line = last_line.removeprefix(f"{Damaged.__module__}.Damaged: ")
        raise Damaged(last_line or "the library that reads it crashed")
    if isinstance(result := pickle.loads(child.stdout), InputError):
        raise result
    return result
