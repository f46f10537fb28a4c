"""The margin learners behave as scikit-learn classifiers, also on awkward input."""

import pickle
import subprocess
import sys

import cvxopt.solvers
import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, ParameterGrid

from mvbench import InputError, ParameterError, Views
from mvbench_margin import AMVMED, MED, MVMED, PSVM2V, SMVMED, SVM2K, LapMVMED, mvbench_learners

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*optimum is the zero function")


@pytest.fixture(params=[MED, MVMED, SVM2K, AMVMED, SMVMED, LapMVMED, PSVM2V])
def learner(request):
    return request.param


@pytest.mark.parametrize("spelling", [(-1, 1), (1, 2), ("nonad", "ad")])
def test_the_spelling_of_labels_changes_nothing(blobs, learner, spelling):
    X, y = blobs()
    names = np.array(spelling)
    expected = names[learner().fit(X, y).predict(X)]
    np.testing.assert_array_equal(learner().fit(X, names[y]).predict(X), expected)


def test_bytes_do_not_wrap_around(learner):
    rng = np.random.default_rng(0)
    X, y = list(rng.integers(256, size=(2, 20, 30), dtype=np.uint8)), np.arange(20) % 2
    floats = [A.astype(float) for A in X]
    np.testing.assert_array_equal(
        learner().fit(X, y).decision_function(X), learner().fit(floats, y).decision_function(floats)
    )


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_sparse_views_give_the_dense_result(blobs, learner, kernel):
    X, y = blobs(widths=(3, 60))
    thin = [sparse.csr_array(A) for A in X.arrays]
    np.testing.assert_allclose(
        learner(kernel=kernel).fit(thin, y).decision_function(thin),
        learner(kernel=kernel).fit(X, y).decision_function(X),
        atol=0.01,
    )


def test_grid_search_splits_rows_and_its_model_pickles(blobs, learner):
    X, y = blobs(rows=60, widths=(10, 10))
    search = GridSearchCV(learner(), {"c": [2, 8]}, cv=3).fit(X, y)
    assert search.best_score_ > 0.7
    restored = pickle.loads(pickle.dumps(search.best_estimator_))
    np.testing.assert_array_equal(restored.decision_function(X), search.decision_function(X))


@pytest.mark.parametrize("solver", ["auto", "smo", "interior-point", "cvxopt", "cvxpy"])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_duplicates_a_constant_column_and_an_empty_view_converge(blobs, learner, kernel, solver):
    X, y = blobs(rows=20, widths=(3,))
    A = np.column_stack([X.arrays[0], np.ones(20)])[[*range(20), 0, 1]]
    model = learner(kernel=kernel, solver=solver).fit([A, np.zeros((22, 2))], [*y, y[0], 1 - y[1]])
    assert model.duality_gap_ <= 1e-4


@pytest.mark.parametrize("solver", ["auto", "smo", "cvxopt", "cvxpy"])
def test_a_cubic_kernel_on_huge_values_ends_with_a_warning(blobs, learner, solver):
    X, y = blobs(widths=(1, 1))
    X = [1e4 * (1 + A) for A in X.arrays]
    with pytest.warns(ConvergenceWarning, match="Scale the features"):
        model = learner(kernel="poly", gamma=1, solver=solver).fit(X, y)
    assert np.isfinite(model.decision_function(X)).all()


@pytest.mark.parametrize("kernel", ["linear", "poly"])
def test_an_overflowing_kernel_is_an_error(blobs, learner, kernel):
    X, y = blobs()
    with pytest.raises(InputError, match="overflows"):
        learner(kernel=kernel, gamma=1).fit([A * 1e200 for A in X.arrays], y)


def test_a_back_end_of_unknown_status_warns_even_with_a_good_answer(blobs, monkeypatch):
    qp = cvxopt.solvers.qp
    monkeypatch.setattr(cvxopt.solvers, "qp", lambda *a, **k: qp(*a, **k) | {"status": "unknown"})
    with pytest.warns(ConvergenceWarning, match="status 'unknown'"):
        SVM2K(solver="cvxopt").fit(*blobs())


