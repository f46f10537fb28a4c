"""Nyström's method: features whose inner products are about a kernel, from some landmark rows."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from scipy import linalg

from mvbench.data.views import Matrix, Views
from mvbench.learning.base_parameters import FOR_THE_BASE
from mvbench.learning.kernels import Kernel
from mvbench.parameters import integer, one_of

Landmarks = Annotated[int | None, integer(at_least=1) | one_of(None), FOR_THE_BASE]

_JITTER = 1e-8  # of the mean of the kernel's diagonal
_ROWS_AT_A_TIME = 2048


@dataclass(frozen=True, eq=False)
class Nystrom:
    """The map from k(x, landmarks) to k(x, landmarks) U^-1, where U'U is the landmarks' kernel."""

    upper: np.ndarray

    @classmethod
    def of(cls, inner: np.ndarray, jitter: float, dtype: type = float) -> Self:
        """`jitter` joins the diagonal of `inner`, which is singular where landmarks repeat."""
        inner[np.diag_indices_from(inner)] += jitter
        return cls(linalg.cholesky(inner.T, overwrite_a=True, check_finite=False).astype(dtype))

    def features(self, values: np.ndarray) -> np.ndarray:
        """From rows of kernel values, in the same memory."""
        return linalg.solve_triangular(
            self.upper, values.T, trans="T", overwrite_b=True, check_finite=False
        ).T

    def coefficients(self, weights: np.ndarray) -> np.ndarray:
        """Those of the landmarks' kernel values, from weights on the features."""
        return linalg.solve_triangular(self.upper, weights)


@dataclass(frozen=True, eq=False)
class LandmarkFeatures:
    """One view's features, from landmarks that are drawn among its rows in a fixed random order."""

    kernel: Kernel
    landmarks: Matrix
    nystrom: Nystrom

    @classmethod
    def of(cls, kernel: Kernel, rows: Matrix, count: int) -> Self:
        kernel.check_range(rows)
        landmarks = rows[np.sort(np.random.default_rng(0).permutation(rows.shape[0])[:count])]
        inner = kernel(landmarks)
        return cls(kernel, landmarks, Nystrom.of(inner, _JITTER * inner.diagonal().mean() or 1.0))

    def __call__(self, rows: Matrix) -> np.ndarray:
        features = np.empty((rows.shape[0], self.landmarks.shape[0]))
        for top in range(0, len(features), _ROWS_AT_A_TIME):
            band = slice(top, top + _ROWS_AT_A_TIME)
            features[band] = self.nystrom.features(self.kernel(rows[band], self.landmarks))
        return features


def landmark_maps(kernels: list[Kernel], X: Views, count: int) -> dict[int, LandmarkFeatures]:
    """By position, those of the views that need one. Linear and given kernels stay as they are."""
    return {
        at: LandmarkFeatures.of(kernel, X.present_rows(at), count)
        for at, kernel in enumerate(kernels)
        if kernel.name in ("rbf", "poly")
    }


def through_maps(maps: dict[int, LandmarkFeatures], X: Views) -> Views:
    """The views with those maps' features, of which a kernel learner takes inner products."""
    arrays = [maps[at](A) if at in maps else A for at, A in enumerate(X.arrays)]
    kinds = ["kernel-features" if at in maps else kind for at, kind in enumerate(X.kinds)]
    return X.replace(arrays=arrays, kinds=kinds, columns=[None] * X.n_views)
