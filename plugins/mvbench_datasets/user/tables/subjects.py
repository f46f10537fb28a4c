"""Subjects that have several rows, in a table or among the vectors of a file of arrays."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mvbench_datasets.user.categories import as_code
from mvbench_datasets.user.formats.source import Source
from mvbench_datasets.user.tables.roles import recodes, subject_columns

_REPEATED_SHARE = 0.05  # Fewer repeats than this are slips, and move no score much.


@dataclass(frozen=True)
class RepeatedSubjects:
    """The value to propose for `groups`, and a warning with the evidence."""

    key: str | int
    warning: str


def repeated_subjects(
    source: Source, among: Iterable[int], order: np.ndarray, classes: np.ndarray
) -> RepeatedSubjects | None:
    """The first subject ID column `among` these in which labelled rows share a subject.

    For each of the data set's rows, `order` has its row in the file, and `classes` its code or -1.
    """
    for column in subject_columns(source, among):
        codes = source.categories(column, order, as_code).codes[classes >= 0]
        rows, distinct = int((codes >= 0).sum()), len(np.unique(codes[codes >= 0]))
        repeats = distinct > 1 and rows - distinct >= _REPEATED_SHARE * len(codes)
        if repeats and not recodes(source.cells(column, order), classes):
            key, syntax = source.key(column), source.syntax
            return RepeatedSubjects(
                key,
                f"{source.title(column)} has {distinct:,} values in {rows:,} rows, so one "
                "subject's rows can stand in both training and test, and a learner can score by "
                f"recognising it. Add to {syntax.place}: {syntax.setting('groups', key)}. If "
                f"the rows are independent, add instead: {syntax.setting('ignore', [key])}.",
            )
    return None


def subject_cells(source: Source) -> dict[str, np.ndarray]:
    """The unused subject ID columns, by their titles."""
    return {source.title(at): source.text(at) for at in subject_columns(source, source.free())}
