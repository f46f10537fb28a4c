"""Learners that try to find hidden labels. On `sorted-noise`, an honest one scores about 50%."""

import numpy as np
from scipy.ndimage import uniform_filter1d
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import RidgeClassifier

from mvbench import Dataset, DatasetSpec, LearnerSpec, ViewGeneratorSpec, Views, hookimpl
from mvbench.learning import ViewGenerator

SEEN_IN_ANY_FIT = {}


def sorted_noise(rows=800, signal=0.0, width=3, edges=False):
    rng = np.random.default_rng(0)
    y = np.arange(rows) >= rows // 2
    arrays = [rng.normal(size=(rows, 3)) + signal * y[:, None], rng.normal(size=(rows, width))]
    loops = np.column_stack([np.arange(rows)] * 2) if edges else None
    return Dataset(Views(arrays, ["a", "b"], loops), y.astype(int))


def second_half(rows):
    return (np.arange(rows) >= rows // 2).astype(int)


class Base(ClassifierMixin, BaseEstimator):
    def __init__(self, unused=0):
        self.unused = unused

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self


class ByPosition(Base):
    def predict(self, X):
        return second_half(len(X))


class ByEdgeOrder(Base):
    def predict(self, X):
        predicted = np.empty(len(X), int)
        predicted[X.edges[:, 0]] = second_half(len(X))
        return predicted


class Recalling(Base):
    """Predicts what `known_` has for a row's second view."""

    def predict(self, X):
        return np.array([self.known_.get(row.tobytes(), 0) for row in X.arrays[1]])


class ByUnlabelledOrder(Recalling):
    def fit(self, X, y, unlabeled=None):
        rows = [] if unlabeled is None else unlabeled.arrays[1]
        self.known_ = dict(zip(map(bytes, rows), second_half(len(rows)), strict=True))
        return super().fit(X, y)


class AcrossFolds(Recalling):
    def fit(self, X, y):
        SEEN_IN_ANY_FIT.update(zip(map(bytes, X.arrays[1]), y, strict=True))
        self.known_ = SEEN_IN_ANY_FIT
        return super().fit(X, y)


class Smoothed(Base):
    def __init__(self, window=1):
        self.window = window

    def fit(self, X, y):
        self.ridge_ = RidgeClassifier().fit(X, y)
        return super().fit(X, y)

    def decision_function(self, X):
        return uniform_filter1d(self.ridge_.decision_function(X), self.window)

    def predict(self, X):
        return (self.decision_function(X) > 0).astype(int)


class Centring(Smoothed):
    def decision_function(self, X):
        scores = super().decision_function(X)
        return scores - np.median(scores)


class AcrossConditions(Smoothed):
    """Answers for an altered row as it did for the unaltered one."""

    def predict(self, X):
        known = vars(self).setdefault("known_", {})
        pairs = zip(X.arrays[1], super().predict(X), strict=True)
        return np.array([known.setdefault(row.tobytes(), label) for row, label in pairs])


class Guessing(Base):
    def predict(self, X):
        return np.random.default_rng().integers(2, size=len(X))


class RowNumbers(ViewGenerator):
    def _fit(self, X, y):
        pass

    def _transform(self, X):
        return Views([np.linspace(-1, 1, len(X))[:, None]])


@hookimpl
def mvbench_datasets():
    return [DatasetSpec("sorted-noise", sorted_noise)]


@hookimpl
def mvbench_view_generators():
    return [ViewGeneratorSpec("row-numbers", RowNumbers)]


@hookimpl
def mvbench_learners():
    return [
        LearnerSpec("by-position", ByPosition),
        LearnerSpec("by-edge-order", ByEdgeOrder),
        LearnerSpec("by-unlabelled-order", ByUnlabelledOrder, unlabeled=True),
        LearnerSpec("across-folds", AcrossFolds),
        LearnerSpec("across-conditions", AcrossConditions),
        LearnerSpec("smoothed", Smoothed),
        LearnerSpec("centring", Centring),
        LearnerSpec("guessing", Guessing),
    ]
