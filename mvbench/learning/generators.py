"""The one base of view generators."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from mvbench.data.layout import Layout
from mvbench.data.views import Views, as_views
from mvbench.parameters import check_parameters


class ViewGenerator(TransformerMixin, BaseEstimator):
    """A transformer from Views to Views. A subclass writes `_transform`, and `_fit` if it learns.

    Parameters are the fields of a `@dataclass(kw_only=True, repr=False, eq=False)`, and are
    checked in `fit`. Neither method may change its input.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the training rows."""
        self._learn(as_views(X), y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Views:
        """Learn from the training rows, and give their generated views."""
        made = self._learn(views := as_views(X), y)
        return self._transform(views) if made is None else made

    def transform(self, X: Any) -> Views:
        """The generated views of these rows, with the same edges."""
        check_is_fitted(self, "widths_")
        return self._transform(self.layout_.match(as_views(X), "the view generator was fitted on"))

    def _learn(self, views: Views, y: np.ndarray | None) -> Views | None:
        check_parameters(type(self), self.get_params(deep=False))
        made = self._fit(views, y)
        self.layout_, self.widths_ = Layout.of(views), views.widths
        return made

    def _fit(self, X: Views, y: np.ndarray | None) -> Views | None:
        """Learn what `_transform` needs. It may give the training rows' views, if it has them."""
        return None

    def _transform(self, X: Views) -> Views:
        raise NotImplementedError
