"""Holding the user's copy of a data set to that of a reference."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mvbench.data.dataset import Dataset
from mvbench.errors import InputError
from mvbench.evaluation.predicting import on_rows
from mvbench.planning.keys import dataset_key, digest
from mvbench.records import DatasetRecord, Predictions, RowSums
from mvbench.store.differences import sums_difference
from mvbench.store.reference import Reference, SplitName, StoredRows
from mvbench.suite.entries import BoundDataset
from mvbench.tasks import Task


def record_in(reference: Reference, name: str) -> DatasetRecord:
    return next(record for record in reference.study.datasets if record.name == name)


def labels_digest(labels: np.ndarray | None) -> str:
    """Of each row's place among the sorted classes, however those are spelt or stored."""
    if labels is None:
        return ""
    return digest(np.unique(labels, return_inverse=True)[1].astype("<i8"))


def lacks_ids(reference: Reference, name: str, whole: Dataset) -> bool:
    """Whether the reference has this data without ids, as release 0.1 stored DataFrames."""
    if whole.ids is None:
        return False
    stored = record_in(reference, name).checksums.get("content")
    return stored == dataset_key(replace(whole, ids=None))


def stored_rows(reference: Reference, name: str, whole: Dataset) -> StoredRows | None:
    """The reference's rows of a data set, if it has them. Raises if the data is other."""
    ours, theirs = dict(whole.checksums), record_in(reference, name).checksums
    renamed = ours.keys() != theirs.keys() and sorted(ours.values()) == sorted(theirs.values())
    if ours != theirs and not renamed:
        raise _other_data(name, "its checksums differ")
    rows = reference.rows.get(name)
    if rows and (
        rows.kept.max() >= len(whole) or labels_digest(whole.labels_of(rows.kept)) != rows.labels
    ):
        raise _other_data(name, "its rows or labels differ")
    return rows


def check_match(
    reference: Reference, entry: BoundDataset, key: str, tested: Mapping[SplitName, Predictions]
) -> None:
    """Raise unless the content and the splits are the reference's.

    A named data set's checksums stand for its content, unless it is loaded in another way.
    """
    stored = next(each for each in reference.study.suite["datasets"] if each["name"] == entry.name)
    own_way = (entry.spec.name, entry.params) != (stored["use"], stored["params"])
    if (own_way or not entry.spec.files) and record_in(reference, entry.name).key not in ("", key):
        raise _other_data(entry.name, "as it is read now, its content differs")
    if problem := reference.check(entry.name, tested):
        raise _other_data(entry.name, problem)


def check_sums(record: DatasetRecord, sums: Mapping[str, RowSums]) -> None:
    """Raise unless the generators and conditions make the rows that the stored learners met."""
    if problem := sums_difference(record.sums, sums):
        raise InputError(
            f"on '{record.name}', {problem}, since the reference was made. Go back to that code, "
            "or make the reference again."
        )


def tested_rows(task: Task, dataset: Dataset, test: np.ndarray) -> Predictions:
    """Test rows, numbered by all the data set's classes, with nothing predicted yet."""
    return on_rows(task, dataset, test, task.classes(dataset.labels), {})


def _other_data(name: str, problem: str) -> InputError:
    return InputError(
        f"'{name}' is not the data that the reference was run on: {problem}. Use that data, or "
        "leave it out by naming the others with --dataset."
    )
