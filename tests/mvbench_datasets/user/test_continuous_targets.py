"""Under regression, `file` reads the labels as numbers, to the last digit."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from mvbench import InputError, load_dataset

rng = np.random.default_rng(0)
A, B, Y = rng.normal(size=(40, 3)), rng.normal(size=(40, 2)), rng.normal(size=40) / 1e5


def table(tmp_path, name="t.csv", options=None, **columns):
    frame = pd.DataFrame(A, columns=list("abc")).assign(**columns)
    frame.to_csv(tmp_path / name, index=False, **options or {})
    return tmp_path / name


def load(**params):
    return load_dataset("file", task="regression", **params)


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}])
def test_a_column_is_found_by_its_heading(tmp_path, options):
    data = load(path=table(tmp_path, options=options, response=Y))
    assert np.array_equal(data.labels, Y) and np.array_equal(data.views.arrays[0], A)
    assert "task" not in data.reading


def test_no_other_column_is_guessed(tmp_path):
    with pytest.raises(InputError, match="the target could be any of 'a', 'b', 'c', 'age'"):
        load(path=table(tmp_path, age=Y))


def test_rows_without_a_target_are_unlabelled(tmp_path):
    data = load(path=table(tmp_path, y=np.where(np.arange(40) < 5, np.nan, Y)))
    assert np.array_equal(data.labels, Y[5:]) and len(data.unlabeled) == 5


@pytest.mark.parametrize(
    "column, message",
    [
        (["<0.5", *Y[1:]], "row 2, column 'y': regression needs a number, not '<0.5'. Correct it"),
        (np.where(Y > 0, "ill", "well"), "set 'task' to classification"),
        ([np.inf, *Y[1:]], "row 2, column 'y': the target is infinite"),
        (np.nan, "no other row has a target"),
    ],
)
def test_what_is_no_number_is_named(tmp_path, column, message):
    with pytest.raises(InputError, match=message):
        load(path=table(tmp_path, y=column))


def test_classification_points_to_the_task(tmp_path):
    with pytest.raises(InputError, match="set 'task' to regression"):
        load_dataset("file", path=table(tmp_path, target=Y))


def test_subjects_are_proposed_as_groups_though_each_has_one_target(tmp_path):
    data = load(path=table(tmp_path, y=Y[:10].repeat(4), patient=np.arange(40) // 4))
    assert data.reading["groups"] == "patient"


def test_targets_are_joined_by_id(tmp_path):
    ids = [f"s{at}" for at in range(40)]
    pd.DataFrame({"sample": ids, "age": Y})[::-1].to_csv(tmp_path / "y.csv", index=False)
    views = {"a": table(tmp_path, sample=ids)}
    assert np.array_equal(load(views=views, labels=tmp_path / "y.csv", id="sample").labels, Y)


def test_a_test_cohort_keeps_its_own_numbers(tmp_path):
    data = load(path=table(tmp_path, y=Y), test=table(tmp_path, "u.csv", a=A[:, 1], y=Y + 1))
    assert np.array_equal(data.labels, np.append(Y, Y + 1)) and not data.warnings


def test_matrices_of_measurements_are_no_copies_of_the_target(tmp_path):
    savemat(tmp_path / "t.mat", {"X1": A, "X2": B, "y": Y})
    data = load(path=tmp_path / "t.mat")
    assert np.array_equal(data.labels, Y) and data.views.widths == [3, 2]


def test_two_vectors_that_could_be_the_target_are_not_taken_for_one(tmp_path):
    savemat(tmp_path / "t.mat", {"X1": A, "y": Y, "target": B[:, 0]})
    with pytest.raises(InputError, match="could be any of"):
        load(path=tmp_path / "t.mat")
