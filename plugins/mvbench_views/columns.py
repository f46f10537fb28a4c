"""The `columns` view generator."""

import fnmatch
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from mvbench import Allowed, ParameterError, Views, list_of, suggest
from mvbench_views.base import NAME_OR_POSITION, ViewGenerator, concatenated_columns, position_of

_SELECTION = NAME_OR_POSITION | list_of(NAME_OR_POSITION)


def _is_entry(entry: Any) -> bool:
    if not isinstance(entry, Mapping):
        return _SELECTION.test(entry)
    return (
        set(entry) == {"from", "columns"}
        and NAME_OR_POSITION.test(entry["from"])
        and _SELECTION.test(entry["columns"])
    )


_LAYOUT = Allowed(
    "a mapping from each new view's name to its columns (a position, a range such as '0-16', a "
    "name, a pattern, or a list of these) or to {from: VIEW, columns: ...}",
    lambda value: (
        isinstance(value, Mapping) and bool(value) and all(map(_is_entry, value.values()))
    ),
)


@dataclass(kw_only=True, repr=False, eq=False)
class Columns(ViewGenerator):
    """Views made of columns chosen by position, range, name or pattern.

    Columns keep their names and come in the order given, each once a view. Those not chosen are
    dropped. A new view is sparse if any of its columns was.

    Parameters
    ----------
    views : for each new view's name, its columns: a 0-based position, a range such as "0-16"
        (both ends included), a name, a pattern such as "url*", or a list of these. Text that is a
        column's name is taken as that name. Positions count through all input views side by
        side, or through one with `{from: VIEW, columns: ...}`.

    Examples
    --------
    >>> Columns(views={"left": "0-3", "right": [4, 6]}).fit_transform(np.eye(7))
    Views(7 rows; left: 4, right: 2)
    """

    views: Annotated[Mapping[str, Any], _LAYOUT]

    def _fit(self, X: Views) -> None:
        owners = np.repeat(np.arange(X.n_views), X.widths)
        self.picks_ = {}
        for name, entry in self.views.items():
            source, start = X, 0
            if isinstance(entry, Mapping):
                at = position_of(X, entry["from"], "views")
                source, start, entry = X.select([at]), sum(X.widths[:at]), entry["columns"]
            names = concatenated_columns(source) or ()
            chosen = dict.fromkeys(
                start + position
                for selector in ([entry] if NAME_OR_POSITION.test(entry) else entry)
                for position in _positions(selector, names, source.shape[1], name)
            )
            # Only the views drawn on are joined, so a sparse one beside them changes nothing.
            used = np.unique(owners[list(chosen)])
            among_used = np.cumsum(np.isin(owners, used)) - 1
            self.picks_[name] = (used.tolist(), among_used[list(chosen)])

    def _transform(self, X: Views) -> Views:
        arrays, columns = {}, []
        for name, (used, positions) in self.picks_.items():
            source = X.select(used)
            names = concatenated_columns(source)
            arrays[name] = source.concatenated()[:, positions]
            columns.append([names[at] for at in positions] if names else None)
        return Views(arrays, edges=X.edges, columns=columns)


def _positions(selector: int | str, names: Sequence[str], width: int, view: str) -> Sequence[int]:
    """The columns that one selector picks for the new `view`."""
    if named := [at for at, name in enumerate(names) if name == selector]:
        return named
    text = str(selector)
    if ends := re.fullmatch(r"\s*(\d+)\s*(?:-\s*(\d+)\s*)?", text):
        first, last = int(ends[1]), int(ends[2] or ends[1])
        if first <= last < width:
            return range(first, last + 1)
        problem = (
            f"the range '{text}' runs backwards. Write '{last}-{first}'."
            if first > last
            else f"no column at position {last}. The positions are 0 to {width - 1}."
        )
    elif not names:
        problem = (
            f"cannot find '{text}', because the columns have no names. "
            f"Choose them by position, as in '0-{width - 1}'."
        )
    elif matched := [at for at, name in enumerate(names) if fnmatch.fnmatchcase(name, text)]:
        return matched
    else:
        problem = f"no column matches '{text}'. {suggest(text, names)}"
    raise ParameterError("views", f"view '{view}': {problem}")
