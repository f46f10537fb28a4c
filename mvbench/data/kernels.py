"""Kernel views: cutting them to the columns of some rows, and checking that they are kernels."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mvbench.data.views import Views
from mvbench.errors import InputError

_ASYMMETRY = 1e-4  # of the largest entry. Files are often rounded to a few digits


@dataclass(frozen=True)
class KernelColumns:
    """Cuts kernel views to the columns of some rows, in their order, so no other row's is seen.

    The column of a row that lacks the view becomes zero.
    """

    columns: np.ndarray | None
    present: np.ndarray

    @classmethod
    def of(cls, rows: Views) -> Self:
        """The columns of these rows."""
        if rows.own_columns is None:
            for at in rows.of_kind("kernel"):
                if rows.widths[at] != len(rows):
                    raise InputError(
                        f"view '{rows.names[at]}' is a kernel of {len(rows)} rows and "
                        f"{rows.widths[at]} columns. It must be square, with a column for each row."
                    )
        return cls(rows.own_columns, rows.present)

    def __call__(self, views: Views) -> Views:
        if self.columns is None:
            return views
        arrays, names = list(views.arrays), list(views.columns)
        for at in views.of_kind("kernel"):
            arrays[at], names[at] = arrays[at].take(self.columns, axis=1), None
            arrays[at][:, ~self.present[:, at]] = 0
        return views.replace(arrays=arrays, columns=names, own_columns=None)


def square_kernels(rows: Views) -> tuple[Views, KernelColumns]:
    """These rows with square kernel views, and what cuts other rows to the same columns."""
    cut = KernelColumns.of(rows)
    if cut.columns is None:
        return rows, cut
    square = cut(rows).blanked()
    for at in square.of_kind("kernel"):
        K = square.arrays[at]
        if (excess := np.abs(K - K.T)).max() > _ASYMMETRY * np.abs(K).max():
            i, j = np.unravel_index(excess.argmax(), K.shape)
            raise InputError(
                f"view '{square.names[at]}' is a kernel, but is not symmetric: between rows {i} "
                f"and {j} (counting from 0) it has {K[i, j]:g} one way and {K[j, i]:g} the other. "
                "Its columns must be in the order of its rows."
            )
    return square, cut
