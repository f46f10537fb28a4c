"""The regressors against closed forms, cvxpy and scikit-learn."""

import cvxpy as cp
import numpy as np
import pytest
from scipy import sparse
from sklearn import linear_model, svm
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneGroupOut, PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mvbench
import mvbench_baselines
from mvbench import ParameterError, Views
from mvbench_baselines.supervised.ridge import RELATIVE_RIDGES

SPECS = [spec for spec in mvbench_baselines.mvbench_learners() if spec.task == "regression"]
each_spec = pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.name)
each_form = pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])

ROWS = 40
rng = np.random.default_rng(0)
ALL = rng.normal(size=(ROWS + 15, 60)) + 0.5
Y, NEW_Y = np.split(ALL[:, 0] + np.sin(ALL[:, 4]) + 0.3 * rng.normal(size=len(ALL)) + 7, [ROWS])
A, NEW = ALL[:ROWS, :7], ALL[ROWS:, :7]
WEIGHTS, GROUPS = rng.uniform(0.3, 3, ROWS), np.arange(ROWS) % 9
MEAN = np.average(Y, weights=WEIGHTS)
SPREAD = np.sqrt(np.average((Y - MEAN) ** 2, weights=WEIGHTS))
Z = (Y - MEAN) / SPREAD
PARTS = [slice(3), slice(3, None)]


def views(rows, form=np.asarray, **more):
    return Views([form(rows[:, part]) for part in PARTS], **more)


def make(name, **params):
    return mvbench.make_learner(name, task="regression", **params)


def weighted(name, form=np.asarray, **params):
    """The predictions for the new rows of a fit with weights, on the features as they are."""
    model = make(name, scale="none", **params).fit(views(A, form), Y, sample_weight=WEIGHTS)
    return model.predict(views(NEW, form))


def built(spec):
    if spec.name == "sklearn":  # Round-off decides between a forest's equally good splits.
        return spec.build(estimator="sklearn.linear_model.Lasso", alpha=0.1)
    return spec.build()


@each_spec
def test_the_targets_units_change_no_r2(spec):
    def r2(factor, shift):
        model = built(spec).fit(views(A), factor * Y + shift)
        return model.score(views(NEW), factor * NEW_Y + shift)

    assert r2(1000, -3e5) == pytest.approx(r2(1, 0), abs=1e-4)
    assert spec.control or r2(1, 0) > 0.3


@each_spec
def test_a_constant_target_or_constant_features_give_the_mean(spec):
    assert spec.build().fit(views(A), np.full(ROWS, 3.0)).predict(views(NEW)) == pytest.approx(3)
    flat = built(spec).fit(views(np.full_like(A, 0.1)), Y).predict(views(NEW))
    assert flat == pytest.approx(Y.mean(), abs=0.3 if spec.name == "svm" else 1e-6)


@pytest.mark.parametrize("spec", [s for s in SPECS if s.weights], ids=lambda spec: spec.name)
def test_a_weight_counts_as_copies_of_the_row(spec):
    counts = 1 + np.arange(ROWS) % 3
    copies = built(spec).fit(views(A.repeat(counts, axis=0)), Y.repeat(counts))
    model = built(spec).fit(views(A), Y, sample_weight=counts)
    assert model.predict(views(NEW)) == pytest.approx(copies.predict(views(NEW)), abs=1e-3)


def test_mean_is_the_weighted_mean():
    assert weighted("mean") == pytest.approx(MEAN)


@each_form
@pytest.mark.parametrize("width", [7, 60])
@pytest.mark.parametrize("groups", [np.arange(ROWS), GROUPS], ids=["rows", "groups"])
def test_ridge_takes_the_penalty_that_refits_find_best(form, width, groups):
    rows, new = ALL[:ROWS, :width], ALL[ROWS:, :width]

    def solved(ridge, kept):
        design = np.c_[rows, np.ones(ROWS)][kept]
        left = design.T * WEIGHTS[kept]
        return np.linalg.solve(left @ design + np.diag([ridge] * width + [0]), left @ Y[kept])

    def error(ridge):
        total = 0
        for kept, held in LeaveOneGroupOut().split(rows, groups=groups):
            w = solved(ridge, kept)
            total += WEIGHTS[held] @ (Y[held] - rows[held] @ w[:-1] - w[-1]) ** 2
        return total

    best = min(RELATIVE_RIDGES * np.trace(np.cov(rows.T, aweights=WEIGHTS, ddof=0)), key=error)
    model = make("ridge", scale="none")
    model.fit(views(rows, form), Y, sample_weight=WEIGHTS, groups=groups)
    assert error(model.ridge_) == pytest.approx(error(best), rel=2e-7)
    expected = linear_model.Ridge(model.ridge_).fit(rows, Y, WEIGHTS).predict(new)
    assert model.predict(views(new, form)) == pytest.approx(expected)


