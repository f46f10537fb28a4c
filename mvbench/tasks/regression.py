"""Regression: each row has a finite number. Stored `labels` and `predicted` are those numbers."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score

from mvbench.data.audit import Splits, auditable
from mvbench.data.dataset import Dataset
from mvbench.data.labels import as_numbers
from mvbench.data.rows import Rows
from mvbench.data.undefined import check_scores
from mvbench.data.views import Matrix, Views
from mvbench.errors import InputError, Unsuitable
from mvbench.learning.regressor import MultiViewRegressor
from mvbench.records import Audit, Predictions, Spread
from mvbench.specs import MetricSpec
from mvbench.tasks.base import Arrays, Calibration, ModelOutputs, Task
from mvbench.tasks.leaks import could_be_chance, find_leaks

_FEWEST_SCORED = 10  # On fewer rows, R² and correlations are mostly noise.
_SCREENED_ROWS, _SUSPECT, _COPY = 200, 0.95, 0.9999  # The last two are correlations.
_PACKED_STEP = 2e-5  # in standard deviations


class RegressorOutputs(ModelOutputs):
    """A regressor's predictions for some rows."""

    def __init__(self, model: Any, views: Views) -> None:
        predicted = np.array(model.predict(views[:]), dtype=float)
        if predicted.shape not in ((len(views),), (len(views), 1)):
            raise ValueError(f"predict gave shape {predicted.shape} for {len(views)} rows")
        self._values, self._views = predicted.ravel(), views

    @functools.cached_property
    def predicted(self) -> np.ndarray:  # type: ignore[override]
        return check_scores(np.where(np.isinf(self._values), np.nan, self._values), self._views)

    def numbers(self) -> list[np.ndarray]:
        return [self.predicted[:, None]]

    def arrays(self, metrics: Sequence[MetricSpec]) -> Arrays:
        return {"predicted": self.predicted}

    def share_changed(self, other: ModelOutputs, rows: np.ndarray) -> float:
        """As a share of the predictions' spread, which a shift of the target does not hide."""
        return float(np.abs(self.predicted - other.predicted)[rows].mean() / _unit(self.predicted))


class Regression(Task):
    name, splitter, metric = "regression", "random", "r2"
    learner, mixin = MultiViewRegressor, RegressorMixin
    takes = "a continuous target"
    figures = ("predicted", "residuals")

    def check_targets(self, dataset: Dataset) -> None:
        if not np.ptp(targets := as_numbers(dataset.labels, len(dataset))):
            raise InputError(
                f"all {len(dataset)} rows have the target {targets[0]:g}. Regression needs a "
                "target that varies."
            )

    def stratified(self, rows: Rows) -> Rows:
        return rows.by_quantiles()

    def spread(self, dataset: Dataset) -> Spread:
        y = dataset.labels.astype(float)
        return Spread(float(y.mean()), float(y.std()), float(y.min()), float(y.max()))

    def audit(self, dataset: Dataset, splits: Splits = ()) -> Audit:
        views, y = dataset.views, dataset.labels.astype(float)

        def copies_in(view: int) -> list[int]:
            if views.kinds[view] == "text":
                return []
            return _copies(views.present_rows(view), y[views.present[:, view]])

        leaks = find_leaks(auditable(views), ((y - y.mean()) / y.std())[:, None], copies_in)
        return replace(super().audit(dataset, splits), leaks=tuple(leaks))

    def check_outputs(self, model: Any, calibrated: bool, metric: MetricSpec, name: str) -> None:
        if calibrated:
            raise Unsuitable("'calibrate' is for classes, and the task is regression.")

    def outputs(
        self, model: Any, views: Views, classes: np.ndarray | None, calibration: Calibration | None
    ) -> RegressorOutputs:
        return RegressorOutputs(model, views)

    def score(self, targets: Any, predicted: np.ndarray, weights: Any) -> float:
        return r2_score(targets, predicted, sample_weight=weights)

    def with_targets(self, rows: Predictions, targets: np.ndarray) -> Predictions:
        return super().with_targets(rows, targets.astype(float))

    def can_score(self, targets: np.ndarray, among: np.ndarray) -> bool:
        return len(targets) >= _FEWEST_SCORED and bool(np.ptp(targets))

    def rounded_predictions(self, rows: Predictions) -> np.ndarray:
        """Multiples of a power of two, whose trailing zero bits compress."""
        predicted = rows.arrays["predicted"]
        unit = min(_unit(predicted), _unit(self.targets(rows)))
        step = 2.0 ** np.floor(np.log2(_PACKED_STEP * unit))
        return np.round(predicted / step) * step

    def differences(self, first: Predictions, second: Predictions) -> Arrays:
        """In standard deviations of the targets."""
        apart = np.abs(first.arrays["predicted"] - second.arrays["predicted"])
        return {"predictions": np.minimum(apart / _unit(self.targets(first)), 1)}

    def losses(self, rows: Predictions) -> np.ndarray:
        """Rounded, since another processor's round-off may favour one side on most rows."""
        targets = self.targets(rows)
        return np.round(np.abs(rows.arrays["predicted"] - targets) / _unit(targets), 3)


def _unit(values: np.ndarray) -> float:
    """The standard deviation, but never so small that round-off would be large beside it."""
    return float(max(values.std(), 1e-9 * np.abs(values).max())) or 1.0


def _copies(array: Matrix, y: np.ndarray) -> list[int]:
    """The columns that restate the target: in other units, rounded, or by a monotone function."""
    import pandas as pd

    counts = np.unique(y, return_counts=True)[1]
    if could_be_chance(counts, array.shape[1]):
        return []
    columns = np.arange(array.shape[1])
    if sparse.issparse(array):  # A copy is zero for one value of the target at most.
        columns = columns[
            np.bincount(array.indices, minlength=len(columns)) >= len(y) - counts.max()
        ]

    def correlations(rows: np.ndarray, by_rank: bool) -> np.ndarray:
        block = array[rows][:, columns]
        frame = pd.DataFrame(block.toarray() if sparse.issparse(block) else block)
        frame = frame.where(np.isfinite(frame))
        targets = pd.DataFrame(np.where(frame.isna(), np.nan, y[rows, None]))
        if by_rank:
            frame, targets = frame.rank(), targets.rank()
        return frame.corrwith(targets).abs().where(2 * frame.count() > len(rows)).to_numpy()

    # A few rows rule out nearly every column, and spare the rest from being read.
    columns = columns[correlations(np.argsort(y)[:: 1 + len(y) // _SCREENED_ROWS], True) > _SUSPECT]
    rows = np.arange(len(y))
    return columns[np.fmax(correlations(rows, True), correlations(rows, False)) >= _COPY].tolist()
