"""MVMED with soft margin consistency: each view has its own margins, drawn towards the others'."""

from dataclasses import dataclass
from typing import Annotated

from mvbench.learning import Abilities, Rule
from mvbench.parameters import Positive, number
from mvbench_margin.base import MarginClassifier
from mvbench_margin.solvers import Demand, Penalty

# No optimal multiplier exceeds c^2 sqrt(rows * views), since the empty model bounds the objective.
_OUT_OF_REACH = 1e4


@dataclass(kw_only=True, repr=False, eq=False)
class SMVMED(MarginClassifier):
    """Multi-view MED with soft margin consistency, under a Gaussian prior on the margins.

        min  1/2 sum_v |w_v|^2 + c^2/2 (1 - agreement) sum_v |1 - mu_v|^2
             + c^2/2 agreement / (V - 1) sum_{v<o} |mu_v - mu_o|^2
        subject to  y_t f_v(x_t) >= mu_vt

    The paper sweeps over the V views in turn. This convex problem is the limit of its sweeps. A
    view that a row lacks has no constraint there.

    Parameters
    ----------
    c : the inverse of the margin prior's standard deviation, which weighs the loss.
    agreement : the paper's alpha, from 0 up to but not including 1. Zero gives independent SVMs
        with the squared hinge.
    rule : `mean` to predict from the mean of the views' scores, or one view's position.
    scale, kernel, gamma, degree, coef0, landmarks, tol, solver, cache_size : as in `mvmed`.
    bias, class_weight : likewise.

    References
    ----------
    Mao & Sun (2016). Soft margin consistency based scalable multi-view maximum entropy
    discrimination. IJCAI.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> SMVMED(c=2, agreement=0.5).fit(X, ["no", "no", "yes", "yes"]).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    abilities = Abilities(min_views=2, sparse=True, missing_views=True, kernels=True, weights=True)

    rule: Rule = "mean"
    c: Positive = 2.0
    agreement: Annotated[float, number(at_least=0, below=1)] = 0.5

    def _penalties(self, n_views: int) -> list[Penalty]:
        # In 1 - mu, the loss has the matrix c^2 ((1 + pull) I - pull 11'). The dual has its
        # inverse, which is each I + shared 11'.
        pull = self.agreement / (n_views - 1) if n_views > 1 else 0.0
        each = 1 / (self.c**2 * (1 + pull))
        shared = each * pull / (1 - self.agreement)
        demands = [Demand(v, at_least=1) for v in range(n_views)]
        return [Penalty(_OUT_OF_REACH * n_views * self.c**2, demands, each=each, shared=shared)]
