"""Metrics of a partition, with their row values: right or wrong, or jackknife pseudo-values.

A pseudo-value takes the row out of the contingency table, and clusters nothing again.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import xlogy

from mvbench.learning import contingency, matched_rows
from mvbench_protocols.confusion import pseudo_values


def matched_accuracy(labels: np.ndarray, clusters: np.ndarray) -> float:
    """The share of rows that are right under the best one-to-one match of clusters to classes."""
    return float(matched_accuracy_rows(labels, clusters).mean())


def matched_accuracy_rows(labels: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """For each row, 1 if its cluster is matched to its class, and 0 if not."""
    return matched_rows(clusters, labels).astype(float)


def purity(labels: np.ndarray, clusters: np.ndarray) -> float:
    """The share of rows that are of their cluster's commonest class. More clusters raise it."""
    return float(purity_rows(labels, clusters).mean())


def purity_rows(labels: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """For each row, 1 if it is of its cluster's commonest class, and 0 if not."""
    commonest = contingency(labels, clusters).argmax(axis=0)
    return np.asarray(commonest[_codes(clusters)] == _codes(labels), float)


def ari(labels: np.ndarray, clusters: np.ndarray) -> float:
    """The adjusted Rand index: agreement on which pairs of rows go together. Chance scores 0."""
    return float(_ari(*_sums(_pairs, labels, clusters, leaving_out=False)))


def ari_rows(labels: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Each row's jackknife pseudo-value of the adjusted Rand index."""
    left_out = _ari(*_sums(_pairs, labels, clusters, leaving_out=True))
    return pseudo_values(ari(labels, clusters), left_out)


def nmi(labels: np.ndarray, clusters: np.ndarray) -> float:
    """The mutual information of classes and clusters, over the mean of their entropies."""
    return float(_nmi(*_sums(_n_log_n, labels, clusters, leaving_out=False)))


def nmi_rows(labels: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Each row's jackknife pseudo-value of the normalised mutual information."""
    left_out = _nmi(*_sums(_n_log_n, labels, clusters, leaving_out=True))
    return pseudo_values(nmi(labels, clusters), left_out)


def silhouette(clusters: np.ndarray, silhouettes: np.ndarray) -> float:
    """How much nearer a row is to its own cluster than to the next, on average. It needs no labels.

    Distances are Euclidean, on the data set's views side by side, each scaled as `spherical`.
    """
    return float(silhouettes.mean())


def silhouette_rows(clusters: np.ndarray, silhouettes: np.ndarray) -> np.ndarray:
    """Each row's silhouette."""
    return silhouettes


def _codes(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _pairs(counts: np.ndarray) -> np.ndarray:
    return counts * (counts - 1.0) / 2


def _n_log_n(counts: np.ndarray) -> np.ndarray:
    return xlogy(counts, counts)


def _sums(
    term: Callable[[np.ndarray], np.ndarray],
    labels: np.ndarray,
    clusters: np.ndarray,
    *,
    leaving_out: bool,
) -> Iterator[np.ndarray]:
    """The sum of term(count) over the table's cells, the classes, the clusters, and the whole.

    With `leaving_out`, each sum has a value for each row: what it would be without that row.
    """
    classes, parts = _codes(labels), _codes(clusters)
    for codes in (_codes(classes * len(parts) + parts), classes, parts, np.zeros_like(parts)):
        counts = np.bincount(codes)
        lost = (term(counts) - term(counts - 1))[codes] if leaving_out else 0
        yield term(counts).sum() - lost


def _ari(
    cells: np.ndarray, classes: np.ndarray, clusters: np.ndarray, whole: np.ndarray
) -> np.ndarray:
    by_chance = classes * clusters / np.maximum(whole, 1)
    return _ratio(cells - by_chance, (classes + clusters) / 2 - by_chance)


def _nmi(
    cells: np.ndarray, classes: np.ndarray, clusters: np.ndarray, whole: np.ndarray
) -> np.ndarray:
    return _ratio(cells - classes - clusters + whole, whole - (classes + clusters) / 2)


def _ratio(found: np.ndarray, most: np.ndarray) -> np.ndarray:
    """1 where there is no room to differ, as between two partitions of one part each."""
    return np.where(most > 1e-6, found / np.maximum(most, 1e-6), 1.0)
