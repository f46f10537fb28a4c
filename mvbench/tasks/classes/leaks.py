"""Finding features that contain the label, as opposed to features that merely predict it well."""

from collections.abc import Iterator

import numpy as np
from scipy import linalg, sparse, special

from mvbench.data.duplicates import distinct_rows
from mvbench.data.views import Matrix, Views
from mvbench.io import first_few

_ROUND_OFF = 1e-4  # The root mean square residual of a fit that counts as exact.
_MAX_COLUMNS = 2000  # Beyond it a linear fit would take longer than many a study.
_FEWEST_HELD_OUT = 10
_ODDS_AGAINST_CHANCE = 1e6


def find_leaks(views: Views, labels: np.ndarray) -> Iterator[str]:
    """Say where the label can be read from."""
    codes = np.unique(labels, return_inverse=True)[1]
    rows = np.random.default_rng(0).permutation(distinct_rows(views))
    found = False
    if not views.is_complete and _copies(views.present * 1.0, codes):
        yield "which views a row lacks spells out the label"
    for view, (name, names) in enumerate(zip(views.names, views.columns, strict=True)):
        there = views.present[:, view]
        own = np.unique(codes[there], return_inverse=True)[1]
        if own.any() and (copies := _copies(views.present_rows(view), own)):
            which = first_few(repr(names[at]) if names else str(at) for at in copies)
            plural = (
                "columns {} of view '{}' spell" if copies[1:] else "column {} of view '{}' spells"
            )
            yield f"{plural.format(which, name)} out the label"
        elif _fits_exactly(views.select([name]), codes, rows[there[rows]]):
            yield f"a linear fit on view '{name}' recovers the labels of unseen rows exactly"
        else:
            continue
        found = True
    complete = rows[views.present[rows].all(axis=1)]
    if not found and views.n_views > 1 and _fits_exactly(views, codes, complete):
        yield "a linear fit on all views together recovers the labels of unseen rows exactly"


def _copies(array: Matrix, codes: np.ndarray) -> list[int]:
    """The columns that are constant within each class, if together they tell all classes apart."""
    _, first, counts = np.unique(codes, return_index=True, return_counts=True)
    arrangements = special.gammaln(len(codes) + 1) - special.gammaln(counts + 1).sum()
    if arrangements < np.log(_ODDS_AGAINST_CHANCE * array.shape[1]):
        return []
    columns = np.arange(array.shape[1])
    # A few rows rule out nearly every column, and spare the rest from being read.
    for rows in (np.arange(len(codes))[:: 1 + len(codes) // 200], np.arange(len(codes))):
        kept = array[:, columns] if len(columns) < array.shape[1] else array
        differs = (kept[rows] != kept[first[codes[rows]]]).sum(axis=0)
        columns = columns[np.asarray(differs).ravel() == 0]
    signatures = array[first][:, columns]
    if sparse.issparse(signatures):
        used = np.unique(signatures.indices)
        columns, signatures = columns[used], signatures[:, used].toarray()
    if not len(columns) or len(np.unique(signatures, axis=0)) < len(first):
        return []
    return columns[np.ptp(signatures, axis=0) > 0].tolist()


def _fits_exactly(views: Views, codes: np.ndarray, rows: np.ndarray) -> bool:
    """Whether least squares on half of the rows gives the one-hot labels of the other half.

    Where the columns outnumber half of the rows, the fit takes as many more as it needs.
    """
    width = views.shape[1]
    rows = rows[: max(2000, 3 * width)]
    fitted = max(len(rows) // 2, width + 1 + width // 10)
    if width > _MAX_COLUMNS or len(rows) - fitted < _FEWEST_HELD_OUT:
        return False
    if len(np.unique(codes[rows[fitted:]])) < 2:
        return False
    A = views[rows].densified().concatenated()
    A /= np.maximum(np.abs(A).max(axis=0), 1e-300)
    A -= A[:fitted].mean(axis=0)
    A /= np.maximum(np.linalg.norm(A, axis=0), 1e-8)
    targets = (codes[rows, None] == np.unique(codes[rows])).astype(float)
    targets -= targets[:fitted].mean(axis=0)
    factor = linalg.cho_factor(A[:fitted].T @ A[:fitted] + 1e-11 * np.eye(width))
    for _ in range(4):  # Each pass removes more of what the ridge and round-off left.
        targets -= A @ linalg.cho_solve(factor, A[:fitted].T @ targets[:fitted])
    return bool(np.sqrt(np.mean(np.sum(targets[fitted:] ** 2, axis=1))) < _ROUND_OFF)
