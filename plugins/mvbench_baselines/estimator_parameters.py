"""A scikit-learn estimator's parameters for row weights, inner folds and classes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from mvbench import ParameterError
from mvbench.learning import Training

_DEFAULT_FOLDS = 5  # scikit-learn's


def with_class_numbers(estimator: Any, classes: np.ndarray) -> Any:
    """The estimator, with each label among its parameters replaced by its place in `classes`."""
    numbers = {label: at for at, label in enumerate(classes.tolist())}

    def number(name: str, label: Any) -> int:
        if label not in numbers:
            problem = f"{name} names {label!r}, but the classes are {list(numbers)}."
            raise ParameterError(name, problem)
        return numbers[label]

    changed: dict[str, Any] = {}
    for name, value in (estimator.get_params() if hasattr(estimator, "get_params") else {}).items():
        own = name.rpartition("__")[2]
        if own == "class_weight" and isinstance(value, Mapping):
            changed[name] = {number(name, label): weight for label, weight in value.items()}
        elif own in ("constant", "pos_label") and value is not None:
            changed[name] = number(name, value)
    return estimator.set_params(**changed) if changed else estimator


def with_group_folds(estimator: Any, training: Training) -> Any:
    """The estimator, with folds of whole groups for its `cv`, or for that of a pipeline's steps."""
    if training.groups is None:
        return estimator
    for _, step in getattr(estimator, "steps", ()):
        with_group_folds(step, training)
    if hasattr(estimator, "cv") and isinstance(estimator.cv, int | None):
        fold_of = training.folds(estimator.cv or _DEFAULT_FOLDS)
        # Stacking needs an answer for every row, also for those that are never left out.
        estimator.cv = [
            (np.flatnonzero((fold_of != fold) | (fold_of < 0)), np.flatnonzero(fold_of == fold))
            for fold in np.unique(fold_of)
        ]
    return estimator


def weight_parameter(estimator: Any) -> str | None:
    """The argument of the estimator's `fit` that takes row weights, if it has one."""
    if steps := getattr(estimator, "steps", None):
        name, last = steps[-1]
        inner = weight_parameter(last)
        return f"{name}__{inner}" if inner else None
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None
