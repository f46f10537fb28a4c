"""What all view generators share."""

from typing import Any, Self

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from mvbench import (
    InputError,
    ParameterError,
    Views,
    as_views,
    check_parameters,
)
from mvbench.learning import Layout


class ViewGenerator(TransformerMixin, BaseEstimator):
    """A transformer from Views to Views. A subclass writes `_transform`, and `_fit` if it learns.

    Parameters are the fields of a `@dataclass(kw_only=True, repr=False, eq=False)`, and are
    checked in `fit`. Neither method may change its input.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the training rows. Labels are not used."""
        check_parameters(type(self), self.get_params(deep=False))
        views = as_views(X)
        self._fit(views)
        self.widths_, self.layout_ = views.widths, Layout.of(views)
        return self

    def transform(self, X: Any) -> Views:
        """The generated views of these rows, with the same edges."""
        check_is_fitted(self, "widths_")
        return self._transform(self.layout_.match(as_views(X), "the view generator was fitted on"))

    def _fit(self, X: Views) -> None:
        """Learn what `_transform` needs."""

    def _transform(self, X: Views) -> Views:
        raise NotImplementedError


def position_of(X: Views, view: int | str, parameter: str) -> int:
    """The position of a view that `parameter` asks for, which is blamed if there is none."""
    try:
        return X.position(view)
    except InputError as error:
        raise ParameterError(parameter, str(error)) from None


def concatenated_columns(X: Views) -> tuple[str, ...] | None:
    """The column names of `X.concatenated()`, or None if no view has any.

    Beside views that have names, the columns of one that has none are called "view[position]".
    """
    if not any(X.columns):
        return None
    names: list[str] = []
    for view, width, columns in zip(X.names, X.widths, X.columns, strict=True):
        names += columns or [f"{view}[{position}]" for position in range(width)]
    return tuple(names)
