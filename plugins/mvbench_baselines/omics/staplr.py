"""Stacked penalised logistic regression."""

import itertools
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy import special

from mvbench import Views
from mvbench.learning import Abilities, MultiViewClassifier, Scale, Training
from mvbench.parameters import integer
from mvbench_baselines.omics.lasso import Lasso, logistic_loss
from mvbench_baselines.omics.outputs import one_vs_rest_probabilities
from mvbench_baselines.omics.ridge_paths import ridge_path
from mvbench_baselines.supervised.axes import PrincipalAxes

_RIDGES = np.logspace(2, -4, 7)  # times the view's total variance
_LASSOS = np.logspace(0, -3, 7)  # times the least penalty that leaves no view


def view_model(
    X: np.ndarray, y: np.ndarray, fold_of: np.ndarray, folds: int
) -> tuple[np.ndarray, np.ndarray]:
    """Steps 1 and 2 on centred rows: w with b last, and each row's out-of-fold probability.

    The ridge for fold j is chosen by the fits that leave out j and one more fold, on that other.
    """
    pairs = list(itertools.combinations_with_replacement(range(folds), 2))
    first, second = np.transpose(pairs)
    left_out = (fold_of[:, None] == first) | (fold_of[:, None] == second)
    column = np.zeros((folds + 1, folds + 1), int) - 1  # Fold -1 is no fold: the fit on all rows.
    column[first, second] = column[second, first] = np.arange(len(pairs))
    column[-1, :-1] = column[:-1, -1] = column.diagonal()[:-1]
    held = (fold_of >= 0) & (fold_of != np.arange(folds + 1)[:, None])
    rows, models, out_of_fold, deviances = np.arange(len(y)), [], [], []
    ridges = _RIDGES * (X.var(axis=0).sum() or 1)
    for W, scores in ridge_path(X, y, np.c_[~left_out, np.ones(len(y))], ridges):
        unseen = scores[rows, column[:, fold_of]]  # by fold j, or none, and row
        deviances.append((held * logistic_loss(unseen, y)).sum(axis=1))
        models.append(W[:, -1])
        out_of_fold.append(unseen[-1])
    best = np.argmin(deviances, axis=0)
    return models[best[-1]], special.expit(np.array(out_of_fold)[best[fold_of], rows])


def meta_model(Z: np.ndarray, y: np.ndarray, fold_of: np.ndarray) -> tuple[np.ndarray, float]:
    """Step 3: the views' weights and the intercept."""

    def problem(rows: np.ndarray) -> Lasso:
        return Lasso(Z, np.zeros(Z.shape[1], int), y, rows / rows.sum(), positive=True)

    whole, deviances = problem(np.ones(len(y))), np.zeros(len(_LASSOS))
    penalties = max(whole.largest, 0) * _LASSOS
    for fold in np.unique(fold_of[fold_of >= 0]):
        rest = problem(~(held := fold_of == fold))
        for at, (w, b) in enumerate(map(rest.solve, penalties)):
            deviances[at] += logistic_loss(Z[held] @ w + b, y[held]).sum()
    return whole.solve(penalties[deviances.argmin()])


@dataclass(kw_only=True, repr=False, eq=False)
class StaPLR(MultiViewClassifier):
    """Stacked penalised logistic regression, which selects whole views.

        1. Each view gets a ridge logistic regression.
        2. Z has those models' out-of-fold probabilities, with the ridge chosen anew in each fold.
        3. A logistic lasso on Z, with weights of at least 0, combines the views.

    Every penalty is chosen by cross-validated deviance. Unlike in the authors' code, each has seven
    candidates and not 100, all levels share one set of folds, and classes are taken one against the
    rest. A view's model learns from the rows that have it, and its mean in Z stands in where it is
    absent.

    Parameters
    ----------
    folds : how many. The rows of a group share one, or without groups duplicate rows do. A class's
        only row is never left out.
    scale : as in `svm`.

    Attributes
    ----------
    view_weights_ : the weights of step 3: one row for two classes, and else a row for each of
        `classes_`. A view of weight 0 has no effect.
    diagnostics_ : `view_weights`, the mean of those rows.

    References
    ----------
    van Loon, Fokkema, Szabo & de Rooij (2020). Stacked penalized logistic regression for selecting
    views in multi-view learning. Information Fusion.

    Examples
    --------
    >>> X = [np.linspace(-1, 1, 20)[:, None], np.ones((20, 1))]
    >>> (StaPLR().fit(X, [0] * 10 + [1] * 10).view_weights_ > 0).tolist()
    [[True, False]]
    """

    abilities = Abilities(sparse=True, missing_views=True, groups=True)

    scale: Scale = "none"
    folds: Annotated[int, integer(at_least=3)] = 10

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return 8.0 * len(X) * (6 * min(len(X), max(X.widths)) + 4 * min(self.folds, len(X)) ** 2)

    def _fit(self, training: Training) -> None:
        views, targets = training.views, 1.0 * (training.signs > 0)
        fold_of = training.folds(self.folds)
        Z = np.zeros((len(targets), len(views), views.n_views))
        self.weights_, self.biases_ = [], []
        for v, there in enumerate(views.present.T):
            axes, folds = PrincipalAxes(views.present_rows(v)), fold_of.max() + 1 or 1
            found = [view_model(axes.coordinates, y[there], fold_of[there], folds) for y in targets]
            W, Z[:, there, v] = map(np.array, zip(*found, strict=True))
            Z[:, ~there, v] = Z[:, there, v].mean(axis=1, keepdims=True)
            self.weights_.append(axes.to_columns(W[:, :-1].T))
            self.biases_.append(W[:, -1] - axes.mean @ self.weights_[-1])
        combined = [meta_model(z, y, fold_of) for z, y in zip(Z, targets, strict=True)]
        self.view_weights_, self.intercept_ = map(np.array, zip(*combined, strict=True))
        self.means_ = Z.mean(axis=1)
        self.diagnostics_ = {"view_weights": self.view_weights_.mean(axis=0)}

    def _scores(self, X: Views) -> np.ndarray:
        parts = zip(X.arrays, self.weights_, self.biases_, strict=True)
        Z = np.stack([special.expit(A @ W + b) for A, W, b in parts], axis=2)
        Z = np.where(X.present[:, None], Z, self.means_)
        return (Z * self.view_weights_).sum(axis=2) + self.intercept_

    def _class_probabilities(self, X: Views) -> np.ndarray:
        return one_vs_rest_probabilities(self._scores(X))
