"""M3N on chains with a kernel on the node part. Importing this imports numba."""

from mvbench_structured.margin.kernelized.solver import Solution, solve_kernel

__all__ = ["Solution", "solve_kernel"]
