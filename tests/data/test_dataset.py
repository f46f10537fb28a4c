import numpy as np
import pytest

from mvbench import Dataset, InputError, Views

X = np.arange(8.0).reshape(4, 2)


def test_a_subset_keeps_its_rows_ids_groups_and_folds():
    data = Dataset([X], list("abab"), groups=[5, 6, 7, 8], folds=[0, 0, 1, 1])
    part = data.subset(np.array([3, 2, 1])).subset(np.array([0, 1]))
    assert np.array_equal(part.views.arrays[0], X[[3, 2]])
    found = [each.tolist() for each in (part.row_ids, part.labels, part.groups, part.folds)]
    assert found == [[3, 2], ["b", "a"], [8, 7], [1, 1]]


@pytest.mark.parametrize("name", ["groups", "folds", "ids"])
def test_facts_about_rows_need_one_value_a_row(name):
    with pytest.raises(InputError, match=f"4 rows but {name}"):
        Dataset([X], list("abab"), **{name: [1, 2]})


def test_text_of_variable_width_as_tables_give_it_becomes_plain_text():
    text = np.array(["a", "bb", "a", "bb"], dtype=np.dtypes.StringDType())
    data = Dataset([X], text, groups=text, folds=text, ids=text)
    for values in (data.labels, data.groups, data.folds, data.ids):
        assert (values.dtype, values.tolist()) == ("U2", ["a", "bb", "a", "bb"])


def test_unlabelled_rows_need_the_same_views():
    with pytest.raises(InputError, match=r"\[2\] columns.*\[1\]"):
        Dataset([X], list("abab"), unlabeled=Views([X[:, :1]]))
