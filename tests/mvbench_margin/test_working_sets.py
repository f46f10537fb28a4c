"""Working sets and cached kernel rows give what whole Gram matrices give."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.svm import SVC

from mvbench import ParameterError
from mvbench.learning import Kernel, KernelGram, gram_loops
from mvbench_margin import AMVMED, MED, MVMED, PSVM2V, SMVMED, SVM2K, LapMVMED
from mvbench_margin.solvers import MANY_ROWS

pytestmark = pytest.mark.filterwarnings("error")
ROWS = MANY_ROWS + 30


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("slots", [0, 7, 100, 150])
@pytest.mark.parametrize(("name", "gamma"), [("rbf", 0.3), ("rbf", 50), ("poly", 0.3)])
def test_cached_rows_are_the_kernels_through_evictions(name, gamma, slots, store):
    rng = np.random.default_rng(0)
    A = rng.normal(size=(150, 4))
    K = rbf_kernel(A, gamma=gamma) if name == "rbf" else polynomial_kernel(A, None, 3, gamma, 1)
    gram = KernelGram(Kernel(name, gamma, 3, 1.0), store(A), slots * 8 * 150, scale=0.5)
    for density in (0.1, 0.9, 0, 0.3, 0.3):
        g = rng.normal(size=150) * (rng.random(150) < density)
        rows = rng.permutation(150)[:40]
        np.testing.assert_allclose(gram.times(g), K @ g / 2, rtol=0, atol=1e-11)
        np.testing.assert_allclose(
            gram.block(rows[:9], rows), K[rows[:9]][:, rows] / 2, rtol=0, atol=1e-12
        )
    np.testing.assert_allclose(gram.matrix, K / 2, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    "model",
    [
        MED(),
        MVMED(),
        SVM2K(d=0.1),
        AMVMED(),
        SMVMED(),
        LapMVMED(),
        PSVM2V(c=0.2, d=0.05, ridge=[1, 2, 3]),
    ],
    ids=lambda model: type(model).__name__,
)
def test_working_sets_reach_the_interior_points_optimum(blobs, model):
    X, y = blobs(rows=ROWS, widths=(10, 40, 30))
    X = [A / A.shape[1] ** 0.5 for A in X.arrays]
    kernel = "rbf" if isinstance(model, MED) else ["rbf", "linear", "poly"]
    model = clone(model).set_params(kernel=kernel, degree=2, tol=1e-5)
    ours, other = [clone(model).set_params(solver=s).fit(X, y) for s in ("smo", "interior-point")]
    assert ours.dual_objective_ == pytest.approx(other.dual_objective_, rel=1e-5)
    np.testing.assert_allclose(ours.decision_function(X), other.decision_function(X), atol=0.02)


def test_svm_2k_without_disagreement_is_libsvm_on_many_rows(blobs):
    X, y = blobs(rows=900)
    scores = SVM2K(d=0, kernel="rbf", solver="smo", tol=1e-6).fit(X, y).view_decision_function(X)
    for v, A in enumerate(X.arrays):
        expected = SVC(tol=1e-6).fit(A, y).decision_function(A)
        np.testing.assert_allclose(scores[:, v], expected, atol=0.01)


@pytest.mark.parametrize("learner", [MVMED, AMVMED, PSVM2V])
def test_a_tiny_cache_gives_the_same_model_and_forms_no_matrix(blobs, monkeypatch, learner):
    monkeypatch.setattr(KernelGram, "matrix", property(lambda _: pytest.fail("formed K")))
    X, y = blobs(rows=500)
    roomy, tiny = [learner(kernel="rbf", solver="smo", cache_size=s).fit(X, y) for s in (99, 0.1)]
    assert tiny.dual_objective_ == pytest.approx(roomy.dual_objective_, rel=1e-4)
    np.testing.assert_allclose(tiny.decision_function(X), roomy.decision_function(X), atol=0.02)


@pytest.mark.parametrize("learner", [MVMED, SVM2K, SMVMED])
def test_warm_starts_match_cold_fits_in_whatever_order(blobs, learner):
    X, y = blobs(rows=ROWS, widths=(8, 10))
    model, grid = learner(kernel="rbf"), [{"c": c} for c in (0.5, 2, 4, 16)]
    forward, backward = model.fit_grid(X, y, grid), model.fit_grid(X, y, grid[::-1])[::-1]
    for point, one, other in zip(grid, forward, backward, strict=True):
        cold = clone(model).set_params(**point).fit(X, y)
        np.testing.assert_array_equal(one.decision_function(X), other.decision_function(X))
        assert one.dual_objective_ == pytest.approx(cold.dual_objective_, rel=1e-4, abs=1e-4)


def test_the_gaussian_loop_is_cached_with_the_others():
    """numba's own choice of folder fails on import where the package and home are read-only."""
    assert gram_loops.gaussian.stats.cache_path == gram_loops.polynomial.stats.cache_path


def test_the_cache_size_must_be_positive(blobs):
    with pytest.raises(ParameterError, match="cache_size"):
        MVMED(cache_size=0).fit(*blobs())


def test_a_stiff_kernel_of_low_rank_converges_without_its_matrix(blobs, monkeypatch):
    monkeypatch.setattr(KernelGram, "matrix", property(lambda _: pytest.fail("formed K")))
    X, y = blobs(rows=500, widths=(1, 1))
    assert MVMED(kernel="rbf", c=2**15).fit(X, y).duality_gap_ <= 1e-4
