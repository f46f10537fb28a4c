"""Views and columns by name."""

from collections.abc import Sequence
from typing import Annotated

from mvbench import InputError, ParameterError, Views
from mvbench.io import NAME_OR_POSITION
from mvbench.parameters import list_of, one_of

ViewList = Annotated[Sequence[int | str] | None, list_of(NAME_OR_POSITION) | one_of(None)]


def position_of(X: Views, view: int | str, parameter: str) -> int:
    """The position of a view that `parameter` asks for, which is blamed if there is none."""
    try:
        return X.position(view)
    except InputError as error:
        raise ParameterError(parameter, str(error)) from None


def concatenated_columns(X: Views) -> tuple[str, ...] | None:
    """The column names of `X.concatenated()`, or None if no view has any.

    Beside views that have names, the columns of one that has none are called "view[position]".
    """
    if not any(X.columns):
        return None
    names: list[str] = []
    for view, width, columns in zip(X.names, X.widths, X.columns, strict=True):
        names += columns or [f"{view}[{position}]" for position in range(width)]
    return tuple(names)
