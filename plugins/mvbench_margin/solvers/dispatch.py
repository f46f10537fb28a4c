"""Which solver gets a problem."""

from collections.abc import Sequence

import numpy as np

from mvbench.learning import KernelGram, LinearGram
from mvbench_margin.solvers.admm import solve_by_admm
from mvbench_margin.solvers.certificate import certify
from mvbench_margin.solvers.decomposition import solve_by_decomposition
from mvbench_margin.solvers.general_purpose import solve_by_cvxopt, solve_by_cvxpy
from mvbench_margin.solvers.grams import MANY_ROWS, MAX_RANK, Grams
from mvbench_margin.solvers.interior_point import factorising_cost, solve_by_interior_point
from mvbench_margin.solvers.inverses import MOST_INVERTED_ROWS
from mvbench_margin.solvers.linear import solve_large_linear
from mvbench_margin.solvers.problem import Loss, Solution, closest
from mvbench_margin.solvers.smo import solve_by_smo

_SECOND_ORDER = {
    "interior-point": solve_by_interior_point,
    "cvxopt": solve_by_cvxopt,
    "cvxpy": solve_by_cvxpy,
}
# A step or two more buys these methods decision values that agree to several digits.
_OVERSHOOT = 1e-2
# At weight 1 only a zero bias is optimal. One this small decides the vote, for less than round-off.
_TIE_BREAK = 1e-9
_MAX_SMO_STEPS_PER_VARIABLE = 500
_TRIAL = 10  # steps per variable. A well-conditioned kernel needs about three
_ADMM_FUNCTIONS = 6  # problems times views
_LEAST_ADMM_ROWS = 64  # with fewer, the exact methods cost next to nothing
_MOST_ADMM_ROWS = 600  # for one view, and for linear views, whose features then serve better
_VIEWS_THAT_STALL, _WIDE = 3, 1000
_STIFF = 1e4  # on a view of low rank, SMO's steps grow with the loss's weight times the spread


def solve_all(
    grams: Grams,
    signs: np.ndarray,
    loss: Loss,
    solver: str,
    tol: float,
    starts: Sequence[Solution] | None = None,
) -> list[Solution]:
    """Solve for each row of `signs`, from `starts` whose multipliers are feasible, if given."""
    first = None
    if solver == "auto" and _suits_admm(grams, loss, *signs.shape):
        first = solve_by_admm(grams, signs, loss, tol, starts)
        if signs.shape[1] > MOST_INVERTED_ROWS and any(s.duality_gap > tol for s in first or ()):
            grams.kept_inverses = None  # SMO's cache needs their memory.
    solutions = []
    for k, y in enumerate(signs):
        if first and first[k].duality_gap <= tol:
            solutions.append(first[k])
            continue
        near = first if first and np.isfinite(first[k].duality_gap) else starts
        found = solve(grams, y, loss, solver, tol, near[k].multipliers if near else None)
        solutions.append(closest(found, first[k]) if first else found)
    return solutions


def _suits_admm(grams: Grams, loss: Loss, problems: int, rows: int) -> bool:
    """Its inverses pay if many problems share them, or if coupled views make SMO crawl."""
    coupled = rows >= MANY_ROWS and bool((loss.rival != loss.n_views).any())
    linear = all(isinstance(gram, LinearGram) for gram in grams.views)
    if _is_stiff(grams, loss) or _is_empty(loss):
        return False
    functions = problems * loss.n_views
    if rows > MOST_INVERTED_ROWS and linear:  # Newton's method factorises wide features too often.
        dense_and_tall = all(gram.spread for gram in grams.views)
        return dense_and_tall and grams.rank_bound >= _WIDE and functions >= _ADMM_FUNCTIONS
    if rows > MOST_INVERTED_ROWS:  # Its inverses are then of low rank, if the kernels allow.
        return loss.n_views >= _VIEWS_THAT_STALL
    most = _MOST_ADMM_ROWS if linear or loss.n_views == 1 else rows
    many = functions >= _ADMM_FUNCTIONS and rows <= MANY_ROWS * problems
    fits = 4 * loss.n_views * rows**2 <= grams.room
    return (coupled or many) and _LEAST_ADMM_ROWS <= rows <= most and fits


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
    if _is_empty(loss):
        return _empty_model(y, loss)
    if solver in _SECOND_ORDER:
        candidate = _SECOND_ORDER[solver](grams, y, loss, tol * _OVERSHOOT)
        return certify(grams, y, loss, candidate, tol)
    if solver == "smo":
        steps = _MAX_SMO_STEPS_PER_VARIABLE * len(loss.own) * len(y)
        return _first_order(grams, y, loss, tol, steps, start)
    solution = solve_large_linear(grams, y, loss, tol, start)
    if solution is None:
        return _smo_then_interior_point(grams, y, loss, tol, start)
    if solution.duality_gap <= tol or grams.rank_bound > MAX_RANK:
        return solution
    # Where the linear solvers crawl, SMO would too.
    return closest(solution, solve(grams, y, loss, "interior-point", tol))


