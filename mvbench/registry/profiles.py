"""What is known of a spec, in words, for `mvbench show` and the reference pages."""

import inspect
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from mvbench.data.views import Views
from mvbench.parameters import signature_of
from mvbench.specs import ConditionSpec, DatasetSpec, LearnerSpec, MetricSpec, SearchSpec, Spec
from mvbench.tasks import task_named


def as_written(value: Any) -> str:
    """A value as it would stand in a suite."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {as_written(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{', '.join(map(as_written, value))}]"
    return json.dumps(value) if isinstance(value, bool | None) else str(value)


def parameter_rows(spec: Spec) -> list[tuple[str, str, str]]:
    """Each parameter's name, default and allowed values."""
    return [
        (
            each.name,
            "required" if each.required else as_written(each.default),
            each.allowed.text if each.allowed else "",
        )
        for each in signature_of(spec.make, spec.supplied).parameters.values()
    ]


def description(spec: Spec) -> str:
    """The docstring of the spec's thing, or the spec's summary if that says something else."""
    text = inspect.cleandoc(spec.make.__doc__ or "")
    return text if text.startswith(spec.summary) else f"{spec.summary}\n\n{text}".strip()


def default_grid(spec: LearnerSpec) -> str:
    if not callable(spec.grid):
        return as_written(spec.grid) if spec.grid else "none"
    example = Views(np.random.default_rng(0).normal(size=(max(2, spec.min_views), 100, 10)))
    return f"{as_written(spec.grid(example))} (for {example.n_views} views; it follows the data)"


def abilities(spec: LearnerSpec) -> str:
    views = f"{spec.min_views} or more" if spec.max_views is None else str(spec.max_views)
    if spec.max_views is not None and spec.min_views < spec.max_views:
        views = f"{spec.min_views} to {spec.max_views}"
    storage = {True: "dense or sparse", False: "dense only", None: "sparse views made dense"}
    extras = {
        "missing values": spec.missing,
        "absent views": spec.missing_views,
        "kernels as they are": spec.kernels,
        "weights": spec.weights,
        "unlabelled rows": spec.unlabeled,
        "edges": spec.edges,
        "validation rows": spec.validation,
        "groups": spec.groups,
    }
    targets = task_named(spec.task).takes if spec.multiclass else "2 classes"
    return ", ".join([f"{views} views", targets, storage[spec.sparse], *filter(extras.get, extras)])


def facts(spec: Spec) -> dict[str, str]:
    """The rest of what a spec declares, by heading."""
    found = {}
    if isinstance(spec, LearnerSpec):
        found = {"Default grid": default_grid(spec), "Takes": abilities(spec)}
        if spec.prediction_params:
            found["Tuned without a refit"] = ", ".join(spec.prediction_params)
    elif isinstance(spec, MetricSpec):
        found["Better"] = "higher" if spec.higher_is_better else "lower"
        given = "class scores" if spec.needs_scores else "predictions"
        given = "uncertainty" if spec.needs_uncertainty else given
        given = "silhouettes, and no labels" if spec.needs_silhouettes else given
        found["Needs"] = "probabilities" if spec.needs_probabilities else given
        found["Shown"] = "times 100" if spec.percent else "as it is"
    elif isinstance(spec, ConditionSpec) and spec.sweep:
        found["Default sweep"] = (
            "follows the data" if callable(spec.sweep) else as_written(spec.sweep)
        )
    elif isinstance(spec, SearchSpec):
        found["Takes"] = "lists and ranges" if spec.ranges else "lists"
    elif isinstance(spec, DatasetSpec):
        found = {f"File {file.name}": file.source for file in spec.files}
    return found | ({"Cite": str(spec.citation)} if spec.citation else {})
