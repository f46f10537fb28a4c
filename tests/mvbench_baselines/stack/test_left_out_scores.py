"""Each member's left-out scores, and its scores of new rows, against refits by scikit-learn."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import MultinomialNB

from mvbench import Views
from mvbench_baselines.stack.bayes import fit_bayes
from mvbench_baselines.stack.kernel_ridge import ExactRidge
from mvbench_baselines.stack.kernels import Decay, MemberKernel
from mvbench_baselines.stack.landmarks import JITTER, LandmarkRidge
from mvbench_baselines.stack.left_out import Targets
from mvbench_baselines.stack.linear import RELATIVE_RIDGES, fit_linear
from mvbench_baselines.stack.members import Members

ROWS = 40
rng = np.random.default_rng(0)
CODES = np.r_[np.arange(ROWS - 1) % 3, 3]  # The last class has one row.
ONE_HOT = np.eye(4)[CODES]
TALL, WIDE = (rng.normal(size=(ROWS, w)) + rng.normal(size=(4, w))[CODES] for w in (3, 60))
WORDS = rng.poisson(rng.uniform(0, 0.6, size=(4, 30))[CODES]) * rng.uniform(0.5, 1, (ROWS, 30))
WORDS[5] = 0
GROUPS = {"rows": np.arange(ROWS), "groups": rng.permutation(np.r_[[0] * 15, np.arange(25) % 16])}
WEIGHTS = {"equal": np.ones(ROWS), "weighted": rng.uniform(0.2, 4, ROWS)}
GAUSSIAN = MemberKernel({0: Decay(0.2)}, 0.1)


@pytest.fixture(params=[(g, w) for g in GROUPS for w in WEIGHTS], ids="-".join)
def targets(request):
    groups, weights = request.param
    return Targets(ONE_HOT - ONE_HOT.mean(axis=0), WEIGHTS[weights], GROUPS[groups])


def refitted(targets, predict):
    """`predict(kept, held)` for each group in turn."""
    scores = np.empty(targets.values.shape)
    for group in set(targets.groups):
        held = targets.groups == group
        scores[held] = predict(~held, held)
    return scores


def pair_mean(matrix, weights):
    return weights @ matrix @ weights / weights.sum() ** 2


def kernel_ridge(K, relative_ridge, targets):
    model = KernelRidge(relative_ridge * (1 - pair_mean(K, targets.weights)), kernel="precomputed")

    def predict(kept, held):
        model.fit(K[kept][:, kept], targets.values[kept], targets.weights[kept])
        return model.predict(K[held][:, kept])

    return predict


def ridge(A, alpha, targets):
    def predict(kept, held):
        model = Ridge(alpha, fit_intercept=False, solver="svd")
        return model.fit(A[kept], targets.values[kept], targets.weights[kept]).predict(A[held])

    return predict


def distances(A, weights):
    D = cdist(A, A, "sqeuclidean")
    return D / pair_mean(D, weights)


def members(arrays, targets, present=None, landmarks=None):
    views = Views(arrays, present=present)
    return Members(views, targets, landmarks=landmarks, rng=np.random.default_rng(0)), views


def assert_kernel_members(arrays, expected, targets):
    stack, views = members(arrays, targets)
    everything, scores = np.ones(ROWS, bool), stack.scores(views)
    for at, (K, relative_ridge) in enumerate(expected):
        predict = kernel_ridge(K, relative_ridge, targets)
        assert stack.left_out[at] == pytest.approx(refitted(targets, predict), abs=2e-4)
        assert scores[at] == pytest.approx(predict(everything, everything), abs=2e-4)


def test_the_kernel_members_of_a_dense_and_a_sparse_view(targets):
    D, S = distances(TALL, targets.weights), distances(WORDS, targets.weights)
    rough, smooth, words = np.exp(-np.sqrt(D)), np.exp(-2 * D), np.exp(-S)
    expected = [(rough, 0.1), (smooth, 0.1), (words, 0.5), ((rough + words) / 2, 0.05)]
    expected += [((smooth + words) / 2, 0.1), (np.sqrt(smooth * words), 0.05)]
    assert_kernel_members([TALL + 1e6, sparse.csr_array(WORDS)], expected, targets)


def test_the_kernel_members_of_sparse_views_with_negative_values(targets):
    arrays = [WORDS, WIDE * (abs(WIDE) > 3)]
    first, second = (np.exp(-distances(A, targets.weights)) for A in arrays)
    expected = [(first, 0.5), (second, 0.5), ((first + second) / 2, 0.3)]
    assert_kernel_members(arrays, [*expected, (np.sqrt(first * second), 0.3)], targets)


def test_a_member_learns_from_the_rows_that_have_its_view_and_gives_zero_for_others(targets):
    there = np.arange(ROWS) % 4 > 0
    stack, views = members([TALL, WIDE], targets, present=np.c_[there, np.ones(ROWS, bool)])
    own = targets[there]
    K = np.exp(-np.sqrt(distances(TALL[there], own.weights)))
    expected = refitted(own, kernel_ridge(K, 0.1, own))
    assert stack.left_out[0, there] == pytest.approx(expected, abs=2e-4)
    for scores in (stack.left_out, stack.scores(views)):
        assert not scores[stack.reads[:, 0]][:, ~there].any()


def test_weights_too_large_for_single_precision(targets):
    heavy = Targets(targets.values, 1e7 * targets.weights, targets.groups)
    A = TALL[np.arange(ROWS) // 2]  # Equal rows make the kernel singular.
    predict = kernel_ridge(np.exp(-0.2 * cdist(A, A, "sqeuclidean")), 0.1, heavy)
    found = ExactRidge({0: A}, heavy).fit(GAUSSIAN, np.arange(ROWS))
    assert found.left_out == pytest.approx(refitted(heavy, predict), abs=1e-3)


def test_landmarks(targets):
    solver = LandmarkRidge({0: TALL}, targets, 10, np.random.default_rng(0))
    fit = solver.fit(GAUSSIAN, np.arange(ROWS))
    assert len(fit.support) == 10
    K = np.exp(-0.2 * cdist(TALL, TALL[fit.support], "sqeuclidean"))
    values, vectors = np.linalg.eigh(K[fit.support])
    alpha = 0.1 * (1 - pair_mean(K[fit.support], targets.weights[fit.support]))
    predict = ridge(K @ vectors / np.sqrt(values + JITTER), alpha, targets)
    assert fit.left_out == pytest.approx(refitted(targets, predict), abs=2e-4)
    assert K @ fit.coefficients == pytest.approx(predict(slice(None), slice(None)), abs=2e-4)


def test_with_every_row_a_landmark_the_fit_is_the_exact_one(targets):
    present = np.arange(ROWS)[:, None] % 5 != [0, 1]
    exact, views = members([TALL, WORDS], targets, present)
    spanned, _ = members([TALL, WORDS], targets, present, landmarks=ROWS)
    assert spanned.scores(views) == pytest.approx(exact.scores(views), abs=0.01)
    assert spanned.left_out == pytest.approx(exact.left_out, abs=0.01)


@pytest.mark.parametrize("A", [TALL, WIDE], ids=["tall", "wide"])
def test_the_linear_member_takes_the_ridge_with_the_least_left_out_error(A, targets):
    A = A - A.mean(axis=0)
    size = np.average((A**2).sum(axis=1), weights=targets.weights)
    fits = [ridge(np.c_[A, np.ones(ROWS)], size * each, targets) for each in RELATIVE_RIDGES]
    left_out = np.array([refitted(targets, predict) for predict in fits])
    best = np.argmin(((left_out - targets.values) ** 2).sum(axis=2) @ targets.weights)
    fit = fit_linear(A, targets)
    assert fit.left_out == pytest.approx(left_out[best], abs=1e-7)
    assert A @ fit.slopes + fit.bias == pytest.approx(fits[best](slice(None), slice(None)))


def test_centring_a_wide_view_of_noise_leaks_no_target(targets):
    stack, _ = members([np.random.default_rng(1).normal(size=(ROWS, 500))], targets)
    errors = ((stack.left_out - targets.values) ** 2).mean(axis=(1, 2))
    assert errors.min() > 0.9 * (targets.values**2).mean()


def test_naive_bayes(targets):
    weights = targets.weights
    alpha = (weights @ WORDS).sum() / (weights @ (WORDS > 0)).sum()

    def predict(kept, held):
        model = MultinomialNB(alpha=alpha, fit_prior=False)
        model.partial_fit(WORDS[kept], CODES[kept], range(4), weights[kept])
        scores = model.predict_log_proba(WORDS[held])
        return scores - scores.mean(axis=1, keepdims=True)

    expected = refitted(targets, predict)
    factor = 0.2 / np.sqrt(np.average((expected**2).mean(axis=1), weights=weights))
    fit = fit_bayes(WORDS, Targets(ONE_HOT, weights, targets.groups))
    assert fit.left_out == pytest.approx(factor * expected)
    assert WORDS @ fit.slopes == pytest.approx(factor * predict(slice(None), slice(None)))
