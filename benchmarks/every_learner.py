"""Every learner with its default grid on mfeat and bbcsport: its time, and its score on noise.

Targets: seconds per cell rather than minutes, and no better than chance once labels are shuffled.

    python benchmarks/every_learner.py [LEARNER ...]
"""

import sys
import tempfile
from dataclasses import replace

import numpy as np

import mvbench
from mvbench.registry.catalogue import Registry

DATASETS = ("mfeat", "bbcsport")


def shuffled(name: str) -> mvbench.Dataset:
    """A data set with its labels shuffled."""
    data = mvbench.load_dataset(name)
    return replace(data, labels=np.random.default_rng(0).permutation(data.labels))


@mvbench.hookimpl
def mvbench_datasets() -> list[mvbench.DatasetSpec]:
    return [mvbench.DatasetSpec("shuffled", shuffled)]


def chance_limit(name: str) -> float:
    """The majority class's share, plus three standard errors on the test rows."""
    labels = mvbench.load_dataset(name).labels
    share = np.unique(labels, return_counts=True)[1].max() / len(labels)
    return share + 3 * np.sqrt(share * (1 - share) / (0.8 * len(labels)))


def main() -> int:
    noise = [{"name": f"{n} shuffled", "use": "shuffled", "params": {"name": n}} for n in DATASETS]
    suite = {
        "plugins": [__file__],
        "protocol": {
            "split": {"use": "random", "params": {"train": 0.2, "repeats": 1}},
            "max_unlabeled": 500,
        },
        "datasets": [*DATASETS, *noise],
        "learners": sys.argv[1:] or [spec.name for spec in Registry().all(mvbench.LearnerSpec)],
    }
    with tempfile.TemporaryDirectory() as folder:
        scores = mvbench.run(suite, folder).scores
    table = scores.pivot(index="learner", columns="dataset", values=["accuracy", "fit_seconds"])
    print(table.round(2).to_string())
    checks = {
        "every cell is ok": (scores.status == "ok").all(),
        "under a minute a cell": (table["fit_seconds"][list(DATASETS)] < 60).all(axis=None),
        "at chance on shuffled labels": all(
            (table["accuracy", f"{name} shuffled"] < chance_limit(name)).all() for name in DATASETS
        ),
    }
    for target, met in checks.items():
        print(f"{target}: {'met' if met else 'MISSED'}")
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
