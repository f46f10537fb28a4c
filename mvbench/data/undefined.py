"""The error for rows whose scores are NaN, which names the value that is the likely cause."""

import contextlib
from collections.abc import Iterator

import numpy as np

from mvbench.data.views import Views
from mvbench.errors import InputError


class UndefinedScores(InputError):
    """A model gave NaN for some `rows`, which are positions in the batch."""

    rows: np.ndarray


def check_scores(scores: np.ndarray, views: Views) -> np.ndarray:
    """The scores of these rows, unless some are NaN."""
    if (undefined := np.isnan(scores)).any():
        raise _error(np.unique(np.nonzero(undefined)[0]), views, None)
    return scores


@contextlib.contextmanager
def naming_rows(source: Views, ids: np.ndarray | None) -> Iterator[None]:
    """Have errors in this block speak of `source`, the rows from which the batch was made."""
    try:
        yield
    except UndefinedScores as error:
        if error.rows.max() >= len(source):  # A learner's own batch, within its fit.
            raise
        raise _error(error.rows, source, ids) from None


def _error(rows: np.ndarray, views: Views, ids: np.ndarray | None) -> UndefinedScores:
    own, row, cause, largest = views[rows].blanked().densified(), rows[0], "", -1.0
    for view, array, columns in zip(own.names, own.arrays, own.columns, strict=True):
        if array.ndim == 1:
            continue
        sizes = np.nan_to_num(np.abs(array), nan=np.inf)
        at, column = np.unravel_index(sizes.argmax(), sizes.shape)
        if sizes[at, column] > largest:
            row, largest = rows[at], sizes[at, column]
            cause = (
                f" Its most extreme value is {array[at, column]:g}, in view '{view}', column "
                f"{repr(columns[column]) if columns else column}. If that is no mistake, the "
                "learner has broken down."
            )
    name = f"{row} (counting from 0)" if ids is None else repr(ids.tolist()[row])
    error = UndefinedScores(f"the learner's scores are NaN for row {name}.{cause}")
    error.rows = rows
    return error
