"""The kernel learners on tens of thousands of rows: their time beside one SVC's, and their memory.

    python benchmarks/kernel_scale.py [--only WORD] [--learners svm mvmed] [--datasets pendigits]

RBF kernels, one thread, CPU seconds, compilation excluded, and a relative duality gap of at most
1e-4. Each fit has a process of its own. It takes about 40 minutes, and needs a git checkout.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import yaml
from runner_overhead import measure
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC
from solver_speed import Row, in_fresh_process, peak_gigabytes, print_table
from speed_data import Problem, large, ten_classes
from threadpoolctl import threadpool_limits

import mvbench
from mvbench.clock import work_clock

ROOT, RELEASE = Path(__file__).parents[1], "e0de914"
DATASETS = ("pendigits", "extrasensory")
# For each learner: its parameters, and the most times SVC that it may take on each data set.
LEARNERS = {
    "svm": ({"c": 10}, (2, 1.5)),
    "mean-kernel-svm": ({"c": 10}, (2, 1.2)),
    "amvmed": ({"c": 8}, (2, 1.2)),
    "easymkl": ({"ridge": 0.1}, (4, 4)),
    "mvmed": ({"c": 8}, (2.5, 14)),
    "svm-2k": ({"c": 3, "d": 0.1}, (8, 25)),
}


def _timed(model: object, problem: Problem) -> tuple[float, float]:
    """Seconds, which are infinite if it did not converge, and the process's peak memory."""
    X = problem.X.concatenated() if isinstance(model, SVC) else problem.X
    with warnings.catch_warnings(action="error", category=ConvergenceWarning), threadpool_limits(1):
        model.fit(X[:400], problem.y[:400] == problem.y[0])  # It imports and loads the solvers.
        began = work_clock()
        try:
            model.fit(X, problem.y)
        except ConvergenceWarning:
            return np.inf, peak_gigabytes()
        return work_clock() - began, peak_gigabytes()


def _fit(dataset: str, learner: str) -> tuple[float, float]:
    if learner == "SVC":
        return _timed(SVC(C=10), large(dataset))
    model = mvbench.make_learner(learner, kernel="rbf", **LEARNERS[learner][0])
    return _timed(model, large(dataset))


def exact_fits(options: argparse.Namespace) -> Iterator[Row]:
    peaks = {}
    for dataset in options.datasets:
        svc, _ = in_fresh_process(_fit, dataset, "SVC")
        for learner in options.learners:
            case, target = f"`{learner}` on `{dataset}`", LEARNERS[learner][1]
            seconds, peaks[case] = in_fresh_process(_fit, dataset, learner)
            yield Row(case, seconds, "`SVC`", svc, target[DATASETS.index(dataset)])
    case = max(peaks, key=peaks.__getitem__)
    yield Row(f"the highest peak memory: {case}", peaks[case], "the limit", 2.5, 1, "GB")


def tuned_cells(options: argparse.Namespace) -> Iterator[Row]:
    """The seconds of fitting in the first fold of the benchmark, under each version's package."""
    suite = yaml.safe_load((ROOT / "suites/benchmark.yaml").read_text())
    suite["datasets"] = [each for each in suite["datasets"] if each["use"] == "scene15"]
    suite["protocol"] |= {"split": {"use": "random", "params": {"train": 0.8, "repeats": 1}}}
    suite["protocol"] |= {"conditions": [], "metrics": ["accuracy"]}
    names = ("mvmed", "svm-2k")
    learners = [e for e in suite["learners"] if isinstance(e, dict) and e["use"] in names]
    seconds = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "cells.yaml").write_text(
            json.dumps(suite | {"learners": learners, "compare": {}})
        )
        subprocess.run(["git", "archive", "-o", folder / "old.zip", RELEASE], cwd=ROOT, check=True)
        shutil.unpack_archive(folder / "old.zip", folder / "old")
        for out, source in (("now", ROOT), ("then", folder / "old")):
            path = os.pathsep.join([str(source), str(source / "plugins")])
            command = ["-m", "mvbench", "run", "cells.yaml", "--out", out, "--jobs", "1"]
            measure(folder, *command, PYTHONPATH=path)
            seconds[out] = (
                mvbench.load_results(folder / out).scores.set_index("learner").fit_seconds
            )
    for name in names:
        case = f"a tuned `{name}` cell on `scene15`"
        yield Row(case, seconds["now"][name], f"commit {RELEASE}", seconds["then"][name], 0.65)


def _with_landmarks(rows: int) -> tuple[float, float]:
    model = mvbench.make_learner("mvmed", kernel="rbf", c=8, landmarks=1000)
    return _timed(model, ten_classes(rows))


def landmarks(options: argparse.Namespace) -> Iterator[Row]:
    (few, _), (many, peak) = (in_fresh_process(_with_landmarks, n) for n in (10_000, 100_000))
    case = "`mvmed`, 1,000 landmarks, ten classes, three views, 100,000 rows"
    yield Row(case, many, "10,000 rows", few, 12)
    yield Row(f"{case}: peak memory", peak, "the limit", 4, 1, "GB")


def main() -> int:
    parts = (exact_fits, tuned_cells, landmarks)
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--only", default="", help=f"of {', '.join(p.__name__ for p in parts)}")
    parser.add_argument("--learners", nargs="+", default=LEARNERS, choices=LEARNERS)
    parser.add_argument("--datasets", nargs="+", default=DATASETS, choices=DATASETS)
    options = parser.parse_args()
    return 0 if print_table(part(options) for part in parts if options.only in part.__name__) else 1


if __name__ == "__main__":
    sys.exit(main())
