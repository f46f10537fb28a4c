"""What the names of R's rows and columns mean for a file that is read as variables."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from mvbench import InputError

from .values import Named
from .variables import Variables, is_vector


def split_off_columns(variables: Variables, wanted: Iterable[Any]) -> None:
    """Make a variable of each `FRAME.COLUMN` that is wanted. It is then not among the features."""
    for name in dict.fromkeys(each for each in wanted if isinstance(each, str)):
        for frame, table in list(variables.named.items()):
            if not table.is_frame or not name.startswith(f"{frame}.") or name in variables.leaves:
                continue
            rows, columns = table.names
            is_it = np.asarray(columns) == name.removeprefix(f"{frame}.")
            if is_it.sum() == 1:
                rest = table.values[:, ~is_it], (rows, np.asarray(columns)[~is_it])
                parts = {
                    frame: Named(*rest, is_frame=True),
                    name: Named(table.values[:, is_it].ravel(), (rows,)),
                }
                variables.named |= parts
                variables.replace(frame, {key: each.values for key, each in parts.items()})


def names_along(
    variables: Variables, name: str, rows: int, orientation: str | None
) -> tuple[np.ndarray | None, np.ndarray | None]:
    """The names of a variable's examples and those of its features, where it has them."""
    named = variables.named.get(name)
    if named is None or rows not in named.values.shape:
        return None, None
    shape = named.values.shape
    if len(shape) != 2:
        return named.names[shape.index(rows)], None
    is_transposed = shape[0] != rows or (shape[1] == rows and orientation == "columns")
    return (named.names[1], named.names[0]) if is_transposed else (named.names[0], named.names[1])


def check_row_names(
    variables: Variables, used: Iterable[str], rows: int, keys: Mapping[str, Any]
) -> tuple[np.ndarray | None, list[str]]:
    """Raise if the variables name the same examples in different orders.

    Returns the names, if they can serve as ids, and a note on how the rows were matched.
    """
    used = list(used)
    along = {name: names_along(variables, name, rows, keys.get("orientation"))[0] for name in used}
    found = {name: names for name, names in along.items() if names is not None}
    if not found:
        return None, []
    first = next(iter(found))
    # A data frame may list its examples in a column, and not in its row names.
    frames = {name.rpartition(".")[0] for name in used if is_vector(variables.leaves[name])} - {""}
    listed = {
        name: value
        for name, value in variables.leaves.items()
        if name == keys.get("id") or any(name.startswith(f"{frame}.") for frame in frames)
        if is_vector(value) and value.shape == (rows,)
        if any(set(value.astype(str)) == set(names) for names in found.values())
    }
    compared = [*found.items(), *((name, value.astype(str)) for name, value in listed.items())]
    for position, (one, names) in enumerate(compared):
        for other, others in compared[:position]:
            if (names != others).any() and np.isin(names, others).any():
                row = int((names != others).argmax())
                raise InputError(
                    f"{variables.path}: example {row + 1} is '{others[row]}' in '{other}', but "
                    f"'{names[row]}' in '{one}'. Put them in one order, or match them by name: "
                    "give each of 'views' and 'labels' as {path: FILE, variable: NAME}, with 'id'."
                )
    others = [name for name in used if not np.array_equal(found.get(name, ()), found[first])]
    note = f"The examples have the names that {first} gives them."
    if others:
        note += f" Matched by position, having other names or none: {', '.join(others)}."
    is_distinct = len(set(found[first]) - {""}) == rows
    return (
        (found[first], [note]) if is_distinct else (None, [f"{note} They repeat, so are no ids."])
    )
