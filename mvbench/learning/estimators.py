"""Building the scikit-learn estimators that a suite names by import path, and seeding them."""

import hashlib
import importlib.util
import inspect
import pkgutil
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from sklearn.base import clone

from mvbench.errors import ParameterError, suggest
from mvbench.parameters import Allowed, check_parameters

ESTIMATOR = Allowed(
    "an import path such as sklearn.svm.SVC, {use: PATH, params: {...}}, or an estimator",
    lambda value: (
        isinstance(value, str)
        or hasattr(value, "fit")
        or (isinstance(value, Mapping) and {"use"} <= set(value) <= {"use", "params"})
    ),
)


def derive_seed(*purpose: int | str) -> int:
    """A seed that depends on `purpose` alone, so on nothing else that a suite holds."""
    return int.from_bytes(hashlib.sha256(repr(purpose).encode()).digest()[:4]) >> 1


def seed_unset(estimator: Any, seed: int | None, *, also_set: bool = False) -> Any:
    """Derive from `seed` each `random_state` that is None, nested ones too. Gives the estimator."""
    if seed is not None and hasattr(estimator, "get_params"):
        unset = {
            name: derive_seed(int(seed), name)
            for name, value in estimator.get_params().items()
            if (also_set or value is None) and name.rpartition("__")[2] == "random_state"
        }
        if unset:
            estimator.set_params(**unset)
    return estimator


def make_estimator(
    given: Any,
    params: Mapping[str, Any] | None = None,
    *,
    random_state: int | None = None,
    parameter: str = "estimator",
) -> Any:
    """A new, seeded estimator from a value that `ESTIMATOR` allows, with `params` set on it.

    A value in `params` of the form {use: PATH, params: {...}} is built in turn. Errors blame the
    suite's `parameter`.
    """
    params = dict(params or {})
    if isinstance(given, Mapping):
        given, params = given["use"], dict(given.get("params") or {}) | params
    if isinstance(given, str):
        given = _imported(given, parameter)
    params = {name: _built(value, parameter) for name, value in params.items()}
    if isinstance(given, type):
        own = {name: params.pop(name) for name in list(params) if "__" not in name}
        check_parameters(given, own)
        estimator = given(**own)
    else:
        estimator = clone(given)
    for name in params:
        if name not in (known := estimator.get_params()):
            raise ParameterError(name, f"no parameter named '{name}'. {suggest(name, known)}")
    return seed_unset(estimator.set_params(**params) if params else estimator, random_state)


def _built(value: Any, parameter: str) -> Any:
    if isinstance(value, Mapping) and ESTIMATOR.test(value):
        return make_estimator(value, parameter=parameter)
    return clone(value, safe=False)


def _imported(path: str, parameter: str) -> type:
    try:
        found = _resolved(path)
    except (ImportError, AttributeError, ValueError) as error:
        module, _, name = path.rpartition(".")
        hint = "Give the full path, such as sklearn.svm.SVC."
        if isinstance(error, AttributeError) and (siblings := _estimators_in(module)):
            hint = suggest(name, siblings)
        elif isinstance(error, ImportError) and not f"{path}.".startswith(f"{error.name}."):
            hint = "It is there, but something that it imports is not."
        raise ParameterError(parameter, f"cannot import '{path}': {error}. {hint}") from None
    if not (isinstance(found, type) and hasattr(found, "fit")):
        raise ParameterError(parameter, f"'{path}' is not an estimator class: it has no fit.")
    return found


def _resolved(path: str) -> Any:
    try:
        return pkgutil.resolve_name(path)
    except AttributeError as error:
        # `resolve_name` takes a module that fails to import for an attribute. Let it fail again.
        if inspect.ismodule(error.obj):
            module = f"{error.obj.__name__}.{error.name}"
            if hasattr(error.obj, "__path__") and importlib.util.find_spec(module):
                importlib.import_module(module)
        raise


def _estimators_in(module: str) -> list[str]:
    try:
        members = vars(pkgutil.resolve_name(module))
    except (ImportError, AttributeError, ValueError):
        return []
    return [name for name, member in members.items() if hasattr(member, "fit")]


class WrapperMixin:
    """For a learner that keeps its estimator's parameters in `_params`, beside those in `_own`."""

    _own: ClassVar[tuple[str, ...]]
    _params: dict[str, Any]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Its own parameters, and those of the estimator's that were given."""
        return {name: getattr(self, name) for name in self._own} | self._params

    def set_params(self, **params: Any) -> Self:
        """Set any parameter of this learner or of its estimator. `fit` checks them."""
        for name in params.keys() & self._own:
            setattr(self, name, params.pop(name))
        self._params = self._params | params
        return self
