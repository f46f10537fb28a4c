import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import mvbench
from mvbench.planning.plan import Selection
from mvbench.store.database import Store
from mvbench.submission.packing import pack
from mvbench.submission.verifying import verify
from mvbench.suite.binding import load_suite
from mvbench.suite.lookup import find_reference

METRICS = ["accuracy", "error-auroc", "aurc"]


class Unsure(ClassifierMixin, BaseEstimator):
    """It has no probabilities. Its uncertainty is a row's first feature, or what `how` says."""

    def __init__(self, how="first"):
        self.how = how

    def fit(self, X, y):
        self.model_ = LogisticRegression().fit(X.concatenated(), y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        return self.model_.predict(X.concatenated())

    def uncertainty(self, X):
        first = X.arrays[0][:, 0]
        return {
            "first": first,
            "margin": -np.abs(self.model_.decision_function(X.concatenated())).max(axis=1),
            "centred": first - first.mean(),
            "wide": X.arrays[0],
            "nan": first * np.nan,
        }[self.how]


def unsure(how="first", **more):
    spec = mvbench.LearnerSpec("unsure", Unsure)
    return {"use": spec, **(more or {"params": {"how": how}})}


def data():
    rng, y = np.random.default_rng(0), np.arange(150) % 3
    return mvbench.Dataset([rng.normal(size=(150, 3)) + np.eye(3)[y] for _ in range(2)], y)


def suite(*learners, dataset=None, **protocol):
    split = {"use": "random", "params": {"repeats": 1}}
    return {
        "protocol": {"split": split, "tune": "none", "metrics": METRICS} | protocol,
        "datasets": [dataset or {"use": data()}],
        "learners": list(learners),
    }


def test_a_learners_own_uncertainty_is_scored_and_else_its_top_probability(run_here):
    results = run_here(suite(unsure(), "logistic", "svm"))
    scores = results.scores.set_index("learner")["error-auroc"]
    own, plain = (results.predictions(learner=name) for name in ("unsure", "logistic"))
    assert own.uncertainty.tolist() == data().views.arrays[0][own.id, 0].tolist()
    for name, rows, uncertainty in [
        ("unsure", own, own.uncertainty),
        ("logistic", plain, 1 - plain.filter(like="p:").max(axis=1)),
    ]:
        assert scores[name] == pytest.approx(
            roc_auc_score(rows.label != rows.predicted, uncertainty)
        )
    assert np.isnan(scores["svm"])


def test_it_is_stored_under_each_condition(run_here):
    conditions = [{"use": "noise", "sweep": {"sigma": [0, 1]}}]
    with Store(run_here(suite(unsure(), conditions=conditions)).folder) as store:
        [(cell, _)] = store.cells()
        rows = store.result(cell.key)[1]
    same, noisy = (each.arrays["uncertainty"] for each in rows.altered.values())
    assert np.array_equal(same, rows.arrays["uncertainty"])
    assert 0.5 < np.std(noisy - same) < 1.5


def test_tuning_can_go_by_it(run_here):
    learner = unsure(grid={"how": ["first", "margin"]})
    scores = run_here(suite(learner, "svm", tune="cv", metrics=["aurc"])).scores
    assert "margin" in str(scores.params[0])
    assert "aurc needs uncertainty or probabilities" in scores.reason[1]


@pytest.mark.parametrize(("how", "reason"), [("wide", "uncertainty gave shape"), ("nan", "NaN")])
def test_a_broken_uncertainty_fails_the_cell_only_if_a_metric_reads_it(run_here, how, reason):
    assert reason in run_here(suite(unsure(how))).scores.reason[0]
    assert run_here(suite(unsure(how), metrics=["accuracy"]), "other").scores.status[0] == "ok"


@pytest.mark.parametrize("how", ["first", "centred"])
def test_one_that_depends_on_the_other_test_rows_is_marked(run_here, how):
    with Store(run_here(suite(unsure(how))).folder) as store:
        [(_, outcome)] = store.cells()
    assert outcome.batch_dependent == (how == "centred")


def test_a_pack_gives_the_same_scores_and_verifies(run_here, tmp_path):
    written = suite(
        "logistic", "naive-bayes", dataset={"use": "synthetic"}, metrics=[*METRICS, "ece"]
    )
    first = run_here(written, "first")
    pack(first.folder, tmp_path / "pack")
    again = run_here({"against": tmp_path / "pack"}, "again")
    ours, theirs = (
        each.scores.set_index("learner")[METRICS].sort_index() for each in (first, again)
    )
    assert ours.notna().all(axis=None) and ours.equals(theirs)
    checks = list(verify(load_suite(written), find_reference(tmp_path / "pack"), Selection()))
    assert checks and all(each.passed for each in checks)
