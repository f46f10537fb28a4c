"""Cache keys: digests of all that can change a cell's result, and of nothing else."""

import functools
import hashlib
import json
import pickletools
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
from scipy import sparse

from mvbench.data.dataset import Dataset
from mvbench.data.views import Views
from mvbench.evaluation.partition import Partition
from mvbench.evaluation.plain import as_plain
from mvbench.evaluation.recipe import Bound, BoundLearner, Recipe
from mvbench.io import CategoricalColumn
from mvbench.registry.sources import cell_sources, footprint, library_versions, parsed
from mvbench.specs import MetricSpec

# cloudpickle tags each class that it carries by value with a random UUID.
_CLASS_ID = re.compile(rb"\x8c [0-9a-f]{12}4[0-9a-f]{3}[89ab][0-9a-f]{15}")
_IMPORT_PATH = re.compile(r"[A-Za-z_]\w*([.:][A-Za-z_]\w*)+")


def digest(*parts: Any) -> str:
    """A digest of arrays, bytes and plain values."""
    total = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            total.update(f"{part.dtype.str}{part.shape}".encode())
            total.update(np.ascontiguousarray(part).view(np.uint8).data if part.size else b"")
        elif isinstance(part, bytes):
            total.update(hashlib.sha256(part).digest())
        else:
            total.update(json.dumps(as_plain(part, _object_key)).encode() + b"\n")
    return total.hexdigest()[:32]


def dataset_key(dataset: Dataset) -> str:
    """Covers the content, and neither the name nor the place of the files."""
    rows: tuple[Any, ...] = (dataset.labels, dataset.groups, dataset.ids)
    rows += () if dataset.unlabeled_groups is None else (dataset.unlabeled_groups,)
    return digest(*rows, *_content(dataset.views), *_content(dataset.unlabeled))


def _content(views: Views | None) -> Iterator[Any]:
    if views is not None:
        yield from (views.names, views.columns, views.edges, views.kinds, views.present)
        for array in views.arrays:
            if sparse.issparse(array):
                yield from (array.shape, array.indptr, array.indices, array.data)
            else:
                yield array.tolist() if array.dtype.hasobject else array


def categories_key(dataset: Dataset) -> str:
    """Covers the names of categories, which reach diagnostics and are no part of the content."""
    columns = (name for names in dataset.views.columns for name in names or ())
    return digest([name.categories for name in columns if isinstance(name, CategoricalColumn)])


def partition_key(rows: Partition, *, unlabeled: bool) -> str:
    """Covers the unlabelled rows only for a learner that sees them."""
    seen = rows.unlabeled if unlabeled else None
    return digest(rows.train, rows.validation, rows.test, seen, rows.seed)


class RecipeKeys:
    """Keys for recipes. Source files are read once for each RecipeKeys, so make one a run."""

    def __init__(self) -> None:
        self.code_key = functools.cache(_code_key)

    def __call__(self, recipe: Recipe) -> str:
        """Covers no metric but the one that tuning goes by: scores are derived afterwards."""
        learner, tuning = recipe.learner, recipe.tuning
        choosers: list[Bound[Any]] = [tuning.search, recipe.tuning_metric]
        parts: list[Bound[Any]] = [learner, *learner.pipeline, *recipe.pipeline]
        parts += [*recipe.conditions, *(choosers if learner.has_grid else ())]
        if isinstance(learner.threshold, Bound):
            parts.append(learner.threshold)
        return digest(
            recipe.task.name,
            sorted(self._code_of(parts).values()),
            list(map(_given, parts)),
            [step.name for step in learner.pipeline],
            [len(recipe.pipeline), *((c.variant.at, c.generated) for c in recipe.conditions)],
            [learner.views, learner.calibrate, learner.fill, learner.written_threshold],
            [tuning.method, tuning.folds, tuning.share, recipe.positive, learner.oracle],
            recipe.label_noise,
        )

    def scoring(self, metrics: Sequence[Bound[MetricSpec]]) -> str:
        """Covers what turns predictions into scores."""
        named = sorted((metric.name, digest(_given(metric))) for metric in metrics)
        return digest(sorted(self._code_of(metrics).values()), named)

    def code_of(self, recipe: Recipe) -> dict[str, str]:
        """For each top-level module that a recipe runs, a digest of its code and its imports."""
        steps = [*recipe.learner.pipeline, *recipe.pipeline]
        protocol: list[Bound[Any]] = [recipe.tuning.search, *recipe.conditions, *recipe.metrics]
        return self._code_of([recipe.learner, *steps, *protocol])

    def _code_of(self, parts: Iterable[Bound[Any]]) -> dict[str, str]:
        modules = {"mvbench", *modules_of(parts)}
        return {module: key for module in modules if (key := self.code_key(module))}


def source_key(parts: Iterable[Bound[Any]]) -> str:
    """Covers the source of these parts' plugins, and no library's version."""
    modules = {part.plugin.module for part in parts if part.plugin}
    return _files_key(footprint(modules).files.values()) if modules else ""


def modules_of(parts: Iterable[Bound[Any]]) -> set[str]:
    """The top-level modules that these parts of a suite name or come from."""
    modules: set[str] = set()
    for part in parts:
        modules |= set(modules_behind(_given(part)))
        if part.plugin:
            modules |= {part.plugin.module, *modules_behind(part.spec.make)}
    return {module.partition(".")[0] for module in modules}


def _given(part: Bound[Any]) -> list[Any]:
    """What a suite says of a part. A plugin's spec counts by name, and an object as itself."""
    given = [part.spec.name if part.plugin else part.spec, _by_name(part.params)]
    if isinstance(part, BoundLearner):
        # A default grid that is a function is covered by its plugin's source.
        default = None if callable(part.spec.grid) else part.spec.grid
        given += [_by_name(part.grid), _by_name(default if part.grid is None else None)]
    return given


def _by_name(params: Mapping[str, Any] | None) -> list[Any] | None:
    """Parameters, whose own order does not count. Within a value it may be that of the views."""
    return None if params is None else sorted(params.items())


def modules_behind(value: Any) -> Iterator[str]:
    """The modules that some values need: by import path, or to be unpickled."""
    if isinstance(value, str):
        if _IMPORT_PATH.fullmatch(value):
            yield value.replace(":", ".")
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from modules_behind(item)
    elif not isinstance(value, int | float | np.generic | None):
        for _, word, _ in pickletools.genops(cloudpickle.dumps(value)):
            # What a script or a notebook defines is in the pickle itself.
            if isinstance(word, str) and word != "__main__":
                yield from [word] if word in sys.modules else modules_behind(word)


def _object_key(value: Any) -> str:
    """Covers an object's state, and the code of classes and functions that no module holds."""
    return digest(_CLASS_ID.sub(b"", cloudpickle.dumps(value)))


def _code_key(module: str) -> str:
    """Empty for a name that is no module, or that the core's key already covers."""
    if module == "mvbench":
        return digest(_files_key(cell_sources()), _by_name(library_versions()))
    found = footprint([module])
    if not found.files and not found.versions:
        return ""
    return digest(_files_key(found.files.values()), _by_name(found.versions))


def _files_key(files: Iterable[Path]) -> str:
    return digest(sorted(parsed(file.read_bytes()).digest for file in files))
