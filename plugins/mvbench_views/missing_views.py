"""The `missing-views` view generator."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from mvbench import ParameterError, Unsuitable, Views
from mvbench.learning import ViewGenerator
from mvbench.parameters import Seed, number, one_of
from mvbench_views.naming import ViewList, position_of
from mvbench_views.seeding import generator_for, rounded_count


@dataclass(kw_only=True, repr=False, eq=False)
class MissingViews(ViewGenerator):
    """Make views absent at random, in training and test rows alike. Every row keeps a view.

    The field has two rates under one name. Per `cell`, one random view of each row is protected,
    and round(rate x rows x views) of the other pairs of row and view are removed, so the rate is
    at most (views - 1) / views. Per `row`, round(rate x rows) rows become incomplete: each loses a
    random non-empty set of views. Absences that the data already has come on top.

    Training and test rows each meet the rate on their own, and all learners get the same masks.
    The draw is seeded as that of `noise` is.

    Parameters
    ----------
    rate : the share of cells, or of rows.
    per : `cell` or `row`.
    views : the views that may be removed, and that the rate counts. Default: all.
    random_state : the seed of the masks.

    Examples
    --------
    >>> X = Views({"genes": np.eye(4), "scan": np.eye(4)})
    >>> MissingViews(rate=0.5, views=["scan"], random_state=0).fit_transform(X)
    Views(4 rows; genes: 4, scan: 4 (2 absent))
    """

    takes_any_views = True

    rate: Annotated[float, number(at_least=0, at_most=1)] = 0.3
    per: Annotated[str, one_of("cell", "row")] = "cell"
    views: ViewList = None
    random_state: Seed = None

    def _fit(self, X: Views, y: Any) -> None:
        if X.n_views == 1 and self.rate:
            raise Unsuitable("missing-views needs two views or more, since every row keeps one.")
        chosen = [position_of(X, view, "views") for view in self.views or X.names]
        self.removable_ = np.isin(np.arange(X.n_views), chosen)
        most = 1 - 1 / X.n_views
        if self.per == "cell" and self.removable_.all() and self.rate > most + 1e-9:
            raise ParameterError(
                "rate",
                f"a rate of {self.rate:g} per cell would leave rows with no view: of {X.n_views} "
                f"views at most {most:.3g} can go. For the share of incomplete rows, set per: row.",
            )
        self.seed_ = int(np.random.default_rng(self.random_state).integers(2**63))

    def _transform(self, X: Views) -> Views:
        rng, present = generator_for(self.seed_, X.blanked()), X.present.copy()
        # The protected view is one that may not be removed anyway, if the row has such a view.
        protected = (present * (1 + rng.random(present.shape) + ~self.removable_)).argmax(axis=1)
        spare = present & self.removable_ & (np.arange(X.n_views) != protected[:, None])
        if self.per == "cell":
            lost = self._some(np.flatnonzero(spare), len(X) * self.removable_.sum(), len(X), rng)
            present.flat[lost] = False
        else:
            rows = self._some(np.flatnonzero(spare.any(axis=1)), len(X), len(X), rng)
            # Each spare view goes with even odds, and the one with the highest draw for certain.
            draws = spare[rows] * (1 + rng.random((len(rows), X.n_views)))
            present[rows] &= draws < np.minimum(1.5, draws.max(axis=1, keepdims=True))
        return X.replace(present=present).blanked()

    def transform_new(self, X: Views) -> Views:
        """A saved model's new rows keep all their views."""
        return X

    def _some(self, among: np.ndarray, total: int, rows: int, rng: np.random.Generator) -> Any:
        count = rounded_count(self.rate * total, rows, rng)
        return rng.permutation(among)[:count]
