"""From what a user hands a model to views like those that it was fitted on."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mvbench.data.layout import Layout
from mvbench.data.views import Views, as_views
from mvbench.errors import InputError
from mvbench.io import CATEGORICAL
from mvbench.wording import listed


@dataclass(frozen=True)
class NewRows:
    """What a data set's `reader` gives. `index` has the column that names the rows: id or row."""

    views: Views
    index: Mapping[str, np.ndarray] = field(default_factory=dict)
    gaps: Mapping[str, str] = field(default_factory=dict)

    @property
    def ids(self) -> np.ndarray | None:
        """That column, or else the DataFrames' index."""
        return next(iter(self.index.values()), self.views.index)


def new_rows(X: Any, layout: Layout, reader: Callable[..., Any] | None) -> NewRows:
    """Tables with categories or text go through the `reader`, which has the training codes."""
    if isinstance(X, NewRows):
        return X
    if isinstance(X, str | Path):
        raise InputError(f"expected rows, not a file's name. Pass model.read({str(X)!r}).")
    names = [name for each in layout.columns for name in each or ()]
    coded = [name.removesuffix(CATEGORICAL) for name in names if name.endswith(CATEGORICAL)]
    if isinstance(X, list | tuple) and len(X) == len(layout.names) and all(map(_is_frame, X)):
        X = dict(zip(layout.names, X, strict=True))
    if reader and (coded or "text" in layout.kinds):
        if _is_frame(X):
            return NewRows(*reader(X))
        if isinstance(X, Mapping) and all(map(_is_frame, X.values())):
            return NewRows(*reader(None, views=X))
    if coded:
        warnings.warn(
            f"The categories of {_shown(coded)} must have the training file's codes. Pass a "
            "DataFrame of the categories themselves, or model.read(FILE).",
            stacklevel=4,
        )
    if isinstance(X, Mapping) and X and set(X) <= set(layout.names):
        kinds = {name: "text" for name in X if layout.kinds[layout.names.index(name)] == "text"}
        return NewRows(_with_absent_views(Views(X, kinds=kinds), layout))
    if _is_frame(X) and all(layout.columns):
        return NewRows(_divided(X, names, layout))
    return NewRows(as_views(X))


def _is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and hasattr(X, "loc")


def _divided(frame: Any, names: Sequence[str], layout: Layout) -> Views:
    frame = frame.rename(columns=str)
    if lacking := [name for name in names if name not in frame.columns]:
        raise InputError(f"the table lacks the model's columns {_shown(lacking)}.")
    if len(set(names)) < len(names):
        raise InputError("the views share column names. Pass a dict with a table for each.")
    views = [frame[list(each or ())] for each in layout.columns]
    return Views(views, layout.names, kinds=layout.kinds)


def _with_absent_views(views: Views, layout: Layout) -> Views:
    """These views and then, absent from every row, those of the layout that they lack."""
    given, rows = views.names, len(views)
    for name, kind, width in zip(layout.names, layout.kinds, layout.widths, strict=True):
        if name not in given:
            blank = [""] * rows if kind == "text" else np.zeros((rows, width))
            views = views.beside(Views({name: blank}, kinds=kind))
    if views.names == given:
        return views
    return views.replace(present=np.tile(np.isin(views.names, given), (rows, 1)))


def _shown(names: Sequence[str]) -> str:
    return listed([f"'{name}'" for name in names], limit=5)
