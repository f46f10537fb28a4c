"""kernel-stack on eight studies, beside its prototype. Target: at most 3 points behind on each.

    python benchmarks/kernel_stack_studies.py

The folds are those of reference_values.py, and so is the scoring of all folds' predictions
together: R² for a continuous target, and otherwise accuracy. Missing values get the training mean.
"""

import sys
import tempfile
from dataclasses import replace

import numpy as np
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold

import mvbench
from mvbench_datasets.studies import STUDIES

TOLERANCE = 3
PROTOTYPE = {
    "labor": 62.9,
    "gdsc": 38.3,
    "corn": 87.6,
    "soil-ph": 57.3,
    "infant-age": 81.3,
    "brain-age": 67.0,
    "ibd": 73.2,
    "cll": 91.3,
}
IMPUTE = {"use": "transform", "params": {"transformer": "sklearn.impute.SimpleImputer"}}


def score(name: str, continuous: bool) -> float:
    """In percent."""
    task = "regression" if continuous else "classification"
    data = mvbench.load_dataset(name, task=task)
    splitter = GroupKFold if data.groups is not None else KFold if continuous else StratifiedKFold
    splits = splitter(5, shuffle=True, random_state=0).split(data.labels, data.labels, data.groups)
    folds = np.zeros(len(data), dtype=int)
    for number, (_, test) in enumerate(splits):
        folds[test] = number
    suite = {
        "task": task,
        "protocol": {"split": "given"},
        "datasets": [{"use": replace(data, folds=folds), "views": [IMPUTE]}],
        "learners": ["kernel-stack"],
    }
    with tempfile.TemporaryDirectory() as folder:
        rows = mvbench.run(suite, folder, jobs=1).predictions()
    return 100 * float((r2_score if continuous else accuracy_score)(rows.label, rows.predicted))


def main() -> int:
    continuous, misses = {study.name: study.continuous for study in STUDIES}, 0
    print(f"{'data set':14}{'found':>7}{'prototype':>11}")
    for name, expected in PROTOTYPE.items():
        found = score(name, continuous[name])
        is_behind = found < expected - TOLERANCE
        misses += is_behind
        print(f"{name:14}{found:7.1f}{expected:11.1f}{'  behind' if is_behind else ''}", flush=True)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
