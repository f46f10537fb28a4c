import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVC

from mvbench import Dataset, InputError, LearnerSpec, Views
from mvbench.registry.catalogue import Registry

REGISTRY = Registry()


def make_learner(name, **params):
    """As `mvbench.make_learner`, without finding the plugins anew for each of many calls."""
    return REGISTRY.get(LearnerSpec, name).build(**params)


# Trees, naive Bayes, standardised discriminants, the lasso and random weights depend on the axes.
AXES_MATTER = ("sklearn", "rfsvm", "mumbo", "co-training", "co-em", "cooperative", "naive-bayes")
AXES_MATTER += ("mlp", "deep-cca", "cpm-nets")
AXES_MATTER += ("tmc", "ecml", "ccml", "tmnr", "tuned", "etf", "fuml")
NAMES = [spec.name for spec in REGISTRY.all(LearnerSpec)]

rng = np.random.default_rng(0)
y = rng.permutation(np.arange(60) % 3)
FEATURES = [rng.normal(size=(60, w)) + rng.normal(size=(3, w))[y] + 1 for w in (3, 5)]
GRAMS = [A @ A.T for A in FEATURES]
TRAIN, TEST = np.arange(0, 60, 2), np.arange(1, 60, 2)  # As many of each: the cut is square too.
PRESENT = np.arange(60)[:, None] % 7 != [0, 1]


def scores(name, X, **params):
    model = make_learner(name, **params)
    own = {"epochs": 5, "trees": 20, "random_state": 0}
    own |= {"tol": 1e-6 if "solver" in model.get_params() else None}
    model.set_params(**{k: v for k, v in own.items() if v is not None and k in model.get_params()})
    model.fit(X[TRAIN], y[TRAIN], unlabeled=X[TEST])
    return (getattr(model, "decision_function", None) or model.predict_proba)(X[TEST])


@pytest.mark.parametrize(
    ("scale", "present"), [("none", None), ("views", None), ("views", PRESENT)]
)
@pytest.mark.parametrize("name", [name for name in NAMES if name not in AXES_MATTER])
def test_a_linear_gram_matrix_predicts_as_its_features_do(name, scale, present):
    params = {"scale": scale} if "scale" in make_learner(name).get_params() else {}
    expected = scores(name, Views(FEATURES, present=present), **params)
    found = scores(name, Views(GRAMS, kinds="kernel", present=present), **params)
    assert found == pytest.approx(expected, abs=0.02)


def altered(K):
    K = K.copy()
    K[np.ix_(TEST, TEST)] = 1e3
    return K


@pytest.mark.parametrize("name", NAMES)
def test_entries_between_test_rows_change_nothing(name):
    before = scores(name, Views(GRAMS, kinds="kernel"))
    assert np.array_equal(scores(name, Views(map(altered, GRAMS), kinds="kernel")), before)


def test_in_a_run_neither_generators_nor_learners_see_a_test_rows_column(compute):
    def run(grams):
        folds = np.where(np.isin(np.arange(60), TEST), "test", "train")
        data = Dataset(Views(grams, kinds="kernel"), y, folds=folds)
        suite = {
            "protocol": {"split": "given", "unlabeled": "test"},
            "datasets": [
                {"use": data, "name": "plain"},
                {"use": data, "name": "made", "views": ["noise", "missing-views"]},
            ],
            "learners": ["mvmed", "corls", SVC()],
        }
        return np.array([rows.arrays["scores"] for _, _, rows in compute(suite)])

    assert np.array_equal(run(GRAMS), run(list(map(altered, GRAMS))))


@pytest.mark.parametrize("params", [{}, {"kernel": "poly"}])
def test_a_kernel_learner_takes_the_matrix_as_it_is(params):
    K, positive = rbf_kernel(FEATURES[1], gamma=0.1), y == 0
    expected = cross_val_predict(SVC(kernel="precomputed"), K, positive, method="decision_function")
    X, model = Views([K], kinds="kernel"), make_learner("svm", **params)
    found = cross_val_predict(model, X, positive, method="decision_function")
    assert found == pytest.approx(expected, abs=5e-3)
    model.fit(Views([K[np.ix_(TRAIN, TRAIN)]], kinds="kernel"), y[TRAIN])
    assert model.functions_[0].kernel.name == "precomputed"
    by_block = model.predict(K[np.ix_(TEST, TRAIN)])
    assert np.array_equal(by_block, model.fit(X[TRAIN], y[TRAIN]).predict(X[TEST]))


def test_an_absent_rows_row_and_column_do_not_matter():
    spoilt = [np.where(np.outer(m, m), K, np.nan) for K, m in zip(GRAMS, PRESENT.T, strict=True)]
    clean, with_gaps = (Views(each, kinds="kernel", present=PRESENT) for each in (GRAMS, spoilt))
    assert np.array_equal(scores("mvmed", with_gaps), scores("mvmed", clean))
    assert np.array_equal(Dataset(with_gaps, y).views.arrays, Dataset(clean, y).views.arrays)


def test_a_subset_of_a_data_set_has_square_kernels():
    subset = Dataset(Views(GRAMS, kinds="kernel"), y).subset(TEST[::-1])
    assert np.array_equal(subset.views.arrays[0], GRAMS[0][np.ix_(TEST[::-1], TEST[::-1])])


def test_what_is_no_kernel_is_named():
    with pytest.raises(InputError, match=r"60 rows and 3 columns\. It must be square"):
        Dataset(Views(FEATURES[:1], kinds="kernel"), y)
    with pytest.raises(InputError, match="'view0' is a kernel, but is not symmetric"):
        Dataset(Views([GRAMS[0][:, ::-1]], kinds="kernel"), y)
    distances = np.linalg.norm(FEATURES[0][:, None] - FEATURES[0], axis=2)
    with pytest.warns(UserWarning, match="not positive semidefinite"):
        make_learner("svm").fit(Views([distances], kinds="kernel"), y)
