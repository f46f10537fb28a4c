"""The base of the built-in flat learners: it rescales views, and fits a grid in groups."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from sklearn.base import clone
from sklearn.utils.metaestimators import available_if

from mvbench.data.views import Views
from mvbench.learning.base import MultiViewClassifier, Training
from mvbench.learning.scaling import Scale, Scaler

_PREPARED = ("classes_", "widths_", "layout_", "scalers_")


@dataclass(kw_only=True, repr=False, eq=False)
class ScaledClassifier(MultiViewClassifier):
    """A classifier with the parameter `scale`. Its `_fit` and `_scores` get rescaled views.

    A subclass that can share work between grid points writes `_fit_together(models, training)` in
    place of `_fit`, and so gains `fit_grid`.
    """

    scale: Scale = "none"

    # Whether unlabelled rows count in the scale. A few labelled ones leave most words unseen.
    _semi_supervised: ClassVar[bool] = False

    @available_if(lambda self: hasattr(self, "_fit_together"))
    def fit_grid(
        self, X: Any, y: Any, grid: Iterable[Mapping[str, Any]], unlabeled: Any = None
    ) -> list[Self]:
        """For each point of `grid`, a clone with those parameters, fitted as `fit` would have."""
        points, blank, shared = list(grid), clone(self), self._shared_across()
        names = blank.get_params(deep=False).keys()
        models = []
        groups: list[tuple[dict[str, Any], list[Any]]] = []
        for point in points:
            # On small data, `clone` and `set_params` for each point take as long as its fit.
            if point.keys() <= names:
                vars(model := copy.copy(blank)).update(point)
            else:
                model = clone(blank).set_params(**clone(dict(point), safe=False))
            models.append(model)
            own = {name: value for name, value in point.items() if name not in shared}
            group = next((group for other, group in groups if _same(own, other)), None)
            if group is None:
                groups.append((own, group := []))
            group.append(model)
        for _, (first, *others) in groups:
            training = first._prepare(X, y, unlabeled)
            for model in others:
                model.check_views(training.views)
                vars(model).update({name: getattr(first, name) for name in _PREPARED})
            first._fit_together([first, *others], training)
        return models

    def _shared_across(self) -> set[str]:
        """The parameters in which the models given to `_fit_together` may differ."""
        return self.get_params().keys() - {"scale"}

    def _fit(self, training: Training) -> None:
        self._fit_together([self], training)

    def _may_centre(self) -> bool:
        """Whether scaling may make negative values of positive ones."""
        return True

    def _prepare(self, X: Any, y: Any, unlabeled: Any = None) -> Training:
        self.scalers_: list[Scaler] = []
        return self._rescaled(super()._prepare(X, y, unlabeled), self.scale)

    def _rescaled(self, training: Training, scale: str) -> Training:
        """Set `scalers_` from the training data, and give that data rescaled."""
        rows, unlabeled = training.views, training.unlabeled
        if scale != "none":
            if self._semi_supervised and unlabeled is not None:
                rows = rows.followed_by(unlabeled)
            self.scalers_ = [Scaler.of(scale, A, centre=self._may_centre()) for A in rows.arrays]
        views = self._scaled(training.views)
        return replace(training, views=views, unlabeled=unlabeled and self._scaled(unlabeled))

    def _checked(self, X: Any) -> Views:
        return self._scaled(super()._checked(X))

    def _scaled(self, X: Views) -> Views:
        if not self.scalers_:
            return X
        arrays = [scaler(rows) for scaler, rows in zip(self.scalers_, X.arrays, strict=True)]
        return Views(arrays, X.names, X.edges, X.columns)


def _same(a: Mapping[str, Any], b: Mapping[str, Any]) -> bool:
    # Values may be arrays or estimators, for which == says nothing of use.
    return a.keys() == b.keys() and all(
        a[name] is b[name]
        or (type(a[name]) is type(b[name]) in (str, int, float) and a[name] == b[name])
        for name in a
    )
