"""Missing values: whole rows of them as absent views, and messages that locate the rest."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from mvbench import InputError, Matrix, Views
from mvbench.io import CATEGORICAL
from mvbench_datasets.user.arrays import Bundle
from mvbench_datasets.user.features import ONE_HOT, imputation


@dataclass(frozen=True)
class Origin:
    """A view's file, and the number there of each of the data set's rows."""

    name: str
    numbers: np.ndarray
    from_zero: bool = False

    def place(self, row: int, column: str = "") -> str:
        """A row, or a cell, for a message."""
        counting = " (counting from 0)" * self.from_zero
        return f"{self.name}, row {self.numbers[row]}{column}{counting}"


def settle_gaps(
    bundle: Bundle,
    origins: Mapping[str, Origin],
    known: Mapping[str, str],
    missing_views: bool | None,
) -> tuple[Bundle, dict[str, str]]:
    """The bundle with the absent views that `missing_views` asks for, and `Dataset.gaps`.

    `known` has the reader's own messages, which hold unless more rows become absent.
    """
    views, notes = bundle.views, list(bundle.notes)
    empty = np.column_stack(list(map(_all_missing, views.arrays))) & views.present
    remaining = views.present & ~empty
    if missing_views and empty.any():
        if (bare := np.flatnonzero(~remaining.any(axis=1))).size:
            view = views.names[empty[bare[0]].argmax()]
            raise InputError(
                f"{origins[view].place(bare[0])}: every view is missing ({len(bare):,} such rows "
                "in all). Remove such rows."
            )
        views = views.replace(present=remaining)
        counts = {view: n for view, n in zip(views.names, empty.sum(axis=0), strict=True) if n}
        outdated = tuple(f"Missing or infinite values in view '{view}'" for view in counts)
        notes = [note for note in notes if not any(each in note for each in outdated)]
        listed = ", ".join(f"{n:,} from {view}" for view, n in counts.items())
        notes.append(f"Absent rows, whose values are all missing: {listed}.")
    gaps = {}
    for at, view in enumerate(views.names):
        message = None if missing_views and empty[:, at].any() else known.get(view)
        if not (message := message or _first_gap(views, at, origins[view])):
            continue
        if missing_views is None and empty[:, at].any() and remaining.any(axis=1).all():
            message += (
                f"\nView '{view}' has no value at all in {empty[:, at].sum():,} of its rows. If "
                "they lack the view, add to 'params' instead: missing_views: true"
            )
        gaps[view] = message
    return replace(bundle, views=views, notes=tuple(notes)), gaps


def _all_missing(matrix: Matrix) -> np.ndarray:
    if matrix.ndim == 1:
        return matrix == ""
    if not sparse.issparse(matrix):
        return np.isnan(matrix).all(axis=1)
    rows = np.searchsorted(matrix.indptr, np.flatnonzero(np.isnan(matrix.data)), side="right") - 1
    return np.bincount(rows, minlength=matrix.shape[0]) == matrix.shape[1]


def _first_gap(views: Views, at: int, origin: Origin) -> str:
    """Where a row that has the view holds an infinite or else a missing value, and the remedy."""
    matrix, present, names = views.arrays[at], views.present[:, at], views.columns[at]
    if matrix.ndim == 1 or np.isfinite(matrix.data if sparse.issparse(matrix) else matrix).all():
        return ""
    if sparse.issparse(matrix):
        entries = matrix.tocoo()
        bad = ~np.isfinite(entries.data) & present[entries.row]
        rows, columns, values = entries.row[bad], entries.col[bad], entries.data[bad]
    else:
        counted = present if views.kinds[at] == "kernel" else True  # An absent row's column.
        rows, columns = np.nonzero(~np.isfinite(matrix) & present[:, None] & counted)
        values = matrix[rows, columns]
    if not len(values):
        return ""
    first = int(np.isinf(values).argmax())
    column = repr(names[columns[first]].removesuffix(CATEGORICAL)) if names else columns[first]
    counting = " (counting from 0)" * (not names and not origin.from_zero)
    place = origin.place(rows[first], f", column {column}{counting} of view '{views.names[at]}'")
    if np.isinf(values[first]):
        return f"{place}: the value is infinite. Correct it, or make it missing and impute it."
    coded = any(name.endswith(CATEGORICAL) for each in views.columns for name in each or ())
    remedy = imputation(*[ONE_HOT] * coded)
    return f"{place}: the value is missing ({len(values):,} in the view). {remedy}"
