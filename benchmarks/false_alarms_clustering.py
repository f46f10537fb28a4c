"""How often the subsample test finds a difference between clusterings that are equally good.

Labels are drawn first. Each of several sides then draws its features on its own, with replacement,
from a real data set's rows of each class. One algorithm is exactly as good on every side, so each
pair of sides is a trial. Power: the same trials, with the difference moved by 3.5 of its true
standard errors. Pairs share sides, so a rate's standard error comes from the draws of labels, which
are independent. It needs the data sets `ocr` and `scene15`. Exits with 1 if a target is missed.
"""

import argparse
import functools
import itertools
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import ClusterMixin
from sklearn.cluster import AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances, silhouette_samples

import mvbench
from mvbench import Rows, Views
from mvbench.analysis.comparisons import compare
from mvbench.analysis.samples import Sample
from mvbench.records import Cell, MetricRecord
from mvbench_protocols import mvbench_metrics
from mvbench_protocols.splitters import subsamples
from mvbench_views.missing_views import MissingViews

ALPHA, GAP = 0.05, 3.5
WORST_TARGET, MEAN_TARGET = 8, 4
SIDES, COMPONENTS = 12, 16
COPY_NOISE = 0.3  # Within a group, as a share of each column's standard deviation.
METRICS = [metric for metric in mvbench_metrics() if metric.task == "clustering"]
CASE = ["setting", "algorithm", "metric"]

# From the number of clusters and a seed to an estimator.
ALGORITHMS: dict[str, Callable[[int, int], ClusterMixin]] = {
    "k-means, 1 start": lambda k, seed: KMeans(k, n_init=1, random_state=seed),
    "k-means, 10 starts": lambda k, seed: KMeans(k, n_init=10, random_state=seed),
    "Ward": lambda k, seed: AgglomerativeClustering(k),
    "spectral": lambda k, seed: SpectralClustering(
        k, affinity="nearest_neighbors", assign_labels="cluster_qr", random_state=seed
    ),
}


@dataclass(frozen=True)
class Setting:
    """Data, and the `share` of it in a subsample. `classes` are their expected proportions."""

    source: str
    rows: int
    classes: tuple[float, ...]
    group_size: int = 1
    absent_views: bool = False
    share: float = 0.8
    spectral: bool = False

    def __str__(self) -> str:
        words = [f"`{self.source}`", f"{self.rows:,} rows"]
        if len(set(self.classes)) == 1:
            words.append(f"{len(self.classes)} classes")
        else:
            words.append(":".join(f"{100 * each:.0f}" for each in self.classes))
        if self.group_size > 1:
            words.append(f"{self.rows // self.group_size} groups")
        if self.absent_views:
            words.append("absent views")
        return ", ".join([*words, f"share {self.share}"])


SKEWED, THREE, FIVE, TEN = (0.8, 0.2), (1 / 3,) * 3, (0.2,) * 5, (0.1,) * 10
SETTINGS = (
    Setting("ocr", 150, THREE, spectral=True),
    Setting("ocr", 100, SKEWED, spectral=True),
    Setting("mfeat", 200, TEN),
    Setting("scene15", 400, FIVE),
    Setting("ocr", 1000, THREE),
    Setting("mfeat", 240, FIVE, group_size=3),
    Setting("ocr", 150, THREE, group_size=6),
    Setting("mfeat", 150, FIVE, absent_views=True, spectral=True),
    Setting("ocr", 100, SKEWED, share=0.9),
    Setting("ocr", 150, THREE, share=0.95),
)


