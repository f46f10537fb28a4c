"""The `columns` view generator."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from mvbench import InputError, ParameterError, Views
from mvbench.io import COLUMNS, NAME_OR_POSITION, select_columns
from mvbench.learning import ViewGenerator
from mvbench.parameters import Allowed
from mvbench_views.naming import concatenated_columns, position_of


def _is_entry(entry: Any) -> bool:
    if not isinstance(entry, Mapping):
        return COLUMNS.test(entry)
    return (
        set(entry) == {"from", "columns"}
        and NAME_OR_POSITION.test(entry["from"])
        and COLUMNS.test(entry["columns"])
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

    Columns keep their names and come in the order given, each once per view. Those not chosen are
    dropped. A new view is sparse if any of its columns was, and absent where all of them were.

    Parameters
    ----------
    views : for each new view's name, its columns: a 0-based position, a range such as "0-16"
        (both ends included), a name, a pattern such as "url*", or a list of these. Text that is a
        column's name is taken as that name, whatever its case and spacing. Positions count through
        all input views side by side, or through one with `{from: VIEW, columns: ...}`.

    Examples
    --------
    >>> Columns(views={"left": "0-3", "right": [4, 6]}).fit_transform(np.eye(7))
    Views(7 rows; left: 4, right: 2)
    """

    views: Annotated[Mapping[str, Any], _LAYOUT]

    def _fit(self, X: Views, y: Any) -> None:
        owners = np.repeat(np.arange(X.n_views), X.widths)
        self.picks_ = {}
        for name, entry in self.views.items():
            source, start = X, 0
            if isinstance(entry, Mapping):
                at = position_of(X, entry["from"], "views")
                source, start, entry = X.select([at]), sum(X.widths[:at]), entry["columns"]
            names = concatenated_columns(source) or ()
            try:
                chosen = start + select_columns(entry, names, source.shape[1])[0]
            except InputError as error:
                raise ParameterError("views", f"view '{name}': {error}") from None
            # Only the views drawn on are joined, so a sparse one beside them changes nothing.
            used = np.unique(owners[chosen])
            among_used = np.cumsum(np.isin(owners, used)) - 1
            self.picks_[name] = (used.tolist(), among_used[chosen])

    def _transform(self, X: Views) -> Views:
        arrays, columns, masks = {}, [], []
        for name, (used, positions) in self.picks_.items():
            source = X.select(used)
            names = concatenated_columns(source)
            arrays[name] = source.concatenated()[:, positions]
            columns.append(tuple(names[at] for at in positions) if names else None)
            masks.append(source.present.any(axis=1))
        present = np.column_stack(masks)
        present[~present.any(axis=1)] = True  # Such a row has only the fill to go by.
        return Views(
            arrays, edges=X.edges, columns=columns, present=None if X.is_complete else present
        )
