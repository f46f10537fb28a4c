from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.linear_model import Ridge

from mvbench import LearnerSpec
from mvbench.conformance.battery import CHECKS, run_check
from mvbench.registry.catalogue import Registry


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize(
    "spec", Registry().of_any_task(LearnerSpec), ids=lambda spec: f"{spec.name}-{spec.task}"
)
def test_every_registered_learner_conforms(spec, check):
    if spec.name == "mflvc":
        pytest.skip("the full network takes minutes. test_mflvc.py checks a narrow one")
    if spec.name in ("tmc", "ecml", "ccml", "tuned", "etf", "fuml"):  # 500 epochs take minutes.
        spec = replace(spec, make=partial(spec.make, epochs=20, learning_rate=0.03))
    if spec.name == "rfsvm":
        spec = replace(spec, make=partial(spec.make, trees=25))
    result = run_check(spec, check)
    reads_the_order = (spec.name, check) == ("etlmsc", "row-order")
    assert (result.status == "failed") == reads_the_order, str(result)


class Centroids(ClassifierMixin, BaseEstimator):
    """A stranger's learner, sound unless `flaw` says otherwise."""

    def __init__(self, flaw=None, shift=0.0, kernel="linear", degree=3, gamma=1.0, tol=1e-4):
        self.flaw, self.shift, self.tol = flaw, shift, tol
        self.kernel, self.degree, self.gamma = kernel, degree, gamma

    def _rows(self, X):
        arrays = getattr(X, "arrays", X)
        if self.flaw == "view-counts":
            arrays = [arrays[0], arrays[1]]
        if self.flaw == "small-integers":
            arrays = [A * A for A in arrays]
        if self.flaw == "input-unchanged":
            arrays[0] -= 1
        if self.flaw == "kernel-views" and "kernel" in X.kinds:
            arrays = [np.sin(A) for A in arrays]
        return np.hstack(arrays).astype(float)

    def fit(self, X, y, unlabeled=None, sample_weight=None):
        A = self._rows(X)
        self.classes_ = np.unique(y)
        if sample_weight is not None and self.flaw != "row-weights":
            A, y = np.repeat(A, sample_weight, axis=0), np.repeat(y, sample_weight)
        self.priors_ = np.log([np.mean(y == label) for label in self.classes_])
        self.scale_ = A.std(axis=0) + (self.flaw != "degenerate-data")
        if self.flaw != "refitting" or not hasattr(self, "centres_"):
            self.centres_ = np.array([A[y == label].mean(axis=0) for label in self.classes_])
        match self.flaw:
            case "fit-and-predict":
                return None
            case "cloning":
                self.shift += 1
            case "pickling":
                self.function_ = lambda: 0
            case "same-seed":
                self.centres_ += np.random.default_rng().normal(size=self.centres_.shape)
            case "label-spellings":
                self.classes_ = np.arange(len(self.classes_))
            case "many-classes":
                _, _ = self.classes_
            case "no-unlabeled-rows":
                len(unlabeled)
            case "huge-kernel":
                self.duality_gap_ = 0.5 if self.kernel == "poly" else 0.0
        return self

    def _closeness(self, X):
        A = self._rows(X)
        if self.flaw == "rows-independent":
            A += self.centres_.mean(axis=0) - A.mean(axis=0)
        return self.priors_ - (((A[:, None] - self.centres_) / self.scale_) ** 2).sum(axis=2)

    def decision_function(self, X):
        return self._closeness(X) * (-1 if self.flaw == "scores-agree" else 1)

    def predict(self, X):
        return self.classes_[self._closeness(X).argmax(axis=1)]


def spec_with(flaw):
    grids = {"default-grid": {"shift": list(range(17))}, "grid-search": {"shfit": [1]}}
    return LearnerSpec(
        "centroids",
        lambda **params: Centroids(flaw, **params),
        grid=grids.get(flaw, {"shift": [0.0, 1.0]}),
        sparse=flaw == "sparse-views" or None,
        unlabeled=True,
        missing_views=flaw == "absent-views",
        kernels=flaw == "kernel-views",
        weights=True,
    )


@pytest.mark.parametrize("check", [c for c in CHECKS if c not in ("target-units", "row-order")])
def test_each_check_catches_its_flaw_and_passes_a_sound_learner(check):
    assert run_check(spec_with(None), check).status != "failed"
    caught = run_check(spec_with(check), check)
    assert caught.status == "failed"
    assert caught.found
    assert caught.remedy


class LeastSquares(RegressorMixin, BaseEstimator):
    """A stranger's regressor, sound unless `flaw` says otherwise."""

    def __init__(self, flaw=None):
        self.flaw = flaw

    def _rows(self, X):
        A = np.hstack(getattr(X, "arrays", X)).astype(float)
        return A - A.mean(axis=0) if self.flaw == "rows-independent" else A

    def fit(self, X, y, sample_weight=None):
        weights = None if self.flaw == "row-weights" else sample_weight
        y = np.clip(y, -9, 9) if self.flaw == "target-units" else y
        y = y + np.random.default_rng().normal() / 100 if self.flaw == "same-seed" else y
        self.ridge_ = Ridge(10).fit(self._rows(X), y, sample_weight=weights)
        return self

    def predict(self, X):
        return self.ridge_.predict(self._rows(X)) * (np.nan if self.flaw == "view-counts" else 1)


def regressor_with(flaw):
    return LearnerSpec("ols", lambda: LeastSquares(flaw), task="regression", weights=True)


def test_a_plain_regressor_passes():
    assert {run_check(regressor_with(None), check).status for check in CHECKS} == {
        "passed",
        "skipped",
    }


@pytest.mark.parametrize(
    "check", ["target-units", "same-seed", "rows-independent", "row-weights", "view-counts"]
)
def test_a_regressor_s_flaw_is_caught(check):
    assert run_check(regressor_with(check), check).status == "failed"
