"""Confusion matrices, curves and diagnostics: what a learner's splits give, taken together."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from mvbench.analysis.diagnostics import Vector
from mvbench.analysis.results import Results
from mvbench.analysis.variants import degraded_copies
from mvbench.learning.clusterer import contingency
from mvbench.records import ALL_ROWS, UNALTERED, Cell, DatasetRecord, Level, Predictions
from mvbench.store.database import Store
from mvbench.tasks import CLASSIFICATION, Task, task_named
from mvbench.tasks.classification import classes_of
from mvbench.tasks.pools import pools_of

Splits = Mapping[int, Predictions]
# Where curves are evaluated. The points are closest at the ends, where good learners differ.
_GRID = (1 - np.cos(np.linspace(0, np.pi, 101))) / 2


@dataclass(frozen=True)
class LargestSize:
    """A data set's finished cells at its largest training size, by learner and best first."""

    folder: Path
    record: DatasetRecord
    cells: dict[str, list[Cell]]
    task: Task

    def predictions(self, learner: str, at: Level = UNALTERED) -> Splits:
        """The test rows of each split that has them under this condition, all coded alike."""
        with Store(self.folder) as store:
            found = {
                cell.split: store.predictions(cell.key, at)
                for cell in self.cells[learner]
                if at == UNALTERED or store.outcome(cell.key).under(at).status == "ok"
            }
        aligned = self.task.aligned(list(found.values())) if found else []
        return dict(zip(found, aligned, strict=True))

    def first_fit(self, learner: str) -> Mapping[str, np.ndarray]:
        """The arrays of the first split's test rows, or without a supervised task of all rows."""
        if not self.task.supervised:
            return self.on_all_rows(learner)
        splits = self.predictions(learner)
        rows = splits[min(splits)]
        return rows.arrays | {"labels": classes_of(rows)[rows.arrays["labels"]]}

    def on_all_rows(self, learner: str) -> Mapping[str, np.ndarray]:
        """The arrays of a learner's fit on all rows. There are none if that has not finished."""
        if self.cells[learner][0].train_size != ALL_ROWS:
            return {}
        return next(iter(self.predictions(learner).values())).arrays

    def diagnostics(self) -> dict[tuple[str, str], list[Vector]]:
        """By learner and name, the vector of each split, unless all are empty."""
        vectors: dict[tuple[str, str], list[Vector]] = {}
        with Store(self.folder) as store:
            for cell in (cell for cells in self.cells.values() for cell in cells):
                for name, value in store.outcome(cell.key).diagnostics.items():
                    if isinstance(value, list | dict):
                        vectors.setdefault((cell.learner, name), []).append(value)
        return {key: each for key, each in vectors.items() if any(each)}


def largest_sizes(results: Results) -> Iterator[LargestSize]:
    """Each data set's cells, without controls, ablations and degraded copies."""
    study, (folder, cells) = results.findings.study, results._stored
    names, metric = [each.name for each in study.learners if not each.is_control], study.metrics[0]
    degraded = degraded_copies(study.datasets)
    for dataset in results.findings.datasets:
        sizes: dict[str, list[Cell]] = {}
        for cell in cells:
            if cell.dataset == dataset.record.name and cell.learner in names:
                sizes.setdefault(cell.train_size, []).append(cell)
        if sizes and dataset.record.name not in degraded:
            size = max(sizes, key=lambda size: fmean(cell.train_rows for cell in sizes[size]))
            # A fit on all rows is not ranked itself.
            settings = {each.train_size: each for each in dataset.by(metric)}
            setting = settings.get(size) or dataset.by(metric)[-1]
            sign = -1 if metric.higher_is_better else 1
            losses = {name: sign * each.mean for name, each in setting.summaries.items()}
            order = sorted(names, key=lambda n: (n != setting.best, losses.get(n, np.inf)))
            ranked = {name: [c for c in sizes[size] if c.learner == name] for name in order}
            finished = {name: own for name, own in ranked.items() if own}
            yield LargestSize(folder, dataset.record, finished, task_named(study.task))


def observed_and_predicted(splits: Splits) -> tuple[np.ndarray, np.ndarray]:
    """Each tested row's target, and its prediction in the first split that tests it."""
    parts = [splits[split] for split in sorted(splits)]
    first = np.unique(np.concatenate([part.rows for part in parts]), return_index=True)[1]
    observed, predicted = (
        np.concatenate([part.arrays[name] for part in parts], dtype=float)[first]
        for name in ("labels", "predicted")
    )
    return observed, predicted


def class_names(splits: Splits) -> list[str]:
    """The classes as text."""
    return as_text(classes_of(next(iter(splits.values()))))


def as_text(labels: np.ndarray) -> list[str]:
    """Each label as a figure spells it."""
    return list(map(_spelling, labels.tolist()))


def confusion(splits: Splits, most: int) -> tuple[list[str], np.ndarray]:
    """Up to `most` classes, those of lowest recall, and how their rows were predicted, in percent.

    A class that was never tested has a row of NaN.
    """
    names = class_names(splits)
    counts = np.zeros((len(names), len(names)))
    for rows in splits.values():
        np.add.at(counts, (rows.arrays["labels"], rows.arrays["predicted"]), 1)
    totals = counts.sum(axis=1, keepdims=True)
    shares = 100 * counts / np.where(totals, totals, np.nan)
    kept = np.sort(np.argsort(shares.diagonal(), kind="stable")[:most])
    return [names[at] for at in kept], shares[np.ix_(kept, kept)]


