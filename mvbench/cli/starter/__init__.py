"""`mvbench run FILE`: the suite that a data file starts with, and the command that follows it."""

import itertools
import json
import re
import shlex
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from mvbench.analysis.results import Results
from mvbench.cli.inspecting import load
from mvbench.cli.messages import tell
from mvbench.data.rows import Rows
from mvbench.errors import InputError
from mvbench.execution.folder import default_folder
from mvbench.io import CATEGORICAL
from mvbench.io.paths import write_atomically
from mvbench.registry.catalogue import Registry
from mvbench.suite.lookup import shipped_suites
from mvbench.suite.source import as_yaml, parse_yaml
from mvbench.tasks import task_named

_SUITE_KEY = re.compile(rb"""(^|[{,])\s*["']?(learners|against)["']?\s*:""", re.MULTILINE)
_BYTES_SEARCHED = 2**16
_FOLDS, _REPEATS = 5, 3
_CLUSTER_COUNTS = (2, 3, 4, 5, 6, 8)
_FEW_ROWS = 1000  # With more, one repeat of the folds is precise enough.


def suite_to_run(
    name: str, task: str | None, settings: list[str], *, dry_run: bool
) -> tuple[Any, Path | None]:
    """What `load_suite` takes for the argument of `run`, and the suite's file if it is new."""
    if not _is_data(name):
        if task or settings:
            raise InputError(f"--task and --param are for a file of data, and '{name}' is none.")
        return name, None
    stem, text = _suite_for(name, task or "classification", settings)
    if dry_run:
        print(text)
        return parse_yaml(text, Path(f"{stem}.yaml"))[0], None
    path = _write_suite(stem, text)
    return path, path


def _is_data(name: str) -> bool:
    """Whether what `run` was given is a file or folder of data, and no suite."""
    path = Path(name).expanduser()
    if path.is_dir():
        return name not in shipped_suites()
    if not path.is_file() or path.suffix.lower() in (".yaml", ".yml"):
        return False
    with path.open("rb") as file:
        return not _SUITE_KEY.search(file.read(_BYTES_SEARCHED))


def _suite_for(file: str, task_name: str, settings: list[str]) -> tuple[str, str]:
    """The name and the text of a suite, whose paths start from the working folder."""
    registry = Registry(task=task_name)
    task, (data, entry) = registry.task, load(registry, file, settings)
    if proposed := entry["params"].get("groups") if data.groups is None else None:
        tell(f"Rows that share a value of {proposed!r} stay together in every split.")
        data, _ = load(registry, file, [*settings, f"groups={json.dumps(proposed)}"])
    views, name = data.views, default_folder(entry["name"]).name
    columns = [column for names in views.columns for column in names or ()]
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."), trim_blocks=True, keep_trailing_newline=True
    )
    text = templates.get_template(f"{task.name}.yaml.jinja").render(
        name=json.dumps(name, ensure_ascii=False),
        task=task.name,
        supervised=task.supervised,
        dataset=as_yaml([entry]).rstrip(),
        classes=len(task.class_sizes(data)),
        # A subsample must have more rows than clusters.
        cluster_counts=[count for count in _CLUSTER_COUNTS if count <= max(2, len(data) // 2)],
        has_folds=data.folds is not None,
        folds=min(_FOLDS, len(np.unique(Rows.of(data).units))),
        repeats=_REPEATS if len(data) <= _FEW_ROWS else 1,
        has_text="text" in views.kinds,
        has_categories=any(column.endswith(CATEGORICAL) for column in columns),
        is_sparse=views.is_sparse,
        has_gaps=not views.is_finite,
        has_absent_views=not views.is_complete,
    )
    return name, text


def _write_suite(name: str, text: str) -> Path:
    """Into the working folder, under the first name that holds no other text."""
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    paths = (Path(f"{each}.yaml") for each in names)
    path = next(p for p in paths if not p.exists() or p.read_bytes() == text.encode())
    try:
        write_atomically(path, text.encode())
    except OSError as error:
        raise InputError(f"cannot write the suite {path}: {error.strerror}.") from None
    return path


def tell_next_steps(suite: Path, results: Results) -> None:
    """Name the suite, and the clusters' file or the command that keeps the best learner."""
    tell(f"The suite is {suite}. Edit it to name views, add learners or change the protocol.")
    findings, [dataset] = results.findings, results.findings.datasets
    best = dataset.settings[0].best if dataset.settings else None
    if not task_named(findings.study.task).supervised:
        tell(f"Each row's cluster, by each learner, is in {results.folder / 'clusters.csv'}.")
    elif dataset.record.leaks:
        tell("Remove the leak before you keep a model.")
    elif best in findings.study.controls:
        tell(f"No learner did better than '{best}', so none is worth keeping.")
    elif best:
        out = suite.with_suffix(".joblib")
        command = ["mvbench", "fit", str(suite), "--learner", best, "--out", str(out)]
        tell(f"To keep the learner with the best mean:\n  {shlex.join(command)}")
