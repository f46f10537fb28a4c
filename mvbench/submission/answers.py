"""What a pack keeps of a learner's predictions: as little as gives the same scores."""

from collections.abc import Iterable, Mapping

import numpy as np

from mvbench.evaluation.faults import recorded_warnings
from mvbench.evaluation.scoring import Scorer
from mvbench.records import Cell, Outcome, Predictions
from mvbench.store.packed import Answer

_TOLERANCE = 0.001  # in a mean score, or of one that is above 1


def answers_of(
    cells: Mapping[Cell, Predictions], outcomes: Mapping[Cell, Outcome], scorer: Scorer
) -> dict[Cell, Answer]:
    """For the cells of one data set. Numbers are rounded, unless that moves a mean score."""
    small = {cell: answer(rows, outcomes[cell], scorer, False) for cell, rows in cells.items()}
    before = mean_scores(cells.values(), scorer)
    after = mean_scores((small[cell].on(scorer.task, rows) for cell, rows in cells.items()), scorer)
    if all(abs(after[n] - before[n]) <= _TOLERANCE * max(1, abs(before[n])) for n in before):
        return small
    return {cell: answer(rows, outcomes[cell], scorer, True) for cell, rows in cells.items()}


def answer(rows: Predictions, outcome: Outcome, scorer: Scorer, exact: bool) -> Answer:
    """One cell as a pack keeps it."""
    levels = [rows, *(rows.altered[each.at] for each in outcome.altered if each.status == "ok")]
    columns = scorer.task.to_pack(rows, [metric.spec for metric in scorer.metrics], exact)
    predicted = [
        each.arrays["predicted"] if exact else scorer.task.rounded_predictions(each)
        for each in levels
    ]
    return Answer(np.array(predicted), columns)


def mean_scores(splits: Iterable[Predictions], scorer: Scorer) -> dict[str, float]:
    """Each metric's mean over the splits on which it is defined, if there are any."""
    found: dict[str, list[float]] = {}
    with recorded_warnings():
        for rows in splits:
            for name, value in scorer.scores(rows).values.items():
                if value is not None:
                    found.setdefault(name, []).append(value)
    return {name: float(np.mean(values)) for name, values in found.items()}
