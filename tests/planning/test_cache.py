import hashlib
import importlib.metadata
import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mvbench
from mvbench import evaluation
from mvbench.planning.pending import Stored, find_pending
from mvbench.planning.plan import Selection
from mvbench.records import Outcome, Predictions
from mvbench.registry.sources import cell_sources
from mvbench.store.database import Store
from mvbench.suite.binding import load_suite

PLUGIN = """
    import mvbench
    from cache_helper import GUESS
    from sklearn.dummy import DummyClassifier

    class Mine(DummyClassifier):
        def predict(self, X):
            from cache_lazy_helper import OFFSET
            return super().predict(X) * 0 + GUESS + OFFSET

    @mvbench.hookimpl
    def mvbench_learners():
        return [mvbench.LearnerSpec("mine", Mine)]
"""
NEAR = {"name": "near", "use": "knn", "params": {"k": 1}}
FAR = {"name": "far", "use": "knn", "params": {"k": 9}}
SMALL = {"name": "small", "use": "blobs", "params": {"rows": 60}}


@pytest.fixture
def suite(toys):
    protocol = {"split": {"use": "random", "params": {"repeats": 1}}, "tune": "none"}
    return {"plugins": [toys], "protocol": protocol, "datasets": ["blobs"], "learners": [NEAR, FAR]}


def pending_of(suite, folder=Path("nowhere"), *, fresh=False):
    return find_pending(
        load_suite(suite), folder, Selection(), fresh=fresh, offline=True, workers=1
    )


def keys(suite):
    return {cell.learner: cell.key for cell in pending_of(suite).cells}


def test_order_labels_notes_and_other_learners_do_not_count(suite):
    before = keys(suite)
    after = keys(
        suite
        | {
            "name": "other",
            "notes": ["Some words."],
            "datasets": [{"name": "relabelled", "use": "blobs"}],
            "learners": ["wrapper", FAR, NEAR | {"name": "nearest"}],
        }
    )
    assert (after["nearest"], after["far"]) == (before["near"], before["far"])
    assert len(set(after.values())) == 3


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"datasets": [{"use": "blobs", "params": {"scramble": list(range(9))}}]},
        {"datasets": [{"use": "blobs", "views": ["pca-split"]}]},
        {"protocol": {"split": "first-half"}},
        {"protocol": {"tune": "cv"}},
        {"protocol": {"conditions": ["noise"]}},
        {"learners": [NEAR | {"params": {"k": 2}}]},
        {"learners": [NEAR | {"views": [0]}]},
        {"learners": [NEAR | {"grid": {"unused": [5]}}]},
    ],
    ids=str,
)
def test_what_can_change_a_result_changes_the_key(suite, change):
    changed = suite | change | {"protocol": suite["protocol"] | change.get("protocol", {})}
    pending = pending_of(changed)
    assert len(pending.to_run) == len(pending.cells)
    assert keys(suite)["near"] not in pending.to_run


def test_the_order_of_generated_views_counts_and_that_of_parameters_does_not(suite):
    def key(views, params):
        dataset = {"use": "blobs", "views": [{"use": "columns", "params": {"views": views}}]}
        return keys(suite | {"datasets": [dataset], "learners": [NEAR | {"params": params}]})

    first = key({"left": 0, "right": 1}, {"k": 1, "unused": 2})
    assert first == key({"left": 0, "right": 1}, {"unused": 2, "k": 1})
    assert first != key({"right": 1, "left": 0}, {"k": 1, "unused": 2})


def test_editing_a_plugin_or_a_module_beside_it_changes_its_cells_alone(suite, write):
    files = [
        write("mine.py", PLUGIN),
        write("cache_helper.py", "GUESS = 0\n"),
        write("cache_lazy_helper.py", "OFFSET = 0\n"),
    ]
    suite |= {"plugins": [*suite["plugins"], str(files[0])], "learners": [NEAR, "mine"]}
    seen = [keys(suite)]
    write("unrelated.py", "X = 1\n")
    assert keys(suite) == seen[0]
    for file in files:
        file.write_text(file.read_text() + "EDITED = True\n")
        seen.append(keys(suite))
    assert len({each["mine"] for each in seen}) == 4
    assert len({each["near"] for each in seen}) == 1


def test_cells_that_another_run_stored_since_planning_are_not_run_again(suite, tmp_path):
    plain, fresh = (pending_of(suite, tmp_path, fresh=each) for each in (False, True))
    first, second = plain.to_run
    with Store(tmp_path, create=True) as store:
        store.put(first, Outcome("ok"), Predictions(*[np.zeros(1)] * 3, {}))
        store.put(second, Outcome("timeout"))
    stored = Stored.read(tmp_path)
    assert list(replace(plain, stored=stored).to_run) == [second]
    assert list(replace(fresh, stored=stored).to_run) == [first, second]


