"""A task of numbers, written as the architecture page says, needs no change to the shared code."""

from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error

import mvbench
from mvbench import Dataset, LearnerSpec, MetricSpec, Rows, tasks
from mvbench.data.labels import as_targets
from mvbench.learning import MultiViewEstimator, Scale, Training
from mvbench.planning.plan import Selection
from mvbench.submission.packing import pack
from mvbench.submission.verifying import verify
from mvbench.suite.binding import load_suite
from mvbench.suite.lookup import find_reference
from mvbench.tasks.base import ModelOutputs, Task

pytestmark = pytest.mark.slow


class Values(ModelOutputs):
    def numbers(self):
        return [self.predicted[:, None]]

    def arrays(self, metrics):
        return {"predicted": self.predicted}


class Numbers(Task):
    name, splitter, metric = "numbers", "kfold", "none"

    def check_targets(self, dataset):
        pass

    def rows(self, dataset):
        return Rows(dataset.labels > np.median(dataset.labels), dataset.groups, dataset.folds)

    def outputs(self, model, views, classes, calibration):
        return Values(model.predict(views))

    def differences(self, first, second):
        return {"predictions": ~np.isclose(first.arrays["predicted"], second.arrays["predicted"])}

    def losses(self, rows):
        return np.abs(rows.arrays["predicted"] - rows.arrays["labels"])


@dataclass(kw_only=True, repr=False, eq=False)
class Linear(MultiViewEstimator):
    alpha: float = 1.0
    scale: Scale = "none"

    def _training(self, views, y, weights):
        return Training(views, as_targets(y, len(views)), 0, weights=weights)

    def _fit(self, training):
        self.ridge_ = Ridge(self.alpha).fit(training.views.concatenated(), training.codes)

    def predict(self, X):
        return self.ridge_.predict(self.validated(X).concatenated())


def test_it_is_tuned_scored_reported_packed_verified_and_saved(run_here, monkeypatch, tmp_path):
    monkeypatch.setitem(tasks._TASKS, "numbers", Numbers())
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 4))
    y = X @ [1, -2, 0.5, 1] + rng.normal(size=100) / 3
    mae = MetricSpec(
        "mae", mean_absolute_error, False, percent=False, row_values=lambda a, b: abs(a - b)
    )
    suite = {
        "task": "numbers",
        "protocol": {"metrics": [mae], "conditions": ["drop-view"]},
        "datasets": [Dataset([X[:, :2], X[:, 2:]], y)],
        "learners": [
            LearnerSpec.of("linear", Linear, grid={"alpha": [1e4, 1], "scale": ["none"]}),
            {"use": Ridge(1e4), "name": "flat"},
        ],
    }
    results = run_here(suite)
    assert results.counts["ok"] == 10 and results.tests.p.item() < 0.01
    assert results.conditions.mae.notna().all()
    rows = results.predictions(learner="linear").query("split == 0")
    train = np.setdiff1d(range(100), rows.id)
    expected = Ridge(1).fit(X[train], y[train]).predict(X[rows.id])
    assert rows.predicted.to_numpy() == pytest.approx(expected)
    assert results.scores.mae[0] == pytest.approx(mean_absolute_error(y[rows.id], expected))
    assert "class" not in (results.folder / "report.md").read_text(encoding="utf-8")

    pack(results.folder, tmp_path / "pack", suite=load_suite(suite))
    found = verify(load_suite(suite), find_reference(tmp_path / "pack"), Selection())
    assert [each.text for each in found if not each.passed] == []
    model = mvbench.fit(suite, learner="linear")
    assert model.predict([X[:, :2], X[:, 2:]]) == pytest.approx(Ridge(1).fit(X, y).predict(X))
