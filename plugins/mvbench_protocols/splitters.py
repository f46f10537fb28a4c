"""Splitters. Each keeps groups together and puts every class in every training part."""

import hashlib
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np

from mvbench import ParameterError, Rows, Split, Unsuitable, suggest
from mvbench.learning import number_by_appearance
from mvbench.parameters import TEXT, Count, check_parameters, integer, list_of, number, one_of
from mvbench_protocols.sizes import SIZES, as_list, resolve

_FOLD = TEXT | integer()
_MANY_CLASSES = 6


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
    rows: Rows,
    seed: int,
    /,
    *,
    train_on: Annotated[str, one_of("rest", "one")] = "rest",
    test: Annotated[Any, list_of(_FOLD) | _FOLD | one_of(None)] = None,
    repeats: Count = 1,
) -> Iterator[Split]:
    """The data set's own folds: a split for each, in their sorted order, or one fixed test cohort.

    Parameters
    ----------
    train_on : `rest` tests on each fold in turn; `one` trains on it, and tests on the others.
    test : the folds of a test cohort. There is then one split, in which all other folds train.
        Default: the fold named `test`, if another is named `train`.
    repeats : how many times to give each split. Repeats differ only in their seed.
    """
    check_parameters(given_splits, {"train_on": train_on, "test": test, "repeats": repeats})
    if test is not None and train_on == "one":
        raise ParameterError("train_on", "with 'test', all other folds train. Remove 'train_on'.")
    if rows.folds is None or len(folds := np.unique(rows.folds)) < 2:
        raise Unsuitable("the data set has no folds of its own. Split it by 'random' or 'kfold'.")
    share = _share(1 if train_on == "one" else len(folds) - 1, len(folds))
    masks, train_inside = [rows.folds == fold for fold in folds], train_on == "one"
    if (cohort := rows.test_cohort if test is None else _cohort(rows.folds, test)) is not None:
        masks, train_inside = [cohort], False
        share = str(min(0.99, max(0.01, round(float(1 - cohort.mean()), 2))))
    units = rows.units
    for inside in masks:
        if (divided := np.isin(units, units[~inside]) & inside).any() and rows.groups is not None:
            raise Unsuitable(
                f"group '{rows.groups[divided][0]}' has rows in fold '{rows.folds[divided][0]}' "
                "and in another. Give all rows of a group the same fold."
            )
    splits = [_checked_split(rows, inside == train_inside, share) for inside in masks]
    for _ in range(repeats):
        yield from splits


def subsamples(
    rows: Rows,
    seed: int,
    /,
    *,
    share: Annotated[float, number(above=0, below=1)] = 0.8,
    repeats: Count = 20,
) -> Iterator[Split]:
    """Random subsamples without replacement, each of which is clustered and scored.

    Parameters
    ----------
    share : of the rows or, where they have groups, of the groups. It is rounded down.
    repeats : how many subsamples to draw.
    """
    check_parameters(subsamples, {"share": share, "repeats": repeats})
    units = rows.units
    total = int(units.max()) + 1
    if (count := min(int(share * total + 1e-9), total - 1)) < 2:
        kind = "rows" if rows.groups is None else "groups"
        raise Unsuitable(f"a share of {share:g} takes {count} of {total} {kind}. Take at least 2.")
    for repeat in range(repeats):
        drawn = _generator(seed, f"subsample {share}", repeat).permutation(total)[:count]
        chosen = np.flatnonzero(np.isin(units, drawn))
        yield Split(chosen, chosen, str(float(share)))


def _cohort(folds: np.ndarray, test: Any) -> np.ndarray:
    """A mask of the rows in these folds."""
    names, wanted = folds.astype(str), [str(fold) for fold in as_list(test)]
    for fold in wanted:
        if fold not in names:
            known = np.unique(names).tolist()
            raise Unsuitable(f"the data set has no fold '{fold}'. {suggest(fold, known)}")
    if (cohort := np.isin(names, wanted)).all():
        raise Unsuitable("'test' names every fold, which leaves none to train on.")
    return cohort


def _share(training_folds: int, folds: int) -> str:
    places = max(2, len(str(folds - 1)))  # Enough that the share never rounds to 0 or 1.
    return str(round(training_folds / folds, places))


def _generator(seed: int, size: str, repeat: int) -> np.random.Generator:
    """A stream for one draw alone, so that other sizes and repeats cannot disturb it."""
    digest = hashlib.sha256(f"{seed}/{size}/{repeat}".encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def _check_classes_can_be_split(rows: Rows) -> None:
    if not rows.has_classes:
        return
    classes, codes = number_by_appearance(rows.labels)
    units = rows.units
    hint = " To predict the number itself, set 'task' to regression."
    may_be_amounts = classes.dtype.kind in "iuf" and len(classes) >= _MANY_CLASSES
    for code, label in enumerate(classes):
        own = units[codes == code]
        if (own == own[0]).all():
            extent = "has only 1 row" if len(own) == 1 else f"has its {len(own)} rows in 1 group"
            raise Unsuitable(
                f"class '{label}' {extent}, so it cannot be both trained on and tested. "
                "Remove the class, or merge it with another." + (hint if may_be_amounts else "")
            )


def _checked_split(rows: Rows, in_training: np.ndarray, size: str) -> Split:
    train, test = np.flatnonzero(in_training), np.flatnonzero(~in_training)
    if not test.size:
        groups = "" if rows.groups is None else f" in {rows.units.max() + 1} groups"
        raise Unsuitable(
            f"the training size {size} leaves none of the {len(rows)} rows{groups} to test. "
            "Train on fewer."
        )
    if rows.has_classes and (absent := np.setdiff1d(rows.labels, rows.labels[train])).size:
        raise Unsuitable(
            f"the training size {size} takes {len(train)} of {len(rows)} rows, and none of class "
            f"'{absent[0]}'. Train on more."
        )
    return Split(train, test, size)