@pytest.mark.parametrize("c", [2**-5, 1])
@pytest.mark.parametrize("labels", ["aab", "abb", "abbc", "abcc"])
@pytest.mark.parametrize("entropic", [MED, MVMED, AMVMED, LapMVMED])
def test_c_up_to_one_predicts_the_majority_without_a_solve(blobs, monkeypatch, entropic, labels, c):
    monkeypatch.delattr("mvbench_margin.solvers.dispatch.solve_large_linear")
    X, _ = blobs(rows=len(labels))
    model = entropic(c=c, kernel="rbf").fit(X, list(labels))
    assert set(model.predict(X)) == {max(labels, key=labels.count)}
    assert model.duality_gap_ < 1e-12


def test_more_classes_are_one_against_the_rest(blobs, learner):
    X, y = blobs(classes=3)
    model, binary = learner().fit(X, y), [learner().fit(X, y == k) for k in range(3)]
    scores = np.column_stack([each.decision_function(X) for each in binary])
    np.testing.assert_allclose(model.decision_function(X), scores, atol=1e-9)
    np.testing.assert_array_equal(model.predict(X), scores.argmax(axis=1))
    assert model.duality_gap_ == max(each.duality_gap_ for each in binary)


def test_med_concatenates_its_views(blobs):
    X, y = blobs()
    joined = Views([np.hstack(X.arrays)])
    np.testing.assert_allclose(
        MED().fit(X, y).decision_function(X), MVMED().fit(joined, y).decision_function(joined)
    )


@pytest.mark.parametrize(
    ("model", "axes"),
    [
        (MVMED(), {"c": [0.5, 2, 8, 32], "kernel": ["linear", "rbf"], "rule": ["mean", 1]}),
        (SVM2K(), {"c": [0.1, 1, 8], "d": [0, 0.1, 2], "epsilon": [0, 0.1]}),
        (AMVMED(), {"c": [2, 8], "view_weights": [1, [1, 3]], "rule": ["mean", 1]}),
        (SMVMED(), {"c": [0.5, 4], "agreement": [0, 0.5, 0.9]}),
        (LapMVMED(), {"c": [2, 8], "smoothness": [0, 0.1], "neighbors": [2, 6]}),
        (PSVM2V(), {"c": [0.1, 1], "d": [0, 1], "ridge": [1, [1, 30]]}),
    ],
)
def test_a_grid_matches_single_fits_in_whatever_order(blobs, model, axes):
    X, y = blobs(widths=(30, 50), classes=3)
    grid = list(ParameterGrid(axes))
    forward, backward = model.fit_grid(X, y, grid), model.fit_grid(X, y, grid[::-1])[::-1]
    assert not hasattr(model, "classes_")
    for point, one, other in zip(grid, forward, backward, strict=True):
        alone = clone(model).set_params(**point).fit(X, y)
        assert one.get_params() == alone.get_params()
        np.testing.assert_array_equal(one.decision_function(X), other.decision_function(X))
        np.testing.assert_allclose(one.decision_function(X), alone.decision_function(X), atol=0.01)


def test_every_grid_point_is_checked(blobs):
    with pytest.raises(ParameterError, match="c must be a number above 0"):
        MVMED().fit_grid(*blobs(), [{"c": 2}, {"c": -1}])
    with pytest.raises(ValueError, match="Invalid parameter 'see'"):
        MVMED().fit_grid(*blobs(), [{"see": 2}])


@pytest.mark.parametrize("n_views", [2, 3, 6])
def test_default_grids_need_at_most_16_fits_per_scale(blobs, n_views):
    X, _ = blobs(widths=[2] * n_views)
    for spec in mvbench_learners():
        axes = spec.grid(X) if callable(spec.grid) else spec.grid
        sizes = [
            np.ptp(values["log2"]) + 1 if isinstance(values, dict) else len(values)
            for name, values in axes.items()
            if name not in (*spec.prediction_params, "scale")
        ]
        assert np.prod(sizes) <= 16, spec.name


def test_importing_the_plugin_loads_no_solver_library():
    code = "import sys, mvbench_margin; print(*{'numba', 'cvxopt', 'cvxpy'} & set(sys.modules))"
    assert not subprocess.check_output([sys.executable, "-c", code]).strip()
