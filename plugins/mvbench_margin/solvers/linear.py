"""Which solver gets a large problem whose views are all linear. None forms a Gram matrix."""

import numpy as np
from scipy import sparse

from mvbench.learning import LinearGram
from mvbench_margin.solvers.grams import MANY_ROWS, MAX_RANK, Grams
from mvbench_margin.solvers.interior_point import factorising_cost
from mvbench_margin.solvers.problem import Loss, Solution, closest
from mvbench_margin.solvers.smoothing import solve_by_smoothing
from mvbench_margin.solvers.sparse_ascent import solve_by_sparse_ascent

_TALL, _MIN_ENTRIES = 2, 200_000  # rows a feature, and rows times features, that suit smoothing
_MIN_PASSES, _TALL_PASSES, _MAX_PASSES = 64, 160, 4000  # of coordinate ascent
_STEPS, _LAST_STEPS = 120, 300  # of Newton's method, with and without a solver to fall back on


def solve_large_linear(
    grams: Grams, y: np.ndarray, loss: Loss, tol: float, start: np.ndarray | None
) -> Solution | None:
    """The best answer found from the features, or None if neither solver suits the problem.

    Coordinate ascent goes first if its passes are cheap, and then smoothing if the data is tall
    or too large for the interior point.
    """
    features = [gram.features for gram in grams.views if isinstance(gram, LinearGram)]
    if len(features) < len(grams.views) or len(y) < MANY_ROWS:
        return None
    columns = sum(X.shape[1] for X in features)
    entries = sum(X.nnz if sparse.issparse(X) else X.size for X in features)
    last_resort = grams.rank_bound > MAX_RANK
    tall = len(y) >= _TALL * columns and len(y) * columns >= _MIN_ENTRIES
    passes = _pass_allowance(grams.rank_bound, len(y), entries, len(loss.own) * len(y))
    passes = min(passes, _TALL_PASSES if tall else _MAX_PASSES)
    tried = []
    if passes >= _MIN_PASSES:
        tried.append(solve_by_sparse_ascent(grams, features, y, loss, tol, passes, start))
    # Sparse rows make Newton's steps so cheap that they are worth trying on squarer data.
    thin = len(y) >= columns and passes >= _MIN_PASSES and all(map(sparse.issparse, features))
    if (tall or thin or last_resort) and not (tried and tried[0].duality_gap <= tol):
        steps = _LAST_STEPS if last_resort else _STEPS
        tried.append(solve_by_smoothing(grams, features, y, loss, tol, steps))
    return closest(*tried) if tried else None


def _pass_allowance(rank: int, rows: int, entries: int, variables: int) -> int:
    """How many passes of coordinate ascent take a quarter of the interior point's time."""
    return int(factorising_cost(rank, rows) / 4 / (entries / 500 + variables / 50))
