"""Absent rows, cohorts, kernels, triplets and text, as they are kept in files of arrays."""

import h5py
import numpy as np
import pytest
import yaml
from scipy import io, sparse

from mvbench import InputError, Unsuitable
from mvbench.io import limits
from mvbench_datasets.user.arrays import hdf5, mat
from mvbench_datasets.user.loading import load_file

N = 24
RNG = np.random.default_rng(0)
A, B, Y = RNG.normal(size=(N, 5)), RNG.normal(size=(N, 4)), np.arange(N) % 3 + 1
HAS = np.column_stack([np.arange(N) % 4 != 1, np.arange(N) % 6 != 2])
KA, KB = A @ A.T, B @ B.T
WORDS = np.array([f"word{n} and more" for n in range(N)])


@pytest.fixture(autouse=True)
def _no_child_process(monkeypatch):
    monkeypatch.setattr(mat, "read_in_child", lambda module, function, path: io.loadmat(path))
    monkeypatch.setattr(hdf5, "read_in_child", lambda module, function, path: hdf5.contents(path))


def load(path, expected, **keys):
    """The data set, whose views are `expected` both as found and by the keys that it prints."""
    found = load_file(path=path, **keys)
    again = load_file(**yaml.safe_load(yaml.safe_dump(found.reading)))
    for data in (found, again):
        for read, written in zip(data.views.densified().arrays, expected, strict=True):
            np.testing.assert_array_equal(read, written)
    assert repr(again) == repr(found) and again.reading == found.reading
    return found


def blanked(filler=0):
    return [np.where(HAS[:, [0]], A, filler), np.where(HAS[:, [1]], B, filler)]


@pytest.mark.parametrize("filler", [0, np.nan])
@pytest.mark.parametrize(
    ("marks", "key"),
    [
        ({"ind": HAS.astype("u1")}, "ind"),
        ({"W": HAS.T}, "W"),
        ({"missing": ~HAS}, "~missing"),
        ({"p": HAS[:, 0], "q": HAS[:, 1]}, {"V1": "p", "V2": "q"}),
    ],
)
def test_an_indicator_that_marks_the_empty_rows_is_found(save, marks, key, filler):
    V1, V2 = blanked(filler)
    data = load(save(V1=V1, V2=V2.T, label=Y, **marks), blanked())
    assert np.array_equal(data.views.present, HAS) and data.reading["present"] == key
    assert "6 from V1, 4 from V2" in " ".join(data.notes) and not data.gaps


def test_an_indicator_over_rows_that_hold_values_is_only_proposed(save):
    path = save(X=[A, B], y=Y, mask=HAS, parts=list(HAS.T), p=HAS[:, 0], q=HAS[:, 1])
    data = load(path, [A, B])
    assert data.views.is_complete and "present: 'mask'" in " ".join(data.notes)
    for present in ("mask", "parts", ["p", "q"], {"view1": "q", "view0": "p"}):
        assert np.array_equal(load(path, blanked(), present=present).views.present, HAS)


def test_rows_of_nan_count_for_more_than_an_indicator_that_disagrees(save):
    path = save(X=blanked(np.nan), y=Y, mask=np.roll(HAS, 1, axis=0))
    notes = " ".join(load_file(path=path).notes)
    assert "missing_views: true" in notes and "present:" not in notes
    data = load_file(path=path, missing_views=True)
    assert np.array_equal(data.views.present, HAS) and "present:" not in " ".join(data.notes)