def matched_contingency(
    labels: np.ndarray, clusters: np.ndarray, most: int
) -> tuple[list[str], list[str], np.ndarray]:
    """Up to `most` classes and clusters, and the percentage of each class in each cluster.

    The best one-to-one matching is on the diagonal. Other classes follow, and other clusters by
    size. The classes that are kept are those with the lowest share in their own cluster.
    """
    counts = contingency(labels, clusters)
    shares = 100 * counts / counts.sum(axis=1, keepdims=True)
    pairs = zip(*linear_sum_assignment(counts, maximize=True), strict=True)
    partners = {row: column for row, column in pairs if counts[row, column]}
    recalls = [shares[row, partners[row]] if row in partners else 0 for row in range(len(counts))]
    kept = np.argsort(recalls, kind="stable")[:most]
    rows = sorted(kept, key=lambda row: (row not in partners, row))
    matched = [partners[row] for row in rows if row in partners]
    by_size = np.argsort(-counts[rows].sum(axis=0), kind="stable")
    columns = (matched + [column for column in by_size if column not in matched])[:most]
    names = as_text(np.unique(labels)[rows]), as_text(np.unique(clusters)[columns])
    return *names, shares[np.ix_(rows, columns)]


class Points(NamedTuple):
    """A curve. `positive` is its class, or None if it is of all classes."""

    x: np.ndarray
    y: np.ndarray
    positive: str | None = None


def roc(splits: Splits, positive: Any = None) -> Points | None:
    """The true positive rate against the false positive rate, averaged vertically."""
    positive, heights = _positive(splits, positive), []
    for hits, false in _counts(splits, positive):
        heights.append(np.interp(_GRID, np.r_[0, false / false[-1]], np.r_[0, hits / hits[-1]]))
    return Points(np.r_[0, _GRID], np.r_[0, np.mean(heights, 0)], positive) if heights else None


def precision_recall(splits: Splits, positive: Any = None) -> Points | None:
    """The mean precision where each recall is first reached. Its area is average precision."""
    positive, heights = _positive(splits, positive), []
    for hits, false in _counts(splits, positive):
        heights.append((hits / (hits + false))[hits.searchsorted(np.maximum(_GRID * hits[-1], 1))])
    return Points(_GRID, np.mean(heights, 0), positive) if heights else None


def _positive(splits: Splits, named: Any) -> str | None:
    names = class_names(splits)
    if named is None:
        return names[1] if len(names) == 2 else None
    written = map(str, classes_of(next(iter(splits.values()))))
    return dict(zip(written, names, strict=True)).get(str(named), _spelling(named))


def _counts(splits: Splits, positive: str | None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """True and false positives at each threshold, for each split and class against the rest.

    As for the metrics, splits are pooled if one lacks a class, and untrained classes do not count.
    """
    scores = {
        split: rows.arrays["scores"] for split, rows in splits.items() if "scores" in rows.arrays
    }
    chosen = [at for at, name in enumerate(class_names(splits)) if positive in (None, name)]
    pools = pools_of(CLASSIFICATION, {split: splits[split] for split in scores})
    for pool in pools or [[split] for split in scores]:
        labels = np.concatenate([splits[split].arrays["labels"] for split in pool])
        columns = np.concatenate([scores[split] for split in pool])
        for at in () if np.isnan(columns).any() else chosen:
            own = labels == at
            if own.any() and not own.all() and not np.isneginf(columns[:, at]).all():
                level = np.unique(-columns[:, at], return_inverse=True)[1]
                yield np.cumsum(np.bincount(level, own)), np.cumsum(np.bincount(level, ~own))


def reliability(splits: Splits, bins: int, least: int) -> Points | None:
    """The top class's accuracy against its mean probability, in each bin with `least` rows."""
    arrays = [rows.arrays for rows in splits.values()]
    given = [(each["probabilities"], each["labels"]) for each in arrays if "probabilities" in each]
    x = np.concatenate([[], *(each.max(axis=1) for each, _ in given)])
    y = np.concatenate([[], *(each.argmax(axis=1) == labels for each, labels in given)])
    # A bin holds its upper edge, as in the metric `ece`.
    binned = pd.DataFrame({"x": x, "y": y}).groupby(np.ceil(np.round(x * bins, 9)))
    means = binned.mean()[binned.size() >= least]
    return Points(means["x"].to_numpy(), means["y"].to_numpy()) if len(means) else None


def risk(splits: Splits, positive: Any, bins: int, least: int) -> Points | None:
    """The share of the positive class against its mean probability, in bins of equal count.

    There are fewer `bins` if they would not have `least` rows each. Equal probabilities share one.
    """
    positive, names = _positive(splits, positive), class_names(splits)
    arrays = [rows.arrays for rows in splits.values() if "probabilities" in rows.arrays]
    if not arrays or positive not in names:
        return None
    at = names.index(positive)
    x = np.concatenate([each["probabilities"][:, at] for each in arrays], dtype=float)
    y = np.concatenate([each["labels"] == at for each in arrays])
    if len(x) < least or np.isnan(x).any():
        return None
    edges = np.quantile(x, np.linspace(0, 1, min(bins, len(x) // least) + 1))
    means = pd.DataFrame({"x": x, "y": y}).groupby(np.searchsorted(edges[1:-1], x)).mean()
    return Points(means["x"].to_numpy(), means["y"].to_numpy(), positive)


def _spelling(label: Any) -> str:
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)
