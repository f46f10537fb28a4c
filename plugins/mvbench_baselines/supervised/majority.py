"""The baselines that ignore the features."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mvbench import Views
from mvbench.learning import (
    Abilities,
    ClassWeight,
    MultiViewClassifier,
    MultiViewRegressor,
    Scale,
    Training,
)


@dataclass(kw_only=True, repr=False, eq=False)
class Majority(MultiViewClassifier):
    """The commonest training class, whatever the features: the floor for every other learner.

    Of all constant answers it has the least training error. A tie goes to the class seen first.

    Parameters
    ----------
    scale : as for the other learners. It changes nothing here.
    class_weight : as in `svm`. The class with the most weight wins.

    Examples
    --------
    >>> X = Views([[[0.0], [1.0], [2.0]]])
    >>> Majority().fit(X, ["no", "yes", "yes"]).predict(X).tolist()
    ['yes', 'yes', 'yes']
    """

    abilities = Abilities(sparse=True, missing_views=True, kernels=True, weights=True)
    _by_appearance = True

    scale: Scale = "none"
    class_weight: ClassWeight = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags

    def _fit(self, training: Training) -> None:
        totals = np.bincount(training.codes, training.weights)
        self.shares_ = totals / totals.sum()
        self.shares_[self.shares_.argmax()] += 1e-15  # The predicted class is the most probable.

    def _scores(self, X: Views) -> np.ndarray:
        return np.tile(self.shares_, (len(X), 1))

    _class_probabilities = _scores


@dataclass(kw_only=True, repr=False, eq=False)
class Mean(MultiViewRegressor):
    """The mean training target, whatever the features: the floor for every other learner.

    Parameters
    ----------
    scale : as for the other learners. It changes nothing here.

    Examples
    --------
    >>> X = Views([[[0.0], [1.0], [2.0]]])
    >>> Mean().fit(X, [1, 2, 6]).predict(X).tolist()
    [3.0, 3.0, 3.0]
    """

    abilities = Majority.abilities

    scale: Scale = "none"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True
        return tags

    def _fit(self, training: Training) -> None:
        """The base has already found the mean."""

    def _predict(self, X: Views) -> np.ndarray:
        return np.zeros(len(X))