@each_form
@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
@pytest.mark.parametrize("cache_size", [0.001, None])
def test_svm_is_that_of_scikit_learn(form, kernel, cache_size):
    same = {"kernel": kernel, "gamma": 0.1, "coef0": 1.0, "degree": 2, "epsilon": 0.2, "tol": 1e-7}
    expected = svm.SVR(C=2, **same).fit(A, Z, WEIGHTS).predict(NEW)
    found = weighted("svm", form, c=2, cache_size=cache_size, **same)
    assert found == pytest.approx(MEAN + SPREAD * expected, abs=1e-4)


@pytest.mark.parametrize("first_absent", [0, ROWS], ids=["in training too", "in new rows"])
@pytest.mark.parametrize("gamma, ridge", [(0.2, 0.5), (0.005, 3e-5)])
def test_mean_kernel_ridge_solves_its_problem_with_absent_views(first_absent, gamma, ridge):
    present = np.ones((len(ALL), 2), bool)
    present[first_absent::5, 0] = present[first_absent + 1 :: 5, 1] = False
    rows, shares = ALL[:, :7], np.array([0.25, 0.75])
    factors, features = present * np.sqrt(shares / (present @ shares)[:, None]), []
    for part, there, factor in zip(PARTS, present.T, factors.T, strict=True):
        values, vectors = np.linalg.eigh(rbf_kernel(rows[:, part], gamma=gamma))
        phi = vectors * np.sqrt(values.clip(0))
        mean = np.average(phi[:ROWS], axis=0, weights=WEIGHTS * there[:ROWS])
        features.append(factor[:, None] * (phi - mean))
    old, new = np.split(np.hstack(features), [ROWS])
    expected = linear_model.Ridge(ridge).fit(old, Y, WEIGHTS).predict(new)
    X = views(rows, present=present)
    model = make("mean-kernel-ridge", scale="none", gamma=gamma, ridge=ridge, view_weights=[1, 3])
    model.fit(X[:ROWS], Y, sample_weight=WEIGHTS)
    assert model.predict(X[ROWS:]) == pytest.approx(expected, abs=1e-5)


def test_an_absent_view_shifts_no_prediction_of_mean_kernel_ridge():
    model = make("mean-kernel-ridge", gamma=0.005, ridge=3e-5).fit(views(A), Y)
    alone = views(A, present=np.tile([True, False], (ROWS, 1)))
    assert model.predict(alone).mean() == pytest.approx(Y.mean(), abs=1e-5)


@each_form
@pytest.mark.parametrize("width, components", [(7, 1), (7, 3), (60, 12)])
def test_multiblock_pls_is_pls_on_block_scaled_views(form, width, components):
    rows = ALL[:, :width] * np.arange(1, width + 1)
    scaled = rows / rows[:ROWS].std(axis=0) / np.sqrt([3] * 3 + [width - 3] * (width - 3))
    expected = PLSRegression(components, scale=False).fit(scaled[:ROWS], Y).predict(scaled[ROWS:])
    X = views(rows, form)
    model = make("multiblock-pls", components=components).fit(X[:ROWS], Y)
    assert model.predict(X[ROWS:]) == pytest.approx(expected)


@pytest.mark.parametrize("columns", [np.arange(7), np.arange(14) % 7, np.arange(60)], ids=len)
def test_multiblock_pls_with_too_many_components_is_least_squares(columns):
    rows = ALL[:, columns]
    expected = linear_model.LinearRegression().fit(rows[:ROWS], Y, WEIGHTS).predict(rows[ROWS:])
    model = make("multiblock-pls", scale="none", components=99)
    model.fit(views(rows[:ROWS]), Y, sample_weight=WEIGHTS)
    assert model.predict(views(rows[ROWS:])) == pytest.approx(expected)


@each_form
def test_cooperative_matches_cvxpy(form):
    shares = WEIGHTS / WEIGHTS.sum()
    centred, w = A - shares @ A, cp.Variable(7)
    first, second = (centred[:, part] @ w[part] for part in PARTS)
    loss = shares @ (cp.square(Z - first - second) + 0.4 * cp.square(first - second)) / 2
    penalty = 0.1 * np.abs((shares * Z) @ centred).max() * cp.norm1(w) + 0.05 * cp.sum_squares(w)
    cp.Problem(cp.Minimize(loss + penalty)).solve(solver="CLARABEL")
    found = weighted("cooperative", form, agreement=0.4, lasso=0.1, ridge=0.1, tol=1e-8)
    assert found == pytest.approx(MEAN + SPREAD * (NEW - shares @ A) @ w.value, abs=1e-4)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_corls_matches_cvxpy(kernel):
    rows, z = ALL[:, :7], (Y - Y.mean()) / Y.std()
    if kernel == "linear":
        features = [np.c_[rows[:, part], np.ones(len(rows))] for part in PARTS]
    else:
        features = [np.linalg.cholesky(rbf_kernel(rows[:, p], gamma=0.3) + 1) for p in PARTS]
    ws = [cp.Variable(P.shape[1]) for P in features]
    f = [P @ w for P, w in zip(features, ws, strict=True)]
    alone = sum(cp.sum_squares(z - each[:ROWS]) for each in f) + 0.5 * sum(map(cp.sum_squares, ws))
    cp.Problem(cp.Minimize(alone + 2 * cp.sum_squares((f[0] - f[1])[ROWS:]))).solve("CLARABEL")
    model = make("corls", scale="none", kernel=kernel, gamma=0.3, ridge=0.5, agreement=2)
    found = model.fit(views(A), Y, unlabeled=views(NEW)).predict(views(NEW))
    assert found == pytest.approx(Y.mean() + Y.std() * (f[0] + f[1]).value[ROWS:] / 2, abs=1e-5)


