"""AMVMED, SMVMED, Laplacian MVMED and PSVM-2V against their primals, and their identities."""

from itertools import combinations

import cvxpy as cp
import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.svm import SVC

from mvbench import ParameterError, Views
from mvbench.learning import neighbor_laplacian
from mvbench_margin import AMVMED, MED, MVMED, PSVM2V, SMVMED, SVM2K, LapMVMED
from mvbench_margin.solvers import Demand, Penalty

pytestmark = pytest.mark.filterwarnings("error")
LABELED, SEEN = 24, 34  # then come the unlabelled rows, and then rows that no fit has seen


def med_loss(c, margins):
    u = cp.Variable(LABELED)
    return cp.sum(u - 1 - cp.log(u)), [u >= 1, *(u >= c * (1 - m) for m in margins)]


def apart(model, margins):
    gaps = [cp.abs(p - q) for p, q in combinations(margins, 2)]
    return model.d * sum(cp.sum(cp.pos(gap - model.epsilon)) for gap in gaps)


def amvmed(model, arrays, norms, f, margins):
    rho = np.array(model.view_weights) / sum(model.view_weights)
    loss, constraints = med_loss(model.c, [sum(r * m for r, m in zip(rho, margins, strict=True))])
    return (
        rho @ cp.hstack(norms) + loss,
        constraints,
        sum(r * g for r, g in zip(rho, f, strict=True)),
    )


def smvmed(model, arrays, norms, f, margins):
    mu, alpha = [cp.Variable(LABELED) for _ in f], model.agreement
    loss = (1 - alpha) * sum(cp.sum_squares(1 - m) for m in mu)
    loss += alpha / (len(f) - 1) * sum(cp.sum_squares(p - q) for p, q in combinations(mu, 2))
    constraints = [m >= least for m, least in zip(margins, mu, strict=True)]
    return sum(norms) + model.c**2 / 2 * loss, constraints, sum(f) / len(f)


def lap_mvmed(model, arrays, norms, f, margins):
    loss, constraints = med_loss(model.c, margins)
    for A, scores in zip(arrays, f, strict=True):
        i, j = sparse.triu(neighbor_laplacian(A[:SEEN], model.neighbors), 1).nonzero()
        loss += model.smoothness / 2 * cp.sum_squares(scores[i] - scores[j])
    return sum(norms) + loss, constraints, sum(f) / len(f)


def psvm_2v(model, arrays, norms, f, margins):
    xi, views = cp.Variable((len(f), LABELED), nonneg=True), range(len(f))
    constraints = [
        xi[v] >= (1 - margins[v] if o == v else margins[o]) for v in views for o in views
    ]
    loss = model.c * cp.sum(xi) + apart(model, margins)
    return np.array(model.ridge) @ cp.hstack(norms) + loss, constraints, sum(f) / len(f)


def svm_2k(model, arrays, norms, f, margins):
    hinges = model.c * sum(cp.sum(cp.pos(1 - m)) for m in margins)
    return sum(norms) + hinges + apart(model, margins), [], sum(f) / len(f)


def features(A, kernel):
    """Explicit features, whose inner products are the kernel's values on these rows."""
    if kernel == "linear":
        return A
    K = rbf_kernel(A, gamma=0.2) if kernel == "rbf" else polynomial_kernel(A, None, 2, 0.2, 0)
    values, vectors = np.linalg.eigh(K)
    return (vectors * np.sqrt(np.abs(values)))[:, values > 1e-10]


def optimum(primal, model, X, y):
    """The least value of `primal`, and the decision values of its minimiser on all rows."""
    free = not isinstance(model, PSVM2V)
    arrays = X.arrays if free else [np.column_stack([A, np.ones(len(A))]) for A in X.arrays]
    phi = [features(A, kernel) for A, kernel in zip(arrays, model.kernel, strict=True)]
    weights = [cp.Variable(A.shape[1]) for A in phi]
    f = [A @ w + (cp.Variable() if free else 0) for A, w in zip(phi, weights, strict=True)]
    margins = [cp.multiply(2 * y[:LABELED] - 1, scores[:LABELED]) for scores in f]
    norms = [cp.sum_squares(w) / 2 for w in weights]
    objective, constraints, decision = primal(model, X.arrays, norms, f, margins)
    return cp.Problem(cp.Minimize(objective), constraints).solve(cp.CLARABEL), decision.value


