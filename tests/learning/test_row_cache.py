"""The kernel cache that all kernel learners share."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

import mvbench
from mvbench.io.limits import WORKER_MEMORY
from mvbench.learning import Gram, Kernel, KernelGram, LinearGram, SumGram, cache_bytes, row_cache

RNG = np.random.default_rng(0)
A, B = RNG.normal(size=(2, 400, 5))
K = rbf_kernel(A, gamma=0.3)
VECTOR = RNG.normal(size=400) * (RNG.random(400) < 0.3)


@pytest.fixture
def single(monkeypatch):
    """Rows are kept in single precision, as long ones are."""
    monkeypatch.setattr(row_cache, "FEW_ROWS", 0)


@pytest.mark.parametrize("capacity", [0, 1e5, 1e9])
def test_a_sum_with_row_factors_is_the_sum_of_its_matrices(capacity):
    factors = RNG.random((3, 400))
    terms = [(0.5, KernelGram(Kernel("rbf", 0.3), A, 0)), (2.0, LinearGram(B)), (0.1, Gram(K))]
    matrices = [0.5 * K, 2 * B @ B.T, 0.1 * K]
    expected = sum(M * np.outer(r, r) for M, r in zip(matrices, factors, strict=True))
    gram, rows = SumGram(terms, capacity, factors), np.array([3, 70, 399])
    columns = np.c_[VECTOR, np.roll(VECTOR, 1), VECTOR[::-1]]
    for each in (gram, gram.in_full()):
        assert each.times(VECTOR) == pytest.approx(expected @ VECTOR)
        assert each.times(columns) == pytest.approx(expected @ columns)
        assert each.block(rows, rows) == pytest.approx(expected[np.ix_(rows, rows)])
        assert each.block(rows, rows[::-1]) == pytest.approx(expected[np.ix_(rows, rows[::-1])])
        assert each.diagonal == pytest.approx(expected.diagonal())
        for left in (columns, np.ones((400, 3))):
            assert each.between(left, columns) == pytest.approx(
                np.diag(left.T @ expected @ columns)
            )


@pytest.mark.parametrize("filled", [(0.05, 0.05), (0.05, 0.5), (0.5, 0.05), (0.5, 0.5)])
def test_sparse_rows_give_the_same_kernel_however_full_they_are(filled):
    draws = np.random.default_rng(1).random((2, 30, 40))
    first, second = (
        sparse.csr_array(U * (share > U)) for U, share in zip(draws, filled, strict=True)
    )
    kernel = Kernel("rbf", 0.3)
    assert kernel(first, second) == pytest.approx(rbf_kernel(first, second, gamma=0.3))
    found = KernelGram(kernel, first, 1e9).times(np.ones(30))
    assert found == pytest.approx(rbf_kernel(first, gamma=0.3).sum(axis=1))


def test_only_a_rough_product_has_the_rounding_of_single_precision(single):
    gram = KernelGram(Kernel("rbf", 0.3), A, 1e9)
    gram.times(VECTOR, rough=True)
    error = np.sqrt(np.mean((gram.times(VECTOR, rough=True) - K @ VECTOR) ** 2))
    assert 1e-10 < error < gram.rounding(VECTOR)
    assert gram.times(VECTOR) == pytest.approx(K @ VECTOR, abs=1e-12)


@pytest.mark.parametrize("c", [1, 100])
def test_single_precision_hides_no_violation_of_a_margin(single, c):
    X, y = make_classification(500, 5, flip_y=0.1, random_state=0)
    model = mvbench.make_learner("svm", kernel="rbf", gamma=0.3, c=c, tol=1e-6).fit(X, y)
    [function], expected = model.functions_, SVC(C=c, gamma=0.3, tol=1e-8).fit(X, y)
    free = function.support[np.abs(function.weights[:, 0]) < c]
    assert np.abs(model.decision_function(free)) == pytest.approx(1, abs=2e-6)
    assert (model.predict(X) == expected.predict(X)).all()


def test_single_precision_hides_no_duality_gap(single):
    X, y = make_classification(500, 5, flip_y=0.1, random_state=0)
    c, tol = 1000, 1e-7
    model = mvbench.make_learner("med", kernel="rbf", gamma=0.3, c=c, tol=tol, solver="smo")
    [function] = model.fit(X, y).functions_
    g = function.weights[:, 0]
    u = np.maximum(1, c * (1 - (2 * y - 1) * model.decision_function(X)))
    norm = g @ rbf_kernel(function.support, gamma=0.3) @ g
    primal = norm / 2 + np.sum(u - 1 - np.log(u))
    dual = np.sum(np.abs(g) + np.log1p(-np.abs(g) / c)) - norm / 2
    assert model.duality_gap_ <= tol and (primal - dual) / primal <= 1.1 * tol


def test_the_default_size_is_a_share_of_the_workers_memory_up_to_a_limit(monkeypatch):
    monkeypatch.setenv(WORKER_MEMORY, str(400 * 2**20))
    assert (cache_bytes(None), cache_bytes(7)) == (100 * 2**20, 7 * 2**20)
    monkeypatch.setenv(WORKER_MEMORY, str(2**40))
    assert (cache_bytes(None), cache_bytes(None, 30)) == (950 * 2**20, 1750 * 2**20)


@pytest.mark.parametrize("name", ["mean-kernel-svm", "easymkl", "lp-mkl", "alignment-mkl"])
def test_a_tiny_cache_gives_the_same_model_and_forms_no_matrix(monkeypatch, name):
    X, y = [A, B], (A[:, 0] + B[:, 0] > 0).astype(int) + (A[:, 1] > 1)
    expected = mvbench.make_learner(name, kernel="rbf").fit(X, y).decision_function(X)
    monkeypatch.setattr(row_cache.RowCache, "matrix", property(lambda _: pytest.fail("formed K")))
    model = mvbench.make_learner(name, kernel="rbf", cache_size=0.1).fit(X, y)
    assert model.decision_function(X) == pytest.approx(expected, abs=2e-3)
