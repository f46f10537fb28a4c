import numpy as np
import pytest
from scipy import sparse
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler, normalize

from mvbench import Dataset, Views
from mvbench.learning.neighbors import NeighborFill

rng = np.random.default_rng(0)
A, B, C = rng.random((80, 3)) * [1, 10, 100], rng.random((80, 4)), rng.random((80, 2))


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_it_is_scikit_learns_regression_on_five_neighbours_that_have_the_view(store):
    present = np.ones((80, 2), bool)
    present[::4, 1] = False
    X = Views([store(A), store(B)], present=present).blanked()
    filled = NeighborFill(X[:60])(X)
    Z = normalize(A) if store is sparse.csr_array else StandardScaler().fit(A[:60]).transform(A)
    donors = np.flatnonzero(present[:60, 1])
    expected = B.copy()
    expected[::4] = KNeighborsRegressor(5).fit(Z[donors], B[donors]).predict(Z[::4])
    assert filled.is_complete and filled.is_sparse == X.is_sparse
    assert filled.densified().arrays[1] == pytest.approx(expected)


def test_distances_are_means_over_the_views_that_two_rows_share():
    present = rng.random((80, 3)) < 0.6
    present[np.arange(80), rng.integers(3, size=80)] = True
    X = Views([A, B, C], present=present).blanked()
    filled = NeighborFill(X[:60])(X[60:])
    scaled = [
        StandardScaler().fit(M[:60][has[:60]]).transform(M) / np.sqrt(M.shape[1])
        for M, has in zip([A, B, C], present.T, strict=True)
    ]
    for row, view in np.argwhere(~present[60:]):
        distances = {}
        for other in np.flatnonzero(present[:60, view]):
            if (shared := np.flatnonzero(present[60 + row] & present[other])).size:
                gaps = [scaled[v][60 + row] - scaled[v][other] for v in shared]
                distances[other] = np.mean([gap @ gap for gap in gaps])
        nearest = sorted(distances, key=distances.get)[:5]
        assert filled.arrays[view][row] == pytest.approx([A, B, C][view][nearest].mean(axis=0))


def test_in_a_run_it_beats_the_mean_is_marked_and_reads_no_other_test_row(compute):
    learners = [
        {"use": "svm", "name": "mean", "params": {"kernel": "rbf"}},
        {"use": "svm", "name": "near", "params": {"kernel": "rbf"}, "fill": "neighbors"},
        {"use": "late-fusion", "fill": "neighbors"},
    ]
    cells = compute(
        {
            "protocol": {
                "split": {"use": "random", "params": {"repeats": 1}},
                "tune": "none",
                "conditions": [{"use": "missing-views", "sweep": {"rate": [0.5]}}],
            },
            "datasets": [{"use": "mfeat", "sample": 600, "views": ["scale"]}],
            "learners": learners,
        }
    )
    mean, near, fusion = (outcome for _, outcome, _ in cells)
    assert mean.scores == near.scores
    assert near.altered[0].scores["accuracy"] > mean.altered[0].scores["accuracy"] + 0.05
    assert near.altered[0].filled and fusion.altered[0].filled and not near.batch_dependent


@pytest.mark.parametrize("learner", ["svm", "logistic"])
def test_kernel_views_and_absent_training_rows_are_filled_too(compute, learner):
    y, present = np.arange(80) % 2, np.arange(80)[:, None] % 5 != [0, 1]
    near = B + 2 * y[:, None]
    X = Views([C + 2 * y[:, None], near @ near.T], kinds=["features", "kernel"], present=present)
    suite = {"datasets": [Dataset(X, y)], "learners": [{"use": learner, "fill": "neighbors"}]}
    cells = compute(suite | {"protocol": {"split": "kfold", "tune": "none"}})
    assert [outcome.scores["accuracy"] for _, outcome, _ in cells] == [1] * 5


@pytest.mark.parametrize("seed", range(3))
def test_equally_near_rows_share_their_places_in_any_order(seed):
    """Two rows share the query's word. The others are all as far, but for round-off."""
    draw = np.random.default_rng(seed)
    words = draw.random((41, 6))
    words[:, 0] = 0
    words[[0, 1, 40]] = np.eye(6)[0]
    present = np.ones((41, 2), bool)
    present[40, 1] = False
    X = Views([sparse.csr_array(words), B[:41]], present=present).blanked()
    filled = NeighborFill(X[draw.permutation(40)])(X[40:])
    expected = 0.4 * B[:2].mean(axis=0) + 0.6 * B[2:40].mean(axis=0)
    assert filled.arrays[1][0] == pytest.approx(expected)
