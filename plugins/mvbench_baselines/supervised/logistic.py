"""Logistic regression: a learner of its own, and the default classifier inside others."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from mvbench import Matrix, Views
from mvbench.learning import (
    Abilities,
    ClassWeight,
    MultiViewClassifier,
    Scale,
    Training,
    class_columns,
)
from mvbench.parameters import Count, Positive
from mvbench_baselines.supervised.axes import PrincipalAxes

# Beyond this many rows, finding the row space takes longer than it saves.
_MOST_ROWS_TO_REDUCE = 2000


@dataclass(frozen=True)
class Logits:
    """A fitted logistic regression, with a column of weights for each class."""

    weights: np.ndarray
    bias: np.ndarray
    n_iter: int = 0

    def __call__(self, rows: Matrix) -> np.ndarray:
        return rows @ self.weights + self.bias

    def probabilities(self, rows: Matrix) -> np.ndarray:
        """A column for each class."""
        return special.softmax(self(rows), axis=1)


class LogisticProblem:
    """Rows and their classes, made ready once for any number of values of c."""

    def __init__(self, rows: Matrix, codes: np.ndarray, weights: np.ndarray | None = None) -> None:
        self._codes, self._weights, self._axes = codes, weights, None
        n, width = rows.shape
        if n < width and n <= _MOST_ROWS_TO_REDUCE:
            self._axes = PrincipalAxes(rows)
            self._mean, self._features = self._axes.mean, self._axes.coordinates
        elif sparse.issparse(rows):
            self._mean, self._features = np.zeros(width), rows
        else:
            self._mean = rows.mean(axis=0)
            self._features = rows - self._mean

    def solve(self, c: float, tol: float = 1e-5, max_iter: int = 200) -> Logits:
        """The optimum, by Newton's method, which copes with unscaled columns."""
        from sklearn.linear_model import LogisticRegression

        if self._features.shape[1] == 0:
            counts = np.bincount(self._codes, self._weights)
            return Logits(np.zeros((len(self._mean), len(counts))), np.log(counts))
        model = LogisticRegression(C=c, solver="newton-cg", tol=tol, max_iter=max_iter)
        model.fit(self._features, self._codes, sample_weight=self._weights)
        weights = class_columns(model.coef_.T)
        if self._axes is not None:
            weights = self._axes.to_columns(weights)
        bias = class_columns(model.intercept_[None])[0] - self._mean @ weights
        return Logits(weights, bias, int(model.n_iter_[0]))


@dataclass(kw_only=True, repr=False, eq=False)
class Logistic(MultiViewClassifier):
    """Logistic regression on the concatenated views.

        min  1/2 |W|^2 - c sum_t log softmax(W'x_t + b)[y_t]

    Two classes have one weight vector, and the loss log(1 + exp(-y_t (w'x_t + b))).

    Parameters
    ----------
    c : the weight of the loss.
    scale : how each view is rescaled first: `none`, `columns`, `rows` or `views`.
    tol, max_iter : the largest gradient of the mean loss to accept, and the most Newton steps.
    class_weight : as in `svm`.

    References
    ----------
    Cox (1958). The regression analysis of binary sequences. JRSS B.

    Examples
    --------
    >>> X = Views([[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]])
    >>> Logistic(c=10).fit(X, ["no", "no", "yes", "yes"]).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    abilities = Abilities(sparse=True, weights=True)
    _by_appearance = _concatenates = True

    scale: Scale = "none"
    c: Positive = 1.0
    tol: Positive = 1e-6
    max_iter: Count = 200
    class_weight: ClassWeight = None

    def _grid_order(self, training: Training) -> float:
        return self.c

    def _fit(self, training: Training) -> None:
        [rows] = training.views.arrays
        problem = training.cache.get(
            "problem", None, lambda: LogisticProblem(rows, training.codes, training.weights)
        )
        self.logits_ = problem.solve(self.c, self.tol, self.max_iter)
        self.n_iter_ = self.logits_.n_iter

    def _scores(self, X: Views) -> np.ndarray:
        return self.logits_(X.concatenated())

    def _class_probabilities(self, X: Views) -> np.ndarray:
        return self.logits_.probabilities(X.concatenated())
