"""numpy's NPZ and NPY files, and the sparse matrices that are kept in them."""

import math
import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from .values import Budget, Damaged, Unreadable, compressed_columns, plain_array

_PICKLED = Unreadable(
    "an array of Python objects, which is a pickle and could run code when read",
    "Save each view as an array of numbers, and text with .astype(str): "
    "np.savez(path, X1=X1, X2=X2, y=y). Save a sparse view with scipy.sparse.save_npz.",
)
_ONLY = "array"


def read_npy(path: Path) -> dict[str, Any]:
    """The file's array, or the fields of a structured array."""
    with path.open("rb") as stream:
        value = _array(stream, path.stat().st_size, Budget())
    return value if isinstance(value, dict) else {_ONLY: value}


def read_npz(path: Path) -> dict[str, Any]:
    """The file's arrays, with the parts of each sparse matrix put together."""
    budget, arrays = Budget(), {}
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if member.comment.count(b"PK\x01\x02"):
                raise Damaged("its list of members is broken")
            with archive.open(member) as stream:
                if member.filename.endswith(".npy"):
                    arrays[member.filename[:-4]] = _array(stream, member.file_size, budget)
    if {"format", "shape", "data"} <= arrays.keys():
        return {_ONLY: sparse_matrix(arrays, budget)}
    for prefix in [name.removesuffix("indptr") for name in arrays if name.endswith("indptr")]:
        keys = ("data", "indices", "indptr", "shape")
        if all(isinstance(arrays.get(prefix + key), np.ndarray) for key in keys):
            parts = {key: arrays.pop(prefix + key) for key in keys}
            parts["format"] = arrays.pop(prefix + "format", "csr")
            arrays[prefix.rstrip("_.") or _ONLY] = sparse_matrix(parts, budget)
    return arrays


def _array(stream: IO[bytes], size: int, budget: Budget) -> Any:
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        return _PICKLED
    needed = math.prod(shape) * dtype.itemsize
    if needed != size - stream.tell():
        raise Damaged("an array's shape does not fit its values")
    budget.spend(max(needed, math.prod(shape)))
    stream.seek(0)
    return plain_array(npy.read_array(stream, allow_pickle=False))


def sparse_matrix(parts: dict[str, Any], budget: Budget) -> Any:
    """The matrix whose `format`, `shape`, `data` and indices these are."""
    form, data = str(parts["format"]), parts["data"]
    if form not in ("csr", "csc", "coo") or len(parts["shape"]) != 2:
        return Unreadable(f"a sparse array in {form} form", "Save it as a matrix, with .tocsr().")
    rows, columns = map(int, parts["shape"])
    budget.spend(8 * (rows + columns))
    if form == "coo":
        where = parts["coords"] if "coords" in parts else (parts["row"], parts["col"])
        return sparse.coo_array((data, tuple(where)), shape=(rows, columns)).tocsr()
    if form == "csc":
        return compressed_columns(data, parts["indices"], parts["indptr"], (rows, columns))
    return compressed_columns(data, parts["indices"], parts["indptr"], (columns, rows)).T
