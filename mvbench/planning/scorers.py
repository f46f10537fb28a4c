"""A suite's metrics as they score one data set: told of its positive class."""

from typing import Any

from mvbench.data.dataset import Dataset
from mvbench.evaluation.scoring import Scorer, with_positive
from mvbench.suite.binding import BoundSuite
from mvbench.suite.entries import BoundDataset


def positive_class(suite: BoundSuite, entry: BoundDataset, dataset: Dataset) -> Any:
    """The label that the entry's `positive` names, or else the task's default, if it has one."""
    with suite.source.blame(*entry.where, "positive"):
        return suite.task.positive(dataset, entry.positive)


def scorer_for(suite: BoundSuite, entry: BoundDataset, dataset: Dataset) -> Scorer:
    """The suite's metrics on this data set."""
    positive = positive_class(suite, entry, dataset)
    return Scorer(suite.task, tuple(with_positive(metric, positive) for metric in suite.metrics))
