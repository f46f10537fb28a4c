import numpy as np
import pytest
from scipy import io, sparse

from mvbench import InputError
from mvbench_datasets.user.arrays import as_label_vector, mat, read_array, read_bundle

N = 24
RNG = np.random.default_rng(0)
A, B, SQUARE = RNG.normal(size=(N, 4)), RNG.normal(size=(N, 30)), RNG.normal(size=(N, N))
Y, OTHER = np.arange(N) % 3, np.arange(N) // 12
WORDS = np.array(["ant", "bée", "cricket"])


@pytest.fixture(autouse=True)
def _no_child_process(monkeypatch):
    """These hundreds of files are sound. The tests of damaged ones start the process."""
    monkeypatch.setattr(mat, "read_in_child", lambda module, function, path: io.loadmat(path))


LAYOUTS = {
    "numbered": lambda X, y: {f"X{at + 1}": X[at] for at in reversed(range(len(X)))} | {"q": y},
    "row of cells": lambda X, y: {"fea": list(X), "gnd": y},
    "column of cells": lambda X, y: {"data": tuple(X), "truelabel": [y] * len(X)},
    "nested cells": lambda X, y: {"X": [[each] for each in X], "Y": y},
    "labels among the cells": lambda X, y: {"all": [*X, y]},
    "struct": lambda X, y: {"s": {f"v{at}": each for at, each in enumerate(X)} | {"y": y}},
    "cell in a struct": lambda X, y: {"s": {"X": list(X), "gt": y, "name": "toy"}},
    "struct a view": lambda X, y: {"s": [{"X": each, "y": y, "name": "v"} for each in X]},
}
LABELS = {
    "column": lambda y: (y[:, None] + 1.0, y + 1),
    "row": lambda y: (y[None, :].astype("u1"), y),
    "one-hot": lambda y: (np.eye(3)[y], y),
    "one-hot columns of signs": lambda y: (2 * np.eye(3)[y].T - 1, y),
    "logical": lambda y: (y == 1, (y == 1).astype(int)),
    "characters": lambda y: (WORDS[y], WORDS[y]),
    "cell of strings": lambda y: (WORDS[y].tolist(), WORDS[y]),
}


def assert_views(bundle, expected):
    assert bundle.views.n_views == len(expected)
    for read, written in zip(bundle.views.arrays, expected, strict=True):
        assert sparse.issparse(read) == sparse.issparse(written)
        assert read.shape == written.shape
        assert (read != written).sum() == 0


def round_trip(save, form, layout, labels, seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(20, 40))
    y = rng.permutation(np.arange(rows) % 3)
    X = [rng.normal(size=(rows, rng.integers(2, 15))) for _ in range(rng.choice([2, 11]))]
    X[0] = rng.integers(0, 256, (rows, 50)).astype("u1")
    X.append(rng.normal(size=(rows, rows)))
    if "npz" not in form:
        X[1] = sparse.csr_array(X[1] * (X[1] > 0))
    stored, expected = LABELS[labels](y)
    variables = LAYOUTS[layout]([each.T for each in X] if seed % 2 else X, stored)
    extras = {"k": 3, "names": WORDS, "order": rng.permutation(rows) + 1, "train": y > -seed % 2}
    path = save(form, **variables, **extras, nothing=np.empty((0, 0)))
    bundle = read_bundle(path)
    assert_views(bundle, X)
    assert bundle.labels.tolist() == expected.tolist()
    assert bundle.labeled.all()
    if form != "v7.3":
        again = read_bundle(path, **bundle.reading)
        assert_views(again, X)
        assert again.views.names == bundle.views.names


@pytest.mark.parametrize(
    ("layout", "labels"),
    [
        (layout, labels)
        for layout in LAYOUTS
        for labels in LABELS
        # Without a name of its own, a one-hot matrix could be a view.
        if not (layout == "labels among the cells" and "one-hot" in labels)
    ],
)
def test_version_5_reads_back_equal(save, layout, labels):
    for seed, form in enumerate(["v6", "v7", "v7", "v6"]):
        round_trip(save, form, layout, labels, seed)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(len(LAYOUTS)))
def test_version_7_3_reads_back_equal(save, seed):
    round_trip(save, "v7.3", list(LAYOUTS)[seed], list(LABELS)[seed % len(LABELS)], seed)


@pytest.mark.parametrize("form", ["v4", "npz", "compressed npz"])
def test_flat_formats_read_back_equal(save, form):
    for seed, labels in enumerate(["column", "row", "one-hot", "logical", "characters"]):
        round_trip(save, form, "numbered", labels, seed)


def test_a_struct_for_each_example_gives_a_view_for_each_field(save):
    bundle = read_bundle(save(s=[{"a": A[i], "b": B[i], "kind": WORDS[Y[i]]} for i in range(N)]))
    assert_views(bundle, [A, B])
    assert bundle.labels.tolist() == WORDS[Y].tolist()


def test_copies_of_the_labels_and_indices_are_left_out_and_named(save):
    extras = {
        "coded": np.eye(3)[Y],
        "again": 7 - Y,
        "shuffles": np.array([RNG.permutation(N) for _ in range(5)]),
        "train_mask": RNG.random((N, 10)) < 0.5,
        "site": OTHER,
        "repeated": np.column_stack([Y, Y]),
        "multilabel": RNG.random((N, 5)) < 0.5,
    }
    bundle = read_bundle(save(X1=A, X2=B, y=Y, **extras))
    assert_views(bundle, [A, B])
    assert all(name in " ".join(bundle.notes[1:]) for name in extras)


