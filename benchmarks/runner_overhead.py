"""What the runner costs: by workers, when cached, by cells, and by conditions.

    python benchmarks/runner_overhead.py [--only study|cells|conditions] [--size 0.1]

Every timing is the wall time of a fresh process, so it needs two idle cores. The targets are for
size 1. Exits with 1 if one is missed.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import mvbench
from mvbench.store.database import Store

STUDY_SPLITS = 28  # About a minute on two cores.
GRID = [0.01, 0.1, 1.0, 10.0]
TRIVIAL_LEARNERS, TINY_DATASETS, FEW_SPLITS = 20, 5, 100
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

MODELS = """
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

def model(kind, C=1.0):
    last = SVC(C=C) if kind == "svm" else LogisticRegression(C=C, max_iter=1000)
    return Pipeline([("scale", StandardScaler()), ("last", last)])
"""

BY_HAND = """
import json, sys
import numpy as np
from joblib import Parallel, delayed
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit
from overhead_models import model

def cell(kind, grid, X, y, train, test):
    search = GridSearchCV(model(kind), {"last__C": grid}, cv=3)
    return search.fit(X[train], y[train]).score(X[test], y[test])

X, y, grid = np.load("X.npy"), np.load("y.npy"), json.loads(sys.argv[2])
splits = StratifiedShuffleSplit(int(sys.argv[1]), train_size=0.5, random_state=0).split(X, y)
print(np.mean(Parallel(n_jobs=2)(
    delayed(cell)(kind, grid, X, y, *split) for split in splits for kind in ("svm", "logistic")
)))
"""

PLUGIN = """
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
import mvbench
from overhead_models import model

