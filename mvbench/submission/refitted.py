"""Holding a pack's cells to the same cells, fitted again.

Round-off differs between processors, so a few predictions may differ, but in no learner's favour.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from mvbench.evaluation.scoring import Scorer
from mvbench.records import UNALTERED, LearnerRecord, Level, Outcome, Predictions
from mvbench.submission.answers import mean_scores
from mvbench.tasks import Task

SLOWEST_MACHINE = 30  # times as slow as another
_ROUND_OFF = 0.01  # in a share of predictions, a mean probability or a score
_CHANCE = 0.001  # that round-off leans so far toward the labels
_TIMED_CELLS = 3  # The time of fewer may be that of imports.
_Pairs = Sequence[tuple[Predictions, Predictions]]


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


def agreement(task: Task, cells: Sequence[Refitted]) -> str:
    """How many predictions differ, under all conditions together."""
    if not cells:
        return "it has no predictions to compare"
    pairs = [cell.under(at) for cell in cells for at in cell.levels]
    return _told("predictions", _differences(task, pairs)["predictions"])


def problems(cells: Sequence[Refitted], scorer: Scorer) -> Iterator[str]:
    """What is wrong with a learner's cells on one data set."""
    for at in dict.fromkeys(at for cell in cells for at in cell.levels):
        pairs = [cell.under(at) for cell in cells if at in cell.levels]
        where = "" if at == UNALTERED else f"under {at.condition} {at.level}, "
        yield from (where + problem for problem in _of_one_level(pairs, scorer))
    for cell in cells:
        if cell.stored_rows.altered.keys() != cell.fresh_rows.altered.keys():
            yield "it has predictions under other conditions"
        if cell.fresh.batch_dependent and not cell.stored.batch_dependent:
            yield "its predictions depend on the other test rows, and it is not marked so"
        if cell.fresh.order_dependent and not cell.stored.order_dependent:
            yield "its clusters depend on the order of the rows, and it is not marked so"
        marked = {each.at for each in cell.stored.altered if each.filled}
        if any(each.filled and each.at not in marked for each in cell.fresh.altered):
            yield "it is given means for absent views, and is not marked so"


def overall_problems(
    task: Task, cells: Sequence[Refitted], fresh: LearnerRecord, stored: LearnerRecord
) -> Iterator[str]:
    """What is wrong with a learner's cells on all data sets together."""
    yield from _lean(task, [cell.under(UNALTERED) for cell in cells])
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


def _differences(task: Task, pairs: _Pairs) -> dict[str, np.ndarray]:
    found = defaultdict(list)
    for pair in pairs:
        for name, distances in task.differences(*pair).items():
            found[name].append(distances)
    return {name: np.concatenate(parts) for name, parts in found.items()}


def _told(name: str, distances: np.ndarray) -> str:
    if distances.dtype == bool:
        return f"{distances.sum():,} of {distances.size:,} {name} differ"
    return f"its {name} differ by {distances.mean():.3f} on average"


def _of_one_level(pairs: _Pairs, scorer: Scorer) -> Iterator[str]:
    for name, distances in _differences(scorer.task, pairs).items():
        if not distances.mean() <= _ROUND_OFF:  # NaN fails too.
            yield _told(name, distances)
    yield from _lean(scorer.task, pairs)
    scores = [[mean_scores([rows], scorer) for rows in pair] for pair in pairs]
    for metric in scorer.metrics:
        # A pack may lack a metric's value on some splits, or on all.
        name = metric.name
        both = [(ours[name], theirs.get(name, np.nan)) for ours, theirs in scores if name in ours]
        if both:
            stored, fresh = np.mean(both, axis=0)
            if not abs(stored - fresh) <= _ROUND_OFF * max(1, abs(stored)):
                yield f"{name} is stored as {stored:.4g}, and is {fresh:.4g} here"


def _lean(task: Task, pairs: _Pairs) -> Iterator[str]:
    """A sign test on the rows where one of the two is the better."""
    gains = np.concatenate([task.losses(fresh) - task.losses(stored) for stored, fresh in pairs])
    better, worse = np.sum(gains > 0), np.sum(gains < 0)
    if stats.binom.sf(better - 1, better + worse, 0.5) < _CHANCE:
        yield (
            f"the stored predictions lean toward the labels: {better:,} are better than they are "
            f"here, and {worse:,} are worse"
        )
