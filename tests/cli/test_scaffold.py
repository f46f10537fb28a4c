import os
import runpy
import subprocess
import sys
import tomllib

import pytest

from mvbench import InputError
from mvbench.cli.scaffold import write_plugin
from mvbench.suite.source import read_yaml


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs `python -m ...` in a new plugin's folder, with the plugin installed out of the way."""
    parent = tmp_path_factory.mktemp("plugin")
    write_plugin("my-method", parent)

    def python(*arguments):
        done = subprocess.run(
            [sys.executable, "-m", *map(str, arguments)],
            cwd=parent / "my-method",
            env=os.environ | {"PYTHONPATH": str(parent / "site"), "PYTHONSAFEPATH": "1"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    python("pip", "install", *offline, "--target", parent / "site", ".")
    return python


def test_unedited_it_passes_its_own_test(installed):
    assert "1 passed" in installed("pytest")


def test_unedited_it_is_listed(installed):
    assert "my-method" in installed("mvbench", "list", "learners")


def test_unedited_its_suite_compares_it_with_mvmed(installed):
    quickly = ["--dataset", "ionosphere", "--jobs", 1]
    table = installed("mvbench", "run", "suite.yaml", "--strict", *quickly)
    assert "my-method" in table
    assert "mvmed" in table


def test_the_command_says_what_to_do_next(cli, tmp_path):
    result = cli("new-plugin", "mine", "--out", "my work")
    assert result.status == 0
    assert (tmp_path / "my work" / "mine" / "pyproject.toml").is_file()
    for command in ("cd 'my work", "pip install -e .\n", "mvbench check mine"):
        assert command in result.err


@pytest.mark.parametrize(
    "name", ["my_method", "MyMethod", "2k", "class", "json", "none", "null", "1e3", "viewwise"]
)
def test_awkward_names_work(name, tmp_path):
    write_plugin(name, tmp_path)
    folder = tmp_path / name
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    module = project["entry-points"]["mvbench"][name]
    assert module.isidentifier()
    assert module not in sys.stdlib_module_names
    [spec] = runpy.run_path(str(folder / module / "__init__.py"))["mvbench_learners"]()
    assert spec.name == name
    assert read_yaml(folder / "suite.yaml")[0]["learners"] == [name, "mvmed"]


def test_nothing_fetches_mvbench_by_name(tmp_path):
    write_plugin("mine", tmp_path)
    project = tomllib.loads((tmp_path / "mine" / "pyproject.toml").read_text())["project"]
    assert "mvbench" not in str([project["dependencies"], project["optional-dependencies"]])
    readme = (tmp_path / "mine" / "README.md").read_text()
    assert [line for line in readme.splitlines() if "pip " in line] == ['pip install -e ".[test]"']


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("My Method", "such as 'my-method'"),
        ("../x", "such as 'x', and give the folder"),
        ("", "cannot name a plugin"),
        ("mine\n", "cannot name a plugin"),
        ("méthode", "ASCII"),
        ("x" * 300, "300 characters"),
        ("MVMED", "already has a learner named 'mvmed'"),
        ("margin", "mvbench_margin, and one of that name is installed"),
    ],
)
def test_unusable_names_are_refused(name, message, tmp_path):
    with pytest.raises(InputError, match=message):
        write_plugin(name, tmp_path / "out")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("path", ["out/mine/README.md", "out/mine", "out"])
def test_nothing_is_overwritten(path, write, tmp_path):
    own = write(path, "my own work")
    with pytest.raises(InputError, match="--out"):
        write_plugin("mine", tmp_path / "out")
    assert [each for each in tmp_path.rglob("*") if each.is_file()] == [own]
    assert own.read_text() == "my own work"


def test_an_empty_folder_is_used(tmp_path):
    (tmp_path / "mine").mkdir()
    write_plugin("mine", tmp_path)
    assert (tmp_path / "mine" / "suite.yaml").is_file()


@pytest.mark.slow
def test_a_new_regressor_passes_the_checks_and_runs(cli, tmp_path):
    assert "check mine --task regression" in cli("new-plugin", "mine", "--task", "regression").err
    plugin = tmp_path / "mine.py"
    plugin.write_bytes((tmp_path / "mine/mvbench_mine/__init__.py").read_bytes())
    checked = cli("check", "mine", "--task", "regression", "--plugin", plugin)
    assert checked.status == 0 and "passed   target-units" in checked.out
    suite = tmp_path / "suite.yaml"
    suite.write_text((tmp_path / "mine/suite.yaml").read_text() + "plugins: [mine.py]\n")
    assert cli("run", suite, "--strict", "--jobs", "1").status == 0


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--torch"]])
def test_a_new_clusterer_passes_the_checks_and_its_suite_binds(cli, tmp_path, monkeypatch, options):
    if options:
        pytest.importorskip("torch")
    name = "deeper" if options else "mine"
    assert cli("new-plugin", name, "--task", "clustering", *options).status == 0
    monkeypatch.syspath_prepend(tmp_path / name)
    plugin = tmp_path / "plugin.py"
    plugin.write_bytes((tmp_path / name / f"mvbench_{name}/__init__.py").read_bytes())
    checked = cli("check", name, "--task", "clustering", "--plugin", plugin)
    assert checked.status == 0, checked.out
    suite = tmp_path / "suite.yaml"
    suite.write_text((tmp_path / name / "suite.yaml").read_text() + "plugins: [plugin.py]\n")
    assert cli("run", suite, "--dry-run").status == 0
