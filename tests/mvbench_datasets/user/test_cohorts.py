import numpy as np
import pandas as pd
import pytest
import yaml

from mvbench import InputError
from mvbench_datasets.user.loading import load_file

N, CUT = 30, 20
RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(N, 4)).round(4), RNG.permutation(np.arange(N) % 2)
TABLE = pd.DataFrame(X, columns=["a1", "a2", "b1", "b2"]).assign(label=Y)
TRAIN, TEST = TABLE[:CUT], TABLE[CUT:]
VIEWS = {"a": "a*", "b": "b*"}


@pytest.fixture(autouse=True)
def _in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(**keys):
    """The data set, which the keys that it prints must give again."""
    data = load_file(**keys)
    again = load_file(**yaml.safe_load(yaml.safe_dump(data.reading)))
    np.testing.assert_array_equal(*(d.views.densified().concatenated() for d in (data, again)))
    assert again.labels.tolist() == data.labels.tolist()
    return data


def pair(train=TRAIN, other=TEST, header=True, **keys):
    train.to_csv("train.csv", index=False, header=header)
    other.to_csv("test.csv", index=False, header=header)
    return load(**{"path": "train.csv", "test": "test.csv"} | keys)


def files(cohort, rows):
    for name, values in {"a": X[rows, :2], "b": X[rows, 2:], "y": Y[rows]}.items():
        np.savetxt(f"{name}_{cohort}.csv", values, delimiter=",")
    return {"views": {v: f"{v}_{cohort}.csv" for v in "ab"}, "labels": f"y_{cohort}.csv"}


@pytest.mark.parametrize("keys", [{}, {"views": VIEWS}])
def test_columns_are_matched_by_name_and_training_rows_come_first(keys):
    data = pair(other=TEST.iloc[:, ::-1].rename(columns=str.upper), **keys)
    assert np.array_equal(data.views.concatenated(), X) and data.labels.tolist() == Y.tolist()
    assert data.folds.tolist() == ["train"] * CUT + ["test"] * (N - CUT)
    assert set(data.checksums) == {"train.csv", "test.csv"} and not data.warnings


def test_files_in_pairs_are_read_by_name_or_as_lists():
    train, test = files("tr", slice(CUT)), files("te", slice(CUT, None))
    lists = [keys | {"views": list(keys["views"].values())} for keys in (train, test)]
    lists[1]["views"].reverse()
    for data in (load(**train, test=test), load(**lists[0], test=lists[1])):
        assert np.array_equal(data.views.concatenated(), X) and data.labels.tolist() == Y.tolist()


def test_a_sheet_may_be_the_test_cohort():
    with pd.ExcelWriter("book.xlsx") as book:
        TRAIN.to_excel(book, sheet_name="old", index=False)
        TEST.to_excel(book, sheet_name="new", index=False)
    data = load(path="book.xlsx", sheet="old", test={"sheet": "new"})
    assert np.array_equal(data.views.concatenated(), X)


def test_the_training_files_are_never_taken_for_the_test_cohort():
    train, test = files("tr", slice(15)), files("te", slice(15, None))
    np.savetxt("g.csv", np.arange(15) // 3)
    for keys, message in [
        ({"test": {"views": test["views"]}}, "its own file of 'labels'"),
        ({"test": {"labels": test["labels"]}}, "'views' of its own"),
        ({"test": test | {"views": test["views"] | {"b": "b_tr.csv"}}}, "'b' holds the training"),
        ({"test": test, "groups": "g.csv"}, "only one cohort has 'groups'"),
    ]:
        with pytest.raises(InputError, match=f"^test: .*{message}"):
            load_file(**train, **keys)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"other": TEST.rename(columns={"b2": "c"})}, "It lacks 'b2'. It also has 'c'"),
        ({"other": TEST.assign(more=Y[:10]), "header": False}, "has 5 columns, but 4"),
        ({"other": TEST.assign(label=list("pq") * 5)}, "classes are 'p', 'q', but"),
        ({"other": TRAIN}, "training cohort's own rows"),
        ({"test": "train.csv"}, "of its own"),
        ({"folds": "a1"}, "Remove 'folds'"),
        ({"test": {"path": "test.csv", "lable": "y"}}, "Did you mean 'label'"),
        ({"test": {"path": "test.csv", "views": {"c": "a*"}}, "views": VIEWS}, "views are 'c'"),
    ],
)
def test_cohorts_that_do_not_match_are_refused_by_name(keys, message):
    with pytest.raises(InputError, match=message):
        pair(**keys)


def test_a_view_that_the_test_cohort_leaves_out_is_absent_on_request():
    keys = {"views": VIEWS, "test": {"path": "test.csv", "views": {"b": "b*"}}}
    with pytest.raises(InputError, match=r"lacks the view 'a'.*missing_views: true"):
        pair(**keys)
    data = pair(**keys, missing_views=True)
    assert data.views.present.tolist() == [[True, True]] * CUT + [[False, True]] * (N - CUT)
    assert np.array_equal(data.views.arrays[1], X[:, 2:])


