"""What `mvbench list` and `mvbench show` print."""

import textwrap
from pathlib import Path

from mvbench.cli.messages import tell
from mvbench.errors import InputError, suggest
from mvbench.registry import profiles
from mvbench.registry.catalogue import HOOKS, Registry
from mvbench.specs import Spec
from mvbench.suite.lookup import shipped_suites, summary_of
from mvbench.tasks import CLASSIFICATION

_WIDTH = 100
_KINDS = {
    hook.removeprefix("mvbench_").replace("view_generators", "views"): spec_type
    for hook, spec_type in HOOKS.items()
}


def registry_with(files: list[Path] | None, task: str) -> Registry:
    registry = Registry(files or (), task)
    tell(*registry.warnings)
    return registry


def list_all(registry: Registry, kind: str | None) -> None:
    sections = {
        heading: [(spec.name, spec.summary) for spec in registry.all(spec_type)]
        for heading, spec_type in _KINDS.items()
    }
    sections["suites"] = [(name, summary_of(path)) for name, path in shipped_suites().items()]
    if kind is not None and kind not in sections:
        raise InputError(f"nothing to list named '{kind}'. {suggest(kind, sections)}")
    shown = [kind] if kind else sections
    print("\n\n".join(f"{heading}\n{_columns(sections[heading])}" for heading in shown))


def show(registry: Registry, name: str) -> None:
    specs = [spec for spec in registry.all(Spec) if spec.name == name]
    specs = specs or [spec for spec in registry.of_any_task(Spec) if spec.name == name]
    pages = [_page(registry, spec) for spec in specs]
    if suite := shipped_suites().get(name):
        pages.append(suite.read_text(encoding="utf-8").rstrip())
    if not pages:
        names = [*(spec.name for spec in registry.all(Spec)), *shipped_suites()]
        raise InputError(f"nothing is named '{name}'. {suggest(name, names)}")
    print("\n\n".join(pages))


def _page(registry: Registry, spec: Spec) -> str:
    owner = registry.owner(spec)
    task = "" if spec.serves(CLASSIFICATION.name) else f" for {spec.task}"
    parts = [f"{spec.name} ({spec.kind}{task}, from {owner.name if owner else None})"]
    parts.append(profiles.description(spec))
    if rows := profiles.parameter_rows(spec):
        defaults = [(f"{name}: {default}", allowed) for name, default, allowed in rows]
        parts.append(f"Parameters, with their defaults\n{_columns(defaults)}")
    parts.append(_columns(list(profiles.facts(spec).items()), indent=""))
    return "\n\n".join(filter(None, parts))


def _columns(rows: list[tuple[str, str]], indent: str = "  ") -> str:
    """Names beside their texts, which wrap. An address is never broken."""
    width = max((len(name) for name, _ in rows), default=0) + 2
    return "\n".join(
        textwrap.fill(
            text,
            _WIDTH,
            initial_indent=indent + name.ljust(width),
            subsequent_indent=indent + " " * width,
            break_long_words=False,
            break_on_hyphens=False,
        )
        or indent + name
        for name, text in rows
    )
