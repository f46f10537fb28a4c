"""Clustering: rows are put in clusters without their labels, which serve only to score them.

Stored `predicted` numbers the clusters by first appearance, so renaming them changes nothing.
`labels` are the data set's own, if it has any. `silhouettes` has each row's.
"""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from mvbench.data.audit import Splits, auditable
from mvbench.data.dataset import Dataset
from mvbench.data.labels import as_labels, class_sizes, number_by_appearance
from mvbench.data.rows import Rows
from mvbench.data.views import Matrix, Views
from mvbench.errors import InputError, Unsuitable
from mvbench.learning.adapting import Adapter
from mvbench.learning.clusterer import MultiViewClusterer, matched_rows
from mvbench.learning.scaling import scaler_for
from mvbench.records import Audit, Predictions
from mvbench.specs import MetricSpec
from mvbench.tasks.base import Arrays, Calibration, ModelOutputs, Outputs, Task
from mvbench.tasks.classes.leaks import class_leaks


class ClusterOutputs(Outputs):
    """Each row's cluster, and perhaps its silhouette."""

    def __init__(self, predicted: np.ndarray, silhouettes: np.ndarray | None) -> None:
        self.predicted, self.silhouettes = predicted, silhouettes

    def lacks(self, metric: MetricSpec) -> str:
        return "silhouettes" if metric.needs_silhouettes and self.silhouettes is None else ""

    def for_metric(self, metric: MetricSpec, targets: np.ndarray) -> tuple[Any, ...]:
        if metric.needs_silhouettes:
            return self.predicted, self.silhouettes
        return targets, self.predicted


class ClustererOutputs(ClusterOutputs, ModelOutputs):
    """The clusters of the rows that a model was fitted on. Silhouettes are measured in `views`."""

    def __init__(self, model: Any, views: Views) -> None:
        self.predicted, self._views = clusters_of(model, len(views)), views

    @functools.cached_property
    def silhouettes(self) -> np.ndarray:  # type: ignore[override]
        """Zeros for a single cluster, or for one for each row, as for a row that is alone."""
        if self.predicted.max() + 1 in (1, len(self.predicted)):
            return np.zeros(len(self.predicted))
        return np.asarray(silhouette_samples(_common_space(self._views), self.predicted))

    def numbers(self) -> list[np.ndarray]:
        return []

    def arrays(self, metrics: Sequence[MetricSpec]) -> Arrays:
        return {"predicted": self.predicted, "silhouettes": self.silhouettes}


def clusters_of(model: Any, n_rows: int) -> np.ndarray:
    """A fitted model's clusters, numbered from 0."""
    clusters = np.asarray(model.labels_)
    if clusters.shape != (n_rows,):
        raise ValueError(f"fit_predict gave shape {clusters.shape} for {n_rows} rows")
    if clusters.dtype.kind == "f" and not (clusters == clusters.round()).all():
        raise ValueError("fit_predict must give each row's cluster, and gave fractions or NaN")
    return number_by_appearance(clusters)[1]


def _common_space(views: Views) -> Matrix:
    """The same for all learners: the views side by side, filled with means and made spherical.

    Text has no part in it, and a missing value counts as zero.
    """
    if numeric := [at for at, kind in enumerate(views.kinds) if kind != "text"]:
        views = Adapter(missing_views=True, kernels=False).fit_transform(views.select(numeric))
    views.check_numeric()
    arrays = [
        scaler_for("spherical", views, at, None, centre=True)(array)
        for at, array in enumerate(views.arrays)
    ]
    return auditable(Views(arrays)).concatenated()


