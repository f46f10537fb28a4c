"""A few numbers that tell whether two runs made the same rows, to within round-off."""

import numpy as np
from scipy import sparse

from mvbench.data.views import Matrix, Views
from mvbench.records import RowSums


def row_sums(views: Views) -> RowSums:
    """Absent rows, and values that are not finite, count as zero. A text counts by its length."""
    return [_sums(array) for array in views.blanked().arrays]


def _sums(array: Matrix) -> tuple[float, float]:
    if array.ndim == 1:
        array = np.array([[len(text)] for text in array], dtype=float)
    array = array.copy()
    values = array.data if sparse.issparse(array) else array
    values[~(np.abs(values) < 1e100)] = 0  # Their squares must be finite too.
    rows, columns = (np.cos(np.arange(size) ** 1.5) for size in array.shape)
    return float(rows @ (array @ columns)), float(np.linalg.norm(values))
