"""The problems that the scripts on speed time."""

import functools
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize, scale

import mvbench


@dataclass(frozen=True, eq=False)
class Problem:
    kind: str
    X: mvbench.Views
    y: np.ndarray

    def __str__(self) -> str:
        return f"{len(self.y):,} {self.kind}"


@functools.cache
def overlapping(rows: int) -> Problem:
    """Two views of 40 Gaussian features. The best rule on one view errs on 16% of the rows."""
    rng = np.random.default_rng(0)
    y = rng.choice([-1, 1], size=rows)
    arrays = [rng.standard_normal((rows, 40)) for _ in range(2)]
    for array in arrays:
        array += y[:, None] / 40**0.5
    return Problem("overlapping rows", mvbench.Views(arrays), y)


def words(rows: int, vocabulary: int = 50_000, length: int = 60) -> Problem:
    """Two tf-idf views of Zipf-distributed words, whose frequencies differ a little by class."""
    rng = np.random.default_rng(0)
    y = rng.choice([-1, 1], size=rows)
    arrays = []
    for _ in range(2):
        tilt, drawn = 0.2 * rng.standard_normal(vocabulary), np.empty((rows, length), dtype=int)
        for label in (-1, 1):
            odds = np.exp(label * tilt) / np.arange(10, vocabulary + 10)
            size = (np.sum(y == label), length)
            drawn[y == label] = rng.choice(vocabulary, size, p=odds / odds.sum())
        entries = (np.ones(drawn.size), (np.repeat(np.arange(rows), length), drawn.ravel()))
        arrays.append(
            TfidfTransformer().fit_transform(sparse.csr_array(entries, (rows, vocabulary)))
        )
    return Problem(f"sparse rows by {vocabulary:,} words", mvbench.Views(arrays), y)


@functools.cache
def real(name: str, rows: int | None = None) -> Problem:
    """A data set's last two views, scaled, with the first half of its classes against the rest."""
    data = mvbench.load_dataset(name)
    chosen = np.random.default_rng(0).permutation(len(data))[:rows]
    arrays = [normalize(A) if sparse.issparse(A) else scale(A) for A in data.views.arrays[-2:]]
    classes = np.unique(data.labels)
    y = np.isin(data.labels, classes[: len(classes) // 2])
    return Problem(f"rows of `{name}`", mvbench.Views(arrays)[chosen], y[chosen])


def full_size(name: str) -> Problem:
    """80% of a data set, with every view standardised and its rows cut to length 1."""
    data = mvbench.load_dataset(name)
    chosen = np.random.default_rng(0).permutation(len(data))[: len(data) * 4 // 5]
    arrays = [normalize(scale(A.astype(float))) for A in data.views[chosen].densified().arrays]
    return Problem(f"rows of `{name}`", mvbench.Views(arrays), data.labels[chosen])


def large(name: str, held_out: bool = False) -> Problem:
    """A random 80%, on which each view gets a total variance of 1 and means in its gaps."""
    data = mvbench.load_dataset(name)
    train, test = np.split(np.random.default_rng(0).permutation(len(data)), [len(data) * 4 // 5])
    views, rows, arrays = data.views.densified(), test if held_out else train, []
    for A, present in zip(views.arrays, views.present.T, strict=True):
        A = np.where(present[:, None], A, np.nan)
        A = np.nan_to_num(A - np.nanmean(A[train], axis=0))
        varies = (spread := A[train].std(axis=0)) > 0
        arrays.append(A[rows][:, varies] / spread[varies] / np.sqrt(varies.sum()))
    return Problem(f"rows of `{name}`", mvbench.Views(arrays), data.labels[rows])


def ten_classes(rows: int) -> Problem:
    """Synthetic: three views of 20 Gaussian features, whose classes overlap a little in each."""
    centres, rng = np.random.default_rng(0).normal(size=(3, 10, 20)), np.random.default_rng(1)
    y = rng.integers(10, size=rows)
    arrays = [each[y] + rng.standard_normal((rows, 20)) for each in centres]
    return Problem("synthetic rows", mvbench.Views(arrays), y)


def dealt(views: int) -> Problem:
    """300 rows of mfeat, with its columns dealt into views and scaled as in `full_size`."""
    whole = full_size("mfeat")
    X = scale(whole.X.concatenated()[:300])
    arrays = [normalize(X[:, first::views]) for first in range(views)]
    return Problem("rows of `mfeat`", mvbench.Views(arrays), whole.y[:300])


def digits() -> Problem:
    """All of mfeat, standardised."""
    data = mvbench.load_dataset("mfeat")
    return Problem("rows of `mfeat`", mvbench.Views(map(scale, data.views.arrays)), data.labels)
