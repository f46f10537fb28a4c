from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from mvbench import Citation, DataUnavailable, InputError
from mvbench.io import RemoteFile, sha256_of
from mvbench_datasets import mvbench_datasets
from mvbench_datasets.catalogue import MAT_DATASETS
from mvbench_datasets.shipped import FILES

SPECS = {spec.name: spec for spec in mvbench_datasets()}

# As the makers describe them: the views' widths, and the rows of each class.
FACTS = {
    "ionosphere": ({"radar": 34}, {"g": 225, "b": 126}),
    "mfeat": (
        {"fou": 76, "fac": 216, "kar": 64, "pix": 240, "zer": 47, "mor": 6},
        dict.fromkeys(range(10), 200),
    ),
    "web-page": ({"page": 500, "links": 87}, {"course": 230, "other": 821}),
    "ionosphere-authors": ({"X1": 34, "X2": 25}, {"g": 225, "b": 126}),
    "ads": ({"image": 587, "context": 967}, {"ad": 459, "nonad": 2820}),
    "rosmap": (
        {"mrna": 200, "methylation": 200, "mirna": 200},
        {"alzheimers": 182, "control": 169},
    ),
}

# Rows, classes, the views' widths, and whether they are sparse.
COMPARATIVE = {
    "web-page-words": (1051, 2, [1840, 3000], True),
    "3sources": (169, 6, [3560, 3631, 3068], True),
    "bbcsport": (544, 5, [3183, 3203], True),
    "citeseer": (3312, 6, [3312, 3703], True),
    "cora": (2708, 7, [2708, 1433, 2706, 2706], True),
    "leaves": (1600, 100, [64] * 3, False),
    "movies": (617, 17, [1878, 1398], True),
    "msrc": (210, 7, [24, 576, 512, 256, 254], False),
    "prokaryotic": (551, 4, [393, 3, 438], False),
    "protein-fold": (694, 27, [27] * 12, False),
    "reuters": (1200, 6, [2000] * 5, True),
    "wikipedia": (2866, 10, [128, 10], False),
    "newsgroups": (500, 5, [2000] * 3, True),
    "scene15": (4485, 15, [20, 59, 40], False),
    "landuse": (2100, 21, [20, 59, 40], False),
    "cub": (600, 10, [1024, 300], False),
    "pie": (680, 68, [484, 256, 279], False),
    "ccv": (6773, 20, [20] * 3, False),
    "acm": (3025, 3, [1870, 3025, 3025], True),
    "orl": (400, 40, [512, 59, 864, 254], False),
    "bbc": (685, 5, [4659, 4633, 4665, 4684], True),
}


@pytest.mark.parametrize("name", COMPARATIVE)
def test_comparative_sets_have_their_known_shapes(name, real_data):
    data = SPECS[name].make()
    found = (len(data), len(set(data.labels)), data.views.widths, data.views.is_sparse)
    assert found == COMPARATIVE[name]
    data.views.check_finite()


def test_web_page_words_has_230_course_pages(real_data):
    assert np.sum(SPECS["web-page-words"].make().labels == "course") == 230


@pytest.mark.parametrize("name", FACTS)
def test_data_sets_have_their_known_views_classes_and_checksums(name, request):
    spec = SPECS[name]
    folder = request.getfixturevalue("real_data") if spec.files else FILES
    data = spec.make()
    widths, classes = FACTS[name]
    assert list(zip(data.views.names, data.views.widths, strict=True)) == list(widths.items())
    assert dict(zip(*np.unique(data.labels, return_counts=True), strict=True)) == classes
    data.views.check_finite()
    assert data.checksums
    assert data.checksums == {file: sha256_of(folder / file) for file in data.checksums}
    assert isinstance(spec.citation, Citation)


def test_diabetes_starts_with_the_first_patient_of_the_papers_table():
    data = SPECS["diabetes"].make()
    clinical, blood = data.views.arrays
    assert list(data.views.columns[0]) == ["age", "sex", "bmi", "bp"] and blood.shape == (442, 6)
    assert (clinical[0].tolist(), blood[0, 0], data.labels[0]) == ([59, 2, 32.1, 101], 157, 151)


