import itertools
import tracemalloc

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, special
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import Lasso as SklearnLasso
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import scale
from sklearn.utils.extmath import randomized_svd

from mvbench import Views
from mvbench_baselines.omics import DIABLO, Cooperative, StaPLR, descent
from mvbench_baselines.omics.deflation import Deflated, leading_direction
from mvbench_baselines.omics.diablo import component, sparsified
from mvbench_baselines.omics.lasso import Lasso
from mvbench_baselines.omics.ridge_paths import ridge_path
from mvbench_baselines.omics.staplr import view_model

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")


def data(widths=(4, 6, 3), classes=2, rows=60):
    rng = np.random.default_rng(0)
    y = np.arange(rows) % classes
    shared = rng.normal(size=(rows, 1))
    return [
        rng.normal(size=(rows, w)) + rng.normal(size=(classes, w))[y] / 2 + shared + 1
        for w in widths
    ], y


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array])
@pytest.mark.parametrize("loss", ["logistic", "squared"])
@pytest.mark.parametrize(("agreement", "ridge"), [(0, 0), (0.5, 0), (2, 0.05)])
def test_cooperative_matches_cvxpy(agreement, ridge, loss, storage):
    X, y = data((4, 80, 3), classes=3)
    weights = 1 + np.arange(60) % 4
    model = Cooperative(
        agreement=agreement, ridge=ridge, lasso=0.05, loss=loss, scale="none", tol=1e-7
    )
    model.fit(list(map(storage, X)), y, sample_weight=weights)
    shares, target = weights / weights.sum(), 1.0 * (y == 1)
    w, b = [cp.Variable(A.shape[1]) for A in X], cp.Variable()
    f = [(A - shares @ A) @ each for A, each in zip(X, w, strict=True)]
    s = b + sum(f)
    paid = cp.logistic(s) - cp.multiply(target, s) if loss == "logistic" else (s - target) ** 2 / 2
    paid += sum(agreement / 2 * (u - v) ** 2 for u, v in itertools.combinations(f, 2))
    norms = model.lambdas_[1] * cp.norm1(cp.hstack(w)) + ridge / 2 * cp.sum_squares(cp.hstack(w))
    cp.Problem(cp.Minimize(shares @ paid + norms)).solve("CLARABEL")
    assert model.coef_[1] == pytest.approx(cp.hstack(w).value, abs=1e-3)
    assert np.hstack(X) @ model.coef_[1] + model.intercept_[1] == pytest.approx(s.value, abs=2e-3)


