"""MAT files of version 7.3, which are HDF5 files with every array transposed."""

from pathlib import Path
from typing import Any

import numpy as np

from mvbench import InputError

from .child import read_in_child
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

_CLASSES = {"", "cell", "struct", "char", "logical", "double", "single", "canonical empty"}
_CLASSES |= {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
_ELSEWHERE = Unreadable("a link to data kept elsewhere", "Save the data in the file itself.")


def read_mat73(path: Path) -> dict[str, Any]:
    """The file's variables."""
    result = read_in_child(__name__, "variables_or_refusal", path)
    if isinstance(result, Exception):
        raise result
    return result


def variables_or_refusal(path: str) -> Any:
    """What the child process computes."""
    import h5py

    try:
        with h5py.File(path, "r", locking=False) as file:
            return _Walker(file).fields(file, 0)
    except (InputError, Damaged) as error:
        return error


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
