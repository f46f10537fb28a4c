"""A saved model predicts new rows as a scikit-learn pipeline built by hand does."""

import importlib.metadata
import io
import pickle
import sys
import warnings
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier
from sklearn.compose import make_column_transformer
from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import mvbench
from mvbench import InputError, Views
from mvbench.registry.files import forget_plugin_files

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

NUMBERS = ["a", "b", "c", "d"]
VIEWS = {"left": ["a", "b"], "right": ["c", "d"]}


def table(rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 4)).round(3), columns=NUMBERS)
    frame["colour"] = rng.choice(["blue", "green", "red"], rows)
    signal = frame.a - frame.c + (frame.colour == "red") + rng.normal(size=rows) / 2
    frame["label"] = np.where(signal > 0.3, "sick", "well")
    return frame.assign(id=[f"p{seed}-{row}" for row in range(rows)])


TRAIN, NEW = table(60, 0), table(9, 1)


def logistic():
    return LogisticRegression(tol=1e-10)


def by_hand(new=NEW, train=TRAIN, columns=NUMBERS):
    return logistic().fit(train[columns], train.label).predict_proba(new[columns])


def suite(params, views=(), learner=None, **protocol):
    data = {"use": "file", "name": "mine", "params": params, "views": list(views)}
    return {"datasets": [data], "learners": [learner or logistic()], "protocol": protocol}


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def predict(cli):
    """Saves a model, and gives what `mvbench predict` prints: a table, or else the refusal."""

    def predict(model, new, *params, header=True):
        model.save("model.joblib")
        if isinstance(new, pd.DataFrame):
            new.to_csv("new.csv", index=False, header=header)
            new = "new.csv"
        settings = [word for each in params for word in ("--param", each)]
        result = cli("predict", "model.joblib", *[new] * bool(new), *settings)
        predict.err = result.err
        assert result.status in (0, 2), result.err
        return result.err if result.status else pd.read_csv(io.StringIO(result.out))

    return predict


def fitted(frame=TRAIN, header=True, generators=(), learner=None, **params):
    frame.to_csv("train.csv", index=False, header=header)
    return mvbench.fit(suite({"path": "train.csv", **params}, generators, learner))


def assert_probabilities(found, expected):
    assert isinstance(found, pd.DataFrame), found
    np.testing.assert_allclose(found.filter(like="p:"), expected, atol=1e-5)


def test_views_and_columns_are_matched_by_name():
    model = fitted(views=VIEWS)
    shuffled = {"right": NEW[["d", "c"]], "left": NEW[["b", "a"]]}
    for X in (NEW.iloc[:, ::-1], shuffled, [NEW[each].to_numpy() for each in VIEWS.values()]):
        np.testing.assert_allclose(model.predict_proba(X), by_hand(), atol=1e-5)
    expected = logistic().fit(TRAIN[NUMBERS], TRAIN.label)
    assert model.predict(NEW).tolist() == expected.predict(NEW[NUMBERS]).tolist()
    scores = expected.decision_function(NEW[NUMBERS])
    np.testing.assert_allclose(model.decision_function(NEW), scores, atol=1e-4)
    for X, message in (
        (NEW.drop(columns="c"), "lacks the model's columns 'c'"),
        ({"one": NEW[["a", "b"]], "two": NEW[["c", "d"]]}, "Unknown: 'one', 'two'"),
        ({"left": NEW[["c", "d"]], "right": NEW[["a", "b"]]}, "Missing: 'a', 'b'"),
        (NEW.assign(b=np.nan), "missing value .* column 'b'"),
    ):
        with pytest.raises(InputError, match=message):
            model.predict(X)