@pytest.mark.parametrize("params", [{"ridge": 2}, {"estimator": linear_model.Ridge(2)}], ids=str)
def test_best_view_and_the_mean_are_made_of_each_views_ridge(params):
    each = [linear_model.Ridge(2).fit(A[:, p], Y, WEIGHTS).predict(NEW[:, p]) for p in PARTS]
    assert weighted("best-view", view=1, **params) == pytest.approx(each[1])
    assert weighted("late-fusion", **params) == pytest.approx(np.mean(each, axis=0))


def test_late_fusion_leaves_out_absent_views():
    present = np.c_[np.arange(ROWS) % 3 > 0, np.arange(ROWS) % 3 < 2]
    model = make("late-fusion", scale="none", ridge=2).fit(views(A, present=present), Y)
    there = present[:, 0]
    expected = linear_model.Ridge(2).fit(A[there, :3], Y[there]).predict(A[~present[:, 1], :3])
    assert model.predict(views(A, present=present))[~present[:, 1]] == pytest.approx(expected)


def test_late_fusion_stacks_predictions_for_held_out_groups():
    groups, z, member = np.arange(ROWS) % 4, (Y - Y.mean()) / Y.std(), KNeighborsRegressor(3)
    F = np.transpose(
        [cross_val_predict(member, A[:, p], z, cv=PredefinedSplit(groups)) for p in PARTS]
    )
    stacker = linear_model.Ridge(1, fit_intercept=False, positive=True, tol=1e-10).fit(F, z)
    new = np.transpose([member.fit(A[:, p], z).predict(NEW[:, p]) for p in PARTS])
    model = make("late-fusion", scale="none", estimator=member, fusion="stacking", folds=4)
    found = model.fit(views(A), Y, groups=groups).predict(views(NEW))
    assert found == pytest.approx(Y.mean() + Y.std() * stacker.predict(new), abs=1e-5)


@pytest.mark.parametrize(
    "estimator",
    [
        linear_model.PoissonRegressor(),
        make_pipeline(StandardScaler(), linear_model.TweedieRegressor(power=1.5)),
    ],
    ids=["alone", "in a pipeline"],
)
def test_an_estimator_of_counts_gets_the_counts(estimator):
    counts = np.random.default_rng(0).poisson(np.exp(A[:, 0]))
    found = make("sklearn", estimator=estimator).fit(views(A), counts).predict(views(NEW))
    best = make("best-view", scale="none", estimator=estimator).fit(views(A), counts)
    assert counts.min() == 0 and found == pytest.approx(estimator.fit(A, counts).predict(NEW))
    assert best.predict(views(NEW)) == pytest.approx(
        estimator.fit(A[:, :3], counts).predict(NEW[:, :3])
    )


def test_round_off_makes_no_count_of_zero_negative():
    # For a few of these, standardising and then undoing it gives a little less than zero.
    for counts in np.random.default_rng(0).poisson(1.7, size=(60, ROWS)):
        model = make("sklearn", estimator=linear_model.PoissonRegressor(alpha=1e9))
        assert model.fit(views(A), counts).predict(views(NEW)) == pytest.approx(counts.mean(), 1e-3)


def test_any_other_estimator_gets_the_standardised_target():
    expected = linear_model.Lasso(0.1).fit(A, Z, WEIGHTS).predict(NEW)
    found = weighted("sklearn", estimator="sklearn.linear_model.Lasso", alpha=0.1)
    assert found == pytest.approx(MEAN + SPREAD * expected)


@pytest.mark.parametrize("name", ["sklearn", "late-fusion"])
def test_a_classifier_is_refused(name):
    with pytest.raises(ParameterError, match="SVC is not a regressor"):
        make(name, estimator="sklearn.svm.SVC").fit(views(A), Y)


def test_a_ridge_that_is_lost_in_round_off_is_refused():
    with pytest.raises(mvbench.InputError, match="round-off"):
        make("mean-kernel-ridge", kernel="linear", ridge=1e-30).fit(views(A), Y)
