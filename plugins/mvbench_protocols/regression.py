"""Metrics of a continuous target, with their row values: errors, or jackknife pseudo-values."""

import numpy as np
from scipy import stats

from mvbench_protocols.confusion import pseudo_values


def absolute_errors(targets: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """How far each row's prediction is from its target."""
    return np.abs(np.asarray(predictions, dtype=float).reshape(len(targets)) - targets)


def mae(targets: np.ndarray, predictions: np.ndarray) -> float:
    """The mean absolute error."""
    return float(absolute_errors(targets, predictions).mean())


def rmse(targets: np.ndarray, predictions: np.ndarray) -> float:
    """The root of the mean squared error."""
    return float(np.sqrt(np.mean(absolute_errors(targets, predictions) ** 2)))


def rmse_rows(targets: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """Each row's jackknife pseudo-value of the RMSE."""
    squares = absolute_errors(targets, predictions) ** 2
    left_out = np.sqrt((squares.sum() - squares) / max(len(squares) - 1, 1))
    return pseudo_values(rmse(targets, predictions), left_out)


def r2(targets: np.ndarray, predictions: np.ndarray) -> float:
    """R²: one minus the squared error over that of the test rows' own mean."""
    if not np.ptp(targets):
        return np.nan
    return float(1 - rmse(targets, predictions) ** 2 / np.var(targets))


def r2_rows(targets: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """Each row's jackknife pseudo-value of R²."""
    whole, squares = r2(targets, predictions), absolute_errors(targets, predictions) ** 2
    with np.errstate(all="ignore"):
        left_out = 1 - (squares.sum() - squares) / _left_out_products(targets, targets)
    return pseudo_values(whole, np.where(_holds_all_spread(targets), whole, left_out))


def pearson(targets: np.ndarray, predictions: np.ndarray) -> float:
    """Pearson's correlation of predictions with targets. Constant predictions score 0."""
    if not np.ptp(targets):
        return np.nan
    return float(np.corrcoef(targets, np.ravel(predictions))[0, 1]) if np.ptp(predictions) else 0.0


def pearson_rows(targets: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """Each row's jackknife pseudo-value of Pearson's correlation."""
    whole, predictions = pearson(targets, predictions), np.ravel(predictions)
    if not np.ptp(predictions):
        return np.zeros(len(targets))
    with np.errstate(all="ignore"):
        spreads = [np.sqrt(_left_out_products(each, each)) for each in (targets, predictions)]
        left_out = _left_out_products(targets, predictions) / spreads[0] / spreads[1]
    left_out = np.where(_holds_all_spread(predictions), 0, left_out)
    return pseudo_values(whole, np.where(_holds_all_spread(targets), whole, left_out))


def spearman(targets: np.ndarray, predictions: np.ndarray) -> float:
    """Spearman's correlation, which is that of the ranks. Constant predictions score 0."""
    return pearson(stats.rankdata(targets), stats.rankdata(predictions))


def spearman_rows(targets: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """Those of Pearson's on the ranks, and to first order the effect on the other rows' ranks."""
    ranks = [stats.rankdata(targets), stats.rankdata(predictions)]
    values, whole = pearson_rows(*ranks), pearson(*ranks)
    if not np.ptp(predictions):
        return values
    standard = [(each - each.mean()) / each.std() for each in ranks]
    for own, ours, theirs in zip(ranks, standard, standard[::-1], strict=True):
        slopes = (theirs - whole * ours) / own.std()
        codes = np.unique(own, return_inverse=True)[1]
        by_rank = np.bincount(codes, slopes)
        # A row raises the rank of each row above it by 1, and of each that it ties with by a half.
        moved = (by_rank.sum() - by_rank.cumsum() + by_rank / 2)[codes]
        values = values + moved - moved.mean()
    return values


def _left_out_products(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """For each row, the sum of the products of the other rows' deviations from their means."""
    products = (a - a.mean()) * (b - b.mean())
    return np.asarray(products.sum() - products * len(a) / (len(a) - 1))


def _holds_all_spread(values: np.ndarray) -> np.ndarray:
    """A mask of the rows without which the values would be constant."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts[codes] == 1) & (len(counts) == 2))