def test_half_test_becomes_cross_validation_and_the_own_pipeline_is_kept():
    selector = {"transformer": "sklearn.feature_selection.SelectKBest"}
    learner = {
        "use": logistic(),
        "pipeline": [{"use": "transform", "name": "top", "params": selector}],
        "grid": {"C": [1e-9, 1.0], "top__k": [2]},
    }
    data = mvbench.Dataset(TRAIN[NUMBERS], TRAIN.label)
    given = {"datasets": [data], "learners": [learner], "protocol": {"tune": "half-test"}}
    with pytest.warns(UserWarning, match="tuned by 3-fold cross-validation"):
        model = pickle.loads(pickle.dumps(mvbench.fit(given)))
    assert model.best_params_ == {"C": 1.0, "top__k": 2}
    expected = make_pipeline(SelectKBest(k=2), logistic()).fit(TRAIN[NUMBERS], TRAIN.label)
    np.testing.assert_allclose(
        model.predict_proba(NEW), expected.predict_proba(NEW[NUMBERS]), atol=1e-5
    )
    with pytest.raises(InputError, match="does not use 'file'"):
        model.read("new.csv")


def test_names_are_listed_and_an_ablation_can_be_kept():
    TRAIN.to_csv("train.csv", index=False)
    ablated = {"use": logistic(), "name": "lr", "sweep": {"views": "each"}}
    given = suite({"path": "train.csv", "views": VIEWS}, learner=ablated)
    given["learners"].append({"use": "svm", "grid": {}})
    with pytest.raises(InputError, match=r"several learners.*'lr' and 'svm'"):
        mvbench.fit(given)
    with pytest.raises(InputError, match=r"no data set named 'x'.*'mine'"):
        mvbench.fit(given, "x", "lr")
    left = mvbench.fit(given, learner="lr[views=left]").predict_proba(NEW)
    np.testing.assert_allclose(left, by_hand(columns=["a", "b"]), atol=1e-5)
    assert not hasattr(mvbench.fit(given, learner="svm"), "predict_proba")
    given["learners"][1]["calibrate"] = "sigmoid"
    assert mvbench.fit(given, learner="svm").predict_proba(NEW).shape == (9, 2)


def test_a_kernel_view_has_a_column_per_training_row():
    A, B = TRAIN[NUMBERS].to_numpy(), NEW[NUMBERS].to_numpy()
    data = mvbench.Dataset(Views([A @ A.T], kinds="kernel"), TRAIN.label)
    model = mvbench.fit({"datasets": [data], "learners": [logistic()]})
    np.testing.assert_allclose(model.predict_proba([B @ A.T]), by_hand(), atol=1e-5)


def test_a_plugin_file_sees_unlabelled_rows_and_travels_in_the_model(cli, write, tmp_path):
    helper = write("counting.py", "def name(count): return ['=none', 'some'][count == 3]")
    plugin = write(
        "mine.py",
        """
        import counting, mvbench
        from sklearn.base import BaseEstimator

        class Counter(BaseEstimator):
            def fit(self, X, y, unlabeled=()):
                self.seen_ = len(unlabeled)
            def predict(self, X):
                print("chatter")
                return [counting.name(self.seen_)] * len(X)

        @mvbench.hookimpl
        def mvbench_learners():
            return [mvbench.LearnerSpec("counter", Counter, unlabeled=True)]
        """,
    )
    write("train.csv", "x,label\n.1,=none\n.2,some\n.3,=none\n.4,some\n.5,\n.6,\n.7,\n.8,\n")
    text = "{plugins: [mine.py], datasets: [{use: file, params: {path: train.csv}}], "
    for name, protocol in (("three", "max_unlabeled: 3"), ("none", "unlabeled: none")):
        write("suite.yaml", f"{text} learners: [counter], protocol: {{{protocol}}}}}")
        assert not cli("fit", "suite.yaml", "--out", name).status
    for path in (helper, plugin):
        path.unlink()
    forget_plugin_files()
    assert "counting" not in sys.modules
    write("new.csv", "x\n0.5\n")
    assert cli("predict", "three", "new.csv").out == "row,predicted\n2,some\n"
    assert cli("predict", "none", "new.csv").out == "row,predicted\n2,'=none\n"
    assert joblib.load("three").predict([[1.0]]).tolist() == ["some"]
    assert "is no saved model" in cli("fit", "suite.yaml", "--out", "train.csv").err
    assert "is no saved model" in cli("predict", "new.csv", "new.csv").err
    assert not list(tmp_path.glob(".*.tmp"))


