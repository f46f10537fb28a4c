"""The `one-hot` view generator."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from scipy import sparse

from mvbench import InputError, Matrix, ParameterError, Views
from mvbench.io import CATEGORICAL, COLUMNS, CategoricalColumn, check_memory, select_columns
from mvbench.learning import ViewGenerator
from mvbench.parameters import one_of
from mvbench_views.naming import concatenated_columns


@dataclass(kw_only=True, repr=False, eq=False)
class OneHot(ViewGenerator):
    """Replace each categorical column by a column of 0 and 1 for each category.

    The categories are those of the training rows, where a missing value counts as one. A row of
    any other category has 0 throughout. The new columns are named as in `stage=IV`. They come last
    in their view, which stays dense or sparse as it was.

    Parameters
    ----------
    columns : the columns to encode, spelt as for `columns`. Default: those that the `file` data
        set was told are `categorical`.

    Examples
    --------
    >>> OneHot(columns=0).fit_transform(np.array([[3, 0.5], [7, 0.1], [3, 0.2]]))
    Views(3 rows; view0: 3)
    """

    columns: Annotated[Any, COLUMNS | one_of(None)] = None

    def _fit(self, X: Views, y: Any) -> None:
        names = concatenated_columns(X) or ()
        chosen = [at for at, name in enumerate(names) if name.endswith(CATEGORICAL)]
        if self.columns is not None:
            try:
                chosen = sorted(select_columns(self.columns, names, X.shape[1])[0].tolist())
            except InputError as error:
                raise ParameterError("columns", str(error)) from None
        self.categories_, start = [], 0
        for array, width in zip(map(X.present_rows, range(X.n_views)), X.widths, strict=True):
            own = [at - start for at in chosen if start <= at < start + width]
            self.categories_.append({at: np.unique(_column(array, at)) for at in own})
            start += width

    def _transform(self, X: Views) -> Views:
        arrays, columns = list(X.arrays), list(X.columns)
        for view, categories in enumerate(self.categories_):
            if not categories:
                continue
            array = arrays[view]
            kept = np.delete(np.arange(array.shape[1]), list(categories))
            blocks = [_indicators(_column(array, at), known) for at, known in categories.items()]
            if sparse.issparse(array):
                arrays[view] = sparse.hstack([array[:, kept], *blocks])
            else:
                size = 8 * len(X) * sum(map(len, categories.values()))
                check_memory(size, "one-hot encoding", "Leave out columns of many categories.")
                arrays[view] = np.hstack([array[:, kept], *(each.toarray() for each in blocks)])
            if names := self.layout_.columns[view]:
                columns[view] = tuple(names[at] for at in kept) + tuple(
                    f"{names[at].removesuffix(CATEGORICAL)}={_category(names[at], value)}"
                    for at, known in categories.items()
                    for value in known
                )
        return X.replace(arrays=arrays, columns=columns)


def _category(column: str, code: float) -> str:
    """The category's name, or else the number itself."""
    categories = column.categories if isinstance(column, CategoricalColumn) else ()
    return categories[int(code)] if code in range(len(categories)) else f"{code:.15g}"


def _column(array: Matrix, at: int) -> np.ndarray:
    return np.asarray(array[:, [at]].toarray()[:, 0] if sparse.issparse(array) else array[:, at])


def _indicators(values: np.ndarray, known: np.ndarray) -> Matrix:
    nearest = np.minimum(np.searchsorted(known, values), len(known) - 1)  # NaN sorts last.
    [rows] = np.nonzero((known[nearest] == values) | (np.isnan(known[nearest]) & np.isnan(values)))
    shape = (len(values), len(known))
    return sparse.csr_array((np.ones(len(rows)), (rows, nearest[rows])), shape=shape)
