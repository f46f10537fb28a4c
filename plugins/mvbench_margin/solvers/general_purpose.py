"""The dual handed to general convex solvers: cvxopt, and Clarabel through cvxpy."""

import warnings
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from mvbench_margin.solvers.grams import Grams
from mvbench_margin.solvers.problem import Candidate, Loss


class _StandardForm:
    """The dual in one vector x >= 0 of the multipliers that are not waived, without slacks.

    max  reward'x + sum_entropic r log(1 - spent x / weight) - 1/2 sum_v g_v' K_v g_v
         - 1/2 |soft x|^2
    g_v = to_g[v] x,   balance x = 0 if there are biases,   spent x <= weight where `bounded`
    """

    def __init__(self, y: np.ndarray, loss: Loss) -> None:
        self.loss = loss
        self.kept = np.delete(np.arange(len(loss.own)), loss.start[:-1])
        views = np.arange(loss.n_views)[:, None]
        self.signs = 1.0 * (loss.own[self.kept] == views) - (loss.rival[self.kept] == views)
        owner = np.searchsorted(loss.start, self.kept) - 1
        members = 1.0 * (owner == np.arange(len(loss.weight))[:, None])
        self.live = np.flatnonzero(~loss.waived()[self.kept])
        self.spent = self.by_variable(members, sparse.identity(len(y)))
        self.balance = np.kron(self.signs, y)[:, self.live]
        self.reward = loss.at_least[self.kept].ravel()[self.live]
        self.weight = np.kron(loss.weight, loss.row_weight)
        self.entropic = np.repeat(loss.barrier[loss.start[:-1]] > 0, len(y))
        self.bounded = np.repeat(loss.softness[loss.start[1:] - 1] == 0, len(y))
        roots = np.sqrt(loss.softness)
        soft = np.vstack([np.diag(roots[self.kept]), roots[loss.start[:-1], None] * members])
        self.soft = self.by_variable(soft[soft.any(axis=1)], sparse.diags(loss.row_weight**-0.5))
        self.r = np.tile(loss.row_weight, len(loss.weight))[self.entropic]

    def by_variable(self, by_demand: np.ndarray, by_row: Any) -> Any:
        """The Kronecker product, with a column for each entry of x."""
        return sparse.kron(by_demand, by_row, format="csr")[:, self.live]

    def candidate(self, x: Any, bias: Any, complaint: str) -> Candidate:
        """Pull a back end's answer inside the bounds, which it meets only to its own tolerance."""
        loss, a = self.loss, self.loss.origin()
        bias = bias if loss.biased else np.zeros(loss.n_views)
        if x is None or not (np.isfinite(x).all() and np.isfinite(bias).all()):
            return Candidate(a, np.zeros(loss.n_views + 1), complaint or "no finite answer")
        demands, rows = np.nonzero(~loss.waived()[self.kept])
        a[self.kept[demands], rows] = np.maximum(x, 0)
        for slack, end in pairwise(loss.start.tolist()):
            weight = loss.rest[slack] * loss.row_weight
            a[slack] = np.maximum(weight - a[slack + 1 : end].sum(axis=0), weight * 1e-16)
            a[slack:end] *= weight / a[slack:end].sum(axis=0)
        return Candidate(a, np.append(bias, 0.0), complaint)


def solve_by_cvxopt(grams: Grams, y: np.ndarray, loss: Loss, tol: float) -> Candidate:
    """Use `qp` for hinges, and `cp` with the exact Hessian where there are logarithms."""
    from cvxopt import matrix, solvers, spmatrix

    form = _StandardForm(y, loss)
    size, labels = len(form.reward), np.outer(y, y)
    quadratic: Any = sum(
        np.kron(np.outer(signs, signs), gram.matrix * labels)
        for signs, gram in zip(form.signs, grams.views, strict=True)
    )
    quadratic = quadratic[np.ix_(form.live, form.live)] + (form.soft.T @ form.soft).toarray()
    bounds = sparse.vstack([-sparse.identity(size), form.spent[form.bounded]]).tocoo()
    arguments = {
        "G": spmatrix(bounds.data, bounds.row.tolist(), bounds.col.tolist(), bounds.shape),
        "h": matrix(np.concatenate([np.zeros(size), form.weight[form.bounded]])),
        "options": {"show_progress": False, "abstol": tol, "reltol": tol},
    }
    if loss.biased:
        arguments |= {"A": matrix(form.balance), "b": matrix(np.zeros(loss.n_views))}
    spent, weight = form.spent[form.entropic], form.weight[form.entropic]

    def objective(point: Any = None, scale: Any = None) -> Any:
        if point is None:
            return 0, matrix(min(1.0, form.weight.min() / (2 * len(form.kept))), (size, 1))
        x = np.ravel(point)
        slack = weight - spent @ x
        if slack.min() <= 0:
            return None
        pull = quadratic @ x
        value = float(x @ (pull / 2 - form.reward) - form.r @ np.log(slack / weight))
        gradient = matrix(pull - form.reward + spent.T @ (form.r / slack)).T
        if scale is None:
            return value, gradient
        hessian = quadratic + (spent.T @ sparse.diags(form.r / slack**2) @ spent).toarray()
        return value, gradient, matrix(scale[0] * hessian)

    try:
        if form.entropic.any():
            result = solvers.cp(objective, **arguments)
        else:
            result = solvers.qp(matrix(quadratic), matrix(-form.reward), **arguments)
    except (ArithmeticError, ValueError) as error:
        return form.candidate(None, None, f"cvxopt failed: {error}")
    status = result["status"]
    complaint = "" if status == "optimal" else f"cvxopt ended with status {status!r}"
    return form.candidate(np.ravel(result["x"]), np.ravel(result["y"]), complaint)


def solve_by_cvxpy(grams: Grams, y: np.ndarray, loss: Loss, tol: float) -> Candidate:
    """State the quadratic term through the Gram matrices' factors, so that low rank pays."""
    import cvxpy as cp

    form = _StandardForm(y, loss)
    design, first = grams.design
    x = cp.Variable(len(form.reward), nonneg=True)
    objective = form.reward @ x
    for v, signs in enumerate(form.signs):
        factor = design[first[v] : first[v + 1] - 1]
        if len(factor):
            objective -= cp.sum_squares(form.by_variable(signs[None], factor * y) @ x) / 2
    slack = form.weight - form.spent @ x
    if form.entropic.any():
        objective += form.r @ cp.log(slack[form.entropic])
    if form.soft.shape[0]:
        objective -= cp.sum_squares(form.soft @ x) / 2
    balance = form.balance @ x == 0
    constraints = [balance] if loss.biased else []
    if form.bounded.any():
        constraints.append(slack[form.bounded] >= 0)
    problem = cp.Problem(cp.Maximize(objective), constraints)
    try:
        with warnings.catch_warnings():
            # The status says the same, and reaches the user as a ConvergenceWarning.
            warnings.filterwarnings("ignore", "Solution may be inaccurate")
            problem.solve(cp.CLARABEL, tol_gap_abs=tol / 100, tol_gap_rel=tol / 100)
    except cp.SolverError as error:
        return form.candidate(None, None, f"cvxpy failed: {error}")
    complaint = (
        "" if problem.status == cp.OPTIMAL else f"cvxpy ended with status {problem.status!r}"
    )
    return form.candidate(x.value, balance.dual_value, complaint)