@pytest.mark.parametrize(
    "new",
    [
        NEW,
        NEW.drop(columns="label").iloc[::-1, ::-1].assign(remark="fine", e=1.5),
        NEW[:1].drop(columns="label"),
        NEW.assign(colour="red", label=""),
        NEW.assign(colour=["pink", "red", "Green"] * 3),
        NEW.assign(a=np.arange(9), id="same"),
    ],
    ids=["alike", "reordered", "one row", "one category", "new category", "running number"],
)
def test_a_table_is_read_as_the_training_file_was(predict, new):
    model = fitted(generators=["one-hot"], categorical=["colour"], id="id")
    coder = (OneHotEncoder(handle_unknown="ignore"), ["colour"])
    expected = make_pipeline(make_column_transformer(("passthrough", NUMBERS), coder), logistic())
    expected.fit(TRAIN.drop(columns="label"), TRAIN.label)
    found, plain = predict(model, new), new.assign(colour=new.colour.str.lower())
    assert_probabilities(found, expected.predict_proba(plain))
    assert found.predicted.tolist() == expected.predict(plain).tolist()
    assert found.id.tolist() == new.id.tolist()
    assert ("pink" in predict.err) == ("pink" in set(new.colour))


def test_a_test_cohorts_categories_keep_their_codes(predict):
    both = pd.concat([TRAIN, NEW.assign(colour=["pink", "amber", "red"] * 3)])
    both[60:].to_csv("test.csv", index=False)
    model = fitted(categorical=["colour"], test="test.csv")
    codes = {"blue": 0, "green": 1, "red": 2, "amber": 3, "pink": 4}
    coded = both.assign(colour=both.colour.map(codes))
    expected = by_hand(coded[60:61], coded[:60], [*NUMBERS, "colour"])
    assert_probabilities(predict(model, both[60:61]), expected)


def test_positions_in_a_file_with_headings_follow_the_headings(predict):
    model = fitted(TRAIN[["label", *NUMBERS, "colour"]], views={"left": "1-2", "right": "3-4"})
    assert_probabilities(predict(model, NEW[[*NUMBERS, "colour"]]), by_hand())
    renamed = NEW.rename(columns={"b": "x"})
    assert "lacks these columns" in (refusal := predict(model, renamed)) and "'b'" in refusal
    assert_probabilities(predict(model, renamed, "views={left: [a, x]}"), by_hand())
    assert "row 2, column 'c': the value is missing" in predict(model, NEW.assign(c=None))
    assert "row 2, column 'c': 'low' is not a number" in predict(model, NEW.assign(c="low"))
    assert "'categorical' cannot be set" in predict(model, NEW, "categorical=a")


def test_columns_without_headings_never_shift(predict):
    train, new = (each.assign(label=(each.label == "well") * 1) for each in (TRAIN, NEW))
    model = fitted(train[["label", *NUMBERS]], False, label=0, views={"x": "1-2", "y": "3-4"})

    def run(frame, *params):
        return predict(model, frame, *params, header=False)

    assert_probabilities(run(new[["label", *NUMBERS]]), by_hand())
    assert_probabilities(run(new[NUMBERS][:1]), by_hand()[:1])
    assert "does not hold its classes" in run(new[[*NUMBERS, "a"]])
    assert_probabilities(run(new[[*NUMBERS, "a"]], "ignore=4"), by_hand())
    assert "could be the label" in run(new.assign(b=None)[["label", *NUMBERS]])
    binary = new.assign(a=1)
    assert_probabilities(run(binary[NUMBERS], "label=null"), by_hand(binary))
    assert "has 3 columns for its 5" in run(new[NUMBERS[:3]])


