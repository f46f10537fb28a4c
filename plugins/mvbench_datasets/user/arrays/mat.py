"""MAT files up to version 7, which scipy reads."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from .child import read_in_child
from .values import MATLAB_OBJECT, MAX_DEPTH, TOO_DEEP, Budget, Damaged, compressed_columns


def read_mat(path: Path) -> dict[str, Any]:
    """The file's variables."""
    Budget().spend(path.stat().st_size)  # Its values take at least this, and are counted below.
    budget = Budget()

    def plain(value: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            return TOO_DEEP
        if sparse.issparse(value):
            budget.spend(8 * sum(value.shape) + 12 * value.nnz)
            value = value.tocsc()
            return compressed_columns(value.data, value.indices, value.indptr, value.shape)
        if value is None:  # What a struct without fields holds.
            return {}
        if type(value) is not np.ndarray:
            return MATLAB_OBJECT
        budget.spend(8 * math.prod(value.shape))
        if fields := value.dtype.names:
            structs = [
                {field: plain(each[field], depth + 1) for field in fields}
                for each in value.ravel("F")
            ]
            return structs[0] if len(structs) == 1 else structs
        if value.dtype == object:
            return [plain(each, depth + 1) for each in value.ravel("F")]
        if value.dtype.kind == "U":
            return np.char.rstrip(value, " \0") if value.size else np.array([""])
        return value

    found = read_in_child("scipy.io", "loadmat", path.absolute())
    if variables := {name: plain(each, 0) for name, each in found.items() if name[:2] != "__"}:
        return variables
    raise Damaged("it ends before its first variable")
