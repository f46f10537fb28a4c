"""The negative log-likelihood of labelled graphs, and an estimate of its curvature."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from mvbench import Matrix
from mvbench_structured.graph import Graph
from mvbench_structured.likelihood.forward_backward import forward_backward
from mvbench_structured.likelihood.propagation import Channels, propagate

Inference = Callable[[np.ndarray, np.ndarray], tuple[float, np.ndarray, np.ndarray]]

_DOUBT = 0.25  # a fitted label's variance, roughly, as a share of a uniform label's


def inference_on(graph: Graph) -> Inference:
    """From node scores and transitions to the log-partition, marginals and transition counts."""
    if graph.all_chains:
        return partial(forward_backward, starts=graph.starts)
    return partial(propagate, channels=Channels.of(graph))


class LogLoss:
    """The summed loss, as a function of one matrix: the weights on top of the transitions."""

    def __init__(self, X: Matrix, codes: np.ndarray, graph: Graph, n_classes: int) -> None:
        self.X, self.infer, self.n_features = X, inference_on(graph), X.shape[1]
        self.transposed = X.T
        counts = np.zeros((n_classes, n_classes))
        np.add.at(counts, tuple(codes[graph.edges].T), 1)
        self.observed = np.vstack([self.transposed @ np.eye(n_classes)[codes], counts])

        n_nodes, variance = len(codes), _DOUBT / n_classes
        means = np.asarray(X.sum(axis=0)).ravel() / n_nodes
        squares = np.asarray((X.multiply(X) if sparse.issparse(X) else X * X).sum(axis=0)).ravel()
        spreads = np.maximum(squares - n_nodes * means**2, 1e-8 * squares)
        self.diagonal = np.vstack(
            [np.outer(variance * spreads, np.ones(n_classes)), _DOUBT * (counts + counts.mean())]
        )
        self.means = np.r_[np.sqrt(variance * n_nodes) * means, np.zeros(n_classes)][:, None]

    def __call__(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss and its gradient."""
        weights, transitions = point[: self.n_features], point[self.n_features :]
        log_partition, marginals, counts = self.infer(self.X @ weights, transitions)
        expected = np.vstack([self.transposed @ marginals, counts])
        return float(log_partition - np.vdot(point, self.observed)), expected - self.observed

    def precondition(self, vector: np.ndarray, ridge: float, free: np.ndarray) -> np.ndarray:
        """Solve (diagonal + ridge + means means') x = vector for each class, on the free entries.

        This does for the solver what standardising the features would, and keeps the objective.
        """
        inverse = free / (self.diagonal + ridge)
        lean = inverse * self.means
        shift = (lean * vector).sum(axis=0) / (1 + (lean * self.means).sum(axis=0))
        return inverse * vector - lean * shift
