"""Finding features that contain the target, as opposed to features that merely predict it well."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import linalg, special

from mvbench.data.duplicates import distinct_rows
from mvbench.data.views import Views
from mvbench.io import first_few

_ROUND_OFF = 1e-4  # The root mean square residual of a fit that counts as exact.
_MAX_COLUMNS = 2000  # Beyond it a linear fit would take longer than many a study.
_FEWEST_HELD_OUT = 10
_ODDS_AGAINST_CHANCE = 1e6


def find_leaks(
    views: Views, targets: np.ndarray, copies_in: Callable[[int], list[int]]
) -> Iterator[str]:
    """Say where the targets can be read from, in views that are `auditable`.

    `copies_in(view)` gives the columns that restate them.
    """
    rows = np.random.default_rng(0).permutation(distinct_rows(views))
    found = False
    for view, (name, names) in enumerate(zip(views.names, views.columns, strict=True)):
        if copies := copies_in(view):
            which = first_few(repr(names[at]) if names else str(at) for at in copies)
            plural = (
                "columns {} of view '{}' spell" if copies[1:] else "column {} of view '{}' spells"
            )
            yield f"{plural.format(which, name)} out the label"
        elif _fits_exactly(views.select([name]), targets, rows[views.present[rows, view]]):
            yield f"a linear fit on view '{name}' recovers the labels of unseen rows exactly"
        else:
            continue
        found = True
    complete = rows[views.present[rows].all(axis=1)]
    if not found and views.n_views > 1 and _fits_exactly(views, targets, complete):
        yield "a linear fit on all views together recovers the labels of unseen rows exactly"


def could_be_chance(counts: np.ndarray, columns: int) -> bool:
    """Whether one of so many columns may follow targets by chance. `counts` are of each value."""
    arrangements = special.gammaln(counts.sum() + 1) - special.gammaln(counts + 1).sum()
    return bool(arrangements < np.log(_ODDS_AGAINST_CHANCE * columns))


def _fits_exactly(views: Views, targets: np.ndarray, rows: np.ndarray) -> bool:
    """Whether least squares on half of the rows gives the targets of the other half.

    `targets` are columns of numbers of order one. Where the views' columns outnumber half of the
    rows, the fit takes as many more as it needs.
    """
    width = views.shape[1]
    rows = rows[: max(2000, 3 * width)]
    fitted = max(len(rows) // 2, width + 1 + width // 10)
    if width > _MAX_COLUMNS or len(rows) - fitted < _FEWEST_HELD_OUT:
        return False
    if not np.ptp(targets[rows[fitted:]], axis=0).any():
        return False
    A = views[rows].densified().concatenated()
    A /= np.maximum(np.abs(A).max(axis=0), 1e-300)
    A -= A[:fitted].mean(axis=0)
    A /= np.maximum(np.linalg.norm(A, axis=0), 1e-8)
    targets = targets[rows] - targets[rows[:fitted]].mean(axis=0)
    factor = linalg.cho_factor(A[:fitted].T @ A[:fitted] + 1e-11 * np.eye(width))
    for _ in range(4):  # Each pass removes more of what the ridge and round-off left.
        targets -= A @ linalg.cho_solve(factor, A[:fitted].T @ targets[:fitted])
    return bool(np.sqrt(np.mean(np.sum(targets[fitted:] ** 2, axis=1))) < _ROUND_OFF)
