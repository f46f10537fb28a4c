"""The examples of a structured problem: the connected components of `Views.edges`."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mvbench import Matrix


class Graph(NamedTuple):
    """Rows renumbered as nodes, so that each example's nodes and edges are contiguous.

    Node i is row `order[i]`. Example e has the nodes `starts[e] <= i < starts[e + 1]`, and the
    edges from `edge_starts[e]` on. In a chain, every edge goes from a node to the next.
    """

    order: np.ndarray
    starts: np.ndarray
    edges: np.ndarray
    edge_starts: np.ndarray
    all_chains: bool

    @classmethod
    def of(cls, n_rows: int, edges: np.ndarray | None) -> "Graph":
        """A repeated edge counts once, and one from a row to itself not at all."""
        pairs = np.empty((0, 2), dtype=np.int64) if edges is None else edges
        keys = np.unique((pairs @ [n_rows, 1])[pairs[:, 0] != pairs[:, 1]])
        tails, heads = np.divmod(keys, n_rows)
        links = sparse.coo_array((np.ones(len(keys)), (tails, heads)), shape=(n_rows, n_rows))
        count, example = connected_components(links, directed=False)
        all_chains = len(keys) == n_rows - count == len(np.unique(tails)) == len(np.unique(heads))
        depth = _depths(n_rows, tails, heads) if all_chains else np.zeros(n_rows)
        order = np.lexsort((depth, example))
        node = np.argsort(order)
        renumbered = np.column_stack([node[tails], node[heads]])[
            np.argsort(node[tails], kind="stable")
        ]
        starts = np.searchsorted(example[order], np.arange(count + 1))
        return cls(order, starts, renumbered, np.searchsorted(renumbered[:, 0], starts), all_chains)

    def by_row(self, by_node: np.ndarray) -> np.ndarray:
        """Values given for each node, back in the order of the rows."""
        return by_node[np.argsort(self.order)]

    def features(self, rows: Matrix) -> Matrix:
        """The rows in the order of the nodes, with a last column of ones for the biases."""
        ones = np.ones((rows.shape[0], 1))
        if sparse.issparse(rows):
            return sparse.csr_array(sparse.hstack([rows[self.order], sparse.csr_array(ones)]))
        return np.hstack([rows[self.order], ones])


def _depths(n_rows: int, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """Each row's distance from the start of its chain, by jumps that double in length."""
    ancestor, depth = np.arange(n_rows), np.zeros(n_rows, dtype=np.int64)
    ancestor[heads], depth[heads] = tails, 1
    while depth[ancestor].any():
        depth, ancestor = depth + depth[ancestor], ancestor[ancestor]
    return depth
