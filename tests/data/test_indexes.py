"""DataFrames and Series are paired by their index."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

import mvbench
from mvbench import Dataset, InputError, Views


def tables(index):
    rng, y = np.random.default_rng(0), np.arange(60) // 30
    a, b = (pd.DataFrame(rng.normal(size=(60, 2)) + y[:, None], index) for _ in "ab")
    return a, b, pd.Series(y, index)


def shuffled(table, seed=0):
    return table.sample(frac=1, random_state=seed)


NAMES = [f"p{at}" for at in range(60)]
each_index = pytest.mark.parametrize("index", [NAMES, range(60), range(100, 160)])


@each_index
def test_a_learner_gets_what_scikit_learn_gets_from_the_joined_table(index):
    a, b, y = tables(index)
    X, weights = Views([a, shuffled(b)]), pd.Series(np.arange(1.0, 61), index)
    model = mvbench.make_learner("logistic")
    model.fit(X, shuffled(y, 1), sample_weight=shuffled(weights, 2))
    peer = LogisticRegression(tol=1e-9).fit(np.hstack([a, b]), y, weights)
    assert model.predict_proba(X) == pytest.approx(peer.predict_proba(np.hstack([a, b])), abs=1e-3)
    assert model.score(X, shuffled(y)) == peer.score(np.hstack([a, b]), y)


@each_index
def test_a_data_set_keeps_the_ids_and_hides_them_from_learners(index):
    a, b, y = tables(index)
    data = Dataset({"a": a, "b": shuffled(b)}, shuffled(y, 1), groups=shuffled(y + 5, 2))
    assert data.views.arrays[1].tolist() == b.to_numpy().tolist()
    assert (data.labels.tolist(), data.groups.tolist()) == (y.tolist(), (y + 5).tolist())
    assert data.row_ids.tolist() == list(index) and data.views.index is None


def test_labels_with_the_default_index_go_by_position_beside_named_rows():
    a, _, y = tables(NAMES)
    assert Dataset([a], y.reset_index(drop=True)).labels.tolist() == y.tolist()


def test_what_cannot_be_matched_is_refused():
    a, b, y = tables(NAMES)
    with pytest.raises(InputError, match="index of view 'view1' lacks the row 'p0'"):
        Views([a, b.rename(index={"p0": "q0"})])
    with pytest.raises(InputError, match="view 'view2' has no index to say which it follows"):
        Views([a, shuffled(b), b.to_numpy()])
    with pytest.raises(InputError, match="repeats ids"):
        Dataset([a.rename(index={"p0": "p1"})], shuffled(y).rename(index={"p0": "p1"}))
    with pytest.raises(InputError, match="index of the labels lacks"):  # It splits by position.
        cross_val_score(
            mvbench.make_learner("svm"), Views([a, b]), shuffled(y), error_score="raise"
        )
