"""Base classes that hold validation, label encoding and one-vs-rest, so learners need not."""

import warnings
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from mvbench.data.labels import as_labels
from mvbench.data.layout import Layout
from mvbench.data.views import Views, as_views
from mvbench.errors import Unsuitable
from mvbench.parameters import check_parameters, integer, one_of, signature_of

Rule = Annotated[str | int, one_of("mean") | integer()]


@dataclass(frozen=True)
class Training:
    """Checked training data. `codes` gives each row's class as a position in `classes_`."""

    views: Views
    codes: np.ndarray
    n_classes: int
    unlabeled: Views | None = None

    @property
    def signs(self) -> np.ndarray:
        """One-vs-rest targets of +1 and -1, shape (problems, rows). Two classes are one problem."""
        positives = np.arange(self.n_classes) if self.n_classes > 2 else np.array([1])
        return np.where(self.codes == positives[:, None], 1.0, -1.0)


class MultiViewClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier of Views. A subclass writes `_fit` and `_scores`.

    Parameters are declared with their ranges (see `mvbench.parameters`), most briefly as the
    fields of a `@dataclass(kw_only=True, repr=False, eq=False)`, and are checked in `fit`.

    A learner that can share work between grid points may also offer

        def fit_grid(self, X, y, grid, unlabeled=None) -> list[Self]

    which returns, for each dict of parameters in `grid`, a clone with those parameters fitted as
    `fit` would have, up to the learner's tolerance and whatever the order of `grid`. The tuner
    uses it when it is there.

    A fit that ends in a model of no use says why in `defect_`. `fit` warns of that, and so does a
    run if tuning chooses the model.
    """

    def fit(self, X: Any, y: Any, unlabeled: Any = None) -> Self:
        """Fit to Views, or a list of matrices. Only semi-supervised learners use `unlabeled`."""
        self._fit(self._prepare(X, y, unlabeled))
        if defect := getattr(self, "defect_", ""):
            warnings.warn(defect, stacklevel=2)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Scores of shape (rows, classes); for two classes (rows,), positive for the second."""
        scores = self._scores(self._checked(X))
        if scores.ndim == 1 or len(self.classes_) > 2:
            return scores
        return scores[:, 0] if scores.shape[1] == 1 else scores[:, 1] - scores[:, 0]

    def predict(self, X: Any) -> np.ndarray:
        """The class with the highest score, spelt as in training."""
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]

    def check_views(self, X: Views) -> None:
        """Raise if the parameters are out of range or do not suit views like these.

        A run calls this before it fits anything. Subclasses add their own checks to it.
        """
        names = signature_of(type(self)).parameters
        check_parameters(type(self), {name: getattr(self, name) for name in names})

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        """About how many bytes a fit on `X` takes beyond the data. A run skips what cannot fit."""
        return 0.0

    def _fit(self, training: Training) -> None:
        """Learn from checked data, without changing it."""
        raise NotImplementedError

    def _scores(self, X: Views) -> np.ndarray:
        """A column of scores for each class, or for each problem in `Training.signs`."""
        raise NotImplementedError

    def _prepare(self, X: Any, y: Any, unlabeled: Any = None) -> Training:
        """Check the parameters and the data, and set `classes_`, `widths_` and `layout_`."""
        views = as_views(X)
        self.check_views(views)
        views.check_finite()
        self.classes_, codes = np.unique(as_labels(y, len(views)), return_inverse=True)
        self.widths_, self.layout_ = views.widths, Layout.of(views)
        if unlabeled is not None:
            unlabeled = self._checked(unlabeled)
        return Training(views, codes, len(self.classes_), unlabeled or None)

    def _checked(self, X: Any) -> Views:
        """`X` as finite Views, laid out as in training."""
        views = self._matched(X)
        views.check_finite()
        return views

    def _matched(self, X: Any) -> Views:
        if not hasattr(self, "widths_"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet. Call fit first.")
        # A plugin's own `fit_grid` may hand on the widths alone.
        layout = getattr(self, "layout_", None) or Layout.unnamed(self.widths_)
        return layout.match(as_views(X), "the model was fitted on")


@dataclass(kw_only=True, repr=False, eq=False)
class ViewwiseClassifier(MultiViewClassifier):
    """A classifier with a score f_v for each view. A subclass writes `_fit` and `_view_scores`.

    `rule` predicts from the mean of the scores, or from the view at that position alone. It may
    be changed after fitting.
    """

    rule: Rule = "mean"

    def view_decision_function(self, X: Any) -> np.ndarray:
        """Each view's scores: shape (rows, views) for two classes, else (rows, views, classes)."""
        scores = self._view_scores(self._checked(X))
        return scores[:, :, 0] if len(self.classes_) == 2 else scores

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        if not isinstance(self.rule, str) and self.rule >= X.n_views:
            raise Unsuitable(
                f"rule {self.rule} names a view that is not there: positions count from 0, "
                f"and the last is {X.n_views - 1}."
            )

    def _view_scores(self, X: Views) -> np.ndarray:
        """Scores of shape (rows, views, problems), for the problems of `Training.signs`."""
        raise NotImplementedError

    def _scores(self, X: Views) -> np.ndarray:
        self.check_views(X)
        scores = self._view_scores(X)
        return scores.mean(axis=1) if isinstance(self.rule, str) else scores[:, self.rule]
