"""Classification: each row has one of two or more classes.

Stored `labels` and `predicted` are positions in `classes`. `scores` and `probabilities`, where a
learner gives them, have a column for each class. `uncertainty` is the learner's own, if it has one,
and so is the `embedding` of unaltered rows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score

from mvbench.data.audit import Splits
from mvbench.data.dataset import Dataset
from mvbench.data.labels import as_labels, class_sizes
from mvbench.data.rows import Rows
from mvbench.data.views import Views
from mvbench.errors import InputError, Unsuitable, suggest
from mvbench.learning.classifier import MultiViewClassifier
from mvbench.learning.folds import Fold
from mvbench.learning.weights import with_class_weights
from mvbench.records import Audit, Predictions
from mvbench.specs import LearnerSpec, MetricSpec
from mvbench.tasks.base import Arrays, Calibration, Task
from mvbench.tasks.classes import calibration, rounding, thresholds
from mvbench.tasks.classes.leaks import class_leaks
from mvbench.tasks.classes.outputs import (
    ClassifierOutputs,
    StoredClassOutputs,
    has_probabilities,
    has_scores,
    has_uncertainty,
    named_columns,
)
from mvbench.tasks.classes.thresholds import Cutoff

# What stands in the column of a class that a model never trained on.
_UNTRAINED = {"scores": -np.inf, "probabilities": 0}
# A sound model may miss fewer rows than this by giving one class to all the rows of a split.
_FEWEST_MISTAKES = 5


class Classification(Task):
    name, splitter, metric = "classification", "random", "accuracy"
    learner, mixin, has_classes = MultiViewClassifier, ClassifierMixin, True
    takes = "2 or more classes"
    figures = (
        *("confusion", "roc", "precision-recall", "reliability", "risk"),
        *("uncertainty", "rejection", "embedding"),
    )

    def check_targets(self, dataset: Dataset) -> None:
        as_labels(dataset.labels, len(dataset))

    def stratified(self, rows: Rows) -> Rows:
        return rows

    def classes(self, targets: np.ndarray) -> np.ndarray:
        return np.unique(targets)

    def class_sizes(self, dataset: Dataset) -> dict[str, int]:
        return class_sizes(dataset.labels)

    def positive(self, dataset: Dataset, name: Any) -> Any:
        classes = self.classes(dataset.labels).tolist()
        if name is None:
            return classes[1] if len(classes) == 2 else None
        for label in classes:
            if label == name or str(label) == str(name):
                return label
        raise InputError(f"there is no class '{name}'. {suggest(name, list(map(str, classes)))}")

    def audit(self, dataset: Dataset, splits: Splits = ()) -> Audit:
        found = super().audit(dataset, splits)
        leaks = class_leaks(dataset.views, dataset.labels)
        largest = max(self.class_sizes(dataset).values())
        return replace(found, leaks=tuple(leaks), majority=largest / len(dataset))

    def check_learner(self, spec: LearnerSpec, model: Any, dataset: Dataset) -> None:
        classes, codes = np.unique(dataset.labels, return_inverse=True)
        if not spec.multiclass and len(classes) > 2:
            raise Unsuitable(f"'{spec.name}' takes two classes, and the data has {len(classes)}.")
        if isinstance(model, MultiViewClassifier):
            with_class_weights(None, model._class_weight(), classes, codes)

    def check_outputs(self, model: Any, calibrated: bool, metric: MetricSpec, name: str) -> None:
        scores = has_scores(model)
        if calibrated and not scores:
            raise Unsuitable("'calibrate' needs class scores, and the learner gives none.")
        if not (calibrated or has_probabilities(model)):
            remedy = " Add 'calibrate: sigmoid' to it." if scores else ""
            if metric.needs_probabilities:
                raise Unsuitable(f"{name} needs probabilities, and the learner gives none.{remedy}")
            if metric.needs_uncertainty and not has_uncertainty(model):
                raise Unsuitable(
                    f"{name} needs uncertainty or probabilities, and the learner gives neither."
                    f"{remedy}"
                )
        if metric.needs_scores and not scores:
            raise Unsuitable(f"{name} needs class scores, and the learner gives none.")

    def outputs(
        self, model: Any, views: Views, classes: Any, calibration: Calibration | None
    ) -> ClassifierOutputs:
        return ClassifierOutputs(model, views, classes, calibration)

    def score(self, targets: Any, predicted: np.ndarray, weights: Any) -> float:
        return accuracy_score(targets, predicted, sample_weight=weights)

    def calibration_folds(self, method: str, rows: Rows, folds: int, seed: int) -> list[Fold]:
        return calibration.calibration_folds(method, rows, folds, seed)

    def calibration(
        self, method: str, held_out: Sequence[tuple[ClassifierOutputs, np.ndarray]]
    ) -> Calibration:
        margins = np.vstack([outputs.margins for outputs, _ in held_out])
        targets = np.vstack([labels[:, None] == outputs.classes for outputs, labels in held_out])
        return calibration.fit_calibration(method, margins, targets)

    def check_threshold(self, model: Any, calibrated: bool, rule: Any, dataset: Dataset) -> None:
        if (count := len(self.classes(dataset.labels))) > 2:
            raise Unsuitable(f"'threshold' is for two classes, and the data has {count}.")
        if not has_scores(model):
            raise Unsuitable("'threshold' needs class scores, and the learner gives none.")
        if isinstance(rule, float) and not (calibrated or has_probabilities(model)):
            raise Unsuitable(
                f"'threshold: {rule:g}' is a probability, and the learner gives none. Add "
                "'calibrate: sigmoid' to it."
            )

    def cutoff(
        self, rule: Any, positive: Any, held_out: Sequence[tuple[ClassifierOutputs, np.ndarray]]
    ) -> Cutoff:
        if isinstance(rule, float):
            return Cutoff(positive, rule)
        scores = np.concatenate([outputs.risk(positive) for outputs, _ in held_out])
        labels = np.concatenate([labels for _, labels in held_out])
        if isinstance(rule, Mapping):
            return Cutoff(positive, thresholds.meeting(rule, scores, labels == positive))
        [negative] = np.setdiff1d(held_out[0][0].classes, [positive])
        value = thresholds.best(
            lambda said: rule(labels, np.where(said, positive, negative)), scores
        )
        return Cutoff(positive, value)

    def with_targets(self, rows: Predictions, targets: np.ndarray) -> Predictions:
        rows = _among(rows, np.asarray(np.union1d(classes_of(rows), targets)))
        return super().with_targets(rows, np.searchsorted(classes_of(rows), targets))

    def targets(self, rows: Predictions) -> np.ndarray:
        return classes_of(rows)[rows.arrays["labels"]]

    def stored_outputs(self, rows: Predictions) -> StoredClassOutputs:
        return StoredClassOutputs(classes_of(rows), rows.arrays)

    def aligned(self, parts: Sequence[Predictions]) -> list[Predictions]:
        classes = np.unique(np.concatenate(list(map(classes_of, parts))))
        return [_among(part, classes) for part in parts]

    def columns(self, rows: Predictions) -> Arrays:
        """The scores are left out where they are the probabilities."""
        scores, probabilities = rows.arrays.get("scores"), rows.arrays.get("probabilities")
        if scores is not None and probabilities is not None:
            trained = np.isfinite(scores)
            scores = None if np.array_equal(scores[trained], probabilities[trained]) else scores
        columns = super().columns(rows) | named_columns("p", classes_of(rows), probabilities)
        columns |= named_columns("score", classes_of(rows), scores)
        if "uncertainty" in rows.arrays:
            columns["uncertainty"] = rows.arrays["uncertainty"]
        return columns

    def can_score(self, targets: np.ndarray, among: np.ndarray) -> bool:
        return len(np.unique(targets)) == len(among)

    def constant_splits(self, splits: Sequence[Predictions]) -> int:
        constant = [rows for rows in splits if not np.ptp(rows.arrays["predicted"])]
        mistakes = [self.losses(rows).sum() for rows in constant]
        answers = {classes_of(rows)[rows.arrays["predicted"][0]] for rows in constant}
        if len(constant) == len(splits) and len(answers) == 1 and any(mistakes):
            return len(splits)
        return sum(
            bool(wrong >= _FEWEST_MISTAKES and np.ptp(rows.arrays["labels"]))
            for wrong, rows in zip(mistakes, constant, strict=True)
        )

    def to_pack(self, rows: Predictions, metrics: Sequence[MetricSpec], exact: bool) -> Arrays:
        packed, arrays = {}, rows.arrays
        if "probabilities" in arrays and any(metric.needs_probabilities for metric in metrics):
            if exact:
                packed["exact-probabilities"] = arrays["probabilities"].astype(np.float32)
            else:
                packed["probabilities"], packed["rests"] = rounding.rounded(arrays["probabilities"])
        if "scores" in arrays and any(metric.needs_scores for metric in metrics):
            packed["scores"] = arrays["scores"]
        # Also where it comes from the probabilities, whose rounding would tie the surest rows.
        needed = any(metric.needs_uncertainty for metric in metrics)
        if needed and (uncertainty := self.stored_outputs(rows).uncertainty) is not None:
            packed["uncertainty"] = uncertainty
        return packed

    def pack_lacks(self, metric: MetricSpec, packed_for: Sequence[MetricSpec]) -> str:
        if metric.needs_uncertainty:
            return "" if any(each.needs_uncertainty for each in packed_for) else "uncertainty"
        if any(each.needs_probabilities for each in packed_for):
            return ""
        if metric.needs_scores and not any(each.needs_scores for each in packed_for):
            return "class scores"
        return "probabilities" if metric.needs_probabilities else ""

    def packed_width(self, name: str, n_classes: int) -> int:
        return 1 if name in ("uncertainty", "rests") else n_classes

    def from_pack(self, packed: Arrays, tested: Predictions) -> Arrays:
        """Without scores, probabilities rank the rows, unless rounding has tied too many."""
        arrays = {}
        if (codes := packed.get("probabilities")) is not None:
            predicted = tested.arrays["predicted"]
            arrays["probabilities"] = rounding.restored(codes, packed.get("rests"), predicted)
            if rounding.still_rank(codes, tested.arrays["labels"]):
                arrays["scores"] = arrays["probabilities"]
        elif "exact-probabilities" in packed:
            arrays["probabilities"] = arrays["scores"] = packed["exact-probabilities"].astype(float)
        if "scores" in packed:
            arrays["scores"] = packed["scores"]
        if "uncertainty" in packed:
            arrays["uncertainty"] = packed["uncertainty"].ravel()
        return arrays

    def differences(self, first: Predictions, second: Predictions) -> Arrays:
        ours, theirs = first.arrays, second.arrays
        found = {"predictions": ours["predicted"] != theirs["predicted"]}
        if "probabilities" in ours:
            apart = np.abs(ours["probabilities"] - theirs.get("probabilities", 0))
            found["probabilities"] = apart.sum(axis=1) / 2
        return found

    def losses(self, rows: Predictions) -> np.ndarray:
        return (rows.arrays["predicted"] != rows.arrays["labels"]).astype(int)


def classes_of(rows: Predictions) -> np.ndarray:
    """The classes, which the predictions of a classifier always have."""
    return np.asarray(rows.classes)


def _among(rows: Predictions, classes: np.ndarray) -> Predictions:
    """The same rows, under each condition too, numbered by sorted classes that include theirs."""
    at, arrays = np.searchsorted(classes, classes_of(rows)), {}
    for name, array in rows.arrays.items():
        if name in _UNTRAINED:
            arrays[name] = np.full((len(array), len(classes)), _UNTRAINED[name], array.dtype)
            arrays[name][:, at] = array
        else:
            arrays[name] = at[array] if name in ("labels", "predicted") else array
    altered = {level: _among(each, classes) for level, each in rows.altered.items()}
    return replace(rows, arrays=arrays, classes=classes, altered=altered)
