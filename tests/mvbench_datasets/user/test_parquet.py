import numpy as np
import pandas as pd
import pytest

from mvbench import InputError, Unsuitable
from mvbench.io import limits
from mvbench_datasets.user.loading import load_file

pa, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")

X = np.random.default_rng(0).normal(size=(12, 3)).round(3)
Y = [0, 1, 1] * 4
TABLE = pd.DataFrame(X, columns=["a", "b", "c"]).assign(label=Y)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "t.parquet"


def assert_is_the_table(data, values=X):
    assert np.array_equal(data.views.concatenated(), values)
    assert data.labels.tolist() == Y


@pytest.mark.parametrize("name", ["__index_level_0__", "__null_dask_index__"])
@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_a_stored_index_is_no_feature_without_the_metadata_of_pandas(tmp_path, name, suffix):
    table = TABLE.assign(**{name: [40, 3, 17, 3, 90, 8, 61, 5, 77, 20, 2, 33]})
    getattr(table, f"to_{suffix}")(path := tmp_path / f"t.{suffix}", index=False)
    assert_is_the_table(load_file(path=path))


@pytest.mark.parametrize(
    "index",
    [pd.MultiIndex.from_product([[5, 9, 2], [0, 1, 2, 3]]), pd.Index(np.arange(12) / 4)],
    ids=["two levels", "fractions"],
)
def test_no_level_of_an_unnamed_index_is_a_feature(path, index):
    TABLE.set_axis(index).to_parquet(path)
    assert_is_the_table(load_file(path=path))


def test_a_page_that_fails_its_checksum_is_damage(path):
    TABLE.to_parquet(path, compression=None, write_statistics=False, write_page_checksum=True)
    assert_is_the_table(load_file(path=path))
    path.write_bytes(path.read_bytes().replace(X[5, 1].tobytes(), np.float64(7).tobytes()))
    with pytest.raises(InputError, match="damaged"):
        load_file(path=path)


def test_bytes_are_text_if_they_can_be_and_are_otherwise_left_out(path):
    words = ["naïve", "treated"]
    images = [b"\x89PNG" + bytes([row % 2]) for row in range(12)]
    TABLE.assign(label=[words[y].encode() for y in Y], image=images).to_parquet(path)
    for data in (load_file(path=path), load_file(path=path, ignore="image")):
        assert np.array_equal(data.views.arrays[0], X)
        assert data.labels.tolist() == [words[y] for y in Y]
    assert "column 'image': it is binary data" in " ".join(load_file(path=path).notes)


@pytest.mark.parametrize("name", ["t.pq", "t.parq", "T.PARQUET"])
def test_each_usual_suffix_is_read(tmp_path, name):
    TABLE.to_parquet(tmp_path / name)
    assert_is_the_table(load_file(path=tmp_path / name))


@pytest.mark.parametrize("name", ["t.parquet", "export"])
def test_a_folder_of_parts_is_one_table_in_the_order_of_their_numbers(tmp_path, name):
    (folder := tmp_path / name).mkdir()
    (folder / "_SUCCESS").touch()
    (folder / ".part.0.parquet.crc").write_bytes(b"crc")
    for row in range(12):
        TABLE[row : row + 1].to_parquet(folder / f"part.{row}.parquet", index=False)
    data = load_file(path=folder)
    assert_is_the_table(data)
    TABLE[:1].assign(a=9.5).to_parquet(folder / "part.0.parquet", index=False)
    assert load_file(path=folder).checksums != data.checksums


def test_the_names_of_a_folders_partitions_are_a_column(path):
    TABLE.to_parquet(path, partition_cols=["label"], index=False)
    data = load_file(path=path)
    assert np.array_equal(data.views.arrays[0], X[np.argsort(Y, kind="stable")])
    assert data.labels.tolist() == sorted(Y)


def test_a_column_may_be_empty_or_whole_in_the_first_part(path):
    path.mkdir()
    TABLE[:2].assign(a=None, b=7).to_parquet(path / "0.parquet", index=False)
    TABLE[2:].to_parquet(path / "1.parquet", index=False)
    expected = X.copy()
    expected[:2, :2] = [np.nan, 7]
    np.testing.assert_equal(load_file(path=path).views.arrays[0], expected)


def test_a_folder_of_other_files_is_refused_as_a_folder(tmp_path):
    TABLE.to_csv(tmp_path / "t.csv")
    TABLE.to_parquet(tmp_path / "t.parquet")
    with pytest.raises(InputError, match="is a folder"):
        load_file(path=tmp_path)


def test_parts_with_other_columns_are_refused(path):
    path.mkdir()
    TABLE.to_parquet(path / "a.parquet")
    TABLE.rename(columns={"a": "z"}).to_parquet(path / "b.parquet")
    with pytest.raises(InputError, match=r"b\.parquet has other columns than a\.parquet"):
        load_file(path=path)


def test_the_dense_and_sparse_vectors_of_spark_become_columns(path):
    vectors = [{"type": 1, "size": None, "indices": None, "values": list(row)} for row in X]
    vectors[4] = {"type": 0, "size": 3, "indices": [2], "values": [7.5]}
    parquet.write_table(pa.table({"features": vectors, "label": Y}), path)
    expected = X.copy()
    expected[4] = [0, 0, 7.5]
    assert_is_the_table(load_file(path=path), expected)


def test_other_nested_values_are_text_that_can_be_ignored(path):
    nested = {"tags": [list(range(row)) for row in range(12)], "more": [{"k": [1, 2]}] * 12}
    TABLE.assign(**nested).to_parquet(path)
    with pytest.raises(InputError, match=r"column 'tags'.* is not a number"):
        load_file(path=path)
    assert_is_the_table(load_file(path=path, ignore=["tags", "more"]))


@pytest.mark.parametrize(
    "cell",
    [[0.5] * 10_000, {"type": 0, "size": 10_000, "indices": [1], "values": [0.5]}],
    ids=["list", "sparse vector"],
)
def test_the_memory_check_counts_the_values_in_lists(path, monkeypatch, cell):
    parquet.write_table(pa.table({"e": [cell] * 12, "label": Y}), path)
    monkeypatch.setattr(limits, "total_memory", lambda: 12 * 10_000 * 8)
    with pytest.raises(Unsuitable, match="memory"):
        load_file(path=path)


def test_parquet_is_a_table_with_all_the_usual_keys(tmp_path):
    table = TABLE.assign(site=pd.Categorical(["x", "y"] * 6), n=pd.array([None, *Y[1:]], "Int64"))
    table = table.set_axis(pd.Index(np.arange(12) + 2**60, name="key"))
    table.to_parquet(path := tmp_path / "t.parquet")
    data = load_file(path=path, id="key", groups="site", ignore="n")
    assert_is_the_table(data)
    assert (data.ids[1], data.groups[1]) == (str(2**60 + 1), "y")
    table[["label"]][::-1].to_csv(tmp_path / "y.csv")
    views = {"v": {"path": path, "columns": ["a", "n"]}}
    data = load_file(views=views, labels=tmp_path / "y.csv", id="key")
    assert data.labels.tolist() == Y
    assert "t.parquet, row 1, column 'n'" in data.gaps["v"]


def test_lists_in_parquet_become_columns(tmp_path):
    pd.DataFrame({"e": list(X), "label": Y}).to_parquet(path := tmp_path / "t.parquet")
    assert_is_the_table(load_file(path=path, views={"embedding": "e_*"}))
