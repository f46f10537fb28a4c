"""A suite's metrics as they score one data set: told of its positive class."""

from dataclasses import replace
from typing import Any

from mvbench.data.dataset import Dataset
from mvbench.evaluation.scoring import Scorer
from mvbench.suite.binding import BoundSuite
from mvbench.suite.entries import BoundDataset


def positive_class(suite: BoundSuite, entry: BoundDataset, dataset: Dataset) -> Any:
    """The label that the entry's `positive` names, or None if it has no such key."""
    with suite.source.blame(*entry.where, "positive"):
        return None if entry.positive is None else suite.task.positive(dataset, entry.positive)


def scorer_for(suite: BoundSuite, entry: BoundDataset, dataset: Dataset) -> Scorer:
    """Each metric that leaves its parameter `positive` unset gets the data set's."""
    positive, metrics = positive_class(suite, entry, dataset), []
    for metric in suite.metrics:
        if positive is not None and metric.all_params.get("positive", "") is None:
            metric = replace(metric, params={**metric.params, "positive": positive})
        metrics.append(metric)
    return Scorer(suite.task, tuple(metrics))
