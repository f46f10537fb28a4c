"""Ridge regression: a learner of its own, and the default regressor inside others."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from mvbench import Matrix, Views
from mvbench.learning import Abilities, Kernel, MultiViewRegressor, Scale, Training, ViewFunction
from mvbench.parameters import number, one_of
from mvbench_baselines.stack.left_out import Targets, scores_from_hat
from mvbench_baselines.supervised.axes import PrincipalAxes

RidgeOrAuto = Annotated[Any, number(above=0) | one_of("auto")]
# Multiples of the sum of the columns' variances. A tie goes to the first.
RELATIVE_RIDGES = np.logspace(4, -6, 21)
_TIE = 1e-7


class RidgeProblem:
    """Rows and one column of targets, decomposed once for any number of ridges."""

    def __init__(self, rows: Matrix, targets: Targets) -> None:
        self._axes, self._targets = PrincipalAxes(rows, targets.weights), targets

    def solve(self, ridge: float | str) -> tuple[ViewFunction, float]:
        """The fitted function, and its ridge."""
        ridge = self._best_ridge() if ridge == "auto" else float(ridge)
        axes, y, weights = self._axes, self._targets.values[:, 0], self._targets.weights
        slopes = axes.to_columns((weights * y) @ axes.coordinates / (axes.energies + ridge))
        bias = np.average(y, weights=weights) - axes.mean @ slopes
        return ViewFunction(Kernel(), None, slopes, bias), ridge

    def _best_ridge(self) -> float:
        variance = self._axes.energies.sum() / self._targets.weights.sum()
        ridges = RELATIVE_RIDGES * (variance or 1.0)
        if not np.ptp(self._targets.groups):  # Leaving out the only group leaves nothing.
            return float(ridges[0])
        errors = np.array([self._left_out_error(ridge) for ridge in ridges])
        return float(ridges[np.argmax(errors <= (1 + _TIE) * errors.min())])

    def _left_out_error(self, ridge: float) -> float:
        axes, targets = self._axes, self._targets
        of_bias = np.full(len(targets.weights), targets.weights.sum() ** -0.5)
        root = np.column_stack([axes.coordinates / np.sqrt(axes.energies + ridge), of_bias])
        errors = scores_from_hat(targets.roots * root, targets) - targets.values
        return float(targets.weights @ errors[:, 0] ** 2)


def ridge_bytes(rows: int, columns: int) -> float:
    """About how much memory a `RidgeProblem` takes."""
    return 8.0 * 6 * rows * min(rows, columns)


@dataclass(kw_only=True, repr=False, eq=False)
class Ridge(MultiViewRegressor):
    """Ridge regression on the concatenated views.

        min  sum_t (y_t - w.x_t - b)^2 + ridge |w|^2

    Parameters
    ----------
    ridge : the weight of the penalty. `auto` takes the one with the least exact leave-one-out
        error, of 21 from 1e-6 to 1e4 times the sum of the columns' variances. The rows of a group
        are left out together, or without groups the copies of a row are.
    scale : how each view is rescaled first, as by `columns`, `rows` or `views`.

    Attributes
    ----------
    ridge_ : the ridge that was used. `diagnostics_` has it too.

    References
    ----------
    Hoerl & Kennard (1970). Ridge regression: biased estimation for nonorthogonal problems.
    Technometrics.

    Examples
    --------
    >>> X = Views([[[0.0], [1.0], [2.0], [3.0]], [[1.0], [0.0], [1.0], [0.0]]])
    >>> Ridge().fit(X, [11, 12, 15, 16]).predict(X).round(2).tolist()
    [11.0, 12.0, 15.0, 16.0]
    """

    abilities = Abilities(sparse=True, weights=True, groups=True)

    scale: Scale = "columns"
    ridge: RidgeOrAuto = "auto"

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return ridge_bytes(len(X), sum(X.widths))

    def _grid_order(self, training: Training) -> str:
        return repr(self.ridge)

    def _fit(self, training: Training) -> None:
        def problem() -> RidgeProblem:
            return RidgeProblem(training.views.concatenated(), Targets.of(training))

        self.function_, self.ridge_ = training.cache.get("problem", None, problem).solve(self.ridge)
        self.diagnostics_ = {"ridge": self.ridge_}

    def _predict(self, X: Views) -> np.ndarray:
        return self.function_(X.concatenated())
