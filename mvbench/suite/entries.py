"""Binding one entry of a suite: its plugin, its parameters, and the variants of its sweep."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from mvbench.errors import InputError, ParameterError
from mvbench.evaluation.features import split_point, step_params
from mvbench.evaluation.grid import Axes, Point, expand_axis, probes, size_of
from mvbench.evaluation.recipe import Bound, BoundLearner, Pipeline, Threshold, Tuning
from mvbench.evaluation.search import check_ranges
from mvbench.parameters import check_parameters
from mvbench.records import LABEL_NOISE, Variant
from mvbench.registry.catalogue import Registry
from mvbench.specs import (
    ConditionSpec,
    DatasetSpec,
    LearnerSpec,
    MetricSpec,
    Spec,
    ViewGeneratorSpec,
)
from mvbench.suite import schema
from mvbench.suite.objects import spec_of
from mvbench.suite.source import Source, Where
from mvbench.suite.sweeps import (
    ABLATIONS,
    Sweep,
    SweptCondition,
    sweep_values,
    variants,
    view_sets,
)

S = TypeVar("S", bound=Spec)


@dataclass(frozen=True)
class BoundDataset(Bound[DatasetSpec]):
    pipeline: Pipeline
    distinct: bool
    sample: int | None
    variant: Variant | None
    positive: str | float | None
    label_noise: float


@dataclass
class EntryBinder:
    """Mistakes are raised with their place in `source`, and doubts are added to `warnings`."""

    source: Source
    registry: Registry
    warnings: list[str]

    def bind(
        self, kind: type[S], entry: schema.Entry, where: Where, varied: Axes | None = None
    ) -> Bound[S]:
        """An entry whose parameters suit its spec, at every value of the `varied` ones."""
        bound = self._unchecked(kind, entry, where)
        with self.source.blame(*where):
            for point in probes(varied or {}):
                check_parameters(bound.spec.make, entry.params | point, bound.spec.supplied)
        return bound

    def _unchecked(self, kind: type[S], entry: schema.Entry, where: Where) -> Bound[S]:
        with self.source.blame(*where, "use"):
            spec = spec_of(kind, entry.use, self.registry)
        return Bound(spec, entry.params, self.registry.owner(spec), entry.name or spec.name, where)

    def _sweep(self, entry: schema.Swept, where: Where) -> Sweep:
        with self.source.blame(*where):
            for name in entry.sweep or {}:
                if name in entry.params:
                    raise ParameterError(name, _twice(name, "fixed under 'params'"))
            return {name: sweep_values(name, each) for name, each in (entry.sweep or {}).items()}

    def _variants(
        self, name: str, sweep: Sweep, where: Where
    ) -> list[tuple[str, Point, Variant | None]]:
        with self.source.blame(*where):
            return list(variants(name, sweep))

    def condition(self, entry: schema.Swept, where: Where) -> SweptCondition:
        """A condition. Its default levels may follow the data, so planning checks those."""
        sweep, bound = self._sweep(entry, where), self._unchecked(ConditionSpec, entry, where)
        self._variants(bound.name, sweep, where)
        if entry.sweep is not None or not bound.spec.sweep:
            self.bind(ConditionSpec, entry, where, dict(sweep))
        return SweptCondition(**vars(bound), sweep=None if entry.sweep is None else sweep)

    def datasets(self, entry: schema.DatasetEntry, where: Where) -> Iterator[BoundDataset]:
        """A data set for each combination of its rates of label noise and its swept values."""
        bound = self.bind(DatasetSpec, entry, where)
        steps, sweep, owners = [], Sweep(), {}
        rates = entry.label_noise or 0.0
        if isinstance(rates, list):
            with self.source.blame(*where):
                sweep[LABEL_NOISE] = sweep_values(LABEL_NOISE, rates)
        for position, step in enumerate(entry.views):
            own = self._sweep(step, (*where, "views", position))
            steps.append(self.bind(ViewGeneratorSpec, step, (*where, "views", position), dict(own)))
            for name, levels in own.items():
                label = f"{steps[-1].name}{position}__{name}" if name in sweep else name
                sweep[label], owners[label] = levels, (position, name)
        for name, point, variant in self._variants(bound.name, sweep, where):
            if variant and point.get(LABEL_NOISE) == 0:  # Clean labels need no mention.
                name = variant.line
            pipeline = list(steps)
            for label, (at, parameter) in owners.items():
                pipeline[at] = _with(pipeline[at], {parameter: point[label]})
            yield BoundDataset(
                **vars(replace(bound, name=name)),
                pipeline=tuple(pipeline),
                distinct=entry.distinct,
                sample=entry.sample,
                variant=variant,
                positive=entry.positive,
                label_noise=point[LABEL_NOISE] if isinstance(rates, list) else rates,
            )

    def learners(
        self, entry: schema.LearnerEntry, where: Where, tuning: Tuning
    ) -> Iterator[BoundLearner]:
        """A learner for each combination of its swept values."""
        sweep = self._sweep(entry, where)
        grid = self._grid(entry, where, sweep, tuning)
        with self.source.blame(*where):
            ablate = _take_ablations(sweep, entry)
        steps = [
            self._unchecked(ViewGeneratorSpec, step, (*where, "pipeline", at))
            for at, step in enumerate(entry.pipeline)
        ]
        learner = BoundLearner(
            **vars(self._unchecked(LearnerSpec, entry, where)),
            grid=None if entry.grid is None and tuning.method != "none" else grid,
            views=None if entry.views is None else tuple(entry.views),
            latex=entry.latex,
            pipeline=tuple(steps),
            calibrate=entry.calibrate,
            ablate=ablate,
            fill=entry.fill,
            threshold=self._threshold(entry.threshold, (*where, "threshold")),
        )
        varied = grid | {name: levels for name, levels in sweep.items() if name != "views"}
        for point in probes(varied):
            self._check_point(learner, entry.params | point)
        if tuning.method == "none" and size_of(grid) > 1:
            place = self.source.place((*where, "grid"))
            self.warnings.append(f"{place}: 'tune' is 'none', so only the first point is used.")
            learner = replace(learner, grid={name: [v] for name, v in probes(grid)[0].items()})
        for name, point, variant in self._variants(learner.name, sweep, where):
            views = point.pop("views", learner.views)
            fixed = entry.params | point
            yield replace(
                learner,
                name=name,
                params=split_point(learner, fixed)[1],
                pipeline=tuple(_with(step, step_params(step, fixed)) for step in steps),
                views=views,
                variant=variant,
            )

    def _threshold(self, written: Any, where: Where) -> Threshold | None:
        if not isinstance(written, str):
            return written
        metric = self.bind(MetricSpec, schema.Entry(use=written), where)
        if metric.spec.needs_scores or metric.spec.needs_probabilities:
            problem = f"no threshold changes {written}. Name a metric of the predicted classes."
            raise self.source.error(where, problem)
        if metric.spec.needs_uncertainty:
            problem = f"{written} needs uncertainty. Name a metric of the predicted classes alone."
            raise self.source.error(where, problem)
        return metric

    def _grid(self, entry: schema.LearnerEntry, where: Where, sweep: Sweep, tuning: Tuning) -> Axes:
        grid: Axes = {}
        for name, values in (entry.grid or {}).items():
            with self.source.blame(*where, "grid", name):
                if name in entry.params:
                    raise InputError(_twice(name, "fixed under 'params'"))
                if name in sweep:
                    raise InputError(_twice(name, "under 'sweep'"))
                grid[name] = expand_axis(values)
        with self.source.blame(*where, "grid"):
            size_of(grid)
        with self.source.blame(*where):
            check_ranges(tuning.search, grid)
        return grid

    def _check_point(self, learner: BoundLearner, point: Point) -> None:
        with self.source.blame(*learner.where):
            check_parameters(learner.spec.make, split_point(learner, point)[1])
        for at, step in enumerate(learner.pipeline):
            own = step_params(step, point)
            if own and any(other.name == step.name for other in learner.pipeline[:at]):
                problem = f"two steps are named '{step.name}'. Give one of them another 'name'."
                raise self.source.error(step.where, problem)
            with self.source.blame(*step.where):
                try:
                    check_parameters(step.spec.make, {**step.params, **own})
                except ParameterError as error:
                    if error.name not in own:
                        raise
                    with self.source.blame(*learner.where):
                        raise ParameterError(f"{step.name}__{error.name}", str(error)) from None


def _take_ablations(sweep: Sweep, entry: schema.LearnerEntry) -> tuple[str, ...]:
    """Remove `each` and `all-but-one` from a learner's sweep, or else check its lists of views."""
    levels: Sequence[Any] = sweep.get("views", ())
    if ablate := tuple(level for level in levels if isinstance(level, str) and level in ABLATIONS):
        if len(ablate) < len(levels) or len(sweep) > 1:
            problem = f"'{ablate[0]}' cannot be swept along with other values. Use two entries."
            raise ParameterError("views", problem)
        sweep.clear()
    elif levels and entry.views is not None:
        raise ParameterError("views", _twice("views", "set for the learner"))
    elif levels:
        sweep["views"] = view_sets(levels)
    return ablate


def _with(part: Bound[S], params: Mapping[str, Any]) -> Bound[S]:
    return replace(part, params={**part.params, **params})


def _twice(name: str, how: str) -> str:
    return f"'{name}' is also {how}. Keep one of the two."
