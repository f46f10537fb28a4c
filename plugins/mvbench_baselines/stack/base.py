"""What the stacks of all tasks share: scaling, members, and weights for each pattern of views."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from mvbench import Matrix, Views
from mvbench.learning import Abilities, MultiViewEstimator, Training, scaler_for, squared_norms
from mvbench.parameters import Count, Positive, Seed, one_of
from mvbench_baselines.stack.distances import filled_share
from mvbench_baselines.stack.left_out import Targets
from mvbench_baselines.stack.linear import LinearFit
from mvbench_baselines.stack.members import Members

_SCALES = one_of("auto", "none", "columns", "rows", "views", "standard", "range")
# A view with at most this share of non-zero entries is taken for words. Standardising would inflate
# its rare ones.
_WORDS_FILLED = 0.1


@dataclass(kw_only=True, repr=False, eq=False)
class Stack(MultiViewEstimator):
    """A weighted sum of `Members`. A subclass writes `_weights`, and calls `_fit_stack`."""

    abilities = Abilities(sparse=True, missing_views=True, weights=True, groups=True)

    # Not the base's `Scale`, which treats all views alike.
    scale: Annotated[str, _SCALES] = "auto"
    memory: Positive = 1.5
    landmarks: Count = 4000
    random_state: Seed = None

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        rows, landmarks = len(X), self._landmarks(X)
        # A sparse matrix's size counts its stored entries.
        dense = sum(A.shape[1] for A in X.arrays if 2 * A.size > rows * A.shape[1])
        if landmarks is None:
            kernels, rank = _exact_bytes(X), min(rows, dense)
        else:
            kernels, rank = (8.0 * rows + 16.0 * landmarks) * landmarks, min(landmarks, dense)
        linear = 8.0 * (rows * dense + 2 * rows * rank + 3 * rank**2)
        return max(kernels, linear) + 24.0 * rows * dense

    def _landmarks(self, X: Views) -> int | None:
        return None if _exact_bytes(X) <= 1e9 * self.memory else min(self.landmarks, len(X))

    def _weights(self, members: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """From the chosen training rows, a weight for each member: zero unless it is chosen."""
        raise NotImplementedError

    def _fit_stack(
        self,
        training: Training,
        centred: Targets,
        fit_words: Callable[[Matrix, np.ndarray], LinearFit] | None = None,
    ) -> None:
        self.scalers_ = [self._scaler(training, view) for view in range(training.views.n_views)]
        views = self._scaled(training.views)
        landmarks = self._landmarks(views)
        if landmarks is not None:
            warnings.warn(
                f"kernel-stack uses {landmarks:,} landmarks, which can cost accuracy: an exact fit "
                f"to {len(views):,} rows needs {_exact_bytes(views) / 1e9:.2g} GB, and memory is "
                f"{self.memory:g}. Raise memory or landmarks if you can.",
                stacklevel=3,
            )
        rng = np.random.default_rng(self.random_state)
        self.members_ = Members(views, centred, landmarks=landmarks, rng=rng, fit_words=fit_words)
        self.row_weights_, self.present_ = centred.weights, views.present.copy()
        self.weights_by_pattern_: dict[bytes, np.ndarray] = {}
        self._pattern_weights(np.ones(views.n_views, bool))
        self.diagnostics_ = {"view_shares": self._view_shares(), "landmarks": landmarks or 0}

    def _scaler(self, training: Training, view: int) -> Callable[[Matrix], Matrix]:
        views, scale = training.views, self.scale
        if scale == "auto":
            weights = training.weights_or_ones[views.present[:, view]]
            is_words = filled_share(views.present_rows(view), weights) <= _WORDS_FILLED
            scale = "rows" if is_words else "columns"
        return scaler_for(scale, views, view, training.weights, centre=True)

    def _scaled(self, X: Views) -> Views:
        return X.replace(arrays=[f(A) for f, A in zip(self.scalers_, X.arrays, strict=True)])

    def _pattern_weights(self, pattern: np.ndarray) -> np.ndarray:
        """The weights for rows that have these views, fitted when they are first needed."""
        key = pattern.tobytes()
        if key not in self.weights_by_pattern_:
            usable = self.members_.reads[:, ~pattern].sum(axis=1) == 0
            rows = self.present_[:, pattern].sum(axis=1) > 0
            self.weights_by_pattern_[key] = self._weights(usable, rows)
        return self.weights_by_pattern_[key]

    def _weights_by_row(self, X: Views) -> np.ndarray:
        patterns, pattern_of = np.unique(X.present, axis=0, return_inverse=True)
        weights = np.zeros((len(X), len(self._pattern_weights(np.ones(X.n_views, bool)))))
        for at, pattern in enumerate(patterns):
            weights[pattern_of == at] = self._pattern_weights(pattern)
        return weights

    def _view_shares(self) -> np.ndarray:
        reads, left_out = self.members_.reads, self.members_.left_out
        all_rows = np.ones(len(self.row_weights_), bool)
        weights = self._weights(reads.sum(axis=1) == 1, all_rows)[: len(reads)]
        variances = np.zeros(reads.shape[1])
        for view, own in enumerate(reads.T):
            term = np.tensordot(weights[own], left_out[own], axes=1)
            term -= np.average(term, axis=0, weights=self.row_weights_)
            variances[view] = self.row_weights_ @ squared_norms(term)
        return variances / variances.sum() if variances.any() else variances


def _exact_bytes(X: Views) -> float:
    """Each view's distances, and one kernel, in single precision."""
    return 4.0 * (X.n_views + 1) * len(X) ** 2
