"""The compiled loop behind a block of a stored Gram matrix."""

import numpy as np

from mvbench.learning import compiled


@compiled
def gather(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """matrix[rows][:, rows] of a symmetric matrix."""
    block = np.empty((len(rows), len(rows)))
    for i in range(len(rows)):
        source = matrix[rows[i]]
        for t in range(i + 1):
            block[i, t] = block[t, i] = source[np.uint64(rows[t])]
    return block
