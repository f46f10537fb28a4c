from itertools import combinations

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import block_diag
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from mvbench import Views
from mvbench_baselines.semisupervised import CoLapRLS, CoRegSVM, CoRLS
from mvbench_baselines.semisupervised.coupling import solve_coupled

# Narrow views are solved jointly, middling ones by Woodbury, and wide ones through their kernels.
SHAPES = pytest.mark.parametrize(("V", "width"), [(2, 3), (3, 3), (3, 10), (2, 40), (3, 40)])
RIDGES = [0.3, 1.0, 2.0]


def disagreement(U, w):
    scores = [A @ each for A, each in zip(U, w, strict=True)]
    return sum(cp.sum_squares(a - b) for a, b in combinations(scores, 2))


def with_ones(X):
    return [np.column_stack([A, np.ones(len(A))]) for A in X.arrays]


def laplacian(A, k):
    W = np.zeros((len(A), len(A)))
    np.put_along_axis(W, cdist(A, A).argsort(axis=1)[:, 1 : k + 1], 1, axis=1)
    W = np.maximum(W, W.T)
    return np.eye(len(A)) - W / np.sqrt(np.outer(W.sum(1), W.sum(1)))


def least_squares(X, y, penalty):
    w = [cp.Variable(width + 1) for width in X.widths]
    loss = sum(
        cp.sum_squares(2 * y - 1 - A @ each) + ridge * cp.sum_squares(each)
        for A, each, ridge in zip(with_ones(X), w, RIDGES, strict=False)
    )
    value = cp.Problem(cp.Minimize(loss + penalty(w))).solve(solver="CLARABEL")
    return value, [each.value for each in w]


def assert_optimal(model, X, y, new, value, w):
    expected = np.column_stack(list(map(np.matmul, with_ones(new), w)))
    assert_allclose(model.view_decision_function(new), expected, atol=1e-5)
    signs = (2 * y - 1)[:, None]
    assert_allclose((signs * (signs - model.view_decision_function(X))).sum(), value, atol=1e-5)


@SHAPES
def test_corls_matches_its_primal_and_the_identity_for_its_value(blobs, V, width):
    X, y, U, new = blobs(V, width=width)
    model = CoRLS(ridge=RIDGES[:V]).fit(X, y, U)
    optimum = least_squares(X, y, lambda w: len(X) / len(U) * disagreement(with_ones(U), w))
    assert_optimal(model, X, y, new, *optimum)


@SHAPES
def test_colaprls_matches_its_primal_and_the_identity_for_its_value(blobs, V, width):
    X, y, U, new = blobs(V, width=width)
    rows, mix = X.followed_by(U), np.arange(1, V + 1)
    model = CoLapRLS(ridge=RIDGES[:V], smoothness=0.7, neighbors=4, view_weights=mix).fit(X, y, U)
    L = sum(a * laplacian(A, 4) for a, A in zip(mix / mix.sum(), rows.arrays, strict=True))

    def roughness(w):
        pairs = zip(with_ones(rows), w, strict=True)
        return 0.7 * sum(cp.quad_form(A @ each, cp.psd_wrap(L)) for A, each in pairs)

    assert_optimal(model, X, y, new, *least_squares(X, y, roughness))


@SHAPES
def test_coreg_svm_matches_its_primal(blobs, V, width):
    X, y, U, new = blobs(V, width=width)
    w, b = [cp.Variable(width) for _ in range(V)], cp.Variable()

    def score(rows):
        return sum(A @ each for A, each in zip(rows.arrays, w, strict=True)) + b

    R = sum(r * cp.sum_squares(each) for r, each in zip(RIDGES, w, strict=False))
    R += 0.4 * disagreement(U.arrays, w)
    loss = cp.sum(cp.pos(1 - cp.multiply(2 * y - 1, score(X))))
    cp.Problem(cp.Minimize(R / 2 + 2 * loss)).solve(solver="CLARABEL")
    model = CoRegSVM(c=2, ridge=RIDGES[:V], agreement=0.4, tol=1e-7).fit(X, y, U)
    assert_allclose(model.decision_function(new), score(new).value, atol=1e-3)


@pytest.mark.parametrize(("learner", "off"), [(CoRLS, "agreement"), (CoLapRLS, "smoothness")])
def test_without_coupling_each_view_is_kernel_ridge_regression(blobs, learner, off):
    X, y, U, new = blobs(n_classes=3)
    model = learner(kernel="rbf", gamma=0.3, intercept=False, **{off: 0}).fit(X, y, U)
    for v in range(2):
        ridge = KernelRidge(alpha=0.1, kernel="rbf", gamma=0.3)
        expected = ridge.fit(X.arrays[v], 2 * np.eye(3)[y] - 1).predict(new.arrays[v])
        assert_allclose(model.view_decision_function(new)[:, v], expected, atol=1e-8)


@pytest.mark.parametrize("agreement", [0, 0.5])
def test_coreg_svm_is_an_svm_on_the_published_two_view_kernel(blobs, agreement):
    X, y, U, new = blobs()
    rows, n = X.followed_by(new).followed_by(U), len(X)
    G1, G2 = (rbf_kernel(A, gamma=0.3) / r for A, r in zip(rows.arrays, [0.3, 1], strict=True))
    S, d, u = G1 + G2, (G1 - G2)[-len(U) :], slice(-len(U), None)
    h = S - agreement * d.T @ np.linalg.solve(np.eye(len(U)) + agreement * S[u, u], d)
    svc = SVC(kernel="precomputed", tol=1e-7).fit(h[:n, :n], y)
    model = CoRegSVM(kernel="rbf", gamma=0.3, ridge=[0.3, 1], agreement=agreement, tol=1e-7)
    expected = svc.decision_function(h[n : -len(U), :n])
    assert_allclose(model.fit(X, y, U).decision_function(new), expected, atol=1e-4)


@SHAPES
def test_the_kernel_is_semidefinite_and_follows_the_formula_for_any_number_of_views(
    blobs, V, width
):
    X, _, U, _ = blobs(V, width=width)
    bases = solve_coupled([np.eye(width)] * V, U.arrays, 0.5, [A.T for A in X.arrays])
    h = X.concatenated() @ np.vstack(bases)
    q = np.vstack([A @ B.T for A, B in zip(U.arrays, X.arrays, strict=True)])
    G, B = block_diag(*[A @ A.T for A in U.arrays]), np.kron(V * np.eye(V) - 1, np.eye(len(U)))
    shrinkage = 0.5 * q.T @ np.linalg.solve(np.eye(len(G)) + 0.5 * B @ G, B @ q)
    assert_allclose(h, X.concatenated() @ X.concatenated().T - shrinkage, atol=1e-8)
    assert np.linalg.eigvalsh(h).min() > -1e-9


@pytest.mark.parametrize("learner", [CoRLS, CoLapRLS, CoRegSVM])
def test_a_cubic_kernel_on_huge_values_ends_with_a_warning(blobs, learner):
    X, y, U, new = (
        Views([1e4 + 1e3 * A for A in each.arrays]) if isinstance(each, Views) else each
        for each in blobs()
    )
    with pytest.warns(ConvergenceWarning):
        model = learner(kernel="poly", gamma=1.0).fit(X, y, U)
    assert np.isfinite(model.decision_function(new)).all()


def test_the_inner_svm_warns_at_its_iteration_limit(blobs):
    X, y, U, _ = blobs()
    with pytest.warns(ConvergenceWarning):
        CoRegSVM(max_iter=1).fit(X, y, U)
