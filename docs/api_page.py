"""The API page, from the docstrings of the public modules."""

import functools
import importlib
import inspect
import re
from collections.abc import Iterator
from typing import Any

import mvbench
from mvbench.parameters import Allowed

SUBMODULES = ("mvbench.learning", "mvbench.parameters", "mvbench.io")
# `parameters` is one file, which also holds what only the core uses.
CORE_ONLY = ("Parameter", "Signature", "is_list", "signature_of", "spelling_hint")
# Values have no docstring of their own.
VALUES = {
    "hookimpl": "The decorator that marks a function as a [hook](plugins.md).",
    "Matrix": "The type of a view: a float64 array or a `scipy.sparse.csr_array`.",
    "CATEGORICAL": "The ending of a column's name that marks it as categorical.",
    "MISSING": "The spellings of a missing value in a table.",
}


def public_names(module: str) -> dict[str, Any]:
    """What a submodule offers: the names that it holds and that are mvbench's own."""
    members = vars(importlib.import_module(module))
    return {
        name: member
        for name, member in sorted(members.items())
        if not (name.startswith("_") or inspect.ismodule(member) or name in CORE_ONLY)
        if name in VALUES or _range_of(member) or _is_defined_for(module, member)
    }


def _is_defined_for(module: str, member: Any) -> bool:
    home = getattr(member, "__module__", "")
    return home == module if module == "mvbench.parameters" else home.startswith("mvbench")


def _range_of(member: Any) -> str:
    allowed = getattr(member, "__metadata__", [member])[0]
    return allowed.text if isinstance(allowed, Allowed) else ""


def sections() -> dict[str, dict[str, Any]]:
    """The documented names of each public module."""
    found = {module: public_names(module) for module in SUBMODULES}
    top = {name: getattr(mvbench, name) for name in sorted(mvbench.__all__)}
    return {"mvbench": top} | {
        module: {name: member for name, member in names.items() if name not in top}
        for module, names in found.items()
    }


def _call(name: str, function: Any) -> str:
    """The signature without annotations."""
    signature = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for n, p in signature.parameters.items() if n != "self"]
    return f"{name}{signature.replace(parameters=bare, return_annotation=signature.empty)}"


def _methods(cls: type) -> Iterator[str]:
    for name in vars(cls):
        found = getattr(cls, name, None)
        is_property = isinstance(found, property | functools.cached_property)
        if name.startswith("_") or name.endswith("_request"):  # scikit-learn's metadata routing.
            continue
        if (is_property or inspect.isroutine(found)) and found.__doc__:
            first = " ".join(inspect.cleandoc(found.__doc__).partition("\n\n")[0].split())
            yield f"- `{name if is_property else _call(name, found)}`: {first}\n"


def _entry(name: str, member: Any) -> Iterator[str]:
    summary, _, details = inspect.cleandoc(member.__doc__).partition("\n\n")
    yield f"### {name}\n"
    if not (inspect.isclass(member) and issubclass(member, Exception)):
        yield f"    {_call(name, member)}\n"
    yield f"{summary}\n"
    if details := re.split(r"^Examples\n-+\n", details, flags=re.MULTILINE)[0].rstrip():
        yield f"```text\n{details}\n```\n"
    if inspect.isclass(member):
        yield "".join(_methods(member))


def page() -> str:
    parts = []
    for module, names in sections().items():
        parts.append(f"## {module}\n")
        values = {name: VALUES.get(name) or _range_of(member) for name, member in names.items()}
        rows = "".join(f"| `{name}` | {text} |\n" for name, text in values.items() if text)
        parts.append(f"| name | meaning, or the values that it allows |\n| --- | --- |\n{rows}")
        for name, member in names.items():
            parts += [] if values[name] else _entry(name, member)
    return "\n".join(filter(None, parts))
