"""No learner's NaN becomes a prediction."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import mvbench
from mvbench import Dataset, InputError, Views


def with_a_huge_value():
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    arrays = rng.normal(size=(2, 60, 3)) + y[:, None]
    arrays[1, 47, 2] = 1e40
    return Views(arrays, ["a", "b"], columns=[None, ["x", "y", "z"]]), y


class Overflowing(LogisticRegression):
    def decision_function(self, X):
        scores = super().decision_function(X)
        return np.where(np.abs(scores) > 1e30, np.nan, scores)


def failure(compute, learner):
    X, y = with_a_huge_value()
    folds, ids = np.where(np.arange(60) < 40, "train", "test"), [f"p{at}" for at in range(60)]
    data = Dataset(X, y, folds=folds, ids=ids)
    suite = {"protocol": {"split": "given", "tune": "none"}, "datasets": [data]}
    [(_, outcome, _)] = compute(suite | {"learners": [learner]})
    assert outcome.status == "failed"
    return outcome.reason


PLACE = "row 'p47'. Its most extreme value is 1e+40, in view 'b', column 'z'"


def test_a_plugins_nan_fails_the_cell_and_names_the_value(compute):
    assert PLACE in failure(compute, Overflowing)


@pytest.mark.parametrize(
    "name", ["mlp", "tmc", "ecml", "ccml", "tmnr", "tuned", "etf", "fuml", "cpm-nets", "deep-cca"]
)
def test_a_value_beyond_single_precision_is_named(compute, name):
    assert PLACE in failure(compute, {"use": name, "params": {"epochs": 2}})
    X, y = with_a_huge_value()
    with pytest.raises(InputError, match=r"row 7 .* 1e\+40, in view 'b'"):
        mvbench.make_learner(name, epochs=2).fit(X[:40], y[:40]).predict(X[40:])