def test_rows_that_are_left_out_are_told(predict, write):
    write("new.csv", "a,b,c,d\n1,2,3,4.5\n,,,\n2,1,0,.5\n")
    assert predict(fitted(views=VIEWS), "new.csv").row.tolist() == [2, 4]
    assert "Empty rows left out: 1, from row 3" in predict.err


def test_a_file_per_view_is_joined_by_id_and_absent_views_are_filled(predict):
    for view, columns in VIEWS.items():
        TRAIN[["id", *columns]].to_csv(f"{view}.csv", index=False)
    TRAIN[["id", "label"]].to_csv("labels.csv", index=False)
    files = {view: f"{view}.csv" for view in VIEWS}
    model = mvbench.fit(suite({"views": files, "labels": "labels.csv", "id": "id"}))
    NEW[["b", "a", "id"]].to_csv("l.csv", index=False)
    NEW[["id", "c", "d"]][:0:-1].to_csv("r.csv", index=False)
    assert "views={left: FILE, right: FILE}" in predict(model, "l.csv")
    views = "views={right: r.csv, left: l.csv}"
    assert "'p1-0'" in predict(model, None, views)
    filled = NEW.copy()
    filled.loc[0, ["c", "d"]] = TRAIN[["c", "d"]].mean()
    found = predict(model, None, views, "missing_views=true")
    assert_probabilities(found, by_hand(filled))
    assert found.id.tolist() == NEW.id.tolist() and "lack a view" in predict.err


def test_indicators_of_presence_are_followed(predict):
    model = fitted(TRAIN.assign(has=1), views=VIEWS, present={"right": "has"})
    filled = NEW.assign(**TRAIN[["c", "d"]].mean())
    assert_probabilities(predict(model, NEW.assign(has=0).iloc[:, ::-1]), by_hand(filled))
    assert "present=null" in predict(model, NEW)
    assert_probabilities(predict(model, NEW, "present=null"), by_hand())


def test_text_goes_through_the_training_vocabulary(predict, write):
    texts, labels = ["good, fine film", "bad dull film", "fine plot", "dull, bad"] * 2, "pnpn" * 2
    write("texts.txt", "\n".join(texts))
    write("labels.txt", "\n".join(labels))
    vectoriser = {"transformer": "sklearn.feature_extraction.text.TfidfVectorizer"}
    params = {"path": "texts.txt", "labels": "labels.txt", "kinds": "text"}
    model = mvbench.fit(suite(params, [{"use": "transform", "params": vectoriser}]))
    expected = make_pipeline(TfidfVectorizer(), logistic()).fit(texts, list(labels))
    found = predict(model, write("new.txt", "a dull, long plot"))
    assert_probabilities(found, expected.predict_proba(["a dull, long plot"]))


@pytest.mark.parametrize("rows", [1, 2, 9])
@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_a_file_of_arrays_needs_no_labels(predict, rows, turn):
    def arrays(frame):
        return {view: turn(frame[columns].to_numpy()) for view, columns in VIEWS.items()}

    np.savez("train.npz", **arrays(TRAIN), y=TRAIN.label.to_numpy(str))
    np.savez("new.npz", **dict(reversed(arrays(NEW[:rows]).items())))
    model = mvbench.fit(suite({"path": "train.npz"}))
    assert_probabilities(predict(model, "new.npz"), by_hand()[:rows])


@pytest.mark.parametrize("zero_based", [True, False])
def test_svmlight_indices_are_the_training_files(predict, zero_based):
    new = NEW.assign(a=0, d=0)
    for name, frame in (("train.svm", TRAIN), ("new.svm", new)):
        X = frame[NUMBERS].to_numpy().copy()
        dump_svmlight_file(X, (frame.label == "well") * 1, name, zero_based=zero_based)
    model = mvbench.fit(suite({"path": "train.svm"}))
    assert_probabilities(predict(model, "new.svm"), by_hand(new))


