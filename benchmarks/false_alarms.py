"""How often the two-way test finds a difference that is not there, and one that is.

False alarms: one learner on the two views of an exact null (exact_null.py). Power: the same trials,
with the difference moved by 3.5 of its true standard errors. Coverage: how often the interval for
two different learners holds their mean difference over all trials. It needs the data set `ocr`.
Exits with 1 if a target is missed.
"""

import argparse
import itertools
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import joblib
import numpy as np
import pandas as pd
from exact_null import LEARNERS, WITHOUT_PROBABILITIES, Setting, draw_labels, draw_view
from scipy import special

from mvbench import Dataset, MetricSpec, Rows, Split, Views
from mvbench.analysis.comparisons import compare
from mvbench.analysis.samples import Sample
from mvbench.analysis.significance.two_way import TwoWay
from mvbench.evaluation.partition import Partition, partition
from mvbench.records import Cell, MetricRecord, Predictions
from mvbench.tasks import CLASSIFICATION
from mvbench.tasks.pools import pools_of
from mvbench_protocols import mvbench_metrics
from mvbench_protocols.splitters import kfold_splits, random_splits

ALPHA, GAP = 0.05, 3.5
# Trials in a batch share their labels and splits, for speed. Their features are drawn afresh.
BATCH = 20
RIVALS = [("1-NN", "ridge"), ("tree", "naive Bayes")]
SKEWED, THREE, FIVE, TEN = (0.85, 0.15), (1 / 3,) * 3, (0.2,) * 5, (0.1,) * 10


def first_half(rows: Rows, seed: int, repeats: int) -> Iterator[Split]:
    half = len(rows) // 2
    return itertools.repeat(Split(np.arange(half), np.arange(half, len(rows))), repeats)


def random(train: float, repeats: int, *data: object, **more: object) -> Setting:
    name = f"{train:.0%} training, {repeats} splits" + ", half-test" * ("half_test" in more)
    return Setting(name, partial(random_splits, train=train, repeats=repeats), *data, **more)


def kfold(folds: int, repeats: int, *data: object, **more: object) -> Setting:
    name = f"{folds}-fold" + f", {repeats} repeats" * (repeats > 1)
    return Setting(name, partial(kfold_splits, folds=folds, repeats=repeats), *data, **more)


def cohort(repeats: int, *data: object, **more: object) -> Setting:
    name = "fixed cohort" + f", {repeats} repeats" * (repeats > 1)
    return Setting(name, partial(first_half, repeats=repeats), *data, fixed_cohort=True, **more)


SETTINGS = (
    random(0.1, 2, "ocr", 400),
    random(0.1, 3, "ocr", 400),
    random(0.1, 4, "ocr", 400),
    random(0.1, 10, "ocr", 400),
    random(0.1, 10, "mfeat", 350, FIVE, half_test=True),
    random(0.1, 50, "ocr", 200, THREE),
    random(0.2, 3, "mfeat", 200, FIVE),
    random(0.2, 10, "ocr", 200, FIVE),
    random(0.2, 5, "ocr", 200, THREE, every_metric=True),
    random(0.2, 30, "mfeat", 300, TEN),
    random(0.5, 5, "ocr", 200, TEN),
    random(0.5, 5, "ocr", 200, SKEWED, every_metric=True),
    random(0.5, 30, "ocr", 100),
    random(0.5, 10, "ocr", 200, FIVE, group_size=5),
    random(0.8, 2, "ocr", 200, FIVE),
    random(0.8, 10, "mfeat", 200, FIVE),
    random(0.8, 50, "ocr", 80, THREE),
    kfold(5, 1, "mfeat", 200, FIVE),
    kfold(5, 6, "ocr", 100, FIVE),
    kfold(5, 1, "ocr", 200, group_size=5),
    kfold(15, 1, "ocr", 80, SKEWED, every_metric=True),
    cohort(1, "ocr", 300, THREE, every_metric=True),
    cohort(5, "ocr", 300, FIVE),
)


