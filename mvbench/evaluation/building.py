"""Making a spec's estimator for one fit."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sklearn.base import clone

from mvbench.learning.estimators import make_estimator, seed_unset
from mvbench.parameters import signature_of
from mvbench.specs import Spec


def build_seeded(spec: Spec, params: Mapping[str, Any], seed: int) -> Any:
    """A new estimator that shares nothing with `params`, with every unset seed derived."""
    own = {name: clone(value, safe=False) for name, value in params.items()}
    takes_any = signature_of(spec.make).open
    nested = {name: own.pop(name) for name in params if "__" in name and not takes_any}
    estimator = spec.build(**own)
    if nested:
        estimator.set_params(**nested)
    return seed_unset(estimator, seed)


@dataclass(frozen=True, eq=False)
class Clones:
    """The `make` of a spec that stands for an estimator object."""

    estimator: Any

    def __call__(self, **params: Any) -> Any:
        return make_estimator(self.estimator, params)


def leaves_unset(spec: Spec, name: str) -> bool:
    """Whether the spec's estimator has this parameter, and an object has it at its default."""
    if not isinstance(spec.make, Clones):
        return name in signature_of(spec.make).parameters
    parameter = signature_of(type(spec.make.estimator)).parameters.get(name)
    return parameter is not None and getattr(spec.make.estimator, name) == parameter.default
