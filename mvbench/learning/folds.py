"""Dividing training rows: for tuning, calibration, early stopping and stacking.

Every division keeps groups whole, and leaves each class among the rows that fit.
"""

import numpy as np

from mvbench.data.labels import number_by_appearance
from mvbench.data.rows import Rows
from mvbench.errors import Unsuitable
from mvbench.learning.estimators import derive_seed

EARLY_STOPPING_SHARE = 0.2

Fold = tuple[np.ndarray, np.ndarray]
"""Masks of the rows that fit, and of those that are held out."""


def holdout(rows: Rows, share: float, seed: int) -> list[Fold]:
    """One fold that holds out a stratified `share`, or none if every class needs all its rows."""
    places = rows.shuffled(np.random.default_rng(seed))
    sizes = np.cumsum(np.bincount(places))[:-1]
    if not sizes.size:
        return []
    held = places > np.argmin(np.abs(sizes - (1 - share) * len(rows)))
    return _folds_of(rows, [held])


def early_stopping_fold(rows: Rows, seed: int) -> Fold:
    """The rows that fit, and those that a learner validates on."""
    folds = holdout(rows, EARLY_STOPPING_SHARE, derive_seed(seed, "early stopping"))
    if not folds:
        raise Unsuitable(
            f"the learner needs validation rows, and none of {len(rows)} training rows can be "
            "spared."
        )
    return folds[0]


def cross_validation(rows: Rows, folds: int, seed: int, *, all_classes: bool = False) -> list[Fold]:
    """Stratified random folds.

    A class with fewer rows than folds stays in every fold's training part. With `all_classes`, or
    if that leaves nothing to hold out, it is held out too, wherever some of it remains to fit on.
    """
    fold_of = rows.deal(folds, np.random.default_rng(derive_seed(seed, "folds")))
    parts = [fold_of == number for number in range(folds)]
    if all_classes:
        return _folds_of(rows, parts)
    units, codes = rows.units, number_by_appearance(rows.labels)[1]
    rare = np.isin(units, units[np.bincount(codes)[codes] < folds])
    return _folds_of(rows, [part & ~rare for part in parts]) or _folds_of(rows, parts)


def stacking_folds(rows: Rows, folds: int) -> np.ndarray:
    """Each row's stratified fold, dealt in the rows' order. Rows that cannot be spared have -1."""
    units, codes = rows.units, number_by_appearance(rows.labels)[1]
    rarest_first = np.argsort(np.bincount(codes)[codes], kind="stable")
    strata = codes[rarest_first][np.unique(units[rarest_first], return_index=True)[1]]
    fold_of = (np.argsort(np.argsort(strata, kind="stable")) % folds)[units]
    held = np.zeros(len(rows), dtype=bool)
    for number in np.unique(fold_of):
        held |= _sparing_classes(rows, fold_of == number)
    return np.where(held, fold_of, -1)


def _folds_of(rows: Rows, parts: list[np.ndarray]) -> list[Fold]:
    spared = (_sparing_classes(rows, part) for part in parts)
    return [(~held, held) for held in spared if held.any()]


def _sparing_classes(rows: Rows, held: np.ndarray) -> np.ndarray:
    """`held` without the groups of any class that it would take whole."""
    units, emptied = rows.units, ~np.isin(rows.labels, rows.labels[~held])
    return held & ~np.isin(units, units[emptied])
