"""ADMM on all one-vs-rest problems, against the interior point on each."""

import numpy as np
import pytest
from sklearn.base import clone

from mvbench import Views, load_dataset
from mvbench_margin import AMVMED, MED, MVMED, PSVM2V, SMVMED, SVM2K
from mvbench_margin.solvers import Gram, Grams, dispatch
from mvbench_margin.solvers.anderson import Anderson
from mvbench_margin.solvers.inverses import inverses_for


def six_classes(rows=90):
    rng, y = np.random.default_rng(0), np.arange(rows) % 6
    return Views(0.3 * (rng.normal(size=(3, rows, 8)) + 2 * rng.normal(size=(3, 6, 8))[:, y])), y


@pytest.mark.parametrize("more", [{"kernel": "rbf"}, {"kernel": "rbf", "bias": False}])
@pytest.mark.parametrize("learner", [MED, MVMED, AMVMED, SMVMED, SVM2K, PSVM2V])
def test_admm_alone_reaches_the_interior_points_optimum(learner, more, monkeypatch):
    (X, y), model = six_classes(), learner(**more)
    weights = 1 + np.arange(len(y)) % 4 / 2
    exact = clone(model).set_params(solver="interior-point").fit(X, y, sample_weight=weights)
    monkeypatch.delattr(dispatch, "solve")
    model.fit(X, y, sample_weight=weights)
    assert model.dual_objective_ == pytest.approx(exact.dual_objective_, rel=1e-4)
    np.testing.assert_allclose(model.decision_function(X), exact.decision_function(X), atol=0.05)


def test_absent_views_and_a_grid_need_no_other_solver(monkeypatch):
    X, y = six_classes()
    X = Views(X.arrays, present=np.arange(len(y))[:, None] % 5 != np.arange(3))
    grid = [{"c": c} for c in (2, 3, 32)]
    exact = MVMED(kernel="rbf", solver="interior-point").fit_grid(X, y, grid)
    monkeypatch.delattr(dispatch, "solve")
    for ours, theirs in zip(MVMED(kernel="rbf").fit_grid(X, y, grid), exact, strict=True):
        assert ours.dual_objective_ == pytest.approx(theirs.dual_objective_, rel=1e-4)


@pytest.mark.slow
def test_round_off_does_not_stall_psvm_2v_at_a_large_c(real_data, monkeypatch):
    data = load_dataset("extrasensory", per_group=100)
    X = Views([np.nan_to_num(A) for A in data.views.arrays], present=data.views.present)
    monkeypatch.delattr(dispatch, "solve")
    assert (
        PSVM2V(kernel="rbf", c=50, d=0.1, scale="standard").fit(X, data.labels).duality_gap_ <= 1e-4
    )


def test_inverses_that_the_cache_cannot_hold_are_not_made(monkeypatch):
    monkeypatch.delattr(dispatch, "solve_by_admm")
    assert MVMED(kernel="rbf", cache_size=0.05).fit(*six_classes()).duality_gap_ <= 1e-4


@pytest.mark.parametrize("problems", [1, 7, 13])
def test_the_inverses_solve_the_centred_system(problems):
    rng, n = np.random.default_rng(0), 401
    X = 100 + rng.normal(size=(n, 5))  # The offset alone would exhaust single precision.
    inverses = inverses_for(Grams([Gram(X @ X.T)]), MED()._loss(1), n)
    X -= X.mean(axis=0)
    targets = rng.normal(size=(1, problems, n)).astype(np.float32)
    expected = np.linalg.solve(X @ X.T + inverses.q[0] * np.eye(n), targets[0].T).T
    np.testing.assert_allclose(inverses.times(targets)[0], expected, atol=1e-4)


def test_anderson_acceleration_solves_a_slow_linear_iteration():
    rates, u, anderson = np.repeat([0.02, 0.1, 1.5], 4), np.zeros((1, 12)), Anderson(1, 12)
    for _ in range(15):  # Without it, the slowest part would be a quarter of the way.
        u += anderson.step((rates * (1 - u)).astype(np.float32))
    np.testing.assert_allclose(u, 1, atol=1e-3)
