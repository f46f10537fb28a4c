"""Preconditioned L-BFGS, which works orthant by orthant under the l1 prior.

scipy's L-BFGS-B takes no preconditioner, and needs twice the variables for an l1 term.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np

from mvbench_structured.likelihood.loss import LogLoss

_MEMORY = 10
_WINDOW = 10
_HALVINGS = 20


@dataclass(frozen=True)
class Solution:
    """Where the search ended. `criterion` is at most `tol` if it converged."""

    point: np.ndarray
    objective: float
    criterion: float
    n_iter: int


@dataclass(frozen=True)
class _Iterate:
    """`gradient` is that of the smooth terms, and `slope` the objective's shortest subgradient."""

    point: np.ndarray
    value: float
    gradient: np.ndarray
    slope: np.ndarray


@dataclass(frozen=True)
class Objective:
    """prior + c * loss."""

    loss: LogLoss
    c: float
    l1: bool

    def minimize(self, start: np.ndarray, tol: float, max_iter: int) -> Solution:
        """Descend until the criterion is at most `tol`, or no step lowers the objective."""
        here = self._at(start)
        values = [here.value]
        history: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=_MEMORY)
        while self._criterion(here, values) > tol and len(values) <= max_iter:
            there = self._search(here, self._direction(here, history))
            if there is not None:
                history.append((there.point - here.point, there.gradient - here.gradient))
                here = there
                values.append(here.value)
            elif history:
                history.clear()
            else:
                # Further iterations would only repeat this value.
                criterion = self._criterion(here, [here.value] * (_WINDOW + 1))
                return Solution(here.point, here.value, criterion, len(values) - 1)
        return Solution(here.point, here.value, self._criterion(here, values), len(values) - 1)

    def _at(self, point: np.ndarray) -> _Iterate:
        with np.errstate(all="ignore"):  # Too long a step may overflow. The search then halves it.
            loss, gradient = self.loss(point)
            value, gradient = self.c * loss, self.c * gradient
        if not self.l1:
            gradient += point
            return _Iterate(point, value + float(np.vdot(point, point)) / 2, gradient, gradient)
        slope = gradient + np.where(point == 0, -np.clip(gradient, -1, 1), np.sign(point))
        return _Iterate(point, value + float(np.abs(point).sum()), gradient, slope)

    def _criterion(self, here: _Iterate, values: list[float]) -> float:
        if not here.slope.any():
            return 0.0
        if not self.l1:
            # The duality gap, at the dual point that the model's own marginals give.
            return float(np.vdot(here.slope, here.slope)) / 2 / abs(here.value)
        earlier = values[-_WINDOW - 1] if len(values) > _WINDOW else np.inf
        return (earlier - here.value) / abs(here.value)

    def _direction(
        self, here: _Iterate, history: deque[tuple[np.ndarray, np.ndarray]]
    ) -> np.ndarray:
        """The two-loop recursion, over the weights that the l1 prior does not hold at zero."""
        free = ((here.point != 0) | (here.slope != 0) | (not self.l1)).astype(float)
        direction, used = -here.slope, []
        for step, change in reversed(history):
            s, y = (step * free, change * free) if self.l1 else (step, change)
            if (curvature := np.vdot(s, y)) > 0:
                share = np.vdot(s, direction) / curvature
                direction -= share * y
                used.append((s, y, curvature, share))
        direction = self.loss.precondition(direction, 1 / self.c, free) / self.c
        if used:
            _, y, curvature, _ = used[0]
            direction *= (
                self.c * curvature / np.vdot(y, self.loss.precondition(y, 1 / self.c, free))
            )
        for s, y, curvature, share in reversed(used):
            direction += (share - np.vdot(y, direction) / curvature) * s
        return direction

    def _search(self, here: _Iterate, direction: np.ndarray) -> _Iterate | None:
        """Backtrack to a sufficient decrease. Under l1, no weight steps across zero."""
        orthant = np.where(here.point == 0, -here.slope, here.point) if self.l1 else None
        for halvings in range(_HALVINGS):
            point = here.point + direction / 2**halvings
            if orthant is not None:
                point[point * orthant <= 0] = 0
            promised = np.vdot(here.slope, point - here.point)
            if promised < 0:
                there = self._at(point)
                finite = np.isfinite(there.value) and np.isfinite(there.gradient).all()
                if finite and there.value < here.value + 1e-4 * promised:
                    return there
        return None
