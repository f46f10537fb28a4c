import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from mvbench import Views
from mvbench.learning import derive_seed
from mvbench_baselines.trees import RFSVM, Mumbo
from mvbench_baselines.trees.presorted import SortedColumns

rng = np.random.default_rng(0)
y = np.arange(150) % 2
ARRAYS = [rng.normal(size=(150, w)) + 0.6 * y[:, None] for w in (4, 6)]


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array])
def test_rfsvm_is_an_svm_on_the_share_of_leaves_that_scikit_learns_forests_give(storage):
    P = np.zeros((150, 100))
    for v, A in enumerate(ARRAYS):
        forest = RandomForestClassifier(30, random_state=derive_seed(7, v)).fit(A[:100], y[:100])
        leaves = forest.apply(A)
        P += (leaves[:, None] == leaves[:100]).mean(axis=2) / 2
    X = Views(map(storage, ARRAYS))
    model = RFSVM(trees=30, c=0.5, scale="none", tol=1e-6, random_state=7).fit(X[:100], y[:100])
    assert model.similarity(X) == pytest.approx(P)
    expected = SVC(C=0.5, kernel="precomputed", tol=1e-6).fit(P[:100], y[:100])
    assert model.decision_function(X) == pytest.approx(expected.decision_function(P), abs=1e-4)


@pytest.mark.parametrize("present", [None, np.arange(150)[:, None] % 5 != [0, 1]])
def test_the_similarity_is_a_kernel_with_a_unit_diagonal(present):
    X = Views(ARRAYS, present=present)
    P = RFSVM(trees=20, random_state=0).fit(X, y).similarity(X)
    assert P.diagonal() == pytest.approx(1)
    assert np.linalg.eigvalsh(P).min() > -1e-12
    assert present is None or not P[::5, 1::5].any()  # These share no view.


@pytest.mark.parametrize("storage", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("filled", [1, 0.3])
def test_a_presorted_tree_is_scikit_learns(filled, storage):
    rng = np.random.default_rng(0)
    X = np.round(rng.normal([0, 0, 0, 0, 5, -5], size=(3000, 6)), 1).astype(np.float32)
    X *= rng.random(X.shape) < filled
    labels = (X[:, :3] + rng.normal(size=(3000, 3))).argmax(axis=1)
    weights = rng.exponential(size=3000) * (rng.random(3000) < 0.9)
    tree = SortedColumns(storage(X), labels).tree(weights, 4, rng)
    peer = DecisionTreeClassifier(max_depth=4).fit(X, labels, weights)
    assert sorted(tree.threshold[tree.left >= 0]) == pytest.approx(
        sorted(peer.tree_.threshold[peer.tree_.feature >= 0])
    )
    new = X + rng.normal(size=X.shape).astype(np.float32) / 10
    assert np.array_equal(tree.predict(storage(new)), peer.predict(new))


def test_a_deep_presorted_tree_fits_rows_of_any_weight_and_stops_at_equal_rows():
    rng = np.random.default_rng(0)
    labels, weights = rng.integers(9, size=150), 10.0 ** -rng.integers(40, size=150)
    tree = SortedColumns(ARRAYS[0], labels).tree(weights, 150, rng)
    assert np.array_equal(tree.predict(ARRAYS[0]), labels)
    for value in (0, 1):
        equal = np.full((150, 2), float(value))
        leaf = SortedColumns(equal, labels).tree(weights, 3, rng)
        assert leaf.label.tolist() == [np.bincount(labels, weights).argmax()]


def test_mumbo_on_one_view_and_two_classes_is_adaboost():
    A, stump = ARRAYS[1], DecisionTreeClassifier(max_depth=1)
    peer = AdaBoostClassifier(stump, n_estimators=25, random_state=0).fit(A[:100], y[:100])
    model = Mumbo(rounds=25, random_state=0).fit(A[:100], y[:100])
    assert [2 * alpha for _, alpha, _ in model.trees_] == pytest.approx(peer.estimator_weights_)
    assert np.array_equal(model.predict(A), peer.predict(A))


def test_a_view_of_mumbo_does_not_weigh_up_the_rows_that_another_view_gets_right(monkeypatch):
    fits, grow = [], SortedColumns.tree

    def spy(columns, weights, *rest):
        tree = grow(columns, weights, *rest)
        fits.append((weights, tree.predict(ARRAYS[len(fits) % 2]) == y))
        return tree

    monkeypatch.setattr(SortedColumns, "tree", spy)
    Mumbo(rounds=2, scale="none", random_state=0).fit(ARRAYS, y)
    (_, right), (_, other), (weights, _), _ = fits
    odds = np.sqrt(right.sum() / (~right).sum())
    expected = np.select([right, other], [1 / odds, 1], odds)
    assert weights == pytest.approx(expected / expected.sum())


def test_round_off_in_mumbos_costs_decides_no_split():
    labels, jitter = np.arange(150) % 5, 1 + 1e-15 * np.random.default_rng(1).normal(size=150)
    a, b = (
        Mumbo(depth=5, random_state=0).fit(ARRAYS, labels, sample_weight=each)
        for each in (np.ones(150), jitter)
    )
    new = [A + 0.3 for A in ARRAYS]
    assert a.decision_function(new) == pytest.approx(b.decision_function(new))


def test_a_tree_without_errors_is_kept_alone():
    model = Mumbo().fit([ARRAYS[0], ARRAYS[1] + 20 * y[:, None]], y)
    assert (len(model.trees_), model.diagnostics_["view_weights"].tolist()) == (1, [0, 1])
