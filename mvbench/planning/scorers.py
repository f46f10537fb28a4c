"""A suite's metrics as they score one data set."""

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
    """The suite's metrics on this data set. Without labels, those that need none."""
    if dataset.labels is None and (criterion := suite.tuning.criterion):
        unlabelled = [metric for metric in suite.metrics if metric.spec.needs_silhouettes]
        return Scorer(suite.task, tuple(unlabelled or [criterion]))
    positive = positive_class(suite, entry, dataset)
    for metric in suite.metrics:
        # To a metric, a misspelt class looks like one that a split's test rows lack.
        if (own := metric.params.get("positive")) is not None:
            with suite.source.blame(*metric.where, "params", "positive"):
                suite.task.positive(dataset, own)
    return Scorer(suite.task, tuple(with_positive(metric, positive) for metric in suite.metrics))
