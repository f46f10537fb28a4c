"""MAT files of version 7.3, which are HDF5 files with every array transposed.

The HDF5 library can crash or loop for ever on a damaged file, so it runs in a process of its own.
"""

import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from mvbench import InputError

from .values import (
    MATLAB_OBJECT,
    MAX_DEPTH,
    TOO_DEEP,
    Budget,
    Damaged,
    Unreadable,
    compressed_columns,
    text_rows,
)

_SECONDS, _SECONDS_PER_MEGABYTE = 30, 2
_CHILD = f"import sys; sys.path[:] = sys.argv[2:]; import {__name__} as m; m.answer(sys.argv[1])"
_CLASSES = {"", "cell", "struct", "char", "logical", "double", "single", "canonical empty"}
_CLASSES |= {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
_ELSEWHERE = Unreadable("a link to data kept elsewhere", "Save the data in the file itself.")


def read_mat73(path: Path) -> dict[str, Any]:
    """The file's variables."""
    seconds = _SECONDS + _SECONDS_PER_MEGABYTE * path.stat().st_size / 2**20
    command = [sys.executable, "-c", _CHILD, str(path), *sys.path]
    try:
        child = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds, check=False
        )
    except subprocess.TimeoutExpired:
        raise Damaged(f"the HDF5 library did not finish it in {seconds:.0f} seconds") from None
    if child.returncode:
        last_words = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Damaged(last_words or "the HDF5 library crashed on it")
    # This pickle is written by `answer`, from plain arrays. No pickle comes from the file.
    result = pickle.loads(child.stdout)
    if isinstance(result, Exception):
        raise result
    return result


def answer(path: str) -> None:
    """In the child process: write the variables, or the refusal, to standard output."""
    import h5py

    result: Any
    try:
        with h5py.File(path, "r", locking=False) as file:
            result = _Walker(file).fields(file, 0)
    except (InputError, Damaged) as error:
        result = error
    pickle.dump(result, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)


class _Walker:
    def __init__(self, file: Any) -> None:
        self.file = file
        self.budget = Budget()
        self.open: list[Any] = []

    def fields(self, group: Any, depth: int) -> dict[str, Any]:
        import h5py

        return {
            name: self.value(group[name], depth + 1)
            if isinstance(group.get(name, getlink=True), h5py.HardLink)
            else _ELSEWHERE
            for name in group
            if not name.startswith("#")
        }

    def value(self, node: Any, depth: int) -> Any:
        import h5py

        if node in self.open:
            raise Damaged("a cell array or struct contains itself")
        if depth > MAX_DEPTH:
            return TOO_DEEP
        kind = node.attrs.get("MATLAB_class", "")
        kind = kind.decode() if isinstance(kind, bytes) else str(kind)
        if kind not in _CLASSES:
            return MATLAB_OBJECT
        self.open.append(node)
        is_group = isinstance(node, h5py.Group)
        value = self.group(node, depth) if is_group else self.dataset(node, kind, depth)
        self.open.pop()
        return value

    def group(self, node: Any, depth: int) -> Any:
        fields = self.fields(node, depth)
        if "MATLAB_sparse" not in node.attrs:
            return fields
        if _ELSEWHERE in [each for each in fields.values() if isinstance(each, Unreadable)]:
            return _ELSEWHERE
        nothing = np.empty(0, dtype=int)  # A matrix of zeros has neither values nor indices.
        data, indices, starts = (fields.get(key, nothing).ravel() for key in ("data", "ir", "jc"))
        rows = int(node.attrs["MATLAB_sparse"])
        self.budget.spend(8 * rows)
        return compressed_columns(data, indices, starts, (rows, len(starts) - 1))

    def dataset(self, node: Any, kind: str, depth: int) -> Any:
        import h5py

        if node.external or node.is_virtual:
            return _ELSEWHERE
        if node.attrs.get("MATLAB_empty", 0):
            return np.array([""]) if kind == "char" else np.empty((0, 0))
        is_cell = h5py.check_ref_dtype(node.dtype) is h5py.Reference
        is_complex = node.dtype.names == ("real", "imag")
        if not (is_cell or is_complex or node.dtype.kind in "biuf"):
            return MATLAB_OBJECT
        self.budget.spend(float(np.prod(node.shape, dtype=float)) * max(node.dtype.itemsize, 8))
        data = np.asarray(node[()])
        if is_cell:
            return [self.value(self.file[each], depth + 1) for each in data.ravel()]
        if is_complex:
            return (data["real"] + 1j * data["imag"]).T
        if kind == "char":
            return text_rows(np.atleast_2d(data.T))
        return data.T != 0 if kind == "logical" else data.T
