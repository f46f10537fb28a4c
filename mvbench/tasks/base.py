"""What the shared code asks of a task. A method that is not abstract suits plain numbers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from mvbench.data.audit import Splits, audit_features
from mvbench.data.dataset import Dataset
from mvbench.data.rows import Rows
from mvbench.data.views import Views
from mvbench.errors import InputError, Unsuitable
from mvbench.learning.base import MultiViewEstimator
from mvbench.learning.folds import Fold
from mvbench.records import Audit, Predictions, Spread
from mvbench.specs import LearnerSpec, MetricSpec

Arrays = dict[str, np.ndarray]
Calibration = Callable[[np.ndarray], np.ndarray]


class Outputs:
    """What a model says of some rows. A saved model sets their `ids`, if they have any."""

    ids: np.ndarray | None = None

    def __init__(self, predicted: np.ndarray) -> None:
        self.predicted = predicted

    def lacks(self, metric: MetricSpec) -> str:
        """What the metric reads and the model does not give, if anything."""
        return ""

    def for_metric(self, metric: MetricSpec, targets: np.ndarray) -> tuple[np.ndarray, ...]:
        """The metric's arguments."""
        return targets, self.predicted


class ModelOutputs(Outputs, ABC):
    """Outputs that are asked of a fitted model as they are needed."""

    calibration: Calibration | None = None
    cutoff: Any = None

    @abstractmethod
    def numbers(self) -> list[np.ndarray]:
        """All that the model gives as numbers, a row each. Raises UndefinedScores for NaN."""

    @abstractmethod
    def arrays(self, metrics: Sequence[MetricSpec]) -> Arrays:
        """What is stored: `predicted`, and others. One that no metric reads may be left out."""

    def share_changed(self, other: "ModelOutputs", rows: np.ndarray) -> float:
        """The share of these rows with another prediction, where that is none of `numbers`."""
        return float(np.mean(self.predicted[rows] != other.predicted[rows]))

    def columns(self) -> Arrays:
        """What `mvbench predict` prints."""
        return {"predicted": self.predicted}


