"""The baseline that ignores the features."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mvbench import Views
from mvbench.learning import Abilities, ClassWeight, MultiViewClassifier, Scale, Training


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
