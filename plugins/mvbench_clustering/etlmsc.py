"""ETLMSC: a low-rank tensor of the views' random walks."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, linalg

from mvbench import MultiViewClusterer, Views
from mvbench.learning import Abilities
from mvbench.parameters import Positive
from mvbench_clustering.affinities import inverse_root, kernels, square_bytes
from mvbench_clustering.embeddings import kmeans, top, unit

_ROUNDS, _TOL = 200, 1e-6


@dataclass(kw_only=True, repr=False, eq=False)
class ETLMSC(MultiViewClusterer):
    """Splits the views' random walks P into a low-rank tensor Z and errors E, and clusters Z.

        min  |Z|_t + error_weight sum_j |E[:, :, j]|,  with  P = Z + E

    P[v] is the view's kernel, as in `mean-kernel`, with rows that sum to 1. |Z|_t is the mean
    nuclear norm of the slices that a Fourier transform along the rows gives. So the result depends
    on the order of the rows, and a run marks it. On rows that are sorted by class it scores far
    higher than on the shuffled ones that a run hands it.

    Parameters
    ----------
    error_weight : the paper's lambda. No value suits all data: a small one makes all rows of Z
        equal, and a large one gives Z = P. Fewer rows need a larger one. The default was picked
        after seeing scores on four data sets of 169 to 544 rows.

    References
    ----------
    Wu, Lin & Zha (2019). Essential tensor learning for multi-view spectral clustering. IEEE TIP.

    Examples
    --------
    >>> X = [[[0, 9], [1, 8], [2, 9], [8, 1], [9, 0], [9, 2]], [[1], [2], [1], [7], [8], [9]]]
    >>> clusters = ETLMSC(n_clusters=2, error_weight=1).fit_predict(X)
    >>> (clusters == clusters[0]).tolist()
    [True, True, True, False, False, False]
    """

    abilities = Abilities(sparse=True)

    error_weight: Positive = 0.1

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return (10 * X.n_views + 2) * square_bytes(X)

    def _cluster(self, X: Views) -> np.ndarray:
        k, seed = self.n_clusters, self.random_state
        P = np.array([K * inverse_root(K.sum(axis=1, keepdims=True)) ** 2 for K in kernels(X)])
        S = low_rank_part(P, self.error_weight).sum(axis=0)
        problem = "ETLMSC left all rows of Z equal, so its clusters are chance. Raise error_weight."
        self.defect_ = problem if np.ptp(S, axis=0).max() < 1e-12 else ""
        values, vectors = linalg.eig(S.T)
        stationary = vectors[:, values.real.argmax()].real
        root = np.sqrt(np.maximum(stationary * np.sign(stationary.sum()), 1e-12))
        walk = root[:, None] * S / root
        self.embedding_ = unit(top(walk + walk.T, k, seed, direct=True))
        return kmeans(self.embedding_, k, seed)


def low_rank_part(P: np.ndarray, error_weight: float) -> np.ndarray:
    """Z, by the alternating direction method with multipliers Y and a growing penalty mu."""
    Z, E, Y, mu = np.zeros_like(P), np.zeros_like(P), np.zeros_like(P), 0.01
    for _ in range(_ROUNDS):
        next_Z = _shrunk(P - E + Y / mu, 1 / mu)
        T = P - next_Z + Y / mu
        lengths = np.linalg.norm(T, axis=(0, 1))
        next_E = T * (1 - error_weight / np.maximum(mu * lengths, error_weight))
        change = max(np.abs(next_Z - Z).max(), np.abs(next_E - E).max())
        Z, E = next_Z, next_E
        residual = P - Z - E
        if max(change, np.abs(residual).max()) < _TOL:
            break
        Y, mu = Y + mu * residual, min(2 * mu, 1e11)
    return Z


def _shrunk(T: np.ndarray, amount: float) -> np.ndarray:
    """T with the singular values of each frequency's slice reduced by `amount`, but not below 0."""
    left, values, right = np.linalg.svd(fft.rfft(T, axis=1).swapaxes(0, 1), full_matrices=False)
    slices = (left * np.maximum(values - amount, 0)[:, None]) @ right
    return fft.irfft(slices.swapaxes(0, 1), T.shape[1], axis=1)
