"""Cache keys: digests of all that can change a cell's result, and of nothing else."""

import functools
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from scipy import sparse

from mvbench.data.dataset import Dataset
from mvbench.data.views import Views
from mvbench.protocol.fitting import Recipe
from mvbench.protocol.partition import Partition
from mvbench.runner.plain import as_plain
from mvbench.runner.sources import footprint, library_versions
from mvbench.suite.binding import Bound

_CORE = Path(__file__).parents[1]
_COMPUTING = ("data/*.py", "learning/*.py", "protocol/*.py", "runner/cell.py", "suite/grid.py")
_IMPORT_PATH = re.compile(r"[A-Za-z_]\w*([.:][A-Za-z_]\w*)+")


def digest(*parts: Any) -> str:
    """A digest of arrays, bytes and plain values. The order of a dict's keys does not count."""
    total = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            total.update(f"{part.dtype.str}{part.shape}".encode())
            total.update(np.ascontiguousarray(part).view(np.uint8).data if part.size else b"")
        elif isinstance(part, bytes):
            total.update(hashlib.sha256(part).digest())
        else:
            total.update(json.dumps(as_plain(part, joblib.hash), sort_keys=True).encode() + b"\n")
    return total.hexdigest()[:32]


def dataset_key(dataset: Dataset) -> str:
    """Covers the content, and neither the name nor the place of the files."""
    rows = (dataset.labels, dataset.groups, dataset.ids)
    return digest(*rows, *_content(dataset.views), *_content(dataset.unlabeled))


def _content(views: Views | None) -> Iterator[Any]:
    if views is not None:
        yield from (views.names, views.columns, views.edges)
        for array in views.arrays:
            if sparse.issparse(array):
                yield from (array.shape, array.indptr, array.indices, array.data)
            else:
                yield array


def partition_key(rows: Partition, *, unlabeled: bool) -> str:
    """Covers the unlabelled rows only for a learner that sees them."""
    seen = rows.unlabeled if unlabeled else None
    return digest(rows.train, rows.validation, rows.test, seen, rows.seed)


class RecipeKeys:
    """Keys for recipes. Source files are read once for each RecipeKeys, so make one a run."""

    def __init__(self) -> None:
        files = [file for pattern in _COMPUTING for file in _CORE.glob(pattern)]
        self._core = digest(_files_key(files), library_versions())
        self._code = functools.cache(_code_key)

    def __call__(self, recipe: Recipe) -> str:
        learner = recipe.learner
        metrics = [(metric.name, self._part(metric)) for metric in recipe.metrics]
        return digest(
            self._core,
            self._part(learner, learner.grid, learner.spec.grid),
            learner.views,
            [self._part(step) for step in recipe.pipeline],
            vars(recipe.tuning),
            metrics[0],
            sorted(metrics),
        )

    def _part(self, part: Bound[Any], grid: Any = None, default_grid: Any = None) -> str:
        modules = {part.plugin.module, *modules_named_in([part.spec.make, part.params, grid])}
        fixed_default = None if callable(default_grid) or grid is not None else default_grid
        code = sorted(self._code(module.partition(".")[0]) for module in modules)
        return digest(part.spec.name, part.params, grid, fixed_default, code)


def modules_named_in(value: Any) -> Iterator[str]:
    """The modules behind the classes, objects and import paths among some parameter values."""
    if isinstance(value, str):
        if _IMPORT_PATH.fullmatch(value):
            yield value.replace(":", ".")
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from modules_named_in(item)
    elif isinstance(value, functools.partial):
        yield from modules_named_in([value.func, value.args, value.keywords])
    elif module := getattr(value, "__module__", None):
        yield module


def _code_key(module: str) -> str:
    found = footprint([module])
    return digest(_files_key(found.files.values()), found.versions)


def _files_key(files: Iterable[Path]) -> str:
    return digest(sorted(digest(file.read_bytes()) for file in files))
