"""Missing values: whole rows of them as absent views, and messages that locate the rest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from mvbench import InputError, Matrix
from mvbench_datasets.user.arrays import Bundle, all_missing
from mvbench_datasets.user.keys import YAML, Syntax

ONE_HOT = "{use: one-hot}"
IMPUTE = "{use: transform, params: {transformer: sklearn.impute.SimpleImputer}}"

Locator = Callable[[int, int], str]
"""Where a view's row and column stand in its file, for a message."""


def settle_gaps(
    bundle: Bundle, locators: Sequence[Locator], keys: Mapping[str, Any], syntax: Syntax = YAML
) -> Bundle:
    """The bundle with the absent views that the key `missing_views` asks for, and its `gaps`."""
    views, notes, wanted = bundle.views, list(bundle.notes), keys.get("missing_views")
    empty = np.column_stack(list(map(all_missing, views.arrays))) & views.present
    remaining = views.present & ~empty
    if wanted and empty.any():
        if (bare := np.flatnonzero(~remaining.any(axis=1))).size:
            raise InputError(
                f"{locators[empty[bare[0]].argmax()](bare[0], 0)}: every view is absent from this "
                f"row ({len(bare):,} such in all). Remove such rows."
            )
        views = views.replace(present=remaining)
        counts = zip(views.names, empty.sum(axis=0), strict=True)
        listed = ", ".join(f"{n:,} from {view}" for view, n in counts if n)
        notes.append(f"Absent rows, whose values are all missing: {listed}.")
    may_be_absent = wanted is None and remaining.any(axis=1).all()
    if may_be_absent and empty.any():
        notes.append(
            f"Rows with no value at all in some view: {empty.any(axis=1).sum():,}. If they lack "
            f"the view, {syntax.advice('missing_views', True)}"
        )
    gaps, steps = {}, f"{ONE_HOT}, {IMPUTE}" if bundle.categories else IMPUTE
    for at, view in enumerate(views.names):
        if views.kinds[at] == "text":
            continue
        rows, columns, values = _not_finite(views.arrays[at])
        there = views.present[:, at]
        counted = there[rows] & (there[columns] if views.kinds[at] == "kernel" else True)
        if not (count := int(counted.sum())):
            continue
        notes.append(f"Missing or infinite values in view '{view}': {count:,}.")
        infinite = counted & np.isinf(values)
        first = int((infinite if infinite.any() else counted).argmax())
        place = locators[at](rows[first], columns[first])
        if infinite.any():
            gaps[view] = f"{place}: the value is infinite. Correct it, or empty it and impute it."
            continue
        gaps[view] = (
            f"{place}: the value is missing ({count:,} in view '{view}'). To fill the gaps from "
            f"the training rows, add this to the data set, beside 'params': views: [{steps}]"
        )
        if may_be_absent and empty[:, at].any():
            gaps[view] += (
                f"\nView '{view}' has no value at all in {empty[:, at].sum():,} of its rows. If "
                f"they lack the view, add to {syntax.place} instead: "
                f"{syntax.setting('missing_views', True)}"
            )
    return replace(bundle, views=views, notes=tuple(notes), gaps=gaps)


def _not_finite(matrix: Matrix) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows, columns and values of the entries that are missing or infinite."""
    if sparse.issparse(matrix):
        entries = matrix.tocoo()
        bad = ~np.isfinite(entries.data)
        return entries.row[bad], entries.col[bad], entries.data[bad]
    rows, columns = np.divmod(np.flatnonzero(~np.isfinite(matrix)), matrix.shape[1])
    return rows, columns, matrix[rows, columns]
