"""The data frames of `Results`. Most are also CSV files."""

import json
from collections.abc import Sequence
from dataclasses import astuple, fields
from typing import Any

import pandas as pd

from mvbench.analysis.across import PairwiseTest
from mvbench.analysis.findings import Findings
from mvbench.records import ALL_ROWS, Cell, Outcome
from mvbench.wording import level_value

PLACE = ("dataset", "learner", "train_size", "split")


def scores_frame(findings: Findings, cells: Sequence[tuple[Cell, Outcome]]) -> pd.DataFrame:
    """A row per cell, whatever became of it."""
    metrics = [metric.name for metric in findings.study.metrics]
    rows = [
        (
            *place_of(cell),
            outcome.status,
            outcome.reason,
            *map(outcome.scores.get, metrics),
            json.dumps(outcome.params, ensure_ascii=False),
            outcome.fit_seconds,
            "; ".join(outcome.warnings),
        )
        for cell, outcome in cells
    ]
    columns = [*PLACE, "status", "reason", *metrics]
    columns += ["params", "fit_seconds", "warnings"]
    return frame_of(findings, rows, columns, floats=[*metrics, "fit_seconds"])


def summary_frame(findings: Findings) -> pd.DataFrame:
    """A row for each data set, training size, metric and learner that has a score."""
    rows = [
        (dataset.record.name, learner, setting.train_size, setting.metric.name, s.mean, s.std, s.n)
        for dataset in findings.datasets
        for setting in dataset.settings
        for learner, s in (
            setting.summaries | dataset.ablations.get((setting.train_size, setting.metric.name), {})
        ).items()
    ]
    rows += [
        (dataset.record.name, learner, ALL_ROWS, metric, s.mean, s.std, s.n)
        for dataset in findings.datasets
        for metric, summaries in dataset.all_rows.items()
        for learner, s in summaries.items()
    ]
    columns = ["dataset", "learner", "train_size", "metric", "mean", "std", "n"]
    return frame_of(findings, rows, columns, floats=["mean", "std"])


def comparisons_frame(findings: Findings) -> pd.DataFrame:
    """A row per comparison, by the default test and then by each further one."""
    rows = []
    for dataset in findings.datasets:
        for setting in dataset.settings:
            place = dataset.record.name, setting.train_size, setting.metric.name
            for c in setting.comparisons + setting.further:
                rows.append(
                    (*place, c.a, c.b, c.test, c.difference, c.low, c.high, c.p, c.p_adjusted)
                )
    floats = ["difference", "low", "high", "p", "p_adjusted"]
    columns = ["dataset", "train_size", "metric", "a", "b", "test", *floats]
    return frame_of(findings, rows, columns, floats=floats)


def ranks_frame(findings: Findings) -> pd.DataFrame:
    """A row for each learner of each ranking across data sets, best first."""
    rows = [
        (s.train_size, s.metric.name, learner, rank, len(s.ranking.datasets))
        for s in findings.rankings
        for learner, rank in s.ranking.mean_ranks.items()
    ]
    columns = ["train_size", "metric", "learner", "mean_rank", "datasets"]
    return frame_of(findings, rows, columns, floats=["mean_rank"])


def across_frame(findings: Findings) -> pd.DataFrame:
    """A row per comparison across data sets."""
    rows = [
        (s.train_size, s.metric.name, *astuple(test))
        for s in findings.rankings
        for test in s.ranking.pairs
    ]
    columns = ["train_size", "metric", *(field.name for field in fields(PairwiseTest))]
    return frame_of(
        findings, rows, columns, floats=["difference", "p", "p_adjusted", "low", "high"]
    )


def conditions_frame(findings: Findings, cells: Sequence[tuple[Cell, Outcome]]) -> pd.DataFrame:
    """A row for each cell and each level of a condition."""
    metrics = [m.name for m in findings.study.metrics if m.name not in ("condition", "level")]
    rows = [
        (*place_of(cell), each.at.condition, each.at.level, *map(each.scores.get, metrics))
        for cell, outcome in cells
        for each in outcome.altered
    ]
    return frame_of(findings, rows, [*PLACE, "condition", "level", *metrics], floats=metrics)


def sweeps_frame(findings: Findings) -> pd.DataFrame:
    """A row for each learner at each level of each sweep, by the first metric."""
    rows = []
    for sweep in findings.sweeps:
        for step in sweep.steps:
            level = sweep.kind, sweep.name, step.level, step.setting.metric.name
            for learner, summary in step.setting.summaries.items():
                place = sweep.dataset, learner, sweep.train_size
                low, high = step.intervals.get(learner, (None, None))
                change: tuple[Any, ...] = (None,) * 5
                if c := step.changes.get(learner):
                    change = c.difference, c.low, c.high, c.p_adjusted, c.verdict
                rows.append((*place, *level, summary.mean, summary.std, low, high, *change))
    floats = ["mean", "std", "low", "high", "change", "change_low", "change_high", "p_adjusted"]
    columns = [*PLACE[:3], "kind", "sweep", "level", "metric", *floats, "verdict"]
    return frame_of(findings, rows, columns, floats)


def place_of(cell: Cell) -> tuple[str, str, str, int]:
    """A cell's values of the columns `PLACE`."""
    return cell.dataset, cell.learner, cell.train_size, cell.split


def frame_of(
    findings: Findings, rows: Sequence[tuple[Any, ...]], columns: list[str], floats: list[str]
) -> pd.DataFrame:
    """The rows under these columns, of which `floats` may lack values."""
    frame = pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(floats, float))
    return with_numbers(findings, frame)


def with_numbers(findings: Findings, frame: pd.DataFrame) -> pd.DataFrame:
    """The frame, with numbers in place of the training sizes and levels that are numbers."""
    if "level" in frame and "level" not in (metric.name for metric in findings.study.metrics):
        levels = {text: level_value(text) for text in frame["level"].unique()}
        frame["level"] = frame["level"].map(levels)
    # Decided over the whole study, so that the frames can be joined on this column.
    sizes = list({c.train_size for dataset in findings.datasets for c in dataset.settings})
    sizes += [ALL_ROWS] if any(dataset.all_rows for dataset in findings.datasets) else []
    numbers = pd.to_numeric(pd.Series(sizes, index=sizes, dtype=object), errors="coerce")
    if numbers.notna().all():
        frame["train_size"] = frame["train_size"].map(numbers).astype(numbers.dtype)
    return frame
