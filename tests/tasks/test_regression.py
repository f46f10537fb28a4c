"""A run of regression gives what the same steps give in scikit-learn."""

import lzma
from dataclasses import dataclass

import joblib
import numpy as np
import pytest
from scipy import sparse, stats
from sklearn import metrics
from sklearn.base import is_regressor
from sklearn.datasets import load_diabetes
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression, Ridge

import mvbench
from mvbench import Dataset, InputError, LearnerSpec, MultiViewRegressor, Rows
from mvbench.planning.plan import Selection
from mvbench.records import Predictions
from mvbench.submission.packing import pack
from mvbench.submission.verifying import verify
from mvbench.suite.binding import load_suite
from mvbench.suite.lookup import find_reference
from mvbench.tasks import REGRESSION

X, Y = load_diabetes(return_X_y=True)
METRICS = {
    "r2": metrics.r2_score,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "pearson": lambda a, b: stats.pearsonr(a, b).statistic,
    "spearman": lambda a, b: stats.spearmanr(a, b).statistic,
}
SPLITTERS = [
    {"use": "random", "params": {"train": 0.6, "repeats": 3}},
    {"use": "kfold", "params": {"folds": 3}},
    {"use": "given"},
]


@dataclass(kw_only=True, repr=False, eq=False)
class Linear(MultiViewRegressor):
    alpha: float = 1.0

    def _fit(self, training):
        self.ridge_ = Ridge(self.alpha).fit(training.views.concatenated(), training.targets)

    def _predict(self, X):
        return self.ridge_.predict(X.concatenated())


LINEAR = LearnerSpec.of("linear", Linear, grid={"alpha": [1e4, 0.1]})


def suite_of(y=Y, learners=(LINEAR,), protocol=None, **keys):
    return {
        "task": "regression",
        "protocol": {"split": {"use": "kfold", "params": {"folds": 3}}} | (protocol or {}),
        "datasets": [Dataset([X[: len(y), :4], X[: len(y), 4:]], y, **keys)],
        "learners": list(learners),
    }


def by_split(results, learner):
    return results.predictions(learner=learner).groupby("split")


@pytest.mark.parametrize("split", SPLITTERS, ids=lambda split: split["use"])
@pytest.mark.parametrize("seed", [0, 1])
def test_every_score_is_that_of_scikit_learn(run_here, split, seed):
    rng = np.random.default_rng(seed)
    y = np.exp(Y / 100) * 10.0 ** rng.integers(-3, 4)
    groups = rng.integers(90, size=len(y)) if seed else None
    folds = np.arange(len(y)) % 3 if groups is None else groups % 3
    protocol = {"split": split, "metrics": list(METRICS)}
    results = run_here(suite_of(y, [Ridge(0.1)], protocol, groups=groups, folds=folds))
    for number, rows in by_split(results, "Ridge"):
        train = np.setdiff1d(range(len(y)), rows.id)
        assert groups is None or not set(groups[train]) & set(groups[rows.id])
        expected = Ridge(0.1).fit(X[train], y[train]).predict(X[rows.id])
        for name, metric in METRICS.items():
            assert results.scores[name][number] == pytest.approx(metric(y[rows.id], expected))
    assert results.counts["ok"] == 3


@pytest.mark.parametrize("factor, shift", [(1000, 1e6), (1e-15, 0)])
def test_the_units_change_no_choice_and_no_test(run_here, factor, shift):
    def run(y):
        protocol = {"metrics": ["rmse", "r2"]}
        results = run_here(suite_of(y, [LINEAR, Ridge(3)], protocol))
        return results.scores.r2.to_numpy(), results.tests.p.to_numpy()

    (r2, p), (other_r2, other_p) = run(Y), run(Y * factor + shift)
    assert other_r2 == pytest.approx(r2) and other_p == pytest.approx(p, rel=1e-3)
    assert p.max() < 0.01


def test_the_test_rows_targets_change_no_prediction(run_here):
    folds = np.where(np.arange(len(Y)) < 300, "train", "test")
    fine = LearnerSpec.of("linear", Linear, grid={"alpha": np.geomspace(0.01, 1, 12).tolist()})

    def run(y):
        results = run_here(suite_of(y, [fine], {"split": "given"}, folds=folds))
        return results.trials.score.tolist(), results.predictions().predicted.tolist()

    assert run(Y) == run(np.where(folds == "test", -Y, Y))


def test_folds_of_one_row_are_scored_together(run_here):
    y = Y[:30]
    protocol = {"split": {"use": "kfold", "params": {"folds": 30}}}
    results = run_here(suite_of(y, [Ridge(0.1)], protocol))
    rows = results.predictions()
    assert results.summary["mean"].item() == pytest.approx(
        metrics.r2_score(rows.label, rows.predicted)
    )


def test_a_cohort_of_the_highest_targets_may_be_tested(run_here):
    folds = np.where(np.quantile(Y, 0.7) > Y, "train", "test")
    assert run_here(suite_of(Y, protocol={"split": "given"}, folds=folds)).counts["ok"] == 1


def test_each_fold_spans_the_targets():
    fold_of = Rows(Y).by_quantiles().deal(5, np.random.default_rng(0))
    means = [Y[fold_of == fold].mean() for fold in range(5)]
    assert np.ptp(means) < Y.std() / np.sqrt(len(Y) / 5) / 2


