import numpy as np
import pytest

from mvbench import Rows

SIZES = np.array([120, 60, 15, 5])
LABELS = np.random.default_rng(0).permutation(np.repeat(np.arange(4), SIZES))
rng = np.random.default_rng


@pytest.mark.parametrize("count", [4, 10, 20, 77, 100, 180])
def test_take_is_exact_stratified_and_holds_every_class(count):
    for seed in range(10):
        taken = np.bincount(LABELS[Rows(LABELS).take(count, rng(seed))], minlength=4)
        assert taken.sum() == count
        assert taken.min() >= 1
        assert np.abs(taken - SIZES * count / 200).max() < 1.5


def test_every_row_is_as_likely_to_be_taken_as_others_of_its_class():
    taken = np.mean([Rows(LABELS).take(80, rng(seed)) for seed in range(500)], axis=0)
    assert np.abs(taken - 0.4).max() < 0.1  # 4.5 standard errors


def test_folds_differ_by_at_most_one_row_in_all_and_in_each_class():
    folds = Rows(LABELS).deal(7, rng(0))
    for chosen in [folds, *(folds[code == LABELS] for code in range(4))]:
        assert np.ptp(np.bincount(chosen, minlength=7)) <= 1


def test_groups_stay_together():
    groups = rng(1).integers(40, size=200).astype(str)
    rows = Rows(LABELS, groups)
    for parts in rows.shuffled(rng(0)), rows.take(90, rng(0)), rows.deal(4, rng(0)):
        assert len(set(parts)) > 1
        assert len(set(zip(groups, parts, strict=True))) == len(set(groups))


def test_take_comes_as_near_as_whole_groups_allow():
    rows = Rows(np.arange(100) // 50, np.arange(100) // 10)
    assert [rows.take(count, rng(0)).sum() for count in (34, 36)] == [30, 40]


def test_the_order_opens_with_a_class_that_is_nowhere_the_rarest_of_its_group():
    # "hidden" stands only beside the rarer "rare", in two of that class's six groups.
    groups = [["rare", *["hidden"] * 5]] * 2 + [["rare"]] * 4 + [["common"]] * 40
    rows = Rows(np.concatenate(groups), np.repeat(np.arange(46), list(map(len, groups))))
    for seed in range(30):
        assert set(rows.labels[rows.shuffled(rng(seed)) < 3]) == {"rare", "hidden", "common"}


def test_divisions_do_not_depend_on_spelling():
    labels, groups = rng(0).permutation(np.arange(60) % 3), rng(1).integers(30, size=60)
    plain, respelt = Rows(labels, groups), Rows(np.array(list("zam"))[labels], -groups)
    assert np.array_equal(plain.shuffled(rng(0)), respelt.shuffled(rng(0)))
    assert np.array_equal(plain.deal(3, rng(0)), respelt.deal(3, rng(0)))


def test_indexing_keeps_labels_groups_and_folds_aligned():
    part = Rows(np.array([0, 1, 2]), folds=np.array([7, 8, 9]))[np.array([2, 0])]
    assert (part.labels.tolist(), part.groups, part.folds.tolist()) == ([2, 0], None, [9, 7])
