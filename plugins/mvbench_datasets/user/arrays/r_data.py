"""R's .rds, .rda and .RData files, parsed by the package rdata.

An R object becomes a `Named` array, a DataFrame, a dict, a list or `Unreadable`. The tree is
converted here, since rdata's own conversion fails on a whole file for one function in it, and
loses the shape and the names of text and factors.
"""

import copy
import functools
import importlib.util
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mvbench import InputError, Unsuitable
from mvbench.io import sha256_of

from .child import read_in_child
from .values import MAX_DEPTH, TOO_DEEP, Named, Unreadable, compressed_columns

R_SUFFIXES = (".rds", ".rda", ".rdata")
_LATIN1, _UTF8 = 1 << 2, 1 << 3  # Flags of a string.
_NOT_DATA = Unreadable("an R function, formula or the like", "Save its data as a matrix.")
_OTHER_MATRIX = Unreadable(
    "a symmetric, triangular or other special Matrix",
    'Convert it with as(as(x, "generalMatrix"), "CsparseMatrix"), and save it again.',
)


def require_rdata() -> None:
    """Raise unless the package that parses R's files is installed."""
    if not importlib.util.find_spec("rdata"):
        raise Unsuitable("reading it needs rdata: pip install 'mvbench[formats]'")


def read_r(path: Path) -> dict[str, Any]:
    """As `contents`, in a child process."""
    require_rdata()
    return copy.deepcopy(_read_last(path.absolute(), sha256_of(path)))


@functools.lru_cache(maxsize=1)
def _read_last(path: Path, _checksum: str) -> Any:
    """A file is opened to see what it holds, and again for each view in it."""
    return read_in_child(__name__, "contents", path)


def contents(path: str | Path) -> dict[str, Any]:
    """The file's objects by name. Those of an .rds file are its fields, or else one, `data`."""
    from rdata.parser import parse_file

    try:
        parsed = parse_file(Path(path))
    except NotImplementedError as error:
        raise InputError(
            f"it is no R data file, or holds what rdata cannot parse ({error}). Save only the "
            "matrices and data frames that you need, with saveRDS."
        ) from None
    found = _Converter(parsed.extra.encoding or "utf-8").convert(parsed.object, ())
    return found if isinstance(found, dict) else {"data": found}


def is_frame(value: Any) -> bool:
    """Whether a converted object is a data frame."""
    return hasattr(value, "iloc")


def row_names(frame: Any) -> np.ndarray | None:
    """A converted data frame's row names, unless they are R's automatic ones."""
    return None if frame.index.dtype.kind == "i" else frame.index.to_numpy(str)


def as_values(value: Any, named: list[Named]) -> Any:
    """A converted object in the terms of a MAT file. Its arrays are also added to `named`."""
    if isinstance(value, dict):
        return {name: as_values(each, named) for name, each in value.items()}
    if isinstance(value, list):
        return [as_values(each, named) for each in value]
    if is_frame(value):
        rows = row_names(value)
        if value.shape[1] > 1 and all(dtype.kind in "biuf" for dtype in value.dtypes):
            names = (rows, value.columns.to_numpy(str))
            return as_values(Named(value.to_numpy(float), names, is_frame=True), named)
        columns = [
            each.to_numpy(str if each.dtype == object else None) for _, each in value.items()
        ]
        return as_values(_struct(value.columns, [Named(each, (rows,)) for each in columns]), named)
    if isinstance(value, Named):
        named.append(value)
        return value.values
    return value


def _struct(names: Iterable[str], members: list[Any]) -> dict[str, Any]:
    """The members by name. R lets names be empty or repeat, and such a one gains its position."""
    fields: dict[str, Any] = {}
    for position, (name, member) in enumerate(zip(map(str, names), members, strict=True)):
        fields[name if name and name not in fields else f"{name}_{position}"] = member
    return {name: member for name, member in fields.items() if member is not None}


def _without_mask(values: np.ndarray) -> np.ndarray:
    """Integers and truth values with NaN for NA, which rdata masks."""
    if np.ma.is_masked(values):
        return np.where(np.ma.getmaskarray(values), np.nan, np.ma.getdata(values))
    return np.asarray(values)


def _frame(names: Any, members: list[Any], rows: np.ndarray | None) -> Any:
    """A DataFrame; or, if a column is a matrix or a list, a struct that keeps the row names."""
    import pandas as pd

    if all(isinstance(each, Named) and each.values.ndim == 1 for each in members):
        columns = {position: each.values for position, each in enumerate(members)}
        return pd.DataFrame(columns, index=rows).set_axis(list(map(str, names)), axis=1)
    for position, each in enumerate(members):
        if isinstance(each, Named) and rows is not None:
            members[position] = Named(each.values, (rows, *each.names[1:]))
    return _struct(names, members)


