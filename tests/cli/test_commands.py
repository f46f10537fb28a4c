import json
import subprocess
import sys

import pandas as pd
import pytest

import mvbench
from mvbench.suite.binding import load_suite
from mvbench.suite.lookup import shipped_suites

SMALL = """
    protocol:
      split: {use: random, params: {train: 0.2, repeats: 3}}
    datasets:
      - {use: ionosphere, views: [random-feature]}
      - web-page
    learners: [med, mvmed]
"""


def test_a_run_without_the_downloads_does_the_rest_and_says_how_to_get_them(
    cli, write, tmp_path, monkeypatch
):
    monkeypatch.delenv("MVBENCH_DATA", raising=False)
    write("small.yaml", SMALL)
    run = cli("run", "small.yaml", "--jobs", 1)
    assert run.status == 0
    assert run.err.count("MVBENCH_DATA") == 1
    assert "course3.mat" in run.err
    out = tmp_path / "reports/small"
    statuses = pd.read_csv(out / "results.csv").groupby(["dataset", "status"]).size()
    assert statuses.to_dict() == {("ionosphere", "ok"): 6, ("web-page", "skipped"): 6}

    assert cli("run", "small.yaml", "--strict").status == 1
    assert cli("run", "small.yaml", "--dataset", "web-page", "--out", "other").status == 1
    assert cli("fetch", "small.yaml").status == 1

    written = (out / "report.md").read_text()
    (out / "report.md").unlink()
    assert cli("report", out).out == run.out
    assert (out / "report.md").read_text() == written

    resolved = json.loads((out / "manifest.json").read_text())["suite"]
    assert load_suite(resolved).splitter.params == {"train": 0.2, "repeats": 3}


def test_one_and_two_workers_give_identical_scores(write, tmp_path):
    suite = write("small.yaml", SMALL.replace("- web-page", ""))
    one, two = (mvbench.run(suite, tmp_path / str(jobs), jobs=jobs) for jobs in (1, 2))
    assert set(one.scores.status) == {"ok"}
    assert one.scores.drop(columns="fit_seconds").equals(two.scores.drop(columns="fit_seconds"))
    assert one.tests.equals(two.tests)


def test_a_dry_run_finds_too_many_components_and_writes_nothing(cli, write, tmp_path):
    suite = """
        protocol: {split: {use: random, params: {train: 20}}}
        datasets: [{use: ionosphere, views: [{use: pca-split, params: {components: 24}}]}]
        learners: [mvmed]
    """
    run = cli("run", write("s.yaml", suite), "--dry-run")
    assert run.status == 1
    [reason] = [line for line in run.out.splitlines() if "Would be skipped" in line]
    assert "24" in reason
    assert "20" in reason
    assert not (tmp_path / "reports").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "papr"], "Did you mean 'paper'?"),
        (["run", "paper", "--learner", "mvmed"], "Did you mean 'MVMED'?"),
        (["run", "paper", "--jobs", "0"], "at least 1"),
        (["report", "nowhere"], "no results.db"),
        (["list", "learner"], "Did you mean 'learners'?"),
        (["show", "svm2k"], "Did you mean 'svm-2k'?"),
        (["fetch", "webpage"], "Did you mean 'web-page'?"),
    ],
)
def test_a_mistake_gives_one_message_and_status_2(cli, arguments, message):
    run = cli(*arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_everything_listed_can_be_shown(cli):
    listing = cli("list").out.splitlines()
    names = [line.split()[0] for line in listing if line.startswith("  ") and line[2] != " "]
    assert {"mfeat", "pca-split", "svm-2k", "kfold", "accuracy", "paper"} <= set(names)
    assert [name for name in names if cli("show", name).status] == []
    assert all(part in cli("show", "mvmed").out for part in ("c: 8", "Default grid", "Sun & Chao"))


@pytest.mark.parametrize("name", shipped_suites())
def test_shipped_suites_are_valid(name):
    assert load_suite(name).warnings == ()


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "mvbench", "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"numba", "cvxpy", "matplotlib", "sklearn", "numpy"}


def test_the_paper_suite_runs_whole(real_data, tmp_path):
    results = mvbench.run("paper", tmp_path)
    assert results.counts["ok"] == len(results.scores) == 160
    # MVMED's means under the same protocol, from cvxpy with other splits.
    reference = {"web-page": 0.895, "ionosphere": 0.817, "ionosphere-authors": 0.914, "ads": 0.902}
    ours = results.summary.query("learner == 'MVMED'").set_index("dataset")["mean"]
    assert ours.to_dict() == pytest.approx(reference, abs=0.035)
