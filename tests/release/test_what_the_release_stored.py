"""A store, a pack and models that release 0.1.0 writes, taken from this repository's history.

They are written anew because a saved model holds only under one Python and its libraries.
"""

import io
import json
import os
import runpy
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

import mvbench
from mvbench.planning.plan import Selection
from mvbench.submission.verifying import verify
from mvbench.suite.binding import load_suite
from mvbench.suite.lookup import find_reference

RELEASE = "e0de914"
SCRIPT = Path(__file__).with_name("write_with_release.py")


def write_with_release(folder):
    command = ["git", "archive", RELEASE, "mvbench", "plugins"]
    if not shutil.which("git"):
        pytest.skip("needs git")
    archive = subprocess.run(command, cwd=SCRIPT.parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    code = folder / "release"
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(code, filter="data")
    path = os.pathsep.join([str(code), str(code / "plugins")])
    subprocess.run(
        [sys.executable, SCRIPT], cwd=folder, env=os.environ | {"PYTHONPATH": path}, check=True
    )
    shutil.rmtree(code)


def assert_same_scores(results, folder):
    expected = pd.read_csv(folder / "summary.csv")
    assert len(expected) == 3 * 4 * 2
    np.testing.assert_allclose(results.summary["mean"], expected["mean"], atol=1e-9)
    conditions = pd.read_csv(folder / "conditions.csv")
    np.testing.assert_allclose(results.conditions.accuracy, conditions.accuracy, atol=1e-9)


@pytest.mark.long
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_all_opens_with_the_same_scores_and_predictions(tmp_path, monkeypatch, run_here):
    write_with_release(tmp_path)
    monkeypatch.chdir(tmp_path)
    script = runpy.run_path(str(SCRIPT))

    assert_same_scores(mvbench.load_results("run"), tmp_path / "run")
    assert_same_scores(run_here({"against": "run"}, "against-run"), tmp_path / "run")
    assert_same_scores(run_here({"against": "pack"}, "against-pack"), tmp_path / "unpacked")
    assert_same_scores(run_here(script["SUITE"], "today"), tmp_path / "run")
    frames = script["in_memory"]() | {"against": "frames", "learners": ["naive-bayes"]}
    assert run_here(frames, "against-frames").counts["ok"] == 20

    findings = verify(load_suite(script["SUITE"]), find_reference("pack"), Selection(["table"]))
    assert [each.text for each in findings if not each.passed] == []

    for name, expected in json.loads(Path("predictions.json").read_text()).items():
        found = script["predictions"](joblib.load(name))
        assert found["classes"] == expected["classes"], name
        np.testing.assert_allclose(found["p"], expected["p"], atol=1e-12, err_msg=name)
