"""Semi-supervised MVMED, whose scores vary smoothly over each view's neighbour graph."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import starmap

import numpy as np
from scipy import sparse

from mvbench import Matrix, Views
from mvbench.learning import (
    Abilities,
    Kernel,
    Rule,
    Training,
    neighbor_laplacian,
)
from mvbench.parameters import Count, NonNegative, Positive, for_each_view
from mvbench_margin.base import MarginClassifier
from mvbench_margin.med import entropic_margin
from mvbench_margin.solvers import Penalty
from mvbench_margin.spaces import SmoothSpace, Space


@dataclass(kw_only=True, repr=False, eq=False)
class LapMVMED(MarginClassifier):
    """Semi-supervised MVMED with a graph Laplacian penalty, after Chao & Sun.

        min  1/2 sum_v (|w_v|^2 + smoothness F_v' L_v F_v) + sum_t (u_t - 1 - log u_t)
        u_t = max(1, c (1 - min_v y_t f_v(x_t)))

    F_v holds f_v at the labelled and unlabelled rows, and L_v is the unnormalised Laplacian of
    their nearest-neighbour graph in view v. This form is reconstructed from the paper's abstract,
    and may match neither of its two variants. A row that lacks a view is in neither that view's
    graph nor its margins. In the graph, a weight above 1 counts as so many copies of the row.

    Parameters
    ----------
    c : the rate of the margin prior, which weighs the loss. For c <= 1 the model is empty, and
        predicts the training majority.
    smoothness : the weight of the graph penalty. Zero gives MVMED.
    neighbors : how many nearest rows each row is joined to.
    rule : `mean` to predict from the mean of the views' scores, or one view's position.
    scale, kernel, gamma, degree, coef0, landmarks, tol, solver, cache_size : as in `mvmed`.
    bias, class_weight : likewise.

    References
    ----------
    Chao & Sun (2019). Semi-supervised multi-view maximum entropy discrimination with expectation
    Laplacian regularization. Information Fusion.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> unlabeled = [[[-1.5], [1.5]], [[0.5], [3.5]]]
    >>> LapMVMED(neighbors=2).fit(X, ["no", "no", "yes", "yes"], unlabeled).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    abilities = Abilities(
        min_views=2, sparse=True, unlabeled=True, missing_views=True, weights=True
    )

    c: Positive = 8.0
    rule: Rule = "mean"
    smoothness: NonNegative = 0.01
    neighbors: Count = 6

    def _penalties(self, n_views: int) -> list[Penalty]:
        return entropic_margin(self.c, n_views)

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        if self.landmarks:
            return 2 * super().memory_needed(X, n_unlabeled)
        rows, kernels = len(X) + n_unlabeled, for_each_view("kernel", self.kernel, X.n_views)
        dense = sum(k != "linear" or w >= rows for k, w in zip(kernels, X.widths, strict=True))
        if not (dense and self.smoothness):
            return 0.0
        return 8.0 * (3 * rows**2 + dense * len(X) * (rows + len(X)))

    def _space_settings(self, n_views: int) -> Hashable:
        return self.smoothness, self.neighbors

    def _spaces(self, kernels: Sequence[Kernel], training: Training) -> list[Space]:
        if self.smoothness == 0:
            return super()._spaces(kernels, training)
        views, weights = training.all_views, training.all_weights
        for kernel, rows in zip(kernels, views.arrays, strict=True):
            kernel.check_range(rows)

        def laplacian(at: int, there: np.ndarray) -> Matrix:
            own = None if weights is None else weights[there]
            graph = neighbor_laplacian(views.present_rows(at), self.neighbors, weights=own)
            spread = sparse.eye_array(len(views), format="csr")[there]
            return spread.T @ graph @ spread

        graphs = training.cache.get(
            "graphs", self.neighbors, lambda: list(starmap(laplacian, enumerate(views.present.T)))
        )
        return [
            SmoothSpace(kernel, rows, len(training.views), self.smoothness * graph)
            for kernel, rows, graph in zip(kernels, views.arrays, graphs, strict=True)
        ]
