"""Holding a pack's cells to the same cells, fitted again.

Round-off differs between processors, so a few predictions may differ, but in no learner's favour.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from mvbench.evaluation.scoring import Metrics
from mvbench.records import UNALTERED, LearnerRecord, Level, Outcome, Predictions
from mvbench.store.rounding import restored, rounded
from mvbench.submission.answers import mean_scores

SLOWEST_MACHINE = 30  # times as slow as another
_ROUND_OFF = 0.01  # in a share of predictions, a mean probability or a score
_CHANCE = 0.001  # that round-off leans so far toward the labels
_TIMED_CELLS = 3  # The time of fewer may be that of imports.


@dataclass(frozen=True)
class Refitted:
    """A cell as the pack has it, and as it came out here."""

    stored: Outcome
    stored_rows: Predictions
    fresh: Outcome
    fresh_rows: Predictions

    def under(self, at: Level) -> tuple[Predictions, Predictions]:
        """The stored and the fresh predictions."""
        if at == UNALTERED:
            return self.stored_rows, self.fresh_rows
        return self.stored_rows.altered[at], self.fresh_rows.altered[at]

    @property
    def levels(self) -> list[Level]:
        """Those that both have."""
        return [
            UNALTERED,
            *(at for at in self.stored_rows.altered if at in self.fresh_rows.altered),
        ]


def with_rounding(rows: Predictions) -> Predictions:
    """With the probabilities that a pack would have kept."""
    if rows.probabilities is None:
        return rows
    return replace(rows, probabilities=restored(rounded(rows.probabilities)))


def agreement(cells: Sequence[Refitted]) -> str:
    """How many predictions differ, under all conditions together."""
    if not cells:
        return "it has no predictions to compare"
    differing = _differing([cell.under(at) for cell in cells for at in cell.levels])
    return f"{differing.sum():,} of {differing.size:,} predictions differ"


def problems(cells: Sequence[Refitted], metrics: Metrics) -> Iterator[str]:
    """What is wrong with a learner's cells on one data set."""
    for at in dict.fromkeys(at for cell in cells for at in cell.levels):
        pairs = [cell.under(at) for cell in cells if at in cell.levels]
        where = "" if at == UNALTERED else f"under {at.condition} {at.level}, "
        yield from (where + problem for problem in _of_one_level(pairs, metrics))
    yield from _of_probabilities(cells)
    for cell in cells:
        if cell.stored_rows.altered.keys() != cell.fresh_rows.altered.keys():
            yield "it has predictions under other conditions"
        if cell.fresh.batch_dependent and not cell.stored.batch_dependent:
            yield "its predictions depend on the other test rows, and it is not marked so"
        marked = {each.at for each in cell.stored.altered if each.filled}
        if any(each.filled and each.at not in marked for each in cell.fresh.altered):
            yield "it is given means for absent views, and is not marked so"


def overall_problems(
    cells: Sequence[Refitted], fresh: LearnerRecord, stored: LearnerRecord
) -> Iterator[str]:
    """What is wrong with a learner's cells on all data sets together."""
    yield from _lean([cell.under(UNALTERED) for cell in cells])
    if fresh.transductive and not stored.transductive:
        yield "it sees the test rows, and is not marked so"
    if fresh.is_control != stored.is_control:
        yield "the pack and the suite disagree on whether it is a control"
    too_fast = [
        (cell.stored.fit_seconds or 0) * SLOWEST_MACHINE < (cell.fresh.fit_seconds or 0)
        for cell in cells
    ]
    if len(cells) >= _TIMED_CELLS and all(too_fast):
        yield f"every stored time is under 1/{SLOWEST_MACHINE} of that measured here"


def _differing(pairs: Sequence[tuple[Predictions, Predictions]]) -> np.ndarray:
    return np.concatenate([stored.predicted != fresh.predicted for stored, fresh in pairs])


def _of_one_level(
    pairs: Sequence[tuple[Predictions, Predictions]], metrics: Metrics
) -> Iterator[str]:
    differing = _differing(pairs)
    if differing.mean() > _ROUND_OFF:
        yield f"{differing.sum():,} of {differing.size:,} predictions differ"
    yield from _lean(pairs)
    for metric in metrics:
        # A pack may lack a metric's value on some splits, or on all.
        scored = [pair for pair in pairs if mean_scores([pair[0]], [metric])]
        stored = mean_scores([pair[0] for pair in scored], [metric]).get(metric.name)
        fresh = mean_scores([pair[1] for pair in scored], [metric]).get(metric.name)
        if stored is None:
            continue
        if fresh is None:
            yield f"{metric.name} is stored as {stored:.4g}, and has no value here"
        elif abs(stored - fresh) > _ROUND_OFF * max(1, abs(fresh)):
            yield f"{metric.name} is stored as {stored:.4g}, and is {fresh:.4g} here"


def _lean(pairs: Sequence[tuple[Predictions, Predictions]]) -> Iterator[str]:
    """A sign test on the rows that just one of the two has right."""
    gains = np.concatenate(
        [
            (stored.predicted == stored.labels).astype(int) - (fresh.predicted == fresh.labels)
            for stored, fresh in pairs
        ]
    )
    better, worse = np.sum(gains > 0), np.sum(gains < 0)
    if stats.binom.sf(better - 1, better + worse, 0.5) < _CHANCE:
        yield (
            f"the stored predictions lean toward the labels: {better:,} are right that are wrong "
            f"here, and {worse:,} the reverse"
        )


def _of_probabilities(cells: Sequence[Refitted]) -> Iterator[str]:
    distances = []
    for cell in cells:
        stored, fresh = (rows.probabilities for rows in cell.under(UNALTERED))
        if stored is not None and fresh is None:
            yield "it has probabilities that the learner does not give"
        elif stored is not None and fresh is not None:
            distances.append(np.abs(stored - fresh).sum(axis=1) / 2)
    if distances and not (distance := np.concatenate(distances).mean()) <= _ROUND_OFF:
        yield f"its probabilities differ by {distance:.3f} on average"
