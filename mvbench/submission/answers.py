"""What a pack keeps of a learner's predictions: as little as gives the same scores."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from mvbench.evaluation.scoring import Metrics, scored
from mvbench.records import Cell, Outcome, Predictions
from mvbench.store.packed import PROBABILITIES, ROUNDED, SCORES, Answer
from mvbench.store.rounding import rounded

_TOLERANCE = 0.001  # in a mean score, or of one that is above 1


def among_classes(rows: Predictions, classes: np.ndarray) -> Predictions:
    """A cell's predictions, under each condition too, numbered by all the data set's classes."""
    altered = {at: each.among(classes) for at, each in rows.altered.items()}
    return replace(rows.among(classes), altered=altered)


def answers_of(
    cells: Mapping[Cell, Predictions], outcomes: Mapping[Cell, Outcome], metrics: Metrics
) -> dict[Cell, Answer]:
    """For the cells of one data set. Probabilities are rounded, unless that moves a mean score."""

    def answers(exact: bool) -> dict[Cell, Answer]:
        return {cell: _answer(rows, outcomes[cell], metrics, exact) for cell, rows in cells.items()}

    small = answers(exact=False)
    affected = [metric for metric in metrics if metric.spec.needs_probabilities]
    before = mean_scores(cells.values(), affected)
    after = mean_scores((small[cell].on(rows) for cell, rows in cells.items()), affected)
    if all(abs(after[n] - before[n]) <= _TOLERANCE * max(1, abs(before[n])) for n in before):
        return small
    return answers(exact=True)


def _answer(rows: Predictions, outcome: Outcome, metrics: Metrics, exact: bool) -> Answer:
    levels = [rows.altered[each.at] for each in outcome.altered if each.status == "ok"]
    columns = {}
    if rows.probabilities is not None and any(each.spec.needs_probabilities for each in metrics):
        if exact:
            columns[PROBABILITIES] = rows.probabilities
        else:
            columns[ROUNDED] = rounded(rows.probabilities)
    if rows.scores is not None and any(each.spec.needs_scores for each in metrics):
        columns[SCORES] = rows.scores
    return Answer(np.array([each.predicted for each in (rows, *levels)]), columns)


def mean_scores(splits: Iterable[Predictions], metrics: Metrics) -> dict[str, float]:
    """Each metric's mean over the splits on which it is defined, if there are any."""
    found: dict[str, list[float]] = {}
    for rows in splits:
        outcome, _ = scored(Outcome("ok"), replace(rows, altered={}), metrics, lenient=True)
        for name, value in outcome.scores.items():
            if value is not None:
                found.setdefault(name, []).append(value)
    return {name: float(np.mean(values)) for name, values in found.items()}