def test_frames_are_matched_by_index_and_the_outputs_keep_the_ids():
    new = NEW.set_index("id")
    outputs = fitted(views=VIEWS).outputs({"left": new[["a", "b"]], "right": new[["c", "d"]][::-1]})
    np.testing.assert_allclose(outputs.probabilities, by_hand(), atol=1e-5)
    assert outputs.ids.tolist() == NEW.id.tolist()


def test_a_view_that_a_dict_lacks_is_absent():
    model = fitted(views=VIEWS)
    with pytest.warns(UserWarning, match="stand in for it"):
        found = model.predict_proba({"right": NEW[["c", "d"]]})
    expected = by_hand(NEW.assign(a=TRAIN.a.mean(), b=TRAIN.b.mean()))
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_frame_with_categories_and_text_is_predicted():
    def with_notes(frame):
        return frame.assign(notes=np.where(frame.b > 0, "high fever", "no fever"))

    train, new = with_notes(TRAIN), with_notes(NEW[NEW.colour != "blue"])
    views = {"chart": ["a", "colour"], "notes": "notes"}
    params = {"views": views, "kinds": {"notes": "text"}, "categorical": ["colour"]}
    model = fitted(train, generators=["tfidf", "one-hot"], **params)
    columns = make_column_transformer(
        ("passthrough", ["a"]), (OneHotEncoder(), ["colour"]), (TfidfVectorizer(), "notes")
    )
    expected = make_pipeline(columns, logistic()).fit(train, train.label).predict_proba(new)
    for X in (new, {"notes": new[["notes"]], "chart": new[["colour", "a"]]}):
        np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-5)


@pytest.mark.parametrize(
    "generator", [{"use": "noise", "params": {"view": "left"}}, "noise", "missing-views"]
)
def test_new_rows_are_not_corrupted_and_each_is_predicted_alone(generator):
    model = fitted(generators=[generator], views=VIEWS)
    alone = [model.predict_proba(NEW[at : at + 1])[0] for at in range(len(NEW))]
    np.testing.assert_allclose(model.predict_proba(NEW), alone)
    steps = np.diff(model.decision_function(pd.concat([NEW[:1].assign(a=a) for a in range(4)])))
    np.testing.assert_allclose(steps, steps[0])  # A linear model, of rows as they were given.


@pytest.mark.parametrize("split", ["given", "kfold"])
def test_a_test_cohort_stays_out_unless_all_rows_are_asked_for(cli, write, split):
    TRAIN.to_csv("train.csv", index=False)
    NEW.to_csv("test.csv", index=False)
    text = f"""
        protocol: {{split: {split}, tune: none}}
        datasets:
          - {{use: file, params: {{path: train.csv, test: test.csv, views: {{x: [a, b, c, d]}}}}}}
        learners: [logistic]
    """
    write("suite.yaml", text)
    for flags, train in [([], TRAIN), (["--all-rows"], pd.concat([TRAIN, NEW]))]:
        result = cli("fit", "suite.yaml", "--out", "model.joblib", *flags)
        assert ("test cohort of 9 rows stays out" in result.err) == (not flags)
        found = joblib.load("model.joblib").predict_proba(NEW)
        np.testing.assert_allclose(found, by_hand(train=train), atol=1e-3)


@pytest.mark.parametrize("tune", ["cv", "half-test"])
def test_the_model_is_the_one_that_the_run_scored(compute, tune):
    both, site = pd.concat([TRAIN, table(40, 2)]), ["here"] * 60 + ["there"] * 40
    data = mvbench.Dataset([both[NUMBERS].to_numpy()], both.label, folds=site)
    forest = {"estimator": "sklearn.ensemble.RandomForestClassifier", "n_estimators": 5}
    written = {
        "protocol": {"split": {"use": "given", "params": {"test": "there"}}, "tune": tune},
        "datasets": [data],
        "learners": [{"use": "sklearn", "params": forest, "grid": {"max_depth": [1, 2, 5]}}],
    }
    [(_, _, scored)] = compute(written)
    found = mvbench.fit(written).predict_proba(data.views[scored.rows])
    np.testing.assert_allclose(found, scored.arrays["probabilities"])


