"""Absent views, from a data set to its report."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from mvbench import Dataset, InputError, LearnerSpec, Unsuitable, Views, make_learner
from mvbench.learning.adapting import Adapter
from mvbench.planning.keys import dataset_key
from mvbench.registry.catalogue import Registry
from mvbench.report.sections.audit import audit_remarks
from mvbench.tasks import CLASSIFICATION

rng = np.random.default_rng(0)
y = rng.permutation(np.arange(90) % 3)
ARRAYS = [rng.normal(size=(90, w)) + 1.5 * rng.normal(size=(3, w))[y] for w in (3, 4, 2)]
PRESENT = np.arange(90)[:, None] % 4 != [0, 1, 2]
X = Views(ARRAYS, names="abc", present=PRESENT)
EXACT = [s.name for s in Registry().all(LearnerSpec) if s.missing_views and not s.control]
TWO_SPLITS = {"split": {"use": "random", "params": {"repeats": 2}}}


def filled_with(value):
    return X.replace(arrays=[np.where(PRESENT[:, [v]], A, value) for v, A in enumerate(ARRAYS)])


def test_views_carry_their_mask():
    assert Views(ARRAYS).present.shape == (90, 3)
    assert np.array_equal(X[5:9].followed_by(X[:2]).present, PRESENT[[5, 6, 7, 8, 0, 1]])
    assert np.array_equal(X.select(["c"])[:3].present, [[True], [True], [False]])
    assert filled_with(np.nan).is_finite
    with pytest.raises(InputError, match=r"row 1 .* has no view at all"):
        Views([np.eye(2)], present=[[1], [0]])
    with pytest.raises(InputError, match=r"present has shape \(3, 90\)"):
        Views(ARRAYS, present=PRESENT.T)
    with pytest.raises(InputError, match="no plain matrix"):
        SVC().fit(X, y)


def test_the_key_and_the_audit_read_the_mask_and_not_what_is_under_it():
    data, other = Dataset(filled_with(np.nan), y), Dataset(filled_with(5.0), y)
    assert (
        dataset_key(data)
        == dataset_key(other)
        != dataset_key(Dataset(Views(data.views.arrays, "abc"), y))
    )
    assert "25.6% of rows lack the view 'a'." in audit_remarks(CLASSIFICATION.audit(data))
    assert not CLASSIFICATION.audit(data).leaks
    telling = Dataset(X.replace(present=y[:, None] != [0, 1, 2]), y)
    assert CLASSIFICATION.audit(telling).leaks == ("which views a row lacks spells out the label",)


def test_other_learners_get_the_training_mean_and_zeros_if_sparse():
    mixed = X.replace(arrays=[*ARRAYS[:2], sparse.csr_array(ARRAYS[2])])
    fills = [A[:60][PRESENT[:60, v]].mean(axis=0) for v, A in enumerate(ARRAYS[:2])] + [0]
    A = np.hstack([np.where(PRESENT[:, [v]], ARRAYS[v], fills[v]) for v in range(3)])
    expected = LogisticRegression(tol=1e-9).fit(A[:60], y[:60]).predict_proba(A[60:])
    found = make_learner("logistic").fit(mixed[:60], y[:60]).predict_proba(mixed[60:])
    assert found == pytest.approx(expected, abs=1e-4)


def test_a_centred_column_is_filled_with_zero_and_not_with_its_round_off():
    centred = ARRAYS[0] - ARRAYS[0].mean(axis=0)
    assert centred.mean(axis=0).any()
    tiny = 1e-20 * (centred + 1)
    train = Views([np.hstack([centred, tiny]), ARRAYS[1]])
    adapter = Adapter(missing_views=False, kernels=False)
    adapter.fit_transform(train)
    fill = adapter.transform(train[:1].replace(present=[[False, True]])).arrays[0][0]
    assert fill == pytest.approx([0, 0, 0, 1e-20, 1e-20, 1e-20], rel=1e-9, abs=0)


def each_view_alone(make):
    """Probabilities of shape (views, rows, classes), each from the rows that have the view."""
    models = [make().fit(A[m], y[m]) for A, m in zip(ARRAYS, PRESENT.T, strict=True)]
    return np.array([model.predict_proba(A) for model, A in zip(models, ARRAYS, strict=True)])


def test_late_fusion_averages_and_co_training_multiplies_the_views_that_a_row_has():
    alone, there = each_view_alone(lambda: LogisticRegression(tol=1e-9)), PRESENT.T[:, :, None]
    fused = make_learner("late-fusion", c=1).fit(X, y).predict_proba(X)
    assert fused == pytest.approx(alone.mean(axis=0, where=there), abs=1e-3)
    product = alone.prod(axis=0, where=there)
    for name in ("co-training", "co-em"):
        model = make_learner(name, estimator=LogisticRegression(tol=1e-9)).fit(X, y)
        assert model.predict_proba(X) == pytest.approx(
            product / product.sum(axis=1)[:, None], abs=1e-3
        )


def test_the_mean_kernel_is_over_the_views_that_two_rows_share():
    parts = [
        A * m[:, None] / np.sqrt((A[m] ** 2).sum(axis=1).mean())
        for A, m in zip(ARRAYS, PRESENT.T, strict=True)
    ]
    A = np.hstack(parts) / np.sqrt(PRESENT.sum(axis=1))[:, None]
    expected = SVC(kernel="linear", tol=1e-6).fit(A, y == 0).decision_function(A)
    found = make_learner("mean-kernel-svm").fit(X, y == 0).decision_function(X)
    assert found == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("name", EXACT)
def test_learners_that_read_the_mask_never_use_the_fill(name, monkeypatch):
    def scores():
        model = make_learner(name, scale="columns")
        own = {"kernel": "rbf", "random_state": 0, "rounds": 3, "epochs": 5, "trees": 20}
        own |= {"fusion": "stacking"} if name == "late-fusion" else {}
        model.set_params(**{key: own[key] for key in own.keys() & model.get_params().keys()})
        return model.fit(X[:45], y[:45], unlabeled=X[45:70]).decision_function(X[70:])

    before = scores()
    monkeypatch.setattr(
        "mvbench.learning.adapting._mean", lambda rows, _: np.full(rows.shape[1], 9.0)
    )
    assert scores() == pytest.approx(before, abs=0.01)


@pytest.mark.parametrize("name", EXACT)
def test_a_view_may_lack_classes_but_not_all_training_rows(name):
    partial = X.replace(present=np.column_stack([y >= 0, y > 0, y == 2]))
    model = make_learner(name)
    own = {"random_state": 0, "learning_rate": 0.03, "epochs": 60, "trees": 50}
    model.set_params(**{key: own[key] for key in own.keys() & model.get_params().keys()})
    model.fit(partial[:45], y[:45], unlabeled=partial[45:])
    assert np.isfinite(model.decision_function(X)).all()
    assert model.score(partial[45:], y[45:]) > 0.6  # Chance is a third.
    with pytest.raises(Unsuitable, match="'b' is absent from all 90 training rows"):
        make_learner(name).fit(X.replace(present=[[1, 0, 1]] * 90), y)


class Doubling:
    """A stranger's view generator, which knows nothing of masks."""

    def fit(self, X, y):
        return self

    def transform(self, X):
        return Views([2 * A for A in X.arrays], X.names)

    def get_params(self, deep=True):
        return {}


def test_the_report_marks_the_learners_that_were_given_the_fill(run_here, tmp_path):
    once = {"grid": {}}
    suite = {
        "protocol": TWO_SPLITS,
        "datasets": [
            {"use": Dataset(filled_with(np.nan), y), "name": "gaps", "views": [Doubling()]},
            {"use": Dataset(Views(ARRAYS, "abc"), y), "name": "whole"},
            {"use": Dataset(Views(ARRAYS, "abc"), y), "name": "made", "views": ["missing-views"]},
        ],
        "learners": [
            {"use": "late-fusion"} | once,
            {"use": "mean-kernel-svm", "name": "one", "views": ["a"]} | once,
            SVC(),
        ],
    }
    results = run_here(suite)
    assert set(results.scores.status) == {"ok"}
    filled = {record.name: record.filled for record in results.findings.study.datasets}
    assert filled == {"gaps": ("one", "SVC"), "whole": (), "made": ("one", "SVC")}
    report = (tmp_path / "out" / "report.md").read_text()
    [row] = [line for line in report.splitlines() if line.startswith("| gaps") and "±" in line][:1]
    assert ["°" in cell for cell in row.split("|")[2:5]] == [False, True, True]
    assert "a (3 columns, absent from 23 rows)" in report
