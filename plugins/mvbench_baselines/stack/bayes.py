"""Multinomial naive Bayes with its left-out scores, which need only a group's counts taken off."""

import numpy as np
from scipy import sparse

from mvbench import Matrix
from mvbench.learning import squared_norms
from mvbench_baselines.stack.left_out import Targets
from mvbench_baselines.stack.linear import LinearFit

# The standard deviation that the scores are given. It is about that of a ridge member's.
_SPREAD = 0.2


def fit_bayes(A: Matrix, classes: Targets) -> LinearFit:
    """Log-likelihoods, centred in each row and rescaled, for one-hot targets.

    Each class gains one occurrence of each word. An occurrence is the mean non-zero entry, so the
    smoothing suits counts and tf-idf weights alike.
    """
    words = sparse.csr_array(A)
    smoothing = (classes.weights @ words).sum() / (classes.weights @ (words != 0)).sum()
    counts = words.T @ (classes.weights[:, None] * classes.values) + smoothing
    slopes = np.log(counts / counts.sum(axis=0))
    left_out = words @ slopes
    for code, own_counts in enumerate(counts.T):
        rows, scores = _without_own_group(words, classes, code, own_counts, smoothing)
        left_out[rows, code] = scores
    left_out -= left_out.mean(axis=1, keepdims=True)
    slopes -= slopes.mean(axis=1, keepdims=True)
    variance = np.average(squared_norms(left_out), weights=classes.weights) / left_out.shape[1]
    factor = _SPREAD / np.sqrt(variance) if variance > 1e-20 else 0.0
    return LinearFit(factor * slopes, np.zeros(slopes.shape[1]), factor * left_out)


def _without_own_group(
    words: sparse.csr_array, classes: Targets, code: int, counts: np.ndarray, smoothing: float
) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose groups add to a class's `counts`, and their log-likelihoods without that."""
    in_class = classes.weights * classes.values[:, code]
    rows = np.flatnonzero(np.isin(classes.groups, classes.groups[in_class > 0]))
    own = words[rows]
    if not own.nnz:
        return rows, np.zeros(len(rows))
    groups = np.unique(classes.groups[rows], return_inverse=True)[1]
    taken = sparse.csr_array((in_class[rows], (groups, np.arange(len(rows))))) @ own
    taken.sort_indices()  # So that entries are found by bisection.
    entries = own.tocoo()
    group_of_entry = groups[entries.row]
    kept = np.maximum(counts[entries.col] - taken[group_of_entry, entries.col], smoothing)
    totals = np.maximum(counts.sum() - taken.sum(axis=1), smoothing * len(counts))
    terms = entries.data * np.log(kept / totals[group_of_entry])
    return rows, np.bincount(entries.row, terms, len(rows))
