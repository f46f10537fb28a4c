"""Scores along a sweep: of a condition, a generator, label noise, a parameter, or the views."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from mvbench.analysis.comparisons import Comparison, compare, default_test
from mvbench.analysis.samples import CellResults, Sample
from mvbench.analysis.scales import scale_of
from mvbench.analysis.settings import DatasetComparison, setting_of
from mvbench.records import (
    LABEL_NOISE,
    Baseline,
    Cell,
    DatasetRecord,
    LearnerRecord,
    Outcome,
    Study,
)
from mvbench.store.database import Store
from mvbench.tasks import task_named

Kind = Literal["condition", "generator", "labels", "learner", "ablation"]
UNALTERED_LEVEL = "unaltered"
ALL_VIEWS_LEVEL = "all"
_Members = dict[str, tuple[Sample, str]]


@dataclass(frozen=True)
class Step:
    """The learners at one level of a sweep.

    `intervals` has the confidence interval of each one's mean. `changes` compares each with itself
    at its first level. The `filled` ones were given training means in place of absent views.
    """

    level: str
    setting: DatasetComparison
    intervals: dict[str, tuple[float, float]]
    changes: dict[str, Comparison]
    filled: frozenset[str]


@dataclass(frozen=True)
class Sweep:
    """A sweep of `parameter` on one data set at one training size, by the first metric.

    `name` is a condition's, and else the parameter's. Where learners are swept, each is named
    without the parameter. The changes of all `steps` are one family for Holm's adjustment.
    `scale` is as in a `DatasetComparison`.
    """

    kind: Kind
    name: str
    parameter: str
    dataset: str
    steps: tuple[Step, ...]
    scale: float = 1.0

    @property
    def train_size(self) -> str:
        return self.steps[0].setting.train_size

    @property
    def learners(self) -> list[str]:
        """All that stand at any level, in order."""
        settings = (step.setting for step in self.steps)
        return list(dict.fromkeys(name for s in settings for name in (*s.summaries, *s.gaps)))


@dataclass
class _Level:
    members: _Members = field(default_factory=dict)
    filled: set[str] = field(default_factory=set)

    def add(self, sample: Sample, learner: str, name: str, *, filled: bool) -> None:
        if learner in sample.statuses:
            self.members[name] = sample, learner
            self.filled |= {name} if filled else set()


class SweepFinder:
    """Takes one data set and training size at a time, and keeps only what later ones need."""

    def __init__(self, study: Study, baseline: Baseline, store: Store) -> None:
        self._study, self._baseline, self._store = study, baseline, store
        self._found: list[Sweep] = []
        self._generated: dict[tuple[str, str, str], dict[str, _Level]] = defaultdict(_levels)

    def add(
        self,
        record: DatasetRecord,
        block: Sequence[tuple[Cell, Outcome]],
        tested: CellResults,
        ablated: CellResults,
    ) -> None:
        """`tested` has the `block` of the suite's own learners, and `ablated` their ablations."""
        study = self._study
        if not (record.conditions or record.variant or study.ablations or self._swept):
            return
        sample = tested.sample(study.metrics[0])
        for name, parameter, levels in self._conditions(record, block, sample):
            self._add("condition", name, parameter, record.name, levels, self._baseline)
        if variant := record.variant:
            place = variant.line, variant.parameter, block[0][0].train_size
            self._generated[place][variant.level] = _whole(sample, set(record.filled))
        by_parameter: dict[str, dict[str, _Level]] = defaultdict(_levels)
        for each in self._swept:
            if v := each.variant:
                level = by_parameter[v.parameter][v.level]
                level.add(sample, each.name, v.line, filled=each.name in record.filled)
        for parameter, levels in by_parameter.items():
            self._add("learner", parameter, parameter, record.name, levels)
        self._add(
            "ablation", "views", "views", record.name, self._ablation(record, sample, ablated)
        )

    def sweeps(self) -> tuple[Sweep, ...]:
        """All sweeps, once every data set has been added."""
        for (line, parameter, _), levels in self._generated.items():
            kind: Kind = "labels" if parameter == LABEL_NOISE else "generator"
            self._add(kind, parameter, parameter, line, levels, self._baseline)
        self._generated.clear()
        return tuple(self._found)

    @property
    def _swept(self) -> list[LearnerRecord]:
        return [each for each in self._study.learners if each.variant]

    def _conditions(
        self, record: DatasetRecord, block: Sequence[tuple[Cell, Outcome]], unaltered: Sample
    ) -> Iterator[tuple[str, str, dict[str, _Level]]]:
        filled = defaultdict(set)
        for cell, outcome in block:
            for each in filter(lambda each: each.filled, outcome.altered):
                filled[each.at].add(cell.learner)
        for line, parameter in dict.fromkeys((v.line, v.parameter) for v in record.conditions):
            levels = {UNALTERED_LEVEL: _whole(unaltered, set(record.filled))}
            for variant in (each for each in record.conditions if each.line == line):
                sample = CellResults(
                    task_named(self._study.task), block, self._store, variant.at
                ).sample(unaltered.metric)
                levels[variant.level or "altered"] = _whole(sample, filled[variant.at])
            yield line, parameter, levels

    def _ablation(
        self, record: DatasetRecord, whole: Sample, ablated: CellResults
    ) -> dict[str, _Level]:
        levels, sample = _levels(), ablated.sample(whole.metric)
        variants = {each.name: each.variant for each in self._study.ablations if not each.oracle}
        for name in sample.statuses:
            if v := variants.get(name):
                levels[ALL_VIEWS_LEVEL].add(whole, v.line, v.line, filled=v.line in record.filled)
                level = f"{v.level} alone" if v.level == ALL_VIEWS_LEVEL else v.level
                levels[level].add(sample, name, v.line, filled=name in record.filled)
        return levels

    def _add(
        self,
        kind: Kind,
        name: str,
        parameter: str,
        dataset: str,
        levels: Mapping[str, _Level],
        baseline: Baseline = None,
    ) -> None:
        levels = {text: level for text, level in levels.items() if level.members}
        samples = {text: Sample.of(level.members) for text, level in levels.items()}
        if sum(bool(sample.scores) for sample in samples.values()) < 2:
            return
        alpha, changes = self._study.alpha, _changes(samples, self._study.alpha)
        steps = (
            Step(
                level=text,
                setting=setting_of(sample, baseline, alpha),
                intervals=_intervals(sample, alpha),
                changes=changes[text],
                filled=frozenset(levels[text].filled),
            )
            for text, sample in samples.items()
        )
        record = next(
            each
            for each in self._study.datasets
            if dataset in (each.name, each.variant.line if each.variant else None)
        )
        scale = scale_of(record, self._study.metrics[0])
        self._found.append(Sweep(kind, name, parameter, dataset, tuple(steps), scale))


