"""The solvers for large linear problems agree with the interior point and keep to the features."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from mvbench_margin import AMVMED, MED, MVMED, PSVM2V, SMVMED, SVM2K
from mvbench_margin.solvers import Grams, LinearGram

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*optimum is the zero function")
MODELS = [MED(), MVMED(), AMVMED(), SMVMED(), SVM2K(), PSVM2V(d=0.1)]


def words(rows, widths):
    """Rows of about ten words, the first one empty, with labels that depend on them noisily."""
    rng = np.random.default_rng(0)
    X = [sparse.random_array((rows, w), density=10 / w, rng=rng, format="csr") for w in widths]
    X = [sparse.diags_array(0.5 * (np.arange(rows) > 0)) @ A for A in X]
    return X, sum(A @ rng.normal(size=A.shape[1]) for A in X) + rng.normal(size=rows) > 0.5


def forbid_general_solvers(monkeypatch):
    monkeypatch.setattr(LinearGram, "matrix", property(lambda _: pytest.fail("formed K")))
    monkeypatch.setattr(Grams, "design", property(lambda _: pytest.fail("made dense")))


def assert_matches_interior_point(model, X, y, monkeypatch):
    exact = clone(model).set_params(solver="interior-point").fit(X, y)
    forbid_general_solvers(monkeypatch)
    ours = clone(model).fit(X, y)
    assert ours.dual_objective_ == pytest.approx(exact.dual_objective_, rel=1e-4)
    np.testing.assert_allclose(ours.decision_function(X), exact.decision_function(X), atol=0.03)


@pytest.mark.parametrize("widths", [(500, 700), (400, 100, 600)])
@pytest.mark.parametrize("model", MODELS)
def test_sparse_words_match_the_interior_point(model, widths, monkeypatch):
    assert_matches_interior_point(model, *words(320, widths), monkeypatch)


@pytest.mark.parametrize("widths", [(20, 30), (10, 20, 20)])
@pytest.mark.parametrize("model", MODELS)
def test_tall_data_matches_the_interior_point(blobs, model, widths, monkeypatch):
    X, y = blobs(rows=4000, widths=widths)
    arrays = [A + np.random.default_rng(1).normal(size=A.shape) for A in X.arrays]
    assert_matches_interior_point(model, arrays, y, monkeypatch)


def test_tall_views_may_be_sparse_or_in_column_order(blobs, monkeypatch):
    X, y = blobs(rows=7000, widths=(10, 10, 10))
    first, second, third = X.arrays
    arrays = [sparse.csr_array(first), np.asfortranarray(second), sparse.csr_array(third)]
    assert_matches_interior_point(MVMED(), arrays, y, monkeypatch)


@pytest.mark.parametrize("model", [MVMED(), MVMED(c=2**15), SVM2K(c=2**15)])
def test_tall_data_converges_with_bad_scales_and_repeated_columns(blobs, model, monkeypatch):
    X, y = blobs(rows=10_000, widths=(6, 6))
    arrays = [np.hstack([(A + 3) * np.logspace(-3, 3, 6), A[:, :2], 0 * A]) for A in X.arrays]
    forbid_general_solvers(monkeypatch)
    assert clone(model).fit(arrays, y).duality_gap_ <= 1e-4


@pytest.mark.parametrize("model", [MVMED(), SVM2K(), PSVM2V(d=0.1)])
def test_conjugate_gradients_match_the_interior_point(model, monkeypatch):
    monkeypatch.setattr("mvbench_margin.solvers.design._FEW_SPARSE", 0)
    assert_matches_interior_point(model, *words(2000, (50, 60)), monkeypatch)


def test_a_sparse_grid_matches_single_fits(monkeypatch):
    X, y = words(400, (500, 700))
    forbid_general_solvers(monkeypatch)
    for model in MVMED().fit_grid(X, y, [{"c": 8}, {"c": 2}, {"c": 4}]):
        alone = MVMED(c=model.c).fit(X, y)
        assert model.dual_objective_ == pytest.approx(alone.dual_objective_, rel=1e-4)


def test_a_wide_problem_that_runs_out_of_steps_warns(monkeypatch):
    monkeypatch.setattr("mvbench_margin.solvers.linear._MAX_PASSES", 64)
    monkeypatch.setattr("mvbench_margin.solvers.linear._LAST_STEPS", 1)
    forbid_general_solvers(monkeypatch)
    with pytest.warns(ConvergenceWarning, match="duality gap"):
        MVMED(c=1000).fit(*words(8000, (4000, 4000)))
