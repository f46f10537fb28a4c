"""The CRF and M3N beside CRFsuite on one fold of OCR: each ratio, and whether it meets its target.

    python benchmarks/structured_speed.py

One thread, compilation excluded, CPU seconds, the best of three. Ours is the whole of `fit`, and
CRFsuite's is `train` alone, without loading the words. Both CRFs minimise the same function, with
c = 1. They are compared at two objectives: where CRFsuite stops by default, and where ours does.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pycrfsuite
from threadpoolctl import threadpool_limits

import mvbench
from mvbench_structured.graph import Graph

C = 1.0
REPEATS = 3


def seconds(work: Callable[[], object]) -> float:
    """The least CPU time of several calls."""
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def crfsuite(X: mvbench.Views, y: np.ndarray, **params: int) -> tuple[float, list[float]]:
    """CRFsuite's time, and its objective on our scale after each iteration."""
    graph = Graph.of(len(X), X.edges)
    rows, labels = graph.features(X.concatenated()), y[graph.order]
    trainer = pycrfsuite.Trainer("lbfgs", verbose=False)
    for word in np.split(np.arange(len(X)), graph.starts[1:-1]):
        letters = [{str(j): float(row[j]) for j in np.flatnonzero(row)} for row in rows[word]]
        trainer.append(letters, [str(label) for label in labels[word]])
    everything = {"feature.possible_states": True, "feature.possible_transitions": True}
    trainer.set_params({"c1": 0, "c2": 1 / (2 * C), **everything, **params})
    with tempfile.TemporaryDirectory() as folder:
        taken = seconds(lambda: trainer.train(str(Path(folder) / "model")))
    log = trainer.logparser
    return taken, [C * step["loss"] for step in log.iterations[-log.last_iteration["num"] :]]


def ours(name: str, X: mvbench.Views, y: np.ndarray, **params: float) -> tuple[float, Any]:
    """A learner's time, after one fit that compiles it, and the fitted learner."""
    model = mvbench.make_learner(name, **params).fit(X, y)
    return seconds(lambda: model.fit(X, y)), model


def report(case: str, taken: float, theirs: float, at_most: float, reached: bool) -> bool:
    """Print one comparison. A fit that fell short of its accuracy misses, however fast."""
    met = reached and taken / theirs <= at_most
    print(
        f"| {case} | {taken:.2f} s | {theirs:.2f} s | {taken / theirs:.2f} | {at_most:g} "
        f"| {'met' if met else 'MISSED'} |",
        flush=True,
    )
    return met


def main() -> int:
    """Print the table, and return 1 if a target is missed."""
    data = mvbench.load_dataset("ocr")
    X, y = data.views[data.folds == 0], data.labels[data.folds == 0]
    print("| case | ours | CRFsuite | ratio | at most | target |\n" + "| --- " * 6 + "|")

    full, objectives = crfsuite(X, y)
    for tol in 10.0 ** -np.arange(3, 11):
        if mvbench.make_learner("crf", c=C, tol=tol).fit(X, y).objective_ <= objectives[-1]:
            break
    taken, model = ours("crf", X, y, c=C, tol=tol)
    case = f"CRF to CRFsuite's objective, {objectives[-1]:.3f} (ours {model.objective_:.3f})"
    met = [report(case, taken, full, 1, model.objective_ <= objectives[-1])]

    taken, model = ours("crf", X, y, c=C)
    above = sum(value > model.objective_ for value in objectives)
    early, _ = crfsuite(X, y, max_iterations=above + 1)
    met.append(report(f"CRF to our default's, {model.objective_:.3f}", taken, early, 1, True))

    taken, model = ours("m3n", X, y, c=0.1, tol=1e-2)
    case = f"M3N, c = 0.1, to a gap of {model.duality_gap_:.2%}"
    met.append(report(case, taken, full, 0.5, model.duality_gap_ <= 1e-2))
    return 0 if all(met) else 1


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