def _levels() -> dict[str, _Level]:
    return defaultdict(_Level)


def _whole(sample: Sample, filled: set[str]) -> _Level:
    return _Level({name: (sample, name) for name in sample.statuses}, filled)


def _changes(samples: Mapping[str, Sample], alpha: float) -> dict[str, dict[str, Comparison]]:
    """By level and learner, the learner there minus itself at the first level that it has."""
    places = [(level, name) for level, sample in samples.items() for name in sample.statuses]
    joined = Sample.of({str(at): (samples[level], name) for at, (level, name) in enumerate(places)})
    firsts = {name: at for at, (_, name) in reversed(list(enumerate(places)))}
    pairs = [(str(at), str(firsts[n])) for at, (_, n) in enumerate(places) if at != firsts[n]]
    found: dict[str, dict[str, Comparison]] = {level: {} for level in samples}
    for change in compare(joined, pairs, default_test(joined), alpha):
        level, name = places[int(change.a)]
        found[level][name] = replace(change, a=level, b=places[int(change.b)][0])
    return found


def _intervals(sample: Sample, alpha: float) -> dict[str, tuple[float, float]]:
    """Those of the default test, for each learner's difference from a score of zero."""
    zero, test = "", default_test(sample)
    beside = Sample.of({name: (sample, name) for name in sample.statuses})
    beside.scores[zero] = dict.fromkeys(sample.rows, 0.0)
    if sample.has_row_values:
        beside.row_values[zero] = {
            split: np.zeros(len(rows)) for split, rows in sample.rows.items()
        }
    means = {name: summary.mean for name, summary in sample.summaries().items()}
    return {
        c.a: (means[c.a] + c.low - c.difference, means[c.a] + c.high - c.difference)
        for c in compare(beside, [(name, zero) for name in means], test, alpha)
        if not math.isnan(c.low)
    }
