"""Which splits are scored together, because their test rows cannot be scored alone."""

from collections.abc import Mapping, Sequence

import numpy as np

from mvbench.records import Predictions
from mvbench.tasks.base import Task


def pools_of(task: Task, tested: Mapping[int, Predictions]) -> list[list[int]]:
    """The splits of each pool, given one cell's rows for each. Empty if each can be scored alone.

    A pool is a run of splits that test no row twice, as one repeat of k-fold does. If such a run
    still cannot be scored, as when it lacks a class, all splits form one pool.
    """
    if not tested:
        return []
    targets = {split: task.targets(rows) for split, rows in tested.items()}
    every = np.unique(np.concatenate([*targets.values()]))
    if all(task.can_score(own, every) for own in targets.values()):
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
    pooled = (np.concatenate([targets[split] for split in pool]) for pool in pools)
    complete = all(task.can_score(own, every) for own in pooled)
    return pools if complete else [sorted(tested)]


def joined(task: Task, parts: Sequence[Predictions]) -> Predictions:
    """The rows of several splits as one, with the arrays that all have. Embeddings do not join."""
    parts = task.aligned(parts)
    shared = [name for name in parts[0].arrays if all(name in part.arrays for part in parts)]
    shared = [name for name in shared if name != "embedding"]
    return Predictions(
        rows=np.concatenate([part.rows for part in parts]),
        ids=np.concatenate([part.ids for part in parts]),
        groups=np.concatenate([part.groups for part in parts]),
        arrays={name: np.concatenate([part.arrays[name] for part in parts]) for name in shared},
        classes=parts[0].classes,
    )
