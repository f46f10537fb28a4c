"""The registry: every spec that the installed plugins and a suite's plugin files offer."""

import contextlib
import sys
from collections.abc import Callable, Iterable
from importlib.metadata import entry_points
from pathlib import Path
from typing import TypeVar

import pluggy

from mvbench import hookspecs
from mvbench.errors import InputError, suggest
from mvbench.evaluation.faults import Fault
from mvbench.registry.clashes import check_no_clash
from mvbench.registry.files import PluginFile, forget_plugin_files
from mvbench.specs import (
    ConditionSpec,
    DatasetSpec,
    LearnerSpec,
    MetricSpec,
    Plugin,
    SearchSpec,
    Spec,
    SplitterSpec,
    ViewGeneratorSpec,
)
from mvbench.tasks import CLASSIFICATION, task_named

S = TypeVar("S", bound=Spec)

HOOKS: dict[str, type[Spec]] = {
    "mvbench_datasets": DatasetSpec,
    "mvbench_view_generators": ViewGeneratorSpec,
    "mvbench_learners": LearnerSpec,
    "mvbench_splitters": SplitterSpec,
    "mvbench_metrics": MetricSpec,
    "mvbench_conditions": ConditionSpec,
    "mvbench_searches": SearchSpec,
}


class Registry:
    """Loads the installed plugins, then `files`. One that fails goes to `broken`, by name.

    It offers what serves one `task`.
    """

    def __init__(self, files: Iterable[Path] = (), task: str = CLASSIFICATION.name) -> None:
        self.task = task_named(task)
        self.plugins: list[Plugin] = []
        self.broken: dict[str, Fault] = {}
        self.files: list[PluginFile] = []
        self._specs: dict[tuple[type[Spec], str, str | None], Spec] = {}
        self._owners: dict[Spec, Plugin] = {}
        # pluggy's own loader would stop at the first entry point that fails to import.
        points = {point.value: point for point in entry_points(group="mvbench")}
        self._built_in = {p.module for p in points.values() if p.dist and p.dist.name == "mvbench"}
        for _, point in sorted(points.items()):
            version = point.dist.version if point.dist else None
            self._add(Plugin(point.module, point.module, version), point.load)
        plugin_files = list(dict.fromkeys(map(PluginFile.at, files)))
        if plugin_files:
            forget_plugin_files()
        for file in plugin_files:
            namesakes = sum(other.path.name == file.path.name for other in plugin_files) > 1
            name = "/".join(file.path.parts[-2 if namesakes else -1 :])
            if self._add(Plugin(name, file.module), file.load):
                self.files.append(file)
        check_no_clash(plugin_files)

    def _add(self, plugin: Plugin, load: Callable[[], object]) -> bool:
        try:
            with contextlib.redirect_stdout(sys.stderr):  # Standard output is for tables.
                specs = _offers(load())
        except (Exception, SystemExit) as error:
            self.broken[plugin.name] = Fault.of(error)
            return False
        for kind, spec in specs:
            key = kind, spec.name, spec.task
            if rival := self._specs.get(key):
                raise InputError(
                    f"two plugins offer a {kind.kind} named '{spec.name}': "
                    f"{self._owners[rival].name} and {plugin.name}. Rename or remove one."
                )
            self._specs[key] = spec
            self._owners[spec] = plugin
        self.plugins.append(plugin)
        return True

    def all(self, kind: type[S]) -> list[S]:
        """Every spec of this kind, by name."""
        specs = (spec for spec in self.of_any_task(kind) if spec.serves(self.task.name))
        return sorted(specs, key=lambda spec: spec.name)

    def of_any_task(self, kind: type[S]) -> list[S]:
        """Every spec of this kind, those of other tasks included."""
        return [spec for spec in self._specs.values() if isinstance(spec, kind)]

    def get(self, kind: type[S], name: str) -> S:
        """The spec of this kind and name. If there is none, the error offers the nearest."""
        if namesakes := [spec for spec in self.of_any_task(kind) if spec.name == name]:
            return self.checked(max(namesakes, key=lambda spec: spec.serves(self.task.name)))
        hint = suggest(name, [each.name for each in self.all(kind)])
        raise InputError("\n".join([f"no {kind.kind} named '{name}'. {hint}", *self.warnings]))

    def checked(self, spec: S) -> S:
        """The spec, unless it belongs to another task."""
        if not spec.serves(self.task.name):
            raise InputError(
                f"the {spec.kind} '{spec.name}' is for {spec.task}, and the task is "
                f"{self.task.name}. Use another {spec.kind}, or set 'task' to {spec.task}. "
                f"A plugin's {spec.kind} for {self.task.name} needs task='{self.task.name}' in "
                "its spec."
            )
        return spec

    def file_reader(self) -> DatasetSpec:
        """The data set that reads any file."""
        readers = [spec for spec in self.all(DatasetSpec) if spec.any_file]
        if not readers:
            raise InputError("\n".join(["no plugin reads files.", *self.warnings]))
        return readers[0]

    def owner(self, spec: Spec) -> Plugin | None:
        """The plugin that offered a spec, if one did."""
        return self._owners.get(spec)

    def is_built_in(self, spec: Spec) -> bool:
        """Whether mvbench's own distribution offers it. An object's spec goes by its class's."""
        namesake = self._specs.get((type(spec), spec.name, spec.task))
        return namesake is not None and self._owners[namesake].module in self._built_in

    @property
    def warnings(self) -> list[str]:
        """A message for each plugin that failed to load."""
        return [f"The plugin '{name}' failed to load: {why}" for name, why in self.broken.items()]


def _offers(module: object) -> list[tuple[type[Spec], Spec]]:
    # A manager for each plugin: a spec's owner is then known, and a failure leaves no hook behind.
    manager = pluggy.PluginManager("mvbench")
    manager.add_hookspecs(hookspecs)
    manager.register(module)
    marked = [hook.name for hook in manager.get_hookcallers(module) or ()]
    if unknown := [name for name in marked if name not in HOOKS]:
        raise TypeError(f"no hook named '{unknown[0]}'. {suggest(unknown[0], HOOKS)}")
    if not marked:
        raise TypeError("it implements no hook. Mark each with @mvbench.hookimpl.")
    offers = []
    for name, kind in HOOKS.items():
        for result in getattr(manager.hook, name)():
            for spec in result if isinstance(result, Iterable) else [result]:
                if not isinstance(spec, kind):
                    raise TypeError(f"{name} must give {kind.__name__}s, not {spec!r}")
                task_named(spec.task or CLASSIFICATION.name)  # Raises if it is misspelt.
                offers.append((kind, spec))
    return offers
