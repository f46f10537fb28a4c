import pickle

import cvxpy as cp
import numpy as np
import pytest
from scipy import linalg, sparse
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from mvbench import InputError, ParameterError, Views
from mvbench.learning import Gram
from mvbench_baselines import supervised as s

each_spec = pytest.mark.parametrize("spec", s.SPECS, ids=lambda spec: spec.name)
SMALL = {"sklearn": {"n_estimators": 4, "random_state": 0}, "late-fusion": {"fusion": "stacking"}}


def data(classes=2, widths=(3, 4), n=30, shift=0.7):
    rng = np.random.default_rng(0)
    y = np.arange(n)[::-1] % classes
    return [rng.normal(size=(n, d)) + shift * rng.normal(size=(classes, d))[y] for d in widths], y


def unit(A):
    return A / np.sqrt((A**2).sum(axis=1).mean())


def primal_scores(A, y, loss):
    w, b = cp.Variable(A.shape[1]), cp.Variable()
    cost = cp.sum_squares(w) / 2 + cp.sum(loss(cp.multiply(2 * y - 1, A @ w + b)))
    cp.Problem(cp.Minimize(cost)).solve(solver="CLARABEL")
    return A @ w.value + b.value


@pytest.mark.parametrize("widths", [(3, 4), (40, 5)])
def test_svms_and_logistic_match_their_primals(widths):
    X, y = data(widths=widths)
    mixed = np.hstack([np.sqrt(0.25) * unit(X[0]), np.sqrt(0.75) * unit(X[1])])
    for model, A, loss in [
        (s.SVM(c=2), np.hstack(X), lambda m: 2 * cp.pos(1 - m)),
        (s.MeanKernelSVM(c=2, view_weights=[1, 3]), mixed, lambda m: 2 * cp.pos(1 - m)),
        (s.Logistic(c=2), np.hstack(X), lambda m: 2 * cp.logistic(-m)),
    ]:
        expected = primal_scores(A, y, loss)
        assert model.fit(X, y).decision_function(X) == pytest.approx(expected, abs=5e-3)


def test_svm_without_a_gram_matrix_matches_svc():
    X, y = data()
    expected = SVC(tol=1e-6).fit(np.hstack(X), y).decision_function(np.hstack(X))
    model = s.SVM(kernel="rbf", cache_size=0.001).fit(X, y)
    assert model.decision_function(X) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("pivots", [0, 50])
@pytest.mark.parametrize("ridge", [0.01, 0.5])
def test_easymkl_matches_its_primal(ridge, pivots, monkeypatch):
    monkeypatch.setattr(s.hulls, "_MOST_PIVOTS", pivots)
    X, y = data()
    signs = 2 * y - 1

    def primal(A):
        w, r = cp.Variable(A.shape[1]), cp.Variable(2)
        short = cp.pos(r[y] - cp.multiply(signs, A @ w))
        gain = 2 * cp.sum(r) - cp.sum_squares(w) / (1 - ridge) - cp.sum_squares(short) / ridge
        cp.Problem(cp.Maximize(gain)).solve(solver="CLARABEL")
        return w.value, short.value / ridge

    w, _ = primal(np.hstack(list(map(unit, X))))
    eta = np.array([w[:3] @ w[:3], w[3:] @ w[3:]]) / (w @ w)
    A = np.hstack([np.sqrt(e) * unit(view) for e, view in zip(eta, X, strict=True)])
    w, p = primal(A)
    low, high = (p[y == k] @ A[y == k] @ w for k in (0, 1))
    model = s.EasyMKL(ridge=ridge).fit(X, y)
    assert model.view_weights_[0] == pytest.approx(eta, abs=1e-4)
    expected = (2 * A @ w - low - high) / (high - low)
    assert model.decision_function(X) == pytest.approx(expected, rel=1e-2, abs=1e-2)


def test_easymkl_at_ridge_one_weighs_views_by_the_distance_between_class_means():
    X, y = data()
    gaps = np.array([np.sum((A[y == 0].mean(0) - A[y == 1].mean(0)) ** 2) for A in map(unit, X)])
    assert s.EasyMKL(ridge=1).fit(X, y).view_weights_[0] == pytest.approx(gaps / gaps.sum())
    assert s.hulls.nearest_points(Gram(X[0] @ X[0].T), 2.0 * y - 1, 1) == pytest.approx(1 / 15)


def test_easymkl_at_ridge_zero_is_the_hard_margin_svm():
    X, y = data(shift=3)
    model = s.EasyMKL(ridge=0).fit(X, y)
    K = sum(e * unit(A) @ unit(A).T for e, A in zip(model.view_weights_[0], X, strict=True))
    expected = SVC(kernel="precomputed", C=1e6, tol=1e-8).fit(K, y).decision_function(K)
    assert model.decision_function(X) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("widths", [(3, 4, 2), (50, 4, 35)])
def test_cca_matches_the_generalised_eigenproblem(widths, store):
    X, y = data(widths=widths)
    blocks = [np.cov(A.T, bias=True) for A in X]
    B = linalg.block_diag(*(C + 0.05 * np.trace(C) * np.eye(len(C)) for C in blocks))
    values, vectors = linalg.eigh(np.cov(np.hstack(X).T, bias=True), B)
    model = s.CCA(components=3, ridge=0.05).fit([store(A + 1) for A in X], y)
    assert model.eigenvalues_ == pytest.approx(values[:-4:-1])
    assert abs(np.vstack(model.weights_)) == pytest.approx(abs(vectors[:, :-4:-1]), abs=1e-7)


