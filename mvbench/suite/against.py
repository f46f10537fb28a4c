"""What a suite inherits from the reference that its key `against` names."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from mvbench.errors import suggest
from mvbench.evaluation.recipe import Bound, BoundLearner
from mvbench.learning.base import MultiViewEstimator
from mvbench.learning.base_parameters import base_parameters
from mvbench.specs import MetricSpec
from mvbench.store.packed import Packed
from mvbench.store.reference import Reference
from mvbench.suite import schema
from mvbench.suite.source import Source
from mvbench.tasks import task_named


def inherit(
    written: schema.Suite, source: Source, reference: Reference
) -> tuple[schema.Suite, Source]:
    """The suite with the reference's seed, protocol, data sets, notes and choice of tests."""
    _check_unset({"task", "seed"} & written.model_fields_set, source)
    _check_unset(written.protocol.model_fields_set - {"metrics"}, source, "protocol")
    stored, had = reference.study.suite, {r.name for r in reference.study.datasets if r.rows}
    entries = {entry["name"]: entry for entry in stored["datasets"] if entry["name"] in had}
    datasets = []
    for at, entry in enumerate(written.datasets):
        for variant in _variants_named(entry, reference):
            datasets.append(_restated(at, variant, entries, source))
    compare = stored["compare"] | {"baseline": None}
    taken = {
        "task": reference.study.task,
        "seed": stored["seed"],
        "protocol": stored["protocol"],
        "datasets": datasets or list(entries.values()),
        "compare": compare | written.compare.model_dump(exclude_unset=True),
        "notes": [*written.notes, *reference.study.notes],
    }
    source = replace(source, inherited=("protocol",) if datasets else ("protocol", "datasets"))
    parsed = schema.parse(taken | {"against": written.against}, source)
    return written.model_copy(update={key: getattr(parsed, key) for key in taken}), source


def further_metrics(
    asked: Iterable[Bound[MetricSpec]],
    stored: Sequence[Bound[MetricSpec]],
    reference: Reference,
    source: Source,
) -> Iterator[Bound[MetricSpec]]:
    """Those that a suite adds to the reference's. Raises if the stored results cannot give one."""
    task, specs = task_named(reference.study.task), [each.spec for each in stored]
    had = {each.name: (each.spec, each.all_params) for each in stored}
    for metric in asked:
        if isinstance(reference, Packed) and (lacking := task.pack_lacks(metric.spec, specs)):
            problem = f"{metric.name} needs {lacking}, which the reference does not hold."
            raise source.error(metric.where, problem)
        if metric.name not in had:
            yield metric
        elif had[metric.name] != (metric.spec, metric.all_params):
            problem = f"the reference has another metric named '{metric.name}'. Set 'name'."
            raise source.error(metric.where, problem)


def with_stored_scaling(learner: BoundLearner, reference: Reference | None) -> BoundLearner:
    """Where a reference leaves scaling to its generators, so does a learner with no `scale` set."""
    make = learner.spec.make
    if not (reference and isinstance(make, type) and issubclass(make, MultiViewEstimator)):
        return learner
    if (
        "scale" not in base_parameters(make)
        or "scale" in learner.params
        or "scale" in (learner.grid or {})
    ):
        return learner
    study = reference.study
    unscaled = [each["params"].get("scale") == "none" for each in study.suite["learners"]]
    if 2 * sum(unscaled) <= len(unscaled) or not all(each.pipeline for each in study.datasets):
        return learner
    return replace(learner, params={**learner.params, "scale": "none"})


def check_new_names(
    learners: Iterable[BoundLearner], reference: Reference | None, source: Source
) -> None:
    """Raise if one of these learners has the name of a stored one."""
    for learner in learners:
        if reference and learner.name in reference.learners:
            problem = f"the reference already has a '{learner.name}'. Give yours another 'name'."
            raise source.error(learner.where, problem)


def _variants_named(entry: schema.DatasetEntry, reference: Reference) -> list[schema.DatasetEntry]:
    """An entry for each variant if it names a sweep of the reference, and else the entry itself."""
    name = entry.name or entry.use
    names = [r.name for r in reference.study.datasets if r.variant and r.variant.of == name]
    keys = ["name", "use"] if entry.use == name else ["name"]
    return [entry.model_copy(update=dict.fromkeys(keys, each)) for each in names] or [entry]


def _restated(
    at: int, entry: schema.DatasetEntry, entries: dict[str, Any], source: Source
) -> dict[str, Any]:
    """One of the reference's data sets, which the suite names, and may load in its own way."""
    name = entry.name or (entry.use if isinstance(entry.use, str) else "data")
    if name not in entries:
        problem = f"the reference has no data set named '{name}'. {suggest(name, entries)}"
        raise source.error(("datasets", at), problem)
    _check_unset(entry.model_fields_set - {"use", "name", "params"}, source, "datasets", at)
    stored = entries[name]
    if isinstance(entry.use, str) and entry.use in (name, stored["use"]):
        return stored | {"params": stored["params"] | entry.params}
    return stored | {"use": entry.use, "params": entry.params}


def _check_unset(keys: set[str], source: Source, *where: str | int) -> None:
    if keys:
        problem = f"with 'against', '{min(keys)}' is the reference's. Remove it."
        raise source.error((*where, min(keys)), problem)
