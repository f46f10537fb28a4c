"""The stack's weights, and how `kernel-stack` behaves on the data that users bring."""

import tracemalloc

import cvxpy as cp
import numpy as np
import pytest
from scipy import sparse

import mvbench
from mvbench import Views
from mvbench_baselines.stack.classifier import KernelStack
from mvbench_baselines.stack.softmax_weights import softmax_weights


def blobs(rows=120, widths=(3, 5, 4), classes=3):
    rng = np.random.default_rng(0)
    y = np.arange(rows) % classes
    return Views([rng.normal(size=(rows, w)) + rng.normal(size=(classes, w))[y] for w in widths]), y


def test_the_weights_are_those_of_a_general_solver():
    rng = np.random.default_rng(0)
    y, row_weights = np.arange(60) % 3, rng.uniform(0.2, 3, 60)
    skills = np.array([0.3, 0.15, 0.0, -0.2])
    F = skills[:, None, None] * np.eye(3)[y] + 0.2 * rng.normal(size=(4, 60, 3))
    u = cp.Variable(4)
    logits = sum(u[j] * F[j] for j in range(4))
    losses = cp.log_sum_exp(logits, axis=1) - logits[np.arange(60), y]
    cp.Problem(cp.Minimize(row_weights @ losses + cp.sum_squares(u) / 100), [u >= 0.01]).solve()
    assert u.value[-1] == pytest.approx(0.01, abs=1e-5)
    assert softmax_weights(F, y, row_weights) == pytest.approx(u.value, abs=2e-3)


def test_with_groups_a_view_that_only_identifies_patients_gets_next_to_no_weight():
    rng = np.random.default_rng(1)
    patient = np.repeat(np.arange(160), 4)
    y, train = patient % 2, patient < 80
    signal = rng.normal(size=(640, 2)) + 1.3 * y[:, None]
    identity = rng.normal(size=(160, 70))[patient] + 0.2 * rng.normal(size=(640, 70))
    X, names = Views([signal, identity]), np.char.add("patient ", patient.astype(str))
    misled = KernelStack().fit(X[train], y[train])
    grouped = KernelStack().fit(X[train], y[train], groups=names[train])
    assert misled.diagnostics_["view_shares"][1] > 0.9
    assert grouped.diagnostics_["view_shares"][1] < 0.02
    assert grouped.score(X[~train], y[~train]) > 0.77  # The best possible is 0.82.


@pytest.mark.parametrize("groups", [np.zeros(120), np.arange(120)], ids=["one", "one each"])
def test_groups_that_say_nothing_are_ignored(groups):
    X, y = blobs()
    expected = KernelStack().fit(X, y).predict_proba(X)
    assert KernelStack().fit(X, y, groups=groups).predict_proba(X) == pytest.approx(expected)


def test_a_row_that_lacks_a_view_is_scored_as_if_the_data_had_no_such_view():
    X, y = blobs(widths=(3, 5))
    lacking = X.replace(present=np.tile([False, True], (len(y), 1)))
    expected = KernelStack().fit(X.select([1]), y).predict_proba(X.select([1]))
    assert KernelStack().fit(X, y).predict_proba(lacking) == pytest.approx(expected, abs=1e-4)


def test_no_training_row_needs_all_the_views():
    X, y = blobs(rows=240)
    gaps = X.replace(present=(np.arange(240) // 3 % 3)[:, None] != np.arange(3))
    assert KernelStack().fit(gaps[:120], y[:120]).score(X[120:], y[120:]) > 0.85


def test_by_default_dense_views_are_standardised_and_words_get_rows_of_length_one():
    X, y = blobs(widths=(4,))
    raw = 1e3 + X.arrays[0] * [1e-3, 1, 10, 1e4]
    words = sparse.random_array((120, 200), density=0.05, rng=0).toarray()
    ready = [(raw - raw.mean(0)) / raw.std(0), words / np.linalg.norm(words, axis=1)[:, None]]
    expected = KernelStack(scale="none").fit(ready, y).predict_proba(ready)
    given = [raw, sparse.csr_array(words)]
    assert KernelStack().fit(given, y).predict_proba(given) == pytest.approx(expected, abs=1e-3)


def test_one_row_of_each_class_is_enough():
    X, y = blobs(widths=(20, 20), classes=4)
    assert KernelStack().fit(X[:4], y[:4]).score(X, y) > 0.9


def test_views_that_do_not_vary_leave_the_frequencies_of_the_classes():
    X, y = Views([np.full((40, 2), 0.1), np.zeros((40, 3))]), np.arange(40) < 10
    model = KernelStack().fit(X, y)
    assert model.predict_proba(X[:1])[0] == pytest.approx([0.75, 0.25], abs=0.01)
    assert model.diagnostics_["view_shares"].tolist() == [0, 0]


@pytest.mark.parametrize(("values", "errors"), [(2, 0.0), (2, 0.2), (20, 0.2)])
def test_rows_that_are_equal_by_chance_are_not_left_out_together(values, errors):
    rng = np.random.default_rng(0)
    category = rng.integers(values, size=600)
    y = (category % 4 == 0) ^ (rng.random(600) < errors)
    X = Views([np.eye(values)[category]])
    confidence = KernelStack().fit(X, y).predict_proba(X)[:, 1]
    assert confidence[category % 4 == 0].mean() == pytest.approx(1 - errors, abs=0.07)


def test_copies_of_rows_give_no_false_confidence():
    rng = np.random.default_rng(0)
    A, y, twice = rng.normal(size=(200, 5)), rng.integers(2, size=100), np.arange(200) // 2
    assert KernelStack().fit(A[twice], y[twice]).predict_proba(A[100:]).max(axis=1).mean() < 0.65


def test_beyond_its_memory_it_uses_landmarks_and_says_so():
    X, y = blobs(rows=600)
    exact = KernelStack().fit(X[:300], y[:300])
    model = KernelStack(memory=0.001, landmarks=50, random_state=0)
    with pytest.warns(UserWarning, match="uses 50 landmarks.*300 rows needs 0.0014 GB"):
        model.fit(X[:300], y[:300])
    assert (exact.diagnostics_["landmarks"], model.diagnostics_["landmarks"]) == (0, 50)
    assert np.mean(model.predict(X[300:]) == exact.predict(X[300:])) > 0.97


@pytest.mark.filterwarnings("ignore:kernel-stack uses")
@pytest.mark.parametrize(
    ("rows", "widths", "params"),
    [
        (900, (5, 5), {}),
        (300, (600, 400), {}),
        (3000, (5, 5), {"memory": 0.01, "landmarks": 300}),
    ],
)
def test_memory_needed_is_near_the_peak(rows, widths, params):
    X, y = blobs(rows, widths)
    model = KernelStack(**params)
    KernelStack().fit(X[:20], y[:20])  # Imports take memory too.
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.5 < model.memory_needed(X, 0) / peak < 2


def test_a_run_takes_text_after_tfidf_beside_a_kernel(compute):
    X, y = blobs(rows=60, widths=(4,))
    topics = np.array(["goal match", "vote law", "cell gene"])
    texts = [f"{topics[code]} word{row % 25} term{row % 17}" for row, code in enumerate(y)]
    views = Views([texts, X.arrays[0] @ X.arrays[0].T], kinds=["text", "kernel"])
    suite = {
        "protocol": {"split": {"use": "random", "params": {"repeats": 1}}},
        "datasets": [{"use": mvbench.Dataset(views, y), "name": "notes", "views": ["tfidf"]}],
        "learners": ["kernel-stack"],
    }
    [(_, outcome, _)] = compute(suite)
    assert outcome.scores["accuracy"] > 0.95
