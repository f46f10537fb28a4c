"""Max-margin Markov networks, and the multi-class SVM that they become without edges."""

from dataclasses import dataclass
from typing import Annotated

from mvbench import Views
from mvbench.learning import (
    Abilities,
    Degree,
    Gamma,
)
from mvbench.parameters import NonNegative, one_of
from mvbench_structured.graph import Graph
from mvbench_structured.margin.base import MaxMarginClassifier

_KernelName = Annotated[str, one_of("linear", "poly")]


@dataclass(kw_only=True, repr=False, eq=False)
class MulticlassSVM(MaxMarginClassifier):
    """The Crammer-Singer multi-class SVM. Views are concatenated, and edges ignored.

        min  1/2 |W|^2 + c sum_i max_k ([k != y_i] + W_k'x_i - W_{y_i}'x_i)

    Each x ends in a constant 1, so the biases are the last row of `weights_`, and are penalised.

    Parameters
    ----------
    c : the weight of the loss.
    kernel : `linear`, or `poly`, which is normalised to k(x, z) / sqrt(k(x, x) k(z, z)).
    gamma, degree, coef0 : as in scikit-learn's SVC.
    tol : the largest `duality_gap_`, relative to the objective, that counts as converged. The
        default of 1% is meant for prediction; lower it to study the weights.
    max_iter : the most passes over the rows.
    random_state : seeds the order in which the linear solver visits the rows.

    References
    ----------
    Crammer & Singer (2001). On the algorithmic implementation of multiclass kernel-based vector
    machines. JMLR.

    Examples
    --------
    >>> X = [[[1.0, 0, 0], [0, 1.0, 0], [0, 0, 1.0]]]
    >>> MulticlassSVM(c=1).fit(X, ["a", "b", "c"]).predict(X).tolist()
    ['a', 'b', 'c']
    """

    abilities = Abilities(sparse=True)

    kernel: _KernelName = "linear"
    gamma: Gamma = "scale"
    degree: Degree = 3
    coef0: NonNegative = 1.0

    def _graph(self, X: Views) -> Graph:
        return Graph.of(len(X), None)


@dataclass(kw_only=True, repr=False, eq=False)
class M3N(MaxMarginClassifier):
    """The max-margin Markov network, which labels linked rows together. Views are concatenated.

        min  1/2 |w|^2 + c sum_e max_y (errors(y) + score_e(y) - score_e(truth))
        score(y) = sum_i W_{y_i}'x_i + sum_{i -> j} T[y_i, y_j]

    An example e is a connected component of the edges, and w is W (`weights_`, whose last row holds
    the biases) with T (`transitions_`). On chains the maximum is exact and `decision_function`
    gives max-marginals, so `predict` is the Viterbi path. Other graphs use the LP relaxation.

    Parameters
    ----------
    c : the weight of the loss.
    prior : `l2`, or `l1` for |w|_1 in place of 1/2 |w|^2. That is fitted by reweighting, which
        leaves unused weights near zero and not exactly there.
    kernel : `linear`, or `poly` on the nodes' features, for chains with the `l2` prior. It is
        normalised to k(x, z) / sqrt(k(x, x) k(z, z)), and leaves no `weights_`.
    gamma, degree, coef0 : as in scikit-learn's SVC.
    tol : the largest `duality_gap_`, relative to the objective, that counts as converged. For `l1`
        it bounds `criterion_`, the share of the objective that the last reweighting could gain,
        which is not a distance from the optimum. The default of 1% is meant for prediction.
    max_iter : the most passes over the examples in a solve, and the most reweightings.
    random_state : seeds the order in which the linear solver visits chains.

    References
    ----------
    Taskar, Guestrin & Koller (2003). Max-margin Markov networks. NIPS.

    Examples
    --------
    Only the edges tell the second row of each chain from the other's:

    >>> X = Views([[[-1.0], [0.0], [1.0], [0.0]]], edges=[(0, 1), (2, 3)])
    >>> M3N(c=10).fit(X, ["a", "a", "b", "b"]).predict(X).tolist()
    ['a', 'a', 'b', 'b']
    """

    prior: Annotated[str, one_of("l2", "l1")] = "l2"
    kernel: _KernelName = "linear"
    gamma: Gamma = "scale"
    degree: Degree = 3
    coef0: NonNegative = 1.0
