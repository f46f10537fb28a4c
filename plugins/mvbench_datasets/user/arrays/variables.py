"""A file's variables as one flat list, under names such as `X1`, `data.X` and `X[0]`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mvbench import InputError, suggest

from .values import Annotations, Named, Unreadable

_LISTED = 30


def is_array(value: Any) -> bool:
    """Whether `value` is a dense or sparse array."""
    return isinstance(value, np.ndarray) or sparse.issparse(value)


def is_numeric(value: Any) -> bool:
    """Whether `value` is an array of numbers or truth values."""
    return is_array(value) and value.dtype.kind in "biufc"


def is_vector(value: Any) -> bool:
    """Whether `value` is a row or a column of several entries."""
    return is_array(value) and 0 not in value.shape and sum(n > 1 for n in value.shape) == 1


def is_matrix(value: Any) -> bool:
    """Whether `value` has numbers in several rows and several columns."""
    return is_numeric(value) and value.ndim == 2 and min(value.shape) > 1


def as_vector(value: Any) -> np.ndarray:
    """The entries of a row or a column."""
    return (value.toarray() if sparse.issparse(value) else value).ravel()


def short_name(name: str) -> str:
    """The last field of a name, without positions: `X` for `data.X[0]`."""
    return re.sub(r"\[\d+\]", "", name).rpartition(".")[2]


class Variables:
    """The arrays in a file.

    Attributes
    ----------
    leaves : each array, or `Unreadable`, by name, in natural order (X2 before X10).
    first_row : the number that the file's format gives to the first row.
    annotations : what the format says of them, if it says anything.
    named : in an R file, the leaves with the names of their rows and columns.
    """

    def __init__(
        self,
        path: Path,
        values: dict[str, Any],
        first_row: int,
        annotations: Annotations | None,
        named: Iterable[Named] = (),
    ) -> None:
        self.annotations = annotations
        self.path = path
        self.first_row = first_row
        values = {name: _tidy(value) for name, value in values.items()}
        lengths = set(_vector_lengths(values))
        self.leaves = dict(_flatten("", values, lengths))
        by_array = {id(each.values): each for each in named}
        self.named = {
            name: by_array[id(leaf)] for name, leaf in self.leaves.items() if id(leaf) in by_array
        }

    def under(self, name: Any, key: str) -> list[str]:
        """The names of the arrays in the variable `name`, which was given as `key`."""
        if not isinstance(name, str):
            raise self.error(f"`{key}` takes the name of a variable, not {name!r}.")
        # The members of a struct array are listed field by field.
        for spelling in (name, re.sub(r"(\[\d+\])(\.\w+)", r"\2\1", name)):
            if spelling in self.leaves:
                return [spelling]
            inside = (f"{spelling}.", f"{spelling}[")
            if found := [each for each in self.leaves if each.startswith(inside)]:
                return found
        known = {*self.leaves, *(each.partition("[")[0] for each in self.leaves)}
        raise self.error(f"`{key}`: there is no variable '{name}'. {suggest(name, known)}")

    def whole(self, name: Any) -> Any:
        """The array of three dimensions that `name` is a layer of, or else `name`."""
        stack = name.rpartition("[")[0] if isinstance(name, str) else ""
        return stack if getattr(self.leaves.get(stack), "ndim", 0) == 3 else name

    def replace(self, name: str, members: dict[str, Any]) -> None:
        """Put `members` in the place of the leaf `name`."""
        parts = (members if own == name else {own: value} for own, value in self.leaves.items())
        self.leaves = {own: value for part in parts for own, value in part.items()}

    def array(self, name: Any, key: str) -> Any:
        """The array `name`. A cell array of copies of one vector counts as that vector."""
        first, *others = (self.readable(each) for each in self.under(name, key))
        if others and not _are_copies([first, *others]):
            raise self.error(f"`{key}`: '{name}' holds several different arrays. Name one of them.")
        return first

    def readable(self, name: str) -> Any:
        """The leaf `name`, or an error that says why it cannot be read."""
        if isinstance(value := self.leaves[name], Unreadable):
            raise InputError(f"{self.path}: '{name}' is {value.what}. {value.remedy}")
        return value

    def describe(self, name: str) -> str:
        """A leaf's name and shape."""
        if isinstance(value := self.leaves[name], Unreadable):
            return f"{name} (not read)"
        shape = " × ".join(map(str, value.shape)) or "1"
        kind = ", sparse" if sparse.issparse(value) else "" if is_numeric(value) else ", text"
        return f"{name} ({shape}{kind})"

    def listing(self, names: list[str]) -> str:
        """The first of `names`, with their shapes."""
        more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
        return ", ".join(map(self.describe, names[:_LISTED])) + more

    def error(self, problem: str) -> InputError:
        """An error that names the file, and lists its variables after `problem`."""
        message = f"{self.path}: {problem} Variables: {self.listing(list(self.leaves)) or 'none'}."
        for name, value in self.leaves.items():
            if isinstance(value, Unreadable):
                return InputError(f"{message} '{name}' is {value.what}. {value.remedy}")
        return InputError(message)


def _tidy(value: Any) -> Any:
    """Turn a list of structs into a struct of lists, and a list of single values into a vector."""
    if isinstance(value, dict):
        return {name: _tidy(each) for name, each in value.items()}
    if not isinstance(value, list):
        return value
    if value and all(isinstance(each, dict) and each.keys() == value[0].keys() for each in value):
        return {name: _tidy([each[name] for each in value]) for name in value[0]}
    members = [_tidy(each) for each in value]
    if not all(isinstance(each, np.ndarray) and each.size <= 1 for each in members):
        return members
    if any(each.dtype.kind == "U" for each in members):
        return np.array([str(each.item()) if each.size else "" for each in members])
    return np.array([each.item() if each.size else np.nan for each in members])


def _are_copies(members: list[Any]) -> bool:
    if not all(map(is_vector, members)):
        return False
    first, numeric = as_vector(members[0]), all(map(is_numeric, members))
    return all(np.array_equal(first, as_vector(each), equal_nan=numeric) for each in members)


def _could_be_rows(members: list[Any]) -> bool:
    return (
        all(is_vector(each) and is_numeric(each) and not sparse.issparse(each) for each in members)
        and len({each.size for each in members}) == 1
        and not _are_copies(members)
    )


def _vector_lengths(value: Any) -> Iterator[int]:
    if is_vector(value):
        yield max(value.shape)
    elif isinstance(value, dict) or (isinstance(value, list) and not _could_be_rows(value)):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _vector_lengths(each)


def _flatten(name: str, value: Any, lengths: set[int]) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for field in sorted(value, key=_natural):
            yield from _flatten(f"{name}.{field}" if name else field, value[field], lengths)
    elif not isinstance(value, list):
        yield name, value
    elif len(value) in lengths and _could_be_rows(value):  # A cell for each example.
        yield name, np.stack([each.ravel() for each in value])
    else:
        for position, each in enumerate(value):
            yield from _flatten(f"{name}[{position}]", each, lengths)


def _natural(name: str) -> list[Any]:
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if position % 2 else part for position, part in enumerate(parts)]
