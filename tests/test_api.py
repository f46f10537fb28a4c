import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesClassifier

import mvbench

RNG = np.random.default_rng(0)
Y = np.array(["no", "yes"])[np.arange(60) % 2]
X = mvbench.Views([RNG.normal(size=(60, 3)) + (Y == "yes")[:, None] for _ in "ab"])
PROTOCOL = {"split": {"use": "random", "params": {"repeats": 2}}}


def always(answer):
    """A class that no module holds, like one from a notebook's cell."""

    class Always(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            return self

        def predict(self, X):
            return np.full(len(X), answer)

    return Always


def test_a_dict_suite_takes_estimators_and_data_in_memory(tmp_path):
    suite = {
        "protocol": PROTOCOL,
        "datasets": [{"name": "mine", "use": mvbench.Dataset(X, Y)}],
        "learners": [
            always("yes")(),
            {"name": "object", "use": mvbench.make_learner("mvmed", c=2)},
            {"name": "named", "use": "mvmed", "params": {"c": 2}, "grid": {}},
            {"use": ExtraTreesClassifier(5), "grid": {"max_depth": [1, 3]}},
        ],
    }
    results = mvbench.run(suite, tmp_path, jobs=1)
    means = results.summary.set_index("learner")["mean"]
    assert means["Always"] == 0.5
    assert means["object"] == means["named"]
    assert means["ExtraTreesClassifier"] > 0.6
    assert "max_depth" in results.scores.params.iloc[-1]


def test_an_objects_key_follows_its_code_its_parameters_and_the_data(compute):
    def key(learner, data=(X, Y)):
        return compute({"protocol": PROTOCOL, "datasets": [data], "learners": [learner]})[0][0].key

    assert key(always("yes")()) == key(always("yes")()) != key(always("no")())
    assert key(ExtraTreesClassifier(2)) == key(ExtraTreesClassifier(2))
    assert key(ExtraTreesClassifier(2)) != key(ExtraTreesClassifier(3))
    assert key("majority") != key("majority", (X[::-1], Y))


@pytest.mark.parametrize(
    ("datasets", "learner", "message"),
    [
        ([X], "med", r"datasets\[0\]\.use: .*Dataset\(X, y\)"),
        ([(X, Y[:5])], "med", r"datasets\[0\].*60 rows"),
        ([(X, Y)], {"use": ExtraTreesClassifier(), "grid": {"maxdepth": [1]}}, "'max_depth'"),
    ],
)
def test_a_mistake_in_a_dict_names_its_place(compute, datasets, learner, message):
    with pytest.raises(mvbench.InputError, match=message):
        compute({"datasets": datasets, "learners": [learner]})
