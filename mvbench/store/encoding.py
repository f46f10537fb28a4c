"""How records become text and bytes in the store, and how damage to them is noticed."""

import functools
import math
import re
import zlib

import numpy as np
from pydantic import TypeAdapter

from mvbench.records import Predictions

_HEADER = TypeAdapter(list[tuple[str, str, tuple[int, ...]]])
_FIELDS = ("rows", "ids", "groups", "classes")
_SEAL = re.compile(r',"crc32":"([0-9a-f]{8})"\}')
_SEAL_LENGTH = len(',"crc32":"01234567"}')

DECODING_ERRORS = (ValueError, TypeError, KeyError, zlib.error)
"""What the functions here, and pydantic, raise on damaged content."""


def seal(json: bytes, context: str) -> str:
    """A JSON object with one more member: a checksum of the others, and of `context`."""
    body = json.decode()[:-1]
    return f'{body},"crc32":"{_checksum(body, context)}"}}'


def check_seal(text: str, context: str) -> str:
    """`text`, unless its checksum is wrong. Rows that earlier releases wrote have none."""
    found = _SEAL.fullmatch(text[-_SEAL_LENGTH:])
    if found and found[1] != _checksum(text[:-_SEAL_LENGTH], context):
        raise ValueError("a checksum does not match")
    return text


def _checksum(body: str, context: str) -> str:
    return f"{zlib.crc32(f'{context}{body}'.encode()):08x}"


def pack(predictions: Predictions) -> bytes:
    """Compressed: a line of JSON with each array's name, type and shape, and then their bytes."""
    arrays = {name: getattr(predictions, name) for name in _FIELDS} | predictions.arrays
    arrays |= {f"metric:{name}": values for name, values in predictions.row_values.items()}
    arrays = {name: array for name, array in arrays.items() if array is not None}
    if "scores" in arrays and np.array_equal(arrays["scores"], arrays.get("probabilities", ())):
        arrays["scores"] = np.empty(0)  # It stands for the probabilities.
    header = _HEADER.dump_json([(name, a.dtype.str, a.shape) for name, a in arrays.items()])
    return zlib.compress(b"".join([header, b"\n", *(a.tobytes() for a in arrays.values())]), 1)


def unpack(blob: bytes) -> Predictions:
    """What `pack` was given. zlib has a checksum of its own."""
    header, _, content = zlib.decompress(blob).partition(b"\n")
    arrays = {
        name: np.ndarray(shape, dtype, content, offset)
        for name, dtype, shape, offset in _layout(header)
    }
    if "scores" in arrays and not arrays["scores"].size:
        arrays["scores"] = arrays["probabilities"]
    rows, ids, groups = (arrays.pop(name) for name in ("rows", "ids", "groups"))
    classes, metrics = arrays.pop("classes", None), [n for n in arrays if n.startswith("metric:")]
    row_values = {name.removeprefix("metric:"): arrays.pop(name) for name in metrics}
    return Predictions(rows, ids, groups, arrays, classes, row_values)


@functools.lru_cache(maxsize=256)  # The cells of one data set mostly share their header.
def _layout(header: bytes) -> list[tuple[str, np.dtype, tuple[int, ...], int]]:
    layout, offset = [], 0
    for name, code, shape in _HEADER.validate_json(header):
        if (dtype := np.dtype(code)).hasobject:
            raise ValueError(f"'{name}' is not an array of plain values")
        layout.append((name, dtype, shape, offset))
        offset += dtype.itemsize * math.prod(shape)
    return layout
