"""Classification trees by the Gini index, for boosting: the columns are sorted once for all trees.

A tree grows a level at a time, and each level reads the non-zero entries once. Within a node the
rows' weights are rounded to integers, so sums are exact and round-off decides no split.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mvbench import Matrix
from mvbench.learning import compiled

_WEIGHT_OF_NODE = 2**30  # Twice its square fits in 64 bits.


class Tree(NamedTuple):
    """By node. The right child follows the `left` one, which is -1 in a leaf."""

    left: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    label: np.ndarray

    def predict(self, X: Matrix) -> np.ndarray:
        node = np.zeros(X.shape[0], int)
        while len(rows := np.flatnonzero(self.left[node] >= 0)):
            at = node[rows]
            node[rows] = self.left[at] + (_entries(X, rows, self.feature[at]) > self.threshold[at])
        return self.label[node]


class SortedColumns:
    """The training rows `X`, in runs: a column's entries of one sign, from the outside to zero."""

    def __init__(self, X: Matrix, codes: np.ndarray) -> None:
        self._X, self._codes, entries = X, codes, sparse.coo_array(X)
        entries.eliminate_zeros()
        runs = 2 * entries.col.astype(np.int64) + (entries.data > 0)
        order = np.lexsort((-np.abs(entries.data), runs))
        runs, starts = np.unique(runs[order], return_index=True)
        self._column_of = runs // 2
        self._runs = np.append(starts, len(order)), entries.row[order], entries.data[order]

    def tree(self, weights: np.ndarray, depth: int, rng: np.random.Generator) -> Tree:
        """Rows of weight 0 are left out. `rng` chooses among equally good splits."""
        order, levels = rng.permutation(len(self._column_of)), list[tuple[np.ndarray, ...]]()
        rows = np.flatnonzero(weights)
        node, width, grown = np.zeros(len(rows), int), 1, 1  # Nodes count from their level's first.
        while width:
            shares = weights[rows] / np.bincount(node, weights[rows])[node]
            counts = np.maximum(np.rint(shares * _WEIGHT_OF_NODE), 1).astype(np.int64)
            totals = np.zeros((width, self._codes.max() + 1), np.int64)
            np.add.at(totals, (node, self._codes[rows]), counts)
            run, edge = np.full(width, -1), np.zeros(width)
            is_mixed = np.count_nonzero(totals, axis=1) > 1
            if len(levels) < depth and is_mixed.any():
                by_row = np.full((len(weights), 3), -1)
                by_row[rows] = np.c_[np.where(is_mixed[node], node, -1), self._codes[rows], counts]
                _best_splits(*self._runs, order, by_row, totals, run, edge)
            splits = run >= 0
            left, feature = np.where(splits, 2 * np.cumsum(splits) - 2, -1), np.zeros(width, int)
            feature[splits] = self._column_of[run[splits]]
            rows, node = rows[splits[node]], node[splits[node]]
            x, threshold = _entries(self._X, rows, feature[node]), np.zeros(width)
            is_right = np.where(edge[node] > 0, x >= edge[node], x > edge[node])
            node, width = left[node] + is_right, 2 * splits.sum()
            # The threshold lies midway between the children's nearest values.
            nearest = np.full(width, np.inf)
            np.minimum.at(nearest, node, np.where(is_right, x, -x).astype(float))
            threshold[splits] = (nearest[1::2] - nearest[::2]) / 2
            levels.append((left + grown * splits, feature, threshold, totals.argmax(axis=1)))
            grown += width
        return Tree(*map(np.concatenate, zip(*levels, strict=True)))


def _entries(X: Matrix, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return np.asarray(X[rows, columns]).ravel() if len(rows) else np.empty(0)


@partial(compiled, fastmath=())
def _best_splits(
    starts: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    order: np.ndarray,
    by_row: np.ndarray,
    totals: np.ndarray,
    best_run: np.ndarray,
    best_edge: np.ndarray,
) -> None:
    """For each node, the run and the value down to which its entries are best split off.

    `by_row` has a row's node or -1, its class and its weight, and `totals` a node's weight by
    class. The least Gini index has the largest sum, over the two sides, of |totals|^2 / weight.
    """
    whole, whole_squares, n = totals.sum(axis=1), (totals * totals).sum(axis=1), len(totals)
    # Of the entries that this run has passed: totals, their sum, |.|^2 and product with the node's.
    passed, size = np.zeros_like(totals), np.zeros(n, np.int64)
    squares, product = np.zeros(n, np.int64), np.zeros(n, np.int64)
    last, best = np.zeros(n), np.zeros(n)

    def consider(node: int, run: int) -> None:
        if 0 < size[node] < whole[node]:
            rest = whole_squares[node] - 2 * product[node] + squares[node]
            score = squares[node] / size[node] + rest / (whole[node] - size[node])
            if score > best[node]:
                best[node], best_run[node], best_edge[node] = score, run, last[node]

    for run in order:
        for k in range(starts[run], starts[run + 1]):
            node, code, weight = by_row[rows[k], 0], by_row[rows[k], 1], by_row[rows[k], 2]
            if node >= 0:
                if values[k] != last[node]:
                    consider(node, run)
                squares[node] += weight * (2 * passed[node, code] + weight)
                product[node] += weight * totals[node, code]
                passed[node, code] += weight
                size[node] += weight
                last[node] = values[k]
        for k in range(starts[run], starts[run + 1]):
            node, code = by_row[rows[k], 0], by_row[rows[k], 1]
            if node >= 0:
                consider(node, run)
                size[node] = squares[node] = product[node] = passed[node, code] = 0
