"""How often the two-way test finds a difference that is not there, and one that is.

False alarms: one learner on the two views of an exact null (exact_null.py for classes, and
exact_null_regression.py for numbers). Power: the same trials, with the difference moved by 3.5 of
its true standard errors. Coverage: how often the interval for two different learners holds their
mean difference over all trials. It needs the data sets `ocr` and `beijing-air`. Exits with 1 if a
target is missed.
"""

import argparse
import itertools
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import joblib
import numpy as np
import pandas as pd
from exact_null import LEARNERS, WITHOUT_PROBABILITIES, Setting, Splitter, draw_labels, draw_view
from exact_null_regression import (
    NOISE,
    REGRESSORS,
    RegressionSetting,
    draw_noisy_view,
    draw_rows,
    population,
)
from scipy import special

from mvbench import Dataset, MetricSpec, Rows, Split, Views
from mvbench.analysis.comparisons import compare
from mvbench.analysis.samples import Sample
from mvbench.analysis.significance.two_way import TwoWay
from mvbench.evaluation.partition import Partition, partition
from mvbench.records import Cell, MetricRecord, Predictions
from mvbench.tasks import CLASSIFICATION, REGRESSION, TASKS, Task
from mvbench.tasks.pools import pools_of
from mvbench_protocols import mvbench_metrics
from mvbench_protocols.splitters import kfold_splits, random_splits

ALPHA, GAP = 0.05, 3.5
# Trials in a batch share their classes and splits, for speed. Their features are drawn afresh.
# Under regression so is all else, since a few extreme targets would mark a whole batch.
BATCH = 20
RIVALS = [("1-NN", "ridge"), ("tree", "naive Bayes")]
NEED_A_POSITIVE_CLASS = {"sensitivity", "specificity", "precision"}  # No setting names one.
NOISIER = "ridge, twice the noise"
SKEWED, THREE, FIVE, TEN = (0.85, 0.15), (1 / 3,) * 3, (0.2,) * 5, (0.1,) * 10


def first_half(rows: Rows, seed: int, repeats: int) -> Iterator[Split]:
    half = len(rows) // 2
    return itertools.repeat(Split(np.arange(half), np.arange(half, len(rows))), repeats)


def random(train: float, repeats: int, *data: object, kind: type = Setting, **more: object) -> Any:
    name = f"{train:.0%} training, {repeats} splits" + ", half-test" * ("half_test" in more)
    return kind(name, partial(random_splits, train=train, repeats=repeats), *data, **more)


def kfold(folds: int, repeats: int, *data: object, kind: type = Setting, **more: object) -> Any:
    name = f"{folds}-fold" + f", {repeats} repeats" * (repeats > 1)
    return kind(name, partial(kfold_splits, folds=folds, repeats=repeats), *data, **more)


def cohort(repeats: int, *data: object, kind: type = Setting, **more: object) -> Any:
    name = "fixed cohort" + f", {repeats} repeats" * (repeats > 1)
    return kind(name, partial(first_half, repeats=repeats), *data, fixed_cohort=True, **more)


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
# `diabetes` has 10 columns and `beijing-air` has 23, so least squares has few rows to spare.
REGRESSION_SETTINGS = (
    random(0.1, 3, "diabetes", 400, kind=RegressionSetting),
    random(0.1, 10, "diabetes", 150, "least squares", kind=RegressionSetting),
    random(0.2, 20, "beijing-air", 150, kind=RegressionSetting),
    random(0.5, 5, "diabetes", 400, noisier=True, kind=RegressionSetting),
    random(0.5, 10, "beijing-air", 50, "least squares", masked=True, kind=RegressionSetting),
    random(0.5, 10, "beijing-air", 200, group_size=5, masked=True, kind=RegressionSetting),
    random(0.8, 10, "diabetes", 40, kind=RegressionSetting),
    kfold(5, 1, "beijing-air", 400, noisier=True, kind=RegressionSetting),
    kfold(5, 1, "beijing-air", 200, group_size=5, kind=RegressionSetting),
    kfold(5, 3, "beijing-air", 40, "least squares", kind=RegressionSetting),
    kfold(10, 1, "diabetes", 30, masked=True, kind=RegressionSetting),
    cohort(1, "beijing-air", 300, kind=RegressionSetting),
    cohort(1, "diabetes", 40, "least squares", kind=RegressionSetting),
)


