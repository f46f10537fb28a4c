"""Generators and conditions that read the labels take a continuous target for a number."""

from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mvbench import (
    ConditionSpec,
    Dataset,
    LearnerSpec,
    MultiViewRegressor,
    ParameterError,
    Unsuitable,
    ViewGeneratorSpec,
    Views,
)
from mvbench.registry.catalogue import Registry

X, Y = load_diabetes(return_X_y=True)
SELECT = "sklearn.feature_selection.SelectKBest"


@dataclass(kw_only=True, repr=False, eq=False)
class Linear(MultiViewRegressor):
    def _fit(self, training):
        self.model_ = LinearRegression().fit(training.views.concatenated(), training.targets)

    def _predict(self, X):
        return self.model_.predict(X.concatenated())


def conflict(targets):
    """Which target each of two views shows, after every row has had one swapped."""
    views = Views([targets[:, None], targets[:, None]])
    make = Registry(task="regression").get(ConditionSpec, "conflict").make
    return np.hstack(make(views, views, 0, targets, share=1).arrays)


def transform(transformer, task="regression", **params):
    spec = Registry(task=task).get(ViewGeneratorSpec, "transform")
    return spec.build(transformer=transformer, **params)


def test_conflict_takes_one_view_from_a_row_with_a_distant_target():
    nearer, further = np.sort(np.abs(conflict(Y) - Y[:, None]), axis=1).T
    assert not nearer.any()
    assert further.min() >= (np.percentile(Y, 75) - np.percentile(Y, 25)) / 2


def test_conflict_finds_another_target_where_most_are_zero():
    targets = np.r_[np.zeros(90), np.arange(1.0, 11)]
    assert (np.ptp(conflict(targets), axis=1) >= 2.5).all()


def test_conflict_refuses_targets_that_are_all_alike():
    with pytest.raises(Unsuitable, match="different targets"):
        conflict(np.ones(20))


@pytest.mark.parametrize(
    ("task", "kept"), [("regression", "trend"), ("classification", "by parity")]
)
@pytest.mark.parametrize("nested", [False, True])
def test_a_selector_scores_whole_numbers_as_the_task_reads_them(task, kept, nested):
    y = np.arange(200.0) % 10
    noise = np.random.default_rng(0).normal(size=(200, 2))
    views = Views([np.c_[y, y % 2] + noise * [2, 0.01]], columns=[["trend", "by parity"]])
    if nested:
        selector = transform(make_pipeline(StandardScaler(), SelectKBest(k=1)), task)
    else:
        selector = transform(SELECT, task, k=1)
    assert selector.fit_transform(views, y).columns[0] == (kept,)


def test_a_target_encoder_gives_each_category_its_mean_of_whole_numbers():
    y = np.arange(200) % 10
    views = Views([(y[:, None] >= 5).astype(float)])
    encoder = transform("sklearn.preprocessing.TargetEncoder", smooth=0.0).fit(views, y)
    assert np.unique(encoder.transform(views).arrays[0]).tolist() == [2, 7]


@pytest.mark.parametrize(
    "transformer",
    [
        "sklearn.discriminant_analysis.LinearDiscriminantAnalysis",
        "sklearn.neighbors.NeighborhoodComponentsAnalysis",
        {
            "use": "sklearn.feature_selection.RFE",
            "params": {"estimator": {"use": "sklearn.svm.SVC"}},
        },
        SelectKBest(chi2),
    ],
)
def test_a_transformer_that_needs_classes_is_refused(transformer):
    with pytest.raises(ParameterError, match="needs classes, and the task is regression"):
        transform(transformer).fit(Views([X]), Y)


def test_a_run_selects_features_and_loses_by_conflict(run_here):
    select = {"use": "transform", "params": {"transformer": SELECT, "k": 3}}
    conditions = [{"use": "conflict", "sweep": {"share": [1.0]}}]
    suite = {
        "task": "regression",
        "protocol": {"split": {"use": "kfold", "params": {"folds": 2}}, "conditions": conditions},
        "datasets": [{"use": Dataset([X[:, :4], X[:, 4:]], Y), "views": [select]}],
        "learners": [LearnerSpec.of("linear", Linear)],
    }
    results = run_here(suite)
    assert results.scores["r2"].min() > 0.3
    assert results.conditions["r2"].max() < 0.1
