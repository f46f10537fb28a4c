"""Row weights, absent views and no bias, against the primal problems stated in cvxpy."""

from itertools import combinations

import cvxpy as cp
import numpy as np
import pytest
from scipy import sparse

import mvbench
from mvbench import Views
from mvbench_margin import MVMED, SMVMED, SVM2K, LapMVMED
from mvbench_margin.solvers import Grams, LinearGram
from mvbench_margin.solvers.decomposition import solve_by_decomposition
from mvbench_margin.solvers.smoothing import solve_by_smoothing
from mvbench_margin.solvers.sparse_ascent import solve_by_sparse_ascent

SOLVERS = ["auto", "smo", "interior-point", "cvxopt", "cvxpy"]
LEARNERS = pytest.mark.parametrize("learner", [MVMED, SMVMED, SVM2K])
pytestmark = pytest.mark.filterwarnings("error")

# The solvers that `auto` and `smo` keep for many rows.
FOR_MANY_ROWS = {
    "working sets": lambda grams, X, y, loss: solve_by_decomposition(
        grams, y, loss, 1e-5, 10**7, None
    ),
    "smoothing": lambda grams, X, y, loss: solve_by_smoothing(grams, X, y, loss, 1e-5, 300),
    "sparse ascent": lambda grams, X, y, loss: solve_by_sparse_ascent(
        grams, X, y, loss, 1e-5, 20_000, None
    ),
}


def dual_optimum(model, solver, X, y, weights):
    if solver in SOLVERS:
        model.set_params(solver=solver, tol=1e-5).fit(X, y, sample_weight=weights)
        return model.dual_objective_
    loss = model._loss(X.n_views).for_rows(weights, X.present)
    grams = Grams(list(map(LinearGram, X.arrays)))
    solution = FOR_MANY_ROWS[solver](grams, X.arrays, 2.0 * y - 1, loss)
    assert solution.duality_gap <= 1e-5
    return solution.dual_objective


def primal_optimum(model, X, y, r):
    w = [cp.Variable(width) for width in X.widths]
    f = [A @ own + cp.Variable() * model.bias for A, own in zip(X.arrays, w, strict=True)]
    margins, has, V = [cp.multiply(2 * y - 1, each) for each in f], X.present.T, X.n_views
    total, constraints = sum(map(cp.sum_squares, w)) / 2, []
    if isinstance(model, SVM2K):
        total += model.c * sum((r * has[v]) @ cp.pos(1 - margins[v]) for v in range(V))
        for v, o in combinations(range(V), 2):
            total += model.d * (r * has[v] * has[o]) @ cp.pos(cp.abs(f[v] - f[o]) - model.epsilon)
    elif isinstance(model, SMVMED):
        mu, pull = [cp.Variable(len(y)) for _ in w], model.agreement
        spread = sum(r @ cp.square(p - q) for p, q in combinations(mu, 2)) * pull / (V - 1)
        total += model.c**2 / 2 * ((1 - pull) * sum(r @ cp.square(1 - m) for m in mu) + spread)
        constraints = [margins[v][has[v]] >= mu[v][has[v]] for v in range(V)]
    else:
        u = cp.Variable(len(y))
        total += r @ (u - 1 - cp.log(u))
        constraints = [u >= 1, *(u[has[v]] >= model.c * (1 - margins[v][has[v]]) for v in range(V))]
    return cp.Problem(cp.Minimize(total), constraints).solve(cp.CLARABEL)


def with_absences(X, seed):
    rng = np.random.default_rng(seed)
    present = rng.random((len(X), X.n_views)) < 0.6
    present[np.arange(len(X)), rng.integers(X.n_views, size=len(X))] = True
    return X.replace(present=present)


@pytest.mark.parametrize("solver", [*SOLVERS, *FOR_MANY_ROWS])
@pytest.mark.parametrize(
    ("variant", "expected"), [("weights", 535.46754), ("absent", 235.21290), ("no bias", 367.72801)]
)
def test_reference_optima_on_ionosphere(solver, variant, expected):
    """The values come from solving primal and dual separately with Clarabel."""
    data, t = mvbench.load_dataset("ionosphere"), np.arange(100)
    features, y = data.views.concatenated()[:100], data.labels[:100] == "g"
    present = t[:, None] % 5 != [0, 1] if variant == "absent" else None
    X = Views([features[:, :17], features[:, 17:]], present=present)
    weights = 1.0 + t % 3 * (variant == "weights")
    found = dual_optimum(MVMED(c=8, bias=variant != "no bias"), solver, X, y, weights)
    assert found == pytest.approx(expected, rel=2e-5)


