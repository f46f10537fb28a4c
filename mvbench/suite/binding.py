"""Binding a suite's names to plugins. Every mistake that shows without the data is found here."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mvbench.errors import InputError, ParameterError, suggest
from mvbench.evaluation.plain import as_plain
from mvbench.evaluation.recipe import Bound, BoundLearner, Tuning
from mvbench.io import folded
from mvbench.parameters import check_parameters
from mvbench.records import Baseline
from mvbench.registry.catalogue import Registry
from mvbench.specs import MetricSpec, SearchSpec, SplitterSpec
from mvbench.store.reference import Reference
from mvbench.suite import schema
from mvbench.suite.against import check_new_names, further_metrics, inherit, with_stored_scaling
from mvbench.suite.entries import BoundDataset, EntryBinder
from mvbench.suite.lookup import find_reference, find_suite
from mvbench.suite.source import Source, Where, read_yaml
from mvbench.suite.sweeps import ALL_VIEWS, SweptCondition
from mvbench.tasks import Task, task_named

MAX_CELLS = 2_000_000
_TUNING_PARAMETERS = {"cv": ["folds"], "holdout": ["share"]}
_PLACE_COLUMNS = ["dataset", "learner", "train_size", "split"]
_CELL_COLUMNS = [*_PLACE_COLUMNS, "status", "reason", "params", "fit_seconds", "warnings"]


@dataclass(frozen=True)
class BoundSuite:
    """A suite that is ready to plan. `written` has the keys that need no binding.

    Under `oracle`, each learner with a grid is run again, tuned by the labels that score it.
    """

    name: str
    task: Task
    written: schema.Suite
    source: Source
    registry: Registry
    datasets: tuple[BoundDataset, ...]
    learners: tuple[BoundLearner, ...]
    splitter: Bound[SplitterSpec]
    metrics: tuple[Bound[MetricSpec], ...]
    conditions: tuple[SweptCondition, ...]
    tuning: Tuning
    baseline: Baseline
    unlabeled: float | str
    warnings: tuple[str, ...]
    reference: Reference | None = None
    oracle: bool = False


def load_suite(suite: str | Path | Mapping[str, Any]) -> BoundSuite:
    """Read, check and bind a suite given as a path, a shipped suite's name or a dict."""
    if isinstance(suite, Mapping):
        data, source = dict(suite), Source("suite", Path())
    else:
        data, source = read_yaml(find_suite(suite))
    written = schema.parse(data, source)
    if not written.against:
        return _Binder(written, source).suite()
    with source.blame("against"):
        reference = find_reference(written.against, source.folder)
    inherited, source = inherit(written, source, reference)
    return _Binder(inherited, source, reference).suite(written.protocol.metrics or ())


