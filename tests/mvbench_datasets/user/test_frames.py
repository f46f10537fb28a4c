"""DataFrames and Series in place of files are read as their CSV files would be."""

import pickle

import numpy as np
import pandas as pd
import pytest

from mvbench import InputError
from mvbench.io import Table
from mvbench_datasets.user.loading import load_file

ROWS = 24
IDS = pd.Index([f"p{row}" for row in range(ROWS)], name="patient")
RNA = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 3)), IDS, ["g1", "g2", "g3"])
CLINIC = pd.DataFrame(
    {"age": 30 + 2 * np.arange(ROWS), "colour": np.resize(["red", "blue", "green"], ROWS)}, IDS
)
NOTES = pd.Series([f"seen on day {row}, well" for row in range(ROWS)], IDS, name="note")
LABEL = pd.Series(np.resize(["sick", "well"], ROWS), IDS, name="diagnosis")
SITE = pd.Series(np.arange(ROWS) // 6, IDS, name="site")
TYPED = CLINIC.astype({"colour": "category"})


def assert_same_views(found, expected):
    assert found.names == expected.names and found.kinds == expected.kinds
    assert found.columns == expected.columns
    np.testing.assert_equal(found.present, expected.present)
    np.testing.assert_equal(list(found.arrays), list(expected.arrays))


def test_frames_give_what_their_csv_files_give(tmp_path):
    rna = RNA.assign(copy=(LABEL == "sick") * 1, visitId=SITE, g4=RNA.g1.where(RNA.g1 < 1))
    views = {"rna": rna[2:], "clinic": CLINIC[::-1].assign(x="?!", smokes=SITE > 1), "note": NOTES}
    vectors = {
        "label": pd.concat([LABEL[:-3], pd.Series({"stranger": "sick"})]),
        "groups": SITE[::-1],
        "folds": SITE % 2,
    }
    keys = {"kinds": {"note": "text"}, "categorical": "colour", "ignore": "x"}
    for name, each in (views | vectors).items():
        each.to_csv(tmp_path / f"{name}.csv", index_label="id")
    expected = load_file(
        views={name: tmp_path / f"{name}.csv" for name in views},
        labels=tmp_path / "label.csv",
        groups=tmp_path / "groups.csv",
        folds=tmp_path / "folds.csv",
        id="id",
        missing_views=True,
        **keys,
    )
    found = load_file(views=views, missing_views=True, **vectors, **keys)
    assert found.views.columns[0] == ("g1", "g2", "g3", "g4")
    assert_same_views(found.views, expected.views)
    assert_same_views(found.unlabeled, expected.unlabeled)
    for name in ("labels", "groups", "folds", "ids", "unlabeled_groups"):
        np.testing.assert_array_equal(getattr(found, name), getattr(expected, name), strict=True)
    assert len(found.unlabeled) == 3 and found.gaps.keys() == expected.gaps.keys() == {"rna"}
    assert any("'stranger'" in note for note in found.notes)


@pytest.mark.parametrize("index", [IDS, np.arange(ROWS), 100 - np.arange(ROWS)])
def test_rows_are_matched_by_the_index_and_keep_its_values(index):
    rna, age, label = (each.set_axis(index) for each in (RNA, CLINIC.age, LABEL))
    data = load_file(views={"rna": rna, "age": age[::-1]}, label=label.sample(frac=1))
    assert data.ids.tolist() == list(index) and data.labels.tolist() == LABEL.tolist()
    assert np.array_equal(data.views.concatenated(), RNA.assign(age=CLINIC.age))


def test_headings_and_ids_may_have_several_levels():
    index = pd.MultiIndex.from_arrays([SITE, IDS])
    rna = pd.concat({"blood": RNA}, axis=1).set_axis(index)
    data = load_file(views={"rna": rna}, label=LABEL.set_axis(index)[::-1])
    assert data.labels.tolist() == LABEL.tolist() and np.array_equal(data.views.arrays[0], RNA)


@pytest.mark.parametrize("label", [LABEL, "diagnosis", LABEL.to_numpy(), LABEL.tolist()])
@pytest.mark.parametrize("groups", [SITE, "site", SITE.tolist()])
def test_a_value_for_each_row_is_a_series_a_column_or_a_list(label, groups):
    clinic = CLINIC[["age"]].assign(diagnosis=LABEL.astype("category"))
    if isinstance(groups, str):
        clinic["site"] = SITE
    data = load_file(views={"rna": RNA, "clinic": clinic}, label=label, groups=groups)
    assert data.labels.tolist() == LABEL.tolist() and data.groups.tolist() == SITE.tolist()
    assert data.views.columns[1] == ("age",)


def test_a_repeated_index_serves_if_all_have_it():
    views = {"a": RNA[["g1"]].set_axis(SITE), "b": RNA.g2.set_axis(SITE)}
    data = load_file(views=views, label=LABEL.set_axis(SITE))
    assert data.ids.tolist() == SITE.tolist() and data.labels.tolist() == LABEL.tolist()


def test_id_names_a_column_to_match_by_in_place_of_the_index():
    rna, age = RNA.reset_index(), CLINIC.age[::-1].reset_index()
    with pytest.raises(InputError, match=r"identifiers disagree.*id='patient'"):
        load_file(views={"rna": rna, "age": age}, label=LABEL.tolist())
    for views, label in (
        ({"rna": rna, "age": age}, LABEL[::-1]),
        ({"rna": rna, "age": CLINIC.age}, LABEL.tolist()),
        ({"rna": rna, "age": CLINIC.age.set_axis(rna.index)}, LABEL.set_axis(rna.index)),
    ):
        data = load_file(views=views, label=label, id="patient")
        assert data.ids.tolist() == list(IDS) and data.labels.tolist() == LABEL.tolist()
        assert np.array_equal(data.views.concatenated(), RNA.assign(age=CLINIC.age))


def test_a_repeated_subject_is_noticed_and_is_kept_only_by_name():
    rna = RNA.assign(subject_id=SITE, g4=RNA.g1)
    data = load_file(views={"rna": rna}, label=LABEL)
    assert "groups='subject_id'" in data.ungrouped and data.views.arrays[0].shape == (ROWS, 4)
    data = load_file(views={"rna": {"path": rna, "columns": ["g*", "subject_id"]}}, label=LABEL)
    assert data.views.columns[0][-1] == "subject_id"


def test_a_kernels_columns_follow_its_rows():
    kernel = RNA @ RNA.T
    views = {"rna": RNA, "kernel": kernel[::-1]}
    data = load_file(views=views, label=LABEL, kinds={"kernel": "kernel"})
    assert np.allclose(data.views.arrays[1], kernel)


@pytest.mark.parametrize(
    ("views", "keys", "message"),
    [
        ({"age": CLINIC.age[1:]}, {}, r"'p0'.*missing_views=True"),
        ({"age": CLINIC.age.iloc[[0, 3, 3]]}, {}, "DataFrame 'age' repeats the id 'p3'"),
        ({"age": CLINIC.age[::-1]}, {"label": LABEL.tolist()}, "label has no index"),
        ({"clinic": CLINIC}, {}, r"categorical=\{'clinic': \['colour'\]\}"),
        ({"age": CLINIC.age[:0]}, {}, "'age' is empty"),
        ({"age": "age.csv"}, {}, "view 'age' must be a DataFrame"),
        ({}, {"label": LABEL.reset_index(drop=True)}, "none of the ids in the Series 'label'"),
        ({}, {"label": LABEL.set_axis(range(ROWS)), "id": "patient"}, "no index named 'patient'"),
        ({}, {"label": None}, "give the labels"),
        ({}, {"label": LABEL.to_frame()}, "label must be a Series"),
        ({}, {"groups": [1, 2]}, "groups has 2 values"),
        ({}, {"groups": SITE[1:]}, "needs a value for every labelled row"),
        ({}, {"folds": "g11"}, "no DataFrame has a column 'g11'.*g1"),
        ({}, {"id": "who"}, "no index named 'who'"),
        ({}, {"header": True}, "applies to files"),
        ({}, {"kinds": "words"}, "kinds must be"),
    ],
)
def test_mistakes_are_named(views, keys, message):
    with pytest.raises(InputError, match=message):
        load_file(views={"rna": RNA} | views, **{"label": LABEL} | keys)


def test_numbers_do_not_go_through_text(monkeypatch):
    written, from_frame = [], Table.from_frame

    def counting(source, frame):
        written.extend(frame.columns)
        return from_frame(source, frame)

    monkeypatch.setattr(Table, "from_frame", counting)
    wide = pd.DataFrame(np.random.default_rng(1).normal(size=(ROWS, 500)), IDS).add_prefix("g")
    data = load_file(views={"wide": wide}, label=LABEL)
    assert np.array_equal(data.views.arrays[0], wide) and len(written) < 20


def test_the_frames_are_neither_changed_nor_kept(tmp_path):
    (tmp_path / "edges.csv").write_text("p0,p1\np2,p3\n")
    rna, clinic = RNA.copy(), TYPED[::-1].copy()
    data = load_file(
        views={"rna": rna, "clinic": clinic}, label=LABEL, edges=tmp_path / "edges.csv"
    )
    assert rna.equals(RNA) and clinic.equals(TYPED[::-1])
    assert not np.shares_memory(data.views.arrays[0], rna.to_numpy())
    pickled = pickle.dumps((data, data.reader))
    assert b"pandas" not in pickled and bytes(tmp_path) not in pickled
    assert not data.checksums and data.views.edges.tolist() == [[0, 1], [2, 3]]


def test_the_reader_takes_new_frames_and_files_with_categories_and_text(tmp_path):
    views = {"rna": RNA, "clinic": TYPED, "note": NOTES}
    data = load_file(views=views, label=LABEL, kinds={"note": "text"})
    assert data.views.arrays[1][:3, 1].tolist() == [2, 0, 1]
    reader = pickle.loads(pickle.dumps(data.reader))
    new = {"rna": RNA[:2], "clinic": CLINIC[:2][::-1], "note": NOTES[:2]}
    files = {view: tmp_path / f"{view}.csv" for view in new}
    for view, frame in new.items():
        frame.to_csv(files[view])
    whole = pd.concat(new.values(), axis=1)
    for found, index, _ in (reader(None, views=new), reader(whole), reader(None, views=files)):
        assert_same_views(found, data.views[:2])
        assert index["id"].tolist() == ["p0", "p1"]
