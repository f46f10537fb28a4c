import itertools

import cvxpy as cp
import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime
from scipy.special import logsumexp, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

import mvbench
from mvbench import Views
from mvbench_structured.graph import Graph
from mvbench_structured.likelihood import CRF
from mvbench_structured.likelihood.loss import LogLoss, inference_on

K = 3
CHAINS = [(3, 0), (0, 5), (5, 1), (6, 2)]
TREES = [(0, 1), (2, 1), (1, 3), (3, 4), (6, 5)]
MUTUAL = [*TREES, (1, 0), (4, 3)]
CYCLES = [*MUTUAL, (0, 2), (4, 2)]


def problem(edges, n=7, seed=0):
    rng = np.random.default_rng(seed)
    return Views([rng.normal(1, 1, (n, 2))], edges=edges), rng.permutation(np.arange(n) % K)


def statistics(X, labelling):
    """f(x, y), laid out as the weights on top of the transitions."""
    chosen = np.eye(K)[list(labelling)]
    rows = np.c_[X.concatenated(), np.ones(len(X))]
    return np.vstack([rows.T @ chosen, chosen[X.edges[:, 0]].T @ chosen[X.edges[:, 1]]])


def enumerated(X):
    labellings = np.array(list(itertools.product(range(K), repeat=len(X))))
    return labellings, np.array([statistics(X, each).ravel() for each in labellings])


def loss_of(X, y):
    graph = Graph.of(len(X), X.edges)
    return LogLoss(graph.features(X.concatenated()), y[graph.order], graph, K)


@pytest.mark.parametrize("scale", [1, 20])
@pytest.mark.parametrize("edges", [CHAINS, TREES, MUTUAL], ids=["chains", "trees", "mutual"])
def test_loss_gradient_and_marginals_match_brute_force(edges, scale):
    X, y = problem(edges)
    point = scale * np.random.default_rng(1).normal(size=(3 + K, K))
    labellings, table = enumerated(X)
    scores, observed = table @ point.ravel(), statistics(X, y).ravel()
    value, gradient = loss_of(X, y)(point)
    assert value == pytest.approx(logsumexp(scores) - observed @ point.ravel(), abs=1e-6)
    np.testing.assert_allclose(gradient.ravel(), softmax(scores) @ table - observed, atol=1e-6)

    model = CRF().fit(X, y)
    model.weights_, model.transitions_ = point[:3], point[3:]
    marginals = np.tensordot(softmax(scores), np.eye(K)[labellings], 1)
    np.testing.assert_allclose(model.predict_proba(X), marginals, atol=1e-6)
    np.testing.assert_array_equal(model.predict(X), marginals.argmax(axis=1))


def test_with_cycles_the_gradient_is_that_of_the_bethe_loss():
    loss = loss_of(*problem(CYCLES))
    point = np.random.default_rng(1).normal(size=(3 + K, K))
    numeric = approx_fprime(point.ravel(), lambda w: loss(w.reshape(point.shape))[0], 1e-6)
    np.testing.assert_allclose(loss(point)[1].ravel(), numeric, atol=1e-4)


def test_a_hub_of_thousands_of_links_does_not_underflow():
    n, rng = 3000, np.random.default_rng(0)
    graph = Graph.of(n, np.array([(0, leaf) for leaf in range(1, n)]))
    scores, T = rng.normal(size=(n, K)), rng.normal(size=(K, K))
    hub = scores[0] + logsumexp(T + scores[1:, None, :], axis=2).sum(axis=0)
    log_partition, marginals, _ = inference_on(graph)(scores, T)
    assert log_partition == pytest.approx(logsumexp(hub))
    np.testing.assert_allclose(marginals[0], softmax(hub), atol=1e-6)


