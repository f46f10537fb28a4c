"""What a learner's uncertainty gives over its splits: a rejection curve, and histograms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mvbench.analysis.predictions import Points, Splits
from mvbench.records import Predictions
from mvbench.tasks.classes.outputs import StoredClassOutputs
from mvbench.tasks.classification import classes_of

# Past this share, too few rows are kept for their accuracy to mean much.
_REJECTED = np.linspace(0, 0.9, 101)
_BINS = 25


def _uncertainty(rows: Predictions) -> np.ndarray | None:
    found = StoredClassOutputs(classes_of(rows), rows.arrays).uncertainty
    return None if found is None or not np.isfinite(found).all() else found.astype(float)


def rejection(splits: Splits) -> Points | None:
    """The mean accuracy on the surest rows, against the share of the others.

    Among rows of equal uncertainty it is the expectation over their orders.
    """
    heights = []
    for rows in splits.values():
        if (uncertainty := _uncertainty(rows)) is not None:
            tie = np.unique(uncertainty, return_inverse=True)[1]
            right = np.bincount(tie, rows.arrays["labels"] == rows.arrays["predicted"])
            kept = (1 - _REJECTED) * len(tie)
            sizes, hits = np.r_[0, np.bincount(tie).cumsum()], np.r_[0, right.cumsum()]
            heights.append(np.interp(kept, sizes, hits) / kept)
    return Points(_REJECTED, np.mean(heights, axis=0)) if heights else None


def pooled_uncertainty(splits: Splits) -> np.ndarray:
    """That of the test rows of all the splits which have it."""
    found = (_uncertainty(rows) for rows in splits.values())
    return np.concatenate([[], *(each for each in found if each is not None)])


class Histograms(NamedTuple):
    """For each sample, the percentage of its values in each bin between `edges`."""

    edges: np.ndarray
    shares: list[np.ndarray]
    is_logarithmic: bool


def histograms(samples: Sequence[np.ndarray]) -> Histograms:
    """On shared bins. They are logarithmic if even ones would put most values in the first."""
    values = np.concatenate(samples)
    edges = np.histogram_bin_edges(values, _BINS)
    positive = values[values > 0]
    if is_logarithmic := values.min() >= 0 and np.mean(values < edges[1]) > 0.5 and positive.size:
        # The first bin also takes zeros, and the far tail.
        lowest = np.clip(np.quantile(positive, 0.01), values.max() / 1e10, values.max() / 10)
        edges = np.geomspace(lowest, values.max(), _BINS + 1)
    counts = (np.histogram(np.clip(each, edges[0], edges[-1]), edges)[0] for each in samples)
    return Histograms(edges, [100 * each / each.sum() for each in counts], bool(is_logarithmic))
