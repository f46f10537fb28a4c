import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from mvbench.store.database import Store

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts `mvbench run` as a shell would, in a process group of its own."""
    monkeypatch.chdir(tmp_path)
    started = []

    def start(out="out", file_limit=None):
        def prepare():
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            if file_limit:
                resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit))

        run = psutil.Popen(
            [sys.executable, "-m", "mvbench", "run", "suite.yaml", "--jobs=1", f"--out={out}"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=prepare,
            # Under a limit on file size, Python can leave cut-off bytecode behind.
            env=os.environ | ({"PYTHONDONTWRITEBYTECODE": "1"} if file_limit else {}),
        )
        started.append(run)
        return run

    yield start
    for run in started:
        if run.poll() is None:
            run.kill()


@pytest.fixture
def suite(write, toys):
    def suite(learners, repeats=1):
        content = {
            "plugins": [toys],
            "protocol": {
                "split": {"use": "random", "params": {"repeats": repeats}},
                "tune": "none",
            },
            "datasets": ["blobs"],
            "learners": [{"name": n, "use": "rogue", "params": p} for n, p in learners.items()],
        }
        write("suite.yaml", json.dumps(content))

    return suite


def finish(run):
    err = run.communicate(timeout=90)[1]
    return run.returncode, err


def stored(folder="out"):
    """Scores by line of computed.log. Read from a copy, as opening a store also repairs it."""
    if not Path(folder, "results.db").exists():
        return {}
    shutil.rmtree("copy", ignore_errors=True)
    Path("copy").mkdir()
    for file in Path(folder).glob("results.db*"):
        shutil.copy(file, "copy")
    with Store(Path("copy")) as store:
        return {
            f"{cell.learner} {sorted(store.predictions(cell.key).rows.tolist())}": outcome.scores
            for cell, outcome in store.cells()
            if outcome.status == "ok"
        }


def computed():
    log = Path("computed.log")
    return log.read_text().splitlines() if log.exists() else []


@pytest.fixture
def stuck(start, suite, wait_for):
    """A run with a stored cell, and a worker that has started a process and spins."""
    suite({"good": {"act": "behave"}, "stuck": {"act": "spawn"}})
    run = start()
    wait_for(Path("spawned").exists)
    wait_for(stored)
    return run, run.children(recursive=True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["SIGINT", "SIGTERM"])
def test_an_interrupt_leaves_a_partial_report_and_no_process(stuck, wait_for, is_running, number):
    run, family = stuck
    os.killpg(run.pid, number)
    status, err = finish(run)
    assert status == 130
    assert "Traceback" not in err
    assert "partial" in Path("out/report.md").read_text().lower()
    assert len(stored()) == 1
    wait_for(lambda: not any(map(is_running, family)))


def test_ctrl_c_while_a_worker_starts_is_as_quiet(start, suite, wait_for, is_running):
    suite({"stuck": {"act": "spin"}})
    run = start()
    worker = wait_for(lambda: [p for p in run.children() if "--process-name" in p.cmdline()])[0]
    wait_for(lambda: worker.cpu_times().user > 0.05)  # It is importing.
    family = run.children(recursive=True)
    os.killpg(run.pid, signal.SIGINT)
    status, err = finish(run)
    assert status == 130
    assert "Traceback" not in err
    assert "partial" in Path("out/report.md").read_text().lower()
    wait_for(lambda: not any(map(is_running, family)))


def test_a_run_holds_its_folder_until_killed_and_then_leaves_no_process(
    stuck, cli, wait_for, is_running
):
    run, family = stuck
    second = cli("run", "suite.yaml", "--out=out")
    assert second.status == 2
    assert "another run is using" in second.err
    assert all(map(is_running, [run, *family]))

    run.kill()
    wait_for(lambda: not any(map(is_running, family)))
    assert cli("report", "out").status == 0
    assert "partial" in Path("out/report.md").read_text().lower()
    assert len(stored()) == 1


def test_a_full_disk_stops_the_run_and_the_same_command_goes_on(start, suite, cli):
    suite({"k3": {"act": "log"}}, repeats=30)
    status, err = finish(start(file_limit=200_000))
    assert status == 1
    assert "disk full" in err
    assert "Traceback" not in err
    kept, before = stored(), len(computed())
    assert 0 < len(kept) < 30

    again = cli("run", "suite.yaml", "--out=out", "--jobs=1")
    assert again.status == 0
    assert f"{len(kept)} reused" in again.err
    assert len(stored()) == 30
    assert not kept.keys() & computed()[before:]


def test_a_run_clears_what_a_killed_one_left_and_nothing_else(cli, write, toys):
    write("suite.yaml", f"{{plugins: [{json.dumps(toys)}], datasets: [blobs], learners: [knn]}}")
    write("out/results.db", "")
    left = [".report.md.999999999.tmp", "figures/.a.png.999999999.tmp", ".mvbench-scratch/data"]
    left = [write(f"out/{name}", "half") for name in left]
    kept = [write(f"out/{name}", "mine") for name in (".a.tmp", f".report.md.{os.getppid()}.tmp")]
    assert cli("run", "suite.yaml", "--out=out", "--jobs=1").status == 0
    assert not any(path.exists() for path in left)
    assert all(path.exists() for path in kept)


@pytest.mark.long
def test_twenty_kills_change_no_score_and_repeat_no_stored_cell(start, suite, wait_for):
    suite({f"k{k}": {"act": "log", "k": k, "seconds": 0.01} for k in (1, 5)}, repeats=30)
    began = time.monotonic()
    run = start("calm")
    wait_for(computed)
    start_up = time.monotonic() - began
    wait_for(lambda: not Path("calm/.mvbench-scratch").exists())
    began = time.monotonic()
    wait_for(Path("calm/manifest.json").exists)
    reporting = time.monotonic() - began
    assert finish(run)[0] == 0
    expected = stored("calm")
    assert expected.keys() == set(computed())
    assert len(expected) == 60

    rng = random.Random(0)
    early = ["starting"] * 7 + ["computing"] * 8
    rng.shuffle(early)
    scratch = Path("out/.mvbench-scratch")
    kept, sizes = {}, set()
    for phase in ["creating", *early, *["reporting"] * 4, "undisturbed"]:
        before = len(computed())
        if phase == "reporting":
            scratch.mkdir(exist_ok=True)  # The run removes it just before it writes the report.
        run = start()
        if phase == "creating":
            wait_for(Path("out/results.db").exists)
        elif phase == "starting":
            end = time.monotonic() + rng.uniform(0, start_up)
            wait_for(lambda end=end, n=before: time.monotonic() > end or len(computed()) > n)
        elif phase == "computing":
            wait_for(lambda goal=before + rng.randint(1, 4): len(computed()) >= goal)  # noqa: B008
            time.sleep(rng.uniform(0, 0.015))
        elif phase == "reporting":
            wait_for(lambda: not scratch.exists())
            time.sleep(rng.uniform(0, reporting))
        if phase != "undisturbed" and run.poll() is None:
            run.kill()
        status, err = finish(run)
        assert status in (0, -signal.SIGKILL), err
        assert not kept.keys() & computed()[before:]
        earlier, kept = kept, stored()
        assert earlier.keys() <= kept.keys()
        sizes.add(len(kept))

    assert status == 0
    assert kept == expected
    assert len(sizes) > 4  # The kills did fall between cells.
    assert Path("out/summary.csv").exists()
    assert not list(Path("out").rglob("*.tmp"))
