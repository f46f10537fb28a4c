"""M3N on graphs with cycles, by the local-polytope relaxation. Importing this imports numba."""

from .decoding import relaxed_scores
from .training import Solution, solve_relaxed

__all__ = ["Solution", "relaxed_scores", "solve_relaxed"]
