"""Reading one file that holds the views, the labels and what else is known of the rows."""

import contextlib
import math
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mvbench import InputError, Matrix, ParameterError, Views, suggest
from mvbench.io import check_memory
from mvbench_datasets.user.kernels import looks_like_kernel
from mvbench_datasets.user.keys import without_nulls
from mvbench_datasets.user.targets import is_continuous, may_lack_labels

from .annotated import IDS
from .bundle import Bundle
from .dimnames import check_row_names, names_along, split_off_columns
from .files import read_variables
from .labels import (
    Labels,
    as_label_vector,
    find_label,
    find_observed_label,
    is_bookkeeping,
    is_repeated,
    label_columns,
)
from .packed import unpack
from .presence import (
    could_indicate,
    evident_indicator,
    evident_vectors,
    indicator_variables,
    read_present,
)
from .rows import read_classes, read_edges, read_ids, read_numbers, read_shared
from .variables import Variables, as_vector, is_matrix, is_vector
from .views import ViewFinder, count_examples, named_variables, orient

_NAMING = ("views", "label", "id", "groups", "folds", "edges", "feature_names", "ignore")
KEYS = (*_NAMING, "present", "orientation", "kinds", "missing_views", "task")
"""The keys of the `file` data set that apply to a file of arrays."""

_NO_LABELS = "The data has no labels. To score the clusters against some, name them with `label`."


def read_bundle(
    source: str | Path | Variables,
    besides: Iterable[str] = (),
    *,
    labeled: bool = True,
    **keys: Any,
) -> Bundle:
    """Read a file of arrays, finding the views, labels, orientation and absent rows not given.

    `keys` are those of the `file` data set. `views` is a cell array or struct of views, a list of
    variables, or a mapping from views' names to variables. The variables `besides` are another
    cohort's, and are not searched. Rows that are not `labeled` need `views`.
    """
    variables = source if isinstance(source, Variables) else read_variables(source)
    return _Reading(variables, without_nulls(keys), besides).bundle(are_new=not labeled)


def variables_in(keys: Mapping[str, Any]) -> list[Any]:
    """The variables that these keys name."""
    named = [name for key in _NAMING for name in named_variables(keys.get(key))]
    return named + indicator_variables(keys.get("present"))


