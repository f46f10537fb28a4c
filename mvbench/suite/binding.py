"""Binding a suite's names to plugins. Every mistake that shows without the data is found here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from mvbench.errors import InputError, suggest
from mvbench.evaluation.grid import Axes, expand_axis, points, probes
from mvbench.evaluation.recipe import Bound, BoundLearner, Tuning
from mvbench.io import folded
from mvbench.parameters import check_parameters
from mvbench.registry.catalogue import Registry
from mvbench.specs import (
    DatasetSpec,
    LearnerSpec,
    MetricSpec,
    Spec,
    SplitterSpec,
    ViewGeneratorSpec,
)
from mvbench.suite import schema
from mvbench.suite.lookup import find_suite
from mvbench.suite.objects import spec_of
from mvbench.suite.source import Source, Where, read_yaml

S = TypeVar("S", bound=Spec)
MAX_CELLS = 2_000_000
TUNINGS = ("cv", "half-test", "none")
_CELL_COLUMNS = (
    *("dataset", "learner", "train_size", "split", "status", "reason"),
    *("params", "fit_seconds", "warnings"),
)


@dataclass(frozen=True)
class BoundDataset(Bound[DatasetSpec]):
    pipeline: tuple[Bound[ViewGeneratorSpec], ...]
    distinct: bool
    sample: int | None


@dataclass(frozen=True)
class BoundSuite:
    """A suite that is ready to plan. `written` has the keys that need no binding."""

    name: str
    written: schema.Suite
    source: Source
    registry: Registry
    datasets: tuple[BoundDataset, ...]
    learners: tuple[BoundLearner, ...]
    splitter: Bound[SplitterSpec]
    metrics: tuple[Bound[MetricSpec], ...]
    tuning: Tuning
    unlabeled: float | str
    warnings: tuple[str, ...]


def load_suite(suite: str | Path | Mapping[str, Any]) -> BoundSuite:
    """Read, check and bind a suite given as a path, a shipped suite's name or a dict."""
    if isinstance(suite, Mapping):
        data, source = dict(suite), Source("suite", Path())
    else:
        data, source = read_yaml(find_suite(suite))
    return _Binder(schema.parse(data, source), source).suite()


