"""SimpleMKKM: multiple kernel k-means without parameters."""

from dataclasses import dataclass

import numpy as np

from mvbench import MultiViewClusterer, Views
from mvbench.learning import Abilities
from mvbench.parameters import Count, Positive
from mvbench_clustering.affinities import centred, kernel, square_bytes
from mvbench_clustering.embeddings import kmeans, top, unit


@dataclass(kw_only=True, repr=False, eq=False)
class SimpleMKKM(MultiViewClusterer):
    """Kernel k-means on the mixture of the views' kernels that is hardest to cluster.

        min_gamma max_H  tr(H' (sum_v gamma_v^2 K_v) H),  for gamma on the simplex, orthonormal H

    The kernels are those of `mean-kernel`, centred and with a unit diagonal. A view with less
    structure gets more weight, so a constant one, which would get all, gets none. The problem is
    convex. With t_v = tr(H' K_v H), a step heads for gamma_v ~ 1 / t_v and is halved until the
    objective falls. The author uses reduced gradients.

    Parameters
    ----------
    tol : it stops when no weight would move by this much.
    rounds : the most steps.

    References
    ----------
    Liu (2023). SimpleMKKM: simple multiple kernel k-means. IEEE TPAMI.

    Examples
    --------
    >>> X = [[[0, 9], [1, 8], [2, 9], [8, 1], [9, 0], [9, 2]], [[1], [2], [1], [7], [8], [9]]]
    >>> clusters = SimpleMKKM(n_clusters=2).fit_predict(X)
    >>> (clusters == clusters[0]).tolist()
    [True, True, True, False, False, False]
    """

    abilities = Abilities(sparse=True)

    tol: Positive = 1e-4
    rounds: Count = 100

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return (X.n_views + 4) * square_bytes(X)

    def _cluster(self, X: Views) -> np.ndarray:
        k, seed = self.n_clusters, self.random_state
        K = [centred(kernel(A, kind)) for A, kind in zip(X.arrays, X.kinds, strict=True)]

        def solve(gamma: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            H = top(sum(weight**2 * K_v for weight, K_v in zip(gamma, K, strict=True)), k, seed)
            return H, np.array([np.vdot(H, K_v @ H) for K_v in K])

        gamma = _inverse_shares(np.array([float(K_v.any()) for K_v in K]))
        H, t = solve(gamma)
        for _ in range(self.rounds):
            step = _inverse_shares(t) - gamma
            while np.abs(step).max() >= self.tol:
                next_H, next_t = solve(gamma + step)
                if (gamma + step) ** 2 @ next_t < gamma**2 @ t:
                    break
                step /= 2
            if np.abs(step).max() < self.tol:
                break
            gamma, H, t = gamma + step, next_H, next_t
        self.embedding_, self.diagnostics_ = unit(H), {"view_weights": gamma}
        return kmeans(self.embedding_, k, seed)


def _inverse_shares(t: np.ndarray) -> np.ndarray:
    """Shares in proportion to 1 / t, and none where t is 0, unless all are."""
    inverse = 1 / np.where(t > 0, t, np.inf) if (t > 0).any() else np.ones(len(t))
    return inverse / inverse.sum()