class _Binder:
    def __init__(
        self, written: schema.Suite, source: Source, reference: Reference | None = None
    ) -> None:
        self.written, self.source, self.reference = written, source, reference
        with source.blame("task"):
            self.task = task_named(written.task)
        self.stored = reference.learners if reference else []
        files = [source.folder / Path(name).expanduser() for name in written.plugins]
        for at, file in enumerate(files):
            if not file.is_file():
                raise source.error(
                    ("plugins", at), f"no file at {file}. Paths are relative to the suite."
                )
        self.registry = Registry(files, self.task.name)
        self.warnings = self.registry.warnings
        self.entries = EntryBinder(source, self.registry, self.warnings)

    def suite(self, own_metrics: Sequence[schema.Entry] = ()) -> BoundSuite:
        """`own_metrics` are those that it names beside a reference's."""
        written, protocol = self.written, self.written.protocol
        tune = protocol.tune or schema.Entry(use=self.task.tunings[0])
        tuning, entries = self._tuning(tune), self.entries
        datasets = [
            each
            for at, entry in enumerate(written.datasets)
            for each in entries.datasets(entry, ("datasets", at))
        ]
        if self.reference:  # It lists a sweep's variants one by one.
            variants = {each.name: each.variant for each in self.reference.study.datasets}
            datasets = [replace(each, variant=variants.get(each.name)) for each in datasets]
        for each in datasets:
            if each.label_noise and not (self.task.supervised and self.task.has_classes):
                problem = f"it changes the training rows' classes, and {self.task.name} has none."
                raise self.source.error((*each.where, "label_noise"), problem)
        learners = _with_one_whole_learner(
            with_stored_scaling(each, self.reference)
            for at, entry in enumerate(written.learners)
            for each in entries.learners(entry, ("learners", at), tuning)
        )
        metrics = self._metrics(
            protocol.metrics or [schema.Entry(use=self.task.metric)], self.source
        )
        if self.reference:
            own = replace(self.source, inherited=())
            asked = self._metrics(own_metrics, own)
            metrics = [*metrics, *further_metrics(asked, metrics, self.reference, own)]
        if protocol.conditions and not self.task.supervised:
            raise self.source.error(
                ("protocol", "conditions"),
                f"a condition alters the test rows of a fitted model, and {self.task.name} has "
                "none. Alter the data set with a view generator instead, as in views: [{use: "
                "missing-views, params: {per: row}, sweep: {rate: [0, 0.3, 0.5]}}].",
            )
        if tune.use == "oracle" and not any(each.has_grid for each in learners):
            self.warnings.append(
                f"{self.source.place(('protocol', 'tune'))}: no learner has a 'grid', so the "
                "oracle has nothing to choose from."
            )
        conditions = [
            entries.condition(entry, ("protocol", "conditions", at))
            for at, entry in enumerate(protocol.conditions)
        ]
        for parts in (datasets, learners, metrics, conditions):
            self._check_distinct(parts)
        check_new_names(learners, self.reference, self.source)
        taken = [*_CELL_COLUMNS, "condition", "level"] if conditions else _CELL_COLUMNS
        for metric in metrics:
            if metric.name in taken:
                message = f"results.csv already has a column '{metric.name}'. Use another 'name'."
                raise self.source.error(metric.where, message)
        baseline = self._baseline(learners)
        self._check_published(
            [each.name for each in datasets], [*(each.name for each in learners), *self.stored]
        )
        return BoundSuite(
            name=written.name or Path(self.source.label).stem,
            task=self.task,
            written=written,
            source=self.source,
            registry=self.registry,
            datasets=tuple(datasets),
            learners=tuple(learners),
            splitter=self._splitter(len(datasets) * len(learners)),
            metrics=tuple(metrics),
            conditions=tuple(conditions),
            tuning=tuning,
            baseline=baseline,
            unlabeled=self._unlabeled(tuning),
            warnings=tuple(self.warnings),
            reference=self.reference,
            oracle=tune.use == "oracle",
        )

    def _metrics(self, entries: Sequence[schema.Entry], source: Source) -> list[Bound[MetricSpec]]:
        binder = EntryBinder(source, self.registry, self.warnings)
        return [
            binder.bind(MetricSpec, entry, ("protocol", "metrics", at))
            for at, entry in enumerate(entries)
        ]

    def _splitter(self, pairings: int) -> Bound[SplitterSpec]:
        entry = self.written.protocol.split or schema.Entry(use=self.task.splitter)
        bound = self.entries.bind(SplitterSpec, entry, ("protocol", "split"))
        n_splits = bound.spec.n_splits
        if n_splits and (cells := pairings * n_splits(**bound.all_params)) > MAX_CELLS:
            problem = f"these splits make {cells:,} cells. The limit is {MAX_CELLS:,}."
            raise self.source.error(bound.where, problem)
        return bound

    def _tuning(self, entry: schema.Entry) -> Tuning:
        where, ways = ("protocol", "tune"), self.task.tunings
        with self.source.blame(*where):
            if not isinstance(entry.use, str) or entry.use not in ways:
                hint = suggest(entry.use, ways)
                raise InputError(f"{self.task.name} has no tuning named '{entry.use}'. {hint}")
            known = _TUNING_PARAMETERS.get(entry.use, [])
            if entry.params and not known:
                raise InputError(f"'{entry.use}' takes no parameters.")
            if unknown := [name for name in entry.params if name not in known]:
                hint = suggest(unknown[0], known)
                raise ParameterError(unknown[0], f"no parameter named '{unknown[0]}'. {hint}")
            check_parameters(Tuning, entry.params, supplied=3)
        search = self.entries.bind(SearchSpec, self.written.protocol.search, ("protocol", "search"))
        if self.task.supervised:
            return Tuning(entry.use, search, **entry.params)
        criterion = self.entries.bind(MetricSpec, schema.Entry(use=ways[0]), where)
        return Tuning(ways[0] if entry.use == "oracle" else entry.use, search, criterion)

    def _unlabeled(self, tuning: Tuning) -> float | str:
        unlabeled, validates = self.written.protocol.unlabeled, tuning.method == "half-test"
        if unlabeled == "validation" and not validates:
            raise self.source.error(
                ("protocol", "unlabeled"),
                "only 'tune: half-test' has validation rows. Use a share, 'test' or 'none'.",
            )
        protocol, place = self.written.protocol, self.source.place(("protocol", "unlabeled"))
        if unlabeled == "test" and protocol.conditions and not self.reference:
            self.warnings.append(
                f"{place}: with conditions, no learner trains on the test rows. To give "
                "semi-supervised learners some held-out rows, set a share."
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

    def _baseline(self, learners: Sequence[BoundLearner]) -> Baseline:
        """`compare.baseline`, with each sweep that it names written out."""
        baseline, where = self.written.compare.baseline, ("compare", "baseline")
        if baseline is None and self.reference:
            return learners[0].name if learners else self.reference.study.baseline
        names = [*(each.name for each in learners), *self.stored]
        swept = {each.name: each.variant for each in learners if each.variant}

        def check(name: str, *place: str) -> None:
            if name not in names:
                raise self.source.error((*where, *place), _not_in_suite("learner", name, names))

        if baseline == "sweep" and baseline not in names:
            firsts = {(v.line, v.parameter): name for name, v in reversed(swept.items())}
            pairs = {name: firsts[v.line, v.parameter] for name, v in swept.items()}
            if len(pairs) == len(firsts):
                raise self.source.error(where, "no learner has a 'sweep' of two values or more.")
            return {name: first for name, first in pairs.items() if name != first}
        if not isinstance(baseline, dict):
            if baseline:
                check(baseline)
            return baseline
        pairs = {}
        for key, other in baseline.items():
            if key == other:
                raise self.source.error((*where, key), f"'{key}' cannot be its own baseline.")
            family = [name for name in swept if swept[name].of == key and key not in names]
            for name in (other,) if family else (key, other):
                check(name, key)
            pairs |= {name: other for name in family or [key] if name != other}
        return pairs

    def _check_published(self, datasets: list[str], learners: list[str]) -> None:
        """These only warn, so that a suite still runs with an entry commented out."""
        published = self.written.published
        for dataset, row in published.scores.items() if published else ():
            where: Where = ("published", "scores", dataset)
            mentions = [(where, "data set", dataset, datasets)]
            # Other names are quoted rivals, unless they are a learner's spelt another way.
            slips = [name for name in row if folded(name) in map(folded, learners)]
            mentions += [((*where, learner), "learner", learner, learners) for learner in slips]
            self.warnings += [
                f"{self.source.place(place)}: {_not_in_suite(kind, name, names)}"
                for place, kind, name, names in mentions
                if name not in names
            ]


def _not_in_suite(kind: str, name: str, names: list[str]) -> str:
    return f"the suite has no {kind} named '{name}'. {suggest(name, names)}"


def _with_one_whole_learner(learners: Iterable[BoundLearner]) -> list[BoundLearner]:
    """An ablation is compared with its learner on all views, which the suite may also list."""

    def setup(each: BoundLearner) -> Any:
        steps = [(step.spec, step.name, step.params) for step in each.pipeline]
        keys = [each.grid, each.views, each.calibrate, each.fill, each.written_threshold]
        return as_plain([each.spec, each.params, steps, keys])

    kept: list[BoundLearner] = []
    named: dict[str, int] = {}
    for new in learners:
        at = named.setdefault(new.name, len(kept))
        old = kept[at] if at < len(kept) else None
        if old is None or not (old.ablate or new.ablate):
            kept.append(new)
        elif setup(old) == setup(new):
            ablate = tuple(dict.fromkeys(old.ablate + new.ablate))
            kept[at] = replace(old, ablate=ablate, latex=old.latex or new.latex)
        elif old.ablate and not new.ablate:
            kept[at], named[new.name] = replace(old, name=old.name + ALL_VIEWS), len(kept)
            kept.append(new)
        else:  # Two ablations of one name stay as they are, to be refused.
            kept.append(new if old.ablate else replace(new, name=new.name + ALL_VIEWS))
    return kept
