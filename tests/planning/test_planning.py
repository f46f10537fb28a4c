import numpy as np
import pytest
from sklearn.base import BaseEstimator, TransformerMixin

from mvbench import Dataset, InputError, Views
from mvbench.planning.plan import make_plan
from mvbench.suite.binding import load_suite


@pytest.fixture
def one_cell(toys, compute):
    def one_cell(learner="knn", views=(), split="first-half", **data):
        suite = {
            "plugins": [toys],
            "protocol": {"split": split},
            "datasets": [{"use": "blobs", "params": data, "views": list(views)}],
            "learners": [learner],
        }
        return compute(suite)[0][1]

    return one_cell


@pytest.mark.parametrize("views", [[], ["pca-split"]])
@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"flaw": "nan"}, r"view 'b' has a missing value \(NaN\) at row 7, column 2"),
        ({"flaw": "inf"}, "view 'b' has an infinite value at row 7, column 2"),
        ({"flaw": "short"}, "'a' has 90 rows.*'b' has 89 rows"),
        ({"classes": 1}, "a single class"),
    ],
)
def test_bad_data_stops_the_run_with_its_place(one_cell, views, data, message):
    with pytest.raises(InputError, match=rf"datasets\[0\]: .*{message}"):
        one_cell(views=views, **data)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"learner": {"use": "picky", "views": [0]}}, "at least 2 views, not 1"),
        ({"learner": "picky", "classes": 3}, "two classes, and the data has 3"),
        ({"learner": "picky", "flaw": "sparse"}, "does not take sparse"),
        ({"learner": {"use": "knn", "views": [2]}}, "no view at position 2"),
        ({"learner": {"use": "mvmed", "grid": {"rule": [0, 2]}}}, "rule 2"),
        ({"split": "random", "flaw": "lonely"}, "class '2'"),
    ],
)
def test_a_pairing_that_cannot_work_is_skipped_with_the_reason(one_cell, settings, reason):
    outcome = one_cell(**settings)
    assert outcome.status == "skipped"
    assert reason in outcome.reason
    assert outcome.total_seconds is None  # Known from the plan, with no fit.


def test_a_learner_that_says_nothing_of_sparse_views_gets_dense_ones(one_cell):
    assert one_cell(flaw="sparse").scores == one_cell().scores


def test_a_parameter_that_does_not_suit_the_views_is_a_mistake_in_the_suite(one_cell):
    with pytest.raises(InputError, match=r"learners\[0\]\.params\.kernel: .*3 values for 2 views"):
        one_cell({"use": "mvmed", "params": {"kernel": ["rbf"] * 3}})


def test_a_data_set_that_raises_fails_with_its_plugin_and_its_own_traceback(one_cell):
    outcome = one_cell(flaw="raises")
    assert outcome.status == "failed"
    assert "toy_plugin.py" in outcome.reason
    assert outcome.traceback.splitlines()[1].endswith("in blobs")


def test_a_label_that_the_learner_invents_fails_the_cell(one_cell):
    outcome = one_cell({"use": "rogue", "params": {"act": "invent"}})
    assert outcome.status == "failed"
    assert "not among the training labels" in outcome.reason


def test_adding_and_reordering_entries_changes_no_other_result(toys, compute):
    def scores(datasets, learners, train):
        split = {"use": "random", "params": {"train": train, "repeats": 2}}
        suite = {"plugins": [toys], "datasets": datasets, "learners": learners}
        return {
            (cell.dataset, cell.learner, cell.train_size, cell.split): (cell.key, outcome.scores)
            for cell, outcome, _ in compute(suite | {"protocol": {"split": split}})
        }

    mixed = {"use": "blobs", "views": ["random-feature"], "sample": 80}
    few = scores([mixed], ["wrapper"], 0.5)
    more = scores([{"name": "first", "use": "blobs"}, mixed], ["knn", "wrapper"], [0.3, 0.5])
    assert len(few) == 2
    assert few.items() <= more.items()


def test_missing_values_reach_only_a_wrapped_estimator_that_takes_them(one_cell):
    def wrapping(path):
        return one_cell({"use": "sklearn", "params": {"estimator": path}, "grid": {}}, flaw="nan")

    assert wrapping("sklearn.tree.DecisionTreeClassifier").status == "ok"
    with pytest.raises(InputError, match="row 7, column 2"):
        wrapping("sklearn.naive_bayes.GaussianNB")


class Spoils(TransformerMixin, BaseEstimator):
    """Makes a NaN in the row at this position of `blobs`, or only when fitted on `rows` rows."""

    def __init__(self, row=0, rows=None):
        self.row, self.rows = row, rows

    def fit(self, X, y):
        self.active_ = self.rows in (None, len(X))
        return self

    def transform(self, X):
        X = X[:]
        X.arrays[1][self.active_ & (X.arrays[0][:, 0] == self.row / 1000), 0] = np.nan
        return X


@pytest.mark.parametrize("params", [{"row": 3}, {"row": 80}, {"row": 3, "rows": 30}])
def test_a_generator_that_makes_nan_in_some_rows_is_named(one_cell, params):
    views = [{"use": Spoils, "params": params}]
    outcome = one_cell(views=views)
    assert outcome.status == "skipped"
    assert "the view generator 'Spoils' made values" in outcome.reason
    assert (outcome.total_seconds is None) == ("rows" not in params)
    assert one_cell({"use": "knn", "views": ["a"]}, views).status == "ok"
    forest = {"use": "sklearn", "params": {"n_estimators": 2}}
    assert one_cell(forest, views).status == "ok"


def test_an_estimator_whose_module_cannot_be_imported_gives_the_real_error(
    one_cell, write, tmp_path, monkeypatch
):
    write("halfway/__init__.py", "")
    write("halfway/bar.py", "import something_absent")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match=r"No module named 'something_absent'\. It is there"):
        one_cell({"use": "sklearn", "params": {"estimator": "halfway.bar.C"}})


def planned(suite):
    bound = load_suite({"learners": ["majority"]} | suite)
    return make_plan(bound, [each.name for each in bound.datasets], offline=True)


def test_gaps_are_blamed_only_if_the_generators_would_work_without_them(toys):
    def with_gaps(*views):
        data = {"use": "blobs", "params": {"flaw": "nan"}, "views": list(views)}
        return {"plugins": [toys], "datasets": [data]}

    with pytest.raises(InputError, match="no view named 'c'"):
        planned(with_gaps({"use": "noise", "params": {"view": "c"}}))
    with pytest.raises(InputError, match="missing value"):
        planned(with_gaps("pca-split"))


def test_scale_before_tfidf_is_told_that_the_view_is_text():
    data = Dataset(Views([["a cat", "the dog"] * 20], kinds="text"), [0, 1] * 20)
    plan = planned({"datasets": [{"use": data, "views": ["scale", "tfidf"]}]})
    [outcome] = plan.known_outcomes.values()
    assert "is text" in outcome.reason and "before any other step" in outcome.reason


def test_too_many_trials_are_refused_on_reading_the_suite():
    search = {"use": "random", "params": {"trials": 100_000_000}}
    with pytest.raises(InputError, match="at most 100,000"):
        load_suite({"protocol": {"search": search}, "datasets": ["synthetic"], "learners": ["svm"]})
