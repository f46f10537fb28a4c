"""Bringing views to a common scale, with the same result for dense and for sparse storage."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from scipy import sparse

from mvbench.data.views import Matrix
from mvbench.parameters import one_of

Scale = Annotated[str, one_of("none", "columns", "rows", "views")]


@dataclass(frozen=True)
class Scaler:
    """Rescales one view.

    `rows` gives each row length 1. `views` divides by one number, so that the columns' variances
    sum to 1, and `columns` first makes those variances equal. Both also centre the view, unless
    most of its entries are zero.
    """

    scale: str
    factors: np.ndarray | None = None
    mean: np.ndarray | None = None

    @classmethod
    def of(cls, scale: str, rows: Matrix, *, centre: bool = True) -> Self:
        """From the training `rows`."""
        from sklearn.preprocessing import StandardScaler

        if scale in ("none", "rows"):
            return cls(scale)
        moments = StandardScaler(with_mean=False).fit(rows)
        varies = moments.var_ > (1e-12 * moments.mean_) ** 2
        variances = np.where(varies, moments.var_, 0)
        spread = variances * varies.sum() if scale == "columns" else variances.sum()
        factors = varies / np.sqrt(np.where(varies, spread, 1))
        filled = 2 * (rows != 0).sum() > rows.shape[0] * rows.shape[1]
        return cls(scale, factors, moments.mean_ if filled and centre else None)

    def __call__(self, rows: Matrix) -> Matrix:
        if self.factors is None:
            return _unit_rows(rows) if self.scale == "rows" and rows.shape[0] else rows
        if not sparse.issparse(rows):
            return (rows if self.mean is None else rows - self.mean) * self.factors
        if self.mean is None:
            return rows @ sparse.diags_array(self.factors)
        return (rows.toarray() - self.mean) * self.factors


def _unit_rows(rows: Matrix) -> Matrix:
    """Missing values stay missing, and add nothing to a row's length."""
    from sklearn.preprocessing import normalize

    rows = rows.copy()
    values = rows.data if sparse.issparse(rows) else rows
    values[missing := np.isnan(values)] = 0
    rows = normalize(rows, copy=False)
    (rows.data if sparse.issparse(rows) else rows)[missing] = np.nan
    return rows
