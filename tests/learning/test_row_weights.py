import re

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import balanced_accuracy_score
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import has_fit_parameter

from mvbench import InputError, LearnerSpec, Views
from mvbench.registry.catalogue import Registry

REGISTRY = Registry()


def make_learner(name, **params):
    """As `mvbench.make_learner`, without finding the plugins anew for each of many calls."""
    return REGISTRY.get(LearnerSpec, name).build(**params)


SPECS = REGISTRY.all(LearnerSpec)
BAYES = {"estimator": "sklearn.naive_bayes.GaussianNB", "var_smoothing": 0}
# Bootstrap samples, dropout, noise and latent vectors are drawn by the row, so repeats change them.
DRAWN = ("rfsvm", "mlp", "deep-cca", "cpm-nets", "fuml", "tuned")
WEIGHTED = [(s.name, BAYES if s.name == "sklearn" else {}) for s in SPECS if s.weights] + [
    ("late-fusion", {"fusion": "stacking"}),
    ("best-view", {"estimator": "sklearn.linear_model.RidgeClassifier"}),
    ("svm", {"bias": False}),
    ("cca", {"components": 2}),
]
pytestmark = pytest.mark.filterwarnings("ignore:.*optimum is the zero function")


def data(rows=70, classes=3, incomplete=False):
    rng = np.random.default_rng(0)
    y = rng.permutation(np.arange(rows) % classes)
    A, B = (rng.normal(size=(rows, w)) + rng.normal(size=(classes, w))[y] for w in (3, 40))
    present = np.arange(rows)[:, None] % 5 != [0, 1] if incomplete else None
    return Views([5 + 3 * A, sparse.csr_array(B * (B > 0.5))], present=present), y


def build(name, params):
    model = make_learner(name, **params)
    own = {"scale": "columns", "kernel": "rbf", "tol": 1e-7}
    own |= {"random_state": 0, "epochs": 20, "learning_rate": 0.03, "trees": 20, "gap": 1e-6}
    own |= {"depth": 1}
    return model.set_params(**{key: own[key] for key in own.keys() & model.get_params().keys()})


def scores(model, X):
    return (getattr(model, "predict_proba", None) or model.decision_function)(X)


@pytest.mark.parametrize("incomplete", [False, True])
@pytest.mark.parametrize(("name", "params"), [w for w in WEIGHTED if w[0] not in DRAWN], ids=str)
def test_a_whole_number_weight_equals_repeated_rows(name, params, incomplete):
    X, y = data(incomplete=incomplete)
    if name == "sklearn":  # Its variances need dense noise.
        X = X.select([0]).replace(present=None)
    weights = np.random.default_rng(1).integers(4, size=36) * (1 + (y[:36] == 0))
    rows = np.repeat(np.arange(36), weights)
    # Round-off chooses among the splits of a tree that divide its training rows alike.
    test = X[rows] if name == "mumbo" else X[36:]
    expected = scores(build(name, params).fit(X[rows], y[rows]), test)
    weighted = build(name, params).fit(X[:36], y[:36], sample_weight=weights)
    assert scores(weighted, test) == pytest.approx(expected, abs=2e-3)
    assert scores(build(name, params).fit(X[:36], y[:36]), test) != pytest.approx(
        expected, abs=0.01
    )


@pytest.mark.parametrize("class_weight", ["balanced", {"a": 4.0}])
@pytest.mark.parametrize(("name", "params"), WEIGHTED[:-3], ids=str)
def test_class_weights_are_scikit_learns_row_weights(name, params, class_weight):
    X, y = data()
    X, y = X.select([0, 1] if name != "sklearn" else [0]), np.where(y == 0, "a", "b")
    by_row = build(name, params).fit(X, y, sample_weight=compute_sample_weight(class_weight, y))
    by_class = build(name, params | {"class_weight": class_weight}).fit(X, y)
    assert scores(by_class, X) == pytest.approx(scores(by_row, X), abs=1e-3)


def test_balanced_weights_lift_mvmed_off_the_majority():
    rng = np.random.default_rng(0)
    y = np.arange(1200) % 4 == 0
    X = Views([rng.normal(size=(1200, 3)) + 0.5 * y[:, None] for _ in range(2)])
    grid = [{"class_weight": None}, {"class_weight": "balanced"}]
    plain, balanced = make_learner("mvmed").fit_grid(X[:200], y[:200], grid)
    assert balanced_accuracy_score(y[200:], plain.predict(X[200:])) < 0.55
    assert balanced_accuracy_score(y[200:], balanced.predict(X[200:])) > 0.68


def test_the_svm_with_weights_and_without_bias_is_scikit_learns():
    X, y = data(classes=2)
    A, weights = X.densified().concatenated(), np.linspace(0.1, 3, len(y))
    peers = {
        True: SVC(kernel="linear", C=0.05, tol=1e-7),
        False: LinearSVC(C=0.05, loss="hinge", fit_intercept=False, tol=1e-9, max_iter=10**6),
    }
    for bias, peer in peers.items():
        model = make_learner("svm", c=0.05, bias=bias, tol=1e-7).fit(X, y, sample_weight=weights)
        expected = peer.fit(A, y, sample_weight=weights).decision_function(A)
        assert model.decision_function(X) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    "name", [s.name for s in SPECS if {"bias", "kernel"} <= set(s.make().get_params())]
)
def test_without_a_bias_the_origin_scores_zero(name):
    X, y = data()
    origin = [np.zeros((1, width)) for width in X.widths]
    assert abs(make_learner(name, bias=False).fit(X, y).decision_function(origin)).max() < 1e-11
    assert make_learner(name).fit(X, y).decision_function(origin).min() < -0.01


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.name)
def test_a_learner_says_whether_it_takes_weights(spec):
    assert has_fit_parameter(spec.make(), "sample_weight") == spec.weights
    if not spec.weights:
        with pytest.raises(InputError, match="cannot take sample_weight"):
            spec.make().fit(*data(), sample_weight=np.ones(70))


@pytest.mark.parametrize(
    ("name", "params", "weights", "message"),
    [
        ("svm", {}, np.ones(3), "70 rows but sample_weight"),
        ("svm", {}, np.r_[1, -1, np.ones(68)], "-1 at row 1"),
        ("svm", {}, np.r_[np.nan, np.ones(69)], "nan at row 0"),
        ("svm", {}, np.zeros(70), "zero for every row"),
        ("svm", {"class_weight": {"dog": 2}}, None, r"'dog', but the classes are \[0, 1, 2\]"),
        ("svm", {"class_weight": {0: -2}}, None, "weight above 0"),
        ("sklearn", {"estimator": "sklearn.neighbors.NearestCentroid"}, np.ones(70), "cannot take"),
    ],
)
def test_bad_weights_are_refused(name, params, weights, message):
    with pytest.raises(InputError, match=message):
        make_learner(name, **params).fit(*data(), sample_weight=weights)


def test_a_misspelt_class_stops_a_run_at_its_line_before_any_fit(write, cli):
    text = "datasets: [ionosphere]\nlearners:\n  - use: svm\n    params: {class_weight: {bad: 2}}\n"
    result = cli("run", write("suite.yaml", text), "--dry-run")
    assert result.status == 2
    assert re.search(r"suite.yaml\D+4\b.*'bad', but the classes are \['b', 'g'\]", result.err, re.S)