class Clustering(Task):
    name, splitter, metric = "clustering", "subsample", "ari"
    learner, mixin, takes = MultiViewClusterer, ClusterMixin, "no labels"
    supervised, tunings, test = False, ("silhouette", "oracle", "none"), "subsample"
    supplied = ("n_clusters",)
    figures = ("contingency", "embedding")

    def check_targets(self, dataset: Dataset) -> None:
        if dataset.labels is None:
            return
        if len(self.class_sizes(dataset)) == 1:
            raise InputError(
                f"all rows have the label '{dataset.labels[0]}', which can score no clusters. Give "
                "the data without labels: for a file, set 'label: false'."
            )
        as_labels(dataset.labels, len(dataset))

    def stratified(self, rows: Rows) -> Rows:
        return replace(rows, labels=np.zeros(len(rows), int), has_classes=False)

    def class_sizes(self, dataset: Dataset) -> dict[str, int]:
        return {} if dataset.labels is None else class_sizes(dataset.labels)

    def audit(self, dataset: Dataset, splits: Splits = ()) -> Audit:
        leaks = () if dataset.labels is None else class_leaks(dataset.views, dataset.labels)
        return replace(super().audit(dataset), leaks=tuple(leaks))

    def supplied_value(self, parameter: str, dataset: Dataset) -> int:
        if dataset.labels is None:
            raise InputError(
                "the data has no labels, so the number of clusters must be given. Add "
                "'params: {n_clusters: 5}' to this learner, or 'sweep: {n_clusters: [2, 3, 5]}'."
            )
        return len(self.class_sizes(dataset))

    def check_outputs(self, model: Any, calibrated: bool, metric: MetricSpec, name: str) -> None:
        if calibrated:
            raise Unsuitable("'calibrate' is for classes, and the task is clustering.")
        if not hasattr(model, "fit_predict"):
            raise Unsuitable(f"a clusterer needs fit_predict, and {type(model).__name__} has none.")

    def fit(self, model: Any, views: Views, targets: Any, **more: Any) -> None:
        """Some estimators, such as a mixture or a Pipeline, keep no `labels_` of their own."""
        vars(model)["labels_"] = model.fit_predict(views, **more)

    def outputs(
        self, model: Any, views: Views, classes: np.ndarray | None, calibration: Calibration | None
    ) -> ClustererOutputs:
        return ClustererOutputs(model, views)

    def score(self, targets: Any, predicted: np.ndarray, weights: Any) -> float:
        return adjusted_rand_score(targets, predicted)

    def with_targets(self, rows: Predictions, targets: np.ndarray | None) -> Predictions:
        return rows if targets is None else super().with_targets(rows, targets)

    def targets(self, rows: Predictions) -> np.ndarray:
        """Rows without labels are all of one class."""
        return rows.arrays.get("labels", np.zeros(len(rows.rows), int))

    def stored_outputs(self, rows: Predictions) -> ClusterOutputs:
        return ClusterOutputs(rows.arrays["predicted"], rows.arrays.get("silhouettes"))

    def columns(self, rows: Predictions) -> Arrays:
        names = {"labels": "label", "predicted": "predicted", "silhouettes": "silhouette"}
        return {names[name]: rows.arrays[name] for name in names if name in rows.arrays}

    def can_score(self, targets: np.ndarray, among: np.ndarray) -> bool:
        return True

    def to_pack(self, rows: Predictions, metrics: Sequence[MetricSpec], exact: bool) -> Arrays:
        if "silhouettes" in rows.arrays and any(metric.needs_silhouettes for metric in metrics):
            return {"silhouettes": rows.arrays["silhouettes"].astype(np.float16)}
        return {}

    def pack_lacks(self, metric: MetricSpec, packed_for: Sequence[MetricSpec]) -> str:
        held = any(each.needs_silhouettes for each in packed_for)
        return "silhouettes" if metric.needs_silhouettes and not held else ""

    def from_pack(self, packed: Arrays, tested: Predictions) -> Arrays:
        return {name: array.ravel().astype(float) for name, array in packed.items()}

    def differences(self, first: Predictions, second: Predictions) -> Arrays:
        return {"predictions": ~matched_rows(first.arrays["predicted"], second.arrays["predicted"])}

    def losses(self, rows: Predictions) -> np.ndarray:
        if "labels" not in rows.arrays:
            return np.zeros(len(rows.rows), int)
        return (~matched_rows(rows.arrays["predicted"], rows.arrays["labels"])).astype(int)
