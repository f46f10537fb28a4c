"""Boosting in which views cooperate."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mvbench import Views
from mvbench.learning import Abilities, ClassWeight, MultiViewClassifier, Scale, Training
from mvbench.parameters import Count, CountOrNone, Seed
from mvbench_baselines.trees.storage import for_trees

_LARGEST_EDGE = 1 - 1e-12


def costs(F: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The cost matrix of the scores F, scaled so that the true classes' costs sum to -1."""
    rows = np.arange(len(y))
    exponents = F - F[rows, y, None]
    exponents[rows, y] = -np.inf
    cost = weights[:, None] * np.exp(exponents - exponents.max())
    cost /= cost.sum()
    cost[rows, y] = -cost.sum(axis=1)
    return cost


def alpha(cost: np.ndarray, predicted: np.ndarray) -> float:
    """1/2 log((1 + edge) / (1 - edge)) of these predictions."""
    edge = -cost[np.arange(len(cost)), predicted].sum()
    return float(np.arctanh(np.clip(edge, -_LARGEST_EDGE, _LARGEST_EDGE)))


@dataclass(kw_only=True, repr=False, eq=False)
class Mumbo(MultiViewClassifier):
    """Mumbo: multi-class boosting in which each view attends to the rows that it can get right.

        cost_ik = exp(F_ik - F_i,y_i),    cost_i,y_i = -(the sum of the row's other costs)
        edge(h) = -sum_i cost_i,h(i) / sum_i |cost_i,y_i|,    alpha = 1/2 log((1 + edge)/(1 - edge))

    Each view has scores F_v, and the ensemble has F. In a round, each view fits a tree, with rows
    weighted by its own |cost_i,y_i|. The tree with the largest edge on F joins the ensemble. Each
    view then adds its own alpha to F_v, in the rows where it is right or every view is wrong.

    The authors' default is a stump, which is too weak for many classes. Ours is a stump for two.

    Parameters
    ----------
    rounds : the most trees in the ensemble. A tree that makes no error is kept alone.
    depth : that of a tree. Null gives the least at which it has a leaf for each class.
    scale, class_weight : as in `svm`.
    random_state : the seed with which trees break ties.

    Attributes
    ----------
    trees_ : the ensemble, as triples of a view's position, alpha and the tree.
    diagnostics_ : `view_weights`, each view's share of the alphas; and `training_error` by round.

    References
    ----------
    Koço & Capponi (2011). A boosting approach to multiview classification with cooperation. ECML
    PKDD.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> Mumbo().fit(X, ["no", "no", "yes", "yes"]).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    abilities = Abilities(sparse=True, weights=True)
    _by_appearance = True

    scale: Scale = "standard"
    rounds: Count = 50
    depth: CountOrNone = None
    class_weight: ClassWeight = None
    random_state: Seed = None

    def _fit(self, training: Training) -> None:
        from mvbench_baselines.trees.presorted import SortedColumns  # numba is slow to import

        arrays, y = list(map(for_trees, training.views.arrays)), training.codes
        weights = training.weights_or_ones
        columns = [SortedColumns(A, y) for A in arrays]
        depth, rows = self.depth or (training.n_classes - 1).bit_length(), np.arange(len(y))
        F, *own = np.zeros((1 + len(arrays), len(y), training.n_classes))
        rng, errors = np.random.default_rng(self.random_state), []
        self.trees_: list[tuple[int, float, Any]] = []
        for _ in range(self.rounds):
            cost, view_costs = costs(F, y, weights), [costs(each, y, weights) for each in own]
            trees = [
                each.tree(-view_cost[rows, y], depth, rng)
                for each, view_cost in zip(columns, view_costs, strict=True)
            ]
            h = np.array([tree.predict(A) for tree, A in zip(trees, arrays, strict=True)])
            alphas, right = [alpha(cost, each) for each in h], h == y
            best = int(np.argmax(np.round(alphas, 10)))
            if right[best].all():
                self.trees_, errors = [(best, 1.0, trees[best])], [0.0]
                break
            self.trees_.append((best, alphas[best], trees[best]))
            F[rows, h[best]] += alphas[best]
            errors.append(np.average(F.argmax(axis=1) != y, weights=weights))
            for v, cooperates in enumerate(right | ~right.any(axis=0)):
                own[v][rows, h[v]] += cooperates * alpha(view_costs[v], h[v])
        views, sizes = [v for v, _, _ in self.trees_], np.abs([a for _, a, _ in self.trees_])
        shares = np.bincount(views, sizes, len(arrays)) / (sizes.sum() or 1)
        self.diagnostics_ = {"view_weights": shares, "training_error": errors}

    def _scores(self, X: Views) -> np.ndarray:
        arrays, F = list(map(for_trees, X.arrays)), np.zeros((len(X), len(self.classes_)))
        for v, weight, tree in self.trees_:
            F[np.arange(len(X)), tree.predict(arrays[v])] += weight
        return F