@dataclass(frozen=True)
class Design:
    """Labels, and their splits as a run would draw and pool them."""

    rows: Rows
    parts: list[Partition]
    pools: list[list[int]]

    @classmethod
    def draw(cls, setting: Setting, rng: np.random.Generator) -> "Design":
        rows, seed = draw_labels(setting, rng), int(rng.integers(2**31))
        data = Dataset(Views([np.zeros((len(rows), 1))]), rows.labels, rows.groups)
        roles = {"validate": setting.half_test, "unlabeled": "none", "max_unlabeled": None}
        splits = enumerate(setting.splitter(rows, seed))
        parts = [partition(data, split, seed + at, **roles) for at, split in splits]
        classes = np.arange(len(setting.shares))
        tested = {
            at: Predictions(p.test, p.test, p.test, {"labels": rows.labels[p.test]}, classes)
            for at, p in enumerate(parts)
        }
        return cls(rows, parts, pools_of(CLASSIFICATION, tested) or [[at] for at in tested])

    def sample(self, metric: MetricSpec, outputs: dict[str, list[np.ndarray]]) -> Sample:
        """What the test sees of these learners' outputs in each split."""
        tested, units = {at: p.test for at, p in enumerate(self.parts)}, self.rows.units
        cells = {
            at: Cell("", "", "", at, len(p.train), len(p.test), "")
            for at, p in enumerate(self.parts)
        }
        record = MetricRecord(metric.name, metric.higher_is_better, metric.percent)
        sample = Sample(record, tested, {at: units[rows] for at, rows in tested.items()}, cells)
        for pool, (name, by_split) in itertools.product(self.pools, outputs.items()):
            labels = self.rows.labels[np.concatenate([tested[at] for at in pool])]
            columns = np.vstack([by_split[at] for at in pool], dtype=float)
            if metric.supplied == 3:
                values = metric.row_values(labels, columns, np.arange(columns.shape[1]))
            else:
                values = metric.row_values(labels, columns.argmax(axis=1))
            ends = list(itertools.accumulate(len(tested[at]) for at in pool))
            for at, start, end in zip(pool, [0, *ends], ends, strict=False):
                sample.row_values[name][at] = values[start:end]
                sample.scores[name][at] = values[start:end].sum() / (end - start)
        return sample


def run_batch(at: int, batch: int, seed: int) -> list[tuple]:
    """For each trial, metric and pair of learners: the difference, and what each test needs."""
    setting, rng = SETTINGS[at], np.random.default_rng([seed, at, batch])
    # A fixed cohort's verdict is about one training set, which every trial and view shares.
    once = np.random.default_rng([seed, at])
    design = Design.draw(setting, once if setting.fixed_cohort else rng)
    labels, metrics = design.rows.labels, mvbench_metrics()
    training_view = draw_view(setting, labels, once)
    one_hot = np.eye(len(setting.shares), dtype=np.float32)[labels]
    found = []
    for _ in range(BATCH):
        outputs: dict[str, list[np.ndarray]] = defaultdict(list)
        for prime in ("", "'"):
            X = draw_view(setting, labels, rng)
            for number, part in enumerate(design.parts):
                train = (training_view if setting.fixed_cohort else X)[part.train]
                own_seed = number if setting.fixed_cohort else int(rng.integers(2**31))
                for name, learner in LEARNERS.items():
                    columns = learner(train, one_hot[part.train], X[part.test], own_seed)
                    outputs[name + prime].append(columns)
        for metric in metrics if setting.every_metric else metrics[:1]:
            able = LEARNERS.keys() - (
                WITHOUT_PROBABILITIES if metric.needs_probabilities else set()
            )
            sample = design.sample(
                metric, {k: v for k, v in outputs.items() if k.strip("'") in able}
            )
            pairs = [(name, f"{name}'") for name in LEARNERS] + RIVALS
            groups = list(sample.groups.values())
            clusters = TwoWay(groups, {k: list(v.values()) for k, v in sample.row_values.items()})
            sizes = len(groups), len(np.unique(np.concatenate(groups)))
            for c in compare(sample, pairs, "two-way", ALPHA):
                figures = c.difference, c.high - c.difference, *clusters.cluster_variances(c.a, c.b)
                found.append((at, metric.name, c.a, c.b, *figures, *sizes))
    return found