def test_reruns_compute_what_is_missing_and_report_the_current_suite(suite, cli, write, tmp_path):
    def run(learners, *options):
        content = suite | {"datasets": ["blobs", SMALL], "learners": learners}
        write("suite.yaml", json.dumps(content))
        return cli("run", "suite.yaml", "--out=out", "--jobs=1", *options)

    def counts(ended):
        return tuple(map(int, re.search(r"(\d+) reused, (\d+) to run", ended.err).groups()))

    def reported():
        scores = mvbench.load_results(tmp_path / "out").scores
        return list(scores.learner[scores.status == "ok"]), len(scores)

    assert run([NEAR], "--dry-run").status == 0
    assert not (tmp_path / "out").exists()
    assert counts(run([NEAR, "rogue"])) == (0, 4)

    before = (tmp_path / "out/results.db").read_bytes()
    preview = run([NEAR, "rogue", FAR], "--dry-run").out
    assert re.search(r"all +6 +2 +4 +4 +0", preview)
    assert (tmp_path / "out/results.db").read_bytes() == before

    retried = run([NEAR, "rogue", FAR])
    assert (retried.status, counts(retried)) == (1, (2, 4))

    chosen = run([NEAR, FAR], "--dataset=small", "--learner=far", "--fresh")
    assert (chosen.status, counts(chosen)) == (0, (0, 1))
    assert reported() == (["near", "far", "near", "far"], 4)

    assert counts(run([FAR])) == (2, 0)
    assert reported() == (["far", "far"], 2)
    assert "rogue" not in (tmp_path / "out/results.csv").read_text()
    assert counts(run([FAR, NEAR], "--learner=near")) == (2, 0)


ROAMING = """
    import pathlib, sys
    import mvbench, tabulate
    from sklearn.dummy import DummyClassifier

    class Mine(DummyClassifier):
        def predict(self, X):
            sys.path.insert(0, str(pathlib.Path(__file__).with_name("lib")))
            from roaming_helper import GUESS
            return super().predict(X) * 0 + GUESS

    @mvbench.hookimpl
    def mvbench_learners():
        return [mvbench.LearnerSpec("mine", Mine)]
"""


def test_a_helper_found_by_extending_the_path_in_a_fit_counts(suite, write, tmp_path):
    helper, plugin = write("lib/roaming_helper.py", "GUESS = 1"), write("roaming.py", ROAMING)
    suite |= {"plugins": [*suite["plugins"], str(plugin)], "learners": ["mine", NEAR]}
    with pytest.warns(UserWarning, match="one class"):
        mvbench.run(suite, tmp_path / "out", jobs=1)
    assert not pending_of(suite, tmp_path / "out").to_run
    helper.write_text("GUESS = 0")
    stale = pending_of(suite, tmp_path / "out").to_run.values()
    assert [job.recipe.learner.name for job in stale] == ["mine"]


def test_the_manifest_has_a_plugins_digest_and_its_libraries_versions(suite, write, run_here):
    plugin = write("roaming.py", ROAMING)
    folder = run_here(suite | {"plugins": [*suite["plugins"], str(plugin)]}).folder
    environment = json.loads((folder / "manifest.json").read_bytes())["environment"]
    assert environment["sources"]["roaming.py"] == hashlib.sha256(plugin.read_bytes()).hexdigest()
    assert environment["libraries"]["tabulate"] == importlib.metadata.version("tabulate")


def test_comments_docstrings_and_layout_do_not_count_but_code_does(suite, write):
    def key(text):
        plugin = write("mine.py", text)
        return keys(suite | {"plugins": [*suite["plugins"], str(plugin)], "learners": ["mine"]})

    described = ROAMING.replace("(self, X):", '(self,  X,):\n            """Guess."""  # Why not.')
    assert key(ROAMING) == key(described) != key(ROAMING.replace("* 0", "* 1"))


def test_a_cell_imports_nothing_that_the_key_misses():
    """Every module of `evaluation` and of the built-in plugins, and all that those load."""
    script = """if True:
        import importlib, importlib.metadata, pkgutil, sys
        points = importlib.metadata.distribution("mvbench").entry_points.select(group="mvbench")
        for name in ["mvbench.evaluation", *(point.module for point in points)]:
            for found in pkgutil.walk_packages(importlib.import_module(name).__path__, name + "."):
                importlib.import_module(found.name)
        for name, module in sys.modules.items():
            if name.split(".")[0] == "mvbench":
                print(module.__file__)
    """
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    files = set(map(Path, loaded.splitlines()))
    assert set(Path(evaluation.__file__).parent.glob("*.py")) <= files <= cell_sources()
    assert not {"suite", "report", "analysis"} & {file.parent.name for file in cell_sources()}
