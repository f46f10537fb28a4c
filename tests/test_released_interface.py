"""All that a release's manual shows is still there. Run under a release, this file records that."""

import importlib
import inspect
import json
import operator
import re
from pathlib import Path

import pytest
import typer.main

import mvbench
from mvbench.cli.commands import app
from mvbench.registry.catalogue import HOOKS, Registry
from mvbench.suite import schema

RECORD = Path(__file__).with_name("released_interface.json")
PAGE = (Path(__file__).parents[1] / "docs/api.md").read_text(encoding="utf-8")


def parameters(function):
    """Each parameter by name, with its position if it has one, and its default if that is plain."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return {}
    described = {}
    for at, each in enumerate(found):
        facts = {"position": at} if each.kind <= each.POSITIONAL_OR_KEYWORD else {}
        if isinstance(each.default, str | int | float | None):
            facts["default"] = each.default
        described[each.name] = facts | {"required": each.default is each.empty}
    return described


def documented():
    """Each name on the API page, with its module, and the page's text on it."""
    names = {}
    for module, section in re.findall(r"^## (\S+)\n(.*?)(?=^## |\Z)", PAGE, re.M | re.S):
        importlib.import_module(module)
        names |= {f"{module}.{name}": "" for name in re.findall(r"^\| `(\w+)`", section, re.M)}
        entries = re.findall(r"^### (\w+)\n(.*?)(?=^### |\Z)", section, re.M | re.S)
        names |= {f"{module}.{name}": text for name, text in entries}
    return names | dict.fromkeys(["mvbench.locate", "mvbench.io.locate"], "The manual shows both.")


def described(thing, text):
    is_called = text and callable(thing) and thing is not mvbench.Model  # Only `fit` makes one.
    facts = {"parameters": parameters(thing)} if is_called else {}
    if inspect.isclass(thing):
        shown = dict.fromkeys(re.findall(r"^- `(\w+)", PAGE, re.M))  # Inherited ones too.
        names = [name for name in shown if hasattr(thing, name)]
        facts["members"] = {name: parameters(getattr(thing, name)) for name in names}
    return facts


def interface():
    registry = Registry()
    commands = typer.main.get_command(app).commands
    return {
        "names": {
            name: described(operator.attrgetter(name.removeprefix("mvbench."))(mvbench), text)
            for name, text in documented().items()
        },
        "commands": {
            name: {
                flag: True for each in command.params for flag in each.opts + each.secondary_opts
            }
            for name, command in commands.items()
        },
        "suite keys": {
            name: dict.fromkeys(section.model_fields, True)
            for name, section in vars(schema).items()
            if inspect.isclass(section) and issubclass(section, schema.Section)
        },
        **{
            hook: {spec.name: {"parameters": parameters(spec.make)} for spec in registry.all(kind)}
            for hook, kind in HOOKS.items()
        },
    }


def losses(then, now, path=()):
    for key, value in then.items():
        if key not in now:
            yield (*path, key), "is gone"
        elif isinstance(value, dict):
            yield from losses(value, now[key], (*path, key))
        elif value != now[key] and (key, value) != ("required", True):
            yield (*path, key), f"was {value!r}, and is {now[key]!r}"
    if path[-1:] == ("parameters",):
        yield from (
            ((*path, new), "is required") for new in now.keys() - then if now[new]["required"]
        )


def test_the_released_interface_is_kept():
    assert list(losses(json.loads(RECORD.read_bytes()), interface())) == []


@pytest.mark.parametrize(
    "now", [{}, {"a": {"default": 2}}, {"a": {"default": 1}, "b": {"required": True}}]
)
def test_a_break_is_noticed(now):
    assert list(losses({"parameters": {"a": {"default": 1}}}, {"parameters": now}))


if __name__ == "__main__":
    sections = (
        f'"{title}": {{\n' + ",\n".join(f'"{k}": {json.dumps(v)}' for k, v in part.items()) + "\n}"
        for title, part in interface().items()
    )
    RECORD.write_text("{\n" + ",\n".join(sections) + "\n}\n", encoding="utf-8")
