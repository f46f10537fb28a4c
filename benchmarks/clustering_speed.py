"""The clusterers' time and memory beside their peers', and whether each meets its target.

    python benchmarks/clustering_speed.py [mfeat] [pendigits]

One thread, CPU seconds, one fit each. Ours is the whole of `fit`, and the peers get scaled views.
On mfeat the peer is co-regularisation with a dense eigendecomposition for each update, which takes
about a minute. Each fit on pendigits has a process of its own, whose peak memory includes the data.
"""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
from scipy import linalg
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.metrics import adjusted_rand_score, euclidean_distances
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

import mvbench

K = 10  # Both data sets are of digits.
MOST_GIGABYTES = 1.5


def ours(name: str) -> Any:
    return mvbench.make_learner(name, task="clustering", n_clusters=K, random_state=0)


def shuffled(dataset: str) -> tuple[mvbench.Views, mvbench.Views]:
    """The views in a random order: as they are, and scaled as clusterers scale them."""
    views = mvbench.load_dataset(dataset).views
    views = views[np.random.default_rng(0).permutation(len(views))]
    return views, ours("random").fit(views).validated(views)


def plain_coreg(X: mvbench.Views) -> np.ndarray:
    """Co-regularised spectral clustering with dense matrices, and LAPACK for the top K alone."""

    def top(A: np.ndarray) -> np.ndarray:
        return linalg.eigh(A, subset_by_index=(len(A) - K, len(A) - 1))[1]

    N = []
    for A in X.arrays:
        distances = euclidean_distances(A)
        kernel = np.exp(-(distances**2) / (2 * np.median(distances) ** 2))
        N.append(kernel / np.sqrt(np.outer(kernel.sum(axis=1), kernel.sum(axis=1))))
    U = [top(N_v) for N_v in N]
    for _ in range(9):
        for v in [*range(1, len(N)), 0]:
            others = np.hstack(U[:v] + U[v + 1 :])
            U[v] = top(N[v] + 0.01 * others @ others.T)
    return KMeans(K, n_init=10, random_state=0).fit_predict(normalize(np.hstack(U)))


def timed(cluster: Any, X: Any) -> tuple[float, np.ndarray]:
    with threadpool_limits(1):
        start = time.process_time()
        clusters = cluster(X)
        return time.process_time() - start, clusters


def on_pendigits(name: str) -> tuple[float, float]:
    """The seconds of one fit, and this process's peak memory in gigabytes."""
    X, scaled = shuffled("pendigits")
    if name == "scikit-learn":
        neighbors = ours("spectral").neighbors + 1  # It counts the row itself.
        peer = SpectralClustering(
            K, affinity="nearest_neighbors", n_neighbors=neighbors, random_state=0
        )
        seconds, _ = timed(peer.fit_predict, scaled.concatenated())
    else:
        seconds, _ = timed(ours(name).fit_predict, X)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def report(case: str, found: float, at_most: float, right: bool = True) -> bool:
    """Print one figure. A fit that gave other clusters than its peer misses, however fast."""
    met = right and found <= at_most
    print(f"| {case} | {found:.2f} | {at_most:g} | {'met' if met else 'MISSED'} |", flush=True)
    return met


def main() -> int:
    """Print the table, and return 1 if a target is missed."""
    wanted, met = sys.argv[1:] or ["mfeat", "pendigits"], []
    if not set(wanted) <= {"mfeat", "pendigits"}:
        sys.exit(__doc__)
    print("| case | measured | at most | target |\n" + "| --- " * 4 + "|")
    # This goes first, since a child starts with its parent's peak memory as its own.
    if "pendigits" in wanted:
        seconds, spawn = {}, multiprocessing.get_context("spawn")
        for name in ("spectral", "mean-graph", "lmvsc", "scikit-learn"):
            with ProcessPoolExecutor(1, spawn) as pool:
                seconds[name], peak = pool.submit(on_pendigits, name).result()
            if name != "scikit-learn":
                case = f"{name} on pendigits, in {seconds[name]:.1f} s: peak GB"
                met.append(report(case, peak, MOST_GIGABYTES))
        taken, theirs = seconds["spectral"], seconds["scikit-learn"]
        case = f"spectral on pendigits: {taken:.1f} s over SpectralClustering's {theirs:.1f} s"
        met.append(report(case, taken / theirs, 1.5))
    if "mfeat" in wanted:
        X, scaled = shuffled("mfeat")
        taken, clusters = timed(ours("coreg-spectral").fit_predict, X)
        theirs, expected = timed(plain_coreg, scaled)
        agreement = adjusted_rand_score(expected, clusters)
        case = (
            f"coreg-spectral on mfeat: {taken:.1f} s over the plain recipe's {theirs:.1f} s, "
            f"with an ARI of {agreement:.3f} between them"
        )
        met.append(report(case, taken / theirs, 0.5, agreement > 0.99))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
