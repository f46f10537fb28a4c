"""Solvers for the margin problem stated in `problem`. They know matrices, and nothing of learners.

`dispatch.solve_all` is the way in. It is not imported here, because it loads numba.
"""

from mvbench.learning import Gram, LinearGram
from mvbench_margin.solvers.grams import MANY_ROWS, Grams
from mvbench_margin.solvers.problem import Demand, Loss, Penalty, Solution

__all__ = ["MANY_ROWS", "Demand", "Gram", "Grams", "LinearGram", "Loss", "Penalty", "Solution"]