@pytest.mark.parametrize(
    ("training", "written", "expected"),
    [
        ([0, 1], ["1.0", "0.0"], [1, 0]),
        ([0, 1], ["1.0", "1.0"], [1, 1]),
        (["Sick", "well"], ["WELL", "sick"], ["well", "Sick"]),
    ],
)
@pytest.mark.parametrize("header", [True, False])
def test_labels_are_spelt_as_in_training_even_for_one_class(training, written, expected, header):
    data = pair(TRAIN.assign(label=training * 10), TEST.assign(label=written * 5), header)
    assert data.labels.tolist() == training * 10 + expected * 5 and not data.warnings


def test_classes_that_differ_in_case_stay_apart_and_a_new_one_gets_a_warning():
    np.savez("train.npz", X=X[:CUT], y=["AA", "Aa"] * 10)
    np.savez("test.npz", X=X[CUT:], y=["Aa", "aa"] * 5)
    data = load(path="train.npz", test="test.npz")
    assert data.labels.tolist() == ["AA", "Aa"] * 10 + ["Aa", "aa"] * 5
    assert "training cohort lacks: 'aa'" in data.warnings[0]


def test_categories_have_the_same_codes_in_both_cohorts():
    train = TRAIN.assign(colour=["green", "red"] * 10, size=[1, 2, 3, 3] * 5)
    other = TEST.assign(colour=["Red", "blue", "Red", None, "Red"] * 2, size=3.0).iloc[:, ::-1]
    codes = pair(train, other, categorical=["colour", "size"]).views.arrays[0][:, 4:]
    np.testing.assert_array_equal(codes[:, 0], [0, 1] * 10 + [1, 2, 1, np.nan, 1] * 2)
    np.testing.assert_array_equal(codes[:, 1], [0, 1, 2, 2] * 5 + [2] * 10)
    data = pair(TRAIN.assign(gene=["AA", "TT"] * 10), TEST.assign(gene="Aa"), categorical="gene")
    assert data.views.arrays[0][:, 4].tolist() == [0, 1] * 10 + [2] * 10


@pytest.mark.parametrize("keys", [{"id": "patient_id"}, {}])
def test_an_id_in_both_cohorts_gets_a_warning_unless_it_numbers_the_rows(keys):
    def with_ids(first, second):
        return pair(TRAIN.assign(patient_id=first), TEST.assign(patient_id=second), **keys)

    names = [f"p{n}" for n in range(N)]
    apart, shared = with_ids(names[:CUT], names[CUT:]), with_ids(names[:CUT], names[19:-1])
    numbered = with_ids(range(CUT), range(N - CUT))
    assert not apart.warnings and not numbered.warnings and "'p19'" in shared.warnings[0]
    assert len(set(shared.row_ids)) == len(set(numbered.row_ids)) == N
    assert not keys or apart.ids.tolist() == names


def test_groups_carry_over_and_one_in_both_cohorts_gets_a_warning():
    site = np.arange(N) // 5
    data = pair(TRAIN.assign(site=site[:CUT]), TEST.assign(site=site[CUT:]), groups="site")
    assert data.groups.tolist() == site.tolist() and not data.warnings
    data = pair(TRAIN.assign(site=site[:CUT]), TEST.assign(site=site[15:25]), groups="site")
    assert "1 of the groups: '3'" in data.warnings[0]


def test_gaps_and_unlabelled_rows_of_the_test_cohort_keep_their_place():
    other = TEST.assign(b1=[*X[CUT:-1, 2], None], label=[None, *Y[CUT + 1 :]])
    data = pair(other=other)
    assert "test.csv, row 11, column 'b1'" in data.gaps["features"]
    assert np.array_equal(data.unlabeled.arrays[0], X[[CUT]]) and len(data) == N - 1


def test_a_kernel_is_refused_with_the_way_to_give_it():
    np.savez("k.npz", Ktr=X[:CUT] @ X[:CUT].T, Kte=X[CUT:] @ X[:CUT].T, ytr=Y[:CUT], yte=Y[CUT:])
    with pytest.raises(InputError, match=r"one square matrix .*'folds'"):
        load_file(path="k.npz", kinds="kernel")


def test_svmlight_files_are_widened_alike_but_never_shifted(write):
    write("a.svm", "1 1:5 3:1\n2 2:4\n1 1:2\n2 3:7\n")
    write("b.svm", "2 2:8\n1 1:9\n")
    data = load(path="a.svm", test="b.svm")
    assert data.views.arrays[0].toarray()[3:].tolist() == [[0, 0, 7], [0, 8, 0], [9, 0, 0]]
    write("b.svm", "2 2:8\n1 0:9\n")
    with pytest.raises(InputError, match="index 0 in only one"):
        load_file(path="a.svm", test="b.svm")


def test_the_rosmap_files_are_read_unedited(real_data):
    def cohort(name):
        views = {f"omics{n}": real_data / f"rosmap_{n}_{name}.csv" for n in (1, 2, 3)}
        return {"views": views, "labels": real_data / f"rosmap_labels_{name}.csv"}

    if not cohort("tr")["labels"].exists():
        pytest.skip("needs the ROSMAP files")
    data = load_file(**cohort("tr"), test=cohort("te"))
    assert data.folds.tolist() == ["train"] * 245 + ["test"] * 106
    assert data.views.widths == [200] * 3 and set(data.labels) == {0, 1}
