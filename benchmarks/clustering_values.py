"""The clusterers' ACC/NMI/ARI, beside those that separate, plain implementations scored.

    python benchmarks/clustering_values.py [--only NAME ...]

A NAME is a method, a data set, `complete` or `incomplete`. All rows are clustered, in one shuffled
order, with the defaults and the seed 0. The last k-means is repeated with the seeds 0 to 4 and the
scores are averaged, but on the two large sets. In the incomplete data, half the rows keep a random
non-empty proper subset of their views, and the means are over five masks. Those are not the masks
of the references, which also scaled the views before they hid rows. The exit status is 1 if a value
is off by more than 3 points.
"""

import argparse
import sys
import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import mvbench
from mvbench.learning import matched_rows
from mvbench_clustering.embeddings import kmeans

TOLERANCE = 3.0
DATASETS = ("msrc", "3sources", "bbcsport", "orl", "leaves", "mfeat")
LARGE = ("leaves", "mfeat")
# For each method, ACC/NMI/ARI on the first few of the data sets.
EXPECTED = {
    "complete": {
        "kmeans": "78.5/70.2/63.2 55.9/52.8/38.6 84.0/75.9/75.8 "
        "74.5/87.0/64.6 89.3/96.0/85.9 96.1/91.9/91.5",
        "spectral": "74.8/68.6/60.7 67.3/69.9/52.7 98.0/93.4/95.0 "
        "85.2/94.3/81.3 96.0/97.9/93.4 98.0/95.3/95.5",
        "mean-graph": "71.9/66.4/57.3 76.1/71.3/61.2 71.9/75.2/60.1 "
        "86.9/94.6/82.8 96.5/97.6/93.6 87.2/87.5/82.4",
        "mean-kernel": "71.7/61.1/53.5 57.9/63.9/46.2 89.9/81.4/84.1 "
        "86.5/94.2/82.9 88.4/94.8/83.8 93.7/87.3/86.5",
        "coreg-spectral": "78.3/66.9/61.2 57.9/62.0/44.7 90.1/81.4/84.2 "
        "89.6/95.6/86.2 91.9/96.8/89.4 91.0/84.0/81.5",
        "cotrain-spectral": "73.6/67.3/60.1 56.3/63.8/45.0 91.5/83.8/86.7 "
        "86.4/93.9/82.0 92.4/96.5/89.3 86.2/78.8/74.3",
        "awp": "74.3/70.0/61.8 65.7/67.5/50.7 97.8/92.2/94.3 "
        "84.0/92.9/77.8 91.4/95.5/86.5 96.6/93.6/92.9",
        "gmc": "72.4/69.0/54.9 65.1/53.7/32.9 99.1/96.7/97.6 "
        "77.8/92.5/63.7 90.8/97.0/84.8 87.4/89.8/82.4",
        "snf": "75.4/69.8/61.6 57.2/58.4/39.8 97.4/91.4/92.9 "
        "84.7/92.5/78.6 81.6/90.6/74.2 83.1/82.4/75.2",
        "simple-mkkm": "78.8/68.0/62.2 56.8/64.6/45.4 80.7/76.0/76.1 "
        "87.6/94.4/83.5 86.3/93.4/80.1 91.8/85.3/83.2",
        "lmvsc": "70.9/63.0/50.1 63.8/62.0/48.4 89.2/81.9/83.6 "
        "85.1/93.2/78.6 83.7/93.9/78.9 90.1/84.0/80.4",
        "etlmsc": "69.4/59.5/50.3 55.4/64.4/45.7 89.9/81.4/84.1 87.8/94.7/84.0",
        "ee-imvc": "76.6/68.3/61.9 56.3/62.7/44.5 78.6/75.5/74.7 "
        "88.2/94.5/83.7 88.3/95.6/84.9 90.0/82.3/79.7",
    },
    "incomplete": {
        "kmeans": "62.3/50.7/34.9 56.6/39.9/28.6 69.9/57.5/47.1",
        "mean-graph": "77.0/68.8/62.2 74.4/72.8/61.2 90.2/85.2/82.5",
        "ee-imvc": "75.9/63.2/57.0 56.4/59.3/44.4 80.6/73.8/72.3",
    },
}


def scores(labels: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """ACC, NMI and ARI, as percentages."""
    accuracy = matched_rows(labels, clusters).mean()
    nmi = normalized_mutual_info_score(labels, clusters)
    return 100 * np.array([accuracy, nmi, adjusted_rand_score(labels, clusters)])


def partitions(method: str, X: mvbench.Views, k: int, restarts: int) -> Iterator[np.ndarray]:
    """The method's clusters, and those of its last k-means, if it has one, with other seeds."""
    model = mvbench.make_learner(method, task="clustering", n_clusters=k, random_state=0)
    yield model.fit_predict(X)
    if method not in ("awp", "gmc"):
        points = model.validated(X).concatenated() if method == "kmeans" else model.embedding_
        yield from (kmeans(points, k, seed) for seed in range(1, restarts))


def masked(X: mvbench.Views, seed: int) -> mvbench.Views:
    """Half the rows keep a subset of the views, whose members are the bits of a random number."""
    rng, present = np.random.default_rng(seed), X.present.copy()
    subsets = rng.integers(1, 2**X.n_views - 1, size=(len(X) // 2, 1))
    present[rng.permutation(len(X))[: len(subsets)]] = (subsets >> np.arange(X.n_views)) & 1
    return X.replace(present=present)


def measure(table: str, method: str, dataset: str) -> np.ndarray:
    data = mvbench.load_dataset(dataset)
    order = np.random.default_rng(0).permutation(len(data))
    X, labels = data.views[order], data.labels[order]
    versions = [X] if table == "complete" else [masked(X, seed) for seed in range(5)]
    k, restarts = len(np.unique(labels)), 1 if dataset in LARGE else 5
    found = [each for rows in versions for each in partitions(method, rows, k, restarts)]
    return np.mean([scores(labels, clusters) for clusters in found], axis=0)


def main() -> int:
    """Print the table, and return 1 if a value is off."""
    kinds = (list(EXPECTED), list(EXPECTED["complete"]), DATASETS)
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    names = [name for kind in kinds for name in kind]
    parser.add_argument("--only", nargs="+", default=[], choices=names, metavar="NAME")
    only = parser.parse_args().only
    tables, methods, datasets = ([name for name in kind if name in only] or kind for kind in kinds)

    print("| views | method | data | measured | reference | difference | |\n" + "| --- " * 7 + "|")
    misses = 0
    for table in tables:
        for method in methods:
            references = EXPECTED[table].get(method, "").split()
            for dataset, reference in zip(DATASETS, references, strict=False):
                if dataset not in datasets:
                    continue
                with warnings.catch_warnings(record=True) as caught:
                    warnings.simplefilter("always", UserWarning)
                    found = measure(table, method, dataset)
                difference = found - np.array(reference.split("/"), float)
                misses += (off := np.abs(difference).max() > TOLERANCE)
                notes = ["OFF"] if off else []
                notes += [str(each.message) for each in caught[:1]]
                print(
                    f"| {table} | {method} | {dataset} | {'/'.join(f'{x:.1f}' for x in found)} "
                    f"| {reference} | {'/'.join(f'{x:+z.1f}' for x in difference)} "
                    f"| {' '.join(notes)} |",
                    flush=True,
                )
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
