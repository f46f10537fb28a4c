"""What the semi-supervised learners share: two views or more, and rows without labels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from sklearn.base import clone

from mvbench import MultiViewClassifier, Training, Unsuitable, Views

Points = Iterable[Mapping[str, Any]]


def all_rows(training: Training) -> Views:
    """The labelled rows and then the unlabelled ones, if there are any."""
    if training.unlabeled is None:
        return training.views
    return training.views.followed_by(training.unlabeled)


@dataclass(kw_only=True, repr=False, eq=False)
class SemiSupervisedClassifier(MultiViewClassifier):
    """A learner whose views teach one another on unlabelled rows."""

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        if X.n_views < 2:
            raise Unsuitable(
                f"{type(self).__name__} needs at least two views, and these data have one. "
                "Split it with a view generator such as random-feature."
            )


@dataclass(kw_only=True, repr=False, eq=False)
class GridSharingClassifier(SemiSupervisedClassifier):
    """One that shares work between grid points. A subclass writes `_fit_together`."""

    def fit_grid(self, X: Any, y: Any, grid: Points, unlabeled: Any = None) -> list[Self]:
        """For each point of `grid`, a clone with those parameters, fitted as `fit` would have."""
        shared = self._shared_across()
        models = []
        groups: list[tuple[dict[str, Any], list[Self]]] = []
        for point in grid:
            models.append(model := clone(self).set_params(**clone(dict(point), safe=False)))
            rest = {name: value for name, value in point.items() if name not in shared}
            group = next((group for other, group in groups if _same(rest, other)), None)
            if group is None:
                groups.append((rest, group := []))
            group.append(model)
        for _, group in groups:
            for model in group:
                training = model._prepare(X, y, unlabeled)
            group[0]._fit_together(group, training)
        return models

    def _shared_across(self) -> set[str]:
        """The parameters in which the models given to `_fit_together` may differ."""
        raise NotImplementedError

    def _fit_together(self, models: list[Self], training: Training) -> None:
        """Fit the models, which in all other parameters are like this one."""
        raise NotImplementedError

    def _fit(self, training: Training) -> None:
        self._fit_together([self], training)


def _same(a: Mapping[str, Any], b: Mapping[str, Any]) -> bool:
    # Values may be arrays or estimators, for which == says nothing of use.
    return a.keys() == b.keys() and all(
        a[name] is b[name]
        or (type(a[name]) is type(b[name]) in (str, int, float) and a[name] == b[name])
        for name in a
    )
