"""The conditional random field, which on graphs with cycles is the relational Markov network."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mvbench import Views
from mvbench.learning import (
    Abilities,
    MultiViewClassifier,
    Training,
)
from mvbench.parameters import Count, Positive, one_of
from mvbench_structured.graph import Graph

if TYPE_CHECKING:
    from mvbench_structured.likelihood.loss import LogLoss


@dataclass(kw_only=True, repr=False, eq=False)
class CRF(MultiViewClassifier):
    """A conditional random field over linked rows. Several views are concatenated.

        min  prior(W, T) + c sum_examples [log sum_y exp score(y) - score(y*)]
        score(y) = sum_rows W[:, y_i]'x_i + sum_edges T[y_tail, y_head]

    Each x ends in a constant 1. Without edges this is multinomial logistic regression. Inference
    is exact on chains and trees. With cycles it is the relational Markov network: marginals come
    from loopy belief propagation, and the log-partition is Bethe's approximation, which need not
    be convex or continuous, so the fit is a local one.

    Parameters
    ----------
    c : the weight of the loss.
    prior : `l2` for 1/2 |w|^2, or `l1` for |w|_1, which sets weights to exactly zero.
    tol : the largest `criterion_` that counts as converged. The default settles the objective to
        about three digits, which is enough for prediction.
    max_iter : the most L-BFGS iterations.

    Attributes
    ----------
    weights_, transitions_ : W, of shape (features + 1, classes), and T.
    objective_ : the objective's value at them.
    criterion_ : for `l2` the relative duality gap, |gradient|^2 / (2 objective). For `l1` the
        objective's relative fall over the last ten iterations.
    n_iter_ : the iterations taken.

    References
    ----------
    Lafferty, McCallum & Pereira (2001). Conditional random fields: Probabilistic models for
    segmenting and labeling sequence data. ICML.

    Taskar, Abbeel & Koller (2002). Discriminative probabilistic models for relational data. UAI.

    Examples
    --------
    The second and fourth rows look alike, and only their neighbours tell them apart.

    >>> X = Views([[[-2.0], [0.0], [2.0], [0.0]]], edges=[(0, 1), (2, 3)])
    >>> CRF(c=10).fit(X, ["a", "a", "b", "b"]).predict(X).tolist()
    ['a', 'a', 'b', 'b']
    """

    abilities = Abilities(sparse=True, edges=True)

    c: Positive = 1.0
    prior: Annotated[str, one_of("l2", "l1")] = "l2"
    tol: Positive = 1e-3
    max_iter: Count = 1000

    def _grid_order(self, training: Training) -> tuple[float, ...]:
        """On chains each fit starts from the one before. Elsewhere there may be several minima."""
        return self.c, -self.tol, self.max_iter

    def _fit(self, training: Training) -> None:
        from mvbench_structured.likelihood.loss import LogLoss  # numba is slow to import

        def prepared() -> tuple[Graph, LogLoss, dict[str, np.ndarray]]:
            graph = Graph.of(len(training.views), training.views.edges)
            X = graph.features(training.views.concatenated())
            return graph, LogLoss(X, training.codes[graph.order], graph, training.n_classes), {}

        graph, loss, starts = training.cache.get("loss", None, prepared)
        self._solve(loss, starts.get(self.prior, np.zeros_like(loss.observed)))
        if graph.all_chains:
            starts[self.prior] = np.vstack([self.weights_, self.transitions_])

    def _solve(self, loss: "LogLoss", start: np.ndarray) -> None:
        from mvbench_structured.likelihood.quasi_newton import Objective

        objective = Objective(loss, self.c, l1=self.prior == "l1")
        found = objective.minimize(start, self.tol, self.max_iter)
        self.weights_, self.transitions_ = np.split(found.point, [loss.n_features])
        self.objective_, self.criterion_ = found.objective, found.criterion
        self.n_iter_ = found.n_iter
        if not found.criterion <= self.tol:
            remedy = (
                "Raise max_iter or tol."
                if found.n_iter == self.max_iter
                else "No step lowers the objective: lower c, scale the features or raise tol."
            )
            warnings.warn(
                f"the CRF stopped after {found.n_iter} iterations with a criterion of "
                f"{found.criterion:.2g}, above tol = {self.tol:g}. {remedy}",
                ConvergenceWarning,
                stacklevel=2,
            )

    def _scores(self, X: Views) -> np.ndarray:
        from mvbench_structured.likelihood.loss import inference_on

        graph = Graph.of(len(X), X.edges)
        scores = X.concatenated() @ self.weights_[:-1] + self.weights_[-1]
        return graph.by_row(inference_on(graph)(scores[graph.order], self.transitions_)[1])

    _class_probabilities = _scores
