"""PSVM-2V: SVM-2K in which each view serves as privileged information for the others."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from mvbench import Views
from mvbench.learning import (
    Kernel,
    Rule,
    Training,
)
from mvbench.parameters import (
    NonNegative,
    Positive,
    for_each_view,
    number,
    per_view,
)
from mvbench_margin.base import MarginClassifier
from mvbench_margin.solvers import Demand, Penalty
from mvbench_margin.spaces import KernelSpace, Space
from mvbench_margin.svm_2k import disagreements


@dataclass(kw_only=True, repr=False, eq=False)
class PSVM2V(MarginClassifier):
    """Multi-view privileged SVM: a view's slack is at least every other view's margin.

        min  1/2 sum_v ridge_v |w_v|^2 + c sum_v sum_t xi_vt
             + d sum_{v<o} sum_t (|f_v(x_t) - f_o(x_t)| - epsilon)+
        xi_vt = max(0, 1 - y_t f_v(x_t), max_{o != v} y_t f_o(x_t))

    There is no free bias: a constant feature 1 is appended to each view, which changes nothing
    under the RBF kernel. `bias: false` leaves it out.
    The problem follows the first author's code, which has two views.

    Parameters
    ----------
    c : the weight of each view's slacks.
    d : the weight of disagreement.
    epsilon : the difference in scores that goes unpenalised.
    ridge : the weight of a view's norm, or a list with one value per view.
    rule : `mean` to predict from the mean of the views' scores, or one view's position.
    scale, kernel, gamma, degree, coef0, landmarks, tol, solver, cache_size : as in `mvmed`.
    bias, class_weight : likewise.

    References
    ----------
    Tang, Tian, Zhang & Liu (2018). Multiview privileged support vector machines. IEEE TNNLS.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> PSVM2V(ridge=[1, 0.1]).fit(X, ["no", "no", "yes", "yes"]).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    rule: Rule = "mean"
    c: Positive = 1.0
    d: NonNegative = 1.0
    epsilon: NonNegative = 0.001
    ridge: Annotated[Any, per_view(number(above=0))] = 1.0

    _biased = False

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        self._ridges(X.n_views)

    def _ridges(self, n_views: int) -> list[float]:
        return for_each_view("ridge", self.ridge, n_views)

    def _space_settings(self, n_views: int) -> Hashable:
        return tuple(self._ridges(n_views)), self.bias

    def _spaces(self, kernels: Sequence[Kernel], training: Training) -> list[Space]:
        n, room = len(kernels), self._cache_share(len(kernels))
        # Landmarks' features stand for an RBF kernel, which the constant would not have changed.
        plain = [
            self.landmarks and name == "rbf" for name in for_each_view("kernel", self.kernel, n)
        ]
        views = zip(kernels, training.views.arrays, self._ridges(n), plain, strict=True)
        return [
            KernelSpace(kernel, rows, room, ridge, affine=self.bias and not as_it_is)
            for kernel, rows, ridge, as_it_is in views
        ]

    def _penalties(self, n_views: int) -> list[Penalty]:
        views = range(n_views)
        slacks = [
            Penalty(self.c, [Demand(v, 1), *(Demand(None, 0, rival=o) for o in views if o != v)])
            for v in views
        ]
        return slacks + disagreements(n_views, self.d, self.epsilon)