@pytest.mark.parametrize(
    "kernels", [["linear"] * 2, ["linear"] * 3, ["rbf", "poly"], ["poly", "linear", "rbf"]], ids=str
)
@pytest.mark.parametrize("primal", [amvmed, smvmed, lap_mvmed, psvm_2v, svm_2k])
def test_every_solver_matches_the_primal_in_cvxpy(blobs, primal, kernels):
    V = len(kernels)
    X, y = blobs(rows=44, widths=(3, 5, 40)[:V])
    model = {
        amvmed: AMVMED(c=5, view_weights=[3, 1, 2][:V]),
        smvmed: SMVMED(c=1.5, agreement=0.7),
        lap_mvmed: LapMVMED(c=5, smoothness=0.1, neighbors=3),
        psvm_2v: PSVM2V(c=2, d=0.3, epsilon=0.05, ridge=[1, 0.3, 2][:V]),
        svm_2k: SVM2K(c=2, d=0.3),
    }[primal].set_params(kernel=kernels, gamma=0.2, degree=2, tol=1e-5)
    best, decision = optimum(primal, model, X, y)
    for solver in ["auto", "smo", "interior-point", "cvxopt", "cvxpy"]:
        model.set_params(solver=solver).fit(X[:LABELED], y[:LABELED], X[LABELED:SEEN])
        assert model.dual_objective_ == pytest.approx(best, rel=2e-5), solver
        np.testing.assert_allclose(model.decision_function(X), decision, atol=0.01, err_msg=solver)


def assert_same_scores(left, right):
    np.testing.assert_allclose(left, right, atol=0.005)


@pytest.mark.parametrize("rho", [0.3, 1.0])
def test_amvmed_is_med_on_the_weighted_sum_of_kernels(blobs, rho):
    X, y = blobs()
    joined = [np.hstack([rho**0.5 * X.arrays[0], (1 - rho) ** 0.5 * X.arrays[1]])]
    model = AMVMED(view_weights=[rho, 1 - rho]).fit(X, y)
    assert_same_scores(model.decision_function(X), MED().fit(joined, y).decision_function(joined))


def test_amvmed_with_all_weight_on_one_view_is_med_on_it(blobs):
    X, y = blobs()
    expected = MED(kernel="rbf").fit(X.arrays[:1], y).decision_function(X.arrays[:1])
    for rule in ("mean", 0):
        model = AMVMED(view_weights=[1, 0], kernel="rbf", rule=rule).fit(X, y)
        assert_same_scores(model.decision_function(X), expected)


@pytest.mark.parametrize("solver", ["smo", "interior-point", "cvxopt", "cvxpy"])
def test_amvmed_gives_each_view_the_bias_of_the_paper(blobs, solver):
    X, y = blobs(widths=(10, 12))
    signs, c, kernels = 2 * y - 1, 8, [A @ A.T for A in X.arrays]
    lam = cp.Variable(len(y), nonneg=True)
    g = cp.multiply(signs, lam)
    dual = cp.sum(lam + cp.log(1 - lam / c)) - cp.sum_squares(X.concatenated().T @ g) / 4
    cp.Problem(cp.Maximize(dual), [cp.sum(g) == 0]).solve(cp.CLARABEL)
    support, target = lam.value > 1e-5, signs * (1 - 1 / (c - lam.value))
    expected = [K @ g.value + (target - K @ g.value)[support].mean() for K in kernels]
    assert_same_scores(AMVMED(solver=solver).fit(X, y).view_decision_function(X).T, expected)


def test_smvmed_without_agreement_is_a_hard_margin_on_each_softened_kernel(blobs):
    X, y = blobs()
    scores = SMVMED(c=2, agreement=0).fit(X, y).view_decision_function(X)
    for v, A in enumerate(X.arrays):
        svm = SVC(C=1e6, kernel="precomputed", tol=1e-7).fit(A @ A.T + np.eye(len(y)) / 4, y)
        assert_same_scores(scores[:, v], svm.decision_function(A @ A.T))


