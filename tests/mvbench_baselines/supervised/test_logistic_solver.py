import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from mvbench_baselines.supervised import Logistic

pytestmark = pytest.mark.filterwarnings("error")


def problem(classes, n, width):
    rng = np.random.default_rng(0)
    y = np.arange(n) % classes
    A = rng.normal(size=(2 * n, width)) + 0.3 * rng.normal(size=(classes, width))[np.tile(y, 2)]
    A[A < 0.5] = 0
    return A[:n], y, rng.uniform(0.1, 3, size=n), A[n:]


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("shape", [(40, 6), (30, 50), (210, 205)], ids=str)
def test_single_fits_and_warm_starts_reach_scikit_learns_optimum(shape, classes, weighted, store):
    A, y, weights, B = problem(classes, *shape)
    weights, grid = weights if weighted else None, [{"c": 20}, {"c": 0.1}]
    together = Logistic(tol=1e-12).fit_grid([store(A)], y, grid, sample_weight=weights)
    for warm in together:
        peer = LogisticRegression(C=warm.c, solver="newton-cg", tol=1e-10).fit(A, y, weights)
        cold = Logistic(c=warm.c, tol=1e-12).fit([store(A)], y, sample_weight=weights)
        for model in (warm, cold):
            assert_allclose(model.predict_proba([store(B)]), peer.predict_proba(B), atol=1e-6)


def test_small_columns_count_beside_a_huge_one():
    A, y, _, _ = problem(2, 60, 4)
    peer = LogisticRegression(C=1e12, solver="newton-cg", tol=1e-10).fit(A, y)
    A, expected = A * [1, 1e8, 1, 1], peer.predict_proba(A)
    assert_allclose(Logistic(c=1e12).fit([A], y).predict_proba([A]), expected, atol=1e-4)


def test_running_out_of_steps_warns():
    A, y, _, _ = problem(3, 40, 6)
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        assert Logistic(max_iter=1).fit([A], y).n_iter_ == 1
