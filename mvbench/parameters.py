"""Parameter ranges, declared once as annotations. Checks, messages and docs all come from them.

    def pca(components: Annotated[int, integer(at_least=1)] = 10): ...

Parameters with any other annotation, or none, accept every value.
"""

import functools
import inspect
import math
import numbers
import re
import typing
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from mvbench.errors import ParameterError, suggest


@dataclass(frozen=True)
class Allowed:
    """The values that a parameter may take, in words and as a test. `a | b` allows either."""

    text: str
    test: Callable[[Any], bool]

    def __or__(self, other: "Allowed") -> "Allowed":
        return Allowed(f"{self.text} or {other.text}", lambda v: self.test(v) or other.test(v))


def number(
    *,
    above: float = -math.inf,
    at_least: float = -math.inf,
    below: float = math.inf,
    at_most: float = math.inf,
) -> Allowed:
    """A finite number within the given bounds."""
    bounds = {"above": above, "of at least": at_least, "below": below, "of at most": at_most}
    words = " and ".join(f"{word} {at:g}" for word, at in bounds.items() if math.isfinite(at))

    def test(value: Any) -> bool:
        if isinstance(value, bool) or not isinstance(value, numbers.Real):
            return False
        return above < float(value) < below and at_least <= float(value) <= at_most

    return Allowed(f"a number {words}".rstrip(), test)


def integer(*, at_least: int = 0, at_most: float = math.inf) -> Allowed:
    """A whole number within the given bounds."""
    in_range = number(at_least=at_least, at_most=at_most).test
    limit = f" and at most {at_most:,}" if math.isfinite(at_most) else ""
    return Allowed(
        f"a whole number of at least {at_least}{limit}",
        lambda value: isinstance(value, numbers.Integral) and in_range(value),
    )


def one_of(*choices: str | None) -> Allowed:
    """One of these words, or None if that is among them."""
    words = ["null" if choice is None else f"'{choice}'" for choice in choices]
    text = " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
    return Allowed(text, lambda value: isinstance(value, str | None) and value in choices)


def list_of(item: Allowed) -> Allowed:
    """A list, not empty, of allowed items."""
    return Allowed(
        f"a list, each item {item.text}",
        lambda value: is_list(value) and len(value) > 0 and all(map(item.test, value)),
    )


def per_view(item: Allowed) -> Allowed:
    """One value for all views, or a list with one per view. `for_each_view` expands it."""
    return Allowed(f"{item.text} (or a list with one per view)", (item | list_of(item)).test)


TEXT = Allowed("text", lambda value: isinstance(value, str))
BOOLEAN = Allowed("true or false", lambda value: isinstance(value, bool | np.bool_))

Positive = Annotated[float, number(above=0)]
NonNegative = Annotated[float, number(at_least=0)]
Count = Annotated[int, integer(at_least=1)]
CountOrNone = Annotated[int | None, integer(at_least=1) | one_of(None)]
Flag = Annotated[bool, BOOLEAN]
Seed = Annotated[int | None, integer() | one_of(None)]
ViewWeights = Annotated[Any, per_view(number(at_least=0))]


@dataclass(frozen=True)
class Range:
    """The numbers from `low` to `high`, for a search to draw from: evenly, or by `log`arithm."""

    low: float
    high: float
    log: bool = False

    def quantile(self, share: float) -> float:
        """The number that this share of the draws lies below."""
        if self.log:
            return float(self.low ** (1 - share) * self.high**share)
        return float(self.low + share * (self.high - self.low))


def is_list(value: object) -> bool:
    """Whether a parameter's value is a sequence of values."""
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def for_each_view(name: str, value: Any, n_views: int) -> list[Any]:
    """The value of the `per_view` parameter `name` for each view."""
    if not is_list(value):
        return [value] * n_views
    if len(value) != n_views:
        raise ParameterError(
            name,
            f"{name} lists {len(value)} values for {n_views} views. Give one, or one per view.",
        )
    return list(value)


