"""Labels in the forms that people save, and finding them among a file's variables."""

import re
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mvbench import InputError
from mvbench.learning import number_by_appearance
from mvbench_datasets.user.categories import Categories

from .values import Unreadable
from .variables import Variables, as_vector, is_matrix, is_numeric, is_vector, short_name

_LABEL_NAME = re.compile(
    r"^ys?(_|\d|$|tr|te|all)|^(gt|lab|lbl)s?(_|\d|$)|gnd|truth|label|class|target"
)
_PLAIN_LABEL_NAME = re.compile(r"(.*:)?(y|labels?|class|target|gt|gnd|truth)", re.IGNORECASE)
_BOOKKEEPING = re.compile(
    r"(is|has|train(ing)?|test(ing)?|val(id(ation)?)?|tr|te|cv|sets?|samples?|rows?|(un)?labell?ed"
    r"|folds?|splits?|groups?|ids?|inds?|edges?|order|missing)+"
    r"|.*(idx|index|indices|mask|perm)s?(train|test|val)?"
)


class Labels(NamedTuple):
    """A value for each row, and the mask of the rows in which it is a label."""

    values: np.ndarray
    present: np.ndarray


def as_label_vector(array: Any) -> Labels:
    """The labels in an array.

    It is a row, a column, copies of one side by side, or a one-hot matrix, whose classes are
    numbered from 0. NaN, empty text and a one-hot row without a 1 are no label.
    """
    array = array if sparse.issparse(array) else np.asarray(array)
    if is_repeated(array):
        array = array[:, 0] if array.shape[0] >= array.shape[1] else array[0]
    if is_matrix(array):
        if (decoded := _from_one_hot(array)) is None:
            raise InputError(
                f"a matrix of {array.shape[0]} × {array.shape[1]} that is not one-hot cannot be "
                "the labels. Each example needs one class."
            )
        return decoded
    if not is_vector(array) or array.dtype.kind not in "biufUS":
        raise InputError(
            f"labels must be a vector of real numbers or text, not {array.dtype} of shape "
            f"{array.shape}."
        )
    values = as_vector(array)
    if values.dtype.kind in "US":
        text = np.char.strip(values.astype(str))
        return Labels(text, text != "")
    labeled = values == values
    known = values[labeled]
    if values.dtype.kind == "f" and not ((known == known.round()) & (abs(known) < 2.0**53)).all():
        return Labels(values.astype(np.float64), labeled)
    return Labels(np.where(labeled, values, 0).astype(np.int64), labeled)


def is_repeated(value: Any) -> bool:
    """Whether `value` is a matrix of copies of one vector, as of the labels for each view."""
    if not is_matrix(value) or sparse.issparse(value):
        return False
    first, *others = value.T if value.shape[0] >= value.shape[1] else value
    return all(np.array_equal(first, each, equal_nan=True) for each in others)


def labels_in(value: Any) -> Labels | None:
    """What `as_label_vector` gives, or None if `value` does not have the form of labels."""
    try:
        return None if isinstance(value, Unreadable) else as_label_vector(value)
    except InputError:
        return None


def same_classes(first: Labels, second: Labels) -> bool:
    """Whether two labellings group the rows that both label alike, whatever the classes' names."""
    if (
        len(first.values) != len(second.values)
        or not (both := first.present & second.present).any()
    ):
        return False
    one, other = (number_by_appearance(each.values[both])[1] for each in (first, second))
    if 2 * (one.max() + 1) > len(one) and (_has_fractions(first) or _has_fractions(second)):
        # Any two measurements without ties would group the rows alike.
        return np.array_equal(first.values[both], second.values[both])
    return bool(one.any()) and np.array_equal(one, other)


def is_bookkeeping(name: str) -> bool:
    """Whether `name` is of the kind that indices, masks and folds are given."""
    return bool(_BOOKKEEPING.fullmatch(re.sub(r"[^a-z]", "", short_name(name).lower())))


