"""Making views of a file's columns: which are features, and what to say of text and gaps."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from mvbench import InputError, Matrix, ParameterError
from mvbench.io import CATEGORICAL
from mvbench_datasets.user.categories import Categories
from mvbench_datasets.user.formats.source import Source
from mvbench_datasets.user.roles import copies_of_label, identifier_kind

IMPUTE = "{use: transform, params: {transformer: sklearn.impute.SimpleImputer}}"
ONE_HOT = "{use: one-hot}"


@dataclass
class Features:
    """The features in one file. `order` has its row for each of the data set's rows."""

    source: Source
    order: np.ndarray
    categorical: set[int]
    views: dict[str, np.ndarray] = field(default_factory=dict)

    def choose(self, views: Mapping[str, Any], labels: np.ndarray) -> None:
        """Settle each view's columns, which are all unclaimed ones where its selection is None."""
        source = self.source
        codes = np.empty_like(labels)
        codes[self.order] = labels
        doubts = {at: kind for at in source.free() if (kind := identifier_kind(source, at))}
        doubts |= dict.fromkeys(copies_of_label(source, codes), "a copy of the label")
        for name, selection in views.items():
            if selection is None:
                columns, singled = np.arange(source.width), set[int]()
            else:
                columns, singled = source.select(selection, "views")
            for at in singled & source.taken.keys():
                if source.taken[at] == "label":
                    problem = f"view '{name}' names {source.title(at)}, which is the label."
                    raise ParameterError("views", f"{problem} Take it out of the view.")
            ignored = {at for at, role in source.taken.items() if role == "ignore"}
            barred = (source.taken.keys() | (doubts.keys() - self.categorical)) - singled | ignored
            self.views[name] = columns[~np.isin(columns, list(barred))]
            if not len(self.views[name]):
                raise InputError(
                    f"{source.name}: view '{name}' has no column besides labels, identifiers and "
                    "ignored ones. Name its columns one by one in 'views', or check the separator."
                )
        unused = np.setdiff1d(np.arange(source.width), np.append(self._used(), list(source.taken)))
        source.notes += [
            f"Left out {source.title(at)}: it is {doubts[at]}. To keep it, name it in 'views'."
            for at in sorted(doubts)
            if at in unused
        ]
        if len(others := np.setdiff1d(unused, list(doubts))):
            shown = ", ".join(repr(source.key(at)) for at in others[:8])
            shown += ", ..." * (len(others) > 8)
            source.notes.append(f"Columns in no view ({len(others):,}): {shown}.")

    def _used(self) -> np.ndarray:
        return np.unique(np.concatenate(list(self.views.values())))

    def text_columns(self) -> list[int]:
        """The features that hold text, and are not known to be categorical."""
        written = np.intersect1d(self._used(), list(self.source.written())).astype(int).tolist()
        return [
            at for at in written if at not in self.categorical and self.source.numbers(at)[1].any()
        ]

    def text_problem(self, column: int) -> str:
        """Where the column's first text is."""
        values, is_text = self.source.numbers(column)
        row = int(is_text.argmax())
        stray = np.isfinite(values).sum() > is_text.sum()
        return (
            f"{self.source.place(row, column)}: {self.source.text(column)[row][:60]!r} is not a "
            f"number.{' Correct the cell, or empty it if the value is missing.' * int(stray)}"
        )

    def build(self, view: str) -> tuple[Matrix, list[str] | None, str]:
        """A view's matrix, its columns' names, and a message about its gaps if it has any."""
        source, columns = self.source, self.views[view]
        coded = {}
        for at in sorted(self.categorical.intersection(columns.tolist())):
            found = Categories.of(source.text(at))
            coded[at] = np.where(found.present, found.codes, np.nan)
            shown = ", ".join(f"{n} = {value}" for n, value in enumerate(found.values[:10]))
            source.notes.append(
                f"The categories of {source.title(at)} are coded {shown}"
                f"{', ...' * (len(found.values) > 10)}. Unless the data set has views: "
                f"[{ONE_HOT}], learners take the codes for amounts."
            )
        matrix = source.matrix(columns, coded)
        names = None
        if source.names or coded:
            names = [
                (source.names[at] if source.heading(at) else f"column {at}")
                + CATEGORICAL * (at in coded)
                for at in columns.tolist()
            ]
        return matrix[self.order], names, self._gaps(view, matrix)

    def _gaps(self, view: str, matrix: Matrix) -> str:
        if sparse.issparse(matrix):
            entries = matrix.tocoo()
            bad = ~np.isfinite(entries.data)
            rows, columns, values = entries.row[bad], entries.col[bad], entries.data[bad]
        else:
            rows, columns = np.nonzero(~np.isfinite(matrix))
            values = matrix[rows, columns]
        if not len(values):
            return ""
        first = int(np.isinf(values).argmax())
        place = self.source.place(rows[first], self.views[view][columns[first]])
        self.source.notes.append(f"Missing or infinite values in view '{view}': {len(values):,}.")
        if np.isinf(values[first]):
            return f"{place}: the value is infinite. Correct it, or empty the cell and impute it."
        remedy = imputation(*[ONE_HOT] * bool(self.categorical))
        return f"{place}: the value is missing ({len(values):,} in view '{view}'). {remedy}"


def imputation(*before: str) -> str:
    """The advice for missing values, with any generators that must come first."""
    return (
        "To fill the gaps from the training rows, add this to the data set, beside 'params': "
        f"views: [{', '.join([*before, IMPUTE])}]"
    )


def text_remedy(ignore: Any, categorical: Any) -> str:
    """The advice for text columns, given what each of the two parameters would then be."""
    ignore, categorical = (json.dumps(each, ensure_ascii=False) for each in (ignore, categorical))
    return (
        f"To leave text columns out, add to 'params': ignore: {ignore}\n"
        f"To encode them, add to 'params': categorical: {categorical}\n"
        f"and beside 'params': views: [{ONE_HOT}]"
    )


def as_ranges(columns: np.ndarray) -> int | str | list[int | str]:
    """Ascending positions as a suite would write them."""
    runs = np.split(columns, np.flatnonzero(np.diff(columns) != 1) + 1)
    written: list[int | str] = [
        int(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs
    ]
    return written[0] if len(written) == 1 else written
