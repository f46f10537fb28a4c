"""Absent views, text and kernels, as read from tables."""

import numpy as np
import pandas as pd
import pytest

from mvbench import InputError
from mvbench_datasets.user.loading import load_file

X = np.random.default_rng(0).normal(size=(12, 4)).round(3)
KERNEL = X @ X.T
ROWS = np.arange(12)
TABLE = pd.DataFrame(X, columns=["a1", "a2", "b1", "b2"]).assign(
    id=[f"s{n}" for n in ROWS],
    label=["no", "yes", "yes"] * 4,
    title=[f"Film number {n}" for n in ROWS],
    body=[f'Well, it was; "fine"\n\nfor {n} minutes, or so.' for n in ROWS],
)


@pytest.fixture
def csv(tmp_path):
    def csv(name, table, **options):
        table.to_csv(path := tmp_path / f"{name}.csv", **{"index": False} | options)
        return path

    return csv


def rows_of(data):
    return [int(each[1:]) for each in data.ids]


@pytest.mark.parametrize("labels_apart", [True, False])
def test_an_id_that_a_file_lacks_is_an_absent_view(csv, tmp_path, labels_apart):
    own = [] if labels_apart else ["label"]
    a = csv("a", TABLE[["id", "a1", "a2", *own]].drop([0, 5]))
    b = csv("b", TABLE[["id", "b1", "b2", *own]].drop([7])[::-1])
    given = {"views": {"a": a, "b": b}, "id": "id", "label": "label"}
    given |= {"labels": csv("y", TABLE[["id", "label"]])} if labels_apart else {}
    with pytest.raises(InputError, match="missing_views: true"):
        load_file(**given)
    (edges := tmp_path / "e.txt").write_text("s0,s7\ns5,s0\n")
    data = load_file(**given, missing_views=True, edges=edges)
    rows = rows_of(data)
    present = np.column_stack([~np.isin(rows, [0, 5]), np.not_equal(rows, 7)])
    assert sorted(rows) == ROWS.tolist()
    assert np.array_equal(data.views.present, present)
    assert np.array_equal(data.views.concatenated(), X[rows] * present.repeat(2, axis=1))
    assert data.labels.tolist() == TABLE.label[rows].tolist()
    assert data.ids[data.views.edges].tolist() == [["s0", "s7"], ["s5", "s0"]]
    assert not data.gaps


def test_ids_without_any_view_or_any_match_are_pointed_out(csv):
    a, b = csv("a", TABLE[["id", "a1"]][1:]), csv("b", TABLE[["id", "b1"]][2:])
    given = {"views": {"a": a, "b": b}, "id": "id", "missing_views": True}
    data = load_file(**given, labels=csv("y", TABLE[["id", "label"]]))
    assert "1 of the ids in y.csv are not in the views' files (first 's0'" in " ".join(data.notes)
    csv("a", TABLE[["id", "a1", "label"]])
    csv("b", TABLE[["id", "b1"]].assign(id="p" + TABLE.id))
    with pytest.raises(InputError, match=r"none of the ids in a\.csv"):
        load_file(**given, label="label")


def test_empty_rows_of_a_view_keep_their_place_and_are_no_gaps(csv):
    a, b = TABLE[["a1", "a2"]].copy(), TABLE[["b1", "b2"]].copy()
    a.loc[[0, 11]], b.loc[4], b.loc[6, "b2"] = np.nan, np.nan, np.nan
    views = {"a": csv("a", a), "b": csv("b", b)}
    data = load_file(views=views, labels=csv("y", TABLE[["label"]]), missing_views=True)
    assert np.argwhere(~data.views.present).tolist() == [[0, 0], [4, 1], [11, 0]]
    assert np.array_equal(data.views.arrays[0][1:11], X[1:11, :2])
    assert list(data.gaps) == ["b"]
    assert "row 8, column 'b2': the value is missing (1 in" in data.gaps["b"]


@pytest.mark.parametrize("present", [["has_a", "has_b"], "has_*", {"b": "has_b", "a": "has_a"}])
def test_indicator_columns_mark_absent_rows_whatever_they_hold(csv, present):
    table = TABLE.drop(columns=["title", "body"]).astype({"b1": object})
    table = table.assign(has_a=(ROWS != 2).astype(int), has_b=ROWS < 10)
    table.loc[2, "a1"], table.loc[11, "b1"] = np.nan, "not done"
    given = {"views": {"a": "*a*", "b": "*b*"}, "present": present}
    data = load_file(path=csv("t", table), **given)
    assert np.argwhere(~data.views.present).tolist() == [[2, 0], [10, 1], [11, 1]]
    assert (data.views.columns, data.gaps) == ([("a1", "a2"), ("b1", "b2")], {})
    with pytest.raises(InputError, match="row 12: every view is absent"):
        load_file(path=csv("t", table.assign(has_a=ROWS != 10)), **given)
    with pytest.raises(InputError, match="row 4, column 'has_a': 'present' takes 1 and 0"):
        load_file(path=csv("t", table.assign(has_a=ROWS)), **given)


