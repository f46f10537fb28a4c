"""A reference: stored results that a run is compared with, and that it does not compute again."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self, cast

import numpy as np

from mvbench.records import Cell, Outcome, Predictions, Study
from mvbench.store.database import Store
from mvbench.tasks import task_named

SplitName = tuple[str, int]
"""A training size, and the split's number."""
Reader = Callable[[Cell, Predictions], Predictions]
"""From an `ok` cell, and its test rows with all the data set's classes, to its predictions."""


@dataclass(frozen=True, eq=False)
class StoredRows:
    """A data set's rows in a reference.

    `kept` are positions in the data set as it is loaded, and `labels` is a digest of theirs. Each
    split has its seed, and its training, validation, test and unlabelled rows among the kept.
    """

    kept: np.ndarray
    labels: str
    splits: dict[SplitName, tuple[int, list[np.ndarray]]]


@dataclass(frozen=True, eq=False)
class Reference:
    """The results in the folder of a run.

    Such a folder has no `rows`: its splits are made again, and `check` holds them to its cells.
    """

    folder: Path
    study: Study
    cells: Mapping[Cell, Outcome]
    rows: Mapping[str, StoredRows] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Without its oracles, which no one may be compared with."""
        with Store(folder) as store:
            study, cells = store.checked_study(), dict(store.cells())
        oracles = {each.name for each in study.ablations if each.oracle}
        honest = {cell: outcome for cell, outcome in cells.items() if cell.learner not in oracles}
        return cls(folder, _without_oracles(study), honest)

    @property
    def learners(self) -> list[str]:
        return [each.name for each in (*self.study.learners, *self.study.ablations)]

    def check(self, dataset: str, tested: Mapping[SplitName, Predictions]) -> str:
        """How these test rows and their labels differ from the stored ones, or nothing."""
        own = [(cell, each) for cell, each in self.cells.items() if cell.dataset == dataset]
        firsts = {(c.train_size, c.split): c for c, each in own if each.status == "ok"}
        task = task_named(self.study.task)
        with Store(self.folder) as store:
            for name, cell in firsts.items():
                ours, theirs = store.predictions(cell.key), tested.get(name)
                if theirs is None or not np.array_equal(ours.rows, theirs.rows):
                    return f"split {cell.split} tests other rows"
                if not np.array_equal(task.targets(ours), task.targets(theirs)):
                    return "its labels differ"
        return ""

    @contextlib.contextmanager
    def opened(self) -> Iterator[Reader]:
        with Store(self.folder) as store:
            yield lambda cell, _: cast(Predictions, store.result(cell.key)[1])


def _without_oracles(study: Study) -> Study:
    """Beside oracles, the learners themselves were tuned in the task's default way."""
    protocol = study.suite.get("protocol")
    if not protocol or protocol["tune"]["use"] != "oracle":
        return study
    tune = {"use": task_named(study.task).tunings[0], "params": {}}
    return replace(
        study,
        suite=study.suite | {"protocol": protocol | {"tune": tune}},
        ablations=tuple(each for each in study.ablations if not each.oracle),
    )
