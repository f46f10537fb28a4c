"""Kernel ridge regression in the span of some landmark rows, at a cost linear in the rows."""

from collections.abc import Mapping

import numpy as np
from scipy import linalg

from mvbench import Matrix
from mvbench.learning import Nystrom
from mvbench_baselines.stack.kernel_ridge import KernelFit, kernel_matrix, precision
from mvbench_baselines.stack.kernels import MemberKernel
from mvbench_baselines.stack.left_out import Targets, scores_from_hat

# Added to the diagonal of the landmarks' kernel, which is singular where they repeat.
JITTER = 1e-4


class LandmarkRidge:
    """Ridge regression on the Nyström features k(x, landmarks) U^-1, where U'U is their kernel.

    The landmarks of a fit are the first `count` of its rows in one random order. So the fits share
    them as far as they can.
    """

    def __init__(
        self, points: Mapping[int, Matrix], targets: Targets, count: int, rng: np.random.Generator
    ) -> None:
        self._points, self._targets, self._count = points, targets, count
        self._ranks = rng.permutation(len(targets.weights))

    def fit(self, kernel: MemberKernel, rows: np.ndarray) -> KernelFit:
        """The regression on these rows."""
        targets = self._targets[rows]
        landmarks = np.sort(rows[np.argsort(self._ranks[rows])[: self._count]])
        inner = kernel_matrix(kernel, self._points, landmarks, landmarks, np.float64)
        shares = self._targets.weights[landmarks] / self._targets.weights[landmarks].sum()
        ridge = kernel.ridge(float(shares @ inner @ shares))
        dtype = precision(targets, ridge)
        nystrom = Nystrom.of(inner, JITTER, dtype)
        features = nystrom.features(kernel_matrix(kernel, self._points, rows, landmarks, dtype))
        features *= targets.roots
        normal = features.T @ features
        normal[np.diag_indices_from(normal)] += ridge
        upper = linalg.cholesky(normal.T, overwrite_a=True, check_finite=False)
        root = linalg.solve_triangular(
            upper, features.T, trans="T", overwrite_b=True, check_finite=False
        ).T
        projected = root.T @ (targets.roots * targets.values).astype(dtype)
        coefficients = nystrom.coefficients(linalg.solve_triangular(upper, projected))
        return KernelFit(landmarks, coefficients.astype(float), scores_from_hat(root, targets))
