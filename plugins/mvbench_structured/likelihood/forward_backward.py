"""Exact sum-product inference on chains."""

import numpy as np

from mvbench.learning import compiled


def forward_backward(
    scores: np.ndarray, transitions: np.ndarray, starts: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The log-partition, each node's marginals, and the expected count of each transition."""
    peaks, peak = scores.max(axis=1, keepdims=True), transitions.max()
    table = np.exp(transitions - peak)
    log_scale, marginals, pairs = _sweep(np.exp(scores - peaks), table, starts)
    n_edges = len(scores) - len(starts) + 1
    return log_scale + peaks.sum() + n_edges * peak, marginals, pairs * table


@compiled
def _sweep(
    potentials: np.ndarray, table: np.ndarray, starts: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """Each forward message is scaled to sum to 1, and is then turned into marginals in place."""
    n_nodes, k = potentials.shape
    alpha, scales, pairs = np.empty((n_nodes, k)), np.empty(n_nodes), np.zeros((k, k))
    beta, ahead, flipped = np.empty(k), np.empty(k), table.T.copy()
    for chain in range(len(starts) - 1):
        first, end = starts[chain], starts[chain + 1]
        for i in range(first, end):
            total = 0.0
            for b in range(k):
                arriving = 1.0
                if i > first:
                    arriving = 0.0
                    for a in range(k):
                        arriving += alpha[i - 1, a] * flipped[b, a]
                ahead[b] = arriving * potentials[i, b]
                total += ahead[b]
            scales[i] = total
            for b in range(k):
                alpha[i, b] = ahead[b] / total
        beta[:] = 1.0
        for i in range(end - 1, first, -1):
            for b in range(k):
                ahead[b] = beta[b] * potentials[i, b] / scales[i]
            for a in range(k):
                total, behind = 0.0, alpha[i - 1, a]
                for b in range(k):
                    total += table[a, b] * ahead[b]
                for b in range(k):
                    pairs[a, b] += behind * ahead[b]
                beta[a] = total
                alpha[i - 1, a] = behind * total
    return np.log(scales).sum(), alpha, pairs
