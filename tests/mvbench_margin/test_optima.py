"""The solvers reach the optima that independent statements of the problems give."""

from itertools import combinations

import cvxpy as cp
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

import mvbench
from mvbench_margin import AMVMED, MED, MVMED, PSVM2V, SMVMED, SVM2K, LapMVMED
from mvbench_margin.solvers import Demand, Grams, LinearGram, Loss, Penalty
from mvbench_margin.solvers.certificate import certify
from mvbench_margin.solvers.problem import Candidate

SOLVERS = ["auto", "smo", "interior-point", "cvxopt", "cvxpy"]
pytestmark = pytest.mark.filterwarnings("error", "ignore:.*optimum is the zero function")


def primal(model, X, y, weights, biases):
    """The paper's primal for linear views, as a cvxpy expression."""
    f = [A @ w + b for A, w, b in zip(X.arrays, weights, biases, strict=True)]
    margins = cp.vstack([cp.multiply(2 * y - 1, scores) for scores in f])
    norms = sum(cp.sum_squares(w) for w in weights) / 2
    if isinstance(model, SVM2K):
        apart = sum(cp.sum(cp.pos(cp.abs(p - q) - model.epsilon)) for p, q in combinations(f, 2))
        return norms + model.c * cp.sum(cp.pos(1 - margins)) + model.d * apart, []
    least = cp.maximum(1, model.c * (1 - cp.min(margins, axis=0)))
    u = cp.Variable(len(y)) if margins.variables() else least
    return norms + cp.sum(u - 1 - cp.log(u)), [u >= least]


def optimum(model, X, y):
    weights, biases = [cp.Variable(w) for w in X.widths], [cp.Variable() for _ in X.widths]
    objective, constraints = primal(model, X, y, weights, biases)
    return cp.Problem(cp.Minimize(objective), constraints).solve(cp.CLARABEL)


def fitted_primal(model, X, y):
    weights = [function.weights[:, 0] for function in model.functions_]
    return primal(model, X, y, weights, [f.bias[0] for f in model.functions_])[0].value


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(
    ("model", "views", "linear", "rbf"),
    [
        (MED(c=8), 1, 123.38340, 55.96328),
        (MVMED(c=8), 2, 279.84190, 101.74010),
        (SVM2K(c=1, d=0.5, epsilon=0.1), 2, 113.06369, 70.21954),
    ],
)
def test_reference_optima_on_ionosphere(solver, model, views, linear, rbf):
    """The values come from solving primal and dual separately with Clarabel."""
    data = mvbench.load_dataset("ionosphere")
    features = data.views.concatenated()[:100]
    X = [features[:, :17], features[:, 17:]][:views]
    for kernel, expected in [("linear", linear), ("rbf", rbf)]:
        model = clone(model).set_params(solver=solver, kernel=kernel, gamma=0.1)
        model.fit(X, data.labels[:100])
        assert model.dual_objective_ == pytest.approx(expected, rel=1e-4)
        assert model.duality_gap_ <= 1e-4


@pytest.mark.parametrize("solver", ["smo", "interior-point"])
@pytest.mark.parametrize("widths", [(4,), (3, 50), (2, 3, 4, 5)])
@pytest.mark.parametrize("model", [MVMED(c=4), SVM2K(c=0.7, d=0.4), SVM2K(d=3, epsilon=0)])
def test_any_number_of_views_matches_the_primal_in_cvxpy(blobs, model, widths, solver):
    X, y = blobs(rows=30, widths=widths)
    model = clone(model).set_params(solver=solver).fit(X, y)
    best = optimum(model, X, y)
    assert model.dual_objective_ == pytest.approx(best, rel=1e-4)
    assert fitted_primal(model, X, y) == pytest.approx(best, rel=1e-4)