class Joined(ClassifierMixin, BaseEstimator):
    def __init__(self, kind="svm", C=1.0):
        self.kind, self.C = kind, C

    def fit(self, X, y):
        self.model_ = model(self.kind, self.C).fit(np.hstack(X.arrays), y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        return self.model_.predict(np.hstack(X.arrays))

    def decision_function(self, X):
        return self.model_.decision_function(np.hstack(X.arrays))

class Threshold(ClassifierMixin, BaseEstimator):
    def __init__(self, at=0.0):
        self.at = at

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return self.classes_[(X.arrays[0][:, 0] > self.at).astype(int)]

@mvbench.hookimpl
def mvbench_learners():
    return [mvbench.LearnerSpec("joined", Joined), mvbench.LearnerSpec("threshold", Threshold)]
"""


@dataclass(frozen=True)
class Cost:
    """A process's wall time and output, and the peak memory of it or its largest child."""

    seconds: float
    gigabytes: float
    output: str


@contextlib.contextmanager
def runner_folder() -> Iterator[Path]:
    """A temporary folder with the plugin and the hand-written loop."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "overhead_models.py").write_text(MODELS)
        (folder / "overhead_learners.py").write_text(PLUGIN)
        (folder / "by_hand.py").write_text(BY_HAND)
        yield folder


def measure(folder: Path, *arguments: str, **environment: str) -> Cost:
    """Run Python with these arguments and variables in `folder`."""
    log, began = folder / "log.txt", time.perf_counter()
    with log.open("w") as sink:
        process = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=folder,
            env=os.environ | ONE_THREAD | environment,
            stdout=sink,
            stderr=sink,
        )
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"python {' '.join(arguments)} failed:\n{log.read_text()}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(seconds, peak / 1e9, log.read_text())


def run(
    folder: Path, out: str, jobs: int, splits: int, datasets: list, learners: list, **protocol: list
) -> Cost:
    """Time `mvbench run`, and make sure that every cell succeeded."""
    suite = {
        "plugins": ["overhead_learners.py"],
        "protocol": {
            "split": {"use": "random", "params": {"train": 0.5, "repeats": splits}},
            "tune": {"use": "cv", "params": {"folds": 3}},
            **protocol,
        },
        "datasets": datasets,
        "learners": learners,
    }
    (folder / "suite.yaml").write_text(json.dumps(suite))
    cost = measure(folder, "-m", "mvbench", "run", "suite.yaml", "--out", out, "--jobs", str(jobs))
    cells = json.loads((folder / out / "manifest.json").read_text())["cells"]
    if cells["ok"] != splits * len(datasets) * len(learners):
        sys.exit(f"not every cell succeeded: {cells}\n{cost.output}")
    print(f"{out}: {cells['ok']:,} cells, --jobs {jobs}, {cost.seconds:.1f} s", file=sys.stderr)
    return cost


def judge(name: str, value: float, target: str, met: bool) -> bool:
    """Print a figure beside its target."""
    print(f"  {name}: {value:.3f} ({target}) {'met' if met else 'MISSED'}", flush=True)
    return met


def run_study(folder: Path, out: str, jobs: int, splits: int) -> float:
    """Seconds to tune an SVM and a logistic regression on the joined views of mfeat."""
    learners = [
        {"use": "joined", "name": kind, "params": {"kind": kind}, "grid": {"C": GRID}}
        for kind in ("svm", "logistic")
    ]
    return run(folder, out, jobs, splits, ["mfeat"], learners).seconds


def by_hand(folder: Path, splits: int) -> float:
    """Seconds for the same study as a joblib loop over GridSearchCV, on two workers."""
    digits = mvbench.load_dataset("mfeat")
    np.save(folder / "X.npy", np.hstack(digits.views.arrays))
    np.save(folder / "y.npy", np.asarray(digits.labels))
    return measure(folder, "by_hand.py", str(splits), json.dumps(GRID)).seconds


def study(folder: Path, size: float) -> list[bool]:
    """Run the study on one worker, on two, and again from the cache."""
    one, two, cached = (
        run_study(folder, out, jobs, max(2, round(STUDY_SPLITS * size)))
        for out, jobs in (("one-worker", 1), ("two-workers", 2), ("two-workers", 2))
    )
    return [
        judge("one worker / two", one / two, "at least 1.7", one / two >= 1.7),
        judge("cached / first run on two workers", cached / two, "under 0.1", cached / two < 0.1),
    ]


def cells(folder: Path, size: float) -> list[bool]:
    """Run a learner that costs next to nothing, on some splits and on ten times as many."""
    splits = max(2, round(FEW_SPLITS * size))
    datasets = [
        {"use": "synthetic", "name": f"tiny{n}", "params": {"rows": 40, "random_state": n}}
        for n in range(TINY_DATASETS)
    ]
    learners = [
        {"use": "threshold", "name": f"threshold{n}", "params": {"at": n / TRIVIAL_LEARNERS}}
        for n in range(TRIVIAL_LEARNERS)
    ]
    few = run(folder, "few", 2, splits, datasets, learners)
    many = run(folder, "many", 2, 10 * splits, datasets, learners)
    ratio = many.seconds / few.seconds
    return [
        judge("ten times the cells / the cells", ratio, "at most 12", ratio <= 12),
        judge("peak memory in GB", many.gigabytes, "under 1", many.gigabytes < 1),
    ]


def conditions(folder: Path, size: float) -> list[bool]:
    """Run the SVM with its default grid on mfeat, without conditions and with ten."""
    ten = [
        {"use": "missing-views", "sweep": {"rate": [0.1, 0.3, 0.5, 0.7]}},
        {"use": "noise", "sweep": {"sigma": [0.5, 1, 2, 4]}},
        {"use": "conflict", "sweep": {"share": [0.2, 0.4]}},
    ]
    seconds = []
    for out, chosen in (("plain", []), ("ten-conditions", ten)):
        run(folder, out, 1, max(2, round(5 * size)), ["mfeat"], ["svm"], conditions=chosen)
        with Store(folder / out) as store:
            seconds.append(np.median([outcome.total_seconds for _, outcome in store.cells()]))
    added = seconds[1] / seconds[0] - 1
    print(f"the median cell: {seconds[0]:.2f} s, and {seconds[1]:.2f} s with conditions")
    return [judge("added by ten conditions", added, "under 0.3", added < 0.3)]


def main() -> int:
    """Run the chosen parts."""
    parts = {"study": study, "cells": cells, "conditions": conditions}
    parser = argparse.ArgumentParser(description="Measure the runner against its targets.")
    parser.add_argument("--only", choices=parts, help="run one part")
    parser.add_argument("--size", type=float, default=1.0, help="scales the number of splits")
    options = parser.parse_args()
    met = []
    with runner_folder() as folder:
        for part in [options.only] if options.only else parts:
            met += parts[part](folder, options.size)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
