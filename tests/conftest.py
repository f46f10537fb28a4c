import functools
import os
import re
import sys
import textwrap
import warnings
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

os.environ["MVBENCH_OFFLINE"] = "1"
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
if os.environ.get("MVBENCH_DATA"):
    os.environ["MVBENCH_DATA"] = str(Path(os.environ["MVBENCH_DATA"]).resolve())


# These start processes, draw figures, compile solvers of their own, or run whole suites or
# batteries. `make test-all` adds them.
SLOW = (
    *("cli/", "conformance/", "docs/test_examples", "execution/", "learning/test_compiling"),
    *("planning/", "evaluation/", "report/figures/", "report/test_files", "report/test_latex"),
    *("report/test_page", "test_api", "docs/test_published", "store/test_damage"),
    *("test_against_scikit_learn", "test_no_wrong_verdict", "mvbench_datasets/user/arrays/"),
    *("mvbench_datasets/test_named_datasets", "mvbench_margin/test_large_linear"),
    *("mvbench_deep/", "test_against.py", "submission/", "report/test_leaderboard"),
    *("mvbench_baselines/trees/", "learning/test_scaling", "release/"),
    *("mvbench_margin/test_all_classes_at_once", "mvbench_structured/margin/test_kernelized"),
    *("mvbench_structured/margin/test_learners", "test_shipped_references"),
)
NEEDS_TORCH = re.compile(
    r"mvbench_deep|deep\.md|\b(mlp|tmc|ecml|ccml|tmnr|tuned|etf|fuml|deep-cca|cpm-nets|mflvc)\b"
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A long test goes first, so that it overlaps the others and not an idle worker."""
    without_torch = not find_spec("torch")
    for item in items:
        if item.path.relative_to(Path(__file__).parent).as_posix().startswith(SLOW):
            item.add_marker("slow")
        if without_torch and NEEDS_TORCH.search(item.nodeid):
            item.add_marker(pytest.mark.skip("needs PyTorch: pip install '.[deep]'"))
    items.sort(key=lambda item: not item.get_closest_marker("long"))


@pytest.fixture(autouse=True)
def _own_download_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MVBENCH_CACHE", str(tmp_path / "download-cache"))


@pytest.fixture(scope="session")
def real_data():
    """The folder of downloaded data sets."""
    folder = os.environ.get("MVBENCH_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the downloaded data sets: set MVBENCH_DATA to their folder")
    return Path(folder)


@pytest.fixture
def write(tmp_path):
    """Writes an indented text into the test's folder, and gives its path."""

    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs the `mvbench` command in this process, in the test's folder."""
    from mvbench.cli import main

    def run(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["mvbench", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=ending.value.code, out=out, err=err)

    return run


@pytest.fixture
def toys():
    """The path of a plugin file with small data sets and learners that misbehave."""
    return str(Path(__file__).with_name("toy_plugin.py"))


@pytest.fixture
def compute():
    """Plans a suite and computes its cells in this process: a list of (cell, outcome, rows)."""
    from mvbench.evaluation.cell import run_cell
    from mvbench.planning.plan import make_plan
    from mvbench.suite.binding import load_suite

    def compute(suite):
        bound = load_suite(suite)
        plan = make_plan(bound, [each.name for each in bound.datasets], offline=True)
        results = []
        for cell in plan.cells:
            if job := plan.jobs.get(cell.key):
                results.append((cell, *run_cell(job.recipe, plan.datasets[job.data], job.rows)))
            else:
                results.append((cell, plan.known_outcomes[cell.key], None))
        return results

    return compute


@pytest.fixture
def run_here(monkeypatch, tmp_path):
    """`mvbench.run` without worker processes or figures, and with its warnings kept quiet."""
    import mvbench
    from mvbench import api
    from mvbench.execution import execute, worker

    def in_this_process(tasks, folder, plugins, **_):
        for key, task in tasks.items():
            yield key, worker._compute(folder, plugins, task)

    monkeypatch.setattr(execute, "run_locally", in_this_process)
    monkeypatch.setattr(api, "write_report", functools.partial(api.write_report, figures=False))

    def run_here(suite, out="out", **options):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            return mvbench.run(suite, tmp_path / out, **options)

    return run_here
