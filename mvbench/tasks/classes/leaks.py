"""Finding features that contain the class."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from mvbench.data.audit import auditable
from mvbench.data.views import Matrix, Views
from mvbench.tasks.leaks import could_be_chance, find_leaks


def class_leaks(views: Views, labels: np.ndarray) -> Iterator[str]:
    """Say where the label can be read from."""
    views = auditable(views)
    classes, codes = np.unique(labels, return_inverse=True)

    def copies_in(view: int) -> list[int]:
        own = np.unique(codes[views.present[:, view]], return_inverse=True)[1]
        return _copies(views.present_rows(view), own) if own.any() else []

    if not views.is_complete and _copies(views.present * 1.0, codes):
        yield "which views a row lacks spells out the label"
    yield from find_leaks(views, 1.0 * (codes[:, None] == np.arange(len(classes))), copies_in)


def _copies(array: Matrix, codes: np.ndarray) -> list[int]:
    """The columns that are constant within each class, if together they tell all classes apart."""
    _, first, counts = np.unique(codes, return_index=True, return_counts=True)
    if could_be_chance(counts, array.shape[1]):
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
