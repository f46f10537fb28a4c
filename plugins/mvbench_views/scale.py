"""The `scale` view generator."""

from dataclasses import dataclass
from typing import Any

from mvbench import Views
from mvbench.learning import Scale, ViewGenerator, scaler_for


@dataclass(kw_only=True, repr=False, eq=False)
class ScaleViews(ViewGenerator):
    """Rescale each view as a learner's `scale` would, and so in the same way for all learners.

    Parameters
    ----------
    scale : `columns` standardises the columns, and then gives each view a total variance of 1. The
        others are `views`, `rows`, `standard` and `range`.

    Examples
    --------
    >>> ScaleViews().fit_transform([[[0, 0, 0, 1], [2, 4, 6, 9]]]).arrays[0][1].tolist()
    [0.5, 0.5, 0.5, 0.5]
    """

    scale: Scale = "columns"

    def _fit(self, X: Views, y: Any) -> None:
        X.check_numeric()
        self.scalers_ = [scaler_for(self.scale, X, v, None, True) for v in range(X.n_views)]

    def _transform(self, X: Views) -> Views:
        return X.replace(arrays=[f(A) for f, A in zip(self.scalers_, X.arrays, strict=True)])
