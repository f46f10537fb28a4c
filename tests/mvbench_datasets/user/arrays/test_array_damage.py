from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
from scipy import sparse

from mvbench import InputError, Unsuitable
from mvbench_datasets.user.arrays import read_array, read_bundle

X, Y = np.random.default_rng(0).normal(size=(12, 3)), np.arange(12) % 3
FORMS = ["v4", "v6", "v7", "npz", "compressed npz"]


def small_file(save, form):
    if "npz" in form:
        return save(form, X1=X, X2=X**2, y=Y)
    views = {"X1": X, "X2": sparse.csc_array(X * (X > 0))}
    return save(form, **views, y=Y) if form == "v4" else save(form, s=views, names=["a", "b"], y=Y)


@pytest.mark.parametrize("form", [*FORMS, "v7.3"])
def test_a_truncated_file_is_called_damaged(save, form):
    path = small_file(save, form)
    whole = path.read_bytes()
    for length in [len(whole) // 2] if form == "v7.3" else [0, 100, 141, len(whole) - 9]:
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match=f"{path.name}: the file is damaged"):
            read_bundle(path)


@pytest.mark.parametrize("form", FORMS)
def test_changed_bytes_give_a_reading_or_a_message(save, form):
    path, rng, refused = small_file(save, form), np.random.default_rng(1), 0
    whole = np.frombuffer(path.read_bytes(), "u1")
    trials = 200 if "npz" in form else 5  # A MAT file takes a process each time.
    for _ in range(trials):
        changed = whole.copy()
        changed[rng.integers(len(whole), size=3)] = rng.integers(256, size=3)
        path.write_bytes(changed.tobytes())
        try:
            read_bundle(path).views.densified()
        except InputError as error:
            assert path.name in str(error)
            refused += 1
    assert refused >= trials / 10


def test_a_type_code_that_crashes_scipy_is_damage(save):
    path = save("v6", X=np.ones((3, 3)))
    content = bytearray(path.read_bytes())
    content[176] = 200
    path.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        read_array(path)


def test_sparse_indices_outside_the_shape_are_damage(save):
    path = save("npz", format="csr", shape=[2, 2], data=[1.0], indices=[9], indptr=[0, 1, 1])
    with pytest.raises(InputError, match=r"damaged.*outside its shape"):
        read_array(path)


def test_pickles_are_never_loaded(save, tmp_path):
    class Marker:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    objects = np.array([Marker()])
    with pytest.raises(InputError, match=r"'X' is an array of Python objects.*np\.savez"):
        read_bundle(save("npz", X=objects, y=Y))
    assert "about" in read_bundle(save("npz", X=X, y=Y, about=objects)).notes[-1]
    assert not (tmp_path / "ran").exists()


def test_data_in_other_files_is_not_followed(save, tmp_path):
    with h5py.File(tmp_path / "other.h5", "w") as other:
        other["a"] = X.T
    X.tofile(tmp_path / "raw")
    path = save("v7.3", X=X, y=Y)
    with h5py.File(path, "a") as file:
        file["linked"] = h5py.ExternalLink(str(tmp_path / "other.h5"), "a")
        file.create_dataset("stored", (3, 12), "f8", external=[(tmp_path / "raw", 0, X.nbytes)])
    bundle = read_bundle(path)
    assert bundle.views.names == ["X"]
    assert "elsewhere: linked (not read), stored (not read)" in bundle.notes[-1]


def test_a_size_beyond_memory_is_refused_from_the_header(save):
    path = save("v7.3", y=Y)
    with h5py.File(path, "a") as file:
        file.create_dataset("X", (10**7, 10**7), "f8", chunks=(10, 10))
    with pytest.raises(Unsuitable, match=r"saved\.mat.*memory"):
        read_bundle(path)


def test_a_download_that_is_not_the_data_is_recognised(write):
    with pytest.raises(InputError, match="Git LFS pointer"):
        read_bundle(write("a.mat", "version https://git-lfs.github.com/spec/v1"))


def test_files_that_matlab_wrote_read_as_in_scipy():
    folder = Path(scipy.io.__file__).parent / "matlab" / "tests" / "data"
    kinds = ("matrix", "3dmatrix", "complex", "sparse", "sparsecomplex", "stringarray", "unicode")
    paths = [path for kind in kinds for path in folder.glob(f"test{kind}_7.4*.mat")]
    if not paths:
        pytest.skip("scipy is installed without its test files")
    for path in paths:
        name = scipy.io.whosmat(path)[0][0]
        expected, read = scipy.io.loadmat(path)[name], read_array(path, name)
        if sparse.issparse(expected):
            expected, read = expected.toarray(), read.toarray()
        elif expected.dtype.kind == "U":
            expected = np.char.rstrip(expected)
        assert np.array_equal(read, expected), path.name
