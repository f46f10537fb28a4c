import numpy as np
import pytest
from sklearn.metrics import precision_score, recall_score

from mvbench import Dataset, Unsuitable
from mvbench_protocols import mvbench_metrics

SPECS = {spec.name: spec for spec in mvbench_metrics()}
# Each takes whether the rows are positive, and whether they are predicted so.
PEERS = {
    "sensitivity": recall_score,
    "specificity": lambda actual, predicted: recall_score(~actual, ~predicted),
    "precision": precision_score,
}


def answers(classes, rows=25):
    rng = np.random.default_rng(0)
    labels = rng.choice(classes, rows)
    return labels, np.where(rng.random(rows) < 0.5, labels, rng.choice(classes, rows))


@pytest.mark.parametrize(
    ("classes", "named", "positive"),
    [
        (["ill", "well"], None, "well"),
        (["ill", "well"], "ill", "ill"),
        ([1.0, 2.0, 3.0], "2", 2.0),
    ],
)
@pytest.mark.parametrize("name", PEERS)
def test_values_and_row_values_match_leave_one_out_of_scikit_learn(name, classes, named, positive):
    labels, predictions = answers(classes)
    actual, predicted, n = labels == positive, predictions == positive, len(labels)
    value = PEERS[name](actual, predicted)
    left_out = np.array(
        [PEERS[name](np.delete(actual, at), np.delete(predicted, at)) for at in range(n)]
    )
    assert SPECS[name].make(labels, predictions, positive=named) == pytest.approx(value)
    rows = SPECS[name].row_values(labels, predictions, positive=named)
    assert rows == pytest.approx(n * value - (n - 1) * left_out)


@pytest.mark.parametrize("name", PEERS)
def test_three_classes_need_the_positive_one_named(name):
    with pytest.raises(Unsuitable, match=r"3 classes.*Set 'positive'"):
        SPECS[name].make(*answers([0, 1, 2]))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "labels", "predictions"),
    [
        ("sensitivity", ["a", "a"], ["a", "b"]),
        ("sensitivity", ["a", "a"], ["a", "a"]),
        ("specificity", ["b", "b"], ["a", "b"]),
        ("precision", ["a", "b"], ["a", "a"]),
    ],
)
def test_a_share_of_no_rows_is_nan(name, labels, predictions):
    given = np.array(labels), np.array(predictions)
    assert np.isnan(SPECS[name].make(*given, positive="b"))
    assert np.isnan(SPECS[name].row_values(*given, positive="b")).all()


def test_a_single_positive_row_gives_row_values_without_spread():
    rows = SPECS["sensitivity"].row_values(np.array([0, 0, 1]), np.array([0, 1, 1]))
    assert rows.tolist() == [1, 1, 1]


def test_a_run_scores_tests_and_names_the_positive_class(run_here):
    y = np.where(np.arange(120) % 3 == 0, "ill", "well")
    X = np.random.default_rng(0).normal(size=(120, 3)) + (y == "ill")[:, None]
    protocol = {"split": {"use": "random", "params": {"repeats": 3}}, "tune": "none"}
    results = run_here(
        {
            "protocol": protocol | {"metrics": list(PEERS)},
            "datasets": [{"use": Dataset([X], y), "name": "clinic", "positive": "ill"}],
            "learners": ["logistic", "naive-bayes"],
        }
    )
    report = (results.folder / "report.md").read_text(encoding="utf-8")
    scores = results.scores.set_index(["learner", "split"])
    for name, peer in PEERS.items():
        for cell, rows in results.predictions().groupby(["learner", "split"]):
            expected = peer(rows.label == "ill", rows.predicted == "ill")
            assert scores.loc[cell, name] == pytest.approx(expected)
        assert f"{name} is that of the class 'ill' on clinic." in report
    two_way = results.tests[results.tests.test == "two-way"].dropna(subset="p")
    assert set(two_way.metric) == set(PEERS)
