import json

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from mvbench import Dataset, LearnerSpec, Views
from mvbench.evaluation import tuning
from mvbench.tasks.classes import calibration

RNG = np.random.default_rng(0)
Y = np.arange(160) % 2
X = RNG.normal(size=(160, 300))
X[:, :3] += 0.8 * Y[:, None]
X[:, -1] = np.arange(160) / 1000
DATA = Dataset(Views([X]), Y, folds=np.repeat(["train", "test"], 80))
RIDGE = {"use": "sklearn", "params": {"estimator": "sklearn.linear_model.RidgeClassifier"}}


def suite(learner, **protocol):
    return {
        "protocol": {"split": "given", **protocol},
        "datasets": [{"use": DATA, "name": "wide"}],
        "learners": [learner],
    }


@pytest.fixture
def folds(monkeypatch):
    """The folds that a cell drew from its training rows."""
    drawn = []

    def recording(function):
        def record(*arguments):
            masks = function(*arguments)
            drawn[:] = [tuple(map(np.flatnonzero, fold)) for fold in masks]
            return masks

        return record

    for module, name in [(tuning, "tuning_folds"), (calibration, "calibration_folds")]:
        monkeypatch.setattr(module, name, recording(getattr(module, name)))
    return drawn


@pytest.mark.parametrize(("tune", "sizes"), [("cv", [27, 27, 26]), ("holdout", [16])])
def test_feature_selection_is_tuned_inside_the_folds(run_here, folds, tune, sizes):
    top = {"transformer": "sklearn.feature_selection.SelectKBest"}
    steps = [{"use": "transform", "name": "top", "params": top}]
    results = run_here(suite({**RIDGE, "pipeline": steps, "grid": {"top__k": [3, 40]}}, tune=tune))
    assert sorted(len(choosing) for _, choosing in folds) == sorted(sizes)
    models = [make_pipeline(SelectKBest(k=k), RidgeClassifier()) for k in (3, 40)]
    expected = [cross_val_score(model, X[:80], Y[:80], cv=folds).mean() for model in models]
    assert results.trials["score"].tolist() == pytest.approx(expected)
    refitted = models[np.argmax(expected)].fit(X[:80], Y[:80])
    assert results.predictions()["predicted"].tolist() == refitted.predict(X[80:]).tolist()


def test_calibration_gives_scikit_learns_probabilities(run_here, folds):
    results = run_here(suite({**RIDGE, "calibrate": "sigmoid"}, metrics=["log-loss"]))
    peer = CalibratedClassifierCV(RidgeClassifier(), cv=folds, ensemble=False).fit(X[:80], Y[:80])
    expected = peer.predict_proba(X[80:])[:, 1]
    assert results.predictions()["p:1"].to_numpy() == pytest.approx(expected, abs=1e-4)


def test_a_random_search_spends_its_trials_on_ranges_and_repeats_no_listed_point(run_here):
    def tried(values, out):
        search = {"use": "random", "params": {"trials": 8}}
        results = run_here(suite({**RIDGE, "grid": {"alpha": values}}, search=search), out)
        assert results.trials["chosen"].sum() == 1
        return [json.loads(point)["alpha"] for point in results.trials["params"]]

    drawn = tried({"log-uniform": [1e-4, 1e4]}, "range")
    assert len(set(drawn)) == 8
    assert 1e-4 <= min(drawn) < 1 < max(drawn) <= 1e4
    assert len(set(tried(list(range(1, 11)), "long"))) == 8
    assert tried([1, 2, 3], "short") == [1, 2, 3]


class Stopping(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, validation):
        self.classes_ = np.unique(y)
        self.diagnostics_ = {
            "fitting": X.arrays[0][:, -1] * 1000,
            "stopping": validation[0].arrays[0][:, -1] * 1000,
            "labels": validation[1],
        }
        return self

    def predict(self, X):
        return np.zeros(len(X), dtype=int)


def test_validation_rows_are_cut_from_the_training_rows(run_here):
    frame = run_here(suite({"use": LearnerSpec("stopping", Stopping, validation=True)})).diagnostics
    rows = {name: part["value"].round().astype(int) for name, part in frame.groupby("name")}
    assert sorted([*rows["fitting"], *rows["stopping"]]) == list(range(80))
    assert len(rows["stopping"]) == 16
    assert rows["labels"].tolist() == Y[rows["stopping"]].tolist()
