"""EE-IMVC: late fusion of incomplete views."""

from dataclasses import dataclass

import numpy as np

from mvbench import MultiViewClusterer, Unsuitable, Views
from mvbench.learning import Abilities
from mvbench.parameters import Count, NonNegative, Positive
from mvbench_clustering.affinities import centred, kernel, square_bytes
from mvbench_clustering.embeddings import kmeans, polar, top, unit


@dataclass(kw_only=True, repr=False, eq=False)
class EEIMVC(MultiViewClusterer):
    """Embeds each view's present rows, and learns a consensus H together with the absent rows.

        max  tr(H' (sum_v beta_v H_v W_v + prior_weight H_0)),  for |beta| = 1

    H is orthonormal, and so are each W_v and the absent rows of each H_v. The present rows of H_v
    are the leading eigenvectors of their kernel, which is as in `simple-mkkm`. H_0 comes likewise
    from the sum of those kernels. H starts from H_0, where the authors start from W_v = I.

    Parameters
    ----------
    prior_weight : the paper's lambda, which holds H near H_0.
    tol : it stops when the objective gains less than this share.
    rounds : the most updates of H.

    References
    ----------
    Liu et al. (2021). Efficient and effective regularized incomplete multi-view clustering. IEEE
    TPAMI.

    Examples
    --------
    >>> X = [[[0, 9], [1, 8], [2, 9], [8, 1], [9, 0], [9, 2]], [[1], [2], [1], [7], [8], [9]]]
    >>> clusters = EEIMVC(n_clusters=2).fit_predict(X)
    >>> (clusters == clusters[0]).tolist()
    [True, True, True, False, False, False]
    """

    abilities = Abilities(sparse=True, missing_views=True)

    prior_weight: NonNegative = 1.0
    tol: Positive = 1e-4
    rounds: Count = 100

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        counts = X.present.sum(axis=0)
        if counts.min() <= self.n_clusters:
            raise Unsuitable(
                f"EE-IMVC needs more rows in each view than its {self.n_clusters} clusters, and "
                f"'{X.names[counts.argmin()]}' has {counts.min()}. Leave that view out."
            )

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return 6 * square_bytes(X)

    def _cluster(self, X: Views) -> np.ndarray:
        k, seed, objective = self.n_clusters, self.random_state, []
        parts, total = np.zeros((X.n_views, len(X), k)), np.zeros((len(X), len(X)))
        for v, present in enumerate(X.present.T):
            K = centred(kernel(X.present_rows(v), X.kinds[v]))
            parts[v, present] = top(K, k, seed)
            total[np.ix_(present, present)] += K
        H = H_0 = top(total, k, seed)
        for _ in range(self.rounds):
            rotated = []
            for H_v, absent in zip(parts, ~X.present.T, strict=True):
                W_v = polar(H_v.T @ H)
                H_v[absent] = polar(H[absent] @ W_v.T)
                rotated.append(H_v @ W_v)
            beta = unit(np.array([[np.vdot(H, each) for each in rotated]]))[0]
            M = np.tensordot(beta, rotated, axes=1) + self.prior_weight * H_0
            H = polar(M)
            objective.append(np.vdot(H, M))
            if len(objective) > 1 and objective[-1] - objective[-2] < self.tol * objective[-1]:
                break
        self.embedding_, self.diagnostics_ = unit(H), {"view_weights": beta, "objective": objective}
        return kmeans(self.embedding_, k, seed)
