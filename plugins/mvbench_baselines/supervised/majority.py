"""The baseline that ignores the features."""

from typing import Any

import numpy as np

from mvbench import Views
from mvbench_baselines.supervised.base import Baseline, Lesson


class Majority(Baseline):
    """The commonest training class, whatever the features: the floor for every other learner.

    Of all constant answers it has the least training error. A tie goes to the class seen first.

    Parameters
    ----------
    scale : as for the other learners. It changes nothing here.

    Examples
    --------
    >>> X = Views([[[0.0], [1.0], [2.0]]])
    >>> Majority().fit(X, ["no", "yes", "yes"]).predict(X).tolist()
    ['yes', 'yes', 'yes']
    """

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the training rows, for every row."""
        return self._scores_with_ties(X)

    def _learn(self, lesson: Lesson) -> None:
        codes = lesson.training.codes
        self.shares_ = np.bincount(codes) / len(codes)

    def _class_scores(self, X: Views) -> np.ndarray:
        return np.tile(self.shares_, (len(X), 1))
