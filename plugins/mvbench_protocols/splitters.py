"""Splitters. Each keeps groups together and puts every class in every training part."""

import hashlib
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np

from mvbench import ParameterError, Rows, Split, Unsuitable
from mvbench.learning import number_by_appearance
from mvbench.parameters import Count, check_parameters, integer, one_of
from mvbench_protocols.sizes import SIZES, as_list, resolve


def random_splits(
    rows: Rows, seed: int, /, *, train: Annotated[Any, SIZES] = 0.5, repeats: Count = 10
) -> Iterator[Split]:
    """Repeated stratified random splits, at one training size or several.

    Parameters
    ----------
    train : a share of the rows, a count of rows, `{per_class: 5}`,
        `{per_class: {course: 3, other: 9}}`, `{groups: 100}`, or a list of these for a learning
        curve. Where rows have groups, a share or a count is met as nearly as whole groups allow,
        and `per_class` is a minimum. Where they have none, each row is a group.
    repeats : how many splits to draw at each size.
    """
    check_parameters(random_splits, {"train": train, "repeats": repeats})
    sizes = [resolve(size, rows) for size in as_list(train)]
    for at, size in enumerate(sizes):
        if any(size.key == earlier.key for earlier in sizes[:at]):
            raise ParameterError("train", f"train lists the size {size.name} twice. Remove one.")
    _check_classes_can_be_split(rows)
    for size in sizes:
        for repeat in range(repeats):
            yield _checked_split(rows, size.draw(_generator(seed, size.key, repeat)), size.name)


def kfold_splits(
    rows: Rows, seed: int, /, *, folds: Annotated[int, integer(at_least=2)] = 5, repeats: Count = 1
) -> Iterator[Split]:
    """Stratified k-fold cross-validation: each row is held out once in each repeat.

    Parameters
    ----------
    folds : how many parts to divide the rows into.
    repeats : how many times to divide them anew.
    """
    check_parameters(kfold_splits, {"folds": folds, "repeats": repeats})
    _check_classes_can_be_split(rows)
    if folds > (units := rows.units.max() + 1):
        raise Unsuitable(
            f"{units} {'rows' if rows.groups is None else 'groups'} cannot fill {folds} folds. "
            f"Set folds to at most {units}."
        )
    share = _share(int(folds) - 1, int(folds))
    for repeat in range(repeats):
        fold_of = rows.deal(folds, _generator(seed, f"{folds} folds", repeat))
        for fold in range(folds):
            yield _checked_split(rows, fold_of != fold, share)


def given_splits(
    rows: Rows, seed: int, /, *, train_on: Annotated[str, one_of("rest", "one")] = "rest"
) -> Iterator[Split]:
    """The data set's own folds: a split for each, in their sorted order.

    Folds named `train` and `test` make one split, in which every fold but `test` trains.

    Parameters
    ----------
    train_on : `rest` tests on each fold in turn; `one` trains on it, and tests on the others.
    """
    check_parameters(given_splits, {"train_on": train_on})
    if rows.folds is None or len(folds := np.unique(rows.folds)) < 2:
        raise Unsuitable("the data set has no folds of its own. Split it by 'random' or 'kfold'.")
    share = _share(1 if train_on == "one" else len(folds) - 1, len(folds))
    units, train_inside = rows.units, train_on == "one"
    if (cohort := rows.test_cohort) is not None:
        folds, train_inside = rows.folds[cohort][:1], False
        share = str(min(0.99, max(0.01, round(float(1 - cohort.mean()), 2))))
    for fold in folds:
        inside = rows.folds == fold if cohort is None else cohort
        if (divided := np.isin(units, units[inside]) & ~inside).any() and rows.groups is not None:
            raise Unsuitable(
                f"group '{rows.groups[divided][0]}' has rows in fold '{fold}' and in another. "
                "Give all rows of a group the same fold."
            )
        yield _checked_split(rows, inside == train_inside, share)


def _share(training_folds: int, folds: int) -> str:
    places = max(2, len(str(folds - 1)))  # Enough that the share never rounds to 0 or 1.
    return str(round(training_folds / folds, places))


def _generator(seed: int, size: str, repeat: int) -> np.random.Generator:
    """A stream for one draw alone, so that other sizes and repeats cannot disturb it."""
    digest = hashlib.sha256(f"{seed}/{size}/{repeat}".encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def _check_classes_can_be_split(rows: Rows) -> None:
    classes, codes = number_by_appearance(rows.labels)
    units = rows.units
    for code, label in enumerate(classes):
        own = units[codes == code]
        if (own == own[0]).all():
            extent = "has only 1 row" if len(own) == 1 else f"has its {len(own)} rows in 1 group"
            raise Unsuitable(
                f"class '{label}' {extent}, so it cannot be both trained on and tested. "
                "Remove the class, or merge it with another."
            )


def _checked_split(rows: Rows, in_training: np.ndarray, size: str) -> Split:
    train, test = np.flatnonzero(in_training), np.flatnonzero(~in_training)
    if not test.size:
        groups = "" if rows.groups is None else f" in {rows.units.max() + 1} groups"
        raise Unsuitable(
            f"the training size {size} leaves none of the {len(rows)} rows{groups} to test. "
            "Train on fewer."
        )
    if (absent := np.setdiff1d(rows.labels, rows.labels[train])).size:
        raise Unsuitable(
            f"the training size {size} takes {len(train)} of {len(rows)} rows, and none of class "
            f"'{absent[0]}'. Train on more."
        )
    return Split(train, test, size)
