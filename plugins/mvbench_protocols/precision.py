"""Average precision, with its jackknife row values."""

import math
from typing import Any

import numpy as np

from mvbench import Unsuitable, suggest
from mvbench_protocols.confusion import pseudo_values
from mvbench_protocols.roc import one_vs_rest
from mvbench_protocols.sizes import spelling


def average_precision(
    labels: np.ndarray, scores: np.ndarray, classes: np.ndarray, *, positive: Any = None
) -> float:
    """The area under the precision-recall curve: for over two classes, their one-vs-rest mean.

    Parameters
    ----------
    positive : the one class to find. Of two classes the default is the later in sorted order.
    """
    areas = [_area(*each)[0] for each in _problems(labels, scores, classes, positive)]
    return math.fsum(areas) / len(areas) if areas else math.nan


def average_precision_rows(
    labels: np.ndarray, scores: np.ndarray, classes: np.ndarray, *, positive: Any = None
) -> np.ndarray:
    """Each row's jackknife pseudo-value. Leaving out a class's only row changes nothing."""
    values = [pseudo_values(*_area(*each)) for each in _problems(labels, scores, classes, positive)]
    return np.mean(values, axis=0) if values else np.full(len(labels), np.nan)


def _problems(
    labels: np.ndarray, scores: np.ndarray, classes: np.ndarray, positive: Any
) -> list[tuple[np.ndarray, np.ndarray]]:
    if positive is None:
        chosen = [1] if len(classes) == 2 else list(range(len(classes)))
    elif spelling(positive) in (names := list(map(spelling, np.asarray(classes).tolist()))):
        chosen = [names.index(spelling(positive))]
    else:
        hint = suggest(positive, names)
        raise Unsuitable(f"positive names '{positive}', which is not a class here. {hint}")
    return one_vs_rest(labels, np.asarray(scores)[:, chosen], np.asarray(classes)[chosen])


def _area(own: np.ndarray, column: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean precision at the scores of the class's `own` rows, and that without each row."""
    level = np.unique(-column, return_inverse=True)[1]
    hits = np.bincount(level, own)
    found, retrieved = np.cumsum(hits), np.cumsum(np.bincount(level))
    terms, total = hits * found / retrieved, found[-1]
    # A row counts at its own level and at those after it. Earlier levels do not see it.
    earlier, fewer = np.cumsum(terms) - terms, np.maximum(retrieved - 1, 1)
    without_other = (earlier + _from_here_on(hits * found / fewer)) / total
    lowered = (found - 1) / fewer
    without_own = (earlier + _from_here_on(hits * lowered) - lowered) / max(total - 1, 1)
    area = float(terms.sum() / total)
    return area, np.where(own, without_own[level] if total > 1 else area, without_other[level])


def _from_here_on(values: np.ndarray) -> np.ndarray:
    return np.cumsum(values[::-1])[::-1]
