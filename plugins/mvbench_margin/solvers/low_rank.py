"""Inverses for ADMM on more rows than a matrix of rows x rows allows.

A kernel on few features is often close to Z'Z + D, with far fewer rows than columns in Z, and a
diagonal D. Woodbury's identity then gives (Z'Z + D + q I)^-1 = L^-1 - W'W for L = D + q I, and W
is as small as Z. A free bias is one more row of Z, of ones, whose weight has no norm.

Z is from Cholesky's method with random pivots (Chen, Epperly, Tropp & Webber 2022). What it leaves
out, ADMM's refinement puts back, but that diverges unless it is little. An isolated row costs
nothing there, since D holds it, while small errors add up over a dense region. So a pivot is drawn
in proportion to the root of what is left of its diagonal, and not to that itself.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.linalg import blas, lapack

from mvbench.learning import Gram
from mvbench_margin.solvers.grams import Grams

_PIVOTS, _SKETCH = 128, 64  # drawn at a time, and rows that stand for the large eigenvalues
_ENOUGH, _TOO_MUCH = 0.004, 0.05  # shares of the trace that are left out
_SAMPLE, _SAMPLE_RANK, _TOO_MUCH_OF_SAMPLE = 2000, 512, 0.1
_DAMPING, _OUTLIERS = 2, 1500
_THIN = 1_000_000  # multiplications that BLAS does without a copy
_ROUND_OFF = 1e-4  # of the diagonal. In single precision a smaller pivot is mostly noise.
_TINY = 1e-15  # Products of smaller numbers are subnormal, and slow.


@dataclass(frozen=True)
class WoodburyInverses:
    """Each view's W, and the diagonal of its L^-1, in single precision."""

    factors: list[np.ndarray]
    diagonals: np.ndarray

    def times(self, targets: np.ndarray) -> np.ndarray:
        """For targets of shape (views, problems, rows). A band of W is read from memory once."""
        solved = targets * self.diagonals[:, None]
        height = max(16, _THIN // targets[0].size)
        for v, W in enumerate(self.factors):
            for top in range(0, len(W), height):
                band = W[top : top + height]
                solved[v] -= (targets[v] @ band.T) @ band
        return solved


@dataclass(frozen=True)
class FeatureInverses:
    """(X X' + q I)^-1 = (I - X (X'X + q I)^-1 X') / q, which needs no copy of the features X.

    With biases, X is less its `means`, and the targets sum to zero.
    """

    features: list[np.ndarray]
    means: list[np.ndarray]
    inner: list[np.ndarray]
    q: np.ndarray

    def times(self, targets: np.ndarray) -> np.ndarray:
        solved = targets.astype(float)
        for v, (X, mean) in enumerate(zip(self.features, self.means, strict=True)):
            w = (solved[v] @ X - np.outer(solved[v].sum(axis=1), mean)) @ self.inner[v]
            solved[v] -= w @ X.T - (w @ mean)[:, None]
        return solved / self.q[:-1, None, None]


def invert_by_features(
    features: list[np.ndarray], q: np.ndarray, biased: bool
) -> tuple[FeatureInverses, np.ndarray]:
    """The exact inverses of linear kernels on tall, dense features, and a sketch of those."""
    rows, means, inner = len(features[0]), [biased * X.mean(axis=0) for X in features], []
    sketch = np.zeros((len(features), _SKETCH, rows), np.float32)
    for v, (X, mean) in enumerate(zip(features, means, strict=True)):
        values, vectors = np.linalg.eigh(X.T @ X - rows * np.outer(mean, mean))
        inner.append(vectors / (np.maximum(values, 0) + q[v]) @ vectors.T)
        leading = vectors[:, -_SKETCH:]
        sketch[v, : leading.shape[1]] = (X @ leading - mean @ leading).T
    return FeatureInverses(features, means, inner, q), sketch


def invert_low_rank(
    grams: Grams, q: np.ndarray, biased: bool
) -> tuple[WoodburyInverses, np.ndarray] | None:
    """The inverses and each Z's first rows, centred if `biased`. None if the ranks are too high."""
    tails = np.array([_sample_tail(gram) for gram in grams.views])
    if tails.max() > _TOO_MUCH_OF_SAMPLE:
        return None
    rows = len(grams.views[0].diagonal)
    factors, diagonals = {}, np.empty((len(tails), rows), np.float32)
    sketch = np.zeros((len(tails), _SKETCH, rows), np.float32)
    room = int(grams.room / (4 * rows))
    for done, v in enumerate(np.argsort(tails)):  # What the simpler views spare, the others get.
        gram = grams.views[v]
        Z, left = _factor(gram, room // (len(tails) - done))
        if left.sum() > _TOO_MUCH * gram.diagonal.sum():
            return None
        first, room = Z[:-1][:_SKETCH], room - len(Z)
        sketch[v, : len(first)] = first - biased * first.mean(axis=1, keepdims=True)
        diagonals[v] = 1 / (_covering_diagonal(gram, Z[:-1], left) + q[v])
        try:
            factors[v] = _woodbury(Z, diagonals[v], biased)
        except linalg.LinAlgError:  # Single precision cannot do.
            return None
    return WoodburyInverses([factors[v] for v in range(len(tails))], diagonals), sketch


def _sample_tail(gram: Gram) -> float:
    """The share of a sample's trace that a factor of low rank leaves out."""
    some = np.arange(0, len(gram.diagonal), len(gram.diagonal) // _SAMPLE + 1)
    if not gram.diagonal[some].any():
        return 0.0
    sample = Gram(gram.entries(some, some))
    return float(_factor(sample, _SAMPLE_RANK)[1].sum() / sample.diagonal.sum())


def _factor(gram: Gram, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Z, of about `most` rows at most and then a spare one, and the diagonal of K - Z'Z."""
    left, rng = gram.diagonal.copy(), np.random.default_rng(0)
    Z, rank = np.empty((max(most, 0) + _PIVOTS + 1, len(left)), np.float32), 0
    enough, round_off = _ENOUGH * left.sum(), _ROUND_OFF * left
    while rank < most and left.sum() > enough:
        chances = np.sqrt(left) * (left > round_off)
        pivots = np.unique(rng.choice(len(left), _PIVOTS, p=chances / chances.sum()))
        rows = gram.entries(pivots, slice(None)).astype(np.float32)
        rows -= Z[:rank, pivots].T @ Z[:rank]
        upper, order, found, _ = lapack.spstrf(rows[:, pivots], tol=round_off[pivots].max())
        if not found:
            break
        new = np.linalg.inv(np.triu(upper[:found, :found])).T @ rows[order[:found] - 1]
        new[np.abs(new) < _TINY] = 0
        Z[rank : rank + found], rank = new, rank + found
        left = np.maximum(left - np.einsum("rt,rt->t", new, new), 0)
    return Z[: rank + 1], left


def _covering_diagonal(gram: Gram, Z: np.ndarray, left: np.ndarray) -> np.ndarray:
    """D, which should exceed K - Z'Z, or the refinement overshoots.

    Outlying rows often come as near copies, so theirs is Gershgorin's bound among them.
    """
    D, outliers = _DAMPING * left, np.argsort(-left)[:_OUTLIERS]
    residual = gram.entries(outliers, outliers) - Z[:, outliers].T @ Z[:, outliers]
    D[outliers] = np.maximum(D[outliers], np.abs(residual).sum(axis=1))
    return D


def _woodbury(Z: np.ndarray, inverse_diagonal: np.ndarray, biased: bool) -> np.ndarray:
    """W, in the memory of Z. The spare row becomes that of the bias."""
    Z[-1], roots = biased, np.sqrt(inverse_diagonal)
    Z *= roots
    inner = Z @ Z.T
    inner[np.diag_indices(len(Z) - biased)] += 1
    lower = linalg.cholesky(inner, lower=True, overwrite_a=True)
    W = blas.strsm(1.0, lower, Z.T, side=1, lower=True, trans_a=True, overwrite_b=True).T
    W *= roots
    return np.asarray(W)
