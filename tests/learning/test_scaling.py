import numpy as np
import pytest
from scipy import sparse
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import MinMaxScaler, StandardScaler, normalize

import mvbench
from mvbench_baselines import mvbench_learners as baselines
from mvbench_margin import mvbench_learners as margin_learners

FLAT = {f"{spec.name}-{spec.task}": spec for spec in [*baselines(), *margin_learners()]}
RNG = np.random.default_rng(0)
Y = np.arange(40) % 2
X, U = ([(RNG.normal(size=(40, 3)) + Y[:, None] + 5) * unit for unit in (1e-4, 1e3)] for _ in "XU")


@pytest.mark.parametrize("name", FLAT)
def test_every_flat_learner_takes_scale_and_default_grids_tune_it_alike(name):
    spec = FLAT[name]
    grid = spec.grid(mvbench.Views(X)) if callable(spec.grid) else spec.grid
    trees = spec.name in ("rfsvm", "mumbo")  # To them `views` is `columns`.
    assert grid.get("scale") == (["columns", "rows", "views"][: 3 - trees] if grid else None)
    seed = {"random_state": 0} if "random_state" in spec.make().get_params() else {}
    seen = [np.vstack(both) if spec.unlabeled else both[0] for both in zip(X, U, strict=True)]
    scalers = [StandardScaler().fit(rows) for rows in seen]
    by_hand = [[s.transform(A) / 3**0.5 for s, A in zip(scalers, V, strict=True)] for V in (X, U)]
    expected = spec.make(**seed).fit(by_hand[0], Y, by_hand[1]).predict(by_hand[1])
    found = spec.make(scale="columns", **seed).fit(X, Y, U).predict(U)
    np.testing.assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array])
@pytest.mark.parametrize(("scale", "peer"), [("standard", StandardScaler), ("range", MinMaxScaler)])
def test_standard_and_range_are_scikit_learns_on_the_training_rows(scale, peer, storage):
    model = mvbench.make_learner("mvda", scale=scale).fit([storage(A) for A in X], Y)
    for found, A, B in zip(model.validated(U).arrays, X, U, strict=True):
        np.testing.assert_allclose(found, peer().fit(A).transform(B), atol=1e-9)


def test_missing_values_pass_through_scaling():
    gappy = X[0].copy()
    gappy[::5, 1] = np.nan
    estimator = HistGradientBoostingClassifier(max_iter=3, min_samples_leaf=3)
    model = mvbench.make_learner("sklearn", estimator=estimator, scale="rows").fit([gappy], Y)
    by_hand = np.where(np.isnan(gappy), np.nan, normalize(np.nan_to_num(gappy)))
    expected = estimator.fit(by_hand, Y).predict_proba(by_hand)
    np.testing.assert_allclose(model.predict_proba([gappy]), expected)


def test_counts_are_not_centred_for_an_estimator_that_needs_them_positive():
    model = mvbench.make_learner("co-em", estimator=MultinomialNB(), scale="columns")
    assert all((each.feature_count_ > 0).all() for each in model.fit(X, Y, U).estimators_)


class OwnScale(DummyClassifier):
    def __init__(self, scale=1.0):
        super().__init__()
        self.scale = scale


def test_an_estimator_with_a_scale_of_its_own_is_given_the_value():
    model = mvbench.make_learner("sklearn", estimator=OwnScale(), scale=2.5).fit(X, Y)
    assert model.estimator_.scale == 2.5
    np.testing.assert_array_equal(model.validated(X), np.hstack(X))
    with pytest.raises(mvbench.ParameterError, match="scale must be"):
        mvbench.make_learner("sklearn", scale=2.5).fit(X, Y)
