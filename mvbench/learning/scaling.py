"""Bringing views to a common scale, with the same result for dense and for sparse storage."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from scipy import sparse

from mvbench.data.views import Matrix, Views
from mvbench.learning.base_parameters import FOR_THE_BASE
from mvbench.parameters import one_of

Scale = Annotated[
    str, one_of("none", "columns", "rows", "views", "standard", "range", "spherical"), FOR_THE_BASE
]
_ROUND_OFF = 1e-9  # in standard deviations


def scaler_for(
    scale: str, train: Views, view: int, weights: np.ndarray | None, centre: bool
) -> Callable[[Matrix], Matrix]:
    """What rescales a view, from the training rows that have it. A kernel's is always `views`."""
    rows, kind = train.present_rows(view), train.kinds[view]
    weights = None if weights is None else weights[train.present[:, view]]
    if kind == "kernel":
        return KernelScaler.of(rows, weights)
    return Scaler.of(scale if kind == "features" else "views", rows, weights, centre=centre)


@dataclass(frozen=True)
class KernelScaler:
    """Centres a kernel on the training rows, and gives them a total variance of 1."""

    shares: np.ndarray
    mean: np.ndarray
    factor: float

    @classmethod
    def of(cls, K: np.ndarray, weights: np.ndarray | None) -> Self:
        shares = np.full(len(K), 1 / len(K)) if weights is None else weights / weights.sum()
        mean, size = shares @ K, shares @ K.diagonal()
        variance = size - mean @ shares
        return cls(shares, mean, 1 / variance if variance > 1e-12 * size else 0.0)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        rows = rows - self.mean
        return (rows - (rows @ self.shares)[:, None]) * self.factor


@dataclass(frozen=True)
class Scaler:
    """Rescales one view.

    `rows` gives each row length 1. `views` divides by one number, so that the columns' variances
    sum to 1, and `columns` first makes those variances equal. `standard` gives each column a
    variance of 1. These three also centre the view, and `range` maps each column onto [0, 1]. A
    view whose entries are mostly zero is never shifted. `spherical` is `standard` and then `rows`,
    and for such a view `rows` alone.
    """

    scale: str
    factors: np.ndarray | None = None
    mean: np.ndarray | None = None

    @classmethod
    def of(
        cls, scale: str, rows: Matrix, weights: np.ndarray | None = None, *, centre: bool = True
    ) -> Self:
        """From the training `rows`."""
        from sklearn.preprocessing import MinMaxScaler, StandardScaler

        if scale in ("none", "rows"):
            return cls(scale)
        moments = StandardScaler(with_mean=False).fit(rows, sample_weight=weights)
        varies = moments.var_ > (1e-12 * moments.mean_) ** 2
        variances = np.where(varies, moments.var_, 0)
        origin, spread = moments.mean_, variances.sum() if scale == "views" else variances
        if scale == "columns":
            spread = spread * varies.sum()
        elif scale == "range":
            ends = MinMaxScaler().fit(_extremes(rows))
            origin, spread = ends.data_min_, ends.data_range_**2
        factors = varies / np.sqrt(np.where(varies, spread, 1))
        filled = 2 * np.average((rows != 0).sum(axis=1), weights=weights) > rows.shape[1]
        if scale == "spherical" and not filled:
            return cls("rows")
        return cls(scale, factors, origin if filled and centre else None)

    def __call__(self, rows: Matrix) -> Matrix:
        rows = self._by_columns(rows)
        if self.scale == "spherical" and not sparse.issparse(rows):
            # A row that was filled with the mean has no direction but that of its round-off.
            rows[np.abs(rows) < _ROUND_OFF] = 0
        return _unit_rows(rows) if self.scale in ("rows", "spherical") and rows.shape[0] else rows

    def _by_columns(self, rows: Matrix) -> Matrix:
        if self.factors is None:
            return rows
        if not sparse.issparse(rows):
            return (rows if self.mean is None else rows - self.mean) * self.factors
        if self.mean is None:
            return rows @ sparse.diags_array(self.factors)
        return (rows.toarray() - self.mean) * self.factors


def _extremes(rows: Matrix) -> np.ndarray:
    """Dense rows whose columns have the same least and greatest values."""
    if not sparse.issparse(rows):
        return rows
    return np.vstack([rows.nanmin(axis=0).toarray(), rows.nanmax(axis=0).toarray()])


def _unit_rows(rows: Matrix) -> Matrix:
    """Missing values stay missing, and add nothing to a row's length."""
    from sklearn.preprocessing import normalize

    rows = rows.copy()
    values = rows.data if sparse.issparse(rows) else rows
    values[missing := np.isnan(values)] = 0
    rows = normalize(rows, copy=False)
    (rows.data if sparse.issparse(rows) else rows)[missing] = np.nan
    return rows
