"""Any scikit-learn clusterer, as a learner on the concatenated views."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from mvbench import MultiViewClusterer, ParameterError, Views
from mvbench.learning import ESTIMATOR, Abilities, Scale, WrapperMixin, make_estimator
from mvbench.parameters import Count, Seed


class SklearnClusterer(WrapperMixin, MultiViewClusterer):
    """Any scikit-learn clusterer or mixture, by import path, on the concatenated views.

    The objective is the estimator's own. Sparse views are made dense only if it needs that. The
    rows that it calls noise, as DBSCAN does, count as one more cluster.

    Parameters
    ----------
    estimator : an import path, `{use: PATH, params: {...}}`, or an estimator.
    n_clusters : handed on as `n_clusters`, or as a mixture's `n_components`, unless the estimator's
        `params` give that or a `distance_threshold`. An estimator with neither ignores it.
    scale : how each view is rescaled first.
    random_state : the source of the estimator's unset seeds.
    **params : the estimator's parameters, nested ones as `a__b`. Any of them can be tuned.

    References
    ----------
    Pedregosa et al. (2011). Scikit-learn: machine learning in Python. JMLR.

    Examples
    --------
    >>> X = [[[0, 9], [1, 8], [2, 9], [8, 1], [9, 0], [9, 2]], [[1], [2], [1], [7], [8], [9]]]
    >>> model = SklearnClusterer("sklearn.cluster.Birch", n_clusters=2, threshold=0.1)
    >>> clusters = model.fit_predict(X)
    >>> (clusters == clusters[0]).tolist()
    [True, True, True, False, False, False]
    """

    abilities = Abilities(sparse=True)
    _own = ("estimator", "n_clusters", "scale", "random_state")

    def __init__(
        self,
        estimator: Annotated[Any, ESTIMATOR] = "sklearn.cluster.AgglomerativeClustering",
        *,
        n_clusters: Count = 8,
        scale: Scale = "spherical",
        random_state: Seed = None,
        **params: Any,
    ) -> None:
        super().__init__(n_clusters=n_clusters, scale=scale, random_state=random_state)
        self.estimator = estimator
        self._params = params

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        self._build()

    def _build(self) -> Any:
        estimator = make_estimator(self.estimator, self._params, random_state=self.random_state)
        if not hasattr(estimator, "fit_predict"):
            problem = f"{type(estimator).__name__} is not a clusterer: it has no fit_predict."
            raise ParameterError("estimator", f"{problem} Name one, such as sklearn.cluster.Birch.")
        nested = self.estimator.get("params") if isinstance(self.estimator, Mapping) else None
        given = {name.rpartition("__")[2] for name in [*self._params, *(nested or ())]}
        last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
        name = "n_clusters" if hasattr(last, "n_clusters") else "n_components"
        if hasattr(last, name) and name not in given:
            by_distance = getattr(last, "distance_threshold", None) is not None
            setattr(last, name, None if by_distance else self.n_clusters)
        return estimator

    def _cluster(self, X: Views) -> np.ndarray:
        self.estimator_ = estimator = self._build()
        rows = X.concatenated()
        takes_sparse = (
            isinstance(estimator, BaseEstimator) and get_tags(estimator).input_tags.sparse
        )
        # Some estimators keep their input, and some write to it.
        rows = rows.toarray() if sparse.issparse(rows) and not takes_sparse else rows.copy()
        return estimator.fit_predict(rows)
