"""What tuning cost and chose, and whether its grid looks too narrow."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from mvbench.analysis.significance.inference import ROUND_OFF
from mvbench.records import Cell, Outcome

_FEWEST_CELLS = 3

Edge = Literal["lowest", "highest"]


@dataclass(frozen=True)
class Choices:
    """The values that tuning gave one parameter of one learner on one data set.

    `counts` has each chosen value, as text, with its number of cells, commonest first. `edge` is
    set if in over half of the cells that end of the grid beat every other value outright.
    """

    dataset: str
    learner: str
    parameter: str
    counts: tuple[tuple[str, int], ...]
    edge: Edge | None = None
    at_edge: int = 0

    @property
    def cells(self) -> int:
        """The number of cells that tuned the parameter."""
        return sum(count for _, count in self.counts)


@dataclass(frozen=True)
class Budget:
    """The fewest and most grid points that a learner tried in a cell, and fits that it took.

    `fits` is None where the store does not say.
    """

    learner: str
    points: tuple[int, int]
    fits: tuple[int, int] | None


@dataclass
class _Tally:
    values: Counter[str] = field(default_factory=Counter)
    edges: Counter[Edge] = field(default_factory=Counter)


class TuningTally:
    """Takes cells one at a time, so that their trials need not all be held."""

    def __init__(self) -> None:
        self._tallies: dict[tuple[str, str, str], _Tally] = {}
        self._costs: dict[str, set[tuple[int, int | None]]] = defaultdict(set)

    def add(self, cell: Cell, outcome: Outcome) -> None:
        """Count the cell's choice of each parameter that had more than one value to choose from."""
        if outcome.status == "ok":
            self._costs[cell.learner].add((len(outcome.trials) or 1, outcome.fits))
        for name, value in outcome.params.items():
            if any(trial.params.get(name) != value for trial in outcome.trials):
                tally = self._tallies.setdefault((cell.dataset, cell.learner, name), _Tally())
                tally.values[_text(value)] += 1
                if edge := _edge(outcome, name):
                    tally.edges[edge] += 1

    def budgets(self) -> Iterator[Budget]:
        """Each learner's budget, in the order of the cells."""
        for learner, costs in self._costs.items():
            points, fits = [each for each, _ in costs], [each for _, each in costs if each]
            span = (min(fits), max(fits)) if fits else None
            yield Budget(learner, (min(points), max(points)), span)

    def choices(self) -> Iterator[Choices]:
        """The choices, in the order of the cells."""
        for names, tally in self._tallies.items():
            counts, cells = tuple(tally.values.most_common()), tally.values.total()
            often = [(edge, n) for edge, n in tally.edges.items() if n > cells / 2]
            edge, at_edge = often[0] if often and cells >= _FEWEST_CELLS else (None, 0)
            yield Choices(*names, counts, edge, at_edge)


def _edge(outcome: Outcome, name: str) -> Edge | None:
    """The end of a numeric axis that won outright. A tie gives no reason to widen the grid."""
    value = outcome.params[name]
    axis: list[Any] = [trial.params.get(name) for trial in outcome.trials]
    if name == "view" or not _is_scale(axis) or value == 0:
        return None
    scores = [trial.score for trial in outcome.trials if trial.params == outcome.params]
    if not scores or (score := scores[0]) is None:
        return None
    rivals = (trial.score for trial in outcome.trials if trial.params[name] != value)
    if any(each is not None and abs(each - score) <= ROUND_OFF for each in rivals):
        return None
    return "lowest" if value == min(axis) else "highest" if value == max(axis) else None


def _is_scale(axis: Iterable[Any]) -> bool:
    """Whether an axis has three numbers or more, and is not just the positions of views."""
    values = list(axis)
    if not all(type(value) in (int, float) for value in values):
        return False
    distinct = sorted(set(values))
    return len(distinct) >= 3 and distinct != list(range(len(distinct)))


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return value if isinstance(value, str) else json.dumps(value)
