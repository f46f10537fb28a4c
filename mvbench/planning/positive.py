"""A data set's positive class, and the metrics that are told of it."""

from dataclasses import replace
from typing import Any

import numpy as np

from mvbench.data.dataset import Dataset
from mvbench.errors import InputError, suggest
from mvbench.evaluation.recipe import Bound
from mvbench.specs import MetricSpec
from mvbench.suite.binding import BoundSuite
from mvbench.suite.entries import BoundDataset


def positive_class(suite: BoundSuite, entry: BoundDataset, dataset: Dataset) -> Any:
    """The label that the entry's `positive` names, or None if it has no such key."""
    if entry.positive is None:
        return None
    classes = np.unique(dataset.labels).tolist()
    for label in classes:
        if label == entry.positive or str(label) == str(entry.positive):
            return label
    hint = suggest(entry.positive, list(map(str, classes)))
    with suite.source.blame(*entry.where, "positive"):
        raise InputError(f"'{entry.name}' has no class '{entry.positive}'. {hint}")


def metrics_for(suite: BoundSuite, positive: Any) -> tuple[Bound[MetricSpec], ...]:
    """The suite's metrics. Each that leaves its parameter `positive` unset gets this class."""

    def told(metric: Bound[MetricSpec]) -> Bound[MetricSpec]:
        if positive is None or metric.all_params.get("positive", "") is not None:
            return metric
        return replace(metric, params={**metric.params, "positive": positive})

    return tuple(map(told, suite.metrics))