@pytest.mark.parametrize("widths", [(3, 5), (3, 5, 4)])
def test_smvmed_is_the_limit_of_the_papers_sweeps(blobs, widths):
    X, y = blobs(rows=20, widths=widths)
    c, alpha, signs = 2, 0.5, 2 * y - 1
    target, steps = cp.Parameter(len(y)), []
    for A in X.arrays:
        w = cp.Variable(A.shape[1])
        f = A @ w + cp.Variable()
        loss = cp.sum_squares(cp.pos(target - cp.multiply(signs, f)))
        steps.append((cp.Problem(cp.Minimize(cp.sum_squares(w) + c**2 * loss)), f))
    mu = np.ones((len(widths), len(y)))
    for _ in range(12):
        for v, (problem, f) in enumerate(steps):
            target.value = 1 - alpha + alpha * np.delete(mu, v, axis=0).mean(axis=0)
            problem.solve(cp.CLARABEL)
            mu[v] = np.minimum(target.value, signs * f.value)
    model = SMVMED(c=c, agreement=alpha).fit(X, y)
    assert_same_scores(model.view_decision_function(X).T, [f.value for _, f in steps])


@pytest.mark.parametrize("smoothness", [0, 1e-9])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_lap_mvmed_without_smoothness_is_mvmed(blobs, kernel, smoothness):
    X, y = blobs()
    model = LapMVMED(smoothness=smoothness, kernel=kernel).fit(X[:30], y[:30], X[30:])
    plain = MVMED(kernel=kernel).fit(X[:30], y[:30])
    assert_same_scores(model.view_decision_function(X), plain.view_decision_function(X))


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_lap_mvmed_agrees_in_features_and_through_the_kernel_on_unseen_rows(blobs, store):
    X, y = blobs(rows=60)
    X = Views([store(A) for A in X.arrays])
    primal = LapMVMED(smoothness=0.3).fit(X[:25], y[:25], X[25:45])
    dual = clone(primal).set_params(kernel="poly", degree=1, gamma=1).fit(X[:25], y[:25], X[25:45])
    assert_same_scores(primal.view_decision_function(X[45:]), dual.view_decision_function(X[45:]))


def test_psvm_2v_without_its_privileged_demands_is_svm_2k_without_free_biases(blobs):
    class Unprivileged(PSVM2V):
        def _penalties(self, n_views):
            own = [Penalty(self.c, [Demand(v, 1)]) for v in range(n_views)]
            return own + super()._penalties(n_views)[n_views:]

    X, y = blobs()
    model = Unprivileged(d=0.3, epsilon=0.1, kernel=["linear"] * 2).fit(X[:LABELED], y[:LABELED])
    best, decision = optimum(svm_2k, model, X, y)
    assert model.dual_objective_ == pytest.approx(best, rel=1e-4)
    assert_same_scores(model.decision_function(X), decision)


def test_psvm_2v_on_identical_views_draws_margins_to_one_half(blobs):
    X, y = blobs(widths=(4,))
    A, w = np.column_stack([X.arrays[0], np.ones(len(y))]), cp.Variable(5)
    loss = cp.sum(0.5 + cp.abs(cp.multiply(2 * y - 1, A @ w) - 0.5))
    cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + 2 * loss)).solve(cp.CLARABEL)
    twice = [X.arrays[0]] * 2
    assert_same_scores(PSVM2V(c=2).fit(twice, y).view_decision_function(twice).T, [A @ w.value] * 2)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (AMVMED(view_weights=[0, 0]), "all 0"),
        (AMVMED(view_weights=[1, 1, 1]), "3 values for 2 views"),
        (SMVMED(agreement=1), "below 1"),
        (PSVM2V(ridge=[1]), "1 values for 2 views"),
    ],
)
def test_a_bad_parameter_is_named_before_any_fit(blobs, model, message):
    with pytest.raises(ParameterError, match=message):
        model.check_views(blobs()[0])