def _is_stiff(grams: Grams, loss: Loss) -> bool:
    return max(gram.spread for gram in grams.views) * loss.heaviest() > _STIFF


def _is_empty(loss: Loss) -> bool:
    """An entropic weight of at most 1 makes a margin of zero free."""
    return bool(loss.barrier.any() and loss.weight.max() <= 1)


def _empty_model(y: np.ndarray, loss: Loss) -> Solution:
    """w = 0, and a bias that sides with the majority."""
    bias = _TIE_BREAK * np.average(y, weights=loss.row_weight) * loss.biased
    excess = np.maximum(loss.weight[0] * (1 - y * bias) - 1, 0)
    primal = float(loss.row_weight @ (excess - np.log1p(excess)))
    g = np.zeros((loss.n_views, len(y)))
    biases = np.full(loss.n_views, bias)
    return Solution(
        g, biases, loss.origin(), dual_objective=0.0, duality_gap=primal, scores=g + bias
    )


def _smo_then_interior_point(
    grams: Grams, y: np.ndarray, loss: Loss, tol: float, start: np.ndarray | None
) -> Solution:
    """Try each in turn, leaving out the one that the problem's rank or stiffness rules out."""
    rank, variables = grams.rank_bound, len(loss.own) * len(y)
    # Only the interior point leaves every multiplier positive: SMO gave up on a lighter problem.
    hard = start is not None and bool(start[~loss.waived()].all())
    if all(isinstance(gram, KernelGram) for gram in grams.views):
        # A kernel on which SMO is slow often has a low rank, which suits the interior point.
        if not hard:
            solution = _first_order(grams, y, loss, tol, _TRIAL * variables, start)
            if solution.duality_gap <= tol:
                return solution
            start = solution.multipliers
        rank = sum(gram.probed_rank for gram in grams.views)
    if rank > MAX_RANK:
        return solve(grams, y, loss, "smo", tol, start)
    allowance = _smo_allowance(rank, len(y), variables, hard)
    steps = min(allowance, _MAX_SMO_STEPS_PER_VARIABLE * variables)
    if _is_stiff(grams, loss) or not steps:
        return solve(grams, y, loss, "interior-point", tol)
    solution = _first_order(grams, y, loss, tol, steps, start)
    if solution.duality_gap <= tol:
        return solution
    return closest(solution, solve(grams, y, loss, "interior-point", tol))


def _first_order(
    grams: Grams, y: np.ndarray, loss: Loss, tol: float, steps: int, start: np.ndarray | None
) -> Solution:
    """SMO on all the rows at once if they are few, else on working sets."""
    method = solve_by_smo if len(y) < MANY_ROWS else solve_by_decomposition
    return method(grams, y, loss, tol, steps, start)


def _smo_allowance(rank: int, rows: int, variables: int, hard: bool) -> int:
    """How many steps SMO gets before the interior point takes over: about as long as that takes.

    The interior point's cost follows from the shape, while SMO's depends on the conditioning.
    """
    interior_point = factorising_cost(rank, rows) + 1.2 * variables
    steps = int(interior_point / (1.1 + variables / 500))
    if rank >= rows and not hard:
        # Worth more than its share: along a grid, SMO's answers make far better warm starts.
        return max(steps, 4 * variables)
    return steps if steps >= variables else 0