def metrics_of(task: Task) -> list[MetricSpec]:
    own = [metric for metric in mvbench_metrics() if metric.task == task.name]
    return [metric for metric in own if metric.name not in NEED_A_POSITIVE_CLASS]


@dataclass(frozen=True)
class Design:
    """Labels, and their splits as a run would draw and pool them."""

    task: Task
    rows: Rows
    parts: list[Partition]
    pools: list[list[int]]

    @classmethod
    def draw(
        cls, task: Task, rows: Rows, splitter: Splitter, seed: int, half_test: bool = False
    ) -> "Design":
        data = Dataset(Views([np.zeros((len(rows), 1))]), rows.labels, rows.groups)
        roles = {"validate": half_test, "unlabeled": "none", "max_unlabeled": None}
        splits = enumerate(splitter(task.stratified(rows), seed))
        parts = [partition(data, split, seed + at, **roles) for at, split in splits]
        classes = task.classes(rows.labels)
        tested = {
            at: Predictions(p.test, p.test, p.test, {"labels": rows.labels[p.test]}, classes)
            for at, p in enumerate(parts)
        }
        return cls(task, rows, parts, pools_of(task, tested) or [[at] for at in tested])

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
            columns = np.concatenate([by_split[at] for at in pool], dtype=float)
            if self.task is REGRESSION:
                values = metric.row_values(labels, columns)
            elif metric.needs_uncertainty:
                values = metric.row_values(labels, columns.argmax(axis=1), 1 - columns.max(axis=1))
                if np.isnan(values).any():  # As in a run, a split with no errors has no value.
                    continue
            elif metric.supplied == 3:
                values = metric.row_values(labels, columns, np.arange(columns.shape[1]))
            else:
                values = metric.row_values(labels, columns.argmax(axis=1))
            ends = list(itertools.accumulate(len(tested[at]) for at in pool))
            for at, start, end in zip(pool, [0, *ends], ends, strict=False):
                sample.row_values[name][at] = values[start:end]
                sample.scores[name][at] = values[start:end].sum() / (end - start)
        return sample


def compared(sample: Sample, pairs: list[tuple[str, str]]) -> Iterator[tuple]:
    """For each pair of learners: the difference, and what each test needs."""
    for c in compare(sample, pairs, "two-way", ALPHA):
        shared = [at for at in sample.row_values[c.a] if at in sample.row_values[c.b]]
        groups = [sample.groups[at] for at in shared]
        clusters = TwoWay(
            groups, {k: [sample.row_values[k][at] for at in shared] for k in (c.a, c.b)}
        )
        sizes = len(groups), len(np.unique(np.concatenate(groups)))
        figures = c.difference, c.high - c.difference, *clusters.cluster_variances(c.a, c.b)
        yield sample.metric.name, c.a, c.b, *figures, *sizes


def classification_batch(at: int, batch: int, seed: int) -> list[tuple]:
    """A line for each trial, metric and pair of learners."""
    setting, rng = SETTINGS[at], np.random.default_rng([seed, at, batch])
    # A fixed cohort's verdict is about one training set, which every trial and view shares.
    once = np.random.default_rng([seed, at])
    source = once if setting.fixed_cohort else rng
    rows, split_seed = draw_labels(setting, source), int(source.integers(2**31))
    design = Design.draw(CLASSIFICATION, rows, setting.splitter, split_seed, setting.half_test)
    labels, metrics = rows.labels, metrics_of(CLASSIFICATION)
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
            needs_them = metric.needs_probabilities or metric.needs_uncertainty
            able = LEARNERS.keys() - (WITHOUT_PROBABILITIES if needs_them else set())
            sample = design.sample(
                metric, {k: v for k, v in outputs.items() if k.strip("'") in able}
            )
            # The others are sure of every row, so their area is one half in every trial.
            varying = ["naive Bayes"] if metric.name == "error-auroc" else LEARNERS
            pairs = [(name, f"{name}'") for name in varying] + RIVALS
            found += [(at, *line) for line in compared(sample, pairs)]
    return found


