"""Pairing the rows of pandas objects by their index."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mvbench.errors import InputError


def index_of(given: Any) -> np.ndarray | None:
    """The row ids of a DataFrame or Series. Other objects have none."""
    return given.index.to_numpy() if hasattr(given, "iloc") else None


def is_default(index: np.ndarray) -> bool:
    """Whether an index just counts the rows, as pandas' does where nobody gave one."""
    return index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))


def common_index(given: Sequence[Any]) -> np.ndarray | None:
    """The first index that names the rows, or else the default one, if any object has an index."""
    indexes = [index for index in map(index_of, given) if index is not None]
    if not indexes:
        return None
    named = [index for index in indexes if not is_default(index)]
    if named and set(named[0].tolist()) != set(indexes[0].tolist()):
        return named[0]
    return indexes[0]


def in_order(index: np.ndarray | None, given: Any, name: str) -> Any:
    """`given`, with its rows in the order of `index`. It is the same object if they already are.

    Rows go by position where either side has no ids, or has the default ones and the other others.
    """
    own = index_of(given)
    if index is None or own is None or len(own) != len(index):
        return given
    import pandas as pd

    if pd.Index(index).equals(pd.Index(own)):
        return given
    ids, position = index.tolist(), {each: at for at, each in enumerate(own.tolist())}
    lacking = [each for each in ids if each not in position]
    if lacking and (is_default(own) or is_default(index)):
        return given
    remedy = "Give all the same index. To pair rows by position, pass .to_numpy()."
    if lacking:
        raise InputError(f"the index of {name} lacks the row {lacking[0]!r}. {remedy}")
    if len(set(ids)) < len(ids):
        raise InputError(f"the index of {name} is in another order, and repeats ids. {remedy}")
    return given.iloc[[position[each] for each in ids]]


def check_same_order(index: np.ndarray | None, given: Sequence[Any], name: str) -> None:
    """Raise if pandas objects differ in their order, which leaves that of `name` in doubt."""
    for each in given:
        if in_order(index, each, "a table") is not each:
            raise InputError(
                f"the tables have their rows in different orders, and {name} has no index to say "
                "which it follows. Give it one, or put all in the same order."
            )