def test_zeros_stay_data_where_the_user_says_so_and_a_binary_view_stays_a_view(save):
    V1, V2 = blanked()
    assert load_file(path=save(V1=V1, V2=V2, y=Y, ind=HAS), missing_views=False).views.is_complete
    assert load(save(V1=A, V2=HAS, V3=0 * B, y=Y), [A, HAS, 0 * B]).views.is_complete


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"views": ["V2", "V1"]}, "another order"),
        ({"views": ["V1"]}, "marks the rows of 2 views"),
        ({"present": "~ind"}, "keep only the views' empty rows"),
        ({"present": "sites"}, "a 1 or a 0 for each of the 24 rows"),
        ({"present": {"V1": "ind"}}, "with a vector"),
        ({"present": {"V1": "p"}, "views": ["V1"]}, "row 2 has none of the views"),
        ({"kinds": {"V3": "kernel"}}, "no view 'V3'"),
        ({"kinds": "kernel"}, r"V1 \(24 × 5\) is no kernel"),
        ({"kinds": {"V1": "text"}}, "is no text view"),
        ({"feature_names": {"V1": "sites"}}, "each of the 5 columns of view 'V1'"),
    ],
)
def test_keys_that_do_not_fit_the_variables_are_explained(save, keys, message):
    V1, V2 = blanked()
    path = save(V1=V1, V2=V2, y=Y, ind=HAS, p=HAS[:, 0], sites=np.arange(N) // 6)
    with pytest.raises(InputError, match=message):
        load_file(path=path, **keys)


@pytest.mark.parametrize("cut", [12, 15])
@pytest.mark.parametrize(
    ("form", "training", "test"),
    [("{}_{}", "train", "test"), ("{}_{}", "tr", "te"), ("{}{}", "train", "test"),
     ("{}{}", "Train", "Test"), ("{1}_{0}", "training", "testing")],
)  # fmt: skip
def test_variables_in_pairs_are_two_cohorts(save, form, training, test, cut):
    variables = {
        form.format(name, cohort): value[rows]
        for name, value in {"I": A, "T": B, "L": Y}.items()
        for cohort, rows in ((training, slice(cut)), (test, slice(cut, None)))
    }
    data = load(save(**variables), [A, B])
    assert data.views.names == ["I", "T"] and data.labels.tolist() == Y.tolist()
    assert data.folds.tolist() == ["train"] * cut + ["test"] * (N - cut)
    assert "Left out" not in " ".join(data.notes)


def test_cohorts_in_structs_of_cells_keep_their_absent_rows(save):
    def cohort(rows):
        return {"X": [each[rows] for each in blanked()], "y": Y[rows], "W": HAS[rows]}

    data = load(save(train=cohort(slice(15)), test=cohort(slice(15, None))), blanked())
    assert np.array_equal(data.views.present, HAS)


def test_cohorts_are_not_guessed_beyond_the_names(save):
    pairs = {"Xtrain": A[:15], "Xtest": A[15:], "ytrain": Y[:15], "ytest": Y[15:]}
    assert load(save(**pairs), [A[:15]], label="ytrain").folds is None
    assert load(save(X=A, y=Y, train_idx=np.arange(9), test_idx=np.arange(9, N)), [A]).folds is None
    with pytest.raises(InputError, match="'Z' has no counterpart"):
        load_file(path=save(**pairs, Z=B[:15]))


def test_a_test_cohort_in_the_same_file_never_takes_the_training_variables(save):
    path = save(a=A[:12], y=Y[:12], b=A[12:], z=Y[:11:-1])
    data = load(path, [A], views={"v": "a"}, label="y", test={"views": {"v": "b"}})
    assert data.labels.tolist() == [*Y[:12], *Y[:11:-1]]
    with pytest.raises(InputError, match="of its own"):
        load_file(path=path, views={"v": "a"}, label="y", test=path)


@pytest.mark.parametrize(("form", "axis"), [("v7", 2), ("v7.3", 2), ("npz", 0)])
def test_a_stack_of_kernels_gives_kernel_views(save, form, axis):
    path = save(form, KH=np.stack([KA, KB], axis), Y=Y)
    data = load(path, [KA, KB])
    assert data.views.kinds == ["kernel"] * 2 and not data.warnings
    assert data.reading["kinds"] == "kernel"
    assert load(path, [KB], views={"b": "KH[1]"}).views.kinds == ["kernel"]


def test_a_stack_of_distances_is_asked_about(save):
    distances = np.abs(A[:, [0]] - A[:, 0])
    path = save(D=np.dstack([distances, KB]), Y=Y)
    with pytest.raises(InputError, match=r"'D\[0\]' is square, but not .*`kinds`"):
        load_file(path=path)
    assert not load(path, [distances, KB], kinds="features").warnings


def triplets(matrix, first=1):
    rows, columns = matrix.nonzero()
    return np.column_stack([rows + first, columns + first, matrix[rows, columns]])


@pytest.mark.parametrize("first", [0, 1])
def test_triplets_give_sparse_views(save, first):
    one, two = A * (A > -0.5), B * (B > -1)
    data = load(save(X1=triplets(one, first), X2=triplets(two.T, first), truth=Y), [one, two])
    assert all(map(sparse.issparse, data.views.arrays))
    assert f"triplets, counted from {first}" in data.notes[1]
    with pytest.raises(InputError, match="triplets of 23 rows, but there are 24 labels"):
        load_file(path=save(text=triplets(one), links=triplets(two[:-1]), truth=Y))


def test_what_is_packed_is_no_view_beside_plain_matrices_unless_named(save):
    variables = {"X": A, "links": triplets(B), "KH": np.dstack([KA, KB]), "y": Y}
    load(save(**variables), [A])
    load(save(s=variables), [A])
    data = load(save(**variables), [A, B, KA, KB], views=["X", "links", "KH"])
    assert data.views.kinds == ["features", "features", "kernel", "kernel"]


def test_a_column_of_labels_for_each_view_is_one_vector(save):
    for stored in (np.column_stack([Y, Y]), np.vstack([Y, Y, Y])):
        assert load(save(X=[A, B], y0=stored), [A, B]).labels.tolist() == Y.tolist()
    with pytest.raises(InputError, match="not one class for each example"):
        load_file(path=save(X=[A, B], y0=np.column_stack([Y, Y[::-1]])))


@pytest.mark.parametrize("form", ["v7", "v7.3"])
def test_text_views_and_names_of_columns_are_read(save, form):
    path = save(form, X=A, notes=WORDS.tolist(), y=Y, genes=list("abcde"))
    data = load(path, [A, WORDS], kinds={"notes": "text"}, feature_names={"X": "genes"})
    assert data.views.kinds == ["features", "text"]
    assert data.views.columns == [tuple("abcde"), None]
    path = save(form, X=[A, B], y=Y, names=[list("abcde"), list("wxyz")])
    assert load(path, [A, B], feature_names="names").views.columns[1] == tuple("wxyz")


@pytest.mark.parametrize("suffix", ["h5", "hdf5"])
def test_plain_hdf5_is_read_as_numpy_stores_it(tmp_path, suffix):
    square, names = RNG.normal(size=(N, N)), np.array(["ant", "bée", "cricket"])[Y - 1]
    with h5py.File(path := tmp_path / f"plain.{suffix}", "w") as file:
        file["views/0"], file["views/1"], file["about"], file["pairs"] = A, square, "toy", [[0, 5]]
        file["Labels"] = names.tolist()
        for key, matrix in (("2", sparse.csr_array(B)), ("3", sparse.csc_array(square))):
            group = file.create_group(f"views/{key}")
            group.update(data=matrix.data, indices=matrix.indices, indptr=matrix.indptr)
            group.attrs.update(shape=matrix.shape, format=matrix.format)
    data = load(path, [A, square, B, square], edges="pairs", orientation="rows")
    assert data.labels.tolist() == names.tolist() and data.views.edges.tolist() == [[0, 5]]


def test_an_uncompressed_mat_file_counts_once_against_memory(save, monkeypatch):
    path = save("v6", X=RNG.random((N, 20_000)), y=Y)
    monkeypatch.setattr(limits, "total_memory", lambda: 3 * path.stat().st_size)
    assert load_file(path=path).views.widths == [20_000]
    monkeypatch.setattr(limits, "total_memory", lambda: 1.9 * path.stat().st_size)
    with pytest.raises(Unsuitable, match="memory"):
        load_file(path=path)
