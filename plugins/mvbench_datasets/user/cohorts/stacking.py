"""Putting a test cohort below the training cohort, with views, columns and classes matched."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from mvbench import InputError, Matrix, Views
from mvbench.io import CATEGORICAL, CategoricalColumn, first_few, folded, match_names
from mvbench_datasets.user.arrays import drop_same_columns
from mvbench_datasets.user.categories import are_symbols, canonical, is_numbering
from mvbench_datasets.user.cohorts.inheritance import counterpart
from mvbench_datasets.user.cohorts.reading import Cohort
from mvbench_datasets.user.targets import is_continuous


class Stack:
    """The two cohorts as one. `warnings` gathers reasons to doubt the test scores.

    With `one_new_code`, all categories that the training cohort lacks share a code, so that no
    row's code depends on the other rows.
    """

    def __init__(
        self, training: Cohort, test: Cohort, missing_views: bool, *, one_new_code: bool = False
    ) -> None:
        self.training, self.test, self.missing_views = training, test, missing_views
        self.one_new_code = one_new_code
        self.top, self.bottom = training.bundle, test.bundle
        self.notes: list[str] = []
        self.warnings: list[str] = []
        self.categories = {view: dict(coded) for view, coded in self.top.categories.items()}
        self.test_names = self._match_views()

    def cohort(self) -> Cohort:
        """The training rows and then the test rows, in the folds `train` and `test`."""
        top, bottom = self.top, self.bottom
        if lacking := [view for view in top.views.names if view not in self.test_names]:
            self.notes.append(f"The test cohort lacks the view {_shown(lacking)}.")
        bundle = replace(
            top,
            views=self.views(),
            labels=self._labels(),
            labeled=np.concatenate([top.labeled, bottom.labeled]),
            ids=self._ids(),
            groups=self._groups(),
            folds=np.repeat(["train", "test"], [len(top.views), len(bottom.views)]),
        )
        if (top.views.edges is None) != (bottom.views.edges is None):
            self.notes.append("Only one cohort has 'edges'. The other's rows have none.")
        notes = (
            f"The folds are train ({top.labeled.sum():,} rows) and test "
            f"({bottom.labeled.sum():,} rows). 'split: given' keeps them apart.",
            *top.notes,
            *(f"Test cohort: {note}" for note in bottom.notes),
            *self.notes,
        )
        test_gaps = {
            view: f"test: {bottom.gaps[name]}"
            for view, name in self.test_names.items()
            if name in bottom.gaps
        }
        gaps = test_gaps | dict(top.gaps)
        gaps = {view: gaps[view] for view in top.views.names if view in gaps}
        bundle = replace(bundle, notes=notes, gaps=gaps, categories=self.categories)
        return Cohort(bundle, layouts=self.training.layouts)

    def _match_views(self) -> dict[str, str]:
        """The test cohort's name for each view that it has."""
        training, test = self.top.views.names, self.bottom.views.names
        names = {view: name for view in training if (name := counterpart(view, test))}
        lacking = [view for view in training if view not in names]
        unknown = [name for name in test if name not in names.values()]
        # The members of a cell array are named by position, which shifts if one is left out.
        numbered = isinstance(self.bottom.reading.get("views"), str) and "view0" in test
        if unknown or (lacking and numbered):
            raise InputError(
                f"its views are {_shown(test)}, but the training cohort's are {_shown(training)}. "
                "Give them the same names, with views: {NAME: ..., ...}."
            )
        if lacking and not self.missing_views:
            raise InputError(
                f"it lacks the view {_shown(lacking)}. Add it to its 'views', or if its rows do "
                "not have it, add to 'params': missing_views: true"
            )
        return names

    def views(self) -> Views:
        """The views alone."""
        top, bottom, names = self.top.views, self.bottom.views, self.test_names
        present = np.zeros((len(bottom), top.n_views), bool)
        pairs = []
        for at, (view, upper) in enumerate(zip(top.names, top.arrays, strict=True)):
            if view in names:
                present[:, at] = bottom.present[:, bottom.position(names[view])]
                pairs.append(self._pair(view, names[view]))
            elif upper.ndim == 1:
                pairs.append((upper, np.full(len(bottom), "")))
            else:
                pairs.append((upper, sparse.csr_array((len(bottom), upper.shape[1]))))
        uppers, lowers = zip(*pairs, strict=True)
        below = Views(lowers, top.names, bottom.edges, kinds=top.kinds, present=present)
        columns = list(map(self._columns, top.names))
        return top.replace(arrays=uppers, columns=columns).followed_by(below)

    def _columns(self, view: str) -> tuple[str, ...] | None:
        """The training cohort's names for a view's columns, with the categories of both."""
        names = self.top.views.columns[self.top.views.position(view)]
        coded = self.categories.get(view)
        if not names or not coded:
            return names
        return tuple(
            CategoricalColumn(name, coded[at].tolist()) if at in coded else name
            for at, name in enumerate(names)
        )

    def _pair(self, view: str, name: str) -> tuple[Matrix, Matrix]:
        """A view's matrix in each cohort, with the same columns and the same codes."""
        top, bottom = self.top.views, drop_same_columns(self.top, view, self.bottom.views, name)
        at, there = top.position(view), bottom.position(name)
        upper, lower = top.arrays[at], bottom.arrays[there]
        if top.kinds[at] != bottom.kinds[there]:
            raise InputError(
                f"view '{view}' is {bottom.kinds[there]}, but {top.kinds[at]} in the training "
                "cohort. Give it the same 'kinds'."
            )
        if upper.ndim == 2:
            upper, lower = self._widened(view, name, upper, lower)
            order = self._column_order(view, top.columns[at], bottom.columns[there])
            if upper.shape[1] != lower.shape[1]:
                raise InputError(
                    f"view '{view}' has {lower.shape[1]:,} columns, but {upper.shape[1]:,} in the "
                    f"training cohort.{self._left_out()}"
                )
            lower = self._recoded(view, name, order, lower if order is None else lower[:, order])
        if _are_equal(upper, lower):
            raise InputError(
                f"view '{view}' holds the training cohort's own rows. Name the test cohort's "
                "files, sheet or variables."
            )
        return upper, lower

    def _widened(self, view: str, name: str, *matrices: Matrix) -> Iterable[Matrix]:
        """An svmlight file is only as wide as the highest index that it happens to use."""
        starts = {self.training.from_zero.get(view), self.test.from_zero.get(name)}
        if None in starts:
            return matrices
        if len(starts) > 1:
            raise InputError(
                f"view '{view}' has the index 0 in only one cohort's file, so their columns may "
                "be shifted. If both count from 0, add the pair 0:0 to a line of the other."
            )
        width = max(each.shape[1] for each in matrices)
        return [
            sparse.csr_array((m.data, m.indices, m.indptr), (m.shape[0], width)) for m in matrices
        ]

    def _column_order(
        self, view: str, training: Sequence[str] | None, test: Sequence[str] | None
    ) -> list[int] | None:
        """Where each training column stands in the test cohort, or None if in the same place."""
        if training == test:
            return None
        if training is None or test is None:
            if any(name.endswith(CATEGORICAL) for name in training or test or ()):
                raise InputError(f"view '{view}' has categorical columns in only one cohort.")
            self.notes.append(
                f"Only one cohort names the columns of '{view}': they go by position."
            )
            return None
        match = match_names(training, test, str if set(training) == set(test) else folded)
        if match.is_one_to_one:
            return match.positions
        faults = f" It lacks {_shown(match.missing)}." if match.missing else ""
        faults += f" It also has {_shown(match.unknown)}." if match.unknown else ""
        raise InputError(
            f"the columns of view '{view}' are not the training cohort's."
            f"{faults or ' Repeated names cannot be matched.'} Correct the headings, "
            f"or choose columns with 'views' or 'ignore'.{self._left_out()}"
        )

    def _left_out(self) -> str:
        """The notes on columns that only one cohort left out, which may be why they differ."""
        training, test = set(self.top.notes), set(self.bottom.notes)
        return "".join(
            f"\n{cohort} cohort: {note}"
            for cohort, notes in (("Training", training - test), ("Test", test - training))
            for note in sorted(notes)
            if "To keep it" in note
        )

    def _recoded(self, view: str, name: str, order: list[int] | None, matrix: Matrix) -> Matrix:
        """The test rows with the training cohort's codes. New categories get further ones."""
        columns = self.top.views.columns[self.top.views.position(view)] or ()
        if not (coded := self.top.categories.get(view)):
            return matrix
        is_sparse = sparse.issparse(matrix)
        matrix = matrix.tolil() if is_sparse else matrix.copy()
        for at, values in coded.items():
            known = values.tolist()
            own = self.bottom.categories[name][at if order is None else order[at]].tolist()
            spelt = _spelt_as(own, known, loose=not are_symbols(known))
            codes = {value: code for code, value in enumerate(known)}
            new = [codes.setdefault(spelt.get(value, value), len(codes)) for value in own]
            if self.one_new_code:
                new = [min(code, len(known)) for code in new]
            old = (matrix[:, [at]].toarray() if is_sparse else matrix[:, [at]]).ravel()
            recoded = np.append(new, np.nan)[np.nan_to_num(old, nan=-1).astype(int)]
            matrix[:, [at]] = recoded[:, None]
            heading, unseen = columns[at].removesuffix(CATEGORICAL), list(codes)[len(known) :]
            if unseen and self.one_new_code:
                self.notes.append(
                    f"Column '{heading}' has categories that training did not: {_shown(unseen)}."
                )
            elif unseen:
                self.categories[view][at] = np.array(list(codes), dtype=object)
                self.notes.append(
                    f"Column '{heading}' has the training cohort's codes throughout, and from "
                    f"{len(known)} on these new ones: {_shown(unseen)}."
                )
        return matrix

    def _labels(self) -> np.ndarray:
        top, bottom = self.top, self.bottom
        if not bottom.labeled.any():
            raise InputError("it has no labelled row.")
        if is_continuous(top.reading):
            return np.concatenate([top.labels, bottom.labels])
        known, own = (np.unique(each.labels[each.labeled]).tolist() for each in (top, bottom))
        spelt = _spelt_as(own, known)
        new = [label for label in own if label not in spelt]
        if new == own:
            raise InputError(
                f"its classes are {_shown(own)}, but the training cohort's are {_shown(known)}. "
                "Write the labels alike in both."
            )
        if new:
            self.warnings.append(
                f"The test cohort has classes that the training cohort lacks: {_shown(new)}. No "
                f"learner can predict them. Check that both write labels alike: training has "
                f"{_shown(known)}."
            )
        self.notes += [
            f"The test cohort's label '{label}' is the class '{spelt[label]}'."
            for label in own[:20]
            if spelt.get(label, label) != label
        ]
        # A row without a label gets any, since `labeled` hides it.
        spelt |= {label: label for label in new}
        lower = [spelt.get(label, known[0]) for label in bottom.labels.tolist()]
        return np.array([*top.labels.tolist(), *lower])

    def _ids(self) -> np.ndarray | None:
        for title, cells in self.training.identifiers.items():
            if title in self.test.identifiers:
                self._check_apart(title, cells, self.test.identifiers[title])
        top, bottom = self.top, self.bottom
        if top.ids is None and bottom.ids is None:
            return None
        if top.ids is not None and bottom.ids is not None:
            self._check_apart("'id'", top.ids, bottom.ids)
        training, test = (
            list(map(str, range(len(each.views)) if each.ids is None else each.ids.tolist()))
            for each in (top, bottom)
        )
        if set(training).isdisjoint(test):
            return np.array([*training, *test])
        return np.array([f"train:{each}" for each in training] + [f"test:{each}" for each in test])

    def _check_apart(self, what: str, *ids: np.ndarray) -> None:
        training, test = ([canonical(str(each)) for each in cells.tolist()] for cells in ids)
        if is_numbering(training) and is_numbering(test):
            return
        seen = set(training) - {""}
        shared = [text for text, key in zip(ids[1].tolist(), test, strict=True) if key in seen]
        if shared := list(dict.fromkeys(shared)):
            self.warnings.append(
                f"Both cohorts have {len(shared):,} of the values of {what}: {_shown(shared)}. If "
                "these are the same subjects, the test scores are too high. Remove them from one."
            )

    def _groups(self) -> np.ndarray | None:
        training, test = self.top.groups, self.bottom.groups
        if training is None and test is None:
            return None
        if training is None or test is None:
            raise InputError("only one cohort has 'groups'. Give them for both, or for neither.")
        # Groups are compared as text unless both are numbers. An unlabelled row may have none.
        if training.dtype.kind not in "biuf" or test.dtype.kind not in "biuf":
            training, test = training.astype(str), test.astype(str)
        if shared := np.intersect1d(training[self.top.labeled], test[self.bottom.labeled]).tolist():
            self.warnings.append(
                f"Both cohorts have {len(shared):,} of the groups: {_shown(shared)}. Under "
                "'split: given' it is skipped. Remove them from one cohort or, if they only share "
                "their names, rename them."
            )
        return np.concatenate([training, test])


def _spelt_as(own: list[Any], known: list[Any], loose: bool = True) -> dict[Any, Any]:
    """The `known` spelling of each of the `own` values that has one.

    An inexact match must be the only one on both sides. Unless `loose`, it must be a number.
    """
    exact = {str(each): each for each in known}
    alike = {canonical(str(each)): each for each in known}
    counts = Counter(canonical(str(each)) for each in (*known, *own))
    found = {}
    for value in own:
        key = canonical(str(value))
        if str(value) in exact:
            found[value] = exact[str(value)]
        elif key in alike and counts[key] == 2 and (loose or not any(map(str.isalpha, key))):
            found[value] = alike[key]
    return found


def _are_equal(upper: Matrix, lower: Matrix) -> bool:
    if upper.shape != lower.shape:
        return False
    if sparse.issparse(upper) or sparse.issparse(lower):
        return not np.nan_to_num((sparse.csr_array(upper) - sparse.csr_array(lower)).data).any()
    return np.array_equal(upper, lower, equal_nan=upper.ndim == 2)


def _shown(names: Sequence[Any]) -> str:
    return first_few(f"'{name}'" for name in names)
