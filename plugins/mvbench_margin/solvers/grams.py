"""The views' Gram matrices, in whichever form a solver asks for."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from mvbench.learning import Gram

MAX_RANK = 6000  # beyond it a matrix of second derivatives takes gigabytes, and long to factorise
MANY_ROWS = 300  # with fewer, a Gram matrix is cheap, and all classes and grid points share it


class Grams:
    """One Gram matrix per view. Each form is computed once, for all classes and grid points.

    `room` is the most bytes that a solver should spend on matrices of rows x rows.
    """

    def __init__(self, views: Sequence[Gram], room: float = np.inf) -> None:
        self.views, self.room = views, room
        self.rank_bound = sum(gram.rank_bound for gram in views)
        self.kept_inverses: Any = None  # ADMM's

    @cached_property
    def matrices(self) -> np.ndarray:
        """Every K_v, in shape (views, rows, rows)."""
        return np.array([gram.matrix for gram in self.views], order="C")

    @cached_property
    def design(self) -> tuple[np.ndarray, np.ndarray]:
        """Each view's factor Z_v over a row of ones for its bias, stacked; and their starts."""
        factors = [gram.factor() for gram in self.views]
        ones = np.ones((1, factors[0].shape[1]))
        stacked = np.vstack([part for factor in factors for part in (factor, ones)])
        return np.ascontiguousarray(stacked), np.cumsum([0, *(len(z) + 1 for z in factors)])

    @cached_property
    def inverses(self) -> list[np.ndarray]:
        """Each Z_v's pseudo-inverse, which takes weights to the least g with those weights."""
        design, first = self.design
        return [np.linalg.pinv(design[begin : end - 1], 1e-10) for begin, end in pairwise(first)]

    def scores(self, coefficients: np.ndarray, error: float = 0.0) -> np.ndarray:
        """K_v g_v for each view, to within `error`, then a row of zeros for the ground."""
        scores = np.zeros_like(coefficients)
        for v, gram in enumerate(self.views):
            scores[v] = gram.times(coefficients[v], gram.rounding(coefficients[v]) <= error)
        return scores


def dense(matrix: Any) -> np.ndarray:
    """The matrix as an array, copied only if it is sparse."""
    return matrix.toarray() if sparse.issparse(matrix) else matrix
