"""Records of what a run was: its data, its learners, its suite and its machine."""

import platform
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import numpy as np
import psutil

from mvbench.data.dataset import Dataset
from mvbench.data.rows import Rows
from mvbench.data.views import Views
from mvbench.evaluation.grid import written_axis
from mvbench.evaluation.partition import Partition
from mvbench.evaluation.plain import as_plain
from mvbench.evaluation.recipe import Bound, BoundLearner
from mvbench.evaluation.scoring import Scorer
from mvbench.planning.keys import modules_of, source_key
from mvbench.records import (
    Cell,
    DatasetRecord,
    LearnerRecord,
    MetricRecord,
    Published,
    ReportOptions,
    Study,
    Variant,
)
from mvbench.registry.catalogue import Registry
from mvbench.registry.sources import file_digest, footprint, library_versions
from mvbench.specs import LearnerSpec
from mvbench.store.reference import Reference
from mvbench.suite.binding import BoundSuite
from mvbench.suite.entries import BoundDataset
from mvbench.suite.lookup import name_of
from mvbench.suite.sweeps import SweptCondition
from mvbench.tasks import Task


def dataset(
    task: Task,
    entry: BoundDataset,
    data: Dataset | None,
    views: Views | None = None,
    splits: Sequence[Partition] = (),
    unavailable: str = "",
) -> DatasetRecord:
    """The record of a data set. `views` is what its generators made of some training rows."""
    spec = entry.spec
    facts: dict[str, Any] = {}
    if data is not None:
        views = data.views if views is None else views
        facts = {
            "rows": len(data),
            "groups": None if data.groups is None else len(np.unique(data.groups)),
            "classes": task.class_sizes(data),
            "spread": task.spread(data),
            "views": dict(zip(views.names, views.widths, strict=True)),
            "kinds": {
                n: k for n, k in zip(views.names, views.kinds, strict=True) if k != "features"
            },
            "notes": (*data.notes, *_notes(task, entry, data, views, splits)),
            "part": data.part,
            "warnings": tuple(data.warnings),
            "unranked": data.unranked,
            "checksums": dict(data.checksums),
            "audit": task.audit(data, ((rows.train, rows.test) for rows in splits)),
        }
    return DatasetRecord(
        entry.name,
        spec.name,
        spec.summary,
        spec.citation,
        pipeline=tuple(step.spec.name for step in entry.pipeline),
        unavailable=unavailable,
        variant=entry.variant,
        domain=spec.domain,
        files={file.name: file.source for file in spec.files},
        **facts,
    )


def _notes(
    task: Task, entry: BoundDataset, data: Dataset, views: Views, splits: Sequence[Partition]
) -> Iterator[str]:
    """What the suite, its splits and the generated views undo of the data set's own structure."""
    if entry.label_noise:
        yield (
            f"With probability {entry.label_noise:g}, a training or validation row was given "
            "another class at random. The test labels are the true ones."
        )
    if not task.supervised:
        splits = ()
        if data.unlabeled:
            yield f"Its {len(data.unlabeled):,} further rows without a label are left out."
    cohort = Rows.of(data).test_cohort
    if cohort is not None and any(cohort[rows.train].any() for rows in splits):
        yield (
            "It has a test cohort of its own, which these splits mix with the training rows. "
            "To keep it apart, use 'split: given'."
        )
    if splits and (edges := data.views.edges) is not None:
        role = np.zeros(len(data))
        role[splits[0].train], role[splits[0].test] = 1, 2
        if cut := int((role[edges[:, 0]] != role[edges[:, 1]]).sum()):
            yield f"The first split cuts {cut:,} of its {len(edges):,} edges, which go unused."
    if views.is_complete and not data.views.is_complete and views.names != data.views.names:
        yield "The view generators were given training means in place of absent views."


