"""Naive Bayes on all the views."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mvbench import Views
from mvbench.learning import Abilities, MultiViewClassifier, Scale, Training
from mvbench.parameters import Positive
from mvbench_baselines.multinomial import Multinomial, is_like_words


@dataclass(kw_only=True, repr=False, eq=False)
class NaiveBayes(MultiViewClassifier):
    """Naive Bayes: multinomial in views of words, and Gaussian in the others.

        log p(k | x) = log p(k) + sum_v sum_j log p(x_vj | k) + a constant

    A view is taken for words if no training entry is negative and at least half are zero.

    Parameters
    ----------
    smoothing : for words, the occurrences of each that are added to every class. An occurrence is
        1 for counts, and else the mean weight of a word that occurs. In a Gaussian view, this
        multiple of its columns' mean variance is added to each class's variances.
    scale : as in `svm`.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[1, 0], [2, 0], [0, 1], [0, 3]]]
    >>> NaiveBayes().fit(X, ["no", "no", "yes", "yes"]).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    abilities = Abilities(sparse=True)
    _by_appearance = True

    scale: Scale = "none"
    smoothing: Positive = 0.1

    def _fit(self, training: Training) -> None:
        Y = training.one_hot
        self.bias_, self.linear_, self.quadratic_ = np.log(Y.mean(axis=0)), [], []
        for A in training.views.arrays:
            if is_like_words(A):
                words = Multinomial(A)
                words.alpha *= self.smoothing
                linear = words.fit_soft(A, Y).feature_log_prob_.T
                quadratic = np.zeros_like(linear)
            else:
                shares = np.c_[Y / Y.sum(axis=0), np.full(len(Y), 1 / len(Y))]
                means, squares = A.T @ shares, (A**2).T @ shares
                variances = np.maximum(squares - means**2, 0)
                varies = variances[:, -1:] > 1e-12 * squares[:, -1:]
                floor = self.smoothing * variances[:, -1].mean()
                means, variances = means[:, :-1], np.where(varies, variances[:, :-1] + floor, 1)
                linear, quadratic = varies * means / variances, varies * -0.5 / variances
                self.bias_ -= (means * linear + np.log(variances)).sum(axis=0) / 2
            self.linear_.append(linear)
            self.quadratic_.append(quadratic)

    def _scores(self, X: Views) -> np.ndarray:
        parts = zip(X.arrays, self.linear_, self.quadratic_, strict=True)
        scores = sum(A @ W + A**2 @ Q for A, W, Q in parts) + self.bias_
        return special.log_softmax(scores, axis=1)

    def _class_probabilities(self, X: Views) -> np.ndarray:
        return np.exp(self._scores(X))
