"""What a fitted model says of some rows: labels, scores, probabilities and uncertainty."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from mvbench.data.undefined import check_scores
from mvbench.data.views import Views
from mvbench.learning.classifier import MultiViewClassifier, top_classes
from mvbench.specs import MetricSpec
from mvbench.tasks.base import Arrays, Calibration, ModelOutputs, Outputs

_SUM_TOLERANCE = 1e-3  # Wide enough for a softmax in half precision.
_LEAST_PROBABILITY = 1e-12


def has_scores(model: Any) -> bool:
    """Whether the model ranks rows."""
    return hasattr(model, "decision_function") or hasattr(model, "predict_proba")


def has_probabilities(model: Any) -> bool:
    """Whether the model has probabilities of its own."""
    return hasattr(model, "predict_proba") and getattr(model, "gives_probabilities", True)


def has_uncertainty(model: Any) -> bool:
    """Whether the model has an uncertainty of its own."""
    return callable(getattr(model, "uncertainty", None))


def named_columns(prefix: str, classes: np.ndarray, values: np.ndarray | None) -> Arrays:
    """A table's columns `prefix:class`, if there are values."""
    if values is None:
        return {}
    return {f"{prefix}:{name}": values[:, at] for at, name in enumerate(classes)}


class ClassOutputs(Outputs):
    """Predicted classes, and perhaps a column of `scores` and of `probabilities` for each class."""

    classes: np.ndarray
    scores: np.ndarray | None
    probabilities: np.ndarray | None
    own_uncertainty: np.ndarray | None

    @property
    def uncertainty(self) -> np.ndarray | None:
        """The model's own, or else one minus the top probability."""
        if self.own_uncertainty is not None or self.probabilities is None:
            return self.own_uncertainty
        # The sum of the others still ranks rows whose top probability rounds to 1.
        return np.asarray(np.sort(self.probabilities, axis=1)[:, :-1].sum(axis=1))

    def lacks(self, metric: MetricSpec) -> str:
        if metric.needs_uncertainty:
            return "uncertainty or probabilities" if self.uncertainty is None else ""
        if metric.needs_probabilities:
            return "probabilities" if self.probabilities is None else ""
        return "class scores" if metric.needs_scores and self.scores is None else ""

    def for_metric(self, metric: MetricSpec, targets: np.ndarray) -> tuple[Any, ...]:
        if metric.needs_uncertainty:
            return targets, self.predicted, self.uncertainty
        if metric.needs_probabilities:
            return targets, self.probabilities, self.classes
        if metric.needs_scores:
            return targets, self.scores, self.classes
        return targets, self.predicted


class StoredClassOutputs(ClassOutputs):
    """As the model gave them: without the columns of classes that it never trained on."""

    def __init__(self, classes: np.ndarray, arrays: Arrays) -> None:
        self.classes, self.predicted = classes, classes[arrays["predicted"]]
        self.scores, self.probabilities = arrays.get("scores"), arrays.get("probabilities")
        self.own_uncertainty = arrays.get("uncertainty")
        if self.scores is not None:
            trained = ~np.isneginf(self.scores).all(axis=0)
            self.classes, self.scores = classes[trained], self.scores[:, trained]
            if self.probabilities is not None:
                self.probabilities = self.probabilities[:, trained]


