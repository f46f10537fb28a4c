"""A support vector machine on random-forest similarities."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from mvbench import Views
from mvbench.learning import (
    Abilities,
    ClassWeight,
    Gram,
    MultiViewClassifier,
    Scale,
    Training,
    derive_seed,
)
from mvbench.parameters import Count, CountOrNone, Flag, Positive, Seed
from mvbench_baselines.hinge import solve_hinge
from mvbench_baselines.trees.storage import for_trees

_BAND = 256


@dataclass(kw_only=True, repr=False, eq=False)
class RFSVM(MultiViewClassifier):
    """RFSVM: a support vector machine on how often random forests put two rows in one leaf.

        P(x, z) = sum_v m_v(x) m_v(z) P_v(x, z) / sqrt(sum_v m_v(x) sum_v m_v(z))

    P_v is the share of the trees of view v's forest in which x and z reach the same leaf, and m_v
    is 1 if a row has that view. With every view present, P is the mean of the P_v. The forests are
    scikit-learn's, fully grown, each on the rows that have its view.

    Unlike in the authors' code, tuning grows the forests again within each fold, classes are taken
    one against the rest, and views may be absent.

    Parameters
    ----------
    trees : the trees in each view's forest.
    c, scale, tol, max_iter, bias, class_weight : as in `svm`. Weights count in the forests too.
    random_state : the seed of the forests.

    Attributes
    ----------
    diagnostics_ : the number of `support_vectors`.

    References
    ----------
    Cao, Bernard, Sabourin & Heutte (2019). Random forest dissimilarity based multi-view learning
    for radiomics application. Pattern Recognition.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> RFSVM(trees=50, random_state=0).fit(X, ["no", "no", "yes", "yes"]).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    abilities = Abilities(sparse=True, missing_views=True, weights=True)
    _by_appearance = True

    scale: Scale = "standard"
    trees: Count = 500
    c: Positive = 1.0
    tol: Positive = 1e-4
    max_iter: CountOrNone = None
    bias: Flag = True
    class_weight: ClassWeight = None
    random_state: Seed = None

    def similarity(self, X: Any) -> np.ndarray:
        """P between these rows and the training rows."""
        return (self._features(self.validated(X)) @ self.features_).toarray()

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return 8.0 * len(X) ** 2 + self.trees * len(X) * (200.0 + 50 * X.n_views)

    def _grid_order(self, training: Training) -> tuple[Any, ...]:
        return self.trees, repr(self.random_state), self.bias, self.c

    def _forest(self, training: Training, v: int) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        from mvbench_baselines.trees.leaves import Splits  # numba is slow to import

        seed = None if self.random_state is None else derive_seed(int(self.random_state), v)
        there, forest = training.views.present[:, v], RandomForestClassifier(self.trees)
        weights = None if training.weights is None else training.weights[there]
        rows = for_trees(training.views.present_rows(v))
        forest.set_params(random_state=seed).fit(rows, training.codes[there], weights)
        return Splits.of(forest)

    def _features(self, X: Views) -> sparse.csr_array:
        """An indicator for each leaf, scaled so that inner products give P."""
        sizes = X.present / np.sqrt(self.trees * X.present.sum(axis=1, keepdims=True))
        parts, starts = [], self.trees * np.arange(len(X) + 1)
        for forest, rows, size in zip(self.forests_, X.arrays, sizes.T, strict=True):
            entries = np.repeat(size, self.trees), forest.leaves(rows).T.ravel(), starts
            parts.append(sparse.csr_array(entries, shape=(len(X), len(forest.left))))
        return sparse.hstack(parts, format="csr")

    def _fit(self, training: Training) -> None:
        views = training.views

        def grow() -> tuple[list[Any], sparse.csr_array, Gram]:
            self.forests_ = [self._forest(training, v) for v in range(views.n_views)]
            rows = self._features(views)
            columns, P = rows.T.tocsr(), np.empty((len(views), len(views)))
            for top in range(0, len(views), _BAND):
                P[top : top + _BAND] = (rows[top : top + _BAND] @ columns).toarray()
            return self.forests_, columns, Gram(P)

        key = self.trees, self.random_state
        self.forests_, self.features_, P = training.cache.get("forests", key, grow)
        self.coefficients_, self.bias_ = solve_hinge(self, training, P)
        self.diagnostics_ = {"support_vectors": self.coefficients_.any(axis=1).sum()}

    def _scores(self, X: Views) -> np.ndarray:
        bands = (self._features(X[top : top + _BAND]) for top in range(0, len(X) or 1, _BAND))
        return (
            np.vstack([band @ self.features_ @ self.coefficients_ for band in bands]) + self.bias_
        )
