import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler

from mvbench import InputError, ParameterError, Unsuitable, Views
from mvbench_views import Columns, Transform

SCALER = "sklearn.preprocessing.StandardScaler"
FLAT = np.random.default_rng(0).random((30, 7))
NAMES = ["url*a", "url*b", "alt*a", "1-2", "height", "width", "ratio"]


def mixed(flat=FLAT):
    arrays = {"words": sparse.csr_array(flat[:, :4]), "sizes": flat[:, 4:].copy()}
    return Views(arrays, columns=[NAMES[:4], NAMES[4:]])


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (5, [5]),
        ("2-4", [2, 3, 4]),
        ("1-2", [3]),
        ("url*", [0, 1]),
        (["ratio", "*a", 0], [6, 0, 2]),
        ({"from": "sizes", "columns": [2, "0-1"]}, [6, 4, 5]),
    ],
)
def test_columns_are_picked_with_their_names_and_form(entry, expected):
    made = Columns(views={"new": entry}).fit_transform(mixed())
    assert np.array_equal(made.densified().arrays[0], FLAT[:, expected])
    assert made.columns == [tuple(NAMES[at] for at in expected)]
    assert made.is_sparse == (min(expected) < 4)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("hieght", "view 'new'.*Did you mean 'height'"),
        ("3-7", "position 7.*0 to 6"),
        ("4-2", "Write '2-4'"),
        ({"from": "size", "columns": 0}, "Did you mean 'sizes'"),
        ([], "must be a mapping"),
        (-1, "must be a mapping"),
    ],
)
def test_unknown_columns_are_explained(entry, message):
    with pytest.raises(ParameterError, match=message):
        Columns(views={"new": entry}).fit(mixed())


def test_scaling_uses_training_statistics_and_leaves_the_input():
    X = mixed()
    made = Transform(SCALER, views=["sizes"], copy=False).fit(X[:20]).transform(X)
    assert np.allclose(made.arrays[1], (FLAT - FLAT[:20].mean(0))[:, 4:] / FLAT[:20, 4:].std(0))
    assert np.array_equal(made.arrays[0].toarray(), FLAT[:, :4])
    assert np.array_equal(X.arrays[1], FLAT[:, 4:])
    assert made.columns == X.columns


@pytest.mark.parametrize(
    "generator",
    [
        Transform(SCALER, with_mean=False),
        Transform({"use": SCALER, "params": {"with_mean": False}}),
        Transform(SCALER).set_params(with_mean=False),
        Transform(StandardScaler()).set_params(transformer__with_mean=False),
    ],
)
def test_parameters_reach_the_transformer_in_every_form(generator):
    made = clone(generator).fit_transform(mixed())
    assert made.is_sparse
    assert np.allclose(made.concatenated().toarray(), FLAT / FLAT.std(axis=0))


def test_selection_sees_the_labels_and_keeps_the_names():
    select = Transform("sklearn.feature_selection.SelectKBest", k=1)
    assert select.fit_transform(mixed(), FLAT[:, 2] > 0.5).columns[0] == ("alt*a",)
    assert select.fit_transform(mixed(), FLAT[:, 5] > 0.5).columns[1] == ("width",)


def test_tf_idf_keeps_each_view_in_its_form():
    made = Transform("sklearn.feature_extraction.text.TfidfTransformer").fit_transform(mixed())
    assert list(map(sparse.issparse, made.arrays)) == [True, False]
    assert np.allclose(np.linalg.norm(made.arrays[0].toarray(), axis=1), 1)


def test_missing_values_are_imputed_or_located():
    flat = FLAT.copy()
    flat[3, [1, 5]] = np.nan
    made = Transform("sklearn.impute.SimpleImputer").fit_transform(mixed(flat))
    assert np.allclose(made.concatenated().toarray()[3, [1, 5]], np.nanmean(flat, axis=0)[[1, 5]])
    with pytest.raises(InputError, match="row 3, column 'width'"):
        Transform("sklearn.decomposition.PCA", views="dense").fit(mixed(flat))


def test_centring_a_sparse_view_names_remedies_that_work():
    with pytest.raises(Unsuitable, match=r"'words'.*with_mean: false.*views: dense.*densify: true"):
        Transform(SCALER).fit(mixed())
    words = mixed().select(["words"])
    assert (
        Transform(SCALER, views="dense").fit_transform(words).arrays[0].sum()
        == words.arrays[0].sum()
    )
    assert np.allclose(Transform(SCALER, densify=True).fit_transform(words).arrays[0].mean(0), 0)


@pytest.mark.parametrize(
    ("generator", "kind", "message"),
    [
        (Transform(SCALER, with_maen=False), ParameterError, "Did you mean 'with_mean'"),
        (Transform(SCALER, with_mean="no"), ParameterError, "'with_mean' parameter"),
        (Transform(SCALER, views=["size"]), ParameterError, "Did you mean 'sizes'"),
        (Transform("sklearn.svm.SVC"), ParameterError, "SVC cannot transform"),
        (Transform("sklearn.decomposition.PCA", views=[1], n_components=9), Unsuitable, "'sizes'"),
    ],
)
def test_mistakes_in_a_transform_are_explained(generator, kind, message):
    with pytest.raises(kind, match=message):
        generator.fit(mixed())
