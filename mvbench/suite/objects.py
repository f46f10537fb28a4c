"""What a suite may `use`: a name, or in a suite given as a dict, the thing itself."""

from dataclasses import replace
from typing import Any, TypeVar

from mvbench.data.dataset import Dataset
from mvbench.errors import InputError
from mvbench.evaluation.building import Clones
from mvbench.parameters import signature_of
from mvbench.registry.catalogue import Registry
from mvbench.specs import DatasetSpec, LearnerSpec, Spec, ViewGeneratorSpec
from mvbench.tasks import task_of_estimator

S = TypeVar("S", bound=Spec)


def spec_of(kind: type[S], thing: Any, registry: Registry) -> S:
    """The spec for a name, a spec, a Dataset or a pair (X, y), an estimator or a function."""
    if isinstance(thing, str):
        return registry.get(kind, thing)
    if isinstance(thing, kind):
        return registry.checked(thing)
    if kind is DatasetSpec and isinstance(thing, Dataset | tuple):
        data = thing if isinstance(thing, Dataset) else Dataset(*thing)
        return kind("data", lambda: data, summary="Data that was passed in memory.")
    if kind in (LearnerSpec, ViewGeneratorSpec) and hasattr(thing, "fit"):
        return registry.checked(_estimator_spec(kind, thing, registry))
    if callable(thing):
        return _for_task(kind(getattr(thing, "__name__", type(thing).__name__), thing), registry)
    pair = " Give features with their labels: Dataset(X, y)." if kind is DatasetSpec else ""
    raise InputError(f"expected the name of a {kind.kind}, not a {type(thing).__name__}.{pair}")


def _for_task(spec: S, registry: Registry) -> S:
    """A bare function or class is taken to suit the run's task."""
    return replace(spec, task=registry.task.name) if spec.task else spec


def _estimator_spec(kind: type[S], thing: Any, registry: Registry) -> S:
    """An estimator of a registered class keeps that spec's abilities. An object has no grid."""
    is_class = isinstance(thing, type)
    cls = thing if is_class else type(thing)
    spec = next((each for each in registry.of_any_task(kind) if each.make is cls), None)
    if spec is None and kind is LearnerSpec and "abilities" in vars(cls):
        spec = kind.of(cls.__name__, cls)  # type: ignore[attr-defined]
    elif spec is None:
        spec = _for_task(kind(cls.__name__, cls), registry)
        if isinstance(spec, LearnerSpec):
            takes = signature_of(cls.fit).parameters
            spec = replace(spec, unlabeled="unlabeled" in takes, groups="groups" in takes)
            # A classifier would take whole-number targets for classes, and say nothing.
            spec = replace(spec, task=task_of_estimator(cls) or spec.task)
    if is_class:
        return spec
    if not hasattr(thing, "get_params"):
        raise InputError(f"{cls.__name__} cannot be cloned. Derive it from BaseEstimator.")
    untuned: dict[str, Any] = {"grid": {}} if kind is LearnerSpec else {}
    return replace(spec, make=Clones(thing), **untuned)
