"""Making a suite's data set ready: loading it, drawing its sample and splitting it."""

import collections
import contextlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mvbench.data.dataset import Dataset
from mvbench.data.duplicates import distinct_rows
from mvbench.data.rows import Rows, Split
from mvbench.errors import InputError
from mvbench.evaluation.faults import running
from mvbench.evaluation.partition import Partition, fitted_and_scored, partition, withholding_test
from mvbench.io.paths import relative_to
from mvbench.learning.estimators import derive_seed
from mvbench.parameters import signature_of
from mvbench.planning.keys import dataset_key
from mvbench.planning.matching import lacks_ids, stored_rows
from mvbench.records import ALL_ROWS
from mvbench.suite.binding import MAX_CELLS, BoundSuite
from mvbench.suite.entries import BoundDataset


@dataclass(frozen=True)
class NumberedSplit:
    """A split's name in outputs, and its rows, which are None if the data could not be split."""

    train_size: str
    number: int
    rows: Partition | None = None


class Loaded(NamedTuple):
    """A data set, the key of its content, and where its rows stand in the whole."""

    dataset: Dataset
    key: str
    kept: np.ndarray


def load(suite: BoundSuite, entry: BoundDataset) -> Loaded:
    """The data set, cut to its `distinct` rows and its `sample`, or to a reference's rows."""
    seed, reference = suite.written.seed, suite.reference
    params = dict(entry.params)
    random_state = signature_of(entry.spec.make).parameters.get("random_state")
    if random_state and params.get("random_state", random_state.default) is None:
        params["random_state"] = derive_seed(seed, "data")
    with running(entry), relative_to(suite.source.folder), contextlib.redirect_stdout(sys.stderr):
        dataset = entry.spec.load(suite.task.name, params)
        if not isinstance(dataset, Dataset):
            raise TypeError(f"expected a Dataset, not {type(dataset).__name__}")
        suite.task.check_targets(dataset)
        key = None
        if not dataset.checksums:  # Statistics tell variants of one data set by their checksums.
            if reference and lacks_ids(reference, entry.name, dataset):
                dataset = replace(dataset, ids=None)
            key = dataset_key(dataset)
            dataset = replace(dataset, checksums={"content": key})
        kept = np.arange(len(dataset))
        if reference and (stored := stored_rows(reference, entry.name, dataset)):
            dataset = dataset.subset(stored.kept) if len(stored.kept) < len(dataset) else dataset
            return Loaded(dataset, dataset_key(dataset), stored.kept)
        if entry.distinct:
            (dataset, kept), key = _without_duplicates(dataset), None
        if entry.sample is None or entry.sample >= len(dataset):
            return Loaded(dataset, key or dataset_key(dataset), kept)
        rng = np.random.default_rng(derive_seed(seed, "sample"))
        drawn = np.flatnonzero(suite.task.rows(dataset).take(entry.sample, rng))
        sample = dataset.subset(drawn)
    kind = "stratified" if suite.task.supervised else "random"
    note = f"A {kind} sample of {len(sample):,} of its {len(dataset):,} rows."
    if (edges := dataset.views.edges) is not None and sample.views.edges is not None:
        note += f" It keeps {len(sample.views.edges):,} of the {len(edges):,} edges."
    return Loaded(replace(sample, notes=(*sample.notes, note)), dataset_key(sample), kept[drawn])


def _without_duplicates(dataset: Dataset) -> tuple[Dataset, np.ndarray]:
    if dataset.views.edges is not None:
        raise InputError(
            "its rows are linked by edges, which dropping duplicates would cut. Remove 'distinct'."
        )
    kept = dataset.subset(rows := distinct_rows(dataset.views))
    if len(kept) == len(dataset):
        return dataset, rows
    note = f"Duplicates are left out: {len(dataset) - len(kept):,} of its {len(dataset):,} rows."
    return replace(kept, notes=(*kept.notes, note)), rows


def split_rows(suite: BoundSuite, name: str, dataset: Dataset) -> list[NumberedSplit]:
    """The data set's splits, with each held-out row's role."""
    if suite.reference and (stored := suite.reference.rows.get(name)):
        return [
            NumberedSplit(*split, Partition(train, validation, test, unlabeled, seed))
            for split, (seed, (train, validation, test, unlabeled)) in stored.splits.items()
        ]
    with running(suite.splitter):
        return [
            NumberedSplit(size, number, _partition(suite, dataset, each, size, number))
            for size, number, each in _numbered(suite, suite.task.rows(dataset))
        ]


def _partition(
    suite: BoundSuite, dataset: Dataset, split: Split, size: str, number: int
) -> Partition:
    seed = derive_seed(suite.written.seed, size, number)
    if not suite.task.supervised:
        return fitted_and_scored(dataset, split, seed)
    return partition(
        dataset,
        split,
        seed,
        validate=suite.tuning.method == "half-test",
        unlabeled=suite.unlabeled,
        max_unlabeled=suite.written.protocol.max_unlabeled,
    )


def splits_to_run(suite: BoundSuite, name: str, dataset: Dataset) -> list[NumberedSplit]:
    """The splits as learners meet them.

    With conditions, none trains on a test row: it could make up for the altered row from memory.
    """
    splits = split_rows(suite, name, dataset)
    if not suite.conditions:
        return splits
    return [replace(s, rows=withholding_test(dataset, s.rows)) for s in splits if s.rows]


def split_names(suite: BoundSuite) -> list[NumberedSplit]:
    """The splits that a data set would have had, so that its cells can be listed as skipped."""
    rows = Rows(np.arange(1000) % 2)
    try:
        return [NumberedSplit(size, number) for size, number, _ in _numbered(suite, rows)]
    except Exception:  # The splitter needs more of the data than a row count.
        return [NumberedSplit("", 0)]


def _numbered(suite: BoundSuite, rows: Rows) -> Iterator[tuple[str, int, Split]]:
    counts: collections.Counter[str] = collections.Counter()
    unnamed = ""
    most = MAX_CELLS // (len(suite.datasets) * len(suite.learners) or 1)
    for each in suite.splitter.spec.make(rows, suite.written.seed, **suite.splitter.params):
        if each.train_size is None:
            unnamed = unnamed or f"{np.arange(len(rows))[each.train].size / len(rows):.2g}"
        size = unnamed if each.train_size is None else str(each.train_size)
        yield size, counts[size], each
        counts[size] += 1
        if counts.total() > most:
            raise InputError(f"the suite has more than {MAX_CELLS:,} cells, which is the limit.")
    if not counts:
        raise InputError("the splitter gave no splits.")
    if not suite.task.supervised:
        yield ALL_ROWS, counts[ALL_ROWS], Split(np.arange(len(rows)), np.arange(len(rows)))