class _Reading:
    """One reading of a file. `keys` gains what is found, and `taken` the variables in use."""

    def __init__(self, variables: Variables, keys: dict[str, Any], besides: Iterable[str]) -> None:
        self.variables, self.keys = variables, keys
        self.notes: list[str] = []
        if annotations := variables.annotations:
            keys.setdefault("views", list(annotations.views))
            if annotations.ids:
                keys.setdefault("id", annotations.ids)
        besides = list(besides)
        split_off_columns(variables, [*variables_in(keys), *besides])
        if may_lack_labels(keys) and not keys.get("label"):
            split_off_columns(variables, label_columns(variables))
        self.taken = {
            leaf
            for key in ("id", "groups", "folds", "edges", "feature_names", "present", "ignore")
            for leaf in self._leaves(variables_in({key: keys.get(key)}), key)
        }
        self.named = self._leaves(named_variables(keys.get("views")), "views")
        kinds = keys.get("kinds")
        if kinds == "text" and "views" not in keys:
            raise variables.error("name the variables that hold text with `views`.")
        # A text view is never found, so naming its kind names its variable.
        self.texts = [
            name
            for name, kind in (kinds.items() if isinstance(kinds, Mapping) else ())
            if kind == "text" and name in variables.leaves and "views" not in keys
        ]
        self.others = set(self._leaves(besides, "test")) - set(self.named)

    def bundle(self, are_new: bool) -> Bundle:
        variables, keys = self.variables, self.keys
        labels, labeled, form = self._no_labels() if are_new else self._labels()
        rows = len(labels)
        finder = ViewFinder(variables, Labels(labels, labeled), self.taken | self.others)
        layers = self._unpack(finder)
        may_lack_views = keys.get("missing_views") is not False
        searching = may_lack_views and "present" not in keys and not variables.annotations
        if searching and (name := evident_indicator(finder, named_variables(keys.get("views")))):
            keys["present"] = name
            finder.taken.update(indicator_variables(name))
        chosen = self._choose(finder)
        kinds = self._kinds(chosen, layers)
        matrices = self._matrices(chosen, kinds, rows)
        used = finder.taken | set(chosen.values())
        free = [name for name in variables.leaves if name not in used]
        if searching and "present" not in keys:
            free = self._find_indicators(matrices, free)
        pairs = read_edges(variables, keys["edges"], rows) if "edges" in keys else None
        columns, mask = self._columns(chosen, matrices), self._mask(chosen, matrices, rows)
        try:
            built = Views(matrices, edges=pairs, columns=columns, kinds=kinds, present=mask)
        except InputError as error:
            raise InputError(f"{variables.path}: {error}") from None
        listed = variables.listing(list(chosen.values()))
        label = keys["label"]
        on_labels = f"The labels are {label}{form}." if label else _NO_LABELS
        notes = [f"The views are {listed}. {on_labels}", *self.notes]
        by_row = variables_in({key: keys.get(key) for key in ("id", "groups", "folds", "present")})
        aligned = self._leaves([label, *by_row] if label and not are_new else by_row, "label")
        names, on_names = check_row_names(variables, [*chosen.values(), *aligned], rows, keys)
        notes += on_names
        notes += _left_out(finder, free)
        return Bundle(
            views=built,
            labels=labels,
            labeled=labeled,
            has_labels=label is not False,
            ids=read_ids(variables, keys["id"], rows) if "id" in keys else names,
            groups=read_shared(variables, "groups", keys.get("groups"), labeled),
            folds=read_shared(variables, "folds", keys.get("folds"), labeled),
            notes=tuple(notes),
            reading=keys,
            part=label or "",
            unused=_row_vectors(variables, free, rows),
        )

    def _leaves(self, names: Iterable[Any], key: str) -> list[str]:
        variables = self.variables
        return [leaf for name in names for leaf in variables.under(variables.whole(name), key)]

    def _find_label(self) -> str:
        """The labels' variable, or "" if the task needs none and none is named as such."""
        variables, optional = self.variables, may_lack_labels(self.keys)
        if variables.annotations:
            observed = [name for name in variables.annotations.observed if name not in self.taken]
            return find_observed_label(variables, observed, optional)
        given = [self._leaves([name], "views") for name in named_variables(self.keys.get("views"))]
        alone = {each[0] for each in given if len(each) == 1}
        barred = self.taken | self.others | alone | set(self.texts)
        return find_label(variables, barred, self.named, optional)

    def _labels(self) -> tuple[np.ndarray, np.ndarray, str]:
        """The labels, their mask, and how they are stored."""
        variables, keys = self.variables, self.keys
        if "label" not in keys:
            keys["label"] = self._find_label() or False
        if keys["label"] is False:
            rows = self._count_rows()
            return np.zeros(rows, int), np.ones(rows, bool), ""
        stored = variables.array(keys["label"], "label")
        try:
            vector = as_label_vector(stored)
        except InputError as error:
            raise variables.error(f"`label`: '{keys['label']}': {error}") from None
        where = f"{variables.path}, variable '{keys['label']}'"
        if is_continuous(keys):
            labels, labeled = read_numbers(vector, where, variables.first_row), vector.present
        else:
            labels, classes = read_classes(vector)
            classes.check_classes(where, may_lack_labels(keys))
            labeled = classes.present
            self.notes += classes.notes_on_classes()
        self.taken.update(variables.under(keys["label"], "label"))
        if is_repeated(stored):
            return labels, labeled, f", which holds {min(stored.shape)} copies of them"
        if is_vector(stored):
            return labels, labeled, ""
        return labels, labeled, ", one-hot, with classes numbered from 0"

    def _count_rows(self) -> int:
        """The number of examples, where the labels are none or are not to be used."""
        variables, keys = self.variables, self.keys
        if variables.annotations:
            return len(variables.leaves[IDS])
        with contextlib.suppress(InputError):  # Labels that go unused need not be clear.
            if unused := self._find_label():
                self.taken.add(unused)
                self.notes.append(f"Left out, being labels by its name: {unused}.")
                return len(as_label_vector(variables.leaves[unused]).values)
        for key in ("id", "groups", "folds"):
            if key in keys and is_vector(vector := variables.array(keys[key], key)):
                return int(max(vector.shape))
        free = [name for name in variables.leaves if not is_bookkeeping(name)]
        names = [name for name in self.named or free if name not in self.taken]
        if "orientation" not in keys:
            self.notes.append("The examples are taken to be rows. If not, set `orientation`.")
            keys["orientation"] = "rows"
        return count_examples(variables, names, keys["orientation"])

    def _no_labels(self) -> tuple[np.ndarray, np.ndarray, str]:
        """As `_labels`, for as many new rows as the first view has."""
        self.keys["label"] = "absent"
        first = max(map(self.variables.readable, self.named), key=is_matrix)
        axis = -1 if self.keys.get("orientation") == "columns" else 0
        rows = first.size if first.dtype.kind == "U" or not first.ndim else first.shape[axis]
        return np.zeros(rows), np.zeros(rows, dtype=bool), ""

    def _unpack(self, finder: ViewFinder) -> list[str]:
        """Unpack the views named or, if no plain matrix could be one, all that is packed."""
        leaves, views = self.variables.leaves, named_variables(self.keys.get("views"))
        names = [name for name in dict.fromkeys(self.named or leaves) if name not in finder.taken]
        if any(is_matrix(leaves[name]) and not finder.objection(name) for name in names):
            singled = set(map(self.variables.whole, views))
            names = [name for name in names if name in singled or name.partition("[")[0] in views]
        notes, layers = unpack(self.variables, names, finder.rows)
        self.notes += notes
        return layers

    def _choose(self, finder: ViewFinder) -> dict[str, str]:
        """The variable of each view, by the view's name."""
        if "views" not in self.keys and not self.texts:
            self.keys["views"] = finder.find()
        elif "views" not in self.keys:
            found = finder.resolve(finder.find()) if finder.candidates() else {}
            self.keys["views"] = found | {name: name for name in self.texts}
        return finder.resolve(self.keys["views"])

    def _kinds(self, chosen: Mapping[str, str], layers: list[str]) -> dict[str, str]:
        """Each view's kind. The layers of a stack are kernels, unless `kinds` says otherwise."""
        given = self.keys.get("kinds", {})
        if isinstance(given, str):
            return dict.fromkeys(chosen, given)
        self._check_views_named("kinds", given, chosen)
        stacked = {v: "kernel" for v, name in chosen.items() if name in layers and v not in given}
        for name in (chosen[view] for view in stacked):
            if not looks_like_kernel(self.variables.leaves[name]):
                raise self.variables.error(
                    f"'{name}' is square, but not symmetric and positive semidefinite as a kernel "
                    "is. Set `kinds` to features or kernel."
                )
        if stacked:
            self.keys["kinds"] = "kernel" if len(stacked) == len(chosen) else {**given, **stacked}
            self.notes.append(f"Read as kernels: {', '.join(stacked)}.")
        return dict.fromkeys(chosen, "features") | dict(given) | stacked

    def _matrices(
        self, chosen: Mapping[str, str], kinds: Mapping[str, str], rows: int
    ) -> dict[str, Matrix]:
        """Each view's matrix, or its vector of strings, with a row per example."""
        variables, found = self.variables, {}
        for view, name in chosen.items():
            value = variables.readable(name)
            if kinds[view] == "kernel" and value.shape != (rows, rows):
                raise variables.error(
                    f"`kinds`: {variables.describe(name)} is no kernel, which has a row and a "
                    f"column for each of the {rows} examples."
                )
            if kinds[view] == "text":
                if value.dtype.kind != "U" or not is_vector(value) or value.size != rows:
                    raise variables.error(
                        f"`kinds`: {variables.describe(name)} is no text view, which has a string "
                        f"for each of the {rows} examples."
                    )
                found[name] = value.ravel()
        names = [name for name in chosen.values() if name not in found]
        given = self.keys.get("orientation", "rows" if variables.annotations else None)
        matrices, transposed, orientation = orient(variables, names, rows, given)
        check_memory(
            sum(8 * matrix.size for matrix in matrices),
            f"{variables.path}: holding the views",
            "Choose fewer with `views`, or save them as sparse matrices.",
        )
        if orientation and not variables.annotations:
            self.keys["orientation"] = orientation
        if transposed:
            listed = variables.listing(transposed)
            self.notes.append(f"Transposed, to make the examples rows: {listed}.")
        found |= dict(zip(names, matrices, strict=True))
        return {view: found[name] for view, name in chosen.items()}

    def _find_indicators(self, matrices: Mapping[str, Matrix], free: list[str]) -> list[str]:
        """Set `present` from vectors that match the blank rows. Returns the unused variables."""
        if vectors := evident_vectors(self.variables, matrices, free):
            self.keys["present"] = vectors
            return [name for name in free if name not in vectors.values()]
        for name in free:
            if could_indicate(self.variables.leaves[name], matrices):
                self.notes.append(
                    f"The variable {name} is not used. If it is 0 where a row lacks a view, add to "
                    f"'params': present: '{name}'"
                )
                break
        return free

    def _mask(
        self, chosen: Mapping[str, str], matrices: Mapping[str, Matrix], rows: int
    ) -> np.ndarray | None:
        variables = self.variables
        stored = variables.annotations.present if variables.annotations else {}
        mask = np.column_stack([stored.get(name, np.ones(rows, bool)) for name in chosen.values()])
        if "present" in self.keys:
            mask &= read_present(variables, self.keys["present"], matrices)
        if (empty := np.flatnonzero(~mask.any(axis=1))).size:
            ids = read_ids(variables, self.keys.get("id"), rows)
            row = empty[0] + variables.first_row if ids is None else f"'{ids[empty[0]]}'"
            raise InputError(
                f"{variables.path}: row {row} has none of the views {', '.join(chosen)} "
                f"({len(empty):,} such in all). Remove such rows, or add a view that they have."
            )
        if mask.all():
            return None
        marks = ", ".join(indicator_variables(self.keys.get("present")))
        counts = ", ".join(f"{n:,} from {v}" for v, n in zip(chosen, (~mask).sum(0), strict=True))
        opening = f"Absent rows, as marked by {marks}" if marks else "Absent rows"
        self.notes.append(f"{opening}: {counts}.")
        return mask

    def _columns(self, chosen: Mapping[str, str], matrices: Mapping[str, Matrix]) -> list[Any]:
        """The names of each view's columns, or None."""
        variables, given = self.variables, self.keys.get("feature_names", {})
        if not isinstance(given, Mapping):
            members = variables.under(given, "feature_names")
            if len(members) != len(chosen):
                raise variables.error(
                    f"`feature_names`: '{given}' holds {len(members)} lists for {len(chosen)} "
                    "views. Write feature_names: {VIEW: VARIABLE, ...}."
                )
            given = dict(zip(chosen, members, strict=True))
        self._check_views_named("feature_names", given, chosen)
        stored = variables.annotations.columns if variables.annotations else {}
        columns = {view: stored.get(name) for view, name in chosen.items()}
        for view, name in chosen.items():
            rows, orientation = matrices[view].shape[0], self.keys.get("orientation")
            if (dimnames := names_along(variables, name, rows, orientation)[1]) is not None:
                columns[view] = dimnames.tolist()
        for view, name in given.items():
            value, matrix = variables.array(name, "feature_names"), matrices[view]
            width = matrix.shape[1] if matrix.ndim == 2 else 1
            if math.prod(value.shape) != width or not (width == 1 or is_vector(value)):
                raise variables.error(
                    f"`feature_names`: '{name}' must list a name for each of the {width:,} columns "
                    f"of view '{view}'."
                )
            names = as_vector(value) if width == 1 else as_label_vector(value).values
            columns[view] = list(map(str, names.tolist()))
        return list(columns.values())

    def _check_views_named(self, key: str, named: Iterable[str], chosen: Iterable[str]) -> None:
        for view in named:
            if view not in chosen:
                raise ParameterError(
                    key,
                    f"{self.variables.path}: `{key}`: there is no view '{view}'. "
                    f"{suggest(view, chosen)}",
                )


def _row_vectors(variables: Variables, names: list[str], rows: int) -> tuple[str, ...]:
    """The vectors with a value for each row, without modalities' copies of `obs` columns."""
    leaves = variables.leaves
    return tuple(
        name
        for name in names
        if is_vector(leaves[name]) and rows in leaves[name].shape
        if leaves[name].dtype.kind in "biufU" and name.partition(":")[2] not in leaves
    )


def _left_out(finder: ViewFinder, names: list[str]) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    annotations = finder.variables.annotations
    for name in names:
        if annotations and (name in annotations.observed or name == IDS):
            continue
        by_reason.setdefault(finder.objection(name) or "not in `views`", []).append(name)
    for reason, names in by_reason.items():
        yield f"Left out, being {reason}: {finder.variables.listing(names)}."
