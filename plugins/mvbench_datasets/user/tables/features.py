"""Making views of a file's columns: which belong to them, and what to say of text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mvbench import InputError, Matrix, ParameterError
from mvbench.io import CategoricalColumn, first_few
from mvbench_datasets.user.categories import Categories, are_symbols, as_cased_code, as_code
from mvbench_datasets.user.formats.source import Source
from mvbench_datasets.user.gaps import ONE_HOT, Locator
from mvbench_datasets.user.tables.kinds import joined_text, kernel_columns
from mvbench_datasets.user.tables.roles import copies_of_label, examine_wide_table, identifier_kind


@dataclass(frozen=True)
class View:
    """A view as read. `categories` are by position."""

    values: Matrix
    present: np.ndarray
    locate: Locator
    names: tuple[str, ...] | None = None
    categories: Mapping[int, np.ndarray] = field(default_factory=dict)


@dataclass
class Features:
    """The views in one file.

    For each view, `orders` has the file's row for each of the data set's, or -1 where it is absent.
    """

    source: Source
    orders: Mapping[str, np.ndarray]
    kinds: Mapping[str, str]
    categorical: set[int]
    views: dict[str, np.ndarray] = field(default_factory=dict)

    def choose(self, views: Mapping[str, Any], labels: np.ndarray) -> None:
        """Settle each view's columns. A selection of None takes all that are unclaimed."""
        source = self.source
        codes = np.full(len(source), -1)
        for order in self.orders.values():
            codes[order[order >= 0]] = labels[order >= 0]
        examine_wide_table(source, codes)
        suspects = {at: kind for at in source.free() if (kind := identifier_kind(source, at))}
        suspects |= dict.fromkeys(copies_of_label(source, codes), "a copy of the label")
        suspects |= dict.fromkeys(source.binary, "binary data")
        for name, selection in views.items():
            if selection is None:
                columns, singled = np.arange(source.width), set[int]()
            else:
                columns, singled = source.select(selection, "views")
            for at in singled & source.taken.keys():
                if source.taken[at] == "label":
                    problem = f"view '{name}' names {source.title(at)}, which is the label."
                    raise ParameterError("views", f"{problem} Take it out of the view.")
            barred = {at for at, role in source.taken.items() if role in ("ignore", "present")}
            barred |= source.taken.keys() - singled
            if self.kinds[name] != "kernel":
                barred |= suspects.keys() - self.categorical - singled
            if self.kinds[name] == "text" and selection is None:
                barred |= {at for at in source.free() if not source.numbers(at)[1].any()}
            self.views[name] = columns[~np.isin(columns, list(barred))]
            if self.kinds[name] == "kernel":
                self.views[name] = kernel_columns(source, self.views[name], name)
            if not len(self.views[name]):
                raise InputError(
                    f"{source.name}: view '{name}' has no column besides labels, identifiers and "
                    "ignored ones. Name its columns one by one in 'views', or check the separator."
                )
        used = np.concatenate([*self.views.values(), [*source.taken]]).astype(int)
        unused = np.setdiff1d(np.arange(source.width), used)
        source.notes += [
            f"Left out {source.title(at)}: it is {suspects[at]}. To keep it, name it in 'views'."
            for at in sorted(suspects)
            if at in unused
        ]
        if len(others := np.setdiff1d(unused, list(suspects))):
            shown = first_few((repr(source.key(at)) for at in others), 8)
            source.notes.append(f"Columns in no view ({len(others):,}): {shown}.")

    def text_cells(self) -> dict[int, int]:
        """The first row with text in each feature that has any, and is not categorical."""
        found: dict[int, int] = {}
        written = list(set(self.source.written()) - self.categorical)
        for view, columns in self.views.items():
            if self.kinds[view] == "text":
                continue
            rows = np.setdiff1d(self.orders[view], [-1])
            for at in columns[np.isin(columns, written)].tolist():
                if (is_text := self.source.numbers(at)[1][rows]).any():
                    found[at] = int(rows[is_text.argmax()])
        return dict(sorted(found.items()))

    def text_problem(self, cells: Mapping[int, int]) -> str:
        """A message about the first of the `text_cells`."""
        column, row = next(iter(cells.items()))
        values, is_text = self.source.numbers(column)
        cell = self.source.text(column)[row][:60]
        problem = f"{self.source.place(row, column)}: {cell!r} is not a number."
        if np.isfinite(values).sum() > is_text.sum():
            problem += " Correct the cell, or empty it if the value is missing."
        return problem

    def build(self, view: str, listed: list[str] | None) -> View:
        """One view. `listed` has names for its columns, or for all of the file's."""
        source, columns, order = self.source, self.views[view], self.orders[view]
        is_kernel = self.kinds[view] == "kernel"
        columns = columns[order] if is_kernel else columns

        def cell(row: int, column: int) -> str:
            return source.place(order[row], columns[column])

        if self.kinds[view] == "text":
            return View(joined_text(source, columns, order), order >= 0, cell)
        coded, categories = {}, {}
        categorical = [] if is_kernel else list(self.categorical)
        for at in np.flatnonzero(np.isin(columns, categorical)).tolist():
            found = self._categories(columns[at], order)
            coded[int(columns[at])] = np.where(found.present, found.codes, np.nan)
            categories[at] = found.values
        matrix = source.matrix(columns, coded)
        matrix = matrix if np.array_equal(order, np.arange(len(source))) else matrix[order]
        names = None if is_kernel else self._names(view, listed, categories)
        return View(matrix, order >= 0, cell, names, categories)

    def _categories(self, column: int, order: np.ndarray) -> Categories:
        """A column's categories, for each of the file's rows. Absent rows have none."""
        rows = np.arange(len(self.source))
        rows[~np.isin(rows, order)] = -1
        found = self.source.categories(column, rows, as_code)
        if len(found.values) == 1 or are_symbols(found.values):
            found = self.source.categories(column, rows, as_cased_code)
        shown = first_few((f"{code} = {value}" for code, value in enumerate(found.values)), 10)
        self.source.notes.append(
            f"The categories of {self.source.title(column)} are coded {shown}. Unless the data set "
            f"has views: [{ONE_HOT}], learners take the codes for amounts."
        )
        self.source.notes += [
            f"{', '.join(map(repr, each))} are one category." for each in found.merged[:5]
        ]
        return found

    def _names(
        self, view: str, listed: list[str] | None, coded: Mapping[int, np.ndarray]
    ) -> tuple[str, ...] | None:
        source, columns = self.source, self.views[view].tolist()
        if listed is not None:
            unclaimed = [at for at in range(source.width) if at not in source.taken]
            choices = (columns, unclaimed, range(source.width))
            named = next((each for each in choices if len(each) == len(listed)), ())
            if not set(columns) <= set(named):
                raise ParameterError(
                    "feature_names",
                    f"feature_names lists {len(listed):,} names for view '{view}', which has "
                    f"{len(columns):,} columns. List one per column, with no heading.",
                )
            name_of = dict(zip(named, listed, strict=True))
            names = [name_of[at] for at in columns]
        elif source.names or coded:
            headings = source.names or [""] * source.width
            names = [headings[at] or f"column {at}" for at in columns]
        else:
            return None
        for at, categories in coded.items():
            names[at] = CategoricalColumn(names[at], categories.tolist())
        return tuple(names)


def as_ranges(columns: np.ndarray) -> int | str | list[int | str]:
    """Ascending positions as a suite would write them."""
    runs = np.split(columns, np.flatnonzero(np.diff(columns) != 1) + 1)
    written: list[int | str] = [
        int(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs
    ]
    return written[0] if len(written) == 1 else written
