"""Multiple kernel learning with a p-norm on the kernels' weights."""

import warnings
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mvbench import Matrix
from mvbench.learning import Kernel, Training
from mvbench.parameters import Count, CountOrNone, Flag, Positive, number
from mvbench_baselines.hinge import one_vs_rest
from mvbench_baselines.supervised.machines import (
    KernelMachine,
    unit_factors,
    unit_grams,
    weighted_sum,
)


def _norm(values: np.ndarray, p: float) -> float:
    """The p-norm, without overflow at a large p."""
    largest = values.max() or 1.0
    return float(largest * np.linalg.norm(values / largest, p))


@dataclass(kw_only=True, repr=False, eq=False)
class LpMKL(KernelMachine):
    """lp-norm multiple kernel learning: the kernels' weights are learnt with the SVM.

        min  1/2 sum_v |w_v|^2 / theta_v + c sum_t max(0, 1 - y_t (sum_v w_v.phi_v(x_t) + b))
        theta >= 0,   |theta|_p <= 1

    Each kernel is divided by the mean of its diagonal. An SVM on sum_v theta_v K_v alternates with
    theta_v in proportion to |w_v|^(2 / (p + 1)). More than two classes are taken one against the
    rest, with one theta for all.

    Parameters
    ----------
    p : 1 selects few kernels, and a large p gives their plain sum.
    gap, max_rounds : the relative duality gap in theta to accept, and the most alternations.
    c, scale, tol, max_iter, bias, class_weight : as in `svm`.
    kernel, gamma, degree, coef0 : as in scikit-learn's SVC, or a list with one value per view.
    landmarks, cache_size : as in `svm`.

    Attributes
    ----------
    view_weights_ : theta.
    diagnostics_ : `view_weights`, and the `objective` after each round.

    References
    ----------
    Kloft, Brefeld, Sonnenburg & Zien (2011). lp-norm multiple kernel learning. JMLR.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[1.0], [1.0], [1.0], [1.0]]]
    >>> LpMKL().fit(X, ["no", "no", "yes", "yes"]).view_weights_.round(2).tolist()
    [1.0, 0.0]
    """

    p: Annotated[float, number(at_least=1)] = 2.0
    c: Positive = 1.0
    gap: Positive = 1e-3
    max_rounds: Count = 500
    tol: Positive = 1e-4
    max_iter: CountOrNone = None
    bias: Flag = True

    def _grid_order(self, training: Training) -> tuple[Any, ...]:
        return *super()._grid_order(training), -self.p, self.c

    def _solve(
        self, training: Training, kernels: list[Kernel], arrays: list[Matrix]
    ) -> tuple[np.ndarray, np.ndarray]:
        grams, p, signs = unit_grams(self, kernels, training), self.p, training.signs
        theta, g, objectives = np.full(len(grams), len(grams) ** (-1 / p)), None, []
        for _ in range(self.max_rounds):
            g, bias = one_vs_rest(
                self, weighted_sum(self, grams, theta), signs, training.weights, g
            )
            self.view_weights_, q = theta, np.maximum([K.between(g, g).sum() for K in grams], 0)
            objectives.append(np.abs(g).sum() - theta @ q / 2)
            # At the optimum theta'q is as large as the constraint allows: the dual norm of q.
            gap = (_norm(q, p / (p - 1) if p > 1 else np.inf) - theta @ q) / 2
            if gap <= self.gap * objectives[-1] or not self.converged_:
                break
            theta = (theta**2 * q) ** (1 / (p + 1))
            theta /= _norm(theta, p)
        else:
            warnings.warn(
                f"LpMKL did not converge: the duality gap is {gap / objectives[-1]:.2g} after "
                f"{self.max_rounds} rounds. Raise p or max_rounds.",
                ConvergenceWarning,
                stacklevel=2,
            )
        self.diagnostics_ = {"view_weights": self.view_weights_, "objective": objectives}
        return (self.view_weights_ * unit_factors(kernels, training))[:, None, None] * g, bias
