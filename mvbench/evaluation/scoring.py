"""Metrics of a model's outputs, and of stored predictions."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from mvbench.evaluation.faults import Fault, recorded_warnings, running
from mvbench.evaluation.outputs import ModelOutputs
from mvbench.evaluation.recipe import Bound
from mvbench.records import Outcome, Predictions
from mvbench.specs import MetricSpec

Metrics = Sequence[Bound[MetricSpec]]


@dataclass(frozen=True)
class _StoredOutputs:
    classes: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray | None
    probabilities: np.ndarray | None

    @classmethod
    def of(cls, rows: Predictions) -> Self:
        """As the model gave them: without the columns of classes that it never trained on."""
        predicted = rows.classes[rows.predicted]
        if rows.scores is None:
            return cls(rows.classes, predicted, None, rows.probabilities)
        trained = ~np.isneginf(rows.scores).all(axis=0)
        probabilities = None if rows.probabilities is None else rows.probabilities[:, trained]
        return cls(rows.classes[trained], predicted, rows.scores[:, trained], probabilities)


def score(
    metric: Bound[MetricSpec], outputs: ModelOutputs | _StoredOutputs, labels: np.ndarray
) -> float | None:
    """The metric's value, or None where it is undefined."""
    value = _call(metric, metric.spec.make, outputs, labels)
    return None if value is None or not math.isfinite(value) else float(value)


def _call(
    metric: Bound[MetricSpec],
    function: Any,
    outputs: ModelOutputs | _StoredOutputs,
    labels: np.ndarray,
) -> Any:
    if metric.spec.needs_probabilities or metric.spec.needs_scores:
        columns = outputs.probabilities if metric.spec.needs_probabilities else outputs.scores
        if columns is None:
            return None
        given: tuple[np.ndarray, ...] = (columns, outputs.classes)
    else:
        given = (outputs.predicted,)
    with running(metric):
        return function(*(each.copy() for each in (labels, *given)), **metric.params)


def scored(
    outcome: Outcome, predictions: Predictions, metrics: Metrics, *, lenient: bool = False
) -> tuple[Outcome, Predictions]:
    """The same result, with the scores, row values and warnings of these metrics alone.

    If `lenient`, a metric that raises has no value, and gives a warning.
    """
    with recorded_warnings() as told:
        scores, predictions = _scored(predictions, metrics, lenient)
        for metric in metrics:
            if scores[metric.name] is None:
                cause = _why_undefined(metric.spec, predictions)
                warnings.warn(f"{metric.name} is undefined: {cause}", stacklevel=1)
        under = {at: _scored(rows, metrics, True) for at, rows in predictions.altered.items()}
    others = [text for text in outcome.warnings if text not in outcome.metric_warnings]
    own = tuple(text for text in told if text not in others)
    altered = tuple(
        replace(each, scores=under[each.at][0]) if each.at in under else each
        for each in outcome.altered
    )
    return (
        replace(
            outcome, scores=scores, altered=altered, warnings=(*others, *own), metric_warnings=own
        ),
        replace(predictions, altered={at: rows for at, (_, rows) in under.items()}),
    )


def _scored(
    rows: Predictions, metrics: Metrics, lenient: bool
) -> tuple[dict[str, float | None], Predictions]:
    outputs, labels = _StoredOutputs.of(rows), rows.classes[rows.labels]
    scores, row_values = {}, {}
    for metric in metrics:
        try:
            scores[metric.name] = score(metric, outputs, labels)
            if scores[metric.name] is None or metric.spec.row_values is None:
                continue
            if (values := _call(metric, metric.spec.row_values, outputs, labels)) is not None:
                row_values[metric.name] = np.asarray(values, dtype=float).reshape(len(labels))
        except Exception as error:
            if not lenient:
                raise
            scores[metric.name] = None
            warnings.warn(f"{metric.name} failed: {Fault.of(error).reason}", stacklevel=1)
    return scores, replace(rows, row_values=row_values)


def _why_undefined(metric: MetricSpec, rows: Predictions) -> str:
    if metric.needs_probabilities and rows.probabilities is None:
        return "the learner gives no probabilities"
    if metric.needs_scores and rows.scores is None:
        return "the learner gives no class scores"
    return "on these test rows"
