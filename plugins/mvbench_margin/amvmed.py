"""Alternative MVMED: one margin, on a weighted sum of the views' scores."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from mvbench import Views
from mvbench.learning import (
    Rule,
    ViewFunction,
    cache_bytes,
)
from mvbench.parameters import Positive, ViewWeights, view_shares
from mvbench_margin.base import MarginClassifier
from mvbench_margin.med import entropic_margin
from mvbench_margin.solvers import Grams, Penalty, Solution
from mvbench_margin.spaces import Space, weighted_sum


@dataclass(kw_only=True, repr=False, eq=False)
class AMVMED(MarginClassifier):
    """Alternative multi-view MED: the views share one vector of multipliers.

        min  1/2 sum_v rho_v |w_v|^2 + sum_t (u_t - 1 - log u_t)
        u_t = max(1, c (1 - y_t F(x_t))),   F = sum_v rho_v f_v

    F is MED on the kernel sum_v rho_v K_v, and f_v = sum_t g_t k_v(x_t, .) + b_v. Only F's bias is
    determined, so each b_v gives f_v the same mean as F over the support vectors.

    Parameters
    ----------
    c : the rate of the margin prior, which weighs the loss. For c <= 1 the model is empty, and
        predicts the training majority.
    view_weights : a weight for each view. They are divided by their sum to give rho.
    rule : `mean` to predict from F, or one view's position.
    scale, kernel, gamma, degree, coef0, landmarks, tol, solver, cache_size : as in `mvmed`.
    bias, class_weight : likewise.

    References
    ----------
    Chao & Sun (2016). Alternative multiview maximum entropy discrimination. IEEE TNNLS.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> AMVMED(view_weights=[0.7, 0.3]).fit(X, ["no", "no", "yes", "yes"]).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    c: Positive = 8.0
    rule: Rule = "mean"
    view_weights: ViewWeights = 1.0

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        view_shares(self.view_weights, X.n_views)

    def _penalties(self, n_views: int) -> list[Penalty]:
        return entropic_margin(self.c, n_views)

    def _space_settings(self, n_views: int) -> Hashable:
        return tuple(view_shares(self.view_weights, n_views))

    def _grams(self, spaces: list[Space]) -> Grams:
        shares, room = view_shares(self.view_weights, len(spaces)), cache_bytes(self.cache_size)
        return Grams([weighted_sum([space.gram for space in spaces], shares, room)], room)

    def _functions(
        self, spaces: list[Space], solutions: list[Solution], signs: np.ndarray
    ) -> list[ViewFunction]:
        self.view_weights_ = np.array(view_shares(self.view_weights, len(spaces)))
        g = np.column_stack([solution.coefficients[0] for solution in solutions])
        F = np.column_stack([solution.scores[0] for solution in solutions])
        # An interior point leaves no multiplier at zero. At the optimum a row has either no
        # multiplier or no margin to spare, so the smaller of the two is taken to be the zero.
        slack, lam = np.stack([solution.multipliers for solution in solutions], axis=-1)
        weights = (slack + lam) / self.c  # The rows' own, to which these two add up.
        slack, lam = slack / weights, lam / weights
        spare = np.maximum(signs.T * F - (1 - 1 / slack), 0)
        support = lam > spare * lam.max(axis=0)
        support |= ~support.any(axis=0)
        counts = support * weights
        parts = np.array([space.gram.between(counts, g) for space in spaces])
        biases = ((F * counts).sum(axis=0) - parts) / counts.sum(axis=0) * self.bias
        return [space.function(g, bias) for space, bias in zip(spaces, biases, strict=True)]

    def _scores(self, X: Views) -> np.ndarray:
        self.check_views(X)  # The rule may have been changed since the fit.
        scores = np.stack([f(A) for f, A in zip(self.functions_, X.arrays, strict=True)], axis=1)
        if isinstance(self.rule, str):
            return np.einsum("tvp,v->tp", scores, self.view_weights_)
        return scores[:, self.rule]
