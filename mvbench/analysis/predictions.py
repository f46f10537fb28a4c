"""Confusion matrices, curves and diagnostics: what a learner's splits give, taken together."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from mvbench.analysis.findings import Findings
from mvbench.store.database import Store
from mvbench.store.pools import pools_of
from mvbench.store.records import Cell, DatasetRecord, Predictions

Splits = Mapping[int, Predictions]
# Where curves are evaluated. The points are closest at the ends, where good learners differ.
GRID = (1 - np.cos(np.linspace(0, np.pi, 101))) / 2


@dataclass(frozen=True)
class LargestSize:
    """A data set's finished cells at its largest training size. They are read on request.

    `cells` goes by learner, from the best by the first metric to the worst.
    """

    folder: Path
    record: DatasetRecord
    cells: dict[str, list[Cell]]

    def predictions(self, learner: str) -> Splits:
        """The unaltered test rows of each split, all numbered by the same classes."""
        with Store(self.folder) as store:
            found = {cell.split: store.predictions(cell.key) for cell in self.cells[learner]}
        classes = np.unique(np.concatenate([rows.classes for rows in found.values()]))
        return {split: rows.among(classes) for split, rows in found.items()}

    def diagnostics(self, learner: str) -> dict[str, pd.DataFrame]:
        """Each vector's `mean` and `std` by item, over the splits that have the item."""
        vectors: dict[str, list[pd.Series]] = {}
        with Store(self.folder) as store:
            for cell in self.cells[learner]:
                for name, value in store.outcome(cell.key).diagnostics.items():
                    if isinstance(value, list | dict) and value:
                        vectors.setdefault(name, []).append(pd.Series(value, dtype=float))
        tables = {name: pd.concat(each, axis=1, sort=False) for name, each in vectors.items()}
        return {
            name: pd.DataFrame({"mean": table.mean(axis=1), "std": table.std(axis=1)})
            for name, table in tables.items()
            if table.notna().any(axis=None)
        }


def largest_sizes(findings: Findings, folder: Path, cells: Sequence[Cell]) -> Iterator[LargestSize]:
    """For each data set among the finished `cells`, those of the study's own learners."""
    names, metric = [each.name for each in findings.study.learners], findings.study.metrics[0]
    sign = -1 if metric.higher_is_better else 1
    for dataset in findings.datasets:
        if not (
            own := [c for c in cells if c.dataset == dataset.record.name and c.learner in names]
        ):
            continue
        setting = max(
            (each for each in dataset.by(metric) if each.train_size in {c.train_size for c in own}),
            key=lambda each: fmean(c.train_rows for c in own if c.train_size == each.train_size),
        )
        losses = {name: sign * round(each.mean, 12) for name, each in setting.summaries.items()}
        ranked = {
            name: [c for c in own if (c.learner, c.train_size) == (name, setting.train_size)]
            for name in sorted(names, key=lambda name: losses.get(name, np.inf))
        }
        yield LargestSize(folder, dataset.record, {n: each for n, each in ranked.items() if each})


def confusion(splits: Splits) -> tuple[list[str], np.ndarray]:
    """The classes, and how each one's test rows were predicted, in shares. NaN if it has none."""
    classes = next(iter(splits.values())).classes
    counts = np.zeros((len(classes), len(classes)))
    for rows in splits.values():
        np.add.at(counts, (rows.labels, rows.predicted), 1)
    totals = counts.sum(axis=1, keepdims=True)
    return list(map(_spelling, classes.tolist())), counts / np.where(totals, totals, np.nan)


@dataclass(frozen=True, eq=False)
class MeanCurve:
    """A curve's `heights` over `GRID`. `positive` is None for the macro average of the classes.

    `pooled` says that some splits gave one curve together, because one of them lacks a class.
    """

    heights: np.ndarray
    positive: str | None
    pooled: bool


def roc(hits: np.ndarray, retrieved: np.ndarray) -> np.ndarray:
    """The true positive rate at each false positive rate of `GRID`, from counts by threshold."""
    false = retrieved - hits
    return np.interp(GRID, np.r_[0, false / false[-1]], np.r_[0, hits / hits[-1]])


def precision_recall(hits: np.ndarray, retrieved: np.ndarray) -> np.ndarray:
    """The precision where each recall of `GRID` is first reached. Its area is average precision."""
    return (hits / retrieved)[np.searchsorted(hits, np.maximum(GRID * hits[-1], 1))]


def mean_curve(
    splits: Splits, curve: Callable[[np.ndarray, np.ndarray], np.ndarray], positive: Any = None
) -> MeanCurve | None:
    """The vertical average of one-vs-rest curves over classes and splits, or None without scores.

    Of two classes the later is positive, unless `positive` names one.
    """
    scores = {split: rows.scores for split, rows in splits.items() if rows.scores is not None}
    names = list(map(_spelling, next(iter(splits.values())).classes.tolist()))
    if positive is None and len(names) == 2:
        positive = names[1]
    positive = None if positive is None else _spelling(positive)
    chosen = [at for at, name in enumerate(names) if positive in (None, name)]
    pools, means = pools_of({split: splits[split] for split in scores}), []
    for pool in pools or [[split] for split in scores]:
        labels = np.concatenate([splits[split].labels for split in pool])
        columns = np.concatenate([scores[split] for split in pool])
        if curves := [curve(*counts) for counts in _counts(labels, columns, chosen)]:
            means.append(np.mean(curves, axis=0))
    return MeanCurve(np.mean(means, axis=0), positive, bool(pools)) if means else None


def _counts(
    labels: np.ndarray, scores: np.ndarray, classes: Collection[int]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each class that was trained on and tested: its rows, and all rows, above each score."""
    if np.isnan(scores).any():
        return
    for at in classes:
        own = labels == at
        if own.any() and not own.all() and not np.isneginf(scores[:, at]).all():
            level = np.unique(-scores[:, at], return_inverse=True)[1]
            yield np.cumsum(np.bincount(level, own)), np.cumsum(np.bincount(level))


def reliability(splits: Splits, bins: int) -> pd.DataFrame:
    """The top class's mean `confidence` and `accuracy`, and the `rows`, in each bin that has any."""
    given = [(r.probabilities, r.labels) for r in splits.values() if r.probabilities is not None]
    confidence = np.concatenate([[], *(each.max(axis=1) for each, _ in given)])
    right = np.concatenate([[], *(each.argmax(axis=1) == labels for each, labels in given)])
    # A bin holds its upper edge, as in the metric `ece`.
    binned = pd.DataFrame({"confidence": confidence, "accuracy": right}).groupby(
        np.ceil(np.round(confidence * bins, 9))
    )
    return binned.mean().assign(rows=binned.size())


def _spelling(label: Any) -> str:
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)
