"""The trusted classifiers against values from their authors' models, and their speed.

    python benchmarks/trusted_values.py values [--learners fuml etf]
    python benchmarks/trusted_values.py speed [--learners fuml etf]

The values are of one seed, on scikit-learn's stratified 80/20 split with seed 0. The exit status is
1 if an accuracy is off by more than 3 points, or a fit is too slow.
"""

import argparse
import functools
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from rivals import seeded, split
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from solver_speed import Row, print_table
from speed_data import full_size
from study_speed import converged
from threadpoolctl import threadpool_limits

import mvbench

TOLERANCE = 3
DATASETS = ("mfeat", "landuse")
# For each data set: accuracy, that under conflict, and the AUROC of wrong and of altered rows.
EXPECTED = {
    "fuml": [(99.25, 98.75, 99, 82), (74.8, 67.6, 86, 75)],
    "etf": [(98.25, 92.5, 96, 64), (59.0, 48.6, 77, 45)],
    "tuned": [(99.25, 96.75, 86, 42), (46.7, 39.5, 77, 45)],
    "tmnr": [(97.5, 93.0, 92, 57), (25.0, 20.7, 59, 49)],
    "ccml": [(98.75, 93.75, 97, 69), (42.4, 36.0, 76, 50)],
    "ecml": [(99.0, 96.25, 95, 44), (46.9, 39.0, 77, 49)],
}
# Where those values were not made with the defaults.
SHORTENED = {"epochs": 200, "batch_size": 200}
PARAMS: dict[tuple[str, str], dict[str, Any]] = {
    ("etf", "landuse"): {"learning_rate": 0.01, "trust_rate": 0.003},
    ("tuned", "mfeat"): SHORTENED,
    ("tuned", "landuse"): SHORTENED,
}
# The slowest point of each learner's grid in the benchmark.
DEEP = {"scale": "none", "epochs": 100, "hidden": 128, "batch_size": 200}
BENCHMARK = dict.fromkeys(EXPECTED, DEEP)


def conflict_set(dataset: str) -> tuple[list[np.ndarray], np.ndarray]:
    """The test rows as the field alters them, and which of them changed."""
    X, _, test, labels = split(dataset)
    data, rng, n = mvbench.load_dataset(dataset), np.random.default_rng(0), len(labels)
    classes, firsts = np.unique(data.labels, return_index=True)
    scalers = [MinMaxScaler().fit(A) for A in X.arrays]
    arrays = [scaler.transform(A) for scaler, A in zip(scalers, test.arrays, strict=True)]
    changed = np.zeros(n, bool)
    for row in rng.permutation(n)[: n // 10]:
        for v in rng.permutation(len(arrays))[: rng.integers(len(arrays))]:
            arrays[v][row] += rng.normal(0, 0.5, arrays[v].shape[1])
            changed[row] = True
    for row in rng.permutation(n)[: 4 * n // 10]:
        v = rng.integers(len(arrays))
        donor = firsts[(classes.searchsorted(labels[row]) + 1) % len(classes)]
        arrays[v][row] = scalers[v].transform(data.views.arrays[v][[donor]])
        changed[row] = True
    return [s.inverse_transform(A) for s, A in zip(scalers, arrays, strict=True)], changed


def values(name: str, dataset: str, seed: int) -> list[float]:
    """Those of `EXPECTED`, in percent."""
    X, y, test, labels = split(dataset)
    model = seeded(name, **PARAMS.get((name, dataset), {})).set_params(random_state=seed).fit(X, y)
    altered, changed = conflict_set(dataset)
    wrong = model.predict(test) != labels
    found = [
        1 - wrong.mean(),
        model.score(altered, labels),
        roc_auc_score(wrong, model.uncertainty(test)),
        roc_auc_score(changed, model.uncertainty(altered)),
    ]
    return [100 * each for each in found]


def speed(learners: list[str]) -> Iterator[Row]:
    """One fit on `scene15`, scaled as in the benchmark."""
    problem = full_size("scene15")
    for name in learners:
        model = seeded(name, **BENCHMARK[name])
        model.fit(problem.X[:60], problem.y[:60])  # Imports.
        svc = converged(functools.partial(SVC(C=10).fit, problem.X.concatenated(), problem.y))
        took = converged(functools.partial(model.fit, problem.X, problem.y))
        yield Row(f"`{name}`", took, "`SVC`", svc, 150)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("part", choices=["values", "speed"])
    parser.add_argument("--learners", nargs="+", default=list(EXPECTED), choices=EXPECTED)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.part == "speed":
        return 0 if print_table([speed(options.learners)]) else 1
    print("| learner | data | accuracy | under conflict | AUROC, wrong | AUROC, altered |")
    print("| --- " * 6 + "|")
    worst = 0.0
    for name in options.learners:
        for dataset, expected in zip(DATASETS, EXPECTED[name], strict=True):
            with threadpool_limits(1):
                pairs = list(zip(values(name, dataset, options.seed), expected, strict=True))
            worst = max(worst, *(abs(ours - theirs) for ours, theirs in pairs[:2]))
            entries = " | ".join(f"{ours:.1f} ({theirs:.1f})" for ours, theirs in pairs)
            print(f"| `{name}` | `{dataset}` | {entries} |", flush=True)
    return int(worst > TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
