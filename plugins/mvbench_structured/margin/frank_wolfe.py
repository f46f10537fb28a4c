"""Max-margin training on chains, by block-coordinate Frank-Wolfe with pairwise steps."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from mvbench import Matrix
from mvbench_structured.graph import Graph
from mvbench_structured.margin.corners import Corners, Problem, expectations, sweep, total_loss
from mvbench_structured.margin.solution import Solution

# A sweep over the corners already known costs a fraction of one that decodes.
_SWEEPS_PER_PASS = 5


def solve_chains(
    views: Sequence[Matrix],
    codes: np.ndarray,
    graph: Graph,
    n_classes: int,
    c: float,
    variances: Sequence[tuple[np.ndarray, np.ndarray]] | None = None,
    tol: float = 1e-2,
    max_iter: int = 1000,
    start: tuple[float, Corners] | None = None,
    seed: int | None = 0,
) -> Solution[np.ndarray]:
    """Minimise 1/2 sum w^2 / variance + c * sum over chains of their worst view's loss.

    `views` and `codes` are in the order of the nodes. `variances` has a pair for each view, shaped
    like W and T. Stops at a relative gap of `tol`, or after `max_iter` passes that decode every
    chain. `start` is the `state` of a solution on the same data, and is left as it was.
    """
    problem = _problem(views, codes, graph, n_classes)
    tops = problem.transition_rows
    shape = (tops[-1] + n_classes, n_classes)
    variance = np.ones(shape) if variances is None else np.vstack([*map(np.vstack, variances)])
    rates = c * variance.ravel()
    corners = _truth(problem) if start is None else _rescaled(*start, c)
    buffers, scratch = _buffers(problem), np.zeros(len(rates))

    def prior(w: np.ndarray) -> float:
        return float(np.sum(w * w / variance)) / 2

    def from_corners() -> tuple[np.ndarray, float]:
        """The weights and the dual objective, free of the round-off that steps accumulate."""
        total = np.zeros(len(rates))
        errors = expectations(problem, corners, *buffers, total)
        w = (rates * total).reshape(shape)
        return w, c * errors - prior(w)

    rng = np.random.default_rng(seed)
    w, dual = from_corners()
    best, primal, mean = w, np.inf, w.copy()
    next_check = 1
    for passes in range(1, max_iter + 1):
        if corners.counts.max() == len(corners.labels):
            corners = _widened(corners)
        for turn in range(_SWEEPS_PER_PASS):
            order = rng.permutation(len(corners.counts))
            sweep(problem, corners, w, rates, order, turn == 0, *buffers, scratch)
            # The iterates jitter about the optimum, so a mean of the late ones is much closer.
            mean += (w - mean) * (6 / (6 + (passes - 1) * _SWEEPS_PER_PASS + turn))
        if passes < min(next_check, max_iter):
            continue
        next_check = passes + 2 + passes // 10
        w, dual = from_corners()
        for candidate in (mean, w):
            value = prior(candidate) + c * total_loss(problem, candidate)
            if value < primal:
                best, primal = candidate.copy(), value
        if primal - dual <= tol * max(1, abs(primal)):
            break
    blocks = np.split(best, np.column_stack([tops, tops + n_classes]).ravel()[:-1])
    return Solution(blocks[::2], blocks[1::2], primal, dual, (c, corners))


def _problem(views: Sequence[Matrix], codes: np.ndarray, graph: Graph, n_classes: int) -> Problem:
    blocks = [sparse.csr_array(X) for X in views]
    ends = np.cumsum([X.shape[1] + n_classes for X in blocks])
    sizes = np.concatenate([[0], *(np.diff(X.indptr) for X in blocks)])
    indices = [X.indices + offset for X, offset in zip(blocks, [0, *ends[:-1]], strict=True)]
    # Unsigned indices spare the compiled loops a test for negative ones.
    return Problem(
        indptr=np.cumsum(sizes).astype(np.uint64),
        indices=np.concatenate(indices).astype(np.uint32),
        data=np.concatenate([X.data for X in blocks]).astype(np.float64),
        transition_rows=(ends - n_classes).astype(np.int64),
        codes=codes.astype(np.uint32),
        starts=graph.starts.astype(np.int64),
        n_classes=int(n_classes),
    )


def _buffers(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """Room for the places and amounts of any difference between two corners."""
    entries = np.diff(problem.indptr).astype(np.int64).reshape(-1, len(problem.codes)) + 1
    size = 4 * np.add.reduceat(entries, problem.starts[:-1], axis=1).max()
    return np.empty(size, dtype=np.uint64), np.empty(size)


def _truth(problem: Problem) -> Corners:
    """All mass on the true labellings, which makes every weight zero."""
    n = len(problem.starts) - 1
    views, counts = np.zeros((n, 1), dtype=np.int64), np.ones(n, dtype=np.int64)
    return Corners(problem.codes[None].copy(), views, np.ones((n, 1)), counts)


def _rescaled(before: float, corners: Corners, c: float) -> Corners:
    """A copy to start from. If c has grown, mass returns to the truth so that the weights stay."""
    copy = Corners(*(array.copy() for array in corners))
    share = min(1.0, before / c)
    copy.masses[:] *= share
    copy.masses[:, 0] += 1 - share
    return copy


def _widened(corners: Corners) -> Corners:
    """The same corners with twice the slots."""
    labels, views, masses, counts = corners
    more = [(0, 0), (0, len(labels))]
    return Corners(np.pad(labels, more[::-1]), np.pad(views, more), np.pad(masses, more), counts)
