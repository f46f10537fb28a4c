"""Reading a table of scores that was made elsewhere, wide or long."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np

from mvbench.errors import InputError, suggest
from mvbench.io.tables.reading import read_table
from mvbench.io.tables.table import Table, folded

_DATASET = (
    "dataset",
    "data set",
    "datasets",
    "data sets",
    "dataset name",
    "data",
    "task",
    "problem",
)
_LEARNER = ("learner", "method", "model", "classifier", "algorithm", "classifier name", "estimator")
_SCORE = ("score", "mean", "value", "accuracy", "acc")
_BOOKKEEPING = (
    "",
    "split",
    "fold",
    "seed",
    "run",
    "repeat",
    "n",
    "std",
    "train size",
    "fit seconds",
)
_PLUS_MINUS = re.compile(r"\s*(±|\+/?-|\$?\\pm).*")


@dataclass(frozen=True)
class ScoreTable:
    """`scores` goes data set -> learner -> score. `metric` is "" if the file does not name it."""

    scores: dict[str, dict[str, float]]
    metric: str
    notes: tuple[str, ...]


def read_scores(path: Path, metric: str | None = None) -> ScoreTable:
    """Read a row per data set with a column per learner; or a row per score, with both named in it.

    Repeated scores are averaged. `metric` picks among a long table's metrics.
    """
    table = read_table(path, header=True)
    cells = [[_PLUS_MINUS.sub("", cell) for cell in row] for row in table.cells.tolist()]
    bare = replace(table, cells=np.array(cells, dtype=table.cells.dtype))
    datasets, learners = table.find(*_DATASET), table.find(*_LEARNER)
    if datasets and learners:
        entries, name = _long(table, bare, datasets[0], learners[0], metric)
    else:
        entries, name = _wide(table, bare, datasets or learners), metric or ""
        if learners:  # A row per learner, and a column per data set.
            entries = [(dataset, learner, score) for learner, dataset, score in entries]
    spelling: dict[tuple[int, str], str] = {}
    found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for *names, score in entries:
        dataset, learner = (spelling.setdefault((i, folded(n)), n) for i, n in enumerate(names))
        found[dataset][learner] += [] if math.isnan(score) else [score]
    notes = list(table.notes)
    if any(len(each) > 1 for row in found.values() for each in row.values()):
        notes.append("A learner's several scores on one data set were averaged.")
    scores = {d: {name: fmean(s) for name, s in row.items() if s} for d, row in found.items()}
    return ScoreTable(scores, name, tuple(notes))


Entries = list[tuple[str, str, float]]


def _wide(table: Table, bare: Table, named: list[int]) -> Entries:
    worded = [at for at in range(table.width) if bare.numbers(at)[1].mean() > 0.5]
    first = next(iter(named or worded or table.find("")), None)
    rows = [f"row {line}" for line in table.lines] if first is None else _names(table, first)
    columns = [
        at for at in range(table.width) if at != first and at not in table.find(*_BOOKKEEPING)
    ]
    headings = [(table.names or ())[at] for at in columns if at not in worded]
    if twice := [name for name in headings if len(table.find(name)) > 1]:
        raise InputError(f"{table.source}: two columns are headed '{twice[0]}'. Rename one.")
    return [
        (row, name, score)
        for name in headings
        for row, score in zip(rows, _scores(bare, table.find(name)[0]), strict=True)
    ]


def _long(
    table: Table, bare: Table, dataset: int, learner: int, metric: str | None
) -> tuple[Entries, str]:
    keep, name = np.ones(len(table), dtype=bool), ""
    if kinds := table.find("metric"):
        metrics = _names(table, kinds[0])
        name = _pick(table, metric, list(dict.fromkeys(metrics)))
        keep, metric = np.array(metrics) == name, None
    for sizes in table.find("train size"):
        if len(set(table.cells[keep, sizes].tolist()) - {""}) > 1:
            raise InputError(f"{table.source} has several training sizes. Keep the rows of one.")
    others = {dataset, learner, *kinds, *table.find(*_BOOKKEEPING)}
    numeric = [
        (table.names or ())[at]
        for at in range(table.width)
        if at not in others and np.isfinite((parsed := bare.numbers(at))[0]).sum() > parsed[1].sum()
    ]
    usual = [heading for heading in numeric if folded(heading) in _SCORE]
    heading = _pick(table, metric, usual if len(usual) == 1 and not metric else numeric)
    scores = _scores(bare, table.find(heading)[0])
    entries = zip(_names(table, dataset), _names(table, learner), scores, strict=True)
    return [entry for entry, kept in zip(entries, keep, strict=True) if kept], name or heading


def _pick(table: Table, wanted: str | None, metrics: list[str]) -> str:
    if not metrics:
        raise InputError(f"{table.source} has no column of scores.")
    if wanted is None and len(metrics) > 1:
        raise InputError(f"{table.source} has {', '.join(metrics)}. Pick one with --metric.")
    for name in metrics:
        if wanted is None or folded(name) == folded(wanted):
            return name
    raise InputError(f"{table.source} has no metric '{wanted}'. {suggest(wanted, metrics)}")


def _names(table: Table, column: int) -> list[str]:
    names = table.cells[:, column].tolist()
    if "" in names:
        raise InputError(f"{table.place(names.index(''), column)}: the name is missing.")
    return [" ".join(name.split()) for name in names]


def _scores(table: Table, column: int) -> list[float]:
    values, is_text = table.numbers(column)
    for row in np.flatnonzero(is_text | np.isinf(values))[:1]:
        raise InputError(
            f"{table.place(row, column)}: '{table.cells[row, column]}' is not a score. "
            "Leave the cell empty if there is none."
        )
    return values.tolist()