def test_clustering_takes_classes_as_they_are_and_refuses_an_amount():
    for name in ("ionosphere", "synthetic"):
        assert np.array_equal(SPECS[name].load("clustering", {}).labels, SPECS[name].make().labels)
    for name in ("diabetes", "labor"):
        with pytest.raises(InputError, match="continuous target, which clustering cannot use"):
            SPECS[name].load("clustering", {})


def test_shipped_values_are_those_of_the_source_text():
    assert SPECS["ionosphere"].make().views.arrays[0][0, :4].tolist() == [1, 0, 0.99539, -0.05889]
    morphology = SPECS["mfeat"].make().views.arrays[-1]
    assert morphology[0].tolist() == [1, 0, 0, 133.15, 1.3117, 1620.2]


def test_the_authors_first_view_is_the_shipped_ionosphere(real_data):
    shipped, authors = SPECS["ionosphere"].make(), SPECS["ionosphere-authors"].make()
    assert np.array_equal(shipped.views.arrays[0], authors.views.arrays[0])
    assert np.array_equal(shipped.labels, authors.labels)


def test_ads_are_sparse_flags_under_their_names(real_data):
    data = SPECS["ads"].make()
    image, context = data.views.arrays
    assert set(image.data) == set(context.data) == {1}
    assert data.views.columns[0][0] == "url*images+buttons"
    assert "origurl*®ion" in data.views.columns[1]
    clicked = image[:, [data.views.columns[0].index("alt*click")]].toarray().ravel() == 1
    assert np.mean(data.labels[clicked] == "ad") > 0.5  # One image in seven is an ad.


def test_rosmap_has_its_cohorts_and_its_features_names(real_data):
    data = SPECS["rosmap"].make()
    assert data.folds.tolist() == ["train"] * 245 + ["test"] * 106
    assert [names[0][:2] for names in data.views.columns] == ["EN", "cg", "hs"]
    test = data.subset(data.folds == "test")
    methylation = np.loadtxt(real_data / "rosmap_2_te.csv", delimiter=",")
    assert np.array_equal(test.views.arrays[1], methylation)
    ill = np.loadtxt(real_data / "rosmap_labels_te.csv") == 1
    assert np.array_equal(test.labels == "alzheimers", ill)


def test_a_report_warns_of_rosmap_and_ranks_without_it(real_data, run_here):
    results = run_here(
        {
            "protocol": {"split": {"use": "random", "params": {"repeats": 2}}, "tune": "none"},
            "datasets": ["rosmap", "ionosphere", "synthetic"],
            "learners": ["logistic", "majority"],
        }
    )
    assert (results.across[["wins", "ties", "losses"]].sum(axis=1) == 2).all()
    report = " ".join((results.folder / "report.md").read_text("utf-8").split())
    assert "likely optimistic for every learner" in report
    assert "rosmap is left out: its features were chosen by their link with the label" in report


@pytest.mark.parametrize("name", [name for name, spec in SPECS.items() if spec.files])
def test_a_data_set_without_its_file_names_the_file(name, monkeypatch):
    monkeypatch.delenv("MVBENCH_DATA", raising=False)
    with pytest.raises(DataUnavailable, match=f"{SPECS[name].files[0].name} is missing"):
        SPECS[name].make()


def test_a_declared_mat_file_is_read_from_a_cell_array(tmp_path, monkeypatch):
    words, sizes = np.eye(3, dtype=np.uint8) * 255, np.arange(6.0).reshape(3, 2)
    cells = np.empty((2, 1), dtype=object)
    cells[0, 0], cells[1, 0] = words, sizes
    savemat(tmp_path / "toy.mat", {"X": cells, "Y": np.array([[2.0, 1, 2]])})
    monkeypatch.setenv("MVBENCH_DATA", str(tmp_path))
    data = replace(
        MAT_DATASETS[0],
        file=RemoteFile("toy.mat", "", sha256_of(tmp_path / "toy.mat")),
        views=("words", "sizes"),
        features=("X",),
        labels="Y",
        classes=None,
        sparse=True,
    ).load()
    assert list(map(sparse.issparse, data.views.arrays)) == [True, True]
    assert np.array_equal(data.views.concatenated().toarray(), np.hstack([words, sizes]))
    assert data.labels.astype(str).tolist() == ["2", "1", "2"]
