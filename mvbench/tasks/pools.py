"""Which splits are scored together, because their test rows lack a class when taken alone."""

from collections.abc import Mapping, Sequence

import numpy as np

from mvbench.records import Predictions
from mvbench.tasks.base import Task


def pools_of(task: Task, tested: Mapping[int, Predictions]) -> list[list[int]]:
    """The splits of each pool, given one cell's rows for each. Empty if none lacks a class.

    A pool is a run of splits that test no row twice, as one repeat of k-fold does. If such a run
    still lacks a class, all splits form one pool.
    """
    found = {split: task.classes(task.targets(rows)) for split, rows in tested.items()}
    classes = {split: set(() if each is None else each.tolist()) for split, each in found.items()}
    every = set().union(*classes.values())
    if all(own == every for own in classes.values()):
        return []
    pools: list[list[int]] = []
    seen: set[int] = set()
    for split in sorted(tested):
        rows = tested[split].rows.tolist()
        if not pools or not seen.isdisjoint(rows):
            pools.append([])
            seen.clear()
        pools[-1].append(split)
        seen.update(rows)
    complete = all(set().union(*(classes[split] for split in pool)) == every for pool in pools)
    return pools if complete else [sorted(tested)]


def joined(task: Task, parts: Sequence[Predictions]) -> Predictions:
    """The rows of several splits as one, with the arrays that all of them have."""
    parts = task.aligned(parts)
    shared = [name for name in parts[0].arrays if all(name in part.arrays for part in parts)]
    return Predictions(
        rows=np.concatenate([part.rows for part in parts]),
        ids=np.concatenate([part.ids for part in parts]),
        groups=np.concatenate([part.groups for part in parts]),
        arrays={name: np.concatenate([part.arrays[name] for part in parts]) for name in shared},
        classes=parts[0].classes,
    )
