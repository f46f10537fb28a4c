"""The `random-feature` view generator."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from mvbench import Unsuitable, Views
from mvbench.io import NAME_OR_POSITION
from mvbench.learning import ViewGenerator
from mvbench.parameters import Count, Seed, one_of
from mvbench_views.naming import concatenated_columns, position_of


@dataclass(kw_only=True, repr=False, eq=False)
class RandomFeature(ViewGenerator):
    """All columns, split at random into views of nearly equal width.

    Every column goes to exactly one view, and keeps its name. The views are named `random0`,
    `random1`, ..., and are sparse if any input view is.

    Parameters
    ----------
    views : how many views to make.
    source : split only this view, by name or position, and keep all the input views before the
        new ones. Learners on the parts can then be tested against one on the whole.
    random_state : the seed of the split.

    Examples
    --------
    >>> RandomFeature(views=3, random_state=0).fit_transform(np.eye(7))
    Views(7 rows; random0: 3, random1: 2, random2: 2)
    """

    views: Count = 2
    source: Annotated[int | str | None, NAME_OR_POSITION | one_of(None)] = None
    random_state: Seed = None

    def _fit(self, X: Views, y: Any) -> None:
        width = self._divided(X).shape[1]
        if self.views > width:
            raise Unsuitable(
                f"random-feature cannot make {self.views} views of {width} columns. "
                f"Set views to at most {width}."
            )
        order = np.random.default_rng(self.random_state).permutation(width)
        self.columns_ = [np.sort(part) for part in np.array_split(order, self.views)]

    def _transform(self, X: Views) -> Views:
        whole = self._divided(X)
        features, headings = whole.concatenated(), concatenated_columns(whole)
        arrays = [features[:, part] for part in self.columns_]
        names = [f"random{at}" for at in range(len(arrays))]
        columns = [[headings[at] for at in part] if headings else None for part in self.columns_]
        parts = Views(arrays, names, X.edges, columns)
        return parts if self.source is None else X.beside(parts)

    def _divided(self, X: Views) -> Views:
        return X if self.source is None else X.select([position_of(X, self.source, "source")])
