"""`mvbench new-plugin`: writes a package with a working learner, for its author to change."""

import re
import shlex
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2
from sklearn.utils import get_tags

from mvbench.cli.messages import tell
from mvbench.errors import InputError
from mvbench.registry.catalogue import Registry
from mvbench.specs import LearnerSpec

MAX_NAME_LENGTH = 40
_WORD = "[A-Za-z0-9]+"


def write_plugin(
    name: str, parent: Path, torch: bool = False, task: str = "classification"
) -> None:
    """Write the package of the learner `name` to `parent / name`, and say what to do next."""
    words, registry = _words_of(name), Registry(task=task)
    kind = get_tags(registry.task.learner()).estimator_type
    check = f"mvbench check {name}" + ("" if task == "classification" else f" --task {task}")
    # With the prefix, no name is a keyword or hides a library.
    module = "_".join(["mvbench", *words])
    _check_unclaimed(name, module, registry)
    title = "".join(word.capitalize() for word in words)
    names = {
        "name": name,
        "task": task,
        "has_classes": registry.task.has_classes,
        "supervised": registry.task.supervised,
        "torch": torch,
        "check": check,
        "module": module,
        "distribution": module.replace("_", "-"),
        "class_name": kind.title() + title if title[0].isdigit() else title + kind.title(),
    }
    deep = "deep" if registry.task.supervised else f"deep_{kind}"
    folder = parent.expanduser() / name
    try:
        _write_new(folder, _files(names, deep if torch else kind))
    except OSError as error:
        raise InputError(
            f"{folder}: cannot be written ({error.strerror}). Choose another folder with --out."
        ) from None
    tell(
        f"Wrote the plugin '{name}' to {folder}. Its learner is in {module}/__init__.py.\n"
        "Next, in the environment that has mvbench:\n\n"
        f"    cd {shlex.quote(str(folder))}\n"
        "    pip install -e .\n"
        f"    {check}\n"
        "    mvbench run suite.yaml"
    )


def _words_of(name: str) -> list[str]:
    words = re.findall(_WORD, name.lower())
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(
            f"the plugin's name has {len(name)} characters. Keep it to {MAX_NAME_LENGTH}."
        )
    if not re.fullmatch(f"{_WORD}(?:[-_]{_WORD})*", name):
        remedy = f"Use a name such as '{'-'.join(words) or 'my-method'}'"
        if "/" in name or "\\" in name:
            remedy += ", and give the folder that it goes in with --out"
        raise InputError(
            f"{name!r} cannot name a plugin: a name is words of ASCII letters and digits, "
            f"joined by '-' or '_'. {remedy}."
        )
    return words


def _check_unclaimed(name: str, module: str, registry: Registry) -> None:
    remedy = f"Choose another name, such as 'my-{name}'."
    learners = {spec.name.casefold(): spec.name for spec in registry.all(LearnerSpec)}
    if taken := learners.get(name.casefold()):
        raise InputError(f"mvbench already has a learner named '{taken}'. {remedy}")
    if find_spec(module):
        raise InputError(
            f"the plugin's module would be {module}, and one of that name is installed. {remedy}"
        )


def _files(names: dict[str, Any], learner: str) -> dict[str, str]:
    """The text of each file, by its path in the package. `learner` names its template."""
    module = names["module"]
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    sources = {
        "README.md": "README.md.jinja",
        "pyproject.toml": "pyproject.toml.jinja",
        "suite.yaml": f"{names['task']}.yaml.jinja",
        f"{module}/__init__.py": f"{learner}.py.jinja",
        "tests/test_conformance.py": "conformance.py.jinja",
    }
    if names["torch"]:
        sources[f"{module}/network.py"] = "network.py.jinja"
    return {path: templates.get_template(each).render(names) for path, each in sources.items()}


def _write_new(folder: Path, files: dict[str, str]) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder} already exists, and is not an empty folder. Choose another name, or "
            "another folder with --out."
        )
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).open("x", encoding="utf-8") as file:
            file.write(text)