class _Binder:
    def __init__(self, written: schema.Suite, source: Source) -> None:
        self.written, self.source = written, source
        files = [source.folder / Path(name).expanduser() for name in written.plugins]
        for at, file in enumerate(files):
            if not file.is_file():
                raise source.error(
                    ("plugins", at), f"no file at {file}. Paths are relative to the suite."
                )
        self.registry = Registry(files)
        self.warnings = self.registry.warnings

    def suite(self) -> BoundSuite:
        written, protocol = self.written, self.written.protocol
        tuning = self._tuning(protocol.tune)
        datasets = [self._dataset(at, entry) for at, entry in enumerate(written.datasets)]
        learners = [self._learner(at, entry, tuning) for at, entry in enumerate(written.learners)]
        metrics = [
            self._bind(MetricSpec, entry, ("protocol", "metrics", at))
            for at, entry in enumerate(protocol.metrics)
        ]
        for entries in (datasets, learners, metrics):
            self._check_distinct(entries)
        for metric in metrics:
            if metric.name in _CELL_COLUMNS:
                message = f"results.csv already has a column '{metric.name}'. Use another 'name'."
                raise self.source.error(metric.where, message)
        self._check_mentions([each.name for each in datasets], [each.name for each in learners])
        return BoundSuite(
            name=written.name or Path(self.source.label).stem,
            written=written,
            source=self.source,
            registry=self.registry,
            datasets=tuple(datasets),
            learners=tuple(learners),
            splitter=self._splitter(),
            metrics=tuple(metrics),
            tuning=tuning,
            unlabeled=self._unlabeled(tuning),
            warnings=tuple(self.warnings),
        )

    def _bind(
        self, kind: type[S], entry: schema.Reference, where: Where, tuned: Axes | None = None
    ) -> Bound[S]:
        with self.source.blame(*where, "use"):
            spec = spec_of(kind, entry.use, self.registry)
        with self.source.blame(*where):
            for point in probes(tuned or {}):
                check_parameters(spec.make, entry.params | point, spec.supplied)
        return Bound(spec, entry.params, self.registry.owner(spec), entry.name or spec.name, where)

    def _splitter(self) -> Bound[SplitterSpec]:
        written = self.written
        bound = self._bind(SplitterSpec, written.protocol.split, ("protocol", "split"))
        if bound.spec.n_splits:
            cells = bound.spec.n_splits(**bound.all_params)
            if (cells := cells * len(written.datasets) * len(written.learners)) > MAX_CELLS:
                problem = f"these splits make {cells:,} cells. The limit is {MAX_CELLS:,}."
                raise self.source.error(bound.where, problem)
        return bound

    def _dataset(self, at: int, entry: schema.DatasetEntry) -> BoundDataset:
        bound = self._bind(DatasetSpec, entry, ("datasets", at))
        pipeline = [
            self._bind(ViewGeneratorSpec, step, ("datasets", at, "views", position))
            for position, step in enumerate(entry.views)
        ]
        return BoundDataset(
            **vars(bound), pipeline=tuple(pipeline), distinct=entry.distinct, sample=entry.sample
        )

    def _learner(self, at: int, entry: schema.LearnerEntry, tuning: Tuning) -> BoundLearner:
        where = ("learners", at)
        grid: Axes = {}
        for name, values in (entry.grid or {}).items():
            with self.source.blame(*where, "grid", name):
                if name in entry.params:
                    raise InputError(f"'{name}' is also fixed under 'params'. Keep one of the two.")
                grid[name] = expand_axis(values)
        with self.source.blame(*where, "grid"):
            size = len(points(grid))
        bound = self._bind(LearnerSpec, entry, where, grid)
        if tuning.method == "none" and size > 1:
            place = self.source.place((*where, "grid"))
            self.warnings.append(f"{place}: 'tune' is 'none', so only the first point is used.")
            grid = {name: values[:1] for name, values in grid.items()}
        by_default = entry.grid is None and tuning.method != "none"
        views = None if entry.views is None else tuple(entry.views)
        return BoundLearner(
            **vars(bound), grid=None if by_default else grid, views=views, latex=entry.latex
        )

    def _tuning(self, entry: schema.Reference) -> Tuning:
        with self.source.blame("protocol", "tune"):
            if entry.use not in TUNINGS:
                raise InputError(f"no tuning named '{entry.use}'. {suggest(entry.use, TUNINGS)}")
            if entry.params and entry.use != "cv":
                raise InputError(f"'{entry.use}' takes no parameters.")
            check_parameters(Tuning, entry.params, supplied=1)
        return Tuning(entry.use, **entry.params)

    def _unlabeled(self, tuning: Tuning) -> float | str:
        unlabeled, validates = self.written.protocol.unlabeled, tuning.method == "half-test"
        if unlabeled == "validation" and not validates:
            raise self.source.error(
                ("protocol", "unlabeled"),
                "only 'tune: half-test' has validation rows. Use a share, 'test' or 'none'.",
            )
        return unlabeled or ("validation" if validates else "test")

    def _check_distinct(self, entries: Sequence[Bound[Any]]) -> None:
        seen: dict[str, Bound[Any]] = {}
        for entry in entries:
            if (first := seen.setdefault(entry.name, entry)) is not entry:
                raise self.source.error(
                    entry.where,
                    f"the name '{entry.name}' is already taken ({self.source.place(first.where)})."
                    " Give one of them another 'name'.",
                )

    def _check_mentions(self, datasets: list[str], learners: list[str]) -> None:
        mentions: list[tuple[Where, str, str, list[str]]] = []
        baseline = self.written.compare.baseline
        if isinstance(baseline, dict):
            for learner, other in baseline.items():
                at = ("compare", "baseline", learner)
                if learner == other:
                    raise self.source.error(at, f"'{learner}' cannot be its own baseline.")
                mentions += [(at, "learner", name, learners) for name in (learner, other)]
        elif baseline:
            mentions.append((("compare", "baseline"), "learner", baseline, learners))
        published = self.written.published
        for dataset, row in published.scores.items() if published else ():
            where = ("published", "scores", dataset)
            mentions.append((where, "data set", dataset, datasets))
            # Other names are quoted rivals, unless they are a learner's spelt another way.
            slips = [name for name in row if folded(name) in map(folded, learners)]
            mentions += [((*where, learner), "learner", learner, learners) for learner in slips]
        for place, kind, name, names in mentions:
            if name in names:
                continue
            message = f"the suite has no {kind} named '{name}'. {suggest(name, names)}"
            if place[0] == "compare":
                raise self.source.error(place, message)
            # Not an error, so that a suite still runs with an entry commented out.
            self.warnings.append(f"{self.source.place(place)}: {message}")