def test_fusion_and_best_view_use_each_views_own_classifier():
    X, y = data(3, (3, 4, 40))
    each = np.array([LogisticRegression(tol=1e-8).fit(A, y).predict_proba(A) for A in X])
    assert s.LateFusion(c=1).fit(X, y).predict_proba(X) == pytest.approx(each.mean(0), abs=2e-3)
    best = s.BestView(c=1).fit(X, y).set_params(view="view2")
    assert best.predict_proba(X) == pytest.approx(each[2], abs=2e-3)
    votes = np.eye(3)[each.argmax(2)].sum(0)
    chosen = s.LateFusion(c=1, fusion="vote").fit(X, y).predict(X)
    assert (votes[np.arange(30), chosen] == votes.max(1)).all()


def test_stacking_distrusts_a_view_that_only_memorises():
    X, y = data(widths=(2, 2), n=400, shift=2)
    X[1] = np.random.default_rng(1).normal(size=(400, 2))
    model = s.LateFusion(fusion="stacking", estimator="sklearn.neighbors.KNeighborsClassifier")
    weights = model.set_params(estimator__n_neighbors=1).fit(X, y).stacker_.weights
    assert abs(weights[2:]).max() < abs(weights[:2]).max() / 3


@each_spec
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("keep", [1, 0], ids=["awkward", "empty"])
def test_answers_agree_and_ignore_spelling(spec, classes, keep):
    X, y = data(classes)
    X = [keep * X[0], np.zeros((30, 40)), np.column_stack([keep * X[1], np.full(30, 0.1)])]
    X[0][1], X[2][1] = X[0][0], X[2][0]
    if classes > 2:
        y[5] = classes
    names = np.array(list("zyxwv"))
    model = spec.make(**SMALL.get(spec.name, {}))
    predicted = clone(model).fit(X, y).predict(X)
    model = pickle.loads(pickle.dumps(model.fit(X, names[y])))
    if spec.name != "sklearn":  # It breaks ties as its estimator does, by the labels' order.
        assert (model.predict(X) == names[predicted]).all()
    for method in ("decision_function", "predict_proba"):
        if hasattr(model, method):
            scores = getattr(model, method)(X)
            if method == "predict_proba":  # Equal probabilities stay equal.
                scores = scores + 1e-9 * (model.predict(X)[:, None] == model.classes_)
            top = (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)
            assert (model.classes_[top] == model.predict(X)).all()


@pytest.mark.parametrize(
    "spec", [e for e in s.SPECS if e.grid and e.name != "naive-bayes"], ids=lambda e: e.name
)
def test_a_grid_on_sparse_views_equals_single_fits_on_dense_ones(spec):
    X, y = data(3, (4, 40))
    X[1][X[1] < 0.8] = 0
    name = "ridge" if spec.name in ("easymkl", "mvda") else "c"
    grid = [{name: v, "scale": k} for v in (0.2, 0.9) for k in ("columns", "rows", "views")]
    stored, model = list(map(sparse.csr_array, X)), spec.make(**SMALL.get(spec.name, {}))
    for point, fitted in zip(grid, model.fit_grid(stored, y, grid), strict=True):
        expected = clone(model).set_params(**point).fit(X, y).decision_function(X)
        assert fitted.decision_function(stored) == pytest.approx(expected, abs=5e-3)


def test_a_cubic_kernel_on_large_values_ends_with_a_warning():
    X, y = data(shift=0, widths=(2, 1), n=60)
    with pytest.warns(ConvergenceWarning):
        s.SVM(kernel="poly").fit([A + 1e4 for A in X], y)


@pytest.mark.parametrize(
    ("params", "blamed"),
    [
        ({"estimator": "sklearn.svm.SVCC"}, "estimator"),
        ({"estimator": "sklearn.svm.SVR"}, "estimator"),
        ({"n_estimator": 3}, "n_estimator"),
        ({"n_estimators": -3}, "n_estimators"),
        (
            {
                "estimator": "sklearn.multiclass.OneVsOneClassifier",
            },
            "estimator",
        ),
    ],
)
def test_sklearn_mistakes_show_before_fitting(params, blamed):
    with pytest.raises(ParameterError) as caught:
        s.SklearnClassifier(**params).check_views(Views(data()[0]))
    assert caught.value.name == blamed


def test_sklearn_tunes_and_checks_nested_parameters():
    X, y = data()
    inner = {"estimator": {"use": "sklearn.svm.SVC"}}
    model = s.SklearnClassifier({"use": "sklearn.multiclass.OneVsRestClassifier", "params": inner})
    search = GridSearchCV(model, {"estimator__C": [2, 3]}, cv=2).fit(Views(X), y)
    assert search.best_params_["estimator__C"] == search.best_estimator_.estimator_.estimator.C
    assert not hasattr(model, "predict_proba")
    with pytest.raises(ParameterError, match="'C' parameter"):
        model.set_params(estimator__C=-1).check_views(Views(X))


def test_sklearn_gives_each_estimator_what_it_takes():
    X, y = data()
    stored = list(map(sparse.csr_array, X))
    bayes = s.SklearnClassifier("sklearn.naive_bayes.GaussianNB", priors=[1 - 1e-30, 1e-30])
    assert (bayes.fit(stored, y).predict(stored) == 0).all()
    X[0][3, 1] = np.nan
    with pytest.raises(InputError, match="row 3"):
        bayes.fit(X, y)
    forest = s.SklearnClassifier(n_estimators=3, random_state=5).fit(X, y)
    plain = RandomForestClassifier(3, random_state=5).fit(np.hstack(X), 1 - y)
    assert forest.predict_proba(X) == pytest.approx(plain.predict_proba(np.hstack(X))[:, ::-1])
    assert not hasattr(forest, "decision_function")
