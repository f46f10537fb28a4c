"""Which solver gets a problem."""

import numpy as np

from mvbench_margin.solvers.certificate import certify
from mvbench_margin.solvers.decomposition import solve_by_decomposition
from mvbench_margin.solvers.grams import MANY_ROWS, MAX_RANK, Grams
from mvbench_margin.solvers.interior_point import solve_by_interior_point
from mvbench_margin.solvers.linear import solve_large_linear
from mvbench_margin.solvers.problem import Loss, Solution
from mvbench_margin.solvers.reference import solve_by_cvxopt, solve_by_cvxpy
from mvbench_margin.solvers.row_cache import KernelGram
from mvbench_margin.solvers.smo import solve_by_smo

_SECOND_ORDER = {
    "interior-point": solve_by_interior_point,
    "cvxopt": solve_by_cvxopt,
    "cvxpy": solve_by_cvxpy,
}
# A step or two more buys these methods decision values that agree to several digits.
_OVERSHOOT = 1e-2
_MAX_SMO_STEPS_A_VARIABLE = 500
_TRIAL = 10  # steps a variable. A well-conditioned kernel needs about three
_STIFF = 1e4  # on a view of low rank, SMO's steps grow with the loss's weight times the spread


def solve(
    grams: Grams,
    y: np.ndarray,
    loss: Loss,
    solver: str,
    tol: float,
    start: np.ndarray | None = None,
) -> Solution:
    """Solve for labels `y` = ±1. SMO begins at the feasible dual point `start`, if there is one.

    Every solver stops whether or not it has reached `tol`, so the caller checks the gap.
    """
    if solver in _SECOND_ORDER:
        candidate = _SECOND_ORDER[solver](grams, y, loss, tol * _OVERSHOOT)
        return certify(grams, y, loss, candidate, tol)
    if solver == "auto" and (solution := solve_large_linear(grams, y, loss, tol, start)):
        if solution.duality_gap <= tol or grams.rank_bound > MAX_RANK:
            return solution
        # Where those solvers crawl, SMO would too.
        exact = solve(grams, y, loss, "interior-point", tol)
        return min(solution, exact, key=lambda each: each.duality_gap)
    most_steps = _MAX_SMO_STEPS_A_VARIABLE * len(loss.own) * len(y)
    # Only the interior point leaves every multiplier positive: SMO gave up on a lighter problem.
    hard = start is not None and bool(start.all())
    rank = grams.rank_bound
    if solver == "auto" and all(isinstance(gram, KernelGram) for gram in grams.views):
        # A kernel on which SMO is slow often has a low rank, which suits the interior point.
        if not hard:
            solution = _first_order(grams, y, loss, tol, _TRIAL * len(loss.own) * len(y), start)
            if solution.duality_gap <= tol:
                return solution
            start = solution.multipliers
        rank = sum(gram.probed_rank for gram in grams.views)
    if solver == "smo" or rank > MAX_RANK:
        return _first_order(grams, y, loss, tol, most_steps, start)
    if max(gram.spread for gram in grams.views) * loss.heaviest() > _STIFF:
        return solve(grams, y, loss, "interior-point", tol)
    tried = []
    if steps := _smo_allowance(rank, len(y), len(loss.own) * len(y), hard):
        tried.append(_first_order(grams, y, loss, tol, min(steps, most_steps), start))
    if not tried or tried[0].duality_gap > tol:
        tried.append(solve(grams, y, loss, "interior-point", tol))
    return min(tried, key=lambda solution: solution.duality_gap)


def _first_order(
    grams: Grams, y: np.ndarray, loss: Loss, tol: float, steps: int, start: np.ndarray | None
) -> Solution:
    """SMO on all the rows at once if they are few, else on working sets."""
    method = solve_by_smo if len(y) < MANY_ROWS else solve_by_decomposition
    return method(grams, y, loss, tol, steps, start)


def _smo_allowance(rank: int, rows: int, variables: int, hard: bool) -> int:
    """How many steps SMO gets before the interior point takes over: about as long as that takes.

    The interior point's cost follows from the shape, while SMO's depends on the conditioning. The
    costs here are rough microseconds, fixed so that no result depends on a clock.
    """
    interior_point = rank**2 * (rows + rank / 3) / 2000 + 1.2 * variables
    steps = int(interior_point / (1.1 + variables / 500))
    if rank >= rows and not hard:
        # Worth more than its share: along a grid, SMO's answers make far better warm starts.
        return max(steps, 4 * variables)
    return steps if steps >= variables else 0
