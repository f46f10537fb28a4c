import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

import mvbench
from mvbench import Rows
from mvbench.learning.folds import cross_validation
from mvbench.planning.plan import make_plan
from mvbench.suite.binding import load_suite


@pytest.fixture
def suite(toys):
    def suite(learners=("knn",), data=None, views=(), **protocol):
        return {
            "plugins": [toys],
            "protocol": {"split": "first-half"} | protocol,
            "datasets": [{"use": "blobs", "params": data or {}, "views": list(views)}],
            "learners": list(learners),
        }

    return suite


def only_job(suite):
    plan = make_plan(load_suite(suite), ["blobs"], offline=True)
    [job] = plan.jobs.values()
    data = plan.datasets[job.data]
    return data.views.concatenated(), data.labels, job.rows


def test_cv_matches_scikit_learns_grid_search_on_the_same_folds(suite, compute):
    X, y, rows = only_job(suite())
    folds = [map(np.flatnonzero, f) for f in cross_validation(Rows(y[rows.train]), 3, rows.seed)]
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 5, 9]}, cv=map(tuple, folds))
    search.fit(X[rows.train], y[rows.train])
    [(_, outcome, _)] = compute(suite())
    assert [t.score for t in outcome.trials[::2]] == pytest.approx(
        search.cv_results_["mean_test_score"]
    )
    assert outcome.params == {"k": search.best_params_["n_neighbors"], "unused": 0}
    assert outcome.scores["accuracy"] == search.score(X[rows.test], y[rows.test])


@pytest.mark.parametrize("metric", ["accuracy", "error"])
def test_half_test_chooses_on_one_half_and_scores_on_the_other(suite, compute, metric):
    written = suite(tune="half-test", metrics=[metric])
    X, y, rows = only_job(written)
    assert sorted([*rows.validation, *rows.test]) == list(range(45, 90))
    assert len(rows.validation) == 22
    models = [KNeighborsClassifier(k).fit(X[:45], y[:45]) for k in (1, 5, 9)]
    best = max(models, key=lambda model: model.score(X[rows.validation], y[rows.validation]))
    [(_, outcome, predictions)] = compute(written)
    assert outcome.params == {"k": best.n_neighbors, "unused": 0}
    assert predictions.arrays["predicted"].tolist() == best.predict(X[rows.test]).tolist()


def test_the_chosen_rule_is_the_one_that_predicts(suite, compute):
    for rule in ([0, 1], [1, 0]):
        learner = {"use": "mvmed", "grid": {"c": [0.5, 4], "rule": rule}}
        written = suite([learner], tune="half-test")
        X, y, rows = only_job(written)
        [(_, outcome, predictions)] = compute(written)
        views = mvbench.Views(np.hsplit(X, 2))
        model = mvbench.make_learner("mvmed", **outcome.params).fit(views[:45], y[:45])
        assert predictions.arrays["predicted"].tolist() == model.predict(views[rows.test]).tolist()


@pytest.mark.parametrize(
    ("learner", "tune", "points"),
    [
        ({"use": "knn", "params": {"k": 3}}, "cv", [{"unused": 0}, {"unused": 1}]),
        ({"use": "knn", "grid": {}}, "cv", []),
        ("knn", "none", []),
    ],
)
def test_the_default_grid_gives_way_to_the_suite(suite, compute, learner, tune, points):
    [(_, outcome, _)] = compute(suite([learner], tune=tune))
    assert [trial.params for trial in outcome.trials] == points


@pytest.mark.parametrize("tune", ["half-test", "cv", "none"])
def test_scrambling_the_test_labels_changes_no_prediction(suite, compute, tune):
    settings = {"learners": ["knn", "mvmed", "spy"], "views": ["pca-split"], "tune": tune}
    before = compute(suite(**settings))
    after = compute(suite(data={"scramble": before[0][2].rows.tolist()}, **settings))
    every_held_out = compute(suite(data={"scramble": list(range(45, 90))}, **settings))
    assert every_held_out[0][2].rows.tolist() == before[0][2].rows.tolist()
    for (_, outcome, rows), (_, scrambled_outcome, scrambled) in zip(before, after, strict=True):
        assert rows.arrays["labels"].tolist() != scrambled.arrays["labels"].tolist()
        assert outcome.trials == scrambled_outcome.trials
        assert rows.arrays["predicted"].tolist() == scrambled.arrays["predicted"].tolist()


