"""What the learners scored on one data set, at one training size, by one metric."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from mvbench.store.records import Cell, MetricRecord, Outcome, Predictions


@dataclass(frozen=True, slots=True)
class Summary:
    """A learner's mean and sample standard deviation over `n` splits. One split has std NaN."""

    mean: float
    std: float
    n: int


@dataclass(frozen=True, eq=False)
class Sample:
    """The input of every test within a data set.

    `scores` and `row_values` go learner -> split -> value, and hold only the splits where the
    metric is defined. `rows`, `groups` and `cells` go by split, and are the same for every learner.
    """

    metric: MetricRecord
    rows: dict[int, np.ndarray]
    groups: dict[int, np.ndarray]
    cells: dict[int, Cell]
    scores: dict[str, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))
    row_values: dict[str, dict[int, np.ndarray]] = field(default_factory=lambda: defaultdict(dict))

    @property
    def has_row_values(self) -> bool:
        """Whether every score comes with its row values."""
        return all(
            len(self.row_values.get(learner, ())) == len(scores)
            for learner, scores in self.scores.items()
        )

    @property
    def is_right_or_wrong(self) -> bool:
        """Whether the metric counts each row as 0 or 1, as accuracy and error do."""
        return self.has_row_values and all(
            ((values == 0) | (values == 1)).all()
            for values in (np.concatenate(list(each.values())) for each in self.row_values.values())
        )

    def summaries(self) -> dict[str, Summary]:
        """The summary of each learner that has a score."""
        found = {}
        for learner, by_split in self.scores.items():
            scores = np.array(list(by_split.values()))
            std = float(scores.std(ddof=1)) if len(scores) > 1 else np.nan
            found[learner] = Summary(float(scores.mean()), std, len(scores))
        return found


def read_samples(
    cells: Iterable[tuple[Cell, Outcome]],
    metrics: Sequence[MetricRecord],
    predictions_of: Callable[[str], Predictions],
) -> list[Sample]:
    """A sample a metric from the cells of one data set and training size, each read once."""
    rows: dict[int, np.ndarray] = {}
    groups: dict[int, np.ndarray] = {}
    by_split: dict[int, Cell] = {}
    samples = [Sample(metric, rows, groups, by_split) for metric in metrics]
    for cell, outcome in cells:
        by_split.setdefault(cell.split, cell)
        if outcome.status != "ok":
            continue
        predictions = predictions_of(cell.key)
        rows.setdefault(cell.split, predictions.rows)
        groups.setdefault(cell.split, predictions.groups)
        for sample in samples:
            score = outcome.scores.get(sample.metric.name)
            if score is None:
                continue
            sample.scores[cell.learner][cell.split] = score
            values = predictions.row_values.get(sample.metric.name)
            if values is not None and np.isfinite(values).all():
                sample.row_values[cell.learner][cell.split] = values
    return samples
