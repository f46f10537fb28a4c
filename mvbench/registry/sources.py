"""Which source files and libraries a piece of code stands on."""

import ast
import functools
import hashlib
import importlib.metadata
import importlib.util
import re
import sys
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mvbench.io.remote import sha256_of

_CORE = Path(__file__).parents[1]
_CELL_PACKAGES = ("evaluation", "data", "io", "learning")
_DYNAMIC_IMPORT = re.compile(
    rb"sys\.path|from sys import|addsitedir|import_module|__import__|spec_from_file_location"
)
_IMPORT_BY_NAME = re.compile(rb"(?:import_module|__import__)\(\s*['\"](\w+)")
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
    """Source files, each under the name that it is imported by, and other libraries' versions.

    `dynamic` code changes the import path or imports by a computed name, and so may load more.
    """

    files: dict[str, Path] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    dynamic: bool = False


def footprint(modules: Iterable[str]) -> Footprint:
    """The source of these modules' packages, and of all that it imports, however indirectly.

    An installed package counts by its version instead, if it is only imported or is compiled.
    """
    found = Footprint()
    roots = {module.partition(".")[0] for module in modules}
    waiting, seen = sorted(roots), {"mvbench", *LIBRARIES, *sys.stdlib_module_names}
    while waiting:
        if (name := waiting.pop()) in seen:
            continue
        seen.add(name)
        places = _places(name)
        installed = any(map(_is_installed, places))
        by_version = installed and (name not in roots or any(map(_is_compiled, places)))
        if by_version and (versions := _versions(name)):
            found.versions |= versions
            continue
        for place in places:
            for file in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
                found.files[file.relative_to(place.parent).as_posix()] = file
                source = file.read_bytes()
                waiting += {name.partition(".")[0] for name in parsed(source).imports}
                waiting += map(bytes.decode, _IMPORT_BY_NAME.findall(source))
                found.dynamic |= bool(_DYNAMIC_IMPORT.search(source))
    return found


def loaded_sources() -> set[Path]:
    """The files of this process's modules, but for the libraries' and mvbench's own."""
    homes = Path(sysconfig.get_path("stdlib")), _CORE
    names = (
        getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())
    )
    return {
        file
        for name in names
        if isinstance(name, str) and "-packages" not in name and name.endswith(".py")
        if not any(map((file := Path(name).absolute()).is_relative_to, homes))
    }


def file_digest(path: str | Path) -> str:
    """The file's SHA-256, or "" if it cannot be read."""
    try:
        return sha256_of(Path(path))
    except OSError:
        return ""


def _is_installed(place: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(place.parts)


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


def _is_compiled(place: Path) -> bool:
    return any(file.suffix in (".so", ".pyd", ".dll", ".dylib") for file in place.rglob("*"))


class Parsed(NamedTuple):
    """A digest of a file's code without comments, docstrings and layout, and what it imports."""

    digest: str
    imports: set[str]


@functools.lru_cache(maxsize=4096)
def parsed(source: bytes) -> Parsed:
    """A file that is not valid Python counts by its bytes."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return Parsed(hashlib.sha256(source).hexdigest(), set())
    imports, statements = set(), list(tree.body)
    tree.body = _without_docstrings(tree.body)
    for node in statements:  # It grows as it is walked. Expressions hold no statements.
        if isinstance(node, ast.Import):
            imports |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            imports |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            if inner := getattr(node, block, None):
                statements += inner
                setattr(node, block, _without_docstrings(inner))
    return Parsed(hashlib.sha256(ast.dump(tree).encode()).hexdigest(), imports)


def _without_docstrings(block: list[ast.stmt]) -> list[ast.stmt]:
    return [s for s in block if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]


def cell_sources() -> set[Path]:
    """The files of `evaluation` and of what plugins may import, with all that they import."""
    waiting = [file for name in _CELL_PACKAGES for file in (_CORE / name).rglob("*.py")]
    waiting.append(_CORE / "hookspecs.py")
    found: set[Path] = set()
    while waiting:
        if (file := waiting.pop()) in found or not file.is_file():
            continue
        found.add(file)
        waiting += [
            folder / "__init__.py" for folder in file.parents if folder.is_relative_to(_CORE)
        ]
        for name in parsed(file.read_bytes()).imports:
            if name.startswith("mvbench."):
                module = _CORE.parent.joinpath(*name.split("."))
                waiting += [module.with_suffix(".py"), module / "__init__.py"]
    return found


def _versions(name: str) -> dict[str, str]:
    try:
        return {name: importlib.metadata.version(name)}
    except importlib.metadata.PackageNotFoundError:
        return {each: importlib.metadata.version(each) for each in _distributions().get(name, ())}


_distributions = functools.cache(importlib.metadata.packages_distributions)


@functools.cache
def library_versions() -> dict[str, str]:
    """The versions of the numerical libraries that are installed."""
    return {
        name: version
        for distribution in LIBRARIES.values()
        for name, version in _versions(distribution).items()
    }
