"""Under clustering, `file` reads data without labels, and guesses none from values or position."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from mvbench import Dataset, InputError, load_dataset

N = 40
rng = np.random.default_rng(0)
A, B = rng.normal(size=(N, 3)), rng.normal(size=(N, 2))
CLASSES, IDS = np.arange(N) % 3, [f"p{number}" for number in range(N)]
FRAME = pd.DataFrame(A, columns=list("abc"))


@pytest.fixture
def table(tmp_path):
    def table(name="t.csv", frame=FRAME, header=True, **columns):
        frame.assign(**columns).to_csv(tmp_path / name, index=False, header=header)
        return tmp_path / name

    return table


@pytest.fixture(params=[pytest.param("mat", marks=pytest.mark.slow), "npz"])
def save(request, tmp_path):
    def save(**variables):
        path = tmp_path / f"saved.{request.param}"
        savemat(path, variables) if request.param == "mat" else np.savez(path, **variables)
        return path

    return save


def load(**params):
    """The data set, which its own `reading` must give again."""
    data = load_dataset("file", task="clustering", **params)
    again = load_dataset("file", task="clustering", **data.reading)
    assert repr(again) == repr(data) and np.array_equal(again.labels, data.labels)
    return data


@pytest.mark.parametrize("header", [True, False])
def test_a_last_column_with_few_values_stays_a_feature(table, header):
    data = load(path=table(header=header, grade=CLASSES))
    assert data.labels is None and data.reading["label"] is False
    assert np.array_equal(data.views.arrays[0], np.column_stack([A, CLASSES]))
    assert "has no labels" in " ".join(data.notes)


@pytest.mark.parametrize("heading", ["label", "Class", "y", "gt"])
def test_a_column_headed_as_a_label_is_never_a_feature(table, heading):
    path = table(**{heading: CLASSES})
    found, without = load(path=path), load(path=path, label=False)
    assert np.array_equal(found.labels, CLASSES) and without.labels is None
    for data in (found, without):
        assert np.array_equal(data.views.arrays[0], A) and heading in " ".join(data.notes)


def test_a_coordinate_is_no_label(table):
    assert load(path=table(y=B[:, 0])).views.arrays[0].shape == (N, 4)
    assert load(path=table(y=CLASSES), views={"place": ["a", "y"]}).labels is None


def test_rows_with_a_blank_label_are_clustered_only_without_labels(table):
    path = table(kind=np.where(CLASSES, CLASSES, np.nan))
    assert len(load(path=path, label="kind").unlabeled) == 14
    assert np.array_equal(load(path=path, label=False, ignore=["kind"]).views.arrays[0], A)


def test_joined_tables_keep_all_else_that_is_known_of_rows(table, write):
    views = {
        "left": table(id=IDS, site=np.arange(N) // 4, colour=["red", "blue"] * 20),
        "text": table("b.csv", pd.DataFrame({"id": IDS[:4:-1], "note": "some words"})),
    }
    keys = {"id": "id", "groups": "site", "categorical": ["colour"], "missing_views": True}
    data = load(views=views, kinds={"text": "text"}, edges=write("e.csv", "p1,p2\n"), **keys)
    assert data.labels is None and data.ids.tolist() == IDS and len(set(data.groups)) == 10
    assert data.views.present.sum(axis=0).tolist() == [40, 35]
    assert data.views.edges.tolist() == [[1, 2]]


def test_a_label_is_found_in_any_views_file(table):
    data = load(views={"one": table(), "two": table("b.csv", label=CLASSES)})
    assert np.array_equal(data.labels, CLASSES) and list(data.views.widths) == [3, 3]


def test_a_repeated_subject_is_proposed_as_the_groups(table):
    assert load(path=table(subject_id=np.arange(N) // 4)).reading["groups"] == "subject_id"


@pytest.mark.parametrize(("starts", "labels"), [("12", [1, 2]), ("00", None), ("  ", None)])
def test_svmlight_has_labels_if_they_differ(write, starts, labels):
    data = load(path=write("t.svm", "".join(f"{each} 1:0.5 2:1.5\n" for each in starts)))
    assert np.array_equal(data.labels, labels) and list(data.views.widths) == [2]


def test_frames_need_no_labels():
    frames = {"one": FRAME.set_axis(IDS), "two": pd.DataFrame(B, IDS)[::-1]}
    data = Dataset.from_frames(frames, task="clustering")
    assert data.labels is None and np.array_equal(data.views.arrays[1], B)
    frames["one"]["label"] = CLASSES == 1
    assert Dataset.from_frames(frames, task="clustering").labels.dtype == bool
    assert list(Dataset.from_frames(frames, False, task="clustering").views.widths) == [3, 2]


def test_only_a_variable_named_as_labels_is_taken(save):
    data = load(path=save(X=A, Y=B, batch=CLASSES, classes=np.array(list("abc"))))
    assert data.labels is None and data.views.names == ["X", "Y"]
    path = save(X1=A.T, X2=B.T, Y=np.eye(3)[CLASSES])
    assert np.array_equal(load(path=path).labels, CLASSES)


@pytest.mark.parametrize("labels", [CLASSES, np.eye(3)[CLASSES], np.tile(CLASSES, (2, 1))])
def test_labels_that_go_unused_are_no_view_and_still_tell_the_orientation(save, labels):
    data = load(path=save(X=B.T, gt=labels), label=False)
    assert data.labels is None and np.array_equal(data.views.concatenated(), B)


def test_without_labels_a_key_tells_that_the_examples_are_columns(save):
    path = save(X1=A.T, X2=B.T, site=CLASSES)
    with pytest.raises(InputError, match="`orientation`"):
        load(path=path)
    for keys in ({"orientation": "columns"}, {"groups": "site"}):
        assert np.array_equal(load(path=path, **keys).views.arrays[1], B)


def test_kernels_and_absent_views_are_found_without_labels(save):
    assert load(path=save(K=np.dstack([A @ A.T, B @ B.T]))).views.kinds[1] == "kernel"
    mask = np.column_stack([CLASSES >= 0, CLASSES > 0])
    data = load(path=save(X1=A, X2=B * mask[:, 1:], mask=mask))
    assert np.array_equal(data.views.present, mask)


@pytest.mark.parametrize(
    ("columns", "keys", "message"),
    [
        ({}, {"label": False, "task": "regression"}, "only clustering does without labels"),
        ({}, {"label": False, "labels": "t.csv"}, "Remove one"),
        ({}, {"label": True}, "or false"),
        ({}, {"test": "t.csv"}, "a test cohort needs labels"),
        ({"target": B[:, 0]}, {}, "set 'label' to false"),
        ({"label": CLASSES, "class": CLASSES[::-1]}, {}, "several columns could be the label"),
    ],
)
def test_what_is_unclear_is_refused(table, columns, keys, message):
    with pytest.raises(InputError, match=message):
        load_dataset("file", path=table(**columns), **{"task": "clustering"} | keys)
