import itertools
import pickle

import cvxpy as cp
import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import polynomial_kernel

from mvbench import Unsuitable
from mvbench.learning import Kernel
from mvbench_structured.graph import Graph
from mvbench_structured.margin.kernelized import solve_kernel

CUBIC = Kernel("poly", gamma=0.7, degree=3, coef0=1.5)
CLASSES = 3
TIGHT = {"tol": 1e-10, "max_iter": 50_000}


def problem(lengths=(3, 1, 4, 2, 3, 4), seed=0):
    random = np.random.default_rng(seed)
    n = sum(lengths)
    codes = random.integers(CLASSES, size=n)
    tails = np.setdiff1d(np.arange(n), np.cumsum(lengths) - 1)
    graph = Graph.of(n, np.column_stack([tails, tails + 1]))
    return random.normal(size=(n, 2)) + codes[:, None] - 1, codes, graph


def explicit(kernel, rows):
    """The monomials of each row, at length 1."""
    base = np.column_stack([kernel.gamma**0.5 * rows, np.full(len(rows), kernel.coef0**0.5)])
    factors = itertools.product(base.T, repeat=kernel.degree)
    features = np.column_stack([np.prod(chosen, axis=0) for chosen in factors])
    return features / np.linalg.norm(features, axis=1, keepdims=True)


def constraints(features, codes, graph):
    """For each chain and all its labellings: f(x, y) - f(x, truth), and the wrong nodes."""
    for first, last in itertools.pairwise(graph.starts):

        def joint(y, x=features[first:last]):
            hot = np.eye(CLASSES)[list(y)]
            return np.r_[(x.T @ hot).ravel(), (hot[:-1].T @ hot[1:]).ravel()]

        every = np.array(list(itertools.product(range(CLASSES), repeat=last - first)))
        truth = codes[first:last]
        yield np.array([joint(y) for y in every]) - joint(truth), (every != truth).sum(axis=1)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("kernel", "c", "lengths"),
    [
        (CUBIC, 2.0, (3, 1, 4, 2, 3, 4)),
        (Kernel("poly", degree=2, coef0=1.0), 0.1, (4, 4, 3, 2)),
        (Kernel("poly", degree=1), 1.0, (3, 3, 2, 4)),
        (CUBIC, 5.0, (1,) * 15),
    ],
)
def test_optimum_and_new_scores_match_cvxpy(kernel, c, lengths, form):
    rows, codes, graph = problem(lengths)
    features = explicit(kernel, rows)
    w = cp.Variable((features.shape[1] + CLASSES) * CLASSES)
    loss = sum(cp.max(A @ w + wrong) for A, wrong in constraints(features, codes, graph))
    optimum = cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + c * loss)).solve(cp.CLARABEL)
    W, T = np.split(w.value.reshape(-1, CLASSES), [-CLASSES])

    found = solve_kernel(kernel, form(rows), codes, graph, CLASSES, c, **TIGHT)
    new = np.random.default_rng(1).normal(size=(900, 2))
    assert found.gap <= 1e-10
    assert [found.primal, found.dual] == pytest.approx([optimum, optimum], rel=1e-6)
    np.testing.assert_allclose(found.transitions[0], T, atol=1e-3)
    np.testing.assert_allclose(found.weights[0](form(new)), explicit(kernel, new) @ W, atol=1e-3)


def test_an_early_stop_reports_the_objective_of_its_model_and_brackets_the_optimum():
    rows, codes, graph = problem()
    early = solve_kernel(CUBIC, rows, codes, graph, CLASSES, 2.0, tol=0, max_iter=2)
    best = solve_kernel(CUBIC, rows, codes, graph, CLASSES, 2.0, **TIGHT)
    features = explicit(CUBIC, rows)
    W = np.linalg.lstsq(features, early.weights[0](rows), rcond=1e-10)[0]
    w = np.r_[W.ravel(), early.transitions[0].ravel()]
    loss = sum((A @ w + wrong).max() for A, wrong in constraints(features, codes, graph))
    assert early.gap > 1e-3
    assert early.primal == pytest.approx(w @ w / 2 + 2 * loss)
    assert early.dual < best.primal < early.primal


@pytest.mark.parametrize("earlier", [0.2, 5.0])
def test_warm_and_cold_starts_agree(earlier):
    rows, codes, graph = problem()
    data = (CUBIC, rows, codes, graph, CLASSES)
    start = solve_kernel(*data, earlier).state
    before = pickle.dumps(start)
    warm, cold = solve_kernel(*data, 1.0, start=start, **TIGHT), solve_kernel(*data, 1.0, **TIGHT)
    assert warm.primal == pytest.approx(cold.primal, rel=1e-8)
    np.testing.assert_allclose(warm.weights[0](rows), cold.weights[0](rows), atol=1e-4)
    assert warm.state.gram is start.gram
    assert pickle.dumps(start) == before
    with pytest.raises(ValueError, match="another kernel"):
        solve_kernel(Kernel("poly"), *data[1:], 1.0, start=start)


@pytest.mark.parametrize("degree", [1, 2, 5, 6])
def test_gram_matrix_and_pickled_scores_match_scikit_learn(degree):
    rows, codes, graph = problem((5,) * 120)
    kernel = Kernel("poly", 0.5, degree, 2.0)
    K = polynomial_kernel(rows, None, degree, 0.5, 2.0)
    found = solve_kernel(kernel, rows, codes, graph, CLASSES, 0.1)
    scores = pickle.loads(pickle.dumps(found.weights[0]))
    np.testing.assert_allclose(
        found.state.gram, K / np.outer(*[K.diagonal() ** 0.5] * 2), atol=1e-12
    )
    np.testing.assert_allclose(scores(rows), found.state.scores.T, atol=1e-9)
    assert scores(rows[:0]).shape == (0, CLASSES)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_zero_rows_and_extreme_scales_change_nothing(form, scale):
    rows, codes, graph = problem()
    rows[[0, 3, -1]] = 0
    kernel = Kernel("poly", degree=3)
    plain = solve_kernel(kernel, rows, codes, graph, CLASSES, 1.0, **TIGHT)
    scaled = solve_kernel(kernel, form(scale * rows), codes, graph, CLASSES, 1.0, **TIGHT)
    scores = scaled.weights[0](form(scale * rows))
    assert scaled.gap <= 1e-10
    assert not scores[3].any()
    assert not scaled.weights[0](form(np.zeros((2, 2)))).any()
    np.testing.assert_allclose(scores, plain.weights[0](rows), atol=1e-4, equal_nan=False)


def test_what_cannot_be_solved_is_refused():
    n = 2_000_000
    lone = Graph(np.arange(n), np.arange(n + 1), np.empty((0, 2)), np.zeros(n + 1), True)
    with pytest.raises(Unsuitable, match="Gram matrix of 2,000,000 rows"):
        solve_kernel(CUBIC, np.ones((n, 1)), np.zeros(n, dtype=int), lone, 2, 1.0)
    rows, codes, graph = problem()
    with pytest.raises(ValueError, match="chains"):
        solve_kernel(CUBIC, rows, codes, graph._replace(all_chains=False), CLASSES, 1.0)