def find_label(variables: Variables, taken: set[str], views: list[str], optional: bool) -> str:
    """The name of the labels, among the variables that are not `taken`.

    If `views` are known, the labels must be as long as one of them. Labels that are `optional`
    must be named as such, or else the result is "".
    """
    leaves = variables.leaves
    found = {
        name: labels
        for name, value in leaves.items()
        if name not in taken and not is_bookkeeping(name) and (labels := labels_in(value))
        if len(np.unique(labels.values)) < len(labels.values) or _has_fractions(labels)
    }
    shapes = {name: value.shape for name, value in leaves.items() if is_numeric(value)}
    matrices = views or [
        name for name in shapes if len(shapes[name]) > 2 or is_matrix(leaves[name])
    ]
    by_length: dict[int, set[str]] = {}
    for name in matrices:
        for length in shapes.get(name, ()):
            by_length.setdefault(length, set()).add(name)
    fitting = {
        name: labels
        for name, labels in found.items()
        if any(other != name for other in by_length.get(len(labels.values), ()))
    }
    named = [name for name in found if is_label_name(name)]
    for name, value in leaves.items():
        if not named and isinstance(value, Unreadable) and is_label_name(name):
            variables.readable(name)  # Raises, and says why.
    if optional and not named:
        return ""
    for name, value in leaves.items():
        if not named and is_matrix(value) and is_label_name(name) and name not in {*taken, *views}:
            raise variables.error(
                f"'{name}' is not one class for each example. Name the labels with `label`."
            )
    unnamed = [
        name
        for name, labels in fitting.items()
        if not _has_fractions(labels) and len(np.unique(labels.values)) > 1
        if is_vector(leaves[name]) or not name.endswith("]")
    ]
    choices = [name for name in named if name in fitting] or named or unnamed
    if not choices:
        raise variables.error(
            "no variable looks like labels, with one class for each example. Name it with `label`."
        )
    # A vector keeps the classes' names, which a one-hot copy has lost.
    best = max(choices, key=lambda name: (is_vector(leaves[name]), found[name].present.sum()))
    if any(name != best and not same_classes(found[best], found[name]) for name in choices):
        raise variables.error(
            f"the labels could be any of {variables.listing(choices)}. Name them with `label`."
        )
    return best


def find_observed_label(variables: Variables, observed: list[str], optional: bool) -> str:
    """As `find_label`, among the columns of `obs`. Many could be, so only a plain name counts."""
    found = {
        name: labels
        for name in observed
        if (labels := labels_in(variables.leaves[name])) and not _is_measured(labels)
    }
    counts = {name: len(np.unique(values[known])) for name, (values, known) in found.items()}
    named = [name for name in found if _PLAIN_LABEL_NAME.fullmatch(name) and counts[name]]
    named = named or [name for name in found if _PLAIN_LABEL_NAME.fullmatch(name)][:1]
    best = max(named, key=lambda name: (found[name].present.sum(), -len(name)), default=None)
    if best and all(name == best or same_classes(found[best], found[name]) for name in named):
        return best
    if optional and not named:
        return ""
    choices = [
        f"{name} ({count} classes)"
        for name, count in counts.items()
        if 2 <= count <= found[name].present.sum() / 2
    ]
    raise InputError(
        f"{variables.path}: name the column of obs that holds the labels with 'label'. "
        f"Candidates: {', '.join(choices) or 'none, for no column holds classes'}."
    )


def label_columns(variables: Variables) -> list[str]:
    """In R's frames of numbers, each `FRAME.COLUMN` of whole numbers under a label's name."""
    return [
        f"{name}.{column}"
        for name, frame in variables.named.items()
        if frame.is_frame
        for column, values in zip(np.asarray(frame.names[1]), frame.values.T, strict=True)
        if _PLAIN_LABEL_NAME.fullmatch(column) and not _has_fractions(as_label_vector(values))
    ]


def is_label_name(name: str) -> bool:
    """Whether `name` is of the kind that labels are given."""
    return bool(_LABEL_NAME.search(short_name(name).lower()))


def _is_measured(labels: Labels) -> bool:
    cells = labels.values[labels.present].astype(str)
    return _has_fractions(labels) and Categories.of_labels(cells).is_continuous


def _has_fractions(labels: Labels) -> bool:
    return labels.values.dtype.kind == "f"


def _from_one_hot(matrix: Any) -> Labels | None:
    tall = matrix if matrix.shape[0] >= matrix.shape[1] else matrix.T
    values = tall.data if sparse.issparse(tall) else tall
    on = values == 1
    if not 0 < on.sum() <= tall.shape[0]:
        return None
    if not any((on | (values == off) | (values != values)).all() for off in (0, -1)):
        return None
    rows, classes = (tall == 1).nonzero()
    counts = np.bincount(rows, minlength=tall.shape[0])
    if counts.max() > 1:
        return None
    labels = np.zeros(len(counts), dtype=np.int64)
    labels[rows] = classes
    return Labels(labels, counts == 1)