@pytest.mark.parametrize("seed", range(12))
def test_back_ends_agree_in_objective_and_decision_values(blobs, seed):
    rng = np.random.default_rng(seed)
    X, y = blobs(seed, rows=50, widths=rng.integers(2, 40, size=rng.integers(2, 4)))
    c, d = 2.0 ** rng.integers(-5, 4, size=2)
    model = SVM2K(c=c, d=d) if seed % 2 else MVMED(c=1 + c)
    model.set_params(kernel=["linear", "rbf", "poly"][seed % 3])
    ours, *others = [clone(model).set_params(solver=s).fit(X[:30], y[:30]) for s in SOLVERS]
    for other in others:
        assert other.dual_objective_ == pytest.approx(ours.dual_objective_, rel=1e-4)
        np.testing.assert_allclose(
            other.view_decision_function(X), ours.view_decision_function(X), atol=0.01
        )


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_bias_that_is_not_unique_is_the_middle_of_its_interval(solver):
    # Every multiplier is at c, so w = c sum y x = 0.08, and any b in [-1, 0.6] is optimal.
    x = np.array([[0.0], [0.0], [3.0], [5.0]])
    model = SVM2K(c=0.01, d=0, solver=solver).fit([x, x], [0, 0, 1, 1])
    np.testing.assert_allclose(model.decision_function([x, x]), 0.08 * x[:, 0] - 0.2, atol=1e-3)


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_svm_2k_without_disagreement_is_libsvm_on_each_view(blobs, kernel):
    X, y = blobs()
    scores = SVM2K(c=2, d=0, kernel=kernel).fit(X, y).view_decision_function(X)
    for v, A in enumerate(X.arrays):
        expected = SVC(C=2, kernel=kernel, tol=1e-7).fit(A, y).decision_function(A)
        np.testing.assert_allclose(scores[:, v], expected, atol=0.01)


@pytest.mark.parametrize("model", [MVMED(), SVM2K()])
def test_the_gap_of_an_unfinished_fit_is_that_of_the_returned_model(blobs, monkeypatch, model):
    monkeypatch.setattr("mvbench_margin.solvers.dispatch._MAX_SMO_STEPS_PER_VARIABLE", 1)
    X, y = blobs()
    with pytest.warns(ConvergenceWarning, match="duality gap"):
        model = clone(model).set_params(solver="smo", c=30).fit(X, y)
    value = fitted_primal(model, X, y)
    assert model.duality_gap_ == pytest.approx((value - model.dual_objective_) / value)
    assert model.dual_objective_ < optimum(model, X, y) < value


def test_an_unbalanced_dual_point_is_mended_before_it_counts_as_a_bound():
    # With no features and labels + + -, the optimum is 2 at b = 1. The point offered claims 3.
    y, loss = np.array([1.0, 1.0, -1.0]), Loss.of([Penalty(1.0, [Demand(0, at_least=1)])], 1)
    loss = loss.for_rows(np.ones(3))
    offered = Candidate(np.array([np.zeros(3), np.ones(3)]), np.array([1.0, 0.0]))
    solution = certify(Grams([LinearGram(np.zeros((3, 1)))]), y, loss, offered, 1e-4)
    assert solution.coefficients.sum() == pytest.approx(0)
    assert solution.dual_objective == pytest.approx(2)


@pytest.mark.parametrize(("scale", "c"), [(1e-3, 8), (1e3, 8), (1, 2**15)])
@pytest.mark.parametrize("widths", [(2, 3), (60, 3)])
def test_bad_scales_converge(blobs, scale, c, widths):
    X, y = blobs(widths=widths)
    for learner in (MVMED, SVM2K, AMVMED, SMVMED, LapMVMED, PSVM2V):
        assert learner(c=c).fit([A * scale for A in X.arrays], y).duality_gap_ <= 1e-4


def test_tall_linear_data_never_forms_a_gram_matrix(blobs, monkeypatch):
    monkeypatch.setattr(LinearGram, "matrix", property(lambda _: pytest.fail("formed K")))
    X, y = blobs(rows=5000)
    assert all(m.duality_gap_ <= 1e-4 for m in MVMED().fit_grid(X, y, [{"c": 2}, {"c": 8}]))


@pytest.mark.parametrize("model", [MVMED(c=128), PSVM2V(c=10, d=0.1)])
def test_six_unscaled_views_converge(model):
    """Columns reach 1e4, where w = Z g loses digits and Mehrotra's corrector can jam."""
    data = mvbench.load_dataset("mfeat")
    rows = np.random.default_rng(0).permutation(2000)[:267]
    y = data.labels[rows] == np.unique(data.labels)[0]
    assert clone(model).fit(data.views[rows], y).duality_gap_ <= 1e-4
