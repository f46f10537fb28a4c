"""The ways to state a training size, and the rows that each one draws."""

import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from mvbench import Rows, Unsuitable, suggest
from mvbench.learning import number_by_appearance
from mvbench.parameters import Allowed, integer, number

_is_count = integer(at_least=1).test
_is_share = number(above=0, below=1).test


def _is_size(value: Any) -> bool:
    match value:
        case {"per_class": Mapping() as counts} if len(value) == 1:
            return bool(counts) and all(map(_is_count, counts.values()))
        case {"per_class": count} | {"groups": count} if len(value) == 1:
            return _is_count(count)
    return _is_share(value) or _is_count(value)


def _is_size_or_sizes(value: Any) -> bool:
    sizes = as_list(value)
    return bool(sizes) and all(map(_is_size, sizes))


SIZES = Allowed(
    "a share between 0 and 1, a count of rows, {per_class: count}, "
    "{per_class: {class: count, ...}}, {groups: count}, or a list of these",
    _is_size_or_sizes,
)


def as_list(train: Any) -> list[Any]:
    """One size or several, as a list."""
    train = train.tolist() if isinstance(train, np.ndarray) else train
    return list(train) if isinstance(train, list | tuple) else [train]


@dataclass(frozen=True)
class Size:
    """A training size, resolved for one data set.

    Attributes
    ----------
    name : what reports call it.
    key : tells it from other sizes without spelling any label, so that it can seed the draws.
    draw : gives a mask of training rows.
    """

    name: str
    key: str
    draw: Callable[[np.random.Generator], np.ndarray]


def resolve(size: Any, rows: Rows) -> Size:
    """The Size that one allowed value stands for on these rows."""
    match size:
        case {"per_class": _} if not rows.has_classes:
            raise Unsuitable("'per_class' needs classes. Give a share or a count of rows.")
        case {"per_class": Mapping() as by_name}:
            counts = _counts_in_class_order(by_name, rows)
            name = ", ".join(f"{count} {label}" for label, count in by_name.items())
            return Size(name, f"{counts} by class", partial(_draw_per_class, rows, counts))
        case {"per_class": count}:
            name, counts = f"{count} per class", [count] * len(np.unique(rows.labels))
            return Size(name, name, partial(_draw_per_class, rows, counts))
        case {"groups": count}:
            name = f"{count} groups"
            return Size(name, name, lambda rng: rows.shuffled(rng) < count)
        case numbers.Integral():
            return Size(str(size), str(size), partial(_draw_rows, rows, int(size), str(size)))
    name = str(float(size))
    return Size(name, name, partial(_draw_rows, rows, round(size * len(rows)), name))


def _draw_rows(rows: Rows, count: int, name: str, rng: np.random.Generator) -> np.ndarray:
    if rows.has_classes and count < (classes := len(np.unique(rows.labels))):
        raise Unsuitable(
            f"the training size {name} takes {count} of {len(rows)} rows, too few to hold all "
            f"{classes} classes. Train on at least {classes} rows."
        )
    return rows.take(count, rng)


def _draw_per_class(rows: Rows, counts: list[int], rng: np.random.Generator) -> np.ndarray:
    """The first rows of each class in a random order, with the rest of their groups."""
    classes, codes = number_by_appearance(rows.labels)
    places = rows.shuffled(rng)
    chosen = []
    for code, count in enumerate(counts):
        own = np.sort(places[codes == code])
        if count >= len(own):
            raise Unsuitable(
                f"class '{classes[code]}' has {len(own)} rows, so training on {count} leaves none "
                f"to test. Ask for at most {len(own) - 1}."
            )
        chosen.append(own[:count])
    return np.isin(places, np.concatenate(chosen))


def _counts_in_class_order(by_name: Mapping[Any, int], rows: Rows) -> list[int]:
    names = [spelling(label) for label in number_by_appearance(rows.labels)[0].tolist()]
    counts = {spelling(label): int(count) for label, count in by_name.items()}
    if unknown := [name for name in counts if name not in names]:
        raise Unsuitable(
            f"per_class names the class '{unknown[0]}', which this data set does not have. "
            f"{suggest(unknown[0], names)}"
        )
    if missing := [name for name in names if name not in counts]:
        raise Unsuitable(
            f"per_class gives no count for the class '{missing[0]}'. Give one for every class."
        )
    return [counts[name] for name in names]


def spelling(label: Any) -> str:
    """A label as text, in which 1, 1.0 and "1" agree: a suite's keys may be any of them."""
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)
