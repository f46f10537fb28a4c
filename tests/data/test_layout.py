"""Fitted models and generators meet views and columns in another order than in training."""

import numpy as np
import pandas as pd
import pytest

import mvbench
from mvbench import InputError, Views
from mvbench_views import mvbench_view_generators

RNG = np.random.default_rng(0)
Y = np.arange(40) % 2
LEFT, RIGHT = (
    pd.DataFrame(RNG.normal(size=(40, 3)) + shift * Y[:, None], columns=list(names))
    for shift, names in (([2, 0, -1], "cab"), ([0, -2, 1], "zxy"))
)
X = Views({"left": LEFT, "right": RIGHT})
SHUFFLED = Views({"right": RIGHT.sort_index(axis=1), "left": LEFT.sort_index(axis=1)})


@pytest.mark.parametrize("name", ["svm", "mvmed", "sklearn", "co-training", "corls", "crf"])
def test_a_model_matches_views_and_columns_by_name(name):
    model = mvbench.make_learner(name).fit(X, Y)
    expected = model.predict(X)
    np.testing.assert_array_equal(model.predict(SHUFFLED), expected)
    np.testing.assert_array_equal(model.predict(X.arrays), expected)


def test_so_do_the_models_of_a_grid_and_unlabelled_rows():
    grid = [{"ridge": 1}, {"ridge": 2}]
    plain, shuffled = (mvbench.make_learner("corls").fit_grid(X, Y, grid, U) for U in (X, SHUFFLED))
    np.testing.assert_allclose(
        shuffled[1].decision_function(SHUFFLED), plain[1].decision_function(X)
    )
    np.testing.assert_array_equal(mvbench.Dataset(X, Y, unlabeled=SHUFFLED).unlabeled, X)


@pytest.mark.parametrize("name", ["pca-split", "transform"])
def test_so_does_a_view_generator(name):
    spec = next(spec for spec in mvbench_view_generators() if spec.name == name)
    params = {"transformer": "sklearn.preprocessing.StandardScaler"} if name == "transform" else {}
    generator = spec.make(**params).fit(X)
    np.testing.assert_array_equal(generator.transform(SHUFFLED), generator.transform(X))


def test_names_that_match_in_part_are_refused_by_name():
    model = mvbench.make_learner("svm").fit(X, Y)
    with pytest.raises(InputError, match=r"Missing: 'left'\. Unknown: 'other'"):
        model.predict(Views({"right": RIGHT, "other": LEFT}))
    with pytest.raises(InputError, match=r"view 'left'.*Missing: 'c'\. Unknown: 'd'"):
        model.predict(Views({"left": LEFT.rename(columns={"c": "d"}), "right": RIGHT}))
    with pytest.warns(UserWarning, match="go by position"):
        model.predict(Views({"one": LEFT, "two": RIGHT}))
