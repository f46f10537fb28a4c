"""Parameters of a scikit-learn estimator that name classes, which it sees as numbers."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mvbench import ParameterError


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
