"""Giving each held-out row of a split its role, and folding the training rows for tuning."""

from dataclasses import dataclass

import numpy as np

from mvbench.data.dataset import Dataset
from mvbench.data.labels import number_by_appearance
from mvbench.data.rows import Rows, Split
from mvbench.errors import InputError, Unsuitable
from mvbench.evaluation.recipe import Tuning
from mvbench.learning.estimators import derive_seed


@dataclass(frozen=True, eq=False)
class Partition:
    """The rows of one split by role, and the seed of all that is random within it.

    `unlabeled` positions from the data set's length on are in `Dataset.unlabeled`.
    """

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    unlabeled: np.ndarray
    seed: int


def partition(
    dataset: Dataset,
    split: Split,
    seed: int,
    *,
    validate: bool,
    unlabeled: float | str,
    max_unlabeled: int | None,
) -> Partition:
    """Divide the held-out rows. Their labels play no part in it."""
    train, test = _positions(split.train, len(dataset)), _positions(split.test, len(dataset))
    if shared := np.intersect1d(train, test).size:
        raise InputError(f"the splitter put {shared} rows in both training and test.")
    held_out = len(test)
    blind = Rows(np.zeros(len(dataset)), dataset.groups)
    rng = np.random.default_rng(derive_seed(seed, "partition"))

    def set_aside(share: float) -> np.ndarray:
        nonlocal test
        taken = blind[test].take(int(share * len(test)), rng)
        aside, test = test[taken], test[~taken]
        if not len(test):
            raise Unsuitable(f"of {held_out} held-out rows, the protocol leaves none to score.")
        return aside

    nothing = test[:0]
    spare = nothing if isinstance(unlabeled, str) else set_aside(unlabeled)
    validation = set_aside(0.5) if validate else nothing
    pool = {"validation": validation, "test": test}.get(str(unlabeled), spare)
    if dataset.unlabeled is not None and unlabeled != "none":
        unseen = np.setdiff1d(np.concatenate([validation, test]), pool)
        further = np.flatnonzero(dataset.unlabeled_apart_from(unseen))
        pool = np.concatenate([pool, len(dataset) + further])
    if max_unlabeled is not None and len(pool) > max_unlabeled:
        pool = np.sort(rng.choice(pool, max_unlabeled, replace=False))
    return Partition(train, validation, test, pool, seed)


Folds = list[tuple[np.ndarray, np.ndarray]]


def tuning_folds(rows: Rows, tuning: Tuning, seed: int) -> Folds:
    """Masks of the training rows that fit and those that choose."""
    if tuning.method == "holdout":
        return holdout(rows, tuning.share, derive_seed(seed, "holdout"))
    return cross_validation(rows, tuning.folds, seed)


def holdout(rows: Rows, share: float, seed: int) -> Folds:
    """One fold that holds out a stratified `share`, or none if every class needs all its rows."""
    places = rows.shuffled(np.random.default_rng(seed))
    sizes = np.cumsum(np.bincount(places))[:-1]
    if not sizes.size:
        return []
    chooses = places > np.argmin(np.abs(sizes - (1 - share) * len(rows)))
    chooses = _sparing_classes(rows, chooses)
    return [(~chooses, chooses)] if chooses.any() else []


def cross_validation(rows: Rows, folds: int, seed: int) -> Folds:
    """Masks of the rows that fit and the rows that choose, for each cross-validation fold.

    A class with fewer rows than folds cannot spare any, and stays in every fold's training part.
    If that leaves nothing to choose on, each class lends all but the last of its rows.
    """
    fold = rows.deal(folds, np.random.default_rng(derive_seed(seed, "folds")))
    units, codes = rows.units, number_by_appearance(rows.labels)[1]
    counts = np.bincount(codes)
    for kept in (counts[codes] < folds, np.zeros(len(rows), dtype=bool)):
        masks = []
        for number in range(folds):
            chooses = _sparing_classes(rows, (fold == number) & ~np.isin(units, units[kept]))
            if chooses.any():
                masks.append((~chooses, chooses))
        if masks:
            break
    return masks


def _sparing_classes(rows: Rows, chooses: np.ndarray) -> np.ndarray:
    """`chooses` without the groups of any class that it would take whole."""
    units, emptied = rows.units, ~np.isin(rows.labels, rows.labels[~chooses])
    return chooses & ~np.isin(units, units[emptied])


def _positions(rows: np.ndarray, n_rows: int) -> np.ndarray:
    if not np.size(rows) or not (positions := np.arange(n_rows)[np.asarray(rows)]).size:
        raise InputError("the splitter left the training or the test rows empty.")
    return np.sort(positions)
