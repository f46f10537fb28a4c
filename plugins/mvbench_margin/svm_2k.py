"""SVM-2K: an SVM for each view, trained to give similar scores."""

from dataclasses import dataclass
from itertools import combinations

from mvbench.learning import Abilities, Rule
from mvbench.parameters import NonNegative, Positive
from mvbench_margin.base import MarginClassifier
from mvbench_margin.solvers import Demand, Penalty


@dataclass(kw_only=True, repr=False, eq=False)
class SVM2K(MarginClassifier):
    """An SVM for each view, with a penalty wherever two views' scores differ.

        min  1/2 sum_v |w_v|^2 + c sum_v sum_t (1 - y_t f_v(x_t))+
             + d sum_{v<o} sum_t (|f_v(x_t) - f_o(x_t)| - epsilon)+

    The paper has two views. With more, every pair is penalised. A row pays no term that involves a
    view it lacks.

    Parameters
    ----------
    c : the weight of each view's hinge loss.
    d : the weight of disagreement. Zero gives independent SVMs.
    epsilon : the difference in scores that goes unpenalised.
    rule : `mean` to predict from the mean of the views' scores, or one view's position.
    scale, kernel, gamma, degree, coef0, landmarks, tol, solver, cache_size : as in `mvmed`.
    bias, class_weight : likewise.

    References
    ----------
    Farquhar, Hardoon, Meng, Shawe-Taylor & Szedmak (2005). Two view learning: SVM-2K, theory and
    practice. NIPS.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> SVM2K(c=1, d=0.5).fit(X, ["no", "no", "yes", "yes"]).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    abilities = Abilities(min_views=2, sparse=True, missing_views=True, kernels=True, weights=True)

    rule: Rule = "mean"
    c: Positive = 1.0
    d: NonNegative = 1.0
    epsilon: NonNegative = 0.1

    def _penalties(self, n_views: int) -> list[Penalty]:
        hinges = [Penalty(self.c, [Demand(v, at_least=1)]) for v in range(n_views)]
        return hinges + disagreements(n_views, self.d, self.epsilon)


def disagreements(n_views: int, weight: float, epsilon: float) -> list[Penalty]:
    """weight (|f_v - f_o| - epsilon)+ for each pair of views."""
    return [
        Penalty(weight, [Demand(v, -epsilon, rival=o), Demand(o, -epsilon, rival=v)])
        for v, o in combinations(range(n_views), 2)
    ]
