"""MAT files of version 5, which MATLAB writes with -v6 and -v7.

scipy's compiled reader trusts a file's type codes, so a damaged file can crash the interpreter.
Checking every element beforehand is as much work as reading it, which this module does.
"""

import math
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .values import (
    MATLAB_OBJECT,
    MAX_DEPTH,
    TOO_DEEP,
    Budget,
    Damaged,
    compressed_columns,
    text_rows,
)

_HEADER = 128
_MATRIX, _COMPRESSED, _UTF8, _UTF16, _UTF32 = range(14, 19)
_NUMBERS = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8"}
_NUMBERS |= {12: "i8", 13: "u8", _UTF8: "u1", _UTF16: "u2", _UTF32: "u4"}
_CELL, _STRUCT, _OBJECT, _CHAR, _SPARSE = range(1, 6)
_FUNCTION, _OPAQUE = 16, 17
_COMPLEX, _LOGICAL = 0x800, 0x200
_BEST_COMPRESSION = 1032  # The limit of the deflate format.

_Element = tuple[int, memoryview]


def read_mat5(path: Path, order: str) -> dict[str, Any]:
    """The variables of a file whose byte order is `order`, `<` or `>`."""
    parser = _Parser(order)
    parser.budget.spend(path.stat().st_size)
    variables = {}
    for kind, body in parser.elements(memoryview(path.read_bytes())[_HEADER:]):
        name, value = parser.matrix(parser.inflate(body) if kind == _COMPRESSED else (kind, body))
        if name:  # MATLAB keeps the innards of objects in a variable without a name.
            variables[name] = value
    return variables


class _Parser:
    def __init__(self, order: str) -> None:
        self.order = order
        self.budget = Budget()

    def elements(self, data: memoryview) -> Iterator[_Element]:
        at = 0
        while at < len(data):
            if at + 8 > len(data):
                raise Damaged("it ends in the middle of a variable")
            kind, size = struct.unpack_from(self.order + "II", data, at)
            if kind >> 16:  # Up to four bytes share a word with their type and size.
                kind, size, start, at = kind & 0xFFFF, kind >> 16, at + 4, at + 8
            else:
                start = at + 8
                at = start + size + (0 if kind == _COMPRESSED else -size % 8)
            if start + size > min(at, len(data)):
                raise Damaged("it ends in the middle of a variable")
            yield kind, data[start : start + size]

    def inflate(self, body: memoryview) -> _Element:
        kind, size = struct.unpack(self.order + "II", zlib.decompressobj().decompress(body, 8))
        if size > _BEST_COMPRESSION * len(body):
            raise Damaged("a variable announces more data than it holds")
        self.budget.spend(size)
        # Room to spare lets zlib reach the checksum.
        data = zlib.decompressobj().decompress(body, size + 16)
        if len(data) != size + 8:
            raise Damaged("a compressed variable has the wrong length")
        return kind, memoryview(data)[8:]

    def numbers(self, element: _Element) -> np.ndarray:
        kind, body = element
        if kind not in _NUMBERS:
            raise Damaged("a variable has an unknown type of number")
        return np.frombuffer(body, self.order + _NUMBERS[kind])

    def matrix(self, element: _Element, depth: int = 0) -> tuple[str, Any]:
        kind, body = element
        if kind != _MATRIX:
            raise Damaged("something else stands where a variable should begin")
        if not body:
            return "", np.empty((0, 0))
        parts = list(self.elements(body))
        flags = int(self.numbers(parts[0])[0])
        if flags & 0xFF == _OPAQUE:
            return _name(parts[1][1]), MATLAB_OBJECT
        shape = tuple(map(int, self.numbers(parts[1])))
        if len(shape) < 2 or min(shape) < 0:
            raise Damaged("a variable has an impossible shape")
        value = TOO_DEEP if depth > MAX_DEPTH else self.value(flags, shape, parts[3:], depth)
        return _name(parts[2][1]), value

    def value(self, flags: int, shape: Any, parts: list[_Element], depth: int) -> Any:
        kind = flags & 0xFF
        if kind in (_OBJECT, _FUNCTION):
            return MATLAB_OBJECT
        if kind == _CELL:
            return self.members(parts, math.prod(shape), depth)
        if kind == _STRUCT:
            return self.structs(parts, math.prod(shape), depth)
        if kind == _CHAR:
            return self.text(parts[0], shape)
        if kind == _SPARSE:
            indices, starts = map(self.numbers, parts[:2])
            # MATLAB writes a logical value in one byte, and may still call it a double.
            as_bytes = flags & _LOGICAL and len(parts[2][1]) < 8 * int(starts[-1])
            data = self.numbers((2, parts[2][1]) if as_bytes else parts[2])
            if flags & _COMPLEX:
                data = data + 1j * self.numbers(parts[3])
            self.budget.spend(8 * shape[0])
            return compressed_columns(data, indices, starts, shape)
        if not _SPARSE < kind < _FUNCTION:
            raise Damaged("a variable is of an unknown class")
        data = self.numbers(parts[0])
        if flags & _COMPLEX:
            data = data + 1j * self.numbers(parts[1])
        if len(data) != math.prod(shape):
            raise Damaged("a variable's shape does not fit its values")
        return (data != 0 if flags & _LOGICAL else data).reshape(shape, order="F")

    def members(self, parts: list[_Element], count: int, depth: int) -> list[Any]:
        if len(parts) != count:
            raise Damaged("a cell array or struct has the wrong number of members")
        return [self.matrix(part, depth + 1)[1] for part in parts]

    def structs(self, parts: list[_Element], count: int, depth: int) -> Any:
        width, names = int(self.numbers(parts[0])[0]), parts[1][1]
        if not names:
            return {}
        fields = [_name(names[at : at + width]) for at in range(0, len(names), width)]
        values = self.members(parts[2:], count * len(fields), depth)
        structs = [
            dict(zip(fields, values[at : at + len(fields)], strict=True))
            for at in range(0, len(values), len(fields))
        ]
        return structs[0] if count == 1 else structs

    def text(self, element: _Element, shape: Any) -> np.ndarray:
        if not element[1]:
            return np.array([""])
        if element[0] not in (_UTF8, _UTF32):
            return text_rows(self.numbers(element).reshape(shape, order="F"))
        utf32 = "utf-32-le" if self.order == "<" else "utf-32-be"
        text = bytes(element[1]).decode("utf-8" if element[0] == _UTF8 else utf32, "replace")
        if len(text) != math.prod(shape):  # The shape may count UTF-16 units instead.
            units = np.frombuffer(text.encode("utf-16-le"), "<u2")
            return text_rows(units.reshape(shape, order="F"))
        return np.array([text[row :: shape[0]].rstrip(" \0") for row in range(shape[0])])


def _name(data: memoryview) -> str:
    return bytes(data).partition(b"\0")[0].decode("utf-8", "replace")
