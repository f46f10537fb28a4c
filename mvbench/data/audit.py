"""Whether a data set can support a comparison: leaks, duplicates, constant views, the majority."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mvbench.data.dataset import Dataset
from mvbench.data.duplicates import fingerprints, kinds_of_row
from mvbench.data.leaks import find_leaks
from mvbench.data.views import Views

_NOTABLE_SHARE = 0.05
_FLATTERY = ", which flatters learners that memorise ('distinct: true' drops duplicates)"


@dataclass(frozen=True)
class Audit:
    """What the audit found.

    `leaks` says, for each, where the label can be read from. `majority` is the largest class's
    share. `repeated` is the share of rows whose features repeat an earlier row's, and `seen` the
    share of test rows whose features also stand in training, or None without splits.
    `ungrouped` is the data set's own.
    """

    leaks: tuple[str, ...]
    constant_views: tuple[str, ...]
    majority: float
    repeated: float
    seen: float | None = None
    ungrouped: str = ""

    def leak_warning(self, name: str) -> str:
        """The warning for a leak in the data set `name`, or nothing if there is none."""
        if self.ungrouped and not self.leaks:
            return f"Group leak in {name}: {self.ungrouped}"
        if not self.leaks:
            return ""
        return (
            f"Label leak in {name}: {'; '.join(self.leaks)}. Scores on it say nothing about how "
            "well a learner generalises."
        )

    def remarks(self) -> Iterator[str]:
        """The other findings, in sentences."""
        yield f"Always predicting the largest class gives {self.majority:.1%} accuracy."
        if self.seen:
            effect = _FLATTERY * (self.seen >= _NOTABLE_SHARE)
            yield f"{_share(self.seen)} of test rows have a duplicate in training{effect}."
        elif self.seen is None and self.repeated:
            yield f"{_share(self.repeated)} of rows are duplicates of an earlier row."
        for view in self.constant_views:
            yield f"The view '{view}' is constant: it is the same in every row."


def _share(share: float) -> str:
    return f"{share:.1%}" if share >= 0.0005 else "Under 0.1%"


def audit(dataset: Dataset, splits: Iterable[tuple[np.ndarray, np.ndarray]] = ()) -> Audit:
    """Audit a data set, and the (training, test) rows of its splits."""
    views = _finite(dataset.views)
    prints = fingerprints(views)
    first, kinds = kinds_of_row(prints)
    seen = [
        np.mean(np.bincount(kinds[train], minlength=len(first))[kinds[test]] > 0)
        for train, test in splits
    ]
    return Audit(
        leaks=tuple(find_leaks(views, dataset.labels, distinct=first)),
        constant_views=tuple(
            name for name, rows in zip(views.names, prints, strict=True) if (rows == rows[0]).all()
        ),
        majority=float(np.unique(dataset.labels, return_counts=True)[1].max() / len(dataset)),
        repeated=1 - len(first) / len(dataset),
        seen=float(np.mean(seen)) if seen else None,
        ungrouped=dataset.ungrouped,
    )


def _finite(views: Views) -> Views:
    """The views with 0 for missing and infinite values, so that the rest can be audited."""
    arrays = []
    for array in views.arrays:
        if not np.isfinite(array.data if sparse.issparse(array) else array).all():
            array = array.copy()
            values = array.data if sparse.issparse(array) else array
            values[~np.isfinite(values)] = 0
        arrays.append(array)
    return Views(arrays, views.names, columns=views.columns)
