"""The SVM solver on more rows than one working set holds."""

import numpy as np
import pytest
from sklearn.svm import SVC

from mvbench import Views
from mvbench_baselines.supervised.svm import SVM


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_a_warm_started_grid_matches_svc(kernel):
    rng, y = np.random.default_rng(0), np.arange(1200) % 2
    X, weights = Views(rng.normal(size=(2, 1200, 4)) + y[:, None] / 2), rng.uniform(0.5, 2, 1200)
    grid = [{"c": c} for c in (0.1, 1, 5)]
    for model in SVM(kernel=kernel, gamma=0.2).fit_grid(X, y, grid, sample_weight=weights):
        peer = SVC(C=model.c, kernel=kernel, gamma=0.2, tol=1e-6).fit(X.concatenated(), y, weights)
        expected = peer.decision_function(X.concatenated())
        np.testing.assert_allclose(model.decision_function(X), expected, atol=5e-3)