@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize("header", [True, False])
def test_a_table_of_documents_and_labels(csv, header, separator):
    table = TABLE[["title", "body", "label"]].copy()
    table.loc[1, "body"] = "A long, long\nstory. " * 10_000 + "End"
    path = csv("t", table, header=header, sep=separator, lineterminator="\n")
    data = load_file(path=path, kinds="text")
    assert data.views.arrays[0].tolist() == (table.title + " " + table.body).tolist()
    assert data.labels.tolist() == TABLE.label.tolist()
    assert load_file(**data.reading).views.arrays[0].tolist() == data.views.arrays[0].tolist()


def test_text_beside_features_is_proposed_and_may_be_absent(csv):
    path = csv("t", TABLE.assign(title=TABLE.title.where(ROWS != 3)))
    given = {"path": path, "views": {"a": "a*", "words": "title"}}
    with pytest.raises(InputError, match=r'kinds: \{"words": "text"\}'):
        load_file(**given)
    assert load_file(**given, kinds={"words": "text"}).views.is_complete
    data = load_file(**given, kinds={"words": "text"}, missing_views=True)
    assert np.argwhere(~data.views.present).tolist() == [[3, 1]]
    with pytest.raises(InputError, match="no view named 'word'"):
        load_file(**given, kinds={"word": "text"})


def test_a_plain_file_has_a_document_per_line(csv, tmp_path):
    lines = [f'"Take {n}, they said; 1 2' * (n not in (4, 11)) for n in ROWS]
    (path := tmp_path / "docs.txt").write_text("".join(f"{line}\n" for line in lines))
    views = {"docs": path, "a": csv("a", TABLE[["id", "a1"]])}
    data = load_file(views=views, labels=csv("y", TABLE[["label"]]), kinds={"docs": "text"})
    assert data.views.arrays[0].tolist() == lines


@pytest.mark.parametrize("header", ["ids", "shuffled ids", "none"])
@pytest.mark.parametrize("ids", [TABLE.id.tolist(), (3 * ROWS + 100).tolist()])
def test_a_kernel_matched_by_id_has_its_columns_in_the_order_of_its_rows(csv, header, ids):
    kernel = pd.DataFrame(KERNEL, ids, ids).iloc[[9, 2, 7, 0, 11, 4, 1, 3, 10, 8, 6]]
    kernel = kernel[sorted(kernel.index) if header == "shuffled ids" else kernel.index]
    table = TABLE.assign(id=ids)
    views = {"a": csv("a", table[["id", "a1"]].drop(2))}
    views["k"] = csv("k", kernel, index=True, header=header != "none")
    labels = csv("y", table[["id", "label"]].drop(8))
    data = load_file(views=views, labels=labels, id=0, kinds={"k": "kernel"}, missing_views=True)
    rows = [list(map(str, ids)).index(each) for each in data.ids]
    there = np.not_equal(rows, 5)
    assert sorted(rows) == [each for each in ROWS if each != 8]
    np.testing.assert_allclose(data.views.arrays[1], KERNEL[rows][:, rows] * np.outer(there, there))
    np.testing.assert_allclose(data.unlabeled.arrays[1][0], KERNEL[8, rows] * there)


@pytest.mark.parametrize("named", [True, False])
def test_no_column_of_a_kernel_is_taken_for_an_identifier_or_the_label(csv, named):
    same = np.equal.outer(*[TABLE.label.to_numpy()] * 2).astype(int)
    for kernel in (same, np.outer(-ROWS % 12 + 1, -ROWS % 12 + 1)):
        path = csv("k", pd.DataFrame(kernel, TABLE.id, TABLE.id), index=named, header=named)
        labels = csv("y", TABLE[["id", "label"]])
        data = load_file(views={"k": path}, labels=labels, kinds="kernel")
        assert np.array_equal(data.views.arrays[0], kernel)
    with pytest.raises(InputError, match="kernel, but has 12 rows and 4 columns"):
        load_file(views={"k": csv("k", TABLE.iloc[:, :4])}, labels=labels, kinds="kernel")


def test_a_kernel_in_one_table_follows_its_header_and_so_does_its_reading(csv):
    table = pd.DataFrame(KERNEL, TABLE.id, TABLE.id).iloc[:, ::-1].assign(label=list(TABLE.label))
    found = load_file(path=csv("t", table, index=True), kinds="kernel")
    for data in (found, load_file(**found.reading)):
        np.testing.assert_allclose(data.views.arrays[0], KERNEL)


def test_the_empty_row_and_column_of_a_kernel_are_no_gaps(csv):
    kernel = pd.DataFrame(KERNEL, TABLE.id, TABLE.id).drop("s0").drop(columns="s0")
    views = {"k": csv("k", kernel.reindex(index=TABLE.id, columns=TABLE.id), index=True)}
    views["a"] = csv("a", TABLE[["id", "a1", "label"]])
    data = load_file(views=views, id="id", label="label", kinds={"k": "kernel"}, missing_views=True)
    assert (np.argwhere(~data.views.present).tolist(), data.gaps) == ([[0, 0]], {})
    np.testing.assert_allclose(data.views.arrays[0][1:, 1:], KERNEL[1:, 1:])
