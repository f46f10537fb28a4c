"""The `file` data set: its parameters, and the step from all rows to labelled and unlabelled."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from mvbench import Dataset, DatasetSpec, InputError, ParameterError, Views
from mvbench.io import COLUMNS, NAME_OR_POSITION
from mvbench.parameters import BOOLEAN, TEXT, Allowed, list_of, one_of
from mvbench_datasets.user import arrays
from mvbench_datasets.user.features import imputation
from mvbench_datasets.user.formats.opening import Files, holds_arrays
from mvbench_datasets.user.joining import Join

_UNSET = one_of(None)
_PATH = Allowed("a path", lambda value: isinstance(value, str | os.PathLike))
_ORIENTATION, _KIND = one_of("rows", "columns"), one_of("features", "kernel", "text")
_ENTRY = {"path": _PATH, "header": BOOLEAN, "columns": COLUMNS, "orientation": _ORIENTATION}
_ENTRY |= dict.fromkeys(("sheet", "variable", "encoding"), TEXT)
_FILE = _PATH | Allowed(
    "{path: PATH} with any of sheet, header, variable, encoding, orientation and columns",
    lambda value: (
        isinstance(value, Mapping)
        and "path" in value
        and all(key in _ENTRY and _ENTRY[key].test(each) for key, each in value.items())
    ),
)
_COLUMN_OR_FILE = NAME_OR_POSITION | _PATH | _UNSET
_ARRAY_KEYS = ("views", "label", "id", "groups", "folds", "edges", "orientation")


def _by_view(item: Allowed) -> Allowed:
    return Allowed(
        f"a mapping from views' names to {item.text}",
        lambda value: (
            isinstance(value, Mapping) and bool(value) and all(map(item.test, value.values()))
        ),
    )


_VIEWS = _by_view(COLUMNS | _FILE) | list_of(TEXT | _PATH) | TEXT | _UNSET
_EMPTY = Allowed("[]", lambda value: isinstance(value, list) and not value)
_LISTED = COLUMNS | _by_view(COLUMNS) | _EMPTY | _UNSET


def load_file(
    *,
    path: Annotated[Any, _PATH | _UNSET] = None,
    views: Annotated[Any, _VIEWS] = None,
    label: Annotated[Any, NAME_OR_POSITION | _UNSET] = None,
    labels: Annotated[Any, _FILE | _UNSET] = None,
    id: Annotated[Any, _COLUMN_OR_FILE] = None,
    groups: Annotated[Any, _COLUMN_OR_FILE] = None,
    folds: Annotated[Any, _COLUMN_OR_FILE] = None,
    edges: Annotated[Any, _PATH | _UNSET] = None,
    sheet: Annotated[str | None, TEXT | _UNSET] = None,
    header: Annotated[bool | None, BOOLEAN | _UNSET] = None,
    ignore: Annotated[Any, _LISTED] = None,
    categorical: Annotated[Any, _LISTED] = None,
    orientation: Annotated[str | None, _ORIENTATION | _UNSET] = None,
    encoding: Annotated[str | None, TEXT | _UNSET] = None,
    missing_views: Annotated[bool | None, BOOLEAN | _UNSET] = None,
    present: Annotated[Any, COLUMNS | _by_view(NAME_OR_POSITION) | _UNSET] = None,
    kinds: Annotated[Any, _KIND | _by_view(_KIND) | _UNSET] = None,
    feature_names: Annotated[Any, _PATH | _by_view(_PATH) | _UNSET] = None,
) -> Dataset:
    """Your own data: a table (CSV, xlsx, ARFF, svmlight), a MAT or NPZ file, or a file per view.

    Parameters
    ----------
    path : the one file that holds the views. What the other parameters leave unsaid is found.
    views : for each view's name, its columns or variable in `path`; without `path`, its file.
    label : the column or variable that holds the labels.
    labels : a file of labels, in which `label` picks the column.
    id : the column that names the rows. Several files are matched by it.
    groups : the column or file whose equal values keep rows together in every split.
    folds : the column or file with each row's fold.
    edges : a file of pairs of ids or, without `id`, of row positions.
    sheet : the sheet of a workbook.
    header : whether tables have a row of headings.
    ignore : columns to leave out.
    categorical : columns of categories, to be coded for the `one-hot` view generator.
    orientation : whether the examples are the file's rows or its columns.
    encoding : that of text files, where it is not UTF-8, UTF-16 or Windows-1252.
    missing_views : take an id that a view's file lacks, or a row that is all missing in a view,
        for an absent view.
    present : a variable, or a column for each view, that is 1 where a row has the view.
    kinds : `features`, `kernel` or `text`, for all views or for some by name.
    feature_names : for each view, the file or variable that lists its columns' names.
    """
    given = {key: value for key, value in locals().items() if value is not None}
    files = Files()
    if path is not None and holds_arrays(Path(path)):
        if unfit := [key for key in given if key not in ("path", *_ARRAY_KEYS)]:
            raise ParameterError(
                unfit[0],
                f"'{unfit[0]}' does not apply to a MAT, NPZ or NPY file given as 'path'. Name its "
                "variables with 'views' and 'label', or give views: {NAME: FILE} with 'labels'.",
            )
        keys = {key: given[key] for key in _ARRAY_KEYS if key in given}
        bundle = arrays.read_bundle(files.find(path), **keys)
        bundle = replace(bundle, reading={**given, **bundle.reading, "path": path})
        return _dataset(bundle, files, dict(_gaps_in(bundle.views, Path(path).name)))
    _check_layout(path, views)
    if path is None and not isinstance(views, Mapping):
        given["views"] = {Path(each).name.partition(".")[0]: each for each in views}
        if len(given["views"]) < len(views):
            raise ParameterError("views", "two files share a name. Write views: {NAME: FILE, ...}.")
    join = Join(given, files)
    return _dataset(join.bundle(), files, join.gaps)


def _gaps_in(views: Views, name: str) -> Iterator[tuple[str, str]]:
    for view in views.names:
        try:
            views.select([view]).check_finite()
        except InputError as error:
            yield view, f"{name}: {error} {imputation() * ('(NaN)' in str(error))}".rstrip()


def _check_layout(path: Any, views: Any) -> None:
    if path is None and views is None:
        raise ParameterError("path", "give 'path', or 'views' with a file for each view.")
    if path is None and not (_by_view(_FILE) | list_of(_PATH)).test(views):
        raise ParameterError("views", "without 'path', views maps each view's name to its file.")
    if path is not None and not (_by_view(COLUMNS) | _UNSET).test(views):
        raise ParameterError(
            "views",
            "in a table, views maps each view's name to its columns, as in "
            "{left: '0-16', right: 'b*'}.",
        )


def _dataset(bundle: arrays.Bundle, files: Files, gaps: Mapping[str, str]) -> Dataset:
    kept, notes = bundle.labeled, list(bundle.notes)
    views, unlabeled, ids = bundle.views, None, bundle.ids
    if not kept.all():
        views, unlabeled = views[kept], views[~kept]
        ids = np.arange(len(kept)) if ids is None else ids
        notes.append(
            f"Rows with no label: {len(unlabeled):,} of {len(kept):,}. They are unlabelled rows, "
            "which only semi-supervised learners see."
        )
        if (edges := bundle.views.edges) is not None:
            crossing = int((kept[edges[:, 0]] != kept[edges[:, 1]]).sum())
            notes.append(f"Edges between labelled and unlabelled rows, left out: {crossing:,}.")
    return Dataset(
        views,
        bundle.labels[kept],
        groups=None if bundle.groups is None else bundle.groups[kept],
        folds=None if bundle.folds is None else bundle.folds[kept],
        ids=None if ids is None else ids[kept],
        unlabeled=unlabeled,
        unlabeled_groups=None if bundle.groups is None or kept.all() else bundle.groups[~kept],
        ungrouped=bundle.ungrouped,
        part=bundle.part,
        notes=tuple(notes),
        checksums=files.checksums,
        gaps=gaps,
        reading=_plain(bundle.reading),
    )


def _plain(value: Any) -> Any:
    """A parameter as a suite file could hold it."""
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


FILE = DatasetSpec("file", load_file, any_file=True)
