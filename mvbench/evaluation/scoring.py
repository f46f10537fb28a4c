"""Metrics of a model's outputs, and of stored predictions."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mvbench.evaluation.faults import Fault, recorded_warnings, running
from mvbench.evaluation.recipe import Bound
from mvbench.records import Outcome, Predictions
from mvbench.specs import MetricSpec
from mvbench.tasks.base import Outputs, Task


def with_positive(metric: Bound[MetricSpec], positive: Any) -> Bound[MetricSpec]:
    """A metric that leaves its parameter `positive` unset gets the data set's."""
    if positive is None or metric.all_params.get("positive", "") is not None:
        return metric
    return replace(metric, params={**metric.params, "positive": positive})


def score(metric: Bound[MetricSpec], outputs: Outputs, targets: np.ndarray) -> float | None:
    """The metric's value, or None where it is undefined."""
    if outputs.lacks(metric.spec):
        return None
    value = _call(metric, metric.spec.make, outputs, targets)
    return None if value is None or not math.isfinite(value) else float(value)


def _call(
    metric: Bound[MetricSpec], function: Callable[..., Any], outputs: Outputs, targets: np.ndarray
) -> Any:
    arguments = [each.copy() for each in outputs.for_metric(metric.spec, targets)]
    with running(metric):
        return function(*arguments, **metric.params)


@dataclass(frozen=True)
class Scores:
    """Each metric's score, the rows with their row values, and why any metric raised."""

    values: dict[str, float | None]
    rows: Predictions
    failures: dict[str, str]


@dataclass(frozen=True)
class Scorer:
    """A task's metrics, as they apply to one data set."""

    task: Task
    metrics: tuple[Bound[MetricSpec], ...]

    def scored(
        self, outcome: Outcome, predictions: Predictions, *, lenient: bool = False
    ) -> tuple[Outcome, Predictions]:
        """The same result, with the scores, row values and warnings of these metrics alone.

        If `lenient`, a metric that raises has no value, and gives a warning.
        """
        with recorded_warnings() as told:
            scores = self.scores(predictions, lenient=lenient)
            under = {at: self.scores(rows) for at, rows in predictions.altered.items()}
            for each in (scores, *under.values()):
                for name, reason in each.failures.items():
                    warnings.warn(f"{name} failed: {reason}", stacklevel=1)
            for metric in self.metrics:
                if scores.values[metric.name] is None:
                    lacking = self.task.stored_outputs(predictions).lacks(metric.spec)
                    cause = f"the learner gives no {lacking}" if lacking else "on these test rows"
                    warnings.warn(f"{metric.name} is undefined: {cause}", stacklevel=1)
        others = [text for text in outcome.warnings if text not in outcome.metric_warnings]
        own = tuple(text for text in told if text not in others)
        outcome = replace(
            outcome,
            scores=scores.values,
            altered=tuple(
                replace(each, scores=under[each.at].values) if each.at in under else each
                for each in outcome.altered
            ),
            warnings=(*others, *own),
            metric_warnings=own,
        )
        return outcome, replace(scores.rows, altered={at: each.rows for at, each in under.items()})

    def scores(self, rows: Predictions, *, lenient: bool = True) -> Scores:
        """Of these rows alone, and not under their conditions."""
        outputs, targets = self.task.stored_outputs(rows), self.task.targets(rows)
        values, row_values, failures = {}, {}, {}
        for metric in self.metrics:
            try:
                values[metric.name] = score(metric, outputs, targets)
                if values[metric.name] is None or metric.spec.row_values is None:
                    continue
                if (found := _call(metric, metric.spec.row_values, outputs, targets)) is not None:
                    row_values[metric.name] = np.asarray(found, dtype=float).reshape(len(targets))
            except Exception as error:
                if not lenient:
                    raise
                values[metric.name], failures[metric.name] = None, Fault.of(error).reason
        return Scores(values, replace(rows, row_values=row_values), failures)
