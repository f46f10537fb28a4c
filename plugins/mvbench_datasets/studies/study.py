"""`Study`: a data set's declaration, and the step from its tables to a `Dataset`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from mvbench import Citation, Dataset, DatasetSpec, InputError, ParameterError, Views, suggest
from mvbench.io import RemoteFile
from mvbench.parameters import TEXT, CountOrNone, list_of, one_of
from mvbench_datasets.user.arrays.values import Named, all_missing
from mvbench_datasets.user.gaps import IMPUTE

Paths = Mapping[str, Path]


@dataclass(frozen=True, eq=False)
class Tables:
    """A study's content. Everything is matched to the index of `labels`, which gives the rows.

    Attributes
    ----------
    views : for each, a DataFrame of numbers, a Series of texts, or a sparse matrix with row names.
        A row that a DataFrame lacks, or that has no value in it, has that view absent.
    labels, groups, folds : Series.
    """

    views: Mapping[str, Any]
    labels: Any
    groups: Any = None
    folds: Any = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Study:
    """Where a data set's files are, and how to read them.

    Attributes
    ----------
    read : a function from the files' paths, under the keys of `files`, to their content.
    continuous : whether the target is an amount, so that the set serves regression alone.
    leaking : the views that are left out unless they are asked for, each with the reason.
    notes, unranked : as in `Dataset`.
    """

    name: str
    summary: str
    citation: Citation | str
    files: Mapping[str, RemoteFile]
    read: Callable[[Paths], Tables]
    continuous: bool = False
    leaking: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    unranked: str = ""

    def spec(self) -> DatasetSpec:
        """This data set as the registry takes it."""
        summary = f"Regression: {self.summary}" if self.continuous else self.summary
        files = list(self.files.values())
        return DatasetSpec(
            self.name, self.load, summary=summary, citation=self.citation, files=files
        )

    def load(
        self,
        *,
        views: Annotated[Sequence[str] | None, list_of(TEXT) | one_of(None)] = None,
        per_group: CountOrNone = None,
        task: Annotated[str | None, TEXT | one_of(None)] = None,
    ) -> Dataset:
        """Fetch the files and read them.

        Parameters
        ----------
        views : the names of the views to keep. Default: all that do not give the label away.
        per_group : keep at most this many rows of each group, evenly spaced. Default: all.
        task : a run passes its own, and a continuous target is refused unless it is `regression`.
        """
        if self.continuous and task not in (None, "regression"):
            raise InputError(
                f"'{self.name}' has a continuous target, which {task} cannot use. Set 'task' to "
                "regression."
            )
        tables = self.read({key: file.fetch() for key, file in self.files.items()})
        chosen = list(views or (name for name in tables.views if name not in self.leaking))
        if unknown := [name for name in chosen if name not in tables.views]:
            hint = suggest(unknown[0], tables.views)
            raise ParameterError("views", f"views: no view named '{unknown[0]}'. {hint}")
        built, ids = _join({name: tables.views[name] for name in chosen}, tables.labels.index)
        notes = [*self.notes]
        if lost := len(tables.labels) - len(ids):
            notes.append(f"Rows that have none of these views, left out: {lost:,}.")
        notes += [
            f"The view '{name}' is left out unless the parameter 'views' names it: {reason}."
            for name, reason in self.leaking.items()
            if name not in chosen
        ]
        if per_group:
            kept = _evenly_spaced(_column(tables.groups, ids), per_group)
            notes.append(f"Up to {per_group:,} rows of each group: {len(kept):,} of {len(ids):,}.")
            built, ids = built[kept], ids[kept]
        leaks = [self.leaking[name] for name in chosen if name in self.leaking]
        unranked = "; ".join(filter(None, [self.unranked, *leaks]))
        return Dataset(
            built,
            _column(tables.labels, ids),
            groups=_column(tables.groups, ids),
            folds=_column(tables.folds, ids),
            ids=np.array(ids.tolist()),
            notes=tuple(notes),
            checksums={file.name: file.sha256 for file in self.files.values()},
            gaps=_gaps(built),
            warnings=(f"Scores with labels are optimistic: {unranked}.",) if unranked else (),
            unranked=unranked,
        )


def _join(tables: Mapping[str, Any], ids: Any) -> tuple[Views, Any]:
    """The views of those of `ids` that have any, and these ids."""
    arrays, columns, present, kinds = {}, [], [], {}
    for name, table in tables.items():
        there = np.ones(len(ids), dtype=bool)
        if isinstance(table, Named):
            row_of = {each: row for row, each in enumerate(np.asarray(table.names[0]).tolist())}
            arrays[name] = table.values.tocsr()[[row_of[each] for each in ids]]
            columns.append(None if table.names[1] is None else table.names[1].tolist())
        elif table.ndim == 1:
            arrays[name], kinds[name] = table.loc[ids].to_numpy(object), "text"
            columns.append(None)
        else:
            arrays[name] = table.reindex(ids).to_numpy(float)
            there = ~all_missing(arrays[name])
            columns.append(None if table.columns.dtype.kind == "i" else table.columns.tolist())
        present.append(there)
    mask = np.column_stack(present)
    kept = np.flatnonzero(mask.any(axis=1))
    views = Views(
        {name: array[kept] for name, array in arrays.items()},
        columns=columns,
        kinds=kinds,
        present=None if mask[kept].all() else mask[kept],
    )
    return views, ids[kept]


def _evenly_spaced(groups: np.ndarray | None, count: int) -> np.ndarray:
    """The positions of up to `count` rows of each group, from its first to its last."""
    if groups is None:
        raise ParameterError("per_group", "per_group: this data set has no groups. Use 'sample'.")
    kept = []
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        kept.append(rows[np.linspace(0, len(rows) - 1, min(count, len(rows))).round().astype(int)])
    return np.sort(np.concatenate(kept))


def _column(series: Any, ids: Any) -> Any:
    return None if series is None else np.array(series.loc[ids].tolist())


def _gaps(views: Views) -> dict[str, str]:
    """A message for each view that lacks values in rows that have it."""
    counts = {
        name: int(np.isnan(array[there]).sum())
        for name, array, there in zip(views.names, views.arrays, views.present.T, strict=True)
        if isinstance(array, np.ndarray) and array.dtype.kind == "f"
    }
    return {
        name: f"view '{name}' has missing values ({count:,}). To fill the gaps from the training "
        f"rows, add this to the data set's entry: views: [{IMPUTE}]"
        for name, count in counts.items()
        if count
    }
