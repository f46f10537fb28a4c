"""Giving each held-out row of a split its role, and folding the training rows for tuning."""

from dataclasses import dataclass, replace

import numpy as np

from mvbench.data.dataset import Dataset
from mvbench.data.rows import Rows, Split
from mvbench.errors import InputError, Unsuitable
from mvbench.evaluation.recipe import Tuning
from mvbench.learning.estimators import derive_seed
from mvbench.learning.folds import Fold, cross_validation, holdout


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


def fitted_and_scored(dataset: Dataset, split: Split, seed: int) -> Partition:
    """The rows of a split, for a task that scores the very rows that it fits."""
    rows = _positions(split.train, len(dataset))
    if not np.array_equal(rows, _positions(split.test, len(dataset))):
        raise InputError(
            "this splitter holds rows out, and the task scores the rows that it fits. Use "
            "'split: subsample'."
        )
    return Partition(rows, rows[:0], rows, rows[:0], seed)


def withholding_test(dataset: Dataset, rows: Partition) -> Partition:
    """The same split, with no test row among the unlabelled ones, nor any of a test row's group."""
    allowed = np.append(np.full(len(dataset), True), dataset.unlabeled_apart_from(rows.test))
    allowed[rows.test] = False
    return replace(rows, unlabeled=rows.unlabeled[allowed[rows.unlabeled]])


def tuning_folds(rows: Rows, tuning: Tuning, seed: int) -> list[Fold]:
    """The folds of the training rows on which grid points are scored."""
    if tuning.method == "holdout":
        return holdout(rows, tuning.share, derive_seed(seed, "holdout"))
    return cross_validation(rows, tuning.folds, seed)


def _positions(rows: np.ndarray, n_rows: int) -> np.ndarray:
    if not np.size(rows) or not (positions := np.arange(n_rows)[np.asarray(rows)]).size:
        raise InputError("the splitter left the training or the test rows empty.")
    return np.sort(positions)
