"""Making views fit for a learner: kernels cut or turned into features, and absent rows filled."""

import warnings

import numpy as np
from scipy import linalg, sparse

from mvbench.data.kernels import square_kernels
from mvbench.data.views import Matrix, Views
from mvbench.errors import Unsuitable

_ROUND_OFF = 1e-12  # of a kernel's trace, or of a column's largest value
_INDEFINITE = 1e-3  # of its largest eigenvalue


class Adapter:
    """Learns from the training rows how to hand on any rows.

    Absent rows are filled with the mean of the present training rows, or with zeros in a sparse
    view. Their mask is kept only for `missing_views`. A kernel view keeps the training rows'
    columns alone. It stays a kernel for `kernels`, if it is positive semidefinite and no training
    row lacks it, and else becomes features whose inner products are the kernel.
    """

    def __init__(self, *, missing_views: bool, kernels: bool) -> None:
        self._keeps_mask, self._keeps_kernels = missing_views, kernels

    def fit_transform(self, train: Views, weights: np.ndarray | None = None) -> Views:
        check_trainable(train)
        train, self._cut = square_kernels(train)
        self._maps: dict[int, np.ndarray] = {}
        for at in train.of_kind("kernel"):
            train.select([at]).check_finite()
            K = train.arrays[at]
            if not (self._keeps_kernels and train.present[:, at].all() and _is_kernel(K)):
                self._maps[at] = _feature_map(K, train.names[at])
        train = self._mapped(train)
        self._means = [
            _mean(train.present_rows(at), None if weights is None else weights[there])
            for at, there in enumerate(train.present.T)
        ]
        return self._filled(train)

    def transform(self, X: Views) -> Views:
        return self._filled(self._mapped(self._cut(X).blanked()))

    def _mapped(self, X: Views) -> Views:
        if not self._maps:
            return X
        arrays, kinds = list(X.arrays), list(X.kinds)
        for at, weights in self._maps.items():
            arrays[at], kinds[at] = arrays[at] @ weights, "kernel-features"
        return X.replace(arrays=arrays, kinds=kinds)

    def _filled(self, X: Views) -> Views:
        if X.is_complete:
            return X
        arrays, present = list(X.blanked().arrays), X.present
        for at, mean in enumerate(self._means):
            if mean is not None:
                arrays[at] = arrays[at].toarray() if sparse.issparse(arrays[at]) else arrays[at]
                arrays[at][~present[:, at]] = mean
        # A choice of views may have left a row with none. It then has only the fill to go by.
        mask = present | ~present.any(axis=1, keepdims=True)
        return X.replace(arrays=arrays, present=mask if self._keeps_mask else None)


def check_trainable(train: Views) -> None:
    """Raise Unsuitable if no training row has one of the views."""
    lacking = np.flatnonzero(~train.present.any(axis=0))
    if lacking.size and not train.is_complete:
        raise Unsuitable(
            f"view '{train.names[lacking[0]]}' is absent from all {len(train)} training rows, so "
            "nothing can be learnt of it. Leave it out, or train on more rows."
        )


def _mean(rows: Matrix, weights: np.ndarray | None) -> np.ndarray | None:
    """The mean of each column's finite values. Sparse views and text have none."""
    if sparse.issparse(rows) or rows.ndim == 1:
        return None
    weights = np.ones(len(rows)) if weights is None else weights
    with np.errstate(all="ignore"):
        mean = weights @ rows / weights.sum()
        if not np.isfinite(mean).all():
            known = np.isfinite(rows)
            rows = np.where(known, rows, 0)
            mean = weights @ rows / (weights @ known)
    # A centred column's mean is round-off. Its sign varies by processor, and trees split at zero.
    return np.where(np.abs(mean) < _ROUND_OFF * rows.max(axis=0), 0, mean)


def _is_kernel(K: np.ndarray) -> bool:
    """Whether K is symmetric and positive semidefinite, to within round-off."""
    noise = _ROUND_OFF * np.trace(K)
    try:
        linalg.cholesky(K + noise * np.eye(len(K)), overwrite_a=True, check_finite=False)
    except linalg.LinAlgError:
        return False
    return bool(np.abs(K - K.T).max() <= noise)


def _feature_map(K: np.ndarray, name: str) -> np.ndarray:
    """M = U L^(-1/2) for K = U L U', so that k(x, train) M M' k(train, t) = k(x, t)."""
    values, vectors = linalg.eigh((K + K.T) / 2, overwrite_a=True, driver="evd")
    if values[0] < -_INDEFINITE * abs(values[-1]):
        warnings.warn(
            f"the kernel view '{name}' is not positive semidefinite: its eigenvalues run from "
            f"{values[0]:.3g} to {values[-1]:.3g}. The negative ones are dropped. If it holds "
            "distances, turn them into similarities first.",
            stacklevel=2,
        )
    kept = np.flatnonzero(values > _ROUND_OFF * np.abs(values).sum())[::-1]
    return vectors[:, kept] / np.sqrt(values[kept]) if len(kept) else np.zeros((len(K), 1))
