"""What a learner declares of itself, and what it is handed in a fit."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from mvbench.data.duplicates import duplicate_groups
from mvbench.data.rows import Rows
from mvbench.data.views import Views
from mvbench.learning.folds import early_stopping_fold, stacking_folds

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True, eq=False)
class Abilities:
    """What a learner can take. Its `LearnerSpec` and its scikit-learn tags both come from this.

    Attributes
    ----------
    min_views, max_views : how many views a run may give it.
    multiclass : whether it takes more than two classes.
    sparse : True if it takes sparse views and False if it declines them. Left unsaid, a run hands
        it dense copies.
    missing : whether it takes NaN among the features, or a function that says so of a learner.
    unlabeled : whether it is semi-supervised, with `fit(X, y, unlabeled=Views)`.
    edges : whether it reads `Views.edges`.
    missing_views : whether it reads `Views.present`. If not, absent rows are filled with the
        training mean, and the report says so.
    kernels : whether it takes a kernel view as a matrix of rows x training rows. If not, it gets
        features whose inner products are that kernel. So does any learner where the training block
        is indefinite or has absent rows: `Views.kinds` tells which.
    weights : whether `fit` takes `sample_weight`.
    validation : whether it wants `fit(X, y, validation=(Views, labels))`, for early stopping, or
        a function that says so of a learner. A run then sets a fifth of the training rows aside.
    groups : whether it makes inner folds, and so wants `fit(X, y, groups=...)`. A run passes each
        training row's group, if the data set has groups.
    """

    min_views: int = 1
    max_views: int | None = None
    multiclass: bool = True
    sparse: bool | None = None
    missing: bool | Callable[[Any], bool] = False
    unlabeled: bool = False
    edges: bool = False
    missing_views: bool = False
    kernels: bool = False
    weights: bool = False
    validation: bool | Callable[[Any], bool] = False
    groups: bool = False

    def takes_nan(self, model: Any) -> bool:
        """Whether this model of the learner takes missing values."""
        return self.missing(model) if callable(self.missing) else self.missing


class FitCache:
    """Work that the fits of one grid share. It keeps one result under each name."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[Any, Any]] = {}

    def get(self, name: str, key: Any, make: Callable[[], T]) -> T:
        """`make()`, or its last result under `name` if `key` is the same."""
        if name not in self._kept or self._kept[name][0] != key:
            self._kept.pop(name, None)  # Free the old one before the new one is made.
            self._kept[name] = key, make()
        return self._kept[name][1]


@dataclass(frozen=True)
class Training:
    """Checked and scaled training data. `codes` gives each row's class as a number from 0.

    A regressor has its standardised `targets`, and all its rows in one class.
    `weights` has each row's weight, above zero, or is None if there are no weights.
    `validation` has the views of rows for early stopping with their codes or targets, if given.
    `groups` has each row's group, or is None if there are no groups.
    """

    views: Views
    codes: np.ndarray
    n_classes: int
    unlabeled: Views | None = None
    cache: FitCache = field(default_factory=FitCache, repr=False, compare=False)
    weights: np.ndarray | None = None
    validation: tuple[Views, np.ndarray] | None = None
    groups: np.ndarray | None = None
    targets: np.ndarray | None = None

    def folds(self, count: int) -> np.ndarray:
        """Each row's stratified inner fold, or -1 if its class cannot spare it.

        The rows of a group share a fold. Without groups, duplicate rows do.
        """
        groups = self.groups
        if groups is None:
            groups = duplicate_groups(self.views)
            groups = groups * len(groups) + np.unique(self.outcomes, return_inverse=True)[1]
        return stacking_folds(self._stratified(groups), count)

    def with_validation(self, seed: int) -> "Training":
        """This data, with a fifth of its rows set aside for early stopping unless it has some."""
        if self.validation:
            return self
        fitting, held = early_stopping_fold(self._stratified(self.groups), seed)
        return replace(
            self,
            views=self.views[fitting],
            codes=self.codes[fitting],
            weights=None if self.weights is None else self.weights[fitting],
            groups=None if self.groups is None else self.groups[fitting],
            targets=None if self.targets is None else self.targets[fitting],
            validation=(self.views[held], self.outcomes[held]),
        )

    @property
    def outcomes(self) -> np.ndarray:
        """What is to be predicted: a regressor's `targets`, or else the `codes`."""
        return self.codes if self.targets is None else self.targets

    def _stratified(self, groups: np.ndarray | None) -> Rows:
        rows = Rows(self.outcomes, groups)
        return rows if self.targets is None else rows.by_quantiles()

    @property
    def signs(self) -> np.ndarray:
        """One-vs-rest targets of +1 and -1, shape (problems, rows). Two classes are one problem."""
        positives = np.arange(self.n_classes) if self.n_classes > 2 else np.array([1])
        return np.where(self.codes == positives[:, None], 1.0, -1.0)

    @property
    def one_hot(self) -> np.ndarray:
        """Targets of 1 and 0, shape (rows, classes)."""
        return np.eye(self.n_classes)[self.codes]

    @property
    def weights_or_ones(self) -> np.ndarray:
        """Each row's weight, which is 1 if there are no weights."""
        return np.ones(len(self.codes)) if self.weights is None else self.weights

    @property
    def all_views(self) -> Views:
        """The labelled rows and then the unlabelled ones, if there are any."""
        return self.views if self.unlabeled is None else self.views.followed_by(self.unlabeled)

    @property
    def all_weights(self) -> np.ndarray | None:
        """The weights of `all_views`, in which an unlabelled row has 1."""
        if self.weights is None:
            return None
        return np.append(self.weights, np.ones(len(self.unlabeled or ())))


def class_columns(scores: np.ndarray) -> np.ndarray:
    """One column per class, from one per problem. Two classes differ by their one score."""
    scores = scores[:, None] if scores.ndim == 1 else scores
    return scores * [-0.5, 0.5] if scores.shape[1] == 1 else scores
