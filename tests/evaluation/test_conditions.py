"""One fit, scored again on altered test rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression

from mvbench import Dataset, Views

CONDITIONS = [
    {"use": "missing-views", "sweep": {"rate": [0.2, 0.5]}},
    {"use": "noise", "sweep": {"sigma": [0, 3]}},
    {"use": "conflict", "sweep": {"share": [0.5]}},
    "drop-view",
]
TRAIN, TEST = np.arange(90), np.arange(90, 180)


class Counting(ClassifierMixin, BaseEstimator):
    """Logistic regression that writes a line for each fit."""

    def __init__(self, c=1.0, log=""):
        self.c = c
        self.log = log

    def fit(self, X, y):
        with open(self.log, "a") as file:  # noqa: PTH123
            file.write("fit\n")
        self.model_ = LogisticRegression(C=self.c).fit(np.hstack(X.arrays), y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        return self.model_.predict(np.hstack(X.arrays))

    def predict_proba(self, X):
        return self.model_.predict_proba(np.hstack(X.arrays))


def cohorts(scrambled=False):
    rng = np.random.default_rng(0)
    codes = np.arange(180) % 3
    arrays = [rng.normal(size=(180, 4)) + rng.normal(size=(3, 4))[codes] for _ in "abc"]
    if scrambled:
        codes[TEST] = rng.permutation(codes[TEST])
    folds = np.repeat(["train", "test"], 90)
    return Dataset(Views(arrays, list("abc")), np.array(["x", "y", "z"])[codes], folds=folds)


@pytest.fixture
def suite(tmp_path):
    def suite(scrambled=False, learners=(), **protocol):
        counting = Counting(log=str(tmp_path / "fits"))
        return {
            "protocol": {"split": "given", "conditions": CONDITIONS, **protocol},
            "datasets": [{"use": cohorts(scrambled), "name": "cohorts"}],
            "learners": [
                {"use": counting, "name": "counting", "grid": {"c": [0.001, 1]}},
                *learners,
            ],
        }

    return suite


@pytest.fixture
def fits(tmp_path):
    return lambda: len((tmp_path / "fits").read_text().splitlines())


def test_conditions_cost_no_fit(run_here, suite, fits):
    run_here(suite(conditions=[]), "plain")
    assert fits() == 2 * 3 + 1
    results = run_here(suite(), "altered")
    assert fits() == 2 * (2 * 3 + 1)
    assert len(results.conditions) == 2 + 2 + 1 + 3
    assert results.times["fits"].tolist() == [7]


def test_a_further_metric_fits_nothing_and_another_first_one_tunes_again(run_here, suite, fits):
    run_here(suite())
    before = fits()
    added = run_here(suite(metrics=["accuracy", "log-loss"]))
    assert fits() == before
    fresh = run_here(suite(metrics=["accuracy", "log-loss"]), "fresh")
    pd.testing.assert_frame_equal(added.conditions, fresh.conditions)
    pd.testing.assert_frame_equal(added.summary, fresh.summary)
    run_here(suite(metrics=["log-loss", "accuracy"]))
    assert fits() == 3 * before


def test_test_labels_reach_no_prediction_but_those_under_conflict(run_here, suite):
    others = ["late-fusion", {"use": "mvmed", "grid": {"c": [2, 8]}, "calibrate": "sigmoid"}]
    true, scrambled = (run_here(suite(flag, others), f"out-{flag}") for flag in (False, True))
    plain = run_here(suite(learners=others, conditions=[]), "plain")
    assert true.counts["ok"] == 3
    for results in (scrambled, plain):
        pd.testing.assert_frame_equal(results.trials, true.trials)
    for condition in (None, "missing-views", "noise", "drop-view", "conflict"):
        a, b = (each.predictions(condition=condition) for each in (true, scrambled))
        assert not a["label"].equals(b["label"])
        assert a.drop(columns="label").equals(b.drop(columns="label")) == (condition != "conflict")


def test_scikit_learn_recomputes_every_score_from_the_predictions(run_here, suite):
    def scores(rows):
        p = rows[["p:x", "p:y", "p:z"]].to_numpy()
        return {
            "accuracy": metrics.accuracy_score(rows.label, rows.predicted),
            "macro-f1": metrics.f1_score(rows.label, rows.predicted, average="macro"),
            "log-loss": metrics.log_loss(rows.label, p),
            "roc-auc": metrics.roc_auc_score(rows.label, p, multi_class="ovr"),
        }

    names = ["accuracy", "macro-f1", "log-loss", "roc-auc"]
    split = {"use": "random", "params": {"repeats": 2}}
    results = run_here(suite(learners=["late-fusion"], metrics=names, split=split))
    assert (len(results.scores), len(results.conditions)) == (4, 32)
    for row in [*results.scores.to_dict("records"), *results.conditions.to_dict("records")]:
        rows = results.predictions(
            "cohorts", row["learner"], row.get("condition"), row.get("level")
        )
        expected = scores(rows[rows.split == row["split"]])
        assert {name: row[name] for name in names} == pytest.approx(expected)


def test_a_learner_without_a_mask_sees_the_training_mean_for_a_dropped_view(run_here, suite):
    data, results = cohorts(), run_here(suite(tune="none"))
    X = np.hstack(data.views.arrays)
    model = LogisticRegression(C=0.001).fit(X[TRAIN], np.asarray(data.labels)[TRAIN])
    unaltered = model.predict_proba(X[TEST])
    X[TEST, 4:8] = X[TRAIN, 4:8].mean(axis=0)
    for condition, level, expected in [
        ("drop-view", "b", model.predict_proba(X[TEST])),
        ("noise", 0, unaltered),
    ]:
        rows = results.predictions(condition=condition, level=level)
        assert rows[["p:x", "p:y", "p:z"]].to_numpy() == pytest.approx(expected)


@pytest.mark.parametrize("condition", ["missing-views", "drop-view"])
def test_a_condition_that_needs_several_views_alters_the_generated_ones(run_here, condition):
    results = run_here(
        {
            "protocol": {"split": "kfold", "tune": "none", "conditions": [condition]},
            "datasets": [{"use": "ionosphere", "views": ["pca-split"]}],
            "learners": ["logistic"],
        }
    )
    assert len(results.conditions) and results.conditions.accuracy.notna().all()
    assert results.conditions.accuracy.mean() < results.scores.accuracy.mean()


@pytest.mark.parametrize("as_condition", [True, False])
def test_noise_leaves_the_codes_of_categories_alone(compute, tmp_path, as_condition):
    rng = np.random.default_rng(0)
    colour = rng.choice(["red", "green", "blue", "grey"], 200)
    table = {"colour": colour, "x": rng.normal(size=200), "label": np.isin(colour, ["red", "blue"])}
    pd.DataFrame(table).to_csv(tmp_path / "colours.csv", index=False)
    noise = {"use": "noise", "params": {"view": 0, "level": 1e-6}}
    conditions = [{"use": "noise", "sweep": {"sigma": [1e-6]}}]
    [(_, outcome, _)] = compute(
        {
            "protocol": {
                "split": {"use": "random", "params": {"repeats": 1}},
                "conditions": conditions if as_condition else [],
            },
            "datasets": [
                {
                    "use": "file",
                    "params": {"path": tmp_path / "colours.csv", "categorical": ["colour"]},
                    "views": ["one-hot"] if as_condition else [noise, "one-hot"],
                }
            ],
            "learners": ["logistic"],
        }
    )
    assert (outcome.altered[0] if as_condition else outcome).scores["accuracy"] == 1
