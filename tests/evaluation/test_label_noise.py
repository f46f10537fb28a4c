from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

import mvbench
from mvbench import Dataset, InputError
from mvbench.evaluation.label_noise import with_label_noise
from mvbench.evaluation.partition import Partition
from mvbench.store.database import Store
from mvbench.submission.packing import pack

LABELS = np.array(["a", "bb", "ccc", "dddd"])[np.arange(12_000) % 4]
DATA = Dataset([np.zeros((len(LABELS), 1))], LABELS)
ROWS = Partition(*np.split(np.arange(len(LABELS)), [6000, 9000, 12_000]), seed=3)


def test_training_and_validation_rows_get_each_other_class_equally_often():
    noisy = with_label_noise(DATA, ROWS, 0.3).labels
    assert np.array_equal(noisy[ROWS.test], LABELS[ROWS.test])
    for rows in (ROWS.train, ROWS.validation):
        for label in np.unique(LABELS):
            given = noisy[rows][LABELS[rows] == label]
            expected = np.where(np.unique(LABELS) == label, 0.7, 0.1)
            shares = np.unique(given, return_counts=True)[1] / len(given)
            assert shares == pytest.approx(expected, abs=0.045)


def test_a_higher_rate_keeps_the_changes_of_a_lower_one():
    low, high = (with_label_noise(DATA, ROWS, rate).labels for rate in (0.1, 0.4))
    assert np.array_equal(low[low != LABELS], high[low != LABELS])


def test_test_labels_play_no_part():
    other = replace(DATA, labels=np.where(np.arange(len(DATA)) < 9000, LABELS, "new"))
    ours, theirs = (with_label_noise(each, ROWS, 0.3).labels[:9000] for each in (DATA, other))
    assert np.array_equal(ours, theirs)


class Reader(ClassifierMixin, BaseEstimator):
    """It reads the true class from a row's feature, and reports how many labels differed."""

    def __init__(self, unused=0):
        self.unused = unused

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.diagnostics_ = {"wrong": float(np.mean(self.predict(X) != y))}
        return self

    def predict(self, X):
        return X.arrays[0][:, 0].astype(int)


def suite(label_noise, tune="cv", **more):
    y = np.arange(2400) % 3
    data = Dataset([np.c_[y, np.arange(2400)]], y)
    return {
        "protocol": {"split": {"use": "random", "params": {"repeats": 2}}, "tune": tune},
        "datasets": [{"use": data, "name": "d", "label_noise": label_noise}],
        "learners": [{"use": mvbench.LearnerSpec("reader", Reader), "grid": {"unused": [0, 1]}}],
    } | more


@pytest.mark.parametrize("tune", ["cv", "holdout", "half-test"])
def test_fitting_and_tuning_meet_the_noise_and_the_metrics_do_not(run_here, tune):
    results = run_here(suite([0, 0.4], tune))
    assert (results.scores.accuracy == 1).all()
    with Store(results.folder) as store:
        cells = list(store.cells())
    assert {cell.dataset for cell, _ in cells} == {"d", "d[label_noise=0.4]"}
    for cell, outcome in cells:
        rate = 0.4 if "0.4" in cell.dataset else 0
        assert outcome.diagnostics["wrong"] == pytest.approx(rate, abs=0.05)
        assert outcome.trials[0].score == pytest.approx(1 - rate, abs=0.1)
    report = (results.folder / "report.md").read_text(encoding="utf-8")
    assert "Noisy training labels" in report and "With probability 0.4" in report


def test_a_fitted_model_meets_it_and_says_so():
    with pytest.warns(UserWarning) as told:
        model = mvbench.fit(suite(0.4))
    assert any("changed about 40% of the labels" in str(each.message) for each in told)
    assert model.diagnostics_["wrong"] == pytest.approx(0.4, abs=0.05)


def test_a_reference_keeps_its_noise_and_takes_no_results_of_another(run_here, tmp_path):
    def at(rate, name):
        datasets = [{"use": "synthetic", "label_noise": rate}]
        return suite(None, "none", datasets=datasets, learners=[{"use": "logistic", "name": name}])

    pack(run_here(at(0.3, "stored"), "first").folder, tmp_path / "pack")
    again = run_here({"against": tmp_path / "pack", "learners": ["logistic"]}, "again")
    assert again.scores.groupby("split").accuracy.nunique().tolist() == [1, 1]
    with pytest.raises(InputError, match=r"'label_noise' is 0\.3 in one and None in the other"):
        pack(run_here(at(None, "clean"), "clean").folder, tmp_path / "pack")


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (suite(20), "label_noise.*a rate from 0 to below 1"),
        (suite([]), "label_noise.*a rate from 0 to below 1"),
        (suite([0.1, 0.1]), "0.1 is listed twice"),
        (suite(0.1, task="regression", learners=["ridge"]), "label_noise.*regression has none"),
        (suite(0.1, "none", task="clustering", learners=["kmeans"]), "clustering has none"),
    ],
)
def test_bad_settings_are_refused(run_here, written, message):
    with pytest.raises(InputError, match=message):
        run_here(written)


def test_a_curve_that_starts_clean_is_ranked_and_tabled_by_its_clean_labels(run_here):
    datasets = [
        {"use": "synthetic", "name": "a", "label_noise": [0, 0.45]},
        {"use": "ionosphere", "name": "b"},
    ]
    protocol = {"split": {"use": "kfold", "params": {"folds": 2}}}
    learners = ["majority", {"use": "logistic", "grid": {}}]
    results = run_here({"protocol": protocol, "datasets": datasets, "learners": learners})
    means = results.summary.query("learner == 'logistic'").set_index("dataset")["mean"]
    [ranked] = results.findings.rankings
    assert ranked.ranking.means["logistic"] == pytest.approx(means[["a", "b"]].mean())
    tables = results.folder / "tables"
    assert "0.45" not in (tables / "accuracy.tex").read_text().split("midrule")[0]
    assert "0.45" in (tables / "labels-label-noise.tex").read_text()