def study(
    suite: BoundSuite,
    datasets: Sequence[DatasetRecord],
    ablations: Iterable[BoundLearner],
    cells: Collection[Cell],
    scored_by: str,
    scorers: Iterable[Scorer] = (),
) -> Study:
    """The record of a run, with the data sets and learners that have cells in it."""
    written = suite.written
    dataset_names, learner_names = {c.dataset for c in cells}, {c.learner for c in cells}
    if not suite.learners:  # No cell then stands for a data set that was not available.
        dataset_names |= {record.name for record in datasets if record.unavailable}
    metrics = {metric.name: metric for scorer in scorers for metric in scorer.metrics}
    places = {metric.name: at for at, metric in enumerate(suite.metrics)}
    in_order = sorted(metrics.values(), key=lambda metric: places.get(metric.name, len(places)))
    published = None
    if written.published:
        scores = {
            name: {learner: (at[0], at[1] if at[1:] else None) for learner, at in row.items()}
            for name, row in written.published.scores.items()
        }
        published = Published(written.published.source, scores)
    own = Study(
        name=suite.name,
        suite=as_plain(_resolved(suite)),
        environment=_environment(suite),
        datasets=tuple(record for record in datasets if record.name in dataset_names),
        learners=tuple(_learner(suite, e) for e in suite.learners if e.name in learner_names),
        metrics=tuple(
            MetricRecord(
                m.name,
                m.spec.higher_is_better,
                m.spec.percent,
                m.spec.name,
                m.spec.needs_probabilities,
                m.spec.in_target_units,
                m.spec.needs_uncertainty,
            )
            for m in in_order or suite.metrics
        ),
        baseline=suite.baseline,
        alpha=written.compare.alpha,
        tests=tuple(dict.fromkeys(written.compare.tests)),
        published=published,
        notes=tuple(written.notes),
        report=ReportOptions(
            written.report.learners, tuple(written.report.figures), written.report.width
        ),
        ablations=tuple(_learner(suite, e) for e in ablations if e.name in learner_names),
        scored_by=scored_by,
        task=suite.task.name,
    )
    if suite.reference:
        return _with_stored(own, suite.reference, suite.registry, learner_names)
    return own


def _with_stored(
    own: Study, reference: Reference, registry: Registry, names: Collection[str]
) -> Study:
    specs = {spec.name: spec for spec in registry.all(LearnerSpec)}

    def as_stored(record: LearnerRecord) -> LearnerRecord:
        if record.built_in and (spec := specs.get(record.use)):
            published = _published_name(spec, record.name, record.variant)
            record = replace(record, published_name=published, designed_on=tuple(spec.designed_on))
        return replace(record, stored=True)

    def stored(records: Iterable[LearnerRecord]) -> tuple[LearnerRecord, ...]:
        return tuple(as_stored(each) for each in records if each.name in names)

    theirs = reference.study
    return replace(
        own,
        suite=own.suite | {"learners": own.suite["learners"] + theirs.suite["learners"]},
        learners=own.learners + stored(theirs.learners),
        ablations=own.ablations + stored(theirs.ablations),
        against=name_of(reference),
    )


def _learner(suite: BoundSuite, entry: BoundLearner) -> LearnerRecord:
    spec = entry.spec
    sees_test = suite.unlabeled == "test" and suite.written.protocol.max_unlabeled != 0
    transductive = suite.task.supervised and spec.unlabeled and sees_test and not suite.conditions
    return LearnerRecord(
        entry.name,
        spec.name,
        spec.summary,
        spec.citation,
        transductive,
        spec.control,
        entry.variant,
        entry.latex,
        code=source_key([entry, *entry.pipeline]),
        oracle=entry.oracle,
        published_name=_published_name(spec, entry.name, entry.variant),
        built_in=suite.registry.is_built_in(spec),
        designed_on=tuple(spec.designed_on),
    )


def _published_name(spec: LearnerSpec, name: str, variant: Variant | None) -> str:
    """Empty for a learner that the suite has renamed."""
    return spec.published_name if (variant.of if variant else name) == spec.name else ""


