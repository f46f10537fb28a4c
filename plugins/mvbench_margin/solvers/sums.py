"""The Gram matrix of a weighted sum of kernels, in its cheapest form."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from mvbench_margin.solvers.grams import MANY_ROWS, Gram, LinearGram, dense


def weighted_sum(grams: Sequence[Gram], weights: Sequence[float], capacity: float) -> Gram:
    """sum_v weights_v K_v, kept as features if every K_v is, unless K is small and no larger."""
    terms = [(weight, gram) for weight, gram in zip(weights, grams, strict=True) if weight > 0]
    parts = [w**0.5 * gram.features for w, gram in terms if isinstance(gram, LinearGram)]
    if len(parts) == len(terms):
        rows, columns = parts[0].shape[0], sum(part.shape[1] for part in parts)
        if rows >= MANY_ROWS and any(map(sparse.issparse, parts)):
            return LinearGram(sparse.hstack(list(map(sparse.csr_array, parts)), format="csr"))
        if rows >= MANY_ROWS or columns < rows:
            return LinearGram(np.hstack([dense(part) for part in parts]))
    n_rows = parts[0].shape[0] if parts else terms[0][1].rank_bound
    if n_rows >= MANY_ROWS:
        from mvbench_margin.solvers.lru import SumGram  # numba is slow to import

        return SumGram(terms, n_rows, capacity)
    return Gram(np.sum([weight * gram.matrix for weight, gram in terms], axis=0))
