"""Classifying in the directions that the views have in common."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mvbench import Views
from mvbench.learning import (
    Abilities,
    Training,
)
from mvbench.parameters import Count, NonNegative
from mvbench_baselines.supervised.axes import PrincipalAxes
from mvbench_baselines.supervised.members import Composite, Member


def _canonical(
    axes: list[PrincipalAxes], ridge: float, counts: np.ndarray
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The positive eigenvalues, largest first, and each view's weights on its principal axes."""
    shrinks = [(each.energies + ridge * each.energies.sum()) ** -0.5 for each in axes]
    whitened = np.hstack([a.coordinates * shrink for a, shrink in zip(axes, shrinks, strict=True)])
    whitened *= np.sqrt(counts)[:, None]
    n, width = whitened.shape
    values, vectors = np.linalg.eigh(whitened @ whitened.T if width > n else whitened.T @ whitened)
    kept = np.flatnonzero(values > 1e-10 * values.max(initial=0))[::-1]
    values, vectors = values[kept], vectors[:, kept]
    if width > n:
        vectors = whitened.T @ vectors / np.sqrt(values)
    weights = np.sqrt(counts.sum()) * np.concatenate(shrinks)[:, None] * vectors
    return values, np.split(weights, np.cumsum([len(shrink) for shrink in shrinks])[:-1])


@dataclass(kw_only=True, repr=False, eq=False)
class CCA(Composite):
    """Regularised multi-view CCA, then a classifier on the views' projections.

        max  sum_uv w_u'C_uv w_v   subject to   sum_v w_v'(C_vv + ridge tr(C_vv) I) w_v = 1

    C_uv is the covariance of views u and v. The components are the leading solutions of this
    generalised eigenproblem (the MAXVAR form), found in each view's row space. The classifier sees
    all the views' projections side by side.

    Parameters
    ----------
    components : how many to keep, or all that there are if that is fewer.
    ridge : the regulariser, as a share of each view's total variance. 0 is classical CCA.
    estimator, c, scale, class_weight, random_state : the classifier, as in `best-view`.

    Attributes
    ----------
    eigenvalues_ : the objective's value at each component.
    weights_ : for each view, the w_v of the components as columns.

    References
    ----------
    Kettenring (1971). Canonical analysis of several sets of variables. Biometrika.

    Examples
    --------
    >>> X = Views([[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]])
    >>> CCA(components=1).fit(X, ["no", "no", "yes", "yes"]).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    abilities = Abilities(min_views=2, sparse=True, weights=True, groups=True)

    components: Count = 32
    ridge: NonNegative = 0.01

    def project(self, X: Any) -> list[np.ndarray]:
        """Each view's projection on the components, centred as in training."""
        return self._projections(self.validated(X))

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        ranks = [min(len(X), width) for width in X.widths]
        return 8.0 * (2 * len(X) * sum(ranks) + 2 * min(len(X), sum(ranks)) ** 2)

    def _fit(self, training: Training) -> None:
        views, key = training.views, self.ridge
        counts = training.weights_or_ones
        axes = training.cache.get(
            "axes", None, lambda: [PrincipalAxes(A, training.weights) for A in views.arrays]
        )
        values, weights = training.cache.get(
            "components", key, lambda: _canonical(axes, self.ridge, counts)
        )
        self.eigenvalues_ = values[: self.components]
        self.means_ = [each.mean for each in axes]
        name, kept = f"{self.components} kept", [w[:, : self.components] for w in weights]
        self.weights_ = training.cache.get(
            f"{name} weights", key, lambda: list(map(PrincipalAxes.to_columns, axes, kept))
        )
        features = training.cache.get(f"{name} features", key, lambda: self._features(views))
        self.member_ = self._member(training, name, key, features)

    def _projections(self, scaled: Views) -> list[np.ndarray]:
        parts = zip(scaled.arrays, self.means_, self.weights_, strict=True)
        return [rows @ weights - mean @ weights for rows, mean, weights in parts]

    def _features(self, scaled: Views) -> np.ndarray:
        if not len(self.eigenvalues_):  # Every view is constant, but a classifier needs a column.
            return np.zeros((len(scaled), 1))
        return np.hstack(self._projections(scaled))

    def _sole_member(self, X: Views) -> tuple[Member, np.ndarray]:
        return self.member_, self._features(X)