@pytest.mark.parametrize(
    ("variables", "keys", "expected"),
    [
        ({"X": A, "a": Y, "b": OTHER}, {"label": "a"}, [A]),
        ({"X": A, "Y": B > 0, "a": Y}, {"label": "a"}, [A]),
        ({"X": A, "y": Y, "labels": OTHER}, {"label": "y"}, [A]),
        ({"X": [A, B], "Z": [B, A], "y": Y}, {"views": "Z"}, [B, A]),
        ({"X": [A, B], "W": SQUARE, "y": Y}, {"views": ["X[1]", "W"]}, [B, SQUARE]),
        ({"X": [A, B[1:]], "y": Y}, {"views": {"first": "X[0]"}}, [A]),
        ({"X1": A, "X2": B[1:], "y": Y}, {"views": ["X1"]}, [A]),
        ({"K": SQUARE, "y": Y}, {"orientation": "columns"}, [SQUARE.T]),
        ({"X": [A, B.T, SQUARE], "y": Y}, {"orientation": "rows"}, [A, B, SQUARE]),
    ],
)
def test_an_ambiguous_file_names_the_key_that_settles_it(save, variables, keys, expected):
    path = save(**variables)
    with pytest.raises(InputError, match=rf"saved\.mat.*`{next(iter(keys))}`.*{N} ×"):
        read_bundle(path)
    bundle = read_bundle(path, **keys)
    assert_views(bundle, expected)
    assert bundle.labels.tolist() == Y.tolist()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"label": "yy"}, "Did you mean 'y'"),
        ({"label": "X"}, "not one-hot"),
        ({"label": "y", "views": ["X", "y"]}, "another key"),
        ({"views": ["X", "X"]}, "twice"),
        ({"orientation": "columns"}, "examples as rows"),
        ({"id": "site"}, "use `groups`"),
        ({"edges": "pairs"}, "row 0, but in this format the rows are 1 to 24"),
    ],
)
def test_a_wrong_key_is_explained(save, keys, message):
    with pytest.raises(InputError, match=message):
        read_bundle(save(X=A, y=Y, site=OTHER, pairs=np.array([[0, 1]])), **keys)


@pytest.mark.parametrize(("form", "first"), [("v7", 1), ("npz", 0)])
def test_ids_groups_folds_and_edges_are_read(save, form, first):
    pairs, adjacency = np.array([[0, 5], [2, 1], [23, 0]]), np.zeros((N, N))
    adjacency[*pairs.T] = 1
    for links in (pairs + first, pairs.T + float(first), adjacency):
        path = save(form, X=A, y=Y, who=np.arange(N) + 100, g=OTHER, f=Y[::-1], links=links)
        bundle = read_bundle(path, id="who", groups="g", folds="f", edges="links")
        assert_views(bundle, [A])
        assert bundle.views.edges.tolist() == pairs.tolist()
        assert bundle.ids.tolist() == list(range(100, 100 + N))
        assert (bundle.groups == OTHER).all() and (bundle.folds == Y[::-1]).all()


@pytest.mark.parametrize("stored", [[1, np.nan, 2], ["a", " ", "b"], [[1, 0], [0, 0], [0, 1]]])
def test_rows_without_a_label_are_masked(stored):
    assert as_label_vector(np.array(stored))[1].tolist() == [True, False, True]


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_a_saved_sparse_matrix_stays_sparse(tmp_path, form):
    sparse.save_npz(tmp_path / "a.npz", sparse.csr_array(A * (A > 0)).asformat(form))
    assert np.array_equal(read_array(tmp_path / "a.npz").toarray(), A * (A > 0))


def test_one_array_is_read_as_stored_and_several_are_listed(save, tmp_path):
    np.save(tmp_path / "a.npy", B)
    assert np.array_equal(read_array(tmp_path / "a.npy"), B)
    assert np.array_equal(read_array(save(X=A.T, k=3, title="toy")), A.T)
    path = save(s=[{"X": A}, {"X": B}])
    assert np.array_equal(read_array(path, "s[1].X"), B)
    with pytest.raises(InputError, match=r"s\.X\[0\] \(24 × 4\), s\.X\[1\] \(24 × 30\)"):
        read_array(path)


@pytest.fixture
def samples(real_data):
    if not (real_data.parent / "samples").is_dir():
        pytest.skip("needs the folder of sample files")
    return real_data.parent / "samples"


@pytest.mark.parametrize(
    ("name", "rows", "classes", "widths"),
    [
        ("3-sources", 169, 6, [3560, 3631, 3068]),
        ("bbcsport_2view", 544, 5, [3183, 3203]),
        ("100Leaves", 1600, 100, [64, 64, 64]),
        ("Cora", 2708, 7, [2708, 1433, 2706, 2706]),
        ("reuters", 600, 6, [21526, 24892, 34121, 15487, 11539]),
        ("MSRCV1", 210, 7, [1302, 48, 512, 100, 256, 210]),
    ],
)
def test_real_files_are_read_from_their_path_alone(samples, name, rows, classes, widths):
    bundle = read_bundle(samples / f"{name}.mat")
    assert (len(bundle.views), len(set(bundle.labels))) == (rows, classes)
    assert bundle.views.widths == widths


def test_a_damaged_real_file_is_refused(samples):
    with pytest.raises(InputError, match=r"BBC4view\.mat: the file is damaged"):
        read_bundle(samples / "BBC4view.mat")
