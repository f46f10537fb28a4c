"""Which source files and libraries a piece of code stands on."""

import ast
import functools
import importlib.metadata
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

LIBRARIES = {
    "clarabel": "clarabel",
    "cvxopt": "cvxopt",
    "cvxpy": "cvxpy",
    "numba": "numba",
    "numpy": "numpy",
    "pandas": "pandas",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
}
"""The numerical libraries, from import name to distribution. Every cell depends on them."""


@dataclass
class Footprint:
    """Source files, each under the name that it is imported by, and other libraries' versions."""

    files: dict[str, Path] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)


def footprint(modules: Iterable[str]) -> Footprint:
    """The source of these modules' packages, and of all that it imports, however indirectly.

    An imported package that was installed as a library counts by its version instead.
    """
    found = Footprint()
    roots = {module.partition(".")[0] for module in modules}
    waiting, seen = sorted(roots), {"mvbench", *LIBRARIES, *sys.stdlib_module_names}
    while waiting:
        if (name := waiting.pop()) in seen:
            continue
        seen.add(name)
        places = _places(name)
        installed = any({"site-packages", "dist-packages"} & set(each.parts) for each in places)
        if installed and (versions := _versions(name)):
            found.versions |= versions
            if name not in roots:
                continue
        for place in places:
            for file in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
                found.files[file.relative_to(place.parent).as_posix()] = file
                waiting += _imports(file)
    return found


def _places(name: str) -> list[Path]:
    """The file or folders of a top-level module, found without importing it."""
    known = getattr(sys.modules.get(name), "__dict__", {})
    if "__path__" in known or "__file__" in known:
        return [Path(place) for place in known.get("__path__") or [known["__file__"]] if place]
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return []
    if spec is None:
        return []
    places = spec.submodule_search_locations or [spec.origin or ""]
    return [Path(place) for place in places if place and Path(place).exists()]


def _imports(file: Path) -> Iterator[str]:
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError, OSError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _versions(name: str) -> dict[str, str]:
    try:
        return {name: importlib.metadata.version(name)}
    except importlib.metadata.PackageNotFoundError:
        return {each: importlib.metadata.version(each) for each in _distributions().get(name, ())}


_distributions = functools.cache(importlib.metadata.packages_distributions)


def library_versions() -> dict[str, str]:
    """The versions of the numerical libraries that are installed."""
    return {
        name: version
        for distribution in LIBRARIES.values()
        for name, version in _versions(distribution).items()
    }
