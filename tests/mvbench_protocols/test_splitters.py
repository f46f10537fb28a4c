from collections import Counter

import numpy as np
import pytest

from mvbench import ParameterError, Rows, Unsuitable
from mvbench_protocols.splitters import given_splits, kfold_splits, random_splits

CODES = np.random.default_rng(0).permutation(np.repeat([0, 1], [50, 150]))
ROWS = Rows(np.array(["course", "other"])[CODES])
GROUPED = Rows(ROWS.labels, np.random.default_rng(1).permutation(200) // 4)
SIZES = [0.1, 100, {"per_class": 5}, {"per_class": {"course": 3, "other": 9}}, {"groups": 12}]


def trains(splits):
    return [tuple(split.train) for split in splits]


def test_the_default_is_ten_different_halves():
    splits = list(random_splits(ROWS, 0))
    assert len(set(trains(splits))) == 10
    assert {(len(split.train), split.train_size) for split in splits} == {(100, "0.5")}


def test_each_size_has_its_name_and_its_rows_of_each_class():
    splits = random_splits(ROWS, 0, train=SIZES, repeats=1)
    assert {split.train_size: np.bincount(CODES[split.train]).tolist() for split in splits} == {
        "0.1": [5, 15],
        "100": [25, 75],
        "5 per class": [5, 5],
        "3 course, 9 other": [3, 9],
        "12 groups": [3, 9],
    }


@pytest.mark.parametrize("rows", [ROWS, GROUPED])
def test_splits_divide_the_rows_and_keep_groups_together(rows):
    for split in [*random_splits(rows, 0, train=SIZES), *kfold_splits(rows, 0)]:
        assert sorted([*split.train, *split.test]) == list(range(200))
        assert not set(rows.units[split.train]) & set(rows.units[split.test])


def test_sizes_are_met_in_whole_groups():
    groups, by_class = random_splits(
        GROUPED, 0, train=[{"groups": 12}, {"per_class": 5}], repeats=1
    )
    assert len(set(GROUPED.groups[groups.train])) == 12
    assert np.bincount(CODES[by_class.train]).min() >= 5


def test_other_sizes_and_repeats_change_no_split():
    together = list(random_splits(ROWS, 0, train=SIZES[::-1], repeats=4))
    for size in SIZES:
        alone = list(random_splits(ROWS, 0, train=size, repeats=2))
        same_size = [split for split in together if split.train_size == alone[0].train_size]
        assert trains(alone) == trains(same_size[:2])
    assert trains(kfold_splits(ROWS, 0)) == trains(kfold_splits(ROWS, 0, repeats=3))[:5]


@pytest.mark.parametrize("splitter", [random_splits, kfold_splits])
def test_another_seed_gives_other_splits(splitter):
    assert not set(trains(splitter(ROWS, 0))) & set(trains(splitter(ROWS, 1)))


@pytest.mark.parametrize(
    ("classes", "keys"), [(["z", "a"], "za"), ([1, -1], ["1", "-1"]), ([2.0, 1.0], [2, 1])]
)
def test_splits_do_not_depend_on_how_labels_are_spelt(classes, keys):
    respelt = Rows(np.array(classes)[CODES])
    sizes = [*SIZES[:3], {"per_class": {keys[1]: 9, keys[0]: 3}}, SIZES[4]]
    expected = trains(random_splits(ROWS, 0, train=SIZES))
    assert trains(random_splits(respelt, 0, train=sizes)) == expected
    assert trains(kfold_splits(respelt, 0)) == trains(kfold_splits(ROWS, 0))


def test_a_rare_class_is_always_in_training():
    rows = Rows(np.repeat(["common", "rare", "rarer"], [193, 5, 2]))
    for split in [*random_splits(rows, 0, train=[0.1, 3], repeats=30), *kfold_splits(rows, 0)]:
        assert len(set(rows.labels[split.train])) == 3


@pytest.mark.parametrize("splitter", [random_splits, kfold_splits])
def test_a_class_of_one_row_or_one_group_is_named(splitter):
    with pytest.raises(Unsuitable, match="class 'lone' has only 1 row"):
        list(splitter(Rows(np.append(ROWS.labels, "lone")), 0))
    with pytest.raises(Unsuitable, match="class 'b' has its 2 rows in 1 group"):
        list(splitter(Rows(np.array(list("aabb")), np.array([0, 1, 2, 2])), 0))


@pytest.mark.parametrize(
    ("train", "message"),
    [
        (1, "1 of 200 rows.*2 classes"),
        (0.001, "0 of 200 rows.*2 classes"),
        (0.999, "0.999 leaves none of the 200 rows"),
        (500, "500 leaves none of the 200 rows"),
        ({"groups": 200}, "200 groups leaves none"),
        ({"groups": 1}, "1 of 200 rows, and none of class"),
        ({"per_class": 50}, "'course' has 50 rows.*at most 49"),
        ({"per_class": {"course": 3}}, "no count for the class 'other'"),
        ({"per_class": {"corse": 3, "other": 9}}, "'corse'.*Did you mean 'course'"),
    ],
)
def test_a_size_that_the_data_cannot_meet_is_explained(train, message):
    with pytest.raises(Unsuitable, match=message):
        list(random_splits(ROWS, 0, train=train))


@pytest.mark.parametrize(
    "train",
    [
        *(0, 1.0, -1, True, "10%", None, [], [[0.1]], {}, {"rows": 5}, {"groups": 0.5}),
        *({"per_class": 0}, {"per_class": {}}, {"per_class": 5, "groups": 5}),
        [0.1, 0.2, 0.10],
        [{"per_class": {"course": 3, "other": 9}}, {"per_class": {"other": 9, "course": 3}}],
    ],
)
def test_a_malformed_or_repeated_size_is_a_parameter_error(train):
    with pytest.raises(ParameterError) as caught:
        list(random_splits(ROWS, 0, train=train))
    assert caught.value.name == "train"


def test_kfold_holds_each_row_out_once_a_repeat():
    splits = list(kfold_splits(ROWS, 0, repeats=2))
    assert len(set(trains(splits))) == 10
    assert Counter(row for split in splits[5:] for row in split.test) == Counter(range(200))
    assert {tuple(np.bincount(CODES[split.test])) for split in splits} == {(10, 30)}


@pytest.mark.parametrize(("folds", "share"), [(5, "0.8"), (3, "0.67"), (200, "0.995")])
def test_kfold_is_named_for_its_training_share(folds, share):
    assert {split.train_size for split in kfold_splits(ROWS, 0, folds=folds)} == {share}


def test_kfold_needs_a_group_for_each_fold():
    with pytest.raises(Unsuitable, match="50 groups cannot fill 51 folds"):
        list(kfold_splits(GROUPED, 0, folds=51))


SITES = Rows(ROWS.labels, folds=np.array(["a", "b", "c", "d"])[np.arange(200) % 4])


def test_a_fixed_cohort_is_one_division_however_often_it_is_repeated():
    splits = list(given_splits(SITES, 0, test=["b", "d"], repeats=3))
    assert trains(splits) == [tuple(range(0, 200, 2))] * 3
    [numbered] = given_splits(Rows(ROWS.labels, folds=np.arange(200) % 4), 0, test=3)
    assert (numbered.test.tolist(), numbered.train_size) == (list(range(3, 200, 4)), "0.75")


@pytest.mark.parametrize(
    ("rows", "params", "message"),
    [
        (SITES, {"test": ["e"]}, "no fold 'e'"),
        (SITES, {"test": list("abcd")}, "leaves none to train on"),
        (SITES, {"test": "a", "train_on": "one"}, "Remove 'train_on'"),
        (Rows(ROWS.labels, np.arange(200) // 2, SITES.folds), {"test": "b"}, "group '0' has rows"),
    ],
)
def test_a_cohort_that_cannot_be_is_refused(rows, params, message):
    with pytest.raises((ParameterError, Unsuitable), match=message):
        list(given_splits(rows, 0, **params))
