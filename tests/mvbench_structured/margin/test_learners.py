from itertools import pairwise, product

import cvxpy as cp
import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from mvbench import Unsuitable, Views, load_dataset
from mvbench_structured.margin import M3N, MaxEnDNet, MulticlassSVM, MVMaxEnDNet

K, C, SPARSITY = 3, 1.5, 9.0
_rng = np.random.default_rng(0)
# The rows of a chain are scattered, so a mix-up of rows and nodes shows.
CHAINS = np.split(_rng.permutation(24), [3, 4, 8, 10, 13, 16, 18, 21])
EDGES = [edge for chain in CHAINS for edge in pairwise(chain)]
Y = _rng.integers(K, size=24)
ARRAYS = [_rng.normal(size=(24, d)) + 1.5 * np.eye(K)[Y, :d] for d in (3, 2)]
X = Views(ARRAYS, edges=EDGES)
TIGHT = {"c": C, "tol": 1e-6, "max_iter": 20_000}


def joint_features(rows, labels):
    W, T = np.zeros((rows.shape[1] + 1, K)), np.zeros((K, K))
    for row, label in zip(rows, labels, strict=True):
        W[:, label] += [*row, 1]
    for edge in pairwise(labels):
        T[edge] += 1
    return np.concatenate([W.ravel(), T.ravel()])


def laplace(w):
    """The KL term as the conjugate of the prior's log moment function, -log(1 - u^2 / lambda)."""
    # The conjugate is the least w^2 / 2v + lambda v / 2 - 1 - log(lambda v / 2) over variances v.
    v = cp.Variable(w.size)
    squares = sum(cp.quad_over_lin(w[k], v[k]) for k in range(w.size))
    return squares / 2 + cp.sum(SPARSITY * v / 2 - 1 - cp.log(SPARSITY * v / 2))


def gaussian(w):
    return cp.sum_squares(w) / 2


def optimum(arrays, penalty):
    """The objective and the weights, with a constraint for every view, chain and labelling."""
    weights = [cp.Variable((A.shape[1] + 1 + K) * K) for A in arrays]
    slack, constraints = cp.Variable(len(CHAINS)), []
    for (A, w), (e, chain) in product(zip(arrays, weights, strict=True), enumerate(CHAINS)):
        labellings = np.array(list(product(range(K), repeat=len(chain))))
        rivals = np.array([joint_features(A[chain], y) for y in labellings])
        margins = (joint_features(A[chain], Y[chain]) - rivals) @ w
        constraints.append(margins >= (labellings != Y[chain]).sum(axis=1) - slack[e])
    objective = sum(penalty(w) for w in weights) + C * cp.sum(slack)
    value = cp.Problem(cp.Minimize(objective), constraints).solve(solver="CLARABEL")
    return value, np.concatenate([w.value for w in weights])


def test_m3n_matches_cvxpy():
    value, w = optimum([np.hstack(ARRAYS)], gaussian)
    model = M3N(**TIGHT).fit(X, Y)
    assert model.dual_objective_ - 1e-6 <= value <= model.objective_ + 1e-6
    assert model.duality_gap_ <= 1e-6
    np.testing.assert_allclose(np.append(model.weights_, model.transitions_), w, atol=5e-3)


def test_l1_m3n_matches_cvxpy():
    value, w = optimum([np.hstack(ARRAYS)], cp.norm1)
    model = M3N(prior="l1", **TIGHT).fit(X, Y)
    assert model.objective_ == pytest.approx(value, rel=2e-4)
    assert model.criterion_ <= 1e-6
    # This linear programme is almost flat along one edge, where a weight is slow to vanish.
    unused = np.append(model.weights_, model.transitions_)[np.abs(w) < 1e-6]
    assert np.mean(np.abs(unused) < 1e-2) > 0.9


@pytest.mark.parametrize(("prior", "penalty"), [("gaussian", gaussian), ("laplace", laplace)])
@pytest.mark.parametrize(
    ("learner", "arrays"), [(MaxEnDNet, [np.hstack(ARRAYS)]), (MVMaxEnDNet, ARRAYS)]
)
def test_maxendnet_matches_cvxpy(learner, arrays, prior, penalty):
    value, w = optimum(arrays, penalty)
    model = learner(prior=prior, sparsity=SPARSITY, **TIGHT).fit(X, Y)
    assert model.objective_ == pytest.approx(value, rel=2e-5)
    np.testing.assert_allclose(model.posterior_mean_, w, atol=1e-2)


