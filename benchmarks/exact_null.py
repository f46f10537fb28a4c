"""Trials with real features in which two learners are exactly as good.

Labels are drawn first. Each of two views is then drawn on its own, with replacement, from a real
data set's rows of that class. One learner has the same expected score on either view.
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numba
import numpy as np
from scipy.linalg import lapack

import mvbench
from mvbench import Rows, Split

# A group's rows come from this many real rows: the nearest of their class to one random row.
NEIGHBOURHOOD = 20
ROWS_PER_CLASS = 1000

Splitter = Callable[[Rows, int], Iterator[Split]]


@dataclass(frozen=True)
class Setting:
    """A protocol and the data that it meets. `shares` are the classes' expected proportions."""

    protocol: str
    splitter: Splitter
    source: str
    rows: int
    shares: tuple[float, ...] = (0.5, 0.5)
    group_size: int = 1
    half_test: bool = False
    fixed_cohort: bool = False
    every_metric: bool = False


@functools.cache
def population(source: str) -> list[np.ndarray]:
    """The rows of each class, for the ten commonest classes."""
    data = mvbench.load_dataset(source)
    features = data.views.arrays[0]
    classes, counts = np.unique(data.labels, return_counts=True)
    chosen = classes[np.argsort(-counts, kind="stable")[:10]]
    rng = np.random.default_rng(0)
    by_class = (rng.permutation(features[data.labels == each]) for each in chosen)
    return [(rows[:ROWS_PER_CLASS] / features.std()).astype(np.float32) for rows in by_class]


@functools.cache
def neighbourhoods(source: str, code: int) -> np.ndarray:
    rows = population(source)[code]
    return np.argsort(squared_distances(rows, rows), axis=1)[:, :NEIGHBOURHOOD]


def draw_labels(setting: Setting, rng: np.random.Generator) -> Rows:
    """Labels with at least four groups of each class, so that every splitter takes them."""
    while True:
        units = setting.rows // setting.group_size
        labels = rng.choice(len(setting.shares), units, p=setting.shares)
        if np.bincount(labels, minlength=len(setting.shares)).min() >= 4:
            groups = np.repeat(np.arange(units), setting.group_size)
            return Rows(labels[groups], groups if setting.group_size > 1 else None)


def draw_view(setting: Setting, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    pools = population(setting.source)
    view = np.empty((len(labels), pools[0].shape[1]), dtype=np.float32)
    for code in np.unique(labels):
        own = labels == code
        chosen = rng.integers(len(pools[code]), size=own.sum() // setting.group_size)
        if setting.group_size > 1:
            anchors = np.repeat(chosen, setting.group_size)
            near = rng.integers(NEIGHBOURHOOD, size=len(anchors))
            chosen = neighbourhoods(setting.source, code)[anchors, near]
        view[own] = pools[code][chosen]
    return view


def squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """|a - b|^2, less |a|^2, which changes no row's order."""
    return (B * B).sum(axis=1) - 2 * A @ B.T


# Each learner takes training rows, their one-hot labels, test rows and a seed, and gives one column
# per class. They are written out because scikit-learn's checks would take most of the time.


def nearest_neighbour(X: np.ndarray, Y: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    return Y[squared_distances(test, X).argmin(axis=1)]


@numba.njit
def tree(X: np.ndarray, Y: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    """Grown in full by Gini impurity, with the square root of the columns tried at each node."""
    np.random.seed(seed)  # noqa: NPY002
    shares = np.zeros((len(test), Y.shape[1]), dtype=np.float32)
    y, nodes = Y.argmax(axis=1), [(np.arange(len(X)), np.arange(len(test)))]
    while nodes:
        rows, tested = nodes.pop()
        counts = np.bincount(y[rows], minlength=Y.shape[1])
        best, column, threshold = 0.0, -1, 0.0
        for tried in range(X.shape[1] if counts.max() < len(rows) else 0):
            if tried**2 >= X.shape[1] and column >= 0:
                break
            candidate = np.random.randint(X.shape[1])  # noqa: NPY002
            purity, cut = best_cut(X[:, candidate], y, rows, counts)
            if purity > best:
                best, column, threshold = purity, candidate, cut
        if column < 0:
            shares[tested] = counts / len(rows)
            continue
        low, tested_low = X[rows, column] <= threshold, test[tested, column] <= threshold
        nodes += [(rows[low], tested[tested_low]), (rows[~low], tested[~tested_low])]
    return shares


@numba.njit
def best_cut(
    values: np.ndarray, y: np.ndarray, rows: np.ndarray, counts: np.ndarray
) -> tuple[float, float]:
    """The best sum over both sides of |class counts|^2 / rows, and the last value on the left."""
    order = rows[np.argsort(values[rows], kind="mergesort")]
    left, best, cut = np.zeros_like(counts), 0.0, 0.0
    below, above = 0, (counts**2).sum()
    for taken in range(1, len(rows)):
        k = y[order[taken - 1]]
        below, above = below + 2 * left[k] + 1, above - 2 * (counts[k] - left[k]) + 1
        left[k] += 1
        purity = below / taken + above / (len(rows) - taken)
        if values[order[taken - 1]] < values[order[taken]] and purity > best:
            best, cut = purity, values[order[taken - 1]]
    return best, cut


def naive_bayes(X: np.ndarray, Y: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    counts = Y.sum(axis=0)
    means = Y.T @ X / counts[:, None]
    variances = Y.T @ X**2 / counts[:, None] - means**2 + 0.1
    distances = test**2 @ (1 / variances).T - 2 * test @ (means / variances).T
    offsets = (means**2 / variances + np.log(variances)).sum(axis=1)
    logs = (np.log(counts) - (distances + offsets) / 2).astype(float)
    odds = np.exp(logs - logs.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def ridge(X: np.ndarray, Y: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    mean, prior = X.mean(axis=0), Y.mean(axis=0)
    X = X - mean
    gram = X @ X.T
    gram.flat[:: len(X) + 1] += X.shape[1]
    return (test - mean) @ (X.T @ lapack.sposv(gram, Y - prior)[1]) + prior


LEARNERS = {"1-NN": nearest_neighbour, "tree": tree, "naive Bayes": naive_bayes, "ridge": ridge}
WITHOUT_PROBABILITIES = {"ridge"}
