"""The weights of training rows, from `sample_weight` and `class_weight`."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np

from mvbench.errors import InputError, ParameterError
from mvbench.learning.base_parameters import FOR_THE_BASE
from mvbench.parameters import Allowed, number, one_of

_BY_CLASS = Allowed(
    "{class: weight above 0, ...}",
    lambda value: isinstance(value, Mapping) and all(map(number(above=0).test, value.values())),
)
ClassWeight = Annotated[Any, one_of(None, "balanced") | _BY_CLASS, FOR_THE_BASE]


def as_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    """A finite weight of at least zero for each row, not all zero."""
    try:
        weights = np.asarray(sample_weight, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"sample_weight must hold numbers: {error}") from None
    if weights.shape != (n_rows,):
        raise InputError(f"the views have {n_rows} rows but sample_weight has {weights.shape}.")
    if (bad := ~np.isfinite(weights) | (weights < 0)).any():
        row = bad.argmax()
        raise InputError(
            f"sample_weight is {weights[row]:g} at row {row} (counting from 0). A weight must be "
            "finite and at least 0."
        )
    if not weights.any():
        raise InputError("sample_weight is zero for every row. Some weight must be above zero.")
    return weights


def with_class_weights(
    weights: np.ndarray | None, class_weight: Any, classes: np.ndarray, codes: np.ndarray
) -> np.ndarray | None:
    """Each row's weight times its class's. `balanced` gives all classes the same total."""
    if class_weight is None:
        return weights
    if class_weight == "balanced":
        totals = np.bincount(codes, weights)
        factors = totals.mean() / totals
    else:
        labels, factors = classes.tolist(), np.ones(len(classes))
        places = {key: at for at, label in enumerate(labels) for key in (str(label), label)}
        for label, factor in class_weight.items():
            if (at := places.get(label, places.get(str(label)))) is None:
                problem = f"class_weight names {label!r}, but the classes are {labels}."
                raise ParameterError("class_weight", problem)
            factors[at] = factor
    return factors[codes] if weights is None else factors[codes] * weights
