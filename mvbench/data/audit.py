"""Whether a data set can support a comparison: leaks, duplicates, constant views, the majority."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from mvbench.data.dataset import Dataset
from mvbench.data.duplicates import fingerprints, kinds_of_row, numbered_texts
from mvbench.data.views import Views
from mvbench.records import Audit

Splits = Iterable[tuple[np.ndarray, np.ndarray]]


def audit_features(dataset: Dataset, splits: Splits) -> Audit:
    """The part of the audit that needs no targets. `splits` are training and test rows."""
    views, n = auditable(dataset.views), len(dataset)
    prints = fingerprints(views)
    first, kinds = kinds_of_row(prints)
    seen = [
        np.mean(np.bincount(kinds[train], minlength=len(first))[kinds[test]] > 0)
        for train, test in splits
    ]
    return Audit(
        leaks=(),
        constant_views=tuple(
            name
            for name, rows, there in zip(views.names, prints, views.present.T, strict=True)
            if len(np.unique(rows[there])) == 1
        ),
        majority=None,
        repeated=1 - len(first) / n,
        seen=float(np.mean(seen)) if seen else None,
        ungrouped=dataset.ungrouped,
        absent={
            name: int(count) / n
            for name, count in zip(views.names, (~views.present).sum(axis=0), strict=True)
            if count
        },
    )


def auditable(views: Views) -> Views:
    """The views with a number for each text, and 0 for missing and infinite values."""
    views, arrays = numbered_texts(views), []
    for array in views.arrays:
        if not np.isfinite(array.data if sparse.issparse(array) else array).all():
            array = array.copy()
            values = array.data if sparse.issparse(array) else array
            values[~np.isfinite(values)] = 0
        arrays.append(array)
    return views.replace(arrays=arrays)


def leak_warning(name: str, found: Audit) -> str:
    """The warning for a leak in the data set `name`, or nothing if there is none."""
    if found.leaks:
        return (
            f"Label leak in {name}: {'; '.join(found.leaks)}. Scores on it say nothing about how "
            "well a learner generalises."
        )
    return f"Group leak in {name}: {found.ungrouped}" if found.ungrouped else ""