def test_a_long_chain_does_not_underflow():
    n = 5000
    graph = Graph.of(n, np.c_[np.arange(n - 1), np.arange(1, n)])
    scores = 300 * np.random.default_rng(0).normal(size=(n, K))
    log_partition, marginals, _ = inference_on(graph)(scores, np.full((K, K), -900.0))
    assert log_partition == pytest.approx(logsumexp(scores, axis=1).sum() - 900 * (n - 1))
    np.testing.assert_allclose(marginals, softmax(scores, axis=1), atol=1e-9)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_without_edges_it_is_logistic_regression(form):
    X, y = problem(None, n=60)
    rows = np.c_[X.concatenated(), np.ones(60)]
    peer = LogisticRegression(C=2, fit_intercept=False, tol=1e-10).fit(rows, y)
    views = Views([form(rows[:, :1]), form(rows[:, 1:2])])
    model = CRF(c=2, tol=1e-12).fit(views, y)
    np.testing.assert_allclose(model.weights_, peer.coef_.T, atol=1e-5)
    np.testing.assert_allclose(model.predict_proba(views), peer.predict_proba(rows), atol=1e-5)
    assert not model.transitions_.any()


@pytest.mark.parametrize("prior", ["l1", "l2"])
def test_the_optimum_matches_cvxpy(prior):
    X, y = problem([(0, 1), (1, 2), (3, 4)], n=5)
    w = cp.Variable((3 + K) * K)
    loss = cp.log_sum_exp(enumerated(X)[1] @ w) - statistics(X, y).ravel() @ w
    penalty = cp.norm1(w) if prior == "l1" else cp.sum_squares(w) / 2
    best = cp.Problem(cp.Minimize(penalty + 4 * loss)).solve(solver=cp.CLARABEL)
    model = CRF(c=4, prior=prior, tol=1e-10).fit(X, y)
    found = np.vstack([model.weights_, model.transitions_]).ravel()
    assert model.objective_ == pytest.approx(best, rel=1e-6)
    np.testing.assert_allclose(found, w.value, atol=2e-3)
    if prior == "l1":
        assert 0 < np.count_nonzero(found) < found.size
        np.testing.assert_array_equal(found == 0, np.abs(w.value) < 1e-5)


def test_the_l2_criterion_bounds_the_distance_from_the_optimum():
    X, y = problem(CHAINS)
    rough, exact = (CRF(c=30, tol=tol).fit(X, y) for tol in (0.1, 1e-10))
    assert 0 < 1 - exact.objective_ / rough.objective_ <= rough.criterion_ <= 0.1


@pytest.mark.parametrize("edges", [CHAINS, CYCLES])
def test_a_grid_gives_the_single_fits_in_any_order(edges):
    X, y = problem(edges)
    grid = [{"c": c, "prior": prior} for c in (3, 0.01, 1) for prior in ("l1", "l2")]
    forwards = CRF(tol=1e-8).fit_grid(X, y, grid)
    backwards = CRF(tol=1e-8).fit_grid(X, y, grid[::-1])[::-1]
    for point, one, other in zip(grid, forwards, backwards, strict=True):
        np.testing.assert_array_equal(one.weights_, other.weights_)
        assert one.objective_ == pytest.approx(CRF(tol=1e-8, **point).fit(X, y).objective_)


@pytest.mark.parametrize("prior", ["l1", "l2"])
def test_it_warns_at_max_iter(prior):
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        model = CRF(c=10, prior=prior, max_iter=2).fit(*problem(CHAINS))
    assert model.n_iter_ == 2
    assert model.criterion_ > model.tol


@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.usefixtures("real_data")
def test_it_converges_on_the_universities_and_beats_the_majority():
    data = mvbench.load_dataset("universities")
    test = data.folds == data.folds[0]
    model = CRF().fit(data.views[~test], data.labels[~test])
    majority = np.unique(data.labels[test], return_counts=True)[1].max() / test.sum()
    assert model.objective_ > 0
    assert model.score(data.views[test], data.labels[test]) > majority
