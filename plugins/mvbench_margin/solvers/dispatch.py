"""Which solver gets a problem."""

import numpy as np

from mvbench_margin.solvers.certificate import certify
from mvbench_margin.solvers.grams import Grams
from mvbench_margin.solvers.interior_point import solve_by_interior_point
from mvbench_margin.solvers.problem import Loss, Solution
from mvbench_margin.solvers.reference import solve_by_cvxopt, solve_by_cvxpy
from mvbench_margin.solvers.smo import solve_by_smo

_SECOND_ORDER = {
    "interior-point": solve_by_interior_point,
    "cvxopt": solve_by_cvxopt,
    "cvxpy": solve_by_cvxpy,
}
# A step or two more buys these methods decision values that agree to several digits.
_OVERSHOOT = 1e-2
_MAX_RANK = 6000  # beyond it the interior point's matrices take gigabytes
_MAX_SMO_STEPS_A_VARIABLE = 500
_FLOPS_AN_SMO_VISIT = 8  # what BLAS does in the time that SMO spends on one variable in a step
_USUAL_NEWTON_STEPS = 12


def solve(grams: Grams, y: np.ndarray, loss: Loss, solver: str, tol: float) -> Solution:
    """Solve for labels `y` = ±1. The caller checks the gap: every solver stops, reached or not."""
    if solver == "auto":
        return _solve_by_shape(grams, y, loss, tol)
    if solver == "smo":
        return solve_by_smo(grams, y, loss, tol, _MAX_SMO_STEPS_A_VARIABLE * len(loss.own) * len(y))
    return certify(grams, y, loss, _SECOND_ORDER[solver](grams, y, loss, tol * _OVERSHOOT), tol)


def _solve_by_shape(grams: Grams, y: np.ndarray, loss: Loss, tol: float) -> Solution:
    """Let SMO try for as long as the interior point would take, if that gives it a fair chance.

    The interior point's cost is known from the shape, while SMO's depends on the conditioning.
    This way no problem costs much more than twice the former.
    """
    rank, variables = grams.rank_bound, len(loss.own) * len(y)
    if rank > _MAX_RANK:
        return solve(grams, y, loss, "smo", tol)
    flops = _USUAL_NEWTON_STEPS * rank**2 * (len(y) + rank / 3)
    steps = int(flops / (_FLOPS_AN_SMO_VISIT * 8 * variables))
    if steps < variables:
        return solve(grams, y, loss, "interior-point", tol)
    first = solve_by_smo(grams, y, loss, tol, min(steps, _MAX_SMO_STEPS_A_VARIABLE * variables))
    if first.duality_gap <= tol:
        return first
    second = solve(grams, y, loss, "interior-point", tol)
    return min(second, first, key=lambda solution: solution.duality_gap)
