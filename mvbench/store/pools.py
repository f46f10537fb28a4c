"""Which splits are scored together, because their test rows lack a class when taken alone."""

from collections.abc import Mapping

import numpy as np

from mvbench.records import Predictions


def pools_of(tested: Mapping[int, Predictions]) -> list[list[int]]:
    """The splits of each pool, given one cell's rows for each. Empty if none lacks a class.

    A pool is a run of splits that test no row twice, as one repeat of k-fold does. If such a run
    still lacks a class, all splits form one pool.
    """
    classes = {
        split: set(each.classes[np.unique(each.labels)].tolist()) for split, each in tested.items()
    }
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