def test_the_spelling_of_labels_changes_no_score(suite, compute):
    spellings = ([0, 1], [1, -1], [1, 2], ["nonad", "ad"])
    split = {"use": "random", "params": {"repeats": 2}}
    runs = [compute(suite(["mvmed"], {"names": names}, split=split)) for names in spellings]
    assert len({tuple(outcome.scores["accuracy"] for _, outcome, _ in run) for run in runs}) == 1


@pytest.mark.parametrize("labels", ["aaaaaabbbbbbcdd", "aabb", "aab"])
def test_a_rare_class_stays_in_every_folds_training_part(labels):
    y = np.array(list(labels))
    folds = cross_validation(Rows(y), 3, seed=0)
    assert folds
    for fitting, choosing in folds:
        assert set(y[fitting]) == set(y)
        assert choosing.any()
        assert not (fitting & choosing).any()


def test_groups_are_never_divided_between_roles(suite):
    split = {"use": "random", "params": {"repeats": 1}}
    *_, rows = only_job(suite(data={"group_size": 3}, split=split, tune="half-test", unlabeled=0.3))
    roles = [set(part // 3) for part in (rows.train, rows.validation, rows.test, rows.unlabeled)]
    assert all(roles)
    assert sum(map(len, roles)) == 30


def test_a_nested_random_state_is_derived_from_the_seed(suite, compute):
    def predicted(seed):
        return compute(suite(["wrapper"]) | {"seed": seed})[0][2].arrays["predicted"].tolist()

    assert predicted(1) == predicted(1) != predicted(2)


@pytest.mark.parametrize(
    ("protocol", "seen", "scored", "overlap"),
    [
        ({}, 45, 45, 45),
        ({"tune": "half-test"}, 22, 23, 0),
        ({"unlabeled": 0.6}, 27, 18, 0),
        ({"unlabeled": "none"}, 0, 45, 0),
        ({"max_unlabeled": 10}, 10, 45, 10),
    ],
)
def test_unlabelled_rows_follow_the_protocol(suite, compute, protocol, seen, scored, overlap):
    (_, outcome, spied), (*_, other) = compute(suite(["spy", "knn"], **protocol))
    listed = outcome.warnings[0].partition("unlabelled")[2]
    rows = {int(row) for row in listed.split(",") if row}
    assert (len(rows), len(spied.rows), len(rows & set(spied.rows))) == (seen, scored, overlap)
    assert all(row >= 45 for row in rows)
    assert spied.rows.tolist() == other.rows.tolist()


def test_learners_are_timed_by_the_processor_and_cells_by_the_wall(suite, compute):
    sleeper = {"use": "rogue", "params": {"act": "none", "seconds": 0.5}}
    [(_, outcome, _)] = compute(suite([sleeper], tune="none"))
    assert outcome.fit_seconds < outcome.total_seconds - 0.4


@pytest.mark.parametrize(("tune", "rough_fits"), [("cv", 6), ("holdout", 2), ("half-test", 0)])
def test_only_fits_that_rank_points_are_made_cheaper(compute, tune, rough_fits):
    seen = []

    class Loose(LogisticRegression):
        def ranking_params(self, X):
            return {"tol": 0.1}

        def fit(self, X, y):
            seen.append(self.tol)
            return super().fit(X, y)

    learner = {"use": Loose, "grid": {"C": [1, 2]}, "calibrate": "sigmoid"}
    split = {"use": "random", "params": {"repeats": 1}}
    suite = {"protocol": {"split": split, "tune": tune}, "datasets": ["ionosphere"]}
    [(_, outcome, _)] = compute(suite | {"learners": [learner]})
    assert seen[:rough_fits] == [0.1] * rough_fits and set(seen[rough_fits:]) == {1e-4}
    assert list(outcome.params) == ["C"]
