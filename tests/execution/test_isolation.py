import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import mvbench
from mvbench.store.database import Store

ACTS = ("behave", "scribble", "print", "raise", "memory", "spin", "exit", "crash", "kill")


@pytest.fixture(scope="module")
def rogues(tmp_path_factory):
    """One run, in which every kind of bad learner comes before a good one on the same worker."""
    folder = tmp_path_factory.mktemp("rogues")
    learners = [{"name": act, "use": "rogue", "params": {"act": act}} for act in ACTS]
    learners.insert(2, {"name": "next", "use": "rogue", "params": {"act": "behave again"}})
    learners.append({"name": "last", "use": "rogue", "params": {"act": "behave to the end"}})
    suite = {
        "plugins": [str(Path(__file__).parents[1] / "toy_plugin.py")],
        "protocol": {"split": "first-half", "tune": "none"},
        "datasets": ["blobs"],
        "learners": learners,
    }
    (folder / "suite.yaml").write_text(json.dumps(suite))
    command = ["run", "suite.yaml", "--out=out", "--jobs=1", "--timeout=2"]
    ended = subprocess.run(
        [sys.executable, "-m", "mvbench", *command],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=180,
    )
    with Store(folder / "out") as store:
        outcomes = {cell.learner: outcome for cell, outcome in store.cells()}
    return SimpleNamespace(ended=ended, outcomes=outcomes, out=folder / "out")


@pytest.mark.parametrize(
    ("act", "status", "cause"),
    [
        ("spin", "timeout", "limit of 2 seconds"),
        ("raise", "failed", "the rogue gives up"),
        ("memory", "failed", "memory"),
        ("exit", "failed", "exited with status 3"),
        ("crash", "failed", "SIGSEGV"),
        ("kill", "failed", "SIGKILL"),
    ],
)
def test_a_bad_cell_fails_with_its_cause(rogues, act, status, cause):
    assert rogues.outcomes[act].status == status
    assert cause.lower() in rogues.outcomes[act].reason.lower()


def test_the_other_cells_finish_and_the_run_exits_with_1(rogues):
    assert rogues.ended.returncode == 1
    assert rogues.outcomes["last"].scores == rogues.outcomes["behave"].scores != {}
    assert mvbench.load_results(rogues.out).counts["ok"] == 5


def test_the_learner_after_one_that_scribbles_sees_the_original_data(rogues):
    with Store(rogues.out) as store:
        rows = {c.learner: store.predictions(c.key) for c, o in store.cells() if o.status == "ok"}
    assert rows["next"].arrays["predicted"].tolist() == rows["behave"].arrays["predicted"].tolist()
    assert rows["scribble"].arrays["labels"].tolist() == rows["behave"].arrays["labels"].tolist()


def test_what_plugins_print_goes_to_the_log(rogues):
    log = (rogues.out / "plugins.log").read_text()
    assert "[blobs, print, size 0.5, split 0] chatter from Python" in log
    assert "[blobs, print, size 0.5, split 0] chatter from C" in log
    assert "chatter" not in rogues.ended.stdout + rogues.ended.stderr
    assert "plugins.log" in rogues.ended.stderr


def test_a_folder_with_someone_elses_report_is_left_untouched(cli, write, toys):
    theirs = write("out/report.md", "My thesis")
    write("suite.yaml", f"{{plugins: [{json.dumps(toys)}], datasets: [blobs], learners: [knn]}}")
    ended = cli("run", "suite.yaml", "--out=out")
    assert ended.status == 2
    assert "report.md" in ended.err
    assert list(theirs.parent.iterdir()) == [theirs]
    assert theirs.read_text() == "My thesis"
