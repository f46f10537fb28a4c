"""The stack of regressions against refits by scikit-learn."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge

from mvbench import Views
from mvbench_baselines.stack.regressor import KernelStackRegressor

ROWS = 60
rng = np.random.default_rng(0)
SIGNAL, NOISE = rng.normal(size=(2, ROWS, 3))
Y = 50 + 9 * (SIGNAL[:, 0] + np.sin(2 * SIGNAL[:, 1])) + rng.normal(size=ROWS)
WEIGHTS = rng.uniform(0.3, 3, ROWS)


def standardised(model):
    return (Y - model.target_mean_) / model.target_scale_


@pytest.mark.parametrize("groups", [np.arange(ROWS), np.arange(ROWS) % 7], ids=["rows", "groups"])
def test_left_out_predictions_are_those_of_refits(groups):
    model = KernelStackRegressor(scale="none")
    model.fit([SIGNAL, NOISE], Y, sample_weight=WEIGHTS, groups=groups)
    shares, D = WEIGHTS / WEIGHTS.sum(), cdist(SIGNAL, SIGNAL, "sqeuclidean")
    K, z = np.exp(-np.sqrt(D / (shares @ D @ shares))), standardised(model)
    member = KernelRidge(0.1 * (1 - shares @ K @ shares), kernel="precomputed")
    for group in set(groups):
        held, kept = groups == group, groups != group
        expected = member.fit(K[kept][:, kept], z[kept], WEIGHTS[kept]).predict(K[held][:, kept])
        assert model.members_.left_out[0, held, 0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("pattern", [[True, True], [True, False]])
def test_the_weights_are_a_positive_ridge_on_the_members_that_a_row_has(pattern):
    model = KernelStackRegressor(scale="none").fit([SIGNAL, NOISE], Y, sample_weight=WEIGHTS)
    members = model.members_
    usable = ~members.reads[:, ~np.array(pattern)].any(axis=1)
    stacker = Ridge(1, fit_intercept=False, positive=True, tol=1e-12)
    stacker.fit(members.left_out[usable, :, 0].T, standardised(model), WEIGHTS)
    new = Views([SIGNAL + 0.3, NOISE], present=np.tile(pattern, (ROWS, 1)))
    expected = stacker.predict(members.scores(new)[usable, :, 0].T)
    found = (model.predict(new) - model.target_mean_) / model.target_scale_
    assert found == pytest.approx(expected, abs=1e-3)
    assert model.diagnostics_["view_shares"][0] > 0.95


def test_a_view_that_only_identifies_the_subject_gets_little_weight_with_groups():
    subject = np.arange(ROWS) % 20
    X, y = [SIGNAL[subject] + NOISE / 3, NOISE[subject] + SIGNAL / 100], Y[subject]
    by_rows = KernelStackRegressor().fit(X, y).diagnostics_["view_shares"]
    by_groups = KernelStackRegressor().fit(X, y, groups=subject).diagnostics_["view_shares"]
    assert by_groups[1] < 0.5 < by_rows[1]


def test_as_many_landmarks_as_rows_give_the_exact_fit():
    exact = KernelStackRegressor().fit([SIGNAL, NOISE], Y)
    with pytest.warns(UserWarning, match="60 landmarks"):
        model = KernelStackRegressor(memory=1e-9, random_state=0).fit([SIGNAL, NOISE], Y)
    new = [SIGNAL + 0.3, NOISE]
    assert model.predict(new) == pytest.approx(exact.predict(new), abs=0.01 * Y.std())