def regression_batch(at: int, batch: int, seed: int) -> list[tuple]:
    """A line for each trial, metric and pair of learners. One set of fits serves every metric."""
    setting, rng = REGRESSION_SETTINGS[at], np.random.default_rng([seed, at, batch])
    targets, half = population(setting.source)[1], setting.rows // 2
    groups = np.arange(setting.rows) // setting.group_size if setting.group_size > 1 else None
    # As for classes, a fixed cohort has one training set in every trial and view.
    once = np.random.default_rng([seed, at])
    training_rows = draw_rows(setting, once)[:half]
    training_view = draw_noisy_view(setting, training_rows, once)
    names, metrics = ["ridge", setting.unstable], metrics_of(REGRESSION)
    pairs = [(name, f"{name}'") for name in names] + [("ridge", setting.unstable)]
    learners_by_view = [
        (NOISE, {name + prime: REGRESSORS[name] for name in names}) for prime in ("", "'")
    ]
    if setting.noisier:
        pairs.append(("ridge", NOISIER))
        learners_by_view.append((2 * NOISE, {NOISIER: REGRESSORS["ridge"]}))
    found = []
    for _ in range(BATCH):
        rows = draw_rows(setting, rng)
        if setting.fixed_cohort:
            rows = np.concatenate([training_rows, rows[~np.isin(rows, training_rows)][:half]])
        y = targets[rows]
        design = Design.draw(
            REGRESSION, Rows(y, groups), setting.splitter, int(rng.integers(2**31))
        )
        outputs: dict[str, list[np.ndarray]] = defaultdict(list)
        for noise, learners in learners_by_view:
            X = draw_noisy_view(setting, rows, rng, noise)
            for number, part in enumerate(design.parts):
                train = (training_view if setting.fixed_cohort else X)[part.train]
                own_seed = number if setting.fixed_cohort else int(rng.integers(2**31))
                for name, learner in learners.items():
                    outputs[name].append(learner(train, y[part.train], X[part.test], own_seed))
        for metric in metrics:
            found += [(at, *line) for line in compared(design.sample(metric, outputs), pairs)]
    return found


BY_TASK = {
    CLASSIFICATION.name: (SETTINGS, classification_batch),
    REGRESSION.name: (REGRESSION_SETTINGS, regression_batch),
}


def rates(trials: pd.DataFrame) -> pd.DataFrame:
    """In percent, for each setting, metric and pair: intervals that miss the truth, and power.

    A test `finds` a real difference if its interval lies on the same side of zero.
    """
    keys = ["setting", "metric", "a", "b"]
    # The plain two-way test counts a row only where it is tested.
    variance = np.max([trials.split + trials.row - trials.pair, trials.split, trials.row], axis=0)
    freedom = trials.splits.where(trials.splits > 1, trials.rows) - 1
    plain = special.stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(variance)
    trials = trials[[*keys, "difference", "corrected"]].assign(
        plain=plain, null=trials.b.str.endswith("'")
    )
    differences = trials.groupby(keys).difference
    truth = differences.transform("mean").where(~trials.null, 0)
    error = trials.difference - truth
    moved = error + GAP * differences.transform("std")
    for test in ("corrected", "plain"):
        trials[f"{test} misses"] = ~(error.abs() <= trials[test] + 1e-12)
        trials[f"{test} power"] = moved > trials[test]
        trials[f"{test} finds"] = trials.difference * np.sign(truth) > trials[test]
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