def rates(trials: pd.DataFrame) -> pd.DataFrame:
    """In percent, for each setting, metric and pair: intervals that miss the truth, and power."""
    keys = ["setting", "metric", "a", "b"]
    # The plain two-way test counts a row only where it is tested.
    variance = np.max([trials.split + trials.row - trials.pair, trials.split, trials.row], axis=0)
    freedom = trials.splits.where(trials.splits > 1, trials.rows) - 1
    plain = special.stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(variance)
    trials = trials[[*keys, "difference", "corrected"]].assign(
        plain=plain, null=trials.b.str.endswith("'")
    )
    differences = trials.groupby(keys).difference
    error = trials.difference - differences.transform("mean").where(~trials.null, 0)
    moved = error + GAP * differences.transform("std")
    for test in ("corrected", "plain"):
        trials[f"{test} misses"] = ~(error.abs() <= trials[test] + 1e-12)
        trials[f"{test} power"] = moved > trials[test]
    shares = trials.drop(columns=["difference", "corrected", "plain"]).groupby([*keys, "null"])
    return (100 * shares.mean()).reset_index()


def table_row(title: list[str], found: pd.DataFrame) -> str:
    null, rivals = found[found.null], found[~found.null]
    figures = []
    for test in ("corrected", "plain"):
        alarms, covered = null[f"{test} misses"], 100 - rivals[f"{test} misses"]
        figures += [
            f"{alarms.mean():.1f} / {alarms.max():.1f}",
            f"{null[f'{test} power'].mean():.0f}",
        ]
        figures += [f"{covered.min():.1f}"]
    return f"| {' | '.join([*title, *figures])} |"


def describe(setting: Setting) -> list[str]:
    classes = "85:15" if setting.shares == SKEWED else f"{len(setting.shares)} classes"
    groups = f" in {setting.rows // setting.group_size} groups" * (setting.group_size > 1)
    protocol = setting.protocol + ", every metric" * setting.every_metric
    return [protocol, f"`{setting.source}`, {setting.rows} rows{groups}, {classes}"]


def main() -> int:
    """Print the tables, and whether each target is met."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000, help="in each setting")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1, help="processes. Default: one per core")
    parser.add_argument("--csv", help="also write every trial to this file")
    options, began = parser.parse_args(), time.monotonic()
    work = itertools.product(range(len(SETTINGS)), range(max(1, options.trials // BATCH)))
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        batches = joblib.Parallel(options.jobs)(
            joblib.delayed(run_batch)(*each, options.seed) for each in work
        )
    columns = ["setting", "metric", "a", "b", "difference", "corrected"]
    columns += ["split", "row", "pair", "splits", "rows"]
    trials = pd.DataFrame(itertools.chain(*batches), columns=columns)
    if options.csv:
        trials.to_csv(options.csv, index=False)
    found = rates(trials)

    figures = "false alarms | power | coverage | plain: false alarms | power | coverage |"
    print(f"| protocol | data | {figures}\n|{' --- |' * 8}")
    for at, setting in enumerate(SETTINGS):
        print(table_row(describe(setting), found[found.setting == at]))
    print(table_row([f"**all {found.null.sum()} cases**", ""], found))
    print(f"\n| metric | {figures}\n|{' --- |' * 7}")
    for metric in mvbench_metrics():
        print(table_row([f"`{metric.name}`"], found[found.metric == metric.name]))

    null = found[found.null]
    worst, mean = null["corrected misses"].max(), null["corrected misses"].mean()
    lost = (null["plain power"] - null["corrected power"]).mean()
    targets = {
        f"False alarms at most 7% in every case (worst {worst:.2f})": worst <= 7,
        f"False alarms at most 4% on average ({mean:.2f})": mean <= 4,
        f"Power within 6 points of the plain test's on average ({-lost:+.1f})": lost <= 6,
    }
    print(f"\n{(time.monotonic() - began) / 60:.0f} minutes")
    for target, met in targets.items():
        print(f"{target}: {'met' if met else 'MISSED'}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
