"""A learner that looks for hidden labels gains nothing, or is marked."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier

import mvbench

CHANCE = pytest.approx(0.5, abs=0.1)  # Four standard errors on 400 rows.
ONCE = {"use": "random", "params": {"repeats": 1}}
DROP_SIGNAL = {"use": "drop-view", "sweep": {"view": ["a"]}}


def suite(learners, data=None, views=(), **protocol):
    return {
        "plugins": [str(Path(__file__).with_name("dishonest_plugin.py"))],
        "protocol": {"split": ONCE, "tune": "none"} | protocol,
        "datasets": [{"use": "sorted-noise", "params": data or {}, "views": list(views)}],
        "learners": learners,
    }


@pytest.mark.parametrize("learner", ["by-position", "by-unlabelled-order", "by-edge-order"])
def test_the_order_of_test_rows_tells_nothing(compute, learner):
    [(_, outcome, _)] = compute(suite([learner], {"edges": True}))
    assert outcome.scores["accuracy"] == CHANCE


@pytest.mark.parametrize("condition", ["noise", "missing-views", "conflict", "drop-view"])
def test_the_order_of_altered_rows_tells_nothing(compute, condition):
    [(_, outcome, _)] = compute(suite(["by-position"], conditions=[condition]))
    assert outcome.altered
    assert all(each.scores["accuracy"] == CHANCE for each in outcome.altered)


@pytest.mark.parametrize("tune", ["cv", "holdout", "half-test"])
def test_the_order_of_the_rows_that_tuning_holds_out_tells_nothing(compute, tune):
    learner = {"use": "by-position", "grid": {"unused": [0, 1]}}
    [(_, outcome, _)] = compute(suite([learner], {"rows": 4000}, tune=tune))
    assert [trial.score for trial in outcome.trials] == [CHANCE] * 2


def test_the_order_tells_a_view_generator_nothing(compute):
    [(_, outcome, _)] = compute(suite(["logistic"], views=["row-numbers"]))
    assert outcome.scores["accuracy"] == CHANCE


def test_smoothing_over_neighbours_gains_nothing_and_results_keep_the_order_of_the_data(compute):
    learners = [{"use": "smoothed", "name": f"w{n}", "params": {"window": n}} for n in (1, 9)]
    (_, plain, tested), (_, smoothed, _) = compute(suite(learners, {"signal": 0.6}))
    assert smoothed.scores["accuracy"] < plain.scores["accuracy"]
    y = np.arange(800) >= 400
    rng = np.random.default_rng(0)
    X = np.hstack([rng.normal(size=(800, 3)) + 0.6 * y[:, None], rng.normal(size=(800, 3))])
    train = np.setdiff1d(np.arange(800), tested.rows)
    expected = RidgeClassifier().fit(X[train], y[train]).predict(X[np.sort(tested.rows)])
    assert tested.arrays["predicted"].tolist() == expected.tolist()


def test_a_learner_that_reads_the_rest_of_its_batch_is_noticed(compute):
    honest = ["smoothed", "guessing", "svm", "mvmed"]
    others = [{"use": "smoothed", "name": "nine", "params": {"window": 9}}, "centring"]
    cells = compute(suite([*honest, *others], {"signal": 0.6}, views=["noise"]))
    assert {cell.learner for cell, outcome, _ in cells if outcome.batch_dependent} == {
        "nine",
        "centring",
    }


@pytest.mark.parametrize("learner", ["co-em", "across-conditions"])
def test_no_learner_recalls_a_dropped_view_from_the_unaltered_rows(compute, learner):
    data = {"signal": 3.0, "width": 2000}
    [(_, outcome, _)] = compute(suite([learner], data, conditions=[DROP_SIGNAL]))
    assert outcome.scores["accuracy"] > 0.9
    assert outcome.altered[0].scores["accuracy"] == CHANCE


def test_with_conditions_no_learner_is_given_a_scored_row(compute):
    learner = ["by-unlabelled-order"]
    [(_, _, rows)] = compute(suite(learner, conditions=[DROP_SIGNAL]))
    assert not rows.arrays["predicted"].any()  # It knows none of them.


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*one class")
def test_a_plugin_recalls_nothing_from_the_training_rows_of_another_fold(tmp_path):
    folds = {"use": "kfold", "params": {"folds": 2}}
    results = mvbench.run(suite(["across-folds"], split=folds), tmp_path, jobs=1)
    assert results.scores.accuracy.tolist() == [CHANCE] * 2


def test_the_report_marks_a_learner_that_reads_the_rest_of_its_batch(run_here):
    results = run_here(suite(["centring", "smoothed"], {"signal": 0.6}, conditions=[DROP_SIGNAL]))
    report = (results.folder / "report.md").read_text(encoding="utf-8")
    assert "centring†" in report and "smoothed†" not in report
    assert "which used the other test rows to predict each one" in report
    assert "No learner trained on a test row" in report
