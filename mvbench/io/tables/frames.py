"""The cells of a pandas DataFrame, as its CSV would have them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

_SPARK_VECTOR = {"type", "size", "indices", "values"}
_BYTES_SHOWN = 32


def count_cells(frame: Any) -> int:
    """How many cells the frame has once its lists and vectors are spread."""
    widths = [_length(column) or 1 for _, column in frame.items()]
    return len(frame) * sum(widths)


def cells_of(frame: Any) -> tuple[tuple[str, ...], np.ndarray, frozenset[int]]:
    """The headings, the stripped text, and the columns whose bytes are no text.

    A column of equally long lists, such as embeddings, gives the columns NAME_0, NAME_1, ...
    """
    names: list[str] = []
    blocks, binary = [], set()
    for name, column in frame.items():
        values, known = column.to_numpy(dtype=object), column.notna().to_numpy()
        if length := _length(column):
            block = np.full((len(column), length), "", dtype=object)
            block[known] = _spread(values[known])
            names += [f"{name}_{at}" for at in range(length)]
        else:
            block = np.full((len(column), 1), "", dtype=object)
            try:
                block[known, 0] = [_text(each) for each in values[known]]
            except UnicodeDecodeError:
                block[known, 0] = [f"0x{each[:_BYTES_SHOWN].hex()}" for each in values[known]]
                binary.add(len(names))
            names.append(str(name))
        blocks.append(block.astype(np.dtypes.StringDType()))
    return tuple(names), np.strings.strip(np.hstack(blocks)), frozenset(binary)


def _text(value: Any) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)


def _length(column: Any) -> int:
    """The length that all of a column's lists have, or 0 if it holds anything else."""
    if column.dtype != object:
        return 0
    lengths = set(map(_length_of, column.dropna()))
    return lengths.pop() if len(lengths) == 1 else 0


def _length_of(value: Any) -> int:
    if isinstance(value, Mapping) and value.keys() == _SPARK_VECTOR:
        return len(value["values"]) if value["indices"] is None else int(value["size"])
    return len(value) if isinstance(value, np.ndarray | list) else 0


def _spread(lists: np.ndarray) -> np.ndarray:
    """A row of text for each list."""
    import pandas as pd

    rows = np.stack([_dense(each) if isinstance(each, Mapping) else each for each in lists])
    return np.where(pd.isna(rows), "", np.frompyfunc(str, 1, 1)(rows))


def _dense(vector: Mapping[str, Any]) -> np.ndarray:
    """The values of one of Spark's vectors, which may be sparse."""
    if vector["indices"] is None:
        return np.asarray(vector["values"])
    values = np.zeros(int(vector["size"]))
    values[np.asarray(vector["indices"], dtype=int)] = vector["values"]
    return values
