"""How far partitions agree with each other, which is most of what can be said without labels."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from sklearn.metrics import adjusted_rand_score

from mvbench.records import Predictions


@dataclass(frozen=True)
class Agreement:
    """Mean adjusted Rand indices, each on the rows that two partitions share.

    `stability` compares a learner's partition of each subsample with that of the next. `between`
    compares two learners on the same subsamples, and has each pair in both orders.
    """

    stability: dict[str, float]
    between: dict[tuple[str, str], float]


def agreement_of(predictions: Mapping[str, Mapping[int, Predictions]]) -> Agreement:
    """From each learner's partition of each subsample."""
    stability = {
        learner: fmean(itertools.starmap(_index, itertools.pairwise(splits.values())))
        for learner, splits in predictions.items()
        if len(splits) > 1
    }
    between = {}
    for (a, ours), (b, theirs) in itertools.combinations(predictions.items(), 2):
        if shared := sorted(ours.keys() & theirs.keys()):
            between[a, b] = between[b, a] = fmean(_index(ours[at], theirs[at]) for at in shared)
    return Agreement(stability, between)


def _index(first: Predictions, second: Predictions) -> float:
    _, ours, theirs = np.intersect1d(first.rows, second.rows, return_indices=True)
    return adjusted_rand_score(first.arrays["predicted"][ours], second.arrays["predicted"][theirs])
