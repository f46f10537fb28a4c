"""Labels, ids and groups follow the same rules in every format."""

import string

import numpy as np
import pandas as pd
import pytest

from mvbench import InputError
from mvbench_datasets.user.arrays import annotated
from mvbench_datasets.user.loading import load_file

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::UserWarning")

N = 48
X = np.random.default_rng(0).normal(size=(N, 3)).round(3)
Y = np.arange(N) % 2


@pytest.fixture(params=["csv", "parquet", "npz", "h5ad"])
def save(request, tmp_path, monkeypatch):
    """Saves features with some further columns, each repeated to the same length."""
    monkeypatch.setattr(annotated, "read_in_child", lambda _, __, path: annotated.contents(path))

    def save(name="t", X=X, **columns):
        path = tmp_path / f"{name}.{request.param}"
        columns = {key: np.resize(values, N) for key, values in columns.items()}
        table = pd.DataFrame(X).add_prefix("f").assign(**columns)
        if request.param == "npz":
            np.savez(path, X=X, **columns)
        elif request.param == "h5ad":
            obs = pd.DataFrame(columns, index=[f"{name}{row}" for row in range(N)])
            pytest.importorskip("anndata").AnnData(X, obs).write_h5ad(path)
        elif request.param == "parquet":
            pytest.importorskip("pyarrow")
            table.to_parquet(path)
        else:
            table.to_csv(path, index=False)
        return path

    return save


@pytest.mark.parametrize(
    ("written", "classes"),
    [
        (["case", "control", "nan", "NA", "[Not Available]", "?"], ["case", "control"]),
        ([0.0, 1.0, np.inf, -np.inf, np.nan, np.nan], [0, 1]),
        (np.float32([0.1, 0.2, np.inf, np.nan]), [0.1, 0.2]),
    ],
    ids=["words", "whole numbers", "single precision"],
)
def test_what_is_missing_or_infinite_is_no_class(save, written, classes):
    data = load_file(path=save(label=written))
    assert data.labels.tolist() == classes * (N // len(written))
    assert np.array_equal(data.unlabeled.arrays[0], X[np.arange(N) % len(written) > 1])


@pytest.mark.parametrize(
    "classes",
    [["inf", "sup"], ["AA", "Aa", "aa"], [*string.ascii_uppercase[:12], *"abcdefghijkl"]],
    ids=["inferior", "genotypes", "letters"],
)
def test_words_and_symbols_stay_classes(save, classes):
    assert load_file(path=save(label=classes)).labels[: len(classes)].tolist() == classes


def test_spellings_of_a_class_are_one(save):
    data = load_file(path=save(label=["case", "case", "Case", "control"]))
    assert data.labels[:4].tolist() == ["case", "case", "case", "control"]
    assert "'case', 'Case' are one class" in " ".join(data.notes)


def test_measurements_are_no_classes(save):
    with pytest.raises(InputError, match="48 different values in 48 rows, so it is continuous"):
        load_file(path=save(label=np.linspace(0, 1, N)), label="label")


def test_a_class_in_single_precision_is_the_same_class_in_a_test_cohort(save):
    train, test = save(label=np.float32([0.1, 0.2])), save("u", X + 1, label=[0.1, 0.2])
    data = load_file(path=train, test=test)
    assert data.labels.tolist() == [0.1, 0.2] * N and not data.warnings


@pytest.mark.parametrize("heading", ["label", "y"])
@pytest.mark.parametrize("gap", [np.nan, ""])
def test_an_empty_column_of_labels_is_named_as_the_cause(save, heading, gap):
    with pytest.raises(InputError, match=rf"'{heading}' is empty: none of its 48 rows has a label"):
        load_file(path=save(**{heading: [gap]}))


def test_an_empty_column_is_pointed_out_whatever_its_heading(tmp_path):
    table = pd.DataFrame(X).add_prefix("f")
    table.assign(status="").to_csv(path := tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match="column 'status' is empty"):
        load_file(path=path)
    table.assign(smoker=Y, diagnosis="").to_csv(path, index=False)
    with pytest.raises(InputError, match="column 'diagnosis' is empty"):
        load_file(path=path)
    table.to_csv(path, index=False)
    pd.DataFrame({"label": [""] * N}).to_csv(tmp_path / "y.csv", index=False)
    with pytest.raises(InputError, match=r"y\.csv is empty below 'label'"):
        load_file(path=path, labels=tmp_path / "y.csv")


@pytest.mark.parametrize("subjects", [np.arange(N) // 4, [f"P{row // 4}" for row in range(N)]])
def test_repeated_subjects_are_warned_of_until_a_key_settles_them(save, subjects):
    path = save(label=Y, assay_id=["a", "b", "c"], subject_id=subjects)
    data = load_file(path=path)
    assert "'subject_id' has 12 values in 48 rows" in data.ungrouped
    assert load_file(**data.reading).groups.tolist() == list(subjects)
    assert not load_file(path=path, ignore=["subject_id", "assay_id"]).ungrouped


def test_an_identifier_of_the_class_is_no_subject(save):
    assert not load_file(path=save(label=["cat", "dog"], kind_id=Y), label="label").ungrouped


def test_subjects_in_both_cohorts_are_warned_of(save):
    train = save(label=Y, subject_id=[f"P{row}" for row in range(N)])
    test = save("u", X + 1, label=Y, subject_id=[f"P{row + 45}" for row in range(N)])
    [warning] = load_file(path=train, test=test).warnings
    assert "3 of the values of column 'subject_id'" in warning


def test_only_a_labelled_row_needs_a_group_and_nan_is_none(save):
    sites = ["north", "south", "nan"]
    data = load_file(path=save(label=["a", "b", ""], site=sites), groups="site")
    assert data.groups.tolist() == ["north", "south"] * 16
    assert not set(data.unlabeled_groups) & set(sites)
    with pytest.raises(InputError, match="'groups' needs a value for every labelled row"):
        load_file(path=save(label=["a", "b", "a"], site=sites), groups="site")


def test_nan_is_no_id(save):
    codes = ["NA", *(f"c{row}" for row in range(1, N))]
    assert load_file(path=save(label=Y, code=codes), id="code").ids.tolist() == codes
    with pytest.raises(InputError, match="the id is missing"):
        load_file(path=save(label=Y, code=["nan", *codes[1:]]), id="code")


def test_row_numbers_and_copies_of_the_label_are_no_features_in_any_cohort(save):
    def padded(values, labels):
        return np.column_stack([np.arange(N), values, labels])

    train = save(X=padded(X, Y), label=Y)
    data = load_file(path=train, test=save("u", padded(X + 1, 1 - Y), label=1 - Y))
    assert np.array_equal(data.views.arrays[0], np.vstack([X, X + 1]))
    assert "a copy of the label" in " ".join(data.notes)
    new = save("new", padded(X + 2, 0 * Y), label=Y)
    assert np.array_equal(data.reader(new)[0].arrays[0], X + 2)
