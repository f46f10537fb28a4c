"""A learner's embedding of some rows, as the store holds it."""

from typing import Any

import numpy as np

from mvbench.data.views import Views

_MOST_DIMENSIONS = 32


def embedding_of(model: Any, n_rows: int) -> np.ndarray | None:
    """A fitted clusterer's `embedding_`, if it has one."""
    return _points(getattr(model, "embedding_", None), n_rows)


def embedded(model: Any, views: Views) -> np.ndarray | None:
    """What a model's `transform` makes of new rows, if that works and gives points."""
    if not hasattr(model, "transform"):
        return None
    try:
        return _points(model.transform(views[:]), len(views))
    except Exception:  # No score depends on it.
        return None


def _points(found: Any, n_rows: int) -> np.ndarray | None:
    if not (isinstance(found, np.ndarray) and found.ndim == 2 and len(found) == n_rows):
        return None
    return found.astype(float) if found.size and np.isfinite(found).all() else None


def compact(embedding: np.ndarray) -> np.ndarray:
    """Its leading principal components, scaled to fit half precision."""
    centred = embedding - embedding.mean(axis=0)
    left, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    components = (left * lengths)[:, :_MOST_DIMENSIONS]
    return np.asarray(components / (np.abs(components).max() or 1.0), np.float16)
