"""Probabilities from a learner's scores, learnt on rows that it was not fitted on."""

from functools import partial

import numpy as np
from scipy import special

from mvbench.data.rows import Rows
from mvbench.errors import Unsuitable
from mvbench.learning.folds import Fold, cross_validation
from mvbench.tasks.base import Calibration


def calibration_folds(method: str, rows: Rows, count: int, seed: int) -> list[Fold]:
    """A sigmoid and a threshold need held-out rows of every class."""
    folds = cross_validation(rows, count, seed, all_classes=True)
    if not folds:
        raise Unsuitable(f"'{method}' needs rows to hold out, and {len(rows)} can spare none.")
    held = np.any([held for _, held in folds], axis=0)
    unseen = np.setdiff1d(rows.labels, rows.labels[held])
    if method == "threshold" and unseen.size:
        raise Unsuitable(
            f"'threshold' needs held-out rows of both classes, and class '{unseen[0]}' has too few "
            "training rows, or groups, to spare one."
        )
    if method == "sigmoid" and unseen.size:
        raise Unsuitable(
            f"'calibrate: sigmoid' needs held-out rows of every class, and class '{unseen[0]}' "
            "has too few training rows, or groups, to spare one. Use 'calibrate: temperature'."
        )
    return folds


def fit_calibration(method: str, margins: np.ndarray, targets: np.ndarray) -> Calibration:
    """From margins to probabilities. `targets` is True in the column of each row's class."""
    if method == "temperature":
        return partial(_softmax, _inverse_temperature(margins, targets))
    columns = slice(1, None) if margins.shape[1] == 2 else slice(None)
    fitted = map(_platt, margins.T[columns], targets.T[columns])
    return partial(_sigmoids, *np.array(list(fitted)).T)


def _platt(margins: np.ndarray, positive: np.ndarray) -> tuple[float, float]:
    """The slope and intercept of Platt (1999), whose soft targets keep both finite."""
    from scipy.optimize import minimize

    n_positive, n_negative = positive.sum(), (~positive).sum()
    targets = np.where(positive, (n_positive + 1) / (n_positive + 2), 1 / (n_negative + 2))
    centre, spread = margins.mean(), margins.std() if np.ptp(margins) else 1.0
    design = np.column_stack([(margins - centre) / spread, np.ones(len(margins))])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = design @ weights
        gradient = (special.expit(logits) - targets) @ design
        return (np.logaddexp(0, logits) - targets * logits).sum(), gradient

    slope, intercept = minimize(loss, np.zeros(2), jac=True, method="L-BFGS-B", tol=1e-12).x
    return slope / spread, intercept - slope * centre / spread


def _sigmoids(slopes: np.ndarray, intercepts: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """Each class against the rest, normalised to sum to 1."""
    if len(slopes) == 1:
        return special.expit((margins[:, 1:] * slopes + intercepts) * [-1, 1])
    return special.softmax(special.log_expit(margins * slopes + intercepts), axis=1)


def _inverse_temperature(margins: np.ndarray, targets: np.ndarray) -> float:
    """The factor on the logits that gives the least log loss (Guo et al., 2017)."""
    from scipy.optimize import minimize_scalar

    def loss(exponent: float) -> float:
        return -special.log_softmax(np.exp(exponent) * margins, axis=1)[targets].sum()

    return float(np.exp(minimize_scalar(loss, bounds=(-10, 10), options={"xatol": 1e-9}).x))


def _softmax(factor: float, margins: np.ndarray) -> np.ndarray:
    return special.softmax(factor * margins, axis=1)
