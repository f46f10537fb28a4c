import joblib
import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import mvbench
from mvbench import Dataset, ParameterError, Unsuitable, Views
from mvbench_views import Transform

# More rows than a function is given of a sparse view at a time.
COUNTS = np.random.default_rng(0).poisson(1.0, (300, 3)).astype(float)
LABELS = (COUNTS[:, 0] + np.random.default_rng(1).normal(size=300) > 1).astype(int)
NAMES = ("a", "b", "c")


def both_forms():
    return Views({"dense": COUNTS, "sparse": sparse.csr_array(COUNTS)}, columns=[NAMES, NAMES])


def suite(function):
    step = {"use": "transform", "params": {"transformer": function}}
    return {
        "protocol": {"tune": "none"},
        "datasets": [{"use": Dataset({"genes": COUNTS}, LABELS), "name": "mine", "views": [step]}],
        "learners": [LogisticRegression(tol=1e-10)],
    }


@pytest.mark.parametrize(
    ("generator", "expected", "stays_sparse"),
    [
        (Transform("numpy.log1p"), np.log(1 + COUNTS), True),
        (Transform("numpy.exp"), np.e**COUNTS, False),
        (Transform("numpy.isfinite"), np.ones_like(COUNTS), False),
        (Transform("numpy.clip", a_min=0, a_max=1), COUNTS > 0, True),
        (Transform("numpy.clip", a_min=1, a_max=2), 1 + (COUNTS > 1), False),
        (
            Transform({"use": "numpy.clip", "params": {"a_min": 0, "a_max": 9}}, a_max=1),
            COUNTS > 0,
            True,
        ),
        (Transform("numpy.cumsum", axis=1), COUNTS @ np.triu(np.ones((3, 3))), True),
        (Transform("numpy.log1p", densify=True), np.log(1 + COUNTS), False),
    ],
)
def test_a_function_keeps_the_names_and_where_it_can_the_zeros(generator, expected, stays_sparse):
    X = both_forms()
    for made in (generator.fit_transform(X), generator.transform(X)):
        assert list(map(sparse.issparse, made.arrays)) == [False, stays_sparse]
        assert list(made.columns) == [NAMES, NAMES]
        for array in made.arrays:
            assert np.allclose(sparse.csr_array(array).toarray(), expected)
    assert np.array_equal(X.arrays[1].toarray(), COUNTS)


def test_another_width_has_no_column_names():
    made = Transform("numpy.sum", axis=1, keepdims=True).fit_transform(both_forms())
    assert list(made.columns) == [None, None]
    assert np.allclose(made.concatenated().toarray(), COUNTS @ np.ones((3, 2)))


@pytest.mark.parametrize(
    ("generator", "kind", "message"),
    [
        (Transform("numpy.log1pp"), ParameterError, "cannot import 'numpy.log1pp'"),
        (Transform("numpy.log1p", base=2), ParameterError, "numpy.log1p has no keyword 'base'"),
        (Transform("numpy.power"), Unsuitable, "numpy.power cannot take view 'dense'"),
        (Transform("numpy.sum", axis=1), Unsuitable, r"numpy.sum .* gave shape \(300,\)"),
    ],
)
def test_mistakes_with_a_function_are_explained(generator, kind, message):
    with pytest.raises(kind, match=message):
        generator.fit(both_forms())


def test_a_run_locates_the_infinity_that_a_function_made(run_here):
    [reason] = run_here(suite("numpy.log")).scores.reason.unique()
    assert "'transform' made values that the learner cannot take" in reason
    assert "view 'genes' has an infinite value" in reason


def test_a_saved_model_applies_the_function(tmp_path):
    mvbench.fit(suite("numpy.log1p")).save(tmp_path / "model.joblib")
    model = joblib.load(tmp_path / "model.joblib")
    logs = np.log(1 + COUNTS)
    expected = LogisticRegression(tol=1e-10).fit(logs, LABELS).predict_proba(logs[:9])
    assert model.predict_proba(Views({"genes": COUNTS[:9]})) == pytest.approx(expected, abs=1e-5)
