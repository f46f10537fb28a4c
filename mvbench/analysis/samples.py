"""What the learners scored on one data set, at one training size, by one metric."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from mvbench.records import UNALTERED, Cell, Level, MetricRecord, Outcome, Predictions
from mvbench.store.database import Store
from mvbench.tasks import Task
from mvbench.tasks.pools import pools_of

Result = tuple[Outcome, Predictions]


@dataclass(frozen=True, slots=True)
class Summary:
    """A learner's mean and sample standard deviation over `n` splits, or over their pools.

    One split, or one pool, has std NaN.
    """

    mean: float
    std: float
    n: int


@dataclass(frozen=True, eq=False)
class Sample:
    """The input of every test within a data set.

    `scores` and `row_values` go learner -> split -> value, and hold only the splits where the
    metric is defined. `rows`, `groups` and `cells` go by split, and are the same for every learner.
    Where splits are scored together, `pooled` has each learner's score of each pool, and a split's
    score is the mean of its share of the pool's row values. `statuses` has every learner in order,
    with the commonest status of its cells, where `undefined` stands for `ok`. `test` is the task's.
    """

    metric: MetricRecord
    rows: dict[int, np.ndarray]
    groups: dict[int, np.ndarray]
    cells: dict[int, Cell]
    statuses: dict[str, str] = field(default_factory=dict)
    scores: dict[str, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))
    row_values: dict[str, dict[int, np.ndarray]] = field(default_factory=lambda: defaultdict(dict))
    pooled: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    test: str = "two-way"

    @property
    def has_row_values(self) -> bool:
        """Whether every score comes with its row values."""
        return all(
            len(self.row_values.get(learner, ())) == len(scores)
            for learner, scores in self.scores.items()
        )

    @property
    def unit(self) -> float:
        """The size of the scores, beside which round-off is judged."""
        if not self.metric.in_target_units:
            return 1.0
        sizes = [abs(fmean(each.values())) for each in self.scores.values()]
        return min(filter(None, sizes), default=1.0)

    @property
    def is_right_or_wrong(self) -> bool:
        """Whether the metric counts each row as 0 or 1, as accuracy and error do."""
        return self.has_row_values and all(
            ((values == 0) | (values == 1)).all()
            for values in (np.concatenate(list(each.values())) for each in self.row_values.values())
        )

    @classmethod
    def of(cls, members: Mapping[str, tuple["Sample", str]]) -> "Sample":
        """Learners from samples on the same splits, each given as (sample, learner), renamed."""
        first, _ = next(iter(members.values()))
        joined = cls(first.metric, {}, {}, {}, test=first.test)
        for name, (sample, learner) in members.items():
            for part in ("rows", "groups", "cells"):
                getattr(joined, part).update(getattr(sample, part))
            for part in ("statuses", "scores", "row_values", "pooled"):
                if learner in getattr(sample, part):
                    getattr(joined, part)[name] = getattr(sample, part)[learner]
        return joined

    def summaries(self) -> dict[str, Summary]:
        """The summary of each learner that has a score."""
        found = {}
        for learner, by_split in self.scores.items():
            scores = np.array(self.pooled.get(learner) or list(by_split.values()))
            std = float(scores.std(ddof=1)) if len(scores) > 1 else np.nan
            found[learner] = Summary(float(scores.mean()), std, len(by_split))
        return found


class CellResults:
    """The cells of one data set and training size, each read once, under the condition `at`.

    `unpooled` says that a split lacks a class, and that the run did not get to score the pools.
    `timed_out` names the learners with a cell that did.
    """

    def __init__(
        self, task: Task, cells: Iterable[tuple[Cell, Outcome]], store: Store, at: Level = UNALTERED
    ) -> None:
        self._task = task
        self._cells: dict[int, Cell] = {}
        self._results: dict[str, dict[int, Result]] = defaultdict(dict)
        self._rows: dict[int, Predictions] = {}
        keys: dict[str, dict[int, str]] = defaultdict(dict)
        statuses: dict[str, Counter[str]] = defaultdict(Counter)
        for cell, whole in cells:
            outcome = whole.under(at)
            self._cells.setdefault(cell.split, cell)
            statuses[cell.learner]["undefined" if outcome.status == "ok" else outcome.status] += 1
            if outcome.status == "ok":
                self._rows[cell.split] = predictions = store.predictions(cell.key, at)
                self._results[cell.learner][cell.split] = outcome, predictions
                keys[cell.learner][cell.split] = cell.key
        self._statuses = {name: counts.most_common(1)[0][0] for name, counts in statuses.items()}
        self.timed_out = tuple(name for name, counts in statuses.items() if counts["timeout"])
        self._pools: list[tuple[str, list[int], Result]] = []
        self.unpooled = False
        for pool in pools_of(task, self._rows):
            for learner, own in keys.items():
                splits = [split for split in pool if split in own]
                if splits and (result := store.pool([own[split] for split in splits], at)):
                    self._pools.append((learner, splits, result))
                elif splits:
                    self.unpooled = True

    def sample(self, metric: MetricRecord) -> Sample:
        """By pools if there are any, unless pooling leaves every row's value as it was."""
        rows = {split: each.rows for split, each in self._rows.items()}
        groups = {split: each.groups for split, each in self._rows.items()}
        alone = Sample(metric, rows, groups, self._cells, self._statuses, test=self._task.test)
        for learner, results in self._results.items():
            for split, result in results.items():
                score, values = _scored(metric, result)
                if score is not None:
                    alone.scores[learner][split] = score
                if values is not None:
                    alone.row_values[learner][split] = values
        if self.unpooled or not self._pools:
            return alone
        together = Sample(metric, rows, groups, self._cells, self._statuses)
        for learner, splits, result in self._pools:
            score, values = _scored(metric, result)
            if score is None:
                continue
            together.pooled[learner].append(score)
            together.scores[learner] |= dict.fromkeys(splits, score)
            if values is not None:
                ends = np.cumsum([len(rows[split]) for split in splits])
                for split, own in zip(splits, np.split(values, ends[:-1]), strict=True):
                    together.row_values[learner][split] = own
                    together.scores[learner][split] = float(own.mean())
        return alone if _same_row_values(alone, together) else together

    @property
    def fit_seconds(self) -> dict[str, float]:
        """Each learner's mean over its cells."""
        times = {
            learner: [o.fit_seconds for o, _ in results.values() if o.fit_seconds is not None]
            for learner, results in self._results.items()
        }
        return {learner: fmean(each) for learner, each in times.items() if each}

    @property
    def predictions(self) -> dict[str, dict[int, Predictions]]:
        """By learner and split, those of the finished cells."""
        return {
            learner: {split: rows for split, (_, rows) in results.items()}
            for learner, results in self._results.items()
        }

    def single_class_splits(self) -> dict[str, int]:
        """For each learner that gave all test rows one class, in how many splits it did."""
        counts = {
            learner: self._task.constant_splits(list(splits.values()))
            for learner, splits in self.predictions.items()
        }
        return {learner: count for learner, count in counts.items() if count}


def _scored(metric: MetricRecord, result: Result) -> tuple[float | None, np.ndarray | None]:
    score, values = result[0].scores.get(metric.name), result[1].row_values.get(metric.name)
    usable = score is not None and values is not None and np.isfinite(values).all()
    return score, values if usable else None


def _same_row_values(alone: Sample, together: Sample) -> bool:
    return together.has_row_values and all(
        np.array_equal(values, alone.row_values.get(learner, {}).get(split, ()))
        for learner, by_split in together.row_values.items()
        for split, values in by_split.items()
    )