def _matrix(kind: str, slots: dict[str, Any]) -> Any:
    """An object of the package Matrix."""
    if not re.fullmatch(r"[dln]g[CRTe]Matrix", kind):
        return _OTHER_MATRIX
    part = {name: each.values for name, each in slots.items() if isinstance(each, Named)}
    height, width = part["Dim"].tolist()
    values = part["x"] if "x" in part else np.ones(len(part["j" if kind[2] == "R" else "i"]))
    if kind[2] == "C":
        matrix = compressed_columns(values, part["i"], part["p"], (height, width))
    elif kind[2] == "R":
        matrix = compressed_columns(values, part["j"], part["p"], (width, height)).T
    elif kind[2] == "T":
        matrix = sparse.csc_array((values * 1.0, (part["i"], part["j"])), shape=(height, width))
    else:
        matrix = values.reshape((height, width), order="F")
    return Named(matrix, _axis_names(slots["Dimnames"], 2))


def _axis_names(dimnames: Any, ndim: int) -> tuple[np.ndarray | None, ...]:
    if not dimnames:
        return (None,) * ndim
    return tuple(None if each is None else each.values.astype(str) for each in dimnames)


class _Converter:
    """Converts rdata's nodes. `parents` are the ids of the nodes above the one in hand."""

    def __init__(self, encoding: str) -> None:
        self.encoding = encoding

    def convert(self, node: Any, parents: tuple[int, ...], keep_names: bool = True) -> Any:
        node = node.referenced_object or node
        kind = node.info.type.name
        if kind in ("NILVALUE", "NIL", "SYM"):  # An empty slot holds a symbol.
            return None
        if len(parents) > MAX_DEPTH or id(node) in parents:
            return TOO_DEEP
        parents = (*parents, id(node))
        if kind in ("LIST", "ENV"):
            table = node.value.hash_table.value or () if kind == "ENV" else ()
            chains = [node.value.frame, *table] if kind == "ENV" else [node]
            pairs = [pair for chain in chains for pair in self._pairs(chain)]
            members = [self.convert(member, parents) for _, member in pairs]
            return _struct([name for name, _ in pairs], members)
        if kind not in ("LGL", "INT", "REAL", "CPLX", "STR", "VEC", "S4"):
            return _NOT_DATA
        attributes = {
            name: self.convert(member, parents, keep_names=name.lower() != "dimnames")
            for name, member in self._pairs(node.attributes)
        }
        classes = attributes.pop("class").values.tolist() if "class" in attributes else []
        if kind == "S4":
            return self._object(classes[0] if classes else "", attributes)
        if kind != "VEC":
            return self._array(node, classes, attributes)
        members = [self.convert(member, parents) for member in node.value]
        if not keep_names:
            return members
        if "names" not in attributes:
            return [Named(np.empty(0), (None,)) if each is None else each for each in members]
        if "data.frame" not in classes:
            return _struct(attributes["names"].values, members)
        rows = attributes["row.names"].values
        # Automatic row names are stored as NA and their count, which has made them floats.
        is_automatic = rows.dtype.kind == "f" or np.array_equal(rows, np.arange(len(rows)) + 1)
        names = attributes["names"].values
        return _frame(names, members, None if is_automatic else rows.astype(str))

    def _object(self, kind: str, slots: dict[str, Any]) -> Any:
        if "Dim" in slots and "Dimnames" in slots:
            return _matrix(kind, slots)
        if kind in ("DFrame", "DataFrame"):  # Bioconductor's data frame.
            columns, rows = slots["listData"] or {}, getattr(slots["rownames"], "values", None)
            return _frame(columns, list(columns.values()), rows)
        slots.pop(".__classVersion__", None)
        return _struct(slots, list(slots.values()))

    def _array(self, node: Any, classes: list[str], attributes: dict[str, Any]) -> Named:
        if node.info.type.name == "STR":
            values = np.array(list(map(self._text, node.value)), dtype=str)
        else:
            values = _without_mask(node.value)
        if "factor" in classes:
            values = np.append("", attributes["levels"].values)[np.nan_to_num(values).astype(int)]
        elif "integer64" in classes:  # The bits of each double are those of an integer.
            whole = values.astype(np.float64).view(np.int64)
            values = _without_mask(np.ma.masked_equal(whole, np.iinfo(np.int64).min))
        elif "Date" in classes or "POSIXct" in classes:
            times = values.astype(f"datetime64[{'D' if 'Date' in classes else 's'}]")
            values = np.where(np.isnat(times), "", times.astype(str))
        if values.dtype.kind == "f":  # R's NA is a signalling NaN, at which numpy warns.
            values = np.where(np.isnan(values), np.nan, values)
        if "dim" not in attributes:
            return Named(values, _axis_names([attributes.get("names")], 1))
        values = values.reshape(attributes["dim"].values, order="F")
        return Named(values, _axis_names(attributes.get("dimnames"), values.ndim))

    def _pairs(self, node: Any) -> Iterator[tuple[str, Any]]:
        """The names and members of a pairlist."""
        while node is not None and node.info.type.name == "LIST":
            symbol = node.tag and (node.tag.referenced_object or node.tag)
            yield self._text(symbol.value) if symbol else "", node.value[0]
            node = node.value[1]

    def _text(self, node: Any) -> str:
        """A string. NA is the empty one, as in the other formats."""
        flags = node.info.gp
        encoding = "utf-8" if flags & _UTF8 else "latin-1" if flags & _LATIN1 else self.encoding
        return str((node.value or b"").decode(encoding, "replace"))
