"""Choosing the score from which on a row is given the positive one of two classes."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mvbench.errors import Unsuitable

_MOST_CANDIDATES = 200


@dataclass(frozen=True)
class Cutoff:
    """A row is `positive` if that class's probability, or else its score, is at least `value`."""

    positive: Any
    value: float


def candidates(scores: np.ndarray) -> np.ndarray:
    """In ascending order: one below all scores, those halfway between them, and one above all."""
    distinct = np.unique(scores)
    # Halfway between neighbouring floats may round to the lower one.
    halfway = np.maximum((distinct[:-1] + distinct[1:]) / 2, np.nextafter(distinct[:-1], np.inf))
    return np.r_[distinct[0], halfway, np.nextafter(distinct[-1], np.inf)]


def meeting(target: Mapping[str, float], scores: np.ndarray, is_positive: np.ndarray) -> float:
    """The highest threshold with this sensitivity. For the other targets, the lowest."""
    [(name, least)], cuts = target.items(), candidates(scores)
    hits, false = (
        len(own) - np.searchsorted(np.sort(own), cuts)
        for own in (scores[is_positive], scores[~is_positive])
    )
    reached = {
        "sensitivity": hits / is_positive.sum(),
        "specificity": 1 - false / (~is_positive).sum(),
        "precision": hits / np.maximum(hits + false, 1),
    }[name]
    enough = cuts[reached >= least - 1e-12]
    if not enough.size:
        warnings.warn(
            f"no threshold gave a {name} of {least:g} on held-out training rows, so the one with "
            f"the highest, {reached.max():.3g}, was taken",
            stacklevel=1,
        )
        return float(cuts[reached.argmax()])
    return float(enough[-1] if name == "sensitivity" else enough[0])


def best(merit: Callable[[np.ndarray], float], scores: np.ndarray) -> float:
    """The threshold whose mask of positive rows has the most `merit`: of equals, the middle one."""
    cuts = candidates(scores)
    cuts = cuts[np.unique(np.linspace(0, len(cuts) - 1, _MOST_CANDIDATES).round().astype(int))]
    merits = np.array([merit(scores >= cut) for cut in cuts])
    if merits.max() == -np.inf:
        raise Unsuitable("the threshold's metric is undefined on the held-out training rows.")
    tied = cuts[merits == merits.max()]
    return float(tied[len(tied) // 2])
