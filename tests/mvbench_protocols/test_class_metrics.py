import numpy as np
import pytest
from sklearn import metrics

from mvbench_protocols import mvbench_metrics

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:sklearn")

SPECS = {spec.name: spec for spec in mvbench_metrics()}
PEERS = {
    "balanced-accuracy": metrics.balanced_accuracy_score,
    "macro-f1": lambda y, guess: metrics.f1_score(y, guess, average="macro"),
    "mcc": metrics.matthews_corrcoef,
    "roc-auc": lambda y, scores: np.mean(
        [metrics.roc_auc_score(y == k, scores[:, k]) for k in np.unique(y)]
    ),
}


def answers(name, rows, classes):
    """Unbalanced labels, and tied scores or the predictions from them."""
    rng = np.random.default_rng(rows)
    y = np.r_[np.arange(2 * classes) % classes, rng.integers(classes, size=(2, rows)).min(axis=0)]
    scores = np.round(rng.normal(size=(len(y), classes)) + np.eye(classes)[y], 1)
    return (y, scores, np.arange(classes)) if name == "roc-auc" else (y, scores.argmax(axis=1))


def check_against_brute_force(name, y, said, *classes):
    n, value = len(y), PEERS[name](y, said)
    left_out = np.array([PEERS[name](np.delete(y, at), np.delete(said, at, 0)) for at in range(n)])
    rows = SPECS[name].row_values(y, said, *classes)
    assert SPECS[name].make(y, said, *classes) == pytest.approx(value)
    assert rows.mean() == pytest.approx(value)
    assert rows.var(ddof=1) / n == pytest.approx((n - 1) * left_out.var())
    assert rows - value == pytest.approx((n - 1) * (left_out.mean() - left_out), abs=1e-9)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("name", PEERS)
def test_values_and_row_values_match_leave_one_out_of_scikit_learn(name, classes):
    check_against_brute_force(name, *answers(name, 30, classes))


@pytest.mark.parametrize(
    ("y", "guess"),
    [
        ([0, 0, 1, 1, 2, 3], [0, 4, 1, 0, 2, 1]),  # Classes of one row, and one only predicted.
        ([0, 0, 1, 1, 1], [1, 1, 1, 1, 1]),
        ([0, 0, 1, 1], [0, 0, 1, 1]),
    ],
)
@pytest.mark.parametrize("name", ["balanced-accuracy", "macro-f1", "mcc"])
def test_rare_and_absent_classes_count_as_in_scikit_learn(name, y, guess):
    check_against_brute_force(name, np.array(y), np.array(guess))


@pytest.mark.parametrize("name", PEERS)
def test_spelling_changes_nothing(name):
    y, said, *classes = given = answers(name, 200, 5)
    words, spec = np.array(["z", "10", "b", "9", "a"]), SPECS[name]
    order = np.argsort(words)
    spelt = (words[y], said[:, order], words[order]) if classes else (words[y], words[said])
    assert spec.make(*spelt) == spec.make(*given)
    assert np.allclose(spec.row_values(*spelt), spec.row_values(*given))


def test_auc_counts_the_classes_present_and_is_nan_where_undefined():
    y, scores, classes = answers("roc-auc", 40, 3)
    auc, kept = SPECS["roc-auc"], y != 1
    assert auc.make(y[kept], scores[kept], classes) == pytest.approx(
        PEERS["roc-auc"](y[kept], scores[kept])
    )
    for undefined in [(y * 0, scores, classes), (y, scores * np.nan, classes)]:
        assert np.isnan(auc.make(*undefined))
        assert np.isnan(auc.row_values(*undefined)).all()
    lone = auc.row_values(np.array([0, 0, 1]), np.array([[3, 1], [1, 3], [2, 2]]), [0, 1])
    assert lone.mean() == 0.5
    with pytest.raises(ValueError, match="a column of scores for each class"):
        auc.make(y, scores[:, 0], classes)