def test_fit_has_the_audit_and_the_memory_check_of_a_run():
    with pytest.warns(UserWarning, match="Label leak in mine"):
        fitted(TRAIN.assign(d=TRAIN.label == "sick"), views=VIEWS)

    class Hungry(LogisticRegression):
        def memory_needed(self, X, n_unlabeled):
            return 2.0**50

    with pytest.raises(InputError, match="a fit needs about 1,048,576"):
        fitted(learner=Hungry, views=VIEWS)


def test_a_model_replaces_a_model_and_no_other_pickle(cli, write):
    TRAIN.to_pickle("mydata.pkl")
    write("suite.yaml", "datasets: [synthetic]\nlearners: [majority]")
    assert "is no saved model" in cli("fit", "suite.yaml", "--out", "mydata.pkl").err
    with pytest.raises(InputError, match="is no saved model"):
        fitted(views=VIEWS).save("mydata.pkl")
    pd.testing.assert_frame_equal(pd.read_pickle("mydata.pkl"), TRAIN)
    assert [cli("fit", "suite.yaml", "--out", "model.pkl").status for _ in "12"] == [0, 0]
    assert "It comes first" in cli("predict", "mydata.pkl", "model.pkl").err


@pytest.mark.parametrize("learner", ["knn", "mvmed", "best-view", "co-training"])
def test_a_saved_model_holds_no_path(toys, tmp_path, learner):
    TRAIN.to_csv("train.csv", index=False)
    written = suite({"path": tmp_path / "train.csv", "views": VIEWS}, learner=learner, tune="none")
    content = pickle.dumps(mvbench.fit(written | {"plugins": [toys]}))
    for folder in (tmp_path, Path(mvbench.__file__).parents[1], sys.prefix):
        assert str(folder).encode() not in content
    assert len(pickle.loads(content).predict(NEW)) == len(NEW)


def test_other_versions_of_libraries_are_told_on_loading(monkeypatch):
    content = pickle.dumps(fitted(views=VIEWS))
    with warnings.catch_warnings(action="error"):
        pickle.loads(content)
    real = importlib.metadata.version
    monkeypatch.setattr("importlib.metadata.version", lambda n: "0.1" if n == "scipy" else real(n))
    with pytest.warns(UserWarning, match=r"saved with scipy [\w.]+ \(here 0.1\)\."):
        pickle.loads(content)


@pytest.mark.parametrize("scoring", [None, "roc_auc", "neg_log_loss"])
def test_permutation_importance_gives_what_it_gives_for_a_pipeline(scoring):
    test, features = table(50, 3).set_index("id"), [*NUMBERS, "colour"]
    model = fitted(generators=["one-hot"], views={"all": features}, categorical=["colour"])
    columns = make_column_transformer(("passthrough", NUMBERS), (OneHotEncoder(), ["colour"]))
    peer = make_pipeline(columns, logistic()).fit(TRAIN[features], TRAIN.label)
    found, expected = (
        permutation_importance(each, test[features], test.label, scoring=scoring, random_state=0)
        for each in (model, peer)
    )
    np.testing.assert_allclose(found.importances, expected.importances, atol=1e-5)
    assert model.score(test, test.label[::-1]) == peer.score(test[features], test.label)


def test_it_shows_its_learner_draws_partial_dependence_and_is_not_fitted_again():
    model = fitted(views=VIEWS, learner="easymkl")
    assert is_classifier(model) and model.learner_.classes_.tolist() == ["sick", "well"]
    assert [list(each) for each in model.diagnostics_.values()] == [["left", "right"]]
    curve = partial_dependence(model, NEW[NUMBERS], ["a"], grid_resolution=3)["average"][0]
    assert (np.diff(curve) < 0).all()
    with pytest.raises(InputError, match="fitted already"):
        cross_val_score(model, TRAIN[NUMBERS], TRAIN.label, error_score="raise")
