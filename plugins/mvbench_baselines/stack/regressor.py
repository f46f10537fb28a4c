"""`kernel-stack` for regression: a stack of ridge regressions, on their left-out predictions."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize

from mvbench import Views
from mvbench.learning import MultiViewRegressor, Training
from mvbench_baselines.stack.base import Stack
from mvbench_baselines.stack.left_out import Targets


@dataclass(kw_only=True, repr=False, eq=False)
class KernelStackRegressor(Stack, MultiViewRegressor):
    """Kernel and linear models of each view and of all views, stacked. It needs no tuning.

    The members are kernel ridge regressions of the standardised target y, and linear ones for
    dense views. One fit of member j gives F_jt, its prediction for row t had it not seen the row's
    group. The stack's weights solve

        min  sum_t (y_t - sum_j u_j F_jt)^2 + |u|^2,    u >= 0

    Without groups, a row is left out with its copies. A member learns from the rows that have all
    its views. For a row that lacks views, the weights are fitted again among the members that
    remain.

    Parameters
    ----------
    scale, memory, landmarks, random_state : as in the classifier `kernel-stack`.

    Attributes
    ----------
    diagnostics_ : `view_shares` and `landmarks`, as in the classifier. The shares are all zero if
        no view predicts the target by itself.

    References
    ----------
    Breiman (1996). Stacked regressions. Machine Learning.

    Examples
    --------
    >>> x = np.linspace(0, 6, 40)[:, None]
    >>> model = KernelStackRegressor().fit([x, x % 0.2], np.sin(x).ravel())
    >>> model.diagnostics_["view_shares"].round(1).tolist()
    [1.0, 0.0]
    """

    def _fit(self, training: Training) -> None:
        targets = Targets.of(training)
        self.targets_ = targets.values[:, 0]
        self._fit_stack(training, targets)

    def _weights(self, members: np.ndarray, rows: np.ndarray) -> np.ndarray:
        left_out = self.members_.left_out[:, :, 0][np.ix_(members, rows)]
        weights = np.zeros(len(members))
        weights[members] = stacking_weights(left_out, self.targets_[rows], self.row_weights_[rows])
        return weights

    def _predict(self, X: Views) -> np.ndarray:
        predictions = self.members_.scores(self._scaled(X))[:, :, 0]
        return np.einsum("tj,jt->t", self._weights_by_row(X), predictions)


def stacking_weights(F: np.ndarray, y: np.ndarray, row_weights: np.ndarray) -> np.ndarray:
    """The u >= 0 that minimises  sum_t w_t (y_t - sum_j u_j F_jt)^2 + |u|^2."""
    members, roots = len(F), np.sqrt(row_weights)
    if not members:
        return np.zeros(0)
    design = np.vstack([(F * roots).T, np.eye(members)])
    return optimize.nnls(design, np.append(roots * y, np.zeros(members)), maxiter=100 * members)[0]
