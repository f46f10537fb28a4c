"""Multiple kernel learning in two solves."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from mvbench import Matrix
from mvbench.learning import (
    Gram,
    Kernel,
    Training,
)
from mvbench.parameters import number
from mvbench_baselines.supervised.hulls import nearest_points
from mvbench_baselines.supervised.machines import (
    KernelMachine,
    unit_factors,
    unit_grams,
    weighted_sum,
)

# The kernels' diagonals are about 1, so a smaller squared distance between classes is round-off.
_NO_DISTANCE = 1e-14
_OVERLAP = 1e-12


@dataclass(kw_only=True, repr=False, eq=False)
class EasyMKL(KernelMachine):
    """EasyMKL: weighs each view's kernel by how far it holds the classes apart.

        Q(K):  min  (1 - ridge) (y p)'K (y p) + ridge |p|^2,   p >= 0,   sums to 1 in each class

    Each K_v is divided by the mean of its diagonal. The solution of Q(sum_v K_v) gives weights
    eta_v in proportion to (y p)'K_v (y p), and that of Q(sum_v eta_v K_v) gives a weighted centre
    for each class. The score is +1 at one centre and -1 at the other. More than two classes are
    taken one against the rest, each with its own weights.

    Parameters
    ----------
    ridge : the paper's lambda. 0 gives the hard-margin SVM, which needs separable classes, and 1
        the nearest class mean.
    scale : how each view is rescaled first, as by `columns`, `rows` or `views`.
    kernel, gamma, degree, coef0 : as in scikit-learn's SVC, or a list with one value per view.
    landmarks, cache_size : as in `svm`.
    class_weight : as in `svm`. A row's weight divides its term of |p|^2. Both classes already
        count alike in Q, so this moves the boundary little.

    Attributes
    ----------
    view_weights_ : eta, with one row for two classes, and else a row for each of `classes_`.
    diagnostics_ : `view_weights`, the mean of those rows.

    References
    ----------
    Aiolli & Donini (2015). EasyMKL: a scalable multiple kernel learning algorithm. Neurocomputing.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[1.0], [1.0], [1.0], [1.0]]]
    >>> model = EasyMKL().fit(X, ["no", "no", "yes", "yes"])
    >>> model.predict(X).tolist(), model.view_weights_.round(2).tolist()
    (['no', 'no', 'yes', 'yes'], [[1.0, 0.0]])
    """

    ridge: Annotated[float, number(at_least=0, at_most=1)] = 0.1

    def _solve(
        self, training: Training, kernels: list[Kernel], arrays: list[Matrix]
    ) -> tuple[np.ndarray, np.ndarray]:
        factors, grams = unit_factors(kernels, training), unit_grams(self, kernels, training)
        self.defect_, signs, weights = "", training.signs, training.weights_or_ones
        total = weighted_sum(self, grams, np.ones(len(grams)))
        points = np.array([nearest_points(total, y, self.ridge, weights=weights) for y in signs])
        del total  # Each class's own sum needs its memory.
        between = (signs * points).T
        distances = np.maximum([gram.between(between, between) for gram in grams], 0).T
        solutions = [
            self._solve_one(grams, y, weights, p, each)
            for y, p, each in zip(signs, points, distances, strict=True)
        ]
        eta, g, bias = map(np.array, zip(*solutions, strict=True))
        self.view_weights_ = eta[np.argsort(self.order_)] if len(eta) > 1 else eta
        self.diagnostics_ = {"view_weights": eta.mean(axis=0)}
        return np.einsum("v,pv,pt->vtp", factors, eta, g), bias

    def _solve_one(
        self, grams: list[Gram], y: np.ndarray, weights: np.ndarray, p: np.ndarray, eta: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """From the first solve's `p`, and the squared distance that it has in each view."""
        eta = eta / eta.sum() if eta.sum() > _NO_DISTANCE else np.full(len(eta), 1 / len(eta))
        gram = weighted_sum(self, grams, eta)
        p = nearest_points(gram, y, self.ridge, start=p, weights=weights)
        scores = gram.times(y * p, rough=self.ridge > _OVERLAP**0.5)
        distance = scores @ (y * p)
        if distance <= _OVERLAP and self.ridge < _OVERLAP**0.5:
            self.defect_ = (
                f"EasyMKL with ridge {self.ridge:g} needs classes that the kernel separates, and "
                "these overlap, so its scores mean nothing. Raise ridge."
            )
        if distance <= _NO_DISTANCE:  # The centres coincide, so only the classes' sizes are left.
            return eta, np.zeros(len(y)), float(np.average(y, weights=weights))
        return eta, 2 * y * p / distance, float(-(p @ scores) / distance)