@functools.cache
def population(source: str, n_views: int) -> list[np.ndarray]:
    """The rows of each class, commonest first, as principal components of the first views."""
    data = mvbench.load_dataset(source)
    pca = PCA(COMPONENTS // n_views, random_state=0)
    views = [pca.fit_transform(array) for array in data.views.arrays[:n_views]]
    features = np.hstack([view / view.std() for view in views], dtype=float)
    classes, counts = np.unique(data.labels, return_counts=True)
    return [features[data.labels == each] for each in classes[np.argsort(-counts, kind="stable")]]


def draw_rows(setting: Setting, rng: np.random.Generator) -> Rows:
    """Labels, with all rows of a group in one class."""
    units = np.arange(setting.rows) // setting.group_size
    labels = rng.choice(len(setting.classes), units.max() + 1, p=setting.classes)
    return Rows(labels[units], units if setting.group_size > 1 else None)


def draw_side(setting: Setting, rows: Rows, rng: np.random.Generator) -> np.ndarray:
    """Features for these labels. The rows of a group are near copies of one real row."""
    pools = population(setting.source, 2 if setting.absent_views else 1)
    real = [rng.choice(pools[label]) for label in rows.labels[:: setting.group_size]]
    side = np.array(real)[rows.units]
    if setting.group_size > 1:
        side += COPY_NOISE * side.std(axis=0) * rng.normal(size=side.shape)
    return side


def with_absent_views(sides: np.ndarray, seed: int) -> np.ndarray:
    """Half of the rows lose one of two views, the same on every side. Means take its place."""
    views = Views(np.hsplit(sides[0], 2))
    masked = MissingViews(rate=0.5, per="row", random_state=seed).fit_transform(views)
    present = np.repeat(masked.present, COMPONENTS // 2, axis=1)
    return np.where(present, sides, sides.mean(axis=1, where=present, keepdims=True))


def draw_samples(setting: Setting, rng: np.random.Generator) -> dict[tuple[str, str], Sample]:
    """By algorithm and metric, what the test sees of one draw of labels. Its learners are sides."""
    rows = draw_rows(setting, rng)
    all_sides = np.array([draw_side(setting, rows, rng) for _ in range(SIDES)])
    splits = subsamples(rows, int(rng.integers(2**31)), share=setting.share)
    drawn = {at: rng.permutation(split.train) for at, split in enumerate(splits)}
    groups = {at: rows.units[own] for at, own in drawn.items()}
    cells = {at: Cell("", "", "", at, len(own), len(own), "") for at, own in drawn.items()}
    algorithms = [name for name in ALGORITHMS if name != "spectral" or setting.spectral]
    samples = {
        (algorithm, metric.name): Sample(MetricRecord(metric.name, True), drawn, groups, cells)
        for algorithm, metric in itertools.product(algorithms, METRICS)
    }
    for at, own in drawn.items():
        seed, labels, sides = int(rng.integers(2**31)), rows.labels[own], all_sides[:, own]
        if setting.absent_views:
            sides = with_absent_views(sides, seed)
        # As in a run, all learners' silhouettes are measured in one space: that of all the views.
        distances = pairwise_distances(np.hstack(sides))
        for algorithm, (side, X) in itertools.product(algorithms, enumerate(sides)):
            clusters = ALGORITHMS[algorithm](len(setting.classes), seed).fit_predict(X)
            silhouettes = silhouette_samples(distances, clusters, metric="precomputed")
            for metric in METRICS:
                given = (clusters, silhouettes) if metric.needs_silhouettes else (labels, clusters)
                values, sample = metric.row_values(*given), samples[algorithm, metric.name]
                sample.row_values[str(side)][at] = values
                sample.scores[str(side)][at] = values.mean()
    return samples


def trials_of(at: int, draws: int, seed: int) -> Iterator[dict[str, object]]:
    """A line for each draw, algorithm, metric and pair of sides."""
    pairs = list(itertools.combinations(map(str, range(SIDES)), 2))
    for draw in range(draws):
        samples = draw_samples(SETTINGS[at], np.random.default_rng([seed, at, draw]))
        for (algorithm, metric), sample in samples.items():
            case = {"setting": at, "algorithm": algorithm, "metric": metric, "draw": draw}
            ours, plain = (compare(sample, pairs, t, ALPHA) for t in ("subsample", "paired-t"))
            for found, paired_t in zip(ours, plain, strict=True):
                yield case | {
                    "difference": found.difference,
                    "margin": found.high - found.difference,
                    "alarms": found.p <= ALPHA,
                    "paired_t": paired_t.p <= ALPHA,
                }


def rates(trials: pd.DataFrame) -> pd.DataFrame:
    """In percent, for each case: false alarms with their standard `error`, and power."""
    # The true difference is 0, so the mean square is the true variance.
    squares = trials.assign(square=trials.difference**2).groupby(CASE).square
    moved = trials.difference + GAP * np.sqrt(squares.transform("mean"))
    trials = trials.assign(power=moved > trials.margin)
    by_draw = 100 * trials.groupby([*CASE, "draw"])[["alarms", "power", "paired_t"]].mean()
    by_case = by_draw.groupby(CASE)
    return by_case.mean().assign(error=by_case.alarms.sem()).reset_index()


def table_row(title: str, cases: pd.DataFrame) -> str:
    worst = cases.loc[cases.alarms.idxmax()]
    columns = [
        title,
        f"{cases.alarms.mean():.1f}",
        f"{worst.alarms:.1f} ± {worst.error:.1f}",
        f"{worst.algorithm}, `{worst.metric}`",
        f"{cases.power.mean():.0f}",
        f"{cases.paired_t.mean():.0f} / {cases.paired_t.max():.0f}",
    ]
    return f"| {' | '.join(columns)} |"


def print_tables(cases: pd.DataFrame) -> None:
    figures = "false alarms | worst ± standard error | worst case | power | paired t: mean / worst"
    named = cases.assign(setting=[f"{at}. {SETTINGS[at]}" for at in cases.setting])
    for key in CASE:
        print(f"| {key} | {figures} |\n|{' --- |' * 6}")
        for title, own in named.groupby(key, sort=False):
            print(table_row(title, own))
        print(table_row(f"**all {len(cases)} cases**", cases), end="\n\n")


def main() -> int:
    """Print the tables, and whether each target is met."""
    parser, every = argparse.ArgumentParser(description=__doc__), range(len(SETTINGS))
    parser.add_argument("--settings", type=int, nargs="+", choices=every, default=every)
    parser.add_argument("--draws", type=int, default=20, help="of labels, in each setting")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--csv", help="also write every trial to this file")
    options, began = parser.parse_args(), time.process_time()
    # A graph in pieces gives a poor clustering, but no more often on one side than on another.
    warnings.filterwarnings("ignore", "Graph is not fully connected")
    trials = pd.concat(
        [pd.DataFrame(trials_of(at, options.draws, options.seed)) for at in options.settings],
        ignore_index=True,
    )
    if options.csv:
        trials.to_csv(options.csv, index=False)
    cases = rates(trials)
    print_tables(cases)
    print(f"{len(trials) // len(cases):,} pairs in each case, from {options.draws} draws of labels")
    print(f"{(time.process_time() - began) / 60:.1f} CPU-minutes")
    worst, mean = cases.alarms.max(), cases.alarms.mean()
    targets = {
        f"at most {WORST_TARGET}% in every case (worst {worst:.2f})": worst <= WORST_TARGET,
        f"at most {MEAN_TARGET}% on average ({mean:.2f})": mean <= MEAN_TARGET,
    }
    for target, met in targets.items():
        print(f"False alarms {target}: {'met' if met else 'MISSED'}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
