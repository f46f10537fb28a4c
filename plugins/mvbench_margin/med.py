"""Maximum entropy discrimination, on one view and on several."""

from dataclasses import dataclass

from mvbench.learning import (
    Abilities,
    Rule,
)
from mvbench.parameters import Positive
from mvbench_margin.base import MarginClassifier
from mvbench_margin.solvers import Demand, Penalty


def entropic_margin(c: float, n_views: int) -> list[Penalty]:
    """The MED loss on each row's smallest margin."""
    return [Penalty(c, [Demand(v, at_least=1) for v in range(n_views)], entropic=True)]


@dataclass(kw_only=True, repr=False, eq=False)
class MED(MarginClassifier):
    """Maximum entropy discrimination on one view. Several views are concatenated.

        min  1/2 |w|^2 + sum_t (u_t - 1 - log u_t),   u_t = max(1, c (1 - y_t f(x_t)))

    Parameters
    ----------
    c : the rate of the margin prior, which weighs the loss. For c <= 1 the model is empty, and
        predicts the training majority.
    kernel, gamma, degree, coef0 : as in scikit-learn's SVC.
    scale, landmarks, tol, solver, cache_size, bias, class_weight : as in `mvmed`.

    References
    ----------
    Jaakkola, Meila & Jebara (1999). Maximum entropy discrimination. NIPS.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]]]
    >>> MED(c=8).fit(X, ["no", "no", "yes", "yes"]).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    abilities = Abilities(sparse=True, kernels=True, weights=True)
    _concatenates = True

    c: Positive = 8.0

    def _penalties(self, n_views: int) -> list[Penalty]:
        return entropic_margin(self.c, n_views)


@dataclass(kw_only=True, repr=False, eq=False)
class MVMED(MarginClassifier):
    """Multi-view maximum entropy discrimination: all views must reach one shared margin.

        min  1/2 sum_v |w_v|^2 + sum_t (u_t - 1 - log u_t)
        u_t = max(1, c (1 - min_v y_t f_v(x_t)))

    Its dual is equation 24 of the paper, for any number of views:

        max  sum_t [s_t + log(1 - s_t / c)] - 1/2 sum_v g_v' K_v g_v
        s = sum_v lambda_v,   g_v = y lambda_v,   lambda_v >= 0,   sum_t g_vt = 0

    A row makes no demand on a view that it lacks, and is predicted from those that it has.

    Parameters
    ----------
    c : the rate of the margin prior, which weighs the loss. For c <= 1 the model is empty, and
        predicts the training majority.
    rule : `mean` to predict from the mean of the views' scores, or one view's position.
    scale : how each view is rescaled first, as by `columns`, `rows` or `views`.
    kernel, gamma, degree, coef0 : as in scikit-learn's SVC, or a list with one value per view.
    landmarks : approximate each kernel by this many training rows. Default: the exact kernel.
    tol : the largest relative duality gap that counts as converged.
    solver : `auto`, `smo`, `interior-point`, `cvxopt` or `cvxpy`.
    cache_size : the megabytes that a solver may keep of kernel rows or inverses, over all views.
        Default: a quarter of a worker's memory, and at most 950, or with many views 1,750.
    bias : false to fix every bias at zero, which often suits text with few training rows.
    class_weight : `balanced`, or {class: weight}. It multiplies the loss of a class's rows.

    References
    ----------
    Sun & Chao (2013). Multi-view maximum entropy discrimination. IJCAI.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> model = MVMED(c=8).fit(X, ["no", "no", "yes", "yes"])
    >>> model.predict(X).tolist(), model.duality_gap_ < 1e-4
    (['no', 'no', 'yes', 'yes'], True)
    """

    abilities = Abilities(sparse=True, missing_views=True, kernels=True, weights=True)

    c: Positive = 8.0
    rule: Rule = "mean"

    def _penalties(self, n_views: int) -> list[Penalty]:
        return entropic_margin(self.c, n_views)
