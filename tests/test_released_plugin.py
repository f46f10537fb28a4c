"""A plugin as written for the first release. It stands for users' plugins: never edit it."""

from dataclasses import dataclass

import numpy as np
from sklearn.base import clone
from sklearn.kernel_ridge import KernelRidge

import mvbench


@dataclass(kw_only=True, repr=False, eq=False)
class Old(mvbench.KernelMixin, mvbench.ViewwiseClassifier):
    scale: mvbench.Positive = 1.0

    def check_views(self, X):
        super().check_views(X)
        self._kernel_settings(X.n_views)

    def fit_grid(self, X, y, grid, unlabeled=None):
        models = [clone(self).set_params(**point) for point in grid]
        training = models[0]._prepare(X, y, unlabeled)
        for model in models:
            model.classes_, model.widths_ = models[0].classes_, models[0].widths_
            model._fit(training)
        return models

    def _fit(self, training: mvbench.Training):
        arrays, self._scalers, self._rule = training.views.arrays, ["its own"], "its own"
        self.functions_ = []
        for kernel, A in zip(self._kernels(arrays), arrays, strict=True):
            g = np.linalg.solve(kernel(A) + self.scale * np.eye(len(A)), training.signs.T)
            self.functions_.append(mvbench.ViewFunction.of(kernel, A, g, np.zeros(g.shape[1])))

    def _view_scores(self, X):
        return np.stack([f(A) for f, A in zip(self.functions_, X.arrays, strict=True)], axis=1)


Y = np.arange(40) % 2
X = mvbench.Views(np.random.default_rng(0).normal(size=(2, 40, 3)) + Y[:, None])


def test_it_computes_what_it_did():
    [model] = Old(kernel="rbf", gamma=0.3).fit_grid(X, Y, [{"scale": 2.0}])
    peer = KernelRidge(alpha=2, kernel="rbf", gamma=0.3)
    expected = np.column_stack([peer.fit(A, 2 * Y - 1).predict(A) for A in X.arrays])
    np.testing.assert_allclose(model.view_decision_function(X), expected)
    np.testing.assert_allclose(model.decision_function(X), expected.mean(axis=1))
    assert isinstance(mvbench.make_learner("mvmed"), mvbench.ViewwiseClassifier)


def test_it_runs_in_a_suite(compute):
    spec = mvbench.LearnerSpec("old", Old, grid={"scale": [1, 10], "rule": ["mean", 0]})
    cells = compute({"datasets": [mvbench.Dataset(X, Y)], "learners": [spec]})
    assert {outcome.status for _, outcome, _ in cells} == {"ok"}
