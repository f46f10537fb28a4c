"""Which of a file's variables are views, and which way round each is stored."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from mvbench_datasets.user.kernels import looks_like_kernel

from .labels import Labels, is_bookkeeping, is_label_name, labels_in, same_classes
from .values import Unreadable
from .variables import Variables, as_vector, is_array, is_matrix, is_numeric, is_vector, short_name

_VIEW_NAME = re.compile(r"(xs?|data|views?|fea(tures?)?)_?\d*", re.IGNORECASE)


def named_variables(views: Any) -> list[Any]:
    """The variables that a key such as `views` names."""
    if isinstance(views, Mapping):
        return list(views.values())
    if isinstance(views, list | tuple):
        return list(views)
    return [] if views is None or views is False else [views]


class ViewFinder:
    """Chooses views for `labels` among the variables that are not `taken`."""

    def __init__(self, variables: Variables, labels: Labels, taken: set[str]) -> None:
        self.variables = variables
        self.labels = labels
        self.rows = len(labels.values)
        self.taken = taken

    def objection(self, name: str) -> str | None:
        """Why the variable `name` is no view, unless the user says so."""
        value = self.variables.leaves[name]
        if isinstance(value, Unreadable):
            return value.what
        if self.rows not in value.shape or 0 in value.shape:
            return f"not of {self.rows} rows"
        if (labels := labels_in(value)) and same_classes(labels, self.labels):
            return "a copy of the labels"
        if not is_numeric(value):
            return "text"
        if _identifies(value, self.rows):
            return "an identifier or index"
        if is_bookkeeping(name) and _is_whole(value):
            return "an index or mask"
        if is_vector(value):
            is_member = name.endswith("]") and any(
                is_matrix(self.variables.leaves[other])
                for other in self.variables.under(_family(name), "views")
            )
            return None if is_member or _VIEW_NAME.fullmatch(short_name(name)) else "a vector"
        if value.ndim != 2:
            return "not a matrix"
        return "further labels" if self._holds_labels(name, value) else None

    def _holds_labels(self, name: str, matrix: Any) -> bool:
        """Whether a matrix has several labels per example, or a copy of them in every column."""
        # `Y` is also a usual name for the second of two views.
        if is_label_name(name) and _is_whole(matrix) and abs(matrix).max() <= 1:
            return True
        tall = matrix if matrix.shape[0] == self.rows else matrix.T
        columns = (labels_in(tall[:, [position]]) for position in range(tall.shape[1]))
        return all(column is not None and same_classes(column, self.labels) for column in columns)

    def candidates(self) -> list[str]:
        """The variables that could be views."""
        free = (name for name in self.variables.leaves if name not in self.taken)
        return [name for name in free if not self.objection(name)]

    def find(self) -> str | list[str]:
        """The value of `views`, if the file leaves no doubt about it."""
        leaves = self.variables.leaves
        for name, value in leaves.items():
            if isinstance(value, Unreadable) and _VIEW_NAME.fullmatch(short_name(name)):
                self.variables.readable(name)  # Raises, and says why.
        found = self.candidates()
        families = list(dict.fromkeys(map(_family, found)))
        if not found:
            raise self.variables.error(
                f"none of the matrices has the labels' {self.rows} rows (or as many columns) and "
                "holds features. A view is a matrix with a row for each example."
            )
        if len(families) > 1:
            options = [f or ", ".join(n for n in found if not _family(n)) for f in families]
            raise self.variables.error(
                f"the views could be {' or '.join(options[:10])}, or all of these. "
                "Name them with `views`."
            )
        if families[0] and self._inside(families[0]) == found:
            return families[0]
        self._check_none_is_lost(found, list(leaves))
        return found

    def resolve(self, views: Any) -> dict[str, str]:
        """The variable of each view, by the view's name."""
        if not (given := named_variables(views)):
            raise self.variables.error("`views` names no variable.")
        members = [self._inside(each) for each in given]
        names = [name for each in members for name in each]
        if len(set(names)) < len(names):
            raise self.variables.error("`views` names a variable twice.")
        if isinstance(views, Mapping):
            for view, each in zip(views, members, strict=True):
                if len(each) > 1:
                    raise self.variables.error(
                        f"`views`: '{views[view]}' holds {len(each)} matrices, and the view "
                        f"'{view}' takes one, such as '{each[0]}'."
                    )
            return dict(zip(map(str, views), names, strict=True))
        if isinstance(views, str) and all(name.endswith("]") for name in names):
            return {f"view{position}": name for position, name in enumerate(names)}
        short = {name.rpartition(".")[2]: name for name in names}
        is_short = len(short) == len(names) and not self.variables.annotations
        return short if is_short else {name: name for name in names}

    def _inside(self, variable: Any) -> list[str]:
        members = self.variables.under(variable, "views")
        if len(members) == 1:
            if members[0] in self.taken:
                raise self.variables.error(f"`views`: another key already names '{variable}'.")
            return members
        found = [name for name in members if name not in self.taken and not self.objection(name)]
        if not found:
            raise self.variables.error(
                f"`views`: '{variable}' holds no matrix with the labels' {self.rows} rows."
            )
        self._check_none_is_lost(found, members)
        return found

    def _check_none_is_lost(self, found: list[str], among: list[str]) -> None:
        """Refuse to drop X3 quietly when X1 and X2 are views."""
        stems = {_stem(name) for name in found}
        for name in among:
            if name in found or name in self.taken or _stem(name) not in stems:
                continue
            value = self.variables.readable(name)
            if value.ndim > 2 or (is_matrix(value) and self.rows not in value.shape):
                raise self.variables.error(
                    f"{self.variables.describe(name)} stands among the views but is not a matrix "
                    f"with the labels' {self.rows} rows. Correct it, or list the others in `views`."
                )


