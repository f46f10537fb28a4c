"""Random draws that depend on the rows they are for, so training and test rows get their own."""

import hashlib

import numpy as np
from scipy import sparse

from mvbench import Views


def generator_for(seed: int, X: Views) -> np.random.Generator:
    """A stream for this seed and these rows, in this order."""
    digest = hashlib.sha256(repr(X.shape).encode())
    for array in X.arrays:
        if array.ndim == 1:
            digest.update(ascii(array.tolist()).encode())
            continue
        if sparse.issparse(array):
            digest.update(array.indptr.tobytes() + array.indices.tobytes())
        # Single precision hides most round-off in earlier steps, which differs between machines.
        with np.errstate(over="ignore"):
            values = array.data if sparse.issparse(array) else array
            digest.update(values.astype(np.float32).tobytes())
    return np.random.default_rng([seed, int.from_bytes(digest.digest()[:16])])


def rounded_count(count: float, rows: int, rng: np.random.Generator) -> int:
    """Rounded to the nearest or, for a lone row as in leave-one-out, up or down at random."""
    return int(count + rng.random()) if rows == 1 else round(count)
