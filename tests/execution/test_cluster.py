import subprocess
import sys

import psutil
import pytest
from sklearn.linear_model import LogisticRegression

import mvbench
from mvbench.api import Run
from mvbench.execution import cluster
from mvbench.execution.execute import Resources
from mvbench.planning.plan import Selection
from mvbench.suite.binding import load_suite

PLUGIN = """
    import mvbench
    from sklearn.neighbors import KNeighborsClassifier

    class Slow(KNeighborsClassifier):
        def fit(self, X, y):
            from beside import pause
            pause(self.n_neighbors)
            return super().fit(X, y)

    @mvbench.hookimpl
    def mvbench_learners():
        return [mvbench.LearnerSpec("slow", Slow)]
"""
BESIDE = """
    import time

    def pause(k):
        sum(range(10**18)) if k == 1 else time.sleep(0.1)
"""
SUITE = """
    plugins: [mine.py]
    protocol: {split: {use: random, params: {repeats: 12}}, tune: none}
    datasets: [{use: ionosphere, views: random-feature}]
    learners: [slow, logistic]
"""


def family(process):
    return [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]


@pytest.fixture
def dask(tmp_path):
    """A scheduler's address on loopback, and its two workers: one bare, one under a nanny."""
    folder, started = tmp_path / "cluster", []
    folder.mkdir()

    def start(kind, *arguments):
        local = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
        command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", *local, *arguments]
        with (folder / "log").open("a") as log:
            started.append(subprocess.Popen(command, cwd=folder, stdout=log, stderr=log))

    shared = ["--scheduler-file", "scheduler.json"]
    try:
        start("scheduler", "--port", "0", *shared)
        for nanny in ("--no-nanny", "--nanny"):
            limits = ["--nthreads", "1", "--memory-limit", "3GiB"]
            start("worker", nanny, *limits, "--local-directory", ".", *shared)
        with cluster.Client(scheduler_file=folder / "scheduler.json", timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
            address = client.scheduler.address
        yield address, started[1:]
    finally:
        for process in started:
            for member in family(process) if process.poll() is None else ():
                member.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_scores_of_a_local_run(
    dask, write, tmp_path, wait_for, is_running
):
    address, (doomed, _) = dask
    write("home/mine.py", PLUGIN)
    write("home/beside.py", BESIDE)
    suite = write("home/suite.yaml", SUITE)
    local = mvbench.run(suite, tmp_path / "local", jobs=1)
    done, orphans = [], []

    def on_cell(outcome):
        if not done:  # From here on, only the copies that travelled can serve.
            (tmp_path / "home").rename(tmp_path / "moved")
        done.append(outcome)
        if len(done) == 6:
            orphans.extend(family(doomed)[1:])
            doomed.kill()

    where = tmp_path / "out", Selection(), Resources(scheduler=address)
    remote = Run.planned(load_suite(suite), *where, fresh=False, offline=True).start(on_cell)
    assert len(done) == remote.counts["ok"] == 24
    assert remote.scores.drop(columns="fit_seconds").equals(
        local.scores.drop(columns="fit_seconds")
    )
    assert orphans
    wait_for(lambda: not any(map(is_running, orphans)))

    spinning = {
        "plugins": [str(tmp_path / "moved/mine.py")],
        "protocol": {"split": {"use": "random", "params": {"repeats": 1}}},
        "datasets": ["ionosphere"],
        "learners": [{"use": "slow", "params": {"n_neighbors": 1}}, "majority"],
    }
    with pytest.warns(UserWarning, match="limit"):
        results = mvbench.run(spinning, tmp_path / "spin", scheduler=address, timeout=1)
    assert results.scores.status.tolist() == ["timeout", "ok"]


def test_an_address_that_is_no_scheduler_is_a_mistake(cli, tmp_path):
    run = cli("run", "quickstart", "--dataset", "ionosphere", "--scheduler", "nonsense://")
    assert run.status == 2
    assert "no Dask scheduler answers" in run.err
    assert not (tmp_path / "reports/quickstart/results.db").exists()


def test_a_worker_refuses_code_that_differs_from_the_plans(write, tmp_path):
    write("mine.py", PLUGIN + "\n    open(__file__, 'a').write('edited = True\\n')\n")
    write("beside.py", BESIDE)
    with pytest.warns(UserWarning, match="another version of 'mine.py'"):
        results = mvbench.run(write("suite.yaml", SUITE), tmp_path / "out", jobs=1)
    assert results.scores.groupby("learner").status.unique().map(list).to_dict() == {
        "logistic": ["ok"],
        "slow": ["failed"],
    }


def test_a_cell_that_exceeds_a_workers_memory_limit_is_skipped(dask, tmp_path):
    class Hungry(LogisticRegression):
        def memory_needed(self, X, n_unlabeled):
            return 4 * 2**30

    protocol = {"split": {"use": "random", "params": {"repeats": 1}}, "tune": "none"}
    suite = {"protocol": protocol, "datasets": ["synthetic"], "learners": [Hungry, "logistic"]}
    cells = mvbench.run(suite, tmp_path / "out", scheduler=dask[0]).scores.set_index("learner")
    assert cells.status.to_dict() == {"Hungry": "skipped", "logistic": "ok"}
    assert "4.0 GB of memory, and the Dask worker's memory_limit is 3.0" in cells.reason["Hungry"]