def count_examples(variables: Variables, names: list[str], orientation: str) -> int:
    """How many examples the views among these variables have, where no labels tell it."""
    arrays = [value for name in names if is_array(value := variables.leaves[name])]
    axis = 1 if orientation == "columns" else 0
    lengths = (
        {each.shape[axis] for each in arrays if is_matrix(each)}
        or {each.shape[1] for each in arrays if each.ndim == 3}  # Stacks of kernels.
        or {each.size for each in arrays if is_vector(each) and each.dtype.kind == "U"}
    )
    if len(lengths) != 1:
        raise variables.error(
            "without labels, the views must be matrices with equally many "
            f"{orientation}. Name them with `views`, or say with `orientation` whether "
            "the examples are rows or columns."
        )
    return int(lengths.pop())


def orient(
    variables: Variables, names: list[str], rows: int, orientation: str | None
) -> tuple[list[Any], list[str], str | None]:
    """The matrices with examples as rows, the names of those transposed, and the orientation."""
    matrices, ways = {}, {}
    for name in names:
        value = variables.readable(name)
        if not is_numeric(value) or value.ndim not in (1, 2) or rows not in value.shape:
            raise variables.error(
                f"`views`: {variables.describe(name)} is not a matrix of numbers with the labels' "
                f"{rows} rows."
            )
        matrices[name] = as_vector(value).reshape(rows, -1) if is_vector(value) else value
        if is_matrix(value) and value.shape != (rows, rows):
            ways[name] = "rows" if value.shape[0] == rows else "columns"
    seen = set(ways.values())
    if orientation and seen and orientation not in seen:
        raise variables.error(
            f"`orientation` is '{orientation}', but the views have their {rows} examples as "
            f"{seen.pop()}. Remove the key."
        )
    orientation = orientation or (seen.pop() if len(seen) == 1 else None)
    for name, matrix in matrices.items():
        if matrix.shape != (rows, rows):
            continue
        if orientation is None and not looks_like_kernel(matrix) and (matrix != matrix.T).sum():
            raise variables.error(
                f"'{name}' is square, so its examples could be its rows or its columns. "
                "Set `orientation` to rows or columns."
            )
        ways[name] = orientation or "rows"
    transposed = [name for name in names if ways.get(name) == "columns"]
    upright = [each.T if name in transposed else each for name, each in matrices.items()]
    return upright, transposed, orientation


def _family(name: str) -> str:
    """The cell array or struct that holds a variable. Empty at the top of the file."""
    return name.partition("[")[0] if "[" in name else name.rpartition(".")[0]


def _stem(name: str) -> str:
    return re.sub(r"\[\d+\]|\d+", "", name)


def _is_whole(value: Any) -> bool:
    values = value.data if sparse.issparse(value) else value
    return values.dtype.kind != "f" or bool((values == values.round()).all())


def _identifies(value: Any, rows: int) -> bool:
    """Whether `value` numbers the rows, in one order or, side by side, in several."""
    if sparse.issparse(value) or value.ndim > 2 or value.dtype.kind not in "iuf":
        return False
    tall = (value if value.shape[0] == rows else value.T).reshape(rows, -1)
    return all(
        column.min() in (0, 1) and np.array_equal(np.sort(column), np.arange(rows) + column.min())
        for column in tall.T
    )