def test_a_sweep_over_sparse_columns_is_that_over_the_hessian():
    rng, at = np.random.default_rng(0), np.arange(1, 30)
    X = sparse.random_array((40, 30), density=0.2, format="csc", rng=rng)
    problem = Lasso(X, np.arange(30) // 10, np.arange(40) % 2, rng.dirichlet(np.ones(40)))
    quadratic = X[:, at], at, rng.uniform(size=40) / 100, 0.4, 0.01
    start = rng.normal(size=(2, 29)) / 20
    found, expected = start.copy(), start.copy()
    worst = descent.sparse_sweep(*problem._scatters(*quadratic), 0.01, *found, 0.03, False)
    H = problem._hessian(*quadratic)
    assert worst == pytest.approx(descent.dense_sweep(H, *expected, 0.03, False))
    assert found == pytest.approx(expected)
    assert 0 < np.count_nonzero(found[0]) < 29


def test_without_agreement_cooperative_is_the_lasso_on_the_concatenation():
    X, y = data()
    model = Cooperative(lasso=0.1, loss="squared", tol=1e-8).fit(X, y)
    expected = SklearnLasso(model.lambdas_[0], tol=1e-12).fit(scale(np.hstack(X)), y)
    assert model.coef_[0] == pytest.approx(expected.coef_, abs=1e-6)
    assert not Cooperative(lasso=1).fit(X, y).coef_.any()
    assert Cooperative(lasso=0.99).fit(X, y).coef_.any()


def test_at_an_agreement_of_one_each_view_gets_its_own_fit_divided_by_the_views():
    X, y = data()
    model = Cooperative(agreement=1, lasso=0, loss="squared", scale="none", tol=1e-9).fit(X, y)
    expected = np.concatenate([LinearRegression().fit(A, y).coef_ for A in X]) / 3
    assert model.coef_[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("model", [Cooperative(lasso=0.7), DIABLO(keep=1, components=1)])
def test_chosen_features_are_named(model):
    rng, y = np.random.default_rng(0), np.arange(80) % 2
    genes = pd.DataFrame(rng.normal(size=(80, 3)), columns=["a", "b", "c"])
    genes["b"] += 3 * y
    found = model.fit(Views({"genes": genes}), y).diagnostics_
    assert list(found["chosen_features"]) == ["genes: b | class 1"]
    assert found["features_per_view"] == [1]


@pytest.mark.parametrize("classes", ["zb", "mza"])
@pytest.mark.parametrize(
    "model", [Cooperative(lasso=0.3, scale="none"), DIABLO(keep=[2, 250], scale="none")]
)
def test_chosen_features_are_the_slopes_of_each_classs_score(model, classes):
    X, codes = data((4, 300), classes=len(classes))
    model.fit(Views(X, ["a", "b"]), np.array(list(classes))[codes])
    steps = np.vstack([np.zeros(304), np.eye(304)])
    scores = model.decision_function([steps[:, :4], steps[:, 4:]]).reshape(305, -1)
    features = [f"a: {at}" for at in range(4)] + [f"b: {at}" for at in range(300)]
    labels = ["z"] if len(classes) == 2 else sorted(classes)
    expected = {
        f"{feature} | class {label}": slope
        for feature, slopes in zip(features, scores[1:] - scores[0], strict=True)
        for label, slope in zip(labels, slopes, strict=True)
        if abs(slope) > 1e-12
    }
    assert model.diagnostics_["chosen_features"] == pytest.approx(expected)
    assert min(expected.values()) < 0


def test_the_ridge_regressions_of_staplr_match_cvxpy():
    [A], y = data((5,))
    masks = np.column_stack([np.arange(60) % 3 != 0, np.arange(60) > 9])
    for ridge, (W, _) in zip((10, 0.1), ridge_path(A, y, masks, (10, 0.1)), strict=True):
        for mask, found in zip(masks.T, W.T, strict=True):
            w = cp.Variable(6)
            s = np.c_[A, np.ones(60)][mask] @ w
            paid = cp.sum(cp.logistic(s)) - y[mask] @ s + ridge / 2 * cp.sum_squares(w[:5])
            cp.Problem(cp.Minimize(paid)).solve("CLARABEL")
            assert found == pytest.approx(w.value, abs=2e-3)


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_the_ridge_regressions_of_staplr_take_any_unit(unit):
    [A], y = data((5,))
    [(_, expected)] = ridge_path(A, y, np.ones((60, 1)), [0.1])
    [(_, found)] = ridge_path(A * unit, y, np.ones((60, 1)), [0.1 * unit**2])
    assert found == pytest.approx(expected, abs=1e-5)


def test_the_non_negative_lasso_of_staplr_matches_cvxpy():
    [Z], y = data((8,))
    w, b = Lasso(Z, np.zeros(8, int), y, np.full(60, 1 / 60), positive=True).solve(0.01)
    v, c = cp.Variable(8, nonneg=True), cp.Variable()
    s = Z @ v + c
    cp.Problem(cp.Minimize((cp.sum(cp.logistic(s)) - y @ s) / 60 + 0.01 * cp.sum(v))).solve(
        "CLARABEL"
    )
    assert [*w, b] == pytest.approx([*v.value, float(c.value)], abs=1e-3)
    assert 0 < np.count_nonzero(w) < 8


def test_out_of_fold_probabilities_are_those_of_plain_nested_cross_validation():
    [A], y = data((10,), rows=80)
    A, fold_of = A - A.mean(axis=0), np.arange(80) // 2 % 4

    def fitted(rows, ridge):
        return LogisticRegression(C=1 / ridge, tol=1e-9, solver="newton-cholesky").fit(
            A[rows], y[rows]
        )

    def tuned(rows):
        def deviance(ridge):
            folds = (fold_of == k for k in np.unique(fold_of[rows]))
            return sum(log_loss(y[f], fitted(rows & ~f, ridge).predict_proba(A[f])) for f in folds)

        return fitted(rows, min(np.logspace(2, -4, 7) * A.var(axis=0).sum(), key=deviance))

    w, z = view_model(A, 1.0 * y, fold_of, 4)
    for held in fold_of == np.arange(4)[:, None]:
        assert z[held] == pytest.approx(tuned(~held).predict_proba(A[held])[:, 1], abs=1e-3)
    expected = tuned(fold_of >= 0).predict_proba(A)[:, 1]
    assert special.expit(A @ w[:-1] + w[-1]) == pytest.approx(expected, abs=1e-3)


def test_staplr_has_no_negative_weight_and_a_view_of_weight_zero_has_no_effect():
    rng = np.random.default_rng(1)
    X, y = data((8,), rows=120)
    X += list(rng.normal(size=(4, 120, 5)))
    model = StaPLR().fit(X, y)
    [weights] = model.view_weights_
    assert weights.min() == 0
    assert weights.argmax() == 0
    altered = [A if weight else 9 - A for A, weight in zip(X, weights, strict=True)]
    assert np.array_equal(model.predict_proba(altered), model.predict_proba(X))


@pytest.mark.parametrize("components", [1, 2, 4])
def test_diablo_on_one_dense_view_is_partial_least_squares(components):
    [A], y = data((7,), classes=4, rows=70)
    peer = PLSRegression(components, tol=1e-14, max_iter=9999).fit(A, np.eye(4)[y])
    model = DIABLO(components=components, tol=1e-16, max_cycles=9999).fit(A, y)
    assert model.decision_function(A + 0.3) == pytest.approx(peer.predict(A + 0.3), abs=1e-5)


def test_a_component_of_diablo_has_the_largest_sum_of_covariances():
    from scipy import optimize

    X, y = data((2, 3), classes=3)
    blocks = [scale(A) for A in (*X, np.eye(3)[y])]
    design = np.array([[0, 0.4, 1], [0.4, 0, 1], [1, 1, 0]])

    def total(a):
        t = np.array([A @ w / np.linalg.norm(w) for A, w in zip(blocks, a, strict=True)])
        return (design * (t @ t.T)).sum()

    starts = np.random.default_rng(0).normal(size=(5, 8))
    best = max(-optimize.minimize(lambda a: -total(np.split(a, [2, 5])), s).fun for s in starts)
    found = component(blocks, list(map(leading_direction, blocks)), design, [None] * 3, 1e-14, 1000)
    assert total(found) == pytest.approx(best)


@pytest.mark.parametrize("shape", [(40, 25), (25, 40), (6, 3)])
def test_a_deflated_matrix_has_the_leading_direction_of_the_dense_one(shape):
    rng = np.random.default_rng(0)
    rows = sparse.csr_array(rng.normal(size=shape) * (rng.random(shape) < 0.5))
    U, V = rng.normal(size=(shape[0], 2)), rng.normal(size=(shape[1], 2))
    deflated = Deflated(rows, U[:, :1], V[:, :1]).less(U[:, 1], V[:, 1])
    _, _, [expected] = randomized_svd(rows.toarray() - U @ V.T, 1, random_state=0)
    assert leading_direction(deflated) == pytest.approx(expected)


def test_diablo_keeps_sparse_views_sparse():
    """As a dense matrix the view would take 96 MB."""
    rng, y = np.random.default_rng(0), np.arange(2000) % 2
    words = rng.integers(3000, size=2000) + 3000 * y
    A = sparse.csr_array((np.ones(2000), (np.arange(2000), words)), shape=(2000, 6000))
    tracemalloc.start()
    model = DIABLO(scale="none").fit([A], y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20e6
    assert model.score([A], y) > 0.99


def test_sparsifying_shrinks_by_the_largest_entry_left_out():
    assert sparsified(np.array([1.0, -6, 2, 5]), 2) == pytest.approx([0, -0.8, 0, 0.6])
    assert sparsified(np.array([3.0, 3, 3]), 1).tolist() == [1, 0, 0]


def test_in_diablo_a_view_has_no_more_components_than_its_rank_and_no_say_when_absent():
    X, y = data((2, 9), classes=6)
    model = DIABLO().fit(X, y)
    assert [A.shape for A in model.loadings_] == [(2, 2), (9, 5)]
    alone = LinearRegression().fit(X[0], np.eye(6)[y]).predict(X[0])
    assert model.decision_function(Views(X, present=[[1, 0]] * 60)) == pytest.approx(alone)
