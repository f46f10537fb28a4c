"""What a splitter sees and makes: rows without their features, and splits of them."""

from dataclasses import dataclass

import numpy as np

from mvbench.data.dataset import Dataset
from mvbench.data.labels import number_by_appearance

_MOST_STRATA, _SMALLEST_STRATUM = 10, 10


@dataclass(frozen=True, eq=False)
class Split:
    """Positions of the training rows and of the held-out rows.

    `train_size` names the point on a learning curve that the split belongs to, such as "0.1".
    By default it is the share of rows in training, to two places, in the first such split.
    """

    train: np.ndarray
    test: np.ndarray
    train_size: str | None = None


@dataclass(frozen=True, eq=False)
class Rows:
    """The labels, groups and folds of a data set, and stratified ways to divide them.

    Every method keeps the rows of a group together, and none depends on how labels are spelt.
    Unless `has_classes`, the labels are mere strata, which a split may lack.
    """

    labels: np.ndarray
    groups: np.ndarray | None = None
    folds: np.ndarray | None = None
    has_classes: bool = True

    @classmethod
    def of(cls, dataset: Dataset) -> "Rows":
        labels = np.zeros(len(dataset), int) if dataset.labels is None else dataset.labels
        return cls(labels, dataset.groups, dataset.folds)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray) -> "Rows":
        groups, folds = (None if part is None else part[rows] for part in (self.groups, self.folds))
        return Rows(self.labels[rows], groups, folds, self.has_classes)

    def by_quantiles(self) -> "Rows":
        """These rows, whose labels are numbers, in strata of equal size. A group is in one."""
        units = self.units
        # Unlike a mean of the numbers, a mean of their ranks is the same in any units.
        _, codes, counts = np.unique(self.labels, return_inverse=True, return_counts=True)
        ranks = (np.cumsum(counts) - counts / 2)[codes]
        means = np.bincount(units, ranks) / np.bincount(units)
        count = np.clip(len(means) // _SMALLEST_STRATUM, 1, _MOST_STRATA)
        strata = np.argsort(np.argsort(means, kind="stable")) * count // len(means)
        return Rows(strata[units], self.groups, self.folds, has_classes=False)

    @property
    def units(self) -> np.ndarray:
        """For each row, the number of its group; without groups, each row is one."""
        return np.arange(len(self)) if self.groups is None else number_by_appearance(self.groups)[1]

    @property
    def test_cohort(self) -> np.ndarray | None:
        """A mask of the fold named `test`, if there is one, and another is named `train`."""
        if self.folds is None or self.folds.dtype.kind != "U":
            return None
        names = np.char.lower(np.char.strip(self.folds))
        test = np.isin(names, ["test", "testing"])
        return test if test.any() and np.isin(names, ["train", "training"]).any() else None

    def shuffled(self, rng: np.random.Generator) -> np.ndarray:
        """For each row, its group's place in a random order whose every prefix is stratified.

        The order opens with groups that hold every class, so that rare classes reach training.
        """
        units, strata, within = self._strata(rng)
        progress, ties = (within + 0.5) / np.bincount(strata)[strata], rng.random(len(strata))
        rarity = self._rarity()
        for rank in range(rarity.max() + 1):
            # A class that came along with a rarer one has its first group at 0 already.
            own = units[rarity == rank]
            progress[own[np.lexsort((ties[own], progress[own]))[0]]] = 0
        return np.argsort(np.lexsort((ties, progress)))[units]

    def take(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """A mask of `count` stratified random rows, or the nearest that whole groups allow."""
        places = self.shuffled(rng)
        totals = np.cumsum(np.bincount(places))
        return places <= np.argmin(np.abs(totals - count))

    def deal(self, folds: int, rng: np.random.Generator) -> np.ndarray:
        """For each row, one of `folds` stratified random folds of nearly equal size."""
        units, strata, within = self._strata(rng)
        return np.argsort(np.lexsort((within, strata)))[units] % folds

    def _rarity(self) -> np.ndarray:
        """For each row, the rank of its class by size, from 0 for the rarest."""
        codes = number_by_appearance(self.labels)[1]
        return np.argsort(np.argsort(np.bincount(codes), kind="stable"))[codes]

    def _strata(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's group; each group's stratum, and its random rank within that stratum.

        A group's stratum is the rarest class in it.
        """
        units, rarity = self.units, self._rarity()
        strata = np.full(units.max() + 1, rarity.max())
        np.minimum.at(strata, units, rarity)
        order = np.lexsort((rng.random(len(strata)), strata))
        sizes = np.bincount(strata)
        return units, strata, np.argsort(order) - (np.cumsum(sizes) - sizes)[strata]
