"""A learner written from the manual of release 0.1. It stands for users' plugins: never edit it."""

from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.utils.validation import has_fit_parameter

import mvbench
from mvbench.learning import (
    Abilities,
    ClassWeight,
    KernelMixin,
    Rule,
    Scale,
    ViewFunction,
    ViewwiseClassifier,
    kernels_for,
)
from mvbench.parameters import Positive


class Ridges:
    def _grid_order(self, training):
        return self.ridge

    def _fit(self, training):
        self._scalers, self._adapter, self._rule = "its own", "its own", "its own"
        self.functions_, ridges = [], np.diag(self.ridge / training.weights_or_ones)
        for kernel, A in zip(kernels_for(self, training.views), training.views.arrays, strict=True):
            g = np.linalg.solve(kernel(A) + ridges, training.signs.T)
            self.functions_.append(ViewFunction.of(kernel, A, g, np.zeros(g.shape[1])))


@dataclass(kw_only=True, repr=False, eq=False)
class ByFields(Ridges, KernelMixin, mvbench.MultiViewClassifier):
    abilities = Abilities(weights=True)
    ridge: Positive = 1.0
    scale: Scale = "none"
    rule: Rule = "mean"
    class_weight: ClassWeight = None


@dataclass(kw_only=True, repr=False, eq=False)
class ByBase(Ridges, KernelMixin, ViewwiseClassifier):
    ridge: Positive = 1.0
    scale: Positive = 1.0  # Its own, and nothing to the base.


Y = np.arange(40) % 2
X = mvbench.Views(np.random.default_rng(0).normal(size=(2, 40, 3)) + Y[:, None])
PEER = KernelRidge(alpha=2, kernel="rbf", gamma=0.3)


@pytest.mark.parametrize("learner", [ByFields, ByBase])
def test_it_computes_what_it_did(learner):
    [model] = learner(kernel="rbf", gamma=0.3).fit_grid(X, Y, [{"ridge": 2.0}])
    expected = np.column_stack([PEER.fit(A, 2 * Y - 1).predict(A) for A in X.arrays])
    np.testing.assert_allclose(model.view_decision_function(X), expected)
    np.testing.assert_allclose(model.decision_function(X), expected.mean(axis=1))
    np.testing.assert_allclose(model.set_params(rule=1).decision_function(X), expected[:, 1])
    assert has_fit_parameter(model, "sample_weight") == (learner is ByFields)


def test_the_base_scales_its_views_and_weighs_its_classes():
    params = {"scale": "standard", "class_weight": {1: 3}, "rule": 0}
    model = ByFields(kernel="rbf", gamma=0.3, ridge=2.0, **params).fit(X, Y)
    A, weights = X.arrays[0], np.where(Y, 3, 1)
    A = A - np.average(A, 0, weights)
    A /= np.sqrt(np.average(A**2, 0, weights))
    np.testing.assert_allclose(
        model.decision_function(X), PEER.fit(A, 2 * Y - 1, weights).predict(A)
    )


@pytest.mark.parametrize("learner", [ByFields, ByBase])
def test_it_runs_in_a_suite(compute, learner):
    spec = mvbench.LearnerSpec.of("old", learner, grid={"ridge": [1, 10], "rule": ["mean", 0]})
    assert ("scale" in spec.grid, spec.prediction_params) == (learner is ByFields, ["rule"])
    cells = compute({"datasets": [mvbench.Dataset(X, Y)], "learners": [spec]})
    assert {outcome.status for _, outcome, _ in cells} == {"ok"}
