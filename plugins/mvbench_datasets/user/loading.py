"""The `file` data set: its parameters, and the step from all rows to labelled and unlabelled."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from mvbench import Dataset, DatasetSpec, InputError, ParameterError, Unsuitable
from mvbench.io import COLUMNS, NAME_OR_POSITION
from mvbench.parameters import BOOLEAN, TEXT, Allowed, check_parameters, list_of, one_of
from mvbench_datasets.user import arrays
from mvbench_datasets.user.cohorts.inheritance import inherited, keys_of_test, shares_variables
from mvbench_datasets.user.cohorts.new_rows import NewRowReader
from mvbench_datasets.user.cohorts.reading import Cohort, Reader
from mvbench_datasets.user.cohorts.stacking import Stack
from mvbench_datasets.user.cohorts.training_frames import ROW_KEYS, has_frames, read_frames
from mvbench_datasets.user.formats.opening import holds_variables
from mvbench_datasets.user.kernels import kernel_warnings
from mvbench_datasets.user.keys import as_entry, without_nulls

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
_FALSE = Allowed("false", lambda value: value is False)
_COLUMN_OR_FILE = NAME_OR_POSITION | _PATH | _UNSET
_KEYS = Allowed("a mapping of these same keys", lambda value: isinstance(value, Mapping))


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
    label: Annotated[Any, NAME_OR_POSITION | _FALSE | _UNSET] = None,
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
    test: Annotated[Any, _PATH | _KEYS | _UNSET] = None,
    task: Annotated[str | None, TEXT | _UNSET] = None,
) -> Dataset:
    """Your own data: a table, a file of arrays (MAT, NPZ, HDF5, AnnData, R), or a file per view.

    `Dataset.from_frames` passes DataFrames and Series in place of the files.

    Parameters
    ----------
    path : the one file that holds the views. What the other parameters leave unsaid is found.
    views : for each view's name, its columns or variable in `path`; without `path`, its file.
    label : the column or variable that holds the labels. For clustering, `false` says that there
        are none, and without the key only one that is named as labels are is taken.
    labels : a file of labels, in which `label` picks the column.
    id : the column that names the rows. Several files are matched by it.
    groups : the column or file whose equal values keep rows together in every split.
    folds : the column or file with each row's fold.
    edges : a file of pairs of ids or, without `id`, of row positions.
    sheet : the sheet of a workbook.
    header : whether tables have a row of headings.
    ignore : columns, or variables, to leave out.
    categorical : columns of categories, to be coded for the `one-hot` view generator.
    orientation : whether the examples are the file's rows or its columns.
    encoding : that of text files, where it is not UTF-8, UTF-16 or Windows-1252.
    missing_views : take an id that a view's file lacks, or a row that is all missing in a view,
        for an absent view.
    present : a variable, or a column for each view, that is 1 where a row has the view.
    kinds : `features`, `kernel` or `text`, for all views or for some by name.
    feature_names : for each view, the file or variable that lists its columns' names.
    test : a test cohort's file, or its own keys. It inherits those that say how to read, and gives
        the folds `train` and `test`.
    task : `regression` reads the labels as numbers, and `clustering` needs none. A run passes its
        own task.
    """
    given = without_nulls(locals())
    if has_frames(views):
        return _from_frames(given)
    reader, own = Reader(), given.pop("test", None)
    _check_layout(given)
    may_hold_two_cohorts = own is None and not given.keys() & {"views", "label", "folds"}
    if may_hold_two_cohorts and (variables := reader.variables(given)):
        given |= arrays.paired_keys(variables, given)
        own = given.pop("test", None)
    if own is None:
        cohort = reader.read_training(given)
        return _dataset(cohort, reader.files.checksums, kernel_warnings(cohort.bundle.views, kinds))
    if folds is not None:
        raise ParameterError("folds", "'test' gives the folds train and test. Remove 'folds'.")
    return _with_test(reader, given, as_entry(own))


def _from_frames(given: dict[str, Any]) -> Dataset:
    """The data set of DataFrames. It has no checksums, and so a run takes one of its content."""
    others = {key: value for key, value in given.items() if key not in ("views", "id", *ROW_KEYS)}
    check_parameters(load_file, others)
    cohort = read_frames(given)
    return _dataset(cohort, {}, kernel_warnings(cohort.bundle.views, given.get("kinds")))


def _with_test(reader: Reader, given: dict[str, Any], own: dict[str, Any]) -> Dataset:
    """The data set of a training cohort and of a test cohort with its `own` keys."""
    with _blaming_test():
        if "test" in own or "folds" in own:
            raise InputError("a test cohort has no 'folds' or 'test' of its own.")
        check_parameters(load_file, {str(key): value for key, value in own.items()})
    shared = shares_variables(given, own)
    training = reader.read_training(given, arrays.variables_in(own) if shared else ())
    _check_stackable(training.bundle)
    reading = training.bundle.reading
    with _blaming_test():
        keys = keys_of_test({"label": training.label} | given, own)
        _check_layout(keys)
        test = reader.read(keys, arrays.variables_in(reading) if shared else ())
        _check_stackable(test.bundle)
        stack = Stack(training, test, bool(keys.get("missing_views")))
        both = stack.cohort()
    found, implied = test.bundle.reading, inherited(reading, own)
    explicit = {
        key: found.get(key)
        for key in {**found, **implied}
        # Unless given, `groups` is a proposal, which holds for both cohorts.
        if key in own or (key != "groups" and found.get(key) != implied.get(key))
    }
    both = replace(both, bundle=replace(both.bundle, reading={**reading, "test": explicit}))
    return _dataset(both, reader.files.checksums, stack.warnings)


def _check_stackable(cohort: arrays.Bundle) -> None:
    if not cohort.has_labels:
        raise InputError(
            "a test cohort needs labels in both cohorts. To cluster without labels, put all rows "
            "in one file and remove 'test'."
        )
    views = cohort.views
    # Two files cannot give a kernel's entries between the cohorts.
    if kernels := views.of_kind("kernel"):
        raise InputError(
            f"view '{views.names[kernels[0]]}' is a kernel, which cannot come in two cohorts. Give "
            "one square matrix over all rows, with 'folds' that are named train and test."
        )


@contextlib.contextmanager
def _blaming_test() -> Iterator[None]:
    try:
        yield
    except Unsuitable:
        raise
    except InputError as error:
        raise ParameterError("test", f"test: {error}") from None


def _check_layout(keys: Mapping[str, Any]) -> None:
    path, views = keys.get("path"), keys.get("views")
    if path is not None and holds_variables(Path(path)):
        return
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


def _dataset(cohort: Cohort, checksums: Mapping[str, str], warnings: Iterable[str]) -> Dataset:
    bundle = cohort.bundle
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
        bundle.labels[kept] if bundle.has_labels else None,
        groups=None if bundle.groups is None else bundle.groups[kept],
        folds=None if bundle.folds is None else bundle.folds[kept],
        ids=None if ids is None else ids[kept],
        unlabeled=unlabeled,
        unlabeled_groups=None if bundle.groups is None or kept.all() else bundle.groups[~kept],
        ungrouped=bundle.ungrouped,
        part=bundle.part,
        notes=tuple(notes),
        checksums=checksums,
        gaps=bundle.gaps,
        warnings=tuple(warnings),
        reading=_plain({key: each for key, each in bundle.reading.items() if key != "task"}),
        reader=NewRowReader(cohort, load_file),
    )


def _plain(value: Any) -> Any:
    """A parameter as a suite file could hold it."""
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


FILE = DatasetSpec("file", load_file, any_file=True)
