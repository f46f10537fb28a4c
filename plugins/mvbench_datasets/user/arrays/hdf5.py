"""HDF5 files: plain ones, and MAT files of version 7.3, in which every array is transposed."""

from pathlib import Path
from typing import Any

import numpy as np

from .child import read_in_child
from .npz import sparse_matrix
from .values import (
    MATLAB_OBJECT,
    MAX_DEPTH,
    TOO_DEEP,
    Budget,
    Damaged,
    Unreadable,
    compressed_columns,
    plain_array,
    text_rows,
)

PLAIN_SUFFIXES = (".h5", ".hdf5")
_CLASSES = {"", "cell", "struct", "char", "logical", "double", "single", "canonical empty"}
_CLASSES |= {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
_ELSEWHERE = Unreadable("a link to data kept elsewhere", "Save the data in the file itself.")
_OTHER_TYPE = Unreadable("neither numbers nor text", "Save it as an array of either.")
_DATA_FRAME = Unreadable(
    "a table of pandas or AnnData", "Save it as Parquet or CSV, or name an AnnData file .h5ad."
)


def read_hdf5(path: Path) -> dict[str, Any]:
    """The file's variables."""
    return read_in_child(__name__, "contents", path)


def contents(path: str | Path) -> dict[str, Any]:
    """What the child process computes."""
    import h5py

    with h5py.File(path, "r", locking=False) as file:
        return _Walker(file, Path(path).suffix.lower() in PLAIN_SUFFIXES).fields(file, 0)


class _Walker:
    def __init__(self, file: Any, is_plain: bool) -> None:
        self.file = file
        self.is_plain = is_plain
        self.budget = Budget()
        self.ancestors: list[Any] = []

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

        if node in self.ancestors:
            raise Damaged("a cell array or struct contains itself")
        if depth > MAX_DEPTH:
            return TOO_DEEP
        kind = node.attrs.get("MATLAB_class", "")
        kind = kind.decode() if isinstance(kind, bytes) else str(kind)
        if kind not in _CLASSES:
            return MATLAB_OBJECT
        if "pandas_type" in node.attrs or "column-order" in node.attrs:
            return _DATA_FRAME
        if isinstance(node, h5py.Datatype):
            return _OTHER_TYPE
        self.ancestors.append(node)
        is_group = isinstance(node, h5py.Group)
        value = self.group(node, depth) if is_group else self.dataset(node, kind, depth)
        self.ancestors.pop()
        return value

    def group(self, node: Any, depth: int) -> Any:
        fields = self.fields(node, depth)
        if "MATLAB_sparse" not in node.attrs:
            return self.compressed(node, fields) if self.is_plain else fields
        if _ELSEWHERE in [each for each in fields.values() if isinstance(each, Unreadable)]:
            return _ELSEWHERE
        nothing = np.empty(0, dtype=int)  # A matrix of zeros has neither values nor indices.
        data, indices, starts = (fields.get(key, nothing).ravel() for key in ("data", "ir", "jc"))
        rows = int(node.attrs["MATLAB_sparse"])
        self.budget.spend(8 * rows)
        return compressed_columns(data, indices, starts, (rows, len(starts) - 1))

    def compressed(self, node: Any, fields: dict[str, Any]) -> Any:
        """The sparse matrix that a group holds the CSR or CSC arrays of, or else its fields."""
        parts = {"shape": node.attrs.get("shape", node.attrs.get("h5sparse_shape"))} | fields
        keys = ("data", "indices", "indptr", "shape")
        if not all(isinstance(parts.get(key), np.ndarray) for key in keys):
            return fields
        forms = ("csr", "csc")
        hints = str([*node.attrs.values(), fields.get("format")])
        sides = zip(forms, parts["shape"], strict=True)
        fitting = [form for form, side in sides if side + 1 == len(parts["indptr"])]
        parts["format"] = max(fitting or forms, key=lambda form: form in hints)
        return sparse_matrix(parts, self.budget)

    def dataset(self, node: Any, kind: str, depth: int) -> Any:
        import h5py

        if node.external or node.is_virtual:
            return _ELSEWHERE
        if node.attrs.get("MATLAB_empty", 0) or node.shape is None:
            return np.array([""]) if kind == "char" else np.empty((0, 0))
        is_cell = h5py.check_ref_dtype(node.dtype) is h5py.Reference
        is_complex = node.dtype.names == ("real", "imag")
        is_plain = self.is_plain and not kind
        if is_plain and not _is_numbers_or_text(node.dtype):
            return _OTHER_TYPE
        if not (is_plain or is_cell or is_complex or node.dtype.kind in "biuf"):
            return MATLAB_OBJECT
        self.budget.spend(float(np.prod(node.shape, dtype=float)) * max(node.dtype.itemsize, 8))
        data = np.asarray(node[()])
        if is_plain:
            return plain_array(data)
        if is_cell:
            return [self.value(self.file[each], depth + 1) for each in data.ravel()]
        if is_complex:
            return (data["real"] + 1j * data["imag"]).T
        if kind == "char":
            return text_rows(np.atleast_2d(data.T))
        return data.T != 0 if kind == "logical" else data.T


def _is_numbers_or_text(dtype: np.dtype) -> bool:
    import h5py

    if dtype.names:
        return all(_is_numbers_or_text(dtype[name].base) for name in dtype.names)
    return dtype.kind in "biufc" or h5py.check_string_dtype(dtype) is not None
