import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

import mvbench
from mvbench import Dataset, InputError, Rows
from mvbench.learning.folds import cross_validation
from mvbench.planning.plan import make_plan
from mvbench.suite.binding import load_suite

rng = np.random.default_rng(0)
SICK = np.arange(600) % 5 == 0
X = rng.normal(size=(600, 3)) + 0.7 * SICK[:, None]
TRAIN, TEST = np.arange(180), np.arange(180, 600)


def suite(threshold, learner=None, labels=None, grid=None, **protocol):
    labels = np.where(SICK, "IBD", "control") if labels is None else labels
    data = Dataset([X], labels, folds=np.where(np.arange(600) < 180, "train", "test"))
    learner = learner or {"use": LogisticRegression(), "grid": grid or {}}
    return {
        "protocol": {"split": "given"} | protocol,
        "datasets": [{"use": data, "name": "data", "positive": labels[0].item()}],
        "learners": [learner | {"threshold": threshold}],
    }


def held_out_risks():
    [job] = make_plan(load_suite(suite(0.5)), ["data"], offline=True).jobs.values()
    folds = cross_validation(Rows(SICK[TRAIN]), 3, job.rows.seed, all_classes=True)
    cv = [tuple(map(np.flatnonzero, fold)) for fold in folds]
    found = cross_val_predict(
        LogisticRegression(), X[TRAIN], SICK[TRAIN], cv=cv, method="predict_proba"
    )
    return found[:, 1]


def chosen(compute, rule):
    """The threshold, once the test rows are known to have been predicted by it."""
    [(_, outcome, rows)] = compute(suite(rule))
    value = outcome.diagnostics["threshold"]
    risks = LogisticRegression().fit(X[TRAIN], SICK[TRAIN]).predict_proba(X[TEST])[:, 1]
    assert (rows.classes[rows.arrays["predicted"]] == "IBD").tolist() == (risks >= value).tolist()
    return value


MEASURES = {
    "sensitivity": metrics.recall_score,
    "specificity": lambda y, said: metrics.recall_score(~y, ~said),
    "precision": metrics.precision_score,
}


@pytest.mark.parametrize(
    ("name", "least"), [("sensitivity", 0.9), ("specificity", 0.8), ("precision", 0.5)]
)
def test_a_target_is_just_met_on_the_held_out_training_rows(compute, name, least):
    risks, value = held_out_risks(), chosen(compute, {name: least})
    meeting = [cut for cut in risks if MEASURES[name](SICK[TRAIN], risks >= cut) >= least]
    expected = max(meeting) if name == "sensitivity" else min(meeting)
    assert (risks >= value).tolist() == (risks >= expected).tolist()


@pytest.mark.parametrize(
    ("name", "measure"),
    [("balanced-accuracy", metrics.balanced_accuracy_score), ("error", metrics.accuracy_score)],
)
def test_a_metric_is_at_its_best_on_the_held_out_training_rows(compute, name, measure):
    risks, value = held_out_risks(), chosen(compute, name)
    best = max(measure(SICK[TRAIN], risks >= cut) for cut in risks)
    assert measure(SICK[TRAIN], risks >= value) == pytest.approx(best)


def test_a_probability_is_taken_as_it_is(compute):
    assert chosen(compute, 0.2) == 0.2


@pytest.mark.parametrize("calibrate", [None, "sigmoid"])
def test_a_saved_margin_learner_keeps_the_threshold_of_its_run(compute, calibrate):
    learner = {"use": "svm", "grid": {"c": [0.1, 1]}, "calibrate": calibrate}
    written = suite({"sensitivity": 0.9}, learner)
    [(_, outcome, rows)] = compute(written)
    with pytest.warns(UserWarning, match="cohort"):
        model = mvbench.fit(written)
    assert model.threshold_ == outcome.diagnostics["threshold"]
    said = model.predict(X[TEST])
    assert said.tolist() == rows.classes[rows.arrays["predicted"]].tolist()
    # Chosen on 36 positive rows, it has a standard deviation of about 0.07.
    assert metrics.recall_score(SICK[TEST], said == "IBD") == pytest.approx(0.9, abs=0.2)


def test_tuning_scores_each_point_at_its_own_threshold(compute):
    written = suite("balanced-accuracy", grid={"C": [1e-4, 1e-3]}, metrics=["balanced-accuracy"])
    [(_, outcome, _)] = compute(written)
    assert all(trial.score > 0.65 for trial in outcome.trials)  # At 0.5, all rows get one class.


def test_the_test_labels_have_no_part_in_it(compute):
    labels = np.where(SICK, "IBD", "control")
    labels[TEST] = labels[TEST][::-1]
    true, other = (compute(suite("mcc", labels=each))[0] for each in (None, labels))
    assert true[1].diagnostics == other[1].diagnostics


def test_what_cannot_have_a_threshold_is_told_why(compute):
    def reason(*arguments, **options):
        return compute(suite(*arguments, **options))[0][1].reason

    assert "two classes, and the data has 3" in reason("mcc", labels=np.arange(600) % 3)
    assert "is a probability, and the learner gives none" in reason(0.3, {"use": "svm"})
    for rule, message in [
        ("roc-auc", "no threshold changes"),
        ({"recall": 1}, "one of"),
        (7, "one of"),
    ]:
        with pytest.raises(InputError, match=f"threshold: .*{message}"):
            load_suite(suite(rule))
