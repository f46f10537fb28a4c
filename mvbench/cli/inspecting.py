"""What `mvbench inspect` prints."""

import textwrap
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from tabulate import tabulate

from mvbench.cli.messages import tell
from mvbench.data.audit import leak_warning
from mvbench.data.dataset import Dataset
from mvbench.data.views import Views
from mvbench.errors import InputError, suggest
from mvbench.evaluation.faults import Fault
from mvbench.evaluation.plain import as_plain
from mvbench.parameters import check_parameters
from mvbench.registry.catalogue import Registry
from mvbench.report.sections.audit import audit_remarks
from mvbench.specs import DatasetSpec
from mvbench.suite.source import as_yaml, parse_yaml
from mvbench.tasks import Task

_MOST_CLASSES = 30


def inspect(registry: Registry, target: str, settings: list[str]) -> None:
    """Load a file or a named data set, and print what it holds and how a suite names it."""
    data, entry = load(registry, target, settings)
    _describe(target, data, registry.task)
    relative = " Paths in it are relative to the suite's file." if "name" in entry else ""
    print(f"\nThe entry for a suite.{relative}\n\ndatasets:")
    print(textwrap.indent(as_yaml([entry if entry["params"] else entry["use"]]), "  "), end="")


def load(registry: Registry, target: str, settings: list[str]) -> tuple[Dataset, dict[str, Any]]:
    """A file or a named data set, and the entry of a suite that reads it in the same way."""
    params, path = dict(map(parse_setting, settings)), Path(target).expanduser()
    specs = {spec.name: spec for spec in registry.all(DatasetSpec)}
    entry: dict[str, Any] = {}
    if path.is_file() or (path.exists() and target not in specs):
        spec, params = registry.file_reader(), {"path": path.as_posix()} | params
        entry["name"] = path.name.partition(".")[0] or path.name
    elif target in specs:
        spec = specs[target]
    else:
        raise InputError(f"{target}: no such file or data set. {suggest(target, specs)}")
    check_parameters(spec.make, params)
    try:
        data = spec.load(registry.task.name, params)
        registry.task.check_targets(data)
    except InputError as error:
        if "'task'" in str(error):
            raise InputError(f"{error}\nTo give the task here, add --task NAME.") from None
        if spec.any_file and "'" in str(error):  # The message quotes a key.
            raise InputError(f"{error}\nTo give a key here, add --param KEY=VALUE.") from None
        raise
    except Exception as error:
        owner = registry.owner(spec)
        tell(str(Fault.of(error, owner.name if owner else "")))
        raise SystemExit(1) from None
    return data, entry | {"use": spec.name, "params": as_plain({**params, **data.reading})}


def parse_setting(text: str) -> tuple[str, Any]:
    """The key and the value of a --param."""
    key, equals, value = text.partition("=")
    if not equals or not value.strip():
        raise InputError(f"--param takes KEY=VALUE, such as label=class, not '{text}'.")
    return key.strip(), parse_yaml(value, Path(f"--param {key}"))[0]


def _describe(name: str, data: Dataset, task: Task) -> None:
    """Print a data set's views, targets and audit. A leak goes to standard error too."""
    classes, spread = task.class_sizes(data), task.spread(data)
    facts = [f"{len(data):,} rows", *([f"{len(classes)} classes"] if classes else [])]
    if data.unlabeled:
        facts.append(f"{len(data.unlabeled):,} more rows without a label")
    for what, values in {"groups": data.groups, "folds": data.folds}.items():
        if values is not None:
            facts.append(f"{len(np.unique(values)):,} {what}")
    if data.views.edges is not None and len(data.views.edges):
        facts.append(f"{len(data.views.edges):,} edges")
    print(f"{name}: {', '.join(facts)}\n")
    headers = ["view", "columns", "stored", "lowest", "highest", "missing"]
    rows = [_view_row(data.views, at) for at in range(data.views.n_views)]
    print(tabulate(rows, headers, disable_numparse=[0], floatfmt=".4g"), end="\n\n")
    if classes:
        sizes = [f"{label} ({count:,})" for label, count in classes.items()]
        rest = f", ... (the smallest has {min(classes.values())})" if sizes[_MOST_CLASSES:] else ""
        print(textwrap.fill(f"Classes: {', '.join(sizes[:_MOST_CLASSES])}{rest}", 100), end="\n\n")
    if spread:
        print(
            f"Target: from {spread.lowest:.4g} to {spread.highest:.4g}, with a mean of "
            f"{spread.mean:.4g} and a standard deviation of {spread.std:.4g}\n"
        )
    found = task.audit(data)
    for sentence in filter(
        None, [leak_warning(name, found), *data.notes, *data.gaps.values(), *audit_remarks(found)]
    ):
        print(textwrap.fill(sentence, 100, initial_indent="- ", subsequent_indent="  "))
    for warning in data.warnings:
        tell(f"Warning: {warning}")
    if found.leaks or found.ungrouped:
        tell(f"Warning: {name} has a {'label' if found.leaks else 'group'} leak.")


def _view_row(views: Views, at: int) -> list[object]:
    name, array = views.names[at], views.present_rows(at)
    if views.kinds[at] == "text":
        return [name, None, "text", None, None, 0]
    is_sparse = sparse.issparse(array)
    values = np.asarray(array.data) if is_sparse else array
    share = values.size / max(1, np.prod(array.shape, dtype=float))
    zero = [0.0] if share < 1 else []
    low, high = (each.reduce(values, axis=None, initial=np.nan) for each in (np.fmin, np.fmax))
    stored = f"sparse, {share:.2%} non-zero" if is_sparse else "dense"
    stored = "kernel" if views.kinds[at] == "kernel" else stored
    ends = np.fmin.reduce([low, *zero]), np.fmax.reduce([high, *zero])
    return [name, array.shape[1], stored, *ends, int(np.isnan(values).sum())]