def test_the_posterior_variance_is_that_of_the_tilted_laplace_prior():
    model = MaxEnDNet(prior="laplace", sparsity=SPARSITY, c=C).fit(X, Y)

    def moment(power, u):
        def density(w):
            return w**power * np.exp(u * w - np.sqrt(SPARSITY) * abs(w))

        return quad(density, -np.inf, 0)[0] + quad(density, 0, np.inf)[0]

    for mean, variance in zip(model.posterior_mean_[:4], model.posterior_variance_, strict=False):
        u = brentq(lambda u, mean=mean: moment(1, u) / moment(0, u) - mean, -2.9, 2.9)
        assert variance == pytest.approx(moment(2, u) / moment(0, u) - mean**2, rel=1e-5)


@pytest.mark.parametrize(("learner", "views"), [(MulticlassSVM, X), (M3N, Views(ARRAYS))])
def test_without_edges_it_is_the_crammer_singer_svm(learner, views):
    peer = LinearSVC(multi_class="crammer_singer", C=C, tol=1e-8, random_state=0)
    peer.fit(np.hstack(ARRAYS), Y)
    found = learner(**TIGHT).fit(views, Y).decision_function(views)
    np.testing.assert_allclose(found, peer.decision_function(np.hstack(ARRAYS)), atol=1e-2)


def test_several_views_predict_the_path_with_the_best_mean_score():
    model = MVMaxEnDNet(c=C).fit(X, Y)
    predicted = model.predict(X)
    for chain in CHAINS:
        labellings = list(product(range(K), repeat=len(chain)))
        features = [np.hstack([joint_features(A[chain], y) for A in ARRAYS]) for y in labellings]
        assert tuple(predicted[chain]) == labellings[np.argmax(features @ model.posterior_mean_)]


@pytest.mark.parametrize("kernel", ["linear", "poly"])
def test_a_grid_matches_single_fits_in_any_order(kernel):
    model, grid = M3N(kernel=kernel, tol=1e-4), [{"c": c} for c in (1.0, 0.1, 3.0)]
    ahead, back = model.fit_grid(X, Y, grid), model.fit_grid(X, Y, grid[::-1])[::-1]
    for point, one, other in zip(grid, ahead, back, strict=True):
        np.testing.assert_array_equal(one.decision_function(X), other.decision_function(X))
        alone = model.set_params(**point).fit(X, Y)
        assert one.objective_ == pytest.approx(alone.objective_, rel=2e-4)


@pytest.mark.parametrize("learner", [M3N(c=10), M3N(c=10, prior="l1"), MVMaxEnDNet(c=10)])
def test_graphs_with_cycles_are_labelled_through_their_edges(learner):
    rows = np.array([[1.0], [0], [0], [-1], [0], [0]])
    triangles = [(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3)]
    views, y = Views([rows, -rows], edges=triangles), [0, 0, 0, 1, 1, 1]
    assert learner.fit(views, y).predict(views).tolist() == y


def test_a_kernel_declines_branching_edges_and_the_l1_prior():
    star = Views(ARRAYS, edges=[(0, 1), (0, 2)])
    with pytest.raises(Unsuitable, match="chains"):
        M3N(kernel="poly").check_views(star)
    with pytest.raises(Unsuitable, match="l1 prior"):
        M3N(kernel="poly", prior="l1").check_views(X)
    assert MulticlassSVM(kernel="poly", c=10).fit(star, Y).score(star, Y) > 0.9


@pytest.mark.parametrize("params", [{}, {"prior": "l1"}, {"kernel": "poly"}])
def test_stopping_early_warns(params):
    with pytest.warns(ConvergenceWarning, match="max_iter=1 "):
        M3N(c=C, tol=1e-6, max_iter=1, **params).fit(X, Y)


def test_the_optimum_on_the_first_ocr_fold_is_met(real_data):
    data = load_dataset("ocr")
    first = data.folds == 0
    model = M3N(c=0.1, tol=1e-4).fit(data.views[first], data.labels[first])
    assert 189.636 <= model.dual_objective_ <= model.objective_ <= 189.697
