"""A data set's reader gives new rows, from files or DataFrames, as it gave the training rows."""

import pickle

import numpy as np
import pandas as pd
import pytest

from mvbench import InputError
from mvbench_datasets.user.loading import load_file

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

COLUMNS = {"left": ["a", "colour"], "right": ["c", "d"], "words": ["title", "body"]}
CODES = {"blue": 0, "green": 1, "red": 2}


def table(rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "c", "d"])
    frame["colour"] = np.resize(["red", "green", "blue"][: rows // 2], rows)
    frame["title"] = [f"On topic {row}" for row in range(rows)]
    frame["body"] = [f"words, and {row} more" for row in range(rows)]
    frame["label"] = np.resize(["sick", "well"], rows)
    return frame.set_axis(pd.Index([f"p{seed}-{row}" for row in range(rows)], name="patient"))


TRAIN, NEW = table(20, 0), table(4, 1)


def files_of(folder, frame):
    for view, columns in COLUMNS.items():
        frame[columns].to_csv(folder / f"{view}.csv")
    return {view: folder / f"{view}.csv" for view in COLUMNS}


def trained(folder, layout):
    keys = {"id": "patient", "categorical": "colour", "kinds": {"words": "text"}}
    if layout == "one table":
        TRAIN.to_csv(folder / "t.csv")
        data = load_file(path=folder / "t.csv", views=COLUMNS, **keys)
    else:
        TRAIN.label.to_csv(folder / "y.csv")
        data = load_file(views=files_of(folder, TRAIN), labels=folder / "y.csv", **keys)
    return pickle.loads(pickle.dumps(data.reader))


@pytest.fixture(params=["one table", "a file per view"])
def reader(request, tmp_path):
    return trained(tmp_path, request.param)


def frames_of(frame):
    return {view: frame[columns] for view, columns in COLUMNS.items()}


def assert_rows(found, expected, ids=None):
    views, index, gaps = found
    assert views.names == list(COLUMNS) and views.is_complete and not gaps
    coded = np.column_stack([expected.a, expected.colour.map(CODES)])
    assert np.array_equal(views.arrays[0], coded)
    assert np.array_equal(views.arrays[1], expected[["c", "d"]])
    assert views.arrays[2].tolist() == (expected.title + " " + expected.body).tolist()
    assert index["id"].tolist() == list(expected.index if ids is None else ids)


@pytest.mark.parametrize(
    "frame",
    [NEW, NEW.iloc[::-1, ::-1], NEW[:1], NEW.iloc[[0, 0, 2]], NEW.set_axis([7, 5, 9, 2])],
    ids=["alike", "reordered", "one row", "repeated index", "numbered"],
)
def test_frames_get_the_training_codes_and_text_and_keep_their_index(reader, frame):
    assert_rows(reader(frame), frame)
    assert_rows(reader(None, views=frames_of(frame)), frame)


def test_types_of_pandas_change_nothing(reader):
    typed = NEW.convert_dtypes().astype({"colour": pd.CategoricalDtype(["red", "pink", "green"])})
    assert_rows(reader(typed), NEW)


@pytest.mark.parametrize(
    "index", [NEW.index, [7, 5, 9, 2], [(1, "x"), (1, "y"), (2, "x"), (3, "")]]
)
def test_frames_are_joined_by_their_index(reader, index):
    frame = NEW.set_axis(pd.Index(index))
    frames = frames_of(frame)
    frames["right"] = frames["right"][::-1]
    assert_rows(reader(None, views=dict(reversed(frames.items()))), frame)


def test_the_column_of_ids_comes_before_the_index(reader):
    assert_rows(reader(NEW.reset_index()), NEW)
    frames = frames_of(NEW)
    frames["left"] = frames["left"].reset_index()
    frames["right"] = frames["right"][::-1].reset_index()
    assert_rows(reader(None, views=frames), NEW)
    whole = NEW.reset_index()
    assert_rows(reader(None, views=frames_of(whole) | {"left": whole}), NEW)


def test_an_id_that_a_frame_lacks_is_refused_unless_views_may_be_absent(reader):
    frames = frames_of(NEW)
    frames["left"] = frames["left"][1:]
    with pytest.raises(InputError, match=r"'p1-0'.*missing_views"):
        reader(None, views=frames)
    views, index, _ = reader(None, views=frames, missing_views=True)
    assert index["id"].tolist() == ["p1-1", "p1-2", "p1-3", "p1-0"]
    assert np.argwhere(~views.present).tolist() == [[3, 0]]
    assert np.array_equal(views.arrays[1], NEW.loc[index["id"], ["c", "d"]])


def test_a_view_that_the_dict_lacks_is_absent(reader):
    views, _, _ = reader(None, views={"right": NEW[["d", "c"]]})
    assert views.present.tolist() == [[False, True, False]] * 4
    assert np.array_equal(views.arrays[1], NEW[["c", "d"]])


def test_a_new_category_has_one_code_whatever_the_other_rows_hold(reader):
    views, _, _ = reader(NEW.assign(colour=["pink", "amber", "red", None]))
    np.testing.assert_equal(views.arrays[0][:, 1], [3, 3, 2, np.nan])


def test_faults_in_a_frame_are_located(reader):
    assert "row p1-2, column 'c'" in reader(NEW.assign(c=[1, 2, None, 3]))[2]["right"]
    for arguments, message in (
        ((NEW.drop(columns="c"), {}), "lacks these columns.*'c'"),
        ((NEW.assign(c="low"), {}), "row p1-0, column 'c': 'low' is not a number"),
        ((NEW, {"id": "who"}), "no column 'who'"),
        ((NEW, {"views": frames_of(NEW)}), "one table for all views, or None"),
        ((NEW[:0], {}), "no rows"),
        ((None, {"views": {"rihgt": NEW}}), "no view named 'rihgt'.*right"),
        ((None, {"views": {"left": NEW, "right": "right.csv"}}), "'right' is no DataFrame"),
    ):
        with pytest.raises(InputError, match=message):
            reader(arguments[0], **arguments[1])


def test_without_training_headings_a_frame_has_the_features_by_position(tmp_path):
    numbers = ["a", "c", "d"]
    TRAIN[["label", *numbers]].to_csv(tmp_path / "t.csv", header=False, index=False)
    np.savez(tmp_path / "t.npz", x=TRAIN[["a"]], z=TRAIN[["c", "d"]], y=TRAIN.label.to_numpy(str))
    for data in (
        load_file(path=tmp_path / "t.csv", label=0, views={"x": 1, "z": "2-3"}),
        load_file(path=tmp_path / "t.npz", views=["x", "z"]),
    ):
        whole = data.reader(NEW[numbers])
        apart = data.reader(None, views={"x": NEW.a, "z": NEW[["c", "d"]][::-1]})
        for views, _, _ in (whole, apart):
            assert np.array_equal(views.concatenated(), NEW[numbers])
        with pytest.raises(InputError, match="has 2 columns for its 3"):
            data.reader(NEW[["a", "c"]])


def test_a_frame_may_hold_lists_and_indicators_as_the_training_file_did(tmp_path):
    pytest.importorskip("pyarrow")

    def packed(frame, has):
        return frame[["a", "label"]].assign(e=list(frame[["c", "d"]].to_numpy()), has=has)

    packed(TRAIN, 1).to_parquet(path := tmp_path / "t.parquet")
    reader = load_file(path=path, views={"x": "a", "z": "e_*"}, present={"z": "has"}).reader
    views, _, _ = reader(packed(NEW, [1, 0, 1, 1]))
    assert np.argwhere(~views.present).tolist() == [[1, 1]]
    assert np.array_equal(views.arrays[1][2:], NEW[["c", "d"]][2:])


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("view", ["left", "words"])
def test_a_file_with_only_a_header_is_an_absent_view(tmp_path, view, suffix):
    if suffix == "parquet":
        pytest.importorskip("pyarrow")
    reader = trained(tmp_path, "a file per view")
    files = files_of(tmp_path, NEW) | {view: tmp_path / f"empty.{suffix}"}
    empty = NEW[COLUMNS[view]][:0]
    {"csv": empty.to_csv, "xlsx": empty.to_excel, "parquet": empty.to_parquet}[suffix](files[view])
    views, index, _ = reader(None, views=files, missing_views=True)
    assert views.present.tolist() == [[each != view for each in COLUMNS]] * 4
    assert index["id"].tolist() == list(NEW.index)
    assert np.array_equal(views.arrays[1], NEW[["c", "d"]])
    with pytest.raises(InputError, match=r"no rows of data.*missing_views"):
        reader(None, views=files)


def test_one_row_without_a_header_is_not_taken_for_an_absent_view(tmp_path):
    reader, files = trained(tmp_path, "a file per view"), files_of(tmp_path, NEW[:1])
    files["right"].write_text("p1-0,0.5,0.7\n")
    with pytest.raises(InputError, match="header=false"):
        reader(None, views=files, missing_views=True)


def test_the_pickled_reader_names_no_folder(tmp_path, request):
    files = files_of(tmp_path, TRAIN)
    TRAIN[["a", "c"]].to_csv(files["left"], header=False, index=False)
    TRAIN.label.to_csv(tmp_path / "y.csv", index=False)
    (tmp_path / "ids.txt").write_text("\n".join(TRAIN.index))
    (tmp_path / "names.txt").write_text("age\nsize\n")
    data = load_file(
        views={"left": files["left"]},
        labels=tmp_path / "y.csv",
        id=str(tmp_path / "ids.txt"),
        feature_names={"left": tmp_path / "names.txt"},
    )
    pickled = pickle.dumps(data.reader)
    assert bytes(tmp_path) not in pickled and bytes(request.config.rootpath) not in pickled
    named = pd.DataFrame({"size": [2.5], "age": [1.5]})
    assert pickle.loads(pickled)(named)[0].arrays[0].tolist() == [[1.5, 2.5]]