def _resolved(suite: BoundSuite) -> dict[str, Any]:
    """The suite with its defaults filled in. It is itself a valid suite, with no `against`."""
    written, tuning = suite.written, suite.tuning
    how = {"cv": {"folds": tuning.folds}, "holdout": {"share": tuning.share}}.get(tuning.method, {})
    return written.model_dump(exclude={"against", "datasets", "learners"}) | {
        "name": suite.name,
        "compare": written.compare.model_dump() | {"baseline": suite.baseline},
        "protocol": {
            "split": _written(suite.splitter),
            "tune": {"use": "oracle" if suite.oracle else tuning.method, "params": how},
            "search": _written(tuning.search),
            "metrics": [_written(metric) for metric in suite.metrics],
            "conditions": list(map(_resolved_condition, suite.conditions)),
            "unlabeled": suite.unlabeled,
            "max_unlabeled": written.protocol.max_unlabeled,
            "timeout": written.protocol.timeout,
        },
        "datasets": [
            _written(entry)
            | {"views": [_written(step) for step in entry.pipeline]}
            | {"distinct": entry.distinct, "sample": entry.sample, "positive": entry.positive}
            | {"label_noise": entry.label_noise or None}
            for entry in suite.datasets
        ],
        "learners": [_resolved_learner(suite.task, entry) for entry in suite.learners],
    }


def _resolved_learner(task: Task, entry: BoundLearner) -> dict[str, Any]:
    grid = None
    if entry.grid is not None:
        grid = {name: written_axis(axis) for name, axis in entry.grid.items()}
    elif not callable(entry.spec.grid):
        grid = {name: axis for name, axis in entry.spec.grid.items() if name not in entry.params}
    written = _written(entry)
    # Which defaults a grid that depends on the data leaves in force is not known here.
    known = entry.params if grid is None else written["params"]
    unset = {*(grid or {}), *(name for name in task.supplied if name not in entry.params)}
    params = {name: value for name, value in known.items() if name not in unset}
    return written | {
        "params": params,
        "views": entry.views,
        "grid": grid,
        "pipeline": [_written(step) for step in entry.pipeline],
        "calibrate": entry.calibrate,
        "threshold": entry.written_threshold,
        "fill": entry.fill,
        "sweep": {"views": entry.ablate} if entry.ablate else None,
        "latex": entry.latex,
    }


def _resolved_condition(entry: SweptCondition) -> dict[str, Any]:
    if entry.sweep is None:  # A default that is written out would fix the parameter.
        return _written(entry) | {"params": entry.params}
    params = {name: value for name, value in entry.all_params.items() if name not in entry.sweep}
    return _written(entry) | {"params": params, "sweep": entry.sweep}


def _written(part: Bound[Any]) -> dict[str, Any]:
    return {"name": part.name, "use": part.spec.name, "params": part.all_params}


def _environment(suite: BoundSuite) -> dict[str, Any]:
    steps = [step for entry in suite.datasets for step in entry.pipeline]
    steps += [step for entry in suite.learners for step in entry.pipeline]
    parts: list[Bound[Any]] = [*steps, *suite.learners, suite.splitter, *suite.metrics]
    parts += [suite.tuning.search, *suite.conditions]
    files = [file.module for file in suite.registry.files]
    return {
        "mvbench": version("mvbench"),
        "python": platform.python_version(),
        "plugins": {plugin.name: plugin.version for plugin in suite.registry.plugins},
        "sources": {
            name: file_digest(path) for name, path in sorted(footprint(files).files.items())
        },
        "libraries": footprint({*files, *modules_of(parts)}).versions | library_versions(),
        "machine": {
            "system": platform.system(),
            "architecture": platform.machine(),
            "cores": psutil.cpu_count(),
            "memory_gb": round(psutil.virtual_memory().total / 2**30, 1),
        },
    }
