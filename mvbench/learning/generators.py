"""The one base of view generators."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from mvbench.data.indexes import in_order
from mvbench.data.layout import Layout
from mvbench.data.views import Views, as_views
from mvbench.learning.adapting import Adapter
from mvbench.parameters import check_parameters


class ViewGenerator(TransformerMixin, BaseEstimator):
    """A transformer from Views to Views. A subclass writes `_transform`, and `_fit` if it learns.

    Parameters are the fields of a `@dataclass(kw_only=True, repr=False, eq=False)`, and are
    checked in `fit`. Neither method may change its input.

    Unless `takes_any_views` is set, it is handed absent rows filled and kernels as features, and a
    view that keeps its name stays absent where it was.

    One that corrupts rows for an experiment also writes `transform_new(X)`, which leaves them
    intact. A saved model calls that in place of `transform`.
    """

    takes_any_views = False
    __adapter: Adapter | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the training rows."""
        self._learn(as_views(X), y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Views:
        """Learn from the training rows, and give their generated views."""
        views, made = self._learn(as_views(X), y)
        return as_views(self._transform(views) if made is None else made).absent_as_in(views)

    def transform(self, X: Any) -> Views:
        """The generated views of these rows, with the same edges."""
        check_is_fitted(self, "layout_")
        views = self.layout_.match(as_views(X), "the view generator was fitted on")
        views = self.__adapter.transform(views) if self.__adapter else views
        return as_views(self._transform(views)).absent_as_in(views)

    def _learn(self, views: Views, y: np.ndarray | None) -> tuple[Views, Views | None]:
        check_parameters(type(self), self.get_params(deep=False))
        adapter, layout = adapter_for(self), Layout.of(views)
        views = adapter.fit_transform(views) if adapter else views
        made = self._fit(views, in_order(views.index, y, "the labels"))
        self.layout_, self.__adapter = layout, adapter
        return views, made

    def _fit(self, X: Views, y: np.ndarray | None) -> Views | None:
        """Learn what `_transform` needs. It may give the training rows' views, if it has them."""
        return None

    def _transform(self, X: Views) -> Views:
        raise NotImplementedError


def adapter_for(generator: Any) -> Adapter | None:
    """What makes views fit for this generator, unless it takes them as they are."""
    if getattr(generator, "takes_any_views", False):
        return None
    return Adapter(missing_views=True, kernels=False)
