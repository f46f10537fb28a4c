"""Choosing columns by position, range, name or pattern, in files and in views alike."""

import fnmatch
import re
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np

from mvbench.errors import InputError, suggest
from mvbench.io.tables.table import folded
from mvbench.parameters import TEXT, Allowed, integer, list_of

NAME_OR_POSITION = Allowed("a name or a 0-based position", (TEXT | integer()).test)
COLUMNS = Allowed(
    "columns (a position, a range such as '0-16', a name, a pattern, or a list of these)",
    (NAME_OR_POSITION | list_of(NAME_OR_POSITION)).test,
)
CATEGORICAL = " (categorical)"
"""Ends the name of a column whose numbers are codes for categories."""


class CategoricalColumn(str):
    """The name of a categorical column. `categories` has the category that each code stands for.

    It is a string, so that the categories follow the column through any choice of columns.
    """

    categories: tuple[str, ...]

    def __new__(cls, heading: str, categories: Iterable[object] = ()) -> Self:
        name = super().__new__(cls, heading.removesuffix(CATEGORICAL) + CATEGORICAL)
        name.categories = tuple(map(str, categories))
        return name


def select_columns(selection: Any, names: Sequence[str], width: int) -> tuple[np.ndarray, set[int]]:
    """The positions that `selection` picks, in its order and each once, and those it singles out.

    A name or a position singles a column out; a range or a pattern does not.
    """
    plain = [name.removesuffix(CATEGORICAL) for name in names]
    by_name: dict[tuple[bool, str], list[int]] = {}
    for at, name in enumerate(plain):
        by_name.setdefault((True, name), []).append(at)
        by_name.setdefault((False, _squeezed(name)), []).append(at)
    parts, singled = [], set()
    for selector in [selection] if NAME_OR_POSITION.test(selection) else selection:
        named = None
        if isinstance(selector, str):
            name = selector.removesuffix(CATEGORICAL)
            named = by_name.get((True, name)) or by_name.get((False, _squeezed(name)))
        parts.append(np.array(named) if named else _unnamed(str(selector), plain, width))
        if named or str(selector).strip().isdigit():
            singled.update(parts[-1].tolist())
    positions = np.concatenate(parts)
    return positions[np.sort(np.unique(positions, return_index=True)[1])], singled


def _squeezed(name: str) -> str:
    return folded(name).replace(" ", "")


def _unnamed(text: str, names: Sequence[str], width: int) -> np.ndarray:
    """The columns of a position, a range or a pattern."""
    if ends := re.fullmatch(r"\s*(\d+)\s*(?:-\s*(\d+)\s*)?", text):
        first, last = int(ends[1]), int(ends[2] or ends[1])
        if first > last:
            raise InputError(f"the range '{text}' runs backwards. Write '{last}-{first}'.")
        if last >= width:
            raise InputError(f"no column at position {last}. The positions are 0 to {width - 1}.")
        return np.arange(first, last + 1)
    if not names:
        raise InputError(
            f"cannot find '{text}', because the columns have no names. "
            f"Choose them by position, as in '0-{width - 1}'."
        )
    pattern = folded(text)
    matched = [
        at
        for at, name in enumerate(names)
        if fnmatch.fnmatchcase(name, text) or fnmatch.fnmatchcase(folded(name), pattern)
    ]
    if not matched:
        raise InputError(f"no column matches '{text}'. {suggest(text, filter(None, names))}")
    return np.array(matched)
