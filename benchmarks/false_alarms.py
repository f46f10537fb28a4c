"""How often each test finds a difference that is not there, and one that is.

Two least-squares learners each see one of two Gaussian views. For false alarms the views are
exchangeable, so the learners are equally good; for power the second view is weaker. Every trial
has fresh features. Trials come in batches that share their labels and splits, for speed: rows are
exchangeable within a class, so this changes no rate. Exits with 1 if a target is missed.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from mvbench import Dataset, Rows, Split, Views
from mvbench.protocol.partition import Partition, partition
from mvbench.stats.comparisons import compare
from mvbench.stats.samples import Sample
from mvbench.store.records import Cell, MetricRecord
from mvbench_protocols.confusion import macro_f1_rows
from mvbench_protocols.metrics import right_rows
from mvbench_protocols.roc import roc_auc_rows
from mvbench_protocols.splitters import kfold_splits, random_splits

SEED, ALPHA, BATCH, COLUMNS = 0, 0.05, 50, 5
STRONG, WEAK = 1.0, 0.75  # A class's distance from the boundary: at best 84% and 77% accuracy.
TESTS = ("paired-t", "nadeau-bengio", "two-way")

ROW_VALUES = {
    "accuracy": lambda labels, scores: right_rows(labels, scores > 0),
    "macro-f1": lambda labels, scores: macro_f1_rows(labels, (scores > 0).astype(int)),
    "roc-auc": lambda labels, scores: roc_auc_rows(
        labels, np.column_stack([-scores, scores]), np.arange(2)
    ),
}


@dataclass(frozen=True)
class Protocol:
    """A splitter, and whether half of the held-out rows are set aside as if for tuning."""

    name: str
    splitter: Callable[[Rows, int], Iterator[Split]]
    half_test: bool = False


PROTOCOLS = (
    Protocol("10% training, half-test, 10 splits", partial(random_splits, train=0.1), True),
    Protocol("50% training, 10 splits", partial(random_splits, train=0.5)),
    Protocol("80% training, 10 splits", partial(random_splits, train=0.8)),
    Protocol("10-fold", partial(kfold_splits, folds=10)),
    Protocol("5-fold, 4 repeats", partial(kfold_splits, folds=5, repeats=4)),
)
CASES = [(protocol, rows, "accuracy") for protocol in PROTOCOLS for rows in (351, 1051)]
CASES += [(PROTOCOLS[0], 1051, metric) for metric in ("macro-f1", "roc-auc")]


@dataclass(frozen=True)
class Rates:
    """The percentage of trials in which each test found a difference, and the mean gap."""

    found: dict[str, float]
    gap: float
    train_rows: int


def draw_partitions(protocol: Protocol, labels: np.ndarray, seed: int) -> list[Partition]:
    """The protocol's splits, as a run would draw and divide them."""
    data = Dataset(Views([np.zeros((len(labels), 1))]), labels)
    roles = {"validate": protocol.half_test, "unlabeled": "none", "max_unlabeled": None}
    splits = protocol.splitter(Rows.of(data), seed)
    return [partition(data, split, seed + at, **roles) for at, split in enumerate(splits)]


def score(features: np.ndarray, labels: np.ndarray, parts: list[Partition], metric: str) -> Sample:
    """Fit least squares on each of `features` (learner x row x column), in every split."""
    tested = {at: part.test for at, part in enumerate(parts)}
    cells = {at: Cell("", "", "", at, len(p.train), len(p.test), "") for at, p in enumerate(parts)}
    sample = Sample(MetricRecord(metric), tested, tested, cells)
    for at, part in enumerate(parts):
        X, targets = features.take(part.train, axis=1), 2.0 * labels[part.train, None] - 1
        weights = np.linalg.solve(X.swapaxes(1, 2) @ X, X.swapaxes(1, 2) @ targets)
        truth = labels[part.test]
        for learner, scores in enumerate((features @ weights)[:, part.test, 0]):
            values = ROW_VALUES[metric](truth, scores)
            sample.row_values[str(learner)][at] = values
            sample.scores[str(learner)][at] = float(values.sum()) / len(values)
    return sample


def simulate(case: int, trials: int, second: float) -> Rates:
    """Run one case, in which the second learner's view has the strength `second`."""
    protocol, rows, metric = CASES[case]
    rng = np.random.default_rng([SEED, case, second == STRONG])
    found, gap = Counter(), 0.0
    for start in range(0, trials, BATCH):
        count = min(BATCH, trials - start)
        labels = rng.integers(2, size=rows)
        parts = draw_partitions(protocol, labels, int(rng.integers(2**31)))
        features = np.ones((2 * count, rows, COLUMNS + 1))
        features[:, :, 1:] = rng.standard_normal((2 * count, rows, COLUMNS))
        features[:, :, 1] += np.outer([STRONG, second] * count, 2 * labels - 1)
        sample = score(features, labels, parts, metric)
        pairs = [(str(2 * trial), str(2 * trial + 1)) for trial in range(count)]
        for test in TESTS:
            # Each trial is a study of one pair, for which Holm's adjustment changes nothing.
            comparisons = compare(sample, pairs, test, ALPHA)
            found[test] += sum(
                c.p <= ALPHA and (second == STRONG or c.difference > 0) for c in comparisons
            )
        gap += sum(c.difference for c in comparisons)
    rates = {test: 100 * found[test] / trials for test in TESTS}
    return Rates(rates, 100 * gap / trials, len(parts[0].train))


def main() -> int:
    """Print the table, and whether each target is met."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000, help="for false alarms; half for power")
    trials = parser.parse_args().trials
    if trials < 2:
        parser.error("--trials must be at least 2")
    header = ["protocol", "metric", "rows", "false alarms: paired t", "Nadeau-Bengio", "two-way"]
    header += ["gap", "power: Nadeau-Bengio", "two-way"]
    print("|", " | ".join(header), "|\n|" + " --- |" * len(header))
    many, few, power = [], [], []
    for case, (protocol, rows, metric) in enumerate(CASES):
        null, real = simulate(case, trials, STRONG), simulate(case, trials // 2, WEAK)
        figures = [*null.found.values(), real.gap, *(real.found[test] for test in TESTS[1:])]
        cells = [protocol.name, metric, f"{rows:,}", *(f"{figure:.1f}" for figure in figures)]
        print("|", " | ".join(cells), "|", flush=True)
        (many if null.train_rows >= 100 else few).append(null.found["two-way"])
        power.append(real.found["two-way"] - real.found["nadeau-bengio"])
    targets = {
        f"False alarms at most 6.5% from 100 training rows (worst {max(many):.2f})": max(many)
        <= 6.5,
        f"False alarms at most 11% with 35 training rows ({max(few):.2f})": max(few) <= 11,
        f"Power no lower than Nadeau-Bengio's (least lead {min(power):+.1f})": min(power) >= 0,
    }
    print()
    for target, met in targets.items():
        print(f"{target}: {'met' if met else 'MISSED'}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