@pytest.mark.slow
def test_it_is_packed_verified_and_saved(run_here, tmp_path):
    suite = suite_of(protocol={"conditions": ["drop-view"]})
    results = run_here(suite)
    assert results.conditions.r2.notna().all()
    pack(results.folder, tmp_path / "pack", suite=load_suite(suite))
    found = verify(load_suite(suite), find_reference(tmp_path / "pack"), Selection())
    assert [each.text for each in found if not each.passed] == []


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1e6, 1), (0, 1e-12)])
def test_packed_predictions_are_short_and_close_in_any_unit(offset, unit):
    targets, predicted = offset + unit * np.random.default_rng(0).normal(size=(2, 5000))
    predicted[0] = 1e9 * unit  # A wild one must not coarsen the others.
    rows = Predictions(*[np.arange(5000)] * 3, {"labels": targets, "predicted": predicted})
    rounded = REGRESSION.rounded_predictions(rows)
    assert np.abs(rounded - predicted).max() <= 1e-5 * targets.std()
    assert len(lzma.compress(rounded.tobytes())) < 3.5 * 5000


def test_a_saved_model_is_a_scikit_learn_regressor(tmp_path):
    import pandas as pd

    frame = load_diabetes(as_frame=True).data
    frames = {"body": frame.iloc[:, :4], "blood": frame.iloc[:, 4:]}
    data = Dataset.from_frames(frames, pd.Series(Y / 7), task="regression")
    mvbench.fit({"task": "regression", "datasets": [data], "learners": [Ridge()]}).save(
        tmp_path / "model"
    )
    model, expected = joblib.load(tmp_path / "model"), Ridge().fit(X, Y / 7)
    assert is_regressor(model) and not hasattr(model, "classes_")
    assert model.predict(frame) == pytest.approx(expected.predict(X))
    assert model.score(frame, Y / 7) == pytest.approx(expected.score(X, Y / 7))
    importance = permutation_importance(model, frame, Y / 7, n_repeats=2, random_state=0)
    assert frame.columns[importance.importances_mean.argmax()] in ("bmi", "s5")


@pytest.mark.parametrize(
    "suite, message",
    [
        (suite_of(Y / 7) | {"task": "classification", "learners": ["svm"]}, "'task' to regression"),
        (suite_of(np.where(Y > 99, "high", "low")), "'task' to classification"),
        (suite_of(np.full(20, 3.0)), "a target that varies"),
        (suite_of(learners=["mvmed"]), "'mvmed' is for classification, and the task is regression"),
        (suite_of(learners=["mvmed"]), "learner for regression needs task='regression' in its"),
        (suite_of(learners=[LogisticRegression()]), "is for classification"),
        (suite_of(protocol={"metrics": ["accuracy"]}), "'accuracy' is for classification"),
    ],
)
def test_a_mix_of_tasks_is_refused(run_here, suite, message):
    with pytest.raises(InputError, match=message):
        run_here(suite)


def test_whole_numbers_under_classification_point_to_the_task(run_here):
    suite = suite_of() | {"task": "classification", "learners": ["majority"]}
    assert "'task' to regression" in run_here(suite).scores.reason[0]


COPIES = {
    "in other units": 2.2 * Y + 1,
    "rounded": np.round(Y / 3),
    "a steep function": -np.exp(Y / 20),
    "with gaps": np.where(np.arange(len(Y)) % 4, Y, np.nan),
}


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("copy", COPIES)
def test_the_audit_finds_a_feature_that_restates_the_target(copy, form):
    data = Dataset({"a": X, "b": form(np.column_stack([X, COPIES[copy]]))}, Y)
    assert REGRESSION.audit(data).leaks == ("column 10 of view 'b' spells out the label",)


def test_the_audit_finds_parts_that_add_up_to_the_target():
    data = Dataset({"a": X * 900, "b": (Y - 900 * X[:, 0])[:, None]}, Y)
    assert "all views together" in REGRESSION.audit(data).leaks[0]


def test_a_good_predictor_is_no_leak():
    good = Y + np.random.default_rng(0).normal(size=len(Y)) * Y.std() / 20
    assert REGRESSION.audit(Dataset([X, good[:, None]], Y)).leaks == ()


@pytest.mark.slow
def test_a_learner_is_compared_against_a_pack_of_a_file(run_here, tmp_path):
    np.savez(tmp_path / "d.npz", X1=X[:, :4], X2=X[:, 4:], y=Y / 7)
    entry = {"use": "file", "params": {"path": str(tmp_path / "d.npz")}}
    suite = suite_of(learners=["ridge", "mean"]) | {"datasets": [entry]}
    first = run_here(suite)
    stored = first.scores.query("learner == 'ridge'").r2.tolist()
    pack(first.folder, tmp_path / "pack")
    later = {"against": str(tmp_path / "pack"), "datasets": [entry], "learners": [LINEAR]}
    results = mvbench.run(later, tmp_path / "later", jobs=1)
    assert results.counts["ok"] == 9
    assert results.scores.query("learner == 'ridge'").r2.tolist() == pytest.approx(stored, abs=1e-5)
