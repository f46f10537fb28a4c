"""Matching views and columns, by name, to those that something was fitted on."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from mvbench.data.views import Views
from mvbench.errors import InputError
from mvbench.io import first_few, match_names


@dataclass(frozen=True)
class Layout:
    """The names, widths and kinds of some views, and the names of their columns."""

    names: list[str]
    widths: list[int]
    columns: list[tuple[str, ...] | None]
    kinds: list[str]

    @classmethod
    def of(cls, views: Views) -> Self:
        return cls(views.names, views.widths, views.columns, views.kinds)

    def match(self, views: Views, origin: str, *, strict: bool = False) -> Views:
        """`views` in this layout's order. `origin` opens a message: "the model was fitted on".

        Where either side has no names of its own, order goes by position. So it does, with a
        warning, where they share no name, unless `strict`.
        """
        if order := _order(self.names, views.names, "view", f"{origin} the views", strict):
            views = views.select(order)
        arrays, columns = list(views.arrays), list(views.columns)
        for at, (name, own) in enumerate(
            zip(self.names[: views.n_views], self.columns, strict=False)
        ):
            opening = f"{origin} view '{name}' with the columns"
            if order := _order(own, columns[at], "", opening, strict):
                arrays[at], columns[at] = arrays[at][:, order], own
        if views.widths != self.widths:
            raise InputError(
                f"{origin} views of {self.widths} columns, but these have {views.widths}."
            )
        if views.of_kind("text") != [at for at, kind in enumerate(self.kinds) if kind == "text"]:
            raise InputError(f"{origin} views of the kinds {self.kinds}, not {views.kinds}.")
        if columns == views.columns and views.kinds == self.kinds:
            return views
        return views.replace(arrays=arrays, columns=columns, kinds=self.kinds)


def _order(
    known: Sequence[str] | None,
    given: Sequence[str] | None,
    prefix: str,
    opening: str,
    strict: bool,
) -> list[int]:
    """Where each known name stands among those given, or [] to leave them as they are."""
    if known is None or given is None or known is given or known == given:
        return []
    match = match_names(known, given)
    if match.is_one_to_one:
        return match.positions
    if any(
        list(names) == [f"{prefix}{at}" for at in range(len(names))] for names in (known, given)
    ):
        return []
    problem = f"{opening} {_shown(known)}, but these are {_shown(given)}"
    if set(known).isdisjoint(given) and not strict:
        warnings.warn(f"{problem}. No name is shared, so they go by position.", stacklevel=4)
        return []
    unmatched = {"Missing": match.missing, "Unknown": match.unknown}
    faults = [f"{word}: {_shown(names)}." for word, names in unmatched.items() if names]
    raise InputError(f"{problem}. {' '.join(faults) or 'Repeated names cannot be matched.'}")


def _shown(names: Sequence[str]) -> str:
    return first_few(map(repr, names))