@LEARNERS
@pytest.mark.parametrize("bias", [True, False])
def test_all_three_at_once_in_every_solver(blobs, learner, bias):
    X, y = blobs(seed=3, rows=40, widths=(3, 5, 2))
    X, weights = with_absences(X, 1), np.random.default_rng(2).lognormal(size=40)
    expected = primal_optimum(learner(bias=bias), X, y, weights)
    for solver in [*SOLVERS, *FOR_MANY_ROWS]:
        found = dual_optimum(learner(bias=bias), solver, X, y, weights)
        assert found == pytest.approx(expected, rel=3e-5), solver


@LEARNERS
def test_a_view_that_only_one_class_has_gets_one_finite_bias_from_every_solver(blobs, learner):
    X, y = blobs(rows=30)
    X = X.replace(present=np.column_stack([np.full(30, True), y == 0]))
    expected = primal_optimum(learner(), X, y, np.ones(30))
    models = [learner(solver=solver, tol=1e-5).fit(X, y) for solver in SOLVERS]
    for model in models:
        assert model.dual_objective_ == pytest.approx(expected, rel=3e-5)
        assert model.decision_function(X) == pytest.approx(models[0].decision_function(X), abs=0.02)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@LEARNERS
def test_many_rows_and_a_warm_started_grid(blobs, learner, kernel):
    X, y = blobs(rows=320, widths=(4, 6), classes=3)
    X = with_absences(X.replace(arrays=[sparse.csr_array(X.arrays[0]), X.arrays[1]]), 0)
    grid = [{"c": c, "bias": bias} for c in (2.0, 4.0) for bias in (True, False)]
    model, weights = learner(kernel=kernel, class_weight={0: 3}), 1.0 + np.arange(320) % 2
    for point, warm in zip(grid, model.fit_grid(X, y, grid, sample_weight=weights), strict=True):
        cold = model.set_params(**point).fit(X, y, sample_weight=weights)
        assert warm.dual_objective_ == pytest.approx(cold.dual_objective_, rel=2e-4)


def test_a_row_is_predicted_from_the_views_that_it_has(blobs):
    X, y = blobs(widths=(3, 5, 2))
    model = SVM2K().fit(X, y)
    each, without_first = model.view_decision_function(X), np.tile([False, True, True], (40, 1))
    for rule in ("mean", 0):
        found = model.set_params(rule=rule).decision_function(X.replace(present=without_first))
        assert found == pytest.approx(each[:, 1:].mean(axis=1))


def test_a_row_is_not_in_the_graph_of_a_view_that_it_lacks(blobs):
    X, y = blobs(rows=60)
    further = X[30:].replace(present=np.tile([True, False], (30, 1)))
    model = LapMVMED(smoothness=0.5, tol=1e-7, solver="interior-point").fit(X[:30], y[:30], further)
    w = [cp.Variable(width) for width in X.widths]
    total, u = sum(map(cp.sum_squares, w)) / 2, cp.Variable(30)
    constraints = [u >= 1]
    for A, own in zip((X.arrays[0], X.arrays[1][:30]), w, strict=True):
        nearest = np.linalg.norm(A[:, None] - A, axis=2).argsort(axis=1)[:, 1:7]
        i, j = np.transpose(
            list({(min(a, b), max(a, b)) for a, row in enumerate(nearest) for b in row})
        )
        total += 0.5 / 2 * cp.sum_squares((A[i] - A[j]) @ own)
        constraints.append(u >= 8 * (1 - cp.multiply(2 * y[:30] - 1, A[:30] @ own + cp.Variable())))
    expected = cp.Problem(cp.Minimize(total + cp.sum(u - 1 - cp.log(u))), constraints).solve()
    assert model.dual_objective_ == pytest.approx(expected, rel=1e-5)