class Task(ABC):
    """`splitter` and `metric` are a suite's defaults. `figures` are those that it may draw.

    `learner` is the base of its learners, and `mixin` is scikit-learn's for such estimators.
    `takes` says what they learn from, and `has_classes` whether they predict classes. `tunings`
    are the ways to tune, the default first, and `test` is the default test within a data set.

    Unless it is `supervised`, a learner sees no targets and is scored on the rows that it was
    fitted on. Tuning then goes by the metric that its method names, and one more fit, on all rows,
    stands apart from the splits.
    """

    name: ClassVar[str]
    splitter: ClassVar[str]
    metric: ClassVar[str]
    learner: ClassVar[type[MultiViewEstimator]]
    mixin: ClassVar[type]
    takes: ClassVar[str]
    has_classes: ClassVar[bool] = False
    supervised: ClassVar[bool] = True
    tunings: ClassVar[tuple[str, ...]] = ("cv", "holdout", "half-test", "none")
    test: ClassVar[str] = "two-way"
    # The parameters that a run takes from the data set, unless the suite gives them.
    supplied: ClassVar[tuple[str, ...]] = ()
    figures: ClassVar[tuple[str, ...]] = ()

    # The data.

    @abstractmethod
    def check_targets(self, dataset: Dataset) -> None:
        """Raise InputError unless the data set's labels are this task's kind of target."""

    @abstractmethod
    def stratified(self, rows: Rows) -> Rows:
        """The rows with their strata in place of their targets."""

    def rows(self, dataset: Dataset, chosen: np.ndarray | None = None) -> Rows:
        """All rows as splitters see them, or some with strata that no other row has a part in."""
        rows = Rows.of(dataset)
        return self.stratified(rows if chosen is None else rows[chosen])

    def classes(self, targets: np.ndarray) -> np.ndarray | None:
        """The sorted classes among these targets, if the task has classes."""
        return None

    def class_sizes(self, dataset: Dataset) -> dict[str, int]:
        """The number of rows in each class, by its name."""
        return {}

    def spread(self, dataset: Dataset) -> Spread | None:
        """How the targets are distributed, if they are numbers."""
        return None

    def positive(self, dataset: Dataset, name: Any) -> Any:
        """The label that a suite's `positive` names or, for None, the default one if any."""
        if name is not None:
            raise InputError(f"{self.name} has no positive class.")

    def audit(self, dataset: Dataset, splits: Splits = ()) -> Audit:
        """What is wrong with a data set, or with the training and test rows of its splits."""
        return audit_features(dataset, splits)

    # A learner and its fitted model.

    def supplied_value(self, parameter: str, dataset: Dataset) -> Any:
        """The value of one of the `supplied` parameters."""
        raise NotImplementedError

    def fit(self, model: Any, views: Any, targets: Any, **more: Any) -> None:
        """Fit the model, so that `outputs` can be asked of it."""
        model.fit(views, targets, **more)

    def check_learner(self, spec: LearnerSpec, model: Any, dataset: Dataset) -> None:
        """Raise Unsuitable or ParameterError if an unfitted model cannot take these targets."""
        return

    def check_outputs(self, model: Any, calibrated: bool, metric: MetricSpec, name: str) -> None:
        """Raise Unsuitable if the model would not give what the metric reads."""
        return

    @abstractmethod
    def outputs(
        self, model: Any, views: Views, classes: np.ndarray | None, calibration: Calibration | None
    ) -> ModelOutputs:
        """What a model that was fitted on `classes` says of some rows."""

    @abstractmethod
    def score(self, targets: Any, predicted: np.ndarray, weights: Any) -> float:
        """What `score` gives of such an estimator in scikit-learn."""

    def calibration_folds(self, method: str, rows: Rows, folds: int, seed: int) -> list[Fold]:
        """The folds whose held-out outputs calibrate a learner."""
        raise Unsuitable(f"{self.name} has no calibration.")

    def calibration(self, method: str, held_out: Sequence[tuple[Any, np.ndarray]]) -> Calibration:
        """Learnt from each fold's outputs and targets."""
        raise NotImplementedError

    def check_threshold(self, model: Any, calibrated: bool, rule: Any, dataset: Dataset) -> None:
        """Raise Unsuitable unless the model can take a suite's `threshold` on this data."""
        raise Unsuitable(f"{self.name} has no threshold.")

    def cutoff(self, rule: Any, positive: Any, held_out: Sequence[tuple[Any, np.ndarray]]) -> Any:
        """What `rule` chooses on each fold's outputs and targets, for `ModelOutputs.cutoff`.

        It is a suite's `threshold`, but for a metric a function of targets and predictions.
        """
        raise NotImplementedError

    # Stored predictions. Their arrays include `labels` and `predicted`.

    def with_targets(self, rows: Predictions, targets: np.ndarray) -> Predictions:
        """The rows with the array `labels`."""
        return replace(rows, arrays=rows.arrays | {"labels": targets})

    def targets(self, rows: Predictions) -> np.ndarray:
        """What `with_targets` was given."""
        return rows.arrays["labels"]

    def stored_outputs(self, rows: Predictions) -> Outputs:
        """The outputs that `arrays` came from, for metrics."""
        return Outputs(rows.arrays["predicted"])

    def aligned(self, parts: Sequence[Predictions]) -> list[Predictions]:
        """The same predictions, coded alike, so that they can be compared or joined."""
        return list(parts)

    def columns(self, rows: Predictions) -> Arrays:
        """What `Results.predictions` shows."""
        return {"label": self.targets(rows), "predicted": self.stored_outputs(rows).predicted}

    @abstractmethod
    def can_score(self, targets: np.ndarray, among: np.ndarray) -> bool:
        """Whether test rows with these targets are scored alone. `among` has those of any split."""

    def constant_splits(self, splits: Sequence[Predictions]) -> int:
        """In how many of a learner's splits it gave all rows one answer, when it should not."""
        return 0

    # Packs. Each holds `predicted`, and the arrays that `to_pack` gives.

    def rounded_predictions(self, rows: Predictions) -> np.ndarray:
        """`predicted`, without digits that take space and move no score."""
        return rows.arrays["predicted"]

    def to_pack(self, rows: Predictions, metrics: Sequence[MetricSpec], exact: bool) -> Arrays:
        """What these metrics read beside `predicted`, rounded unless `exact`."""
        return {}

    def pack_lacks(self, metric: MetricSpec, packed_for: Sequence[MetricSpec]) -> str:
        """What the metric reads, if a pack that was made for those others does not hold it."""
        return ""

    def packed_width(self, name: str, n_classes: int) -> int:
        """How many numbers one of those arrays has for each row."""
        return 1

    def from_pack(self, packed: Arrays, tested: Predictions) -> Arrays:
        """The arrays that `to_pack` kept, for rows that have their targets and `predicted`."""
        return packed

    @abstractmethod
    def differences(self, first: Predictions, second: Predictions) -> Arrays:
        """By what they are of, how far two aligned fits are apart on each row, from 0 to 1."""

    @abstractmethod
    def losses(self, rows: Predictions) -> np.ndarray:
        """How wrong each row's prediction is."""
