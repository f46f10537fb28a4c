"""Deriving every random choice from the suite's seed."""

import hashlib
from collections.abc import Mapping
from typing import Any

from sklearn.base import clone

from mvbench.parameters import signature_of
from mvbench.specs import Spec


def derive_seed(*purpose: int | str) -> int:
    """A seed that depends on `purpose` alone, so on nothing else that the suite holds."""
    return int.from_bytes(hashlib.sha256(repr(purpose).encode()).digest()[:4]) >> 1


def build_seeded(spec: Spec, params: Mapping[str, Any], seed: int) -> Any:
    """A new estimator in which every `random_state` left unset, nested ones too, is derived."""
    params = {name: clone(value, safe=False) for name, value in params.items()}
    nested = {name: params.pop(name) for name in list(params) if _is_nested(spec, name)}
    estimator = spec.make(**params)
    if nested:
        estimator.set_params(**nested)
    if hasattr(estimator, "get_params"):
        unset = {
            name: derive_seed(seed, name)
            for name, value in estimator.get_params().items()
            if value is None and name.rpartition("__")[2] == "random_state"
        }
        if unset:
            estimator.set_params(**unset)
    return estimator


def _is_nested(spec: Spec, name: str) -> bool:
    return "__" in name and not signature_of(spec.make).open