def view_shares(view_weights: Any, n_views: int) -> list[float]:
    """The parameter `view_weights`, as one share per view. The shares sum to 1."""
    weights = for_each_view("view_weights", view_weights, n_views)
    if not any(weights):
        raise ParameterError("view_weights", "view_weights are all 0. Make one positive.")
    return [weight / sum(weights) for weight in weights]


@dataclass(frozen=True)
class Parameter:
    """What a function or class declares of a parameter. `marks` are its annotation's strings."""

    name: str
    default: Any
    allowed: Allowed | None
    marks: tuple[str, ...]

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty


@dataclass(frozen=True)
class Signature:
    """The parameters that a user may set. `open` says that other names are welcome too."""

    parameters: Mapping[str, Parameter]
    open: bool


def signature_of(target: Callable[..., Any], supplied: int = 0) -> Signature:
    """Read the parameters of a function or class, but for the first `supplied` of them."""
    # Every fit asks, and reading takes longer than a small fit does.
    read = _read_signature if isinstance(target, Hashable) else _read_signature.__wrapped__
    return read(target, supplied)


@functools.lru_cache(maxsize=1024)
def _read_signature(target: Any, supplied: int) -> Signature:
    try:
        found = inspect.signature(target, eval_str=True).parameters.values()
    except (NameError, AttributeError, TypeError):  # Annotations meant for type checkers alone.
        found = inspect.signature(target).parameters.values()
    return Signature(
        {
            each.name: _parameter(each)
            for each in list(found)[supplied:]
            if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
        },
        open=any(each.kind is each.VAR_KEYWORD for each in found),
    )


def _parameter(found: inspect.Parameter) -> Parameter:
    parts = typing.get_args(found.annotation)
    allowed = next((part for part in parts if isinstance(part, Allowed)), None)
    marks = tuple(part for part in parts if isinstance(part, str))
    return Parameter(found.name, found.default, allowed, marks)


def check_parameters(
    target: Callable[..., Any], values: Mapping[str, Any], supplied: int = 0
) -> None:
    """Raise ParameterError unless `target(**values)` is a call that its declaration allows."""
    signature = signature_of(target, supplied)
    for name, value in values.items():
        parameter = signature.parameters.get(name)
        nested = name.partition("__")[0] in signature.parameters  # As in `set_params`.
        if parameter is None and not (signature.open or nested):
            hint = suggest(name, signature.parameters)
            raise ParameterError(name, f"no parameter named '{name}'. {hint}")
        if parameter and parameter.allowed and not parameter.allowed.test(value):
            problem = f"{name} must be {parameter.allowed.text}, not {value!r}."
            raise ParameterError(name, f"{problem} {spelling_hint(value)}".rstrip())
        if isinstance(value, str) and "^" in value and (hint := spelling_hint(value)):
            raise ParameterError(name, f"{value!r} is not a number. {hint}")
    for name, parameter in signature.parameters.items():
        if parameter.required and name not in values:
            raise ParameterError(name, f"the parameter '{name}' is required.")


def spelling_hint(value: object) -> str:
    """Advice for a number written as people write it on paper, or "" for any other value."""
    text = value.strip() if isinstance(value, str) else ""
    if power := re.fullmatch(r"(\d{1,2})\s*(?:\^|\*\*)\s*[({]?([-+]?\d{1,2})[)}]?", text):
        base, exponent = int(power[1]), int(power[2])
        if base > 1:
            scale = "log10" if base == 10 else "log2"
            return (
                f"Powers are not worked out: write {float(base) ** exponent:.12g}, or in a grid "
                f"a range of exponents such as {{{scale}: [-5, 5]}}."
            )
    if percent := re.fullmatch(r"(\d+(?:\.\d+)?)\s*%", text):
        return f"Write it as {float(percent[1]) / 100:g}."
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+", text):
        return f"Numbers take no commas: write {text.replace(',', '')}, or use a decimal point."
    if re.fullmatch(r"-?\d+,\d+", text):
        return f"Write it with a decimal point: {text.replace(',', '.')}."
    return ""
