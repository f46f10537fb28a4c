"""Exact maximisation over the labellings of chains."""

import numpy as np

from mvbench.learning import compiled


@compiled
def _forward(scores: np.ndarray, T: np.ndarray) -> np.ndarray:
    """For each node and class, the best score of the chain up to that node, ending in the class."""
    length, n_classes = scores.shape
    best = np.empty((length, n_classes))
    for k in range(n_classes):
        best[0, k] = scores[0, k]
    for i in range(1, length):
        for k in range(n_classes):
            best[i, k] = best[i - 1, 0] + T[0, k]
        for j in range(1, n_classes):
            before = best[i - 1, j]
            for k in range(n_classes):
                value = before + T[j, k]
                best[i, k] = value if value > best[i, k] else best[i, k]
        for k in range(n_classes):
            best[i, k] += scores[i, k]
    return best


@compiled
def viterbi(scores: np.ndarray, T: np.ndarray, path: np.ndarray) -> float:
    """Write the best labelling of one chain into `path`, and return its score."""
    best = _forward(scores, T)
    length, n_classes = scores.shape
    total = 0.0
    # Finding each predecessor again is cheaper than recording all of them on the way forward.
    for i in range(length - 1, -1, -1):
        top, path[i] = -np.inf, 0
        for j in range(n_classes):
            value = best[i, j] + (T[j, path[i + 1]] if i < length - 1 else 0.0)
            if value > top:
                top, path[i] = value, j
        if i == length - 1:
            total = top
    return total


@compiled
def max_marginals(scores: np.ndarray, T: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """For each node and class, the best score of its chain among labellings that give it the class.

    Chain e has the nodes `starts[e] <= i < starts[e + 1]`.
    """
    n_classes = scores.shape[1]
    result = np.empty(scores.shape)
    reverse = T.T.copy()
    for e in range(len(starts) - 1):
        chain = scores[starts[e] : starts[e + 1]]
        ahead, behind = _forward(chain, T), _forward(chain[::-1].copy(), reverse)
        for i in range(len(chain)):
            for k in range(n_classes):
                result[starts[e] + i, k] = ahead[i, k] + behind[-1 - i, k] - chain[i, k]
    return result
