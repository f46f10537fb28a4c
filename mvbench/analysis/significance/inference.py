"""From a difference and its variance to an interval and a p-value, and Holm's adjustment."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

# Scores are of order one, so a difference or a standard error below this is round-off.
ROUND_OFF = 1e-12

Verdict = Literal["better", "worse", "not significant", "untested"]


class Estimate(NamedTuple):
    """A mean difference, its variance and the degrees of freedom of its t statistic.

    `units` counts the things that the difference is a mean over (rows, groups or splits). With no
    degrees of freedom there is no test.
    """

    difference: float
    variance: float
    freedom: float
    units: int


class Inference(NamedTuple):
    """A difference, its confidence interval and its two-sided p-value: NaN without a test."""

    difference: float
    low: float
    high: float
    p: float


def infer(estimate: Estimate, alpha: float, unit: float = 1.0) -> Inference:
    """The t-test of an estimate, with a 1 - alpha interval. Scores are of order `unit`.

    A difference that never varies has no t statistic. It gets the sign test's p-value, since
    p = 0 would claim certainty from as few as two units.
    """
    difference = estimate.difference if abs(estimate.difference) > ROUND_OFF * unit else 0.0
    if estimate.freedom < 1:
        return Inference(difference, math.nan, math.nan, math.nan)
    error = math.sqrt(estimate.variance)
    if error <= ROUND_OFF * unit:
        p = 2.0 ** (1 - estimate.units) if difference else 1.0
        return Inference(difference, difference, difference, p)
    margin = error * float(special.stdtrit(estimate.freedom, 1 - alpha / 2))
    p = 2 * float(special.stdtr(estimate.freedom, -abs(difference) / error))
    return Inference(difference, difference - margin, difference + margin, p)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment. A NaN stays NaN and does not count towards the family."""
    p = np.array(p_values, dtype=float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    p[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return p.tolist()


def verdict(gain: float, p: float, alpha: float) -> Verdict:
    """What to say of a learner whose `gain` is positive if it is ahead."""
    if math.isnan(p):
        return "untested"
    if p > alpha:
        return "not significant"
    return "better" if gain > 0 else "worse"


def opposite(said: Verdict) -> Verdict:
    """The verdict on the other learner of the pair."""
    return "worse" if said == "better" else "better" if said == "worse" else said