class ClassifierOutputs(ClassOutputs, ModelOutputs):
    """Each output is asked for on first use. Columns go by `classes`, the training classes."""

    def __init__(
        self, model: Any, views: Views, classes: np.ndarray, calibration: Calibration | None = None
    ) -> None:
        self._model, self._views, self._answers = model, views, dict[str, np.ndarray]()
        self.classes, self.calibration = classes, calibration

    def numbers(self) -> list[np.ndarray]:
        found = self.arrays(())
        return [found[name].reshape(len(self._views), -1) for name in found if name != "predicted"]

    def arrays(self, metrics: Sequence[MetricSpec]) -> Arrays:
        found = {"scores": self.scores, "predicted": np.searchsorted(self.classes, self.predicted)}
        try:
            found["probabilities"] = self.probabilities
        except Exception:
            if any(metric.needs_probabilities or metric.needs_uncertainty for metric in metrics):
                raise
        try:
            found["uncertainty"] = self.own_uncertainty
        except Exception:
            if any(metric.needs_uncertainty for metric in metrics):
                raise
        return {name: array for name, array in found.items() if array is not None}

    def columns(self) -> Arrays:
        if self.probabilities is None:
            return super().columns() | named_columns("score", self.classes, self.scores)
        return super().columns() | named_columns("p", self.classes, self.probabilities)

    @functools.cached_property
    def predicted(self) -> np.ndarray:  # type: ignore[override]
        """By the cutoff if there is one. Otherwise a calibrated model gives its likeliest class."""
        if self.cutoff:
            is_positive = self.risk(self.cutoff.positive) >= self.cutoff.value
            is_second = is_positive == (self.classes[1] == self.cutoff.positive)
            predicted = self.classes[is_second.astype(int)]
        elif self.calibration:
            predicted = self.classes[self.calibration(self.margins).argmax(axis=1)]
        elif getattr(self._model.predict, "__func__", None) is MultiViewClassifier.predict:
            predicted = top_classes(self._model.classes_, self._answer("decision_function"))
        else:
            predicted = self._answer("predict")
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
            if (scores := self._by_class(method)) is not None:
                return scores
        return None

    def risk(self, positive: Any) -> np.ndarray:
        """One class's probability or, without probabilities, its score."""
        columns = self.margins if self.probabilities is None else self.probabilities
        return columns[:, self.classes == positive].ravel()

    @property
    def margins(self) -> np.ndarray:
        """What calibration starts from: the decision function, or else log probabilities."""
        found = self._by_class("decision_function")
        if found is None and (found := self._by_class("predict_proba")) is not None:
            found = np.log(found + _LEAST_PROBABILITY)
            if len(self.classes) == 2:
                found -= found.mean(axis=1, keepdims=True)
        if found is None or not np.isfinite(found).all():
            raise ValueError("calibration needs finite scores, with one column per class")
        return found

    @property
    def probabilities(self) -> np.ndarray | None:  # type: ignore[override]
        if self.calibration:
            return self.calibration(self.margins)
        if not has_probabilities(self._model):
            return None
        found = self._by_class("predict_proba")
        if found is None:
            raise ValueError(f"predict_proba must give one column per class ({len(self.classes)})")
        if not ((found >= 0).all() and np.allclose(found.sum(axis=1), 1, atol=_SUM_TOLERANCE)):
            raise ValueError(
                "predict_proba gave no probabilities: each row must be non-negative and sum to 1. "
                "If these are logits, apply a softmax"
            )
        return found

    @property
    def own_uncertainty(self) -> np.ndarray | None:  # type: ignore[override]
        if not has_uncertainty(self._model):
            return None
        found, rows = self._answer("uncertainty").astype(float), len(self._views)
        if found.shape not in ((rows,), (rows, 1)):
            raise ValueError(f"uncertainty gave shape {found.shape} for {rows} rows")
        return check_scores(found.reshape(rows), self._views)

    def _answer(self, method: str) -> np.ndarray:
        if method not in self._answers:
            self._answers[method] = np.array(getattr(self._model, method)(self._views[:]))
        return self._answers[method]

    def _by_class(self, method: str) -> np.ndarray | None:
        """The method's answer with the columns in the order of `classes`, if it has one each."""
        if not hasattr(self._model, method):
            return None
        shape, found = (len(self._views), len(self.classes)), self._answer(method).astype(float)
        if found.shape in (shape[:1], (shape[0], 1)):
            found = np.column_stack([1 - found if method == "predict_proba" else -found, found])
        if found.shape != shape:
            return None
        check_scores(found, self._views)
        return found[:, np.argsort(getattr(self._model, "classes_", self.classes))]
