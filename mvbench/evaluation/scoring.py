"""A fitted model's outputs on some rows, and their metrics."""

import functools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from mvbench.data.views import Views
from mvbench.evaluation.faults import running
from mvbench.evaluation.recipe import Bound
from mvbench.specs import MetricSpec

_SUM_TOLERANCE = 1e-3  # Wide enough for a softmax in half precision.


def missing_output(metric: MetricSpec, model: Any) -> str:
    """What the metric needs and the model does not offer, in words, or "" if nothing."""
    if metric.needs_probabilities:
        return "" if _has_probabilities(model) else "probabilities"
    offered = hasattr(model, "decision_function") or hasattr(model, "predict_proba")
    return "class scores" if metric.needs_scores and not offered else ""


def _has_probabilities(model: Any) -> bool:
    return hasattr(model, "predict_proba") and getattr(model, "gives_probabilities", True)


class Outputs:
    """Predicted labels and, if there are any, one column of scores or probabilities per class."""

    def __init__(
        self,
        classes: np.ndarray,
        predicted: np.ndarray,
        scores: np.ndarray | None,
        probabilities: np.ndarray | None,
    ) -> None:
        self.classes, self.predicted = classes, predicted
        self.scores, self.probabilities = scores, probabilities

    def metric(self, metric: Bound[MetricSpec], labels: np.ndarray) -> float | None:
        """The metric's value, or None where it is undefined."""
        value = self._call(metric, metric.spec.make, labels)
        return None if value is None or not math.isfinite(value) else float(value)

    def evaluate(
        self, metrics: Iterable[Bound[MetricSpec]], labels: np.ndarray
    ) -> tuple[dict[str, float | None], dict[str, np.ndarray]]:
        """Each metric's value, and the row values of those that are defined and have them."""
        scores, row_values = {}, {}
        for metric in metrics:
            scores[metric.name] = self.metric(metric, labels)
            if scores[metric.name] is None or metric.spec.row_values is None:
                continue
            if (values := self._call(metric, metric.spec.row_values, labels)) is not None:
                row_values[metric.name] = np.asarray(values, dtype=float).reshape(len(labels))
        return scores, row_values

    def _call(self, metric: Bound[MetricSpec], function: Any, labels: np.ndarray) -> Any:
        if metric.spec.needs_probabilities or metric.spec.needs_scores:
            columns = self.probabilities if metric.spec.needs_probabilities else self.scores
            if columns is None:
                return None
            outputs: tuple[np.ndarray, ...] = (columns, self.classes)
        else:
            outputs = (self.predicted,)
        with running(metric):
            return function(*(each.copy() for each in (labels, *outputs)), **metric.params)


class ModelOutputs(Outputs):
    """What `model` says of `views`, asked on first use. `classes` are the training classes."""

    def __init__(self, model: Any, views: Views, classes: np.ndarray) -> None:
        self._model, self._views, self.classes = model, views, classes

    @functools.cached_property
    def predicted(self) -> np.ndarray:  # type: ignore[override]
        predicted = np.asarray(self._model.predict(self._views[:]))
        if predicted.shape not in ((len(self._views),), (len(self._views), 1)):
            raise ValueError(f"predict gave shape {predicted.shape} for {len(self._views)} rows")
        matches = predicted.reshape(-1, 1) == self.classes
        if not (known := matches.any(axis=1)).all():
            raise ValueError(
                f"predict gave {predicted.ravel()[~known].tolist()[0]!r}, which is not among the "
                f"training labels {self.classes[:10].tolist()}"
            )
        return self.classes[matches.argmax(axis=1)]

    @functools.cached_property
    def scores(self) -> np.ndarray | None:  # type: ignore[override]
        # With two classes a logit ranks as its probability does, and does not round to ties. With
        # more, a row's logits share an arbitrary offset, and so do not rank rows.
        methods = ("decision_function", "predict_proba")
        for method in methods if len(self.classes) == 2 else reversed(methods):
            if hasattr(self._model, method) and (scores := self._columns(method)) is not None:
                return scores
        return None

    @functools.cached_property
    def probabilities(self) -> np.ndarray | None:  # type: ignore[override]
        if not _has_probabilities(self._model):
            return None
        found = self._columns("predict_proba")
        if found is None:
            raise ValueError(f"predict_proba must give one column per class ({len(self.classes)})")
        if not ((found >= 0).all() and np.allclose(found.sum(axis=1), 1, atol=_SUM_TOLERANCE)):
            raise ValueError(
                "predict_proba gave no probabilities: each row must be non-negative and sum to 1. "
                "If these are logits, apply a softmax"
            )
        return found

    def _columns(self, method: str) -> np.ndarray | None:
        """The method's answer with the columns in the order of `classes`, if it has one each."""
        shape = (len(self._views), len(self.classes))
        found = np.asarray(getattr(self._model, method)(self._views[:]), dtype=float)
        if found.shape in (shape[:1], (shape[0], 1)):
            found = np.column_stack([(method == "predict_proba") - found, found])
        if found.shape != shape:
            return None
        return found[:, np.argsort(getattr(self._model, "classes_", self.classes))]