def describe(setting: Setting | RegressionSetting) -> list[str]:
    groups = f" in {setting.rows // setting.group_size} groups" * (setting.group_size > 1)
    data = f"`{setting.source}`, {setting.rows} rows{groups}"
    if isinstance(setting, RegressionSetting):
        views = "masks" if setting.masked else "noise"
        return [f"{setting.protocol}, {setting.unstable}", f"{data}, {views}"]
    classes = "85:15" if setting.shares == SKEWED else f"{len(setting.shares)} classes"
    protocol = setting.protocol + ", every metric" * setting.every_metric
    return [protocol, f"{data}, {classes}"]


def simulate(task: Task, n_trials: int, seed: int, jobs: int) -> pd.DataFrame:
    """Every trial of every setting of a task."""
    settings, run_batch = BY_TASK[task.name]
    work = itertools.product(range(len(settings)), range(max(1, n_trials // BATCH)))
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        batches = joblib.Parallel(jobs)(joblib.delayed(run_batch)(*each, seed) for each in work)
    columns = ["setting", "metric", "a", "b", "difference", "corrected"]
    columns += ["split", "row", "pair", "splits", "rows"]
    return pd.DataFrame(itertools.chain(*batches), columns=columns).assign(task=task.name)


def print_tables(task: Task, found: pd.DataFrame) -> None:
    settings = BY_TASK[task.name][0]
    figures = "false alarms | power | coverage | plain: false alarms | power | coverage |"
    print(f"| protocol | data | {figures}\n|{' --- |' * 8}")
    for at, setting in enumerate(settings):
        print(table_row(describe(setting), found[found.setting == at]))
    print(table_row([f"**all {found.null.sum()} cases**", ""], found))
    print(f"\n| metric | {figures}\n|{' --- |' * 7}")
    for metric in metrics_of(task):
        print(table_row([f"`{metric.name}`"], found[found.metric == metric.name]))
    print()
    for at, own in found[found.b == NOISIER].groupby("setting"):
        corrected, plain = own["corrected finds"], own["plain finds"]
        print(
            f"{'; '.join(describe(settings[at]))}: twice the noise is found worse in "
            f"{corrected.min():.0f} to {corrected.max():.0f}% of trials, by metric "
            f"(plain: {plain.min():.0f} to {plain.max():.0f}%)"
        )


def targets_met(task: Task, found: pd.DataFrame) -> dict[str, bool]:
    null = found[found.null]
    worst, mean = null["corrected misses"].max(), null["corrected misses"].mean()
    power = null["corrected power"].mean()
    lost = null["plain power"].mean() - power
    targets = {
        f"False alarms at most 7% in every case (worst {worst:.2f})": worst <= 7,
        f"False alarms at most 4% on average ({mean:.2f})": mean <= 4,
    }
    if task is REGRESSION:
        targets[f"Power at least 70% on average ({power:.1f})"] = power >= 70
    else:
        targets[f"Power within 6 points of the plain test's on average ({-lost:+.1f})"] = lost <= 6
    return {f"{task.name}: {target}": met for target, met in targets.items()}


def main() -> int:
    """Print the tables, and whether each target is met."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", choices=BY_TASK, help="run its settings alone. Default: all")
    parser.add_argument("--trials", type=int, default=2000, help="in each setting")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1, help="processes. Default: one per core")
    parser.add_argument("--csv", help="also write every trial to this file")
    options, began = parser.parse_args(), time.monotonic()
    trials, targets = [], {}
    for name in [options.task] if options.task else BY_TASK:
        trials.append(simulate(TASKS[name], options.trials, options.seed, options.jobs))
        if options.csv:
            pd.concat(trials).to_csv(options.csv, index=False)
        found = rates(trials[-1])
        print_tables(TASKS[name], found)
        targets |= targets_met(TASKS[name], found)
    print(f"\n{(time.monotonic() - began) / 60:.0f} minutes")
    for target, met in targets.items():
        print(f"{target}: {'met' if met else 'MISSED'}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
