"""Ranks that tie despite round-off, and Wilcoxon's signed-rank test."""

import functools
import math
from typing import NamedTuple

import numpy as np
from scipy import special

from mvbench.analysis.significance.inference import ROUND_OFF

_MOST_EXACT = 100


class SignedRank(NamedTuple):
    """A two-sided p-value, and the positive differences' rank sum minus the negative ones'.

    The test is about `lead`, whose sign can differ from that of the mean difference.
    """

    p: float
    lead: float


def _round_off(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Relative to each pair, since scores made elsewhere can be of any size."""
    return ROUND_OFF * np.maximum(np.abs(a), np.abs(b))


def ranks(values: np.ndarray, tolerance: np.ndarray) -> np.ndarray:
    """Ranks from 1 for the least. Values within `tolerance` of the next share their mean rank."""
    order = np.argsort(values)
    slack = tolerance[order]
    apart = np.diff(values[order]) > np.maximum(slack[1:], slack[:-1])
    ends = np.append(np.flatnonzero(apart) + 1, len(values))
    sizes = np.diff(ends, prepend=0)
    found = np.empty(len(values))
    found[order] = np.repeat(ends - (sizes - 1) / 2, sizes)
    return found


def differences(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """a minus b, with 0 where they differ by round-off alone."""
    return np.where(np.abs(a - b) > _round_off(a, b), a - b, 0.0)


def signed_rank(a: np.ndarray, b: np.ndarray) -> SignedRank:
    """Test paired scores. Equal pairs are dropped, and up to 100 others get the exact p-value."""
    gaps = differences(a, b)
    gaps, tolerance = gaps[gaps != 0], _round_off(a, b)[gaps != 0]
    if not len(gaps):
        return SignedRank(1.0, 0.0)
    places = ranks(np.abs(gaps), tolerance)
    lead = float(places @ np.sign(gaps))
    if len(gaps) > _MOST_EXACT:
        return SignedRank(2 * float(special.ndtr(-abs(lead) / math.sqrt(places @ places))), lead)
    # Doubled, the ranks of ties are whole numbers too.
    at_most = _distribution(tuple(sorted((2 * places).astype(int).tolist())))
    return SignedRank(min(1.0, 2 * float(at_most[round(places.sum() - abs(lead))])), lead)


@functools.lru_cache(maxsize=64)
def _distribution(weights: tuple[int, ...]) -> np.ndarray:
    """The distribution function of the sum of a random subset of `weights`."""
    ways = np.zeros(sum(weights) + 1)
    ways[0] = 1
    for weight in weights:
        ways[weight:] = ways[weight:] + ways[:-weight]
    return np.cumsum(ways) / 2.0 ** len(weights)


def units_needed(pairs: int, alpha: float) -> int:
    """The fewest splits or data sets with which one of so many pairs can be significant.

    With n of them p is at least 2^(1 - n), and Holm's adjustment multiplies that by `pairs`.
    """
    return math.ceil(1 + math.log2(pairs / alpha))
