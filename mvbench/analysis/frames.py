"""The data frames of `Results`. The first three are also the CSV files."""

import json
from collections.abc import Sequence
from dataclasses import astuple, fields
from typing import Any

import pandas as pd

from mvbench.analysis.across import PairwiseTest
from mvbench.analysis.findings import Findings
from mvbench.store.records import Cell, Outcome


def scores_frame(findings: Findings, cells: Sequence[tuple[Cell, Outcome]]) -> pd.DataFrame:
    """A row per cell, whatever became of it."""
    metrics = [metric.name for metric in findings.study.metrics]
    rows = [
        (
            *(cell.dataset, cell.learner, cell.train_size, cell.split),
            *(outcome.status, outcome.reason),
            *map(outcome.scores.get, metrics),
            json.dumps(outcome.params, ensure_ascii=False),
            outcome.fit_seconds,
            "; ".join(outcome.warnings),
        )
        for cell, outcome in cells
    ]
    columns = ["dataset", "learner", "train_size", "split", "status", "reason", *metrics]
    columns += ["params", "fit_seconds", "warnings"]
    return _frame(findings, rows, columns, floats=[*metrics, "fit_seconds"])


def summary_frame(findings: Findings) -> pd.DataFrame:
    """A row for each data set, training size, metric and learner that has a score."""
    rows = [
        (dataset.record.name, learner, setting.train_size, setting.metric.name, s.mean, s.std, s.n)
        for dataset in findings.datasets
        for setting in dataset.settings
        for learner, s in setting.summaries.items()
    ]
    columns = ["dataset", "learner", "train_size", "metric", "mean", "std", "n"]
    return _frame(findings, rows, columns, floats=["mean", "std"])


def comparisons_frame(findings: Findings) -> pd.DataFrame:
    """A row per comparison, by the default test and then by each further one."""
    rows = [
        (
            *(dataset.record.name, setting.train_size, setting.metric.name),
            *(c.a, c.b, c.test, c.difference, c.low, c.high, c.p, c.p_adjusted),
        )
        for dataset in findings.datasets
        for setting in dataset.settings
        for c in setting.comparisons + setting.further
    ]
    floats = ["difference", "low", "high", "p", "p_adjusted"]
    columns = ["dataset", "train_size", "metric", "a", "b", "test", *floats]
    return _frame(findings, rows, columns, floats=floats)


def ranks_frame(findings: Findings) -> pd.DataFrame:
    """A row for each learner of each ranking across data sets, best first."""
    rows = [
        (s.train_size, s.metric.name, learner, rank, len(s.ranking.datasets))
        for s in findings.rankings
        for learner, rank in s.ranking.mean_ranks.items()
    ]
    columns = ["train_size", "metric", "learner", "mean_rank", "datasets"]
    return _frame(findings, rows, columns, floats=["mean_rank"])


def across_frame(findings: Findings) -> pd.DataFrame:
    """A row per comparison across data sets."""
    rows = [
        (s.train_size, s.metric.name, *astuple(test))
        for s in findings.rankings
        for test in s.ranking.pairs
    ]
    columns = ["train_size", "metric", *(field.name for field in fields(PairwiseTest))]
    return _frame(findings, rows, columns, floats=["difference", "p", "p_adjusted", "low", "high"])


def _frame(
    findings: Findings, rows: Sequence[tuple[Any, ...]], columns: list[str], floats: list[str]
) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(floats, float))
    # Decided over the whole study, so that the frames can be joined on this column.
    sizes = list({c.train_size for dataset in findings.datasets for c in dataset.settings})
    numbers = pd.to_numeric(pd.Series(sizes, index=sizes, dtype=object), errors="coerce")
    if numbers.notna().all():
        frame["train_size"] = frame["train_size"].map(numbers).astype(numbers.dtype)
    return frame
