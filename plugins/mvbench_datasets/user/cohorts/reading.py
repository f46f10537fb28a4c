"""Reading one cohort: the rows that one set of the `file` data set's keys describes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mvbench import ParameterError
from mvbench.io import Table
from mvbench_datasets.user import arrays
from mvbench_datasets.user.formats.opening import Files, holds_variables
from mvbench_datasets.user.formats.source import Source, TableSource
from mvbench_datasets.user.gaps import settle_gaps
from mvbench_datasets.user.keys import files_by_name
from mvbench_datasets.user.tables.joining import FileLayout, Join
from mvbench_datasets.user.tables.subjects import repeated_subjects, subject_cells
from mvbench_datasets.user.targets import is_continuous, may_lack_labels


@dataclass(frozen=True)
class Cohort:
    """Some rows, and what must be known to put another cohort's below them.

    Attributes
    ----------
    label : the label's column in a table, for a test cohort to inherit.
    identifiers : the cells of the unused ID columns.
    from_zero : for each view that is a whole svmlight file, whether its indices start at 0.
    layouts : those of the views' files, if they are tables.
    """

    bundle: arrays.Bundle
    label: str | int | None = None
    identifiers: Mapping[str, np.ndarray] = field(default_factory=dict)
    from_zero: Mapping[str, bool] = field(default_factory=dict)
    layouts: Mapping[str, FileLayout] = field(default_factory=dict)


class Reader:
    """Reads cohorts, and each file of arrays only once."""

    def __init__(self) -> None:
        self.files = Files()
        self._variables: dict[Path, arrays.Variables] = {}

    def variables(self, keys: Mapping[str, Any]) -> arrays.Variables | None:
        """The variables of the file `path`, if it holds arrays."""
        if "path" not in keys or not holds_variables(Path(keys["path"])):
            return None
        if (path := Path(keys["path"])) not in self._variables:
            self._variables[path] = arrays.read_variables(self.files.find(path))
        return self._variables[path]

    def read_training(self, keys: Mapping[str, Any], besides: Sequence[str] = ()) -> Cohort:
        """As `read`, for the cohort that settles which columns are features."""
        cohort = self.read(keys, besides)
        if cohort.layouts:  # A table's columns were chosen as it was read.
            return cohort
        return replace(cohort, bundle=arrays.drop_label_columns(cohort.bundle))

    def read(
        self, keys: Mapping[str, Any], besides: Sequence[str] = (), *, labeled: bool = True
    ) -> Cohort:
        """The cohort that `keys` describe. The variables `besides` are another cohort's."""
        if keys.get("label") is False and not may_lack_labels(keys):
            raise ParameterError(
                "label",
                "only clustering does without labels, so 'label' cannot be false. Name the labels, "
                "or set 'task' to clustering.",
            )
        if keys.get("label") is False and "labels" in keys:
            raise ParameterError("label", "'label' is false, but 'labels' gives some. Remove one.")
        if (variables := self.variables(keys)) is None:
            return self._read_tables(keys)
        own = {key: value for key, value in keys.items() if key != "path"}
        if unfit := [key for key in own if key not in arrays.KEYS]:
            raise ParameterError(
                unfit[0],
                f"'{unfit[0]}' does not apply to a file of arrays given as 'path'. Name its "
                "variables with 'views' and 'label', or give views: {NAME: FILE} with 'labels'.",
            )
        bundle = arrays.read_bundle(variables, besides, labeled=labeled, **own)
        bundle = replace(bundle, reading={"path": keys["path"], **bundle.reading})
        cells = [partial(_cell, variables.path.name, view) for view in bundle.views.names]
        bundle = settle_gaps(bundle, cells, keys)
        if not labeled or not bundle.unused:
            return Cohort(bundle)
        vectors = _as_table(variables, bundle.unused)
        classes = 0 if is_continuous(keys) else np.unique(bundle.labels, return_inverse=True)[1]
        codes = np.where(bundle.labeled, classes, -1)
        repeated = repeated_subjects(vectors, vectors.free(), np.arange(len(vectors)), codes)
        if repeated and "groups" not in keys:
            reading = {**bundle.reading, "groups": repeated.key}
            bundle = replace(bundle, reading=reading, ungrouped=repeated.warning)
        # Where two cohorts share a file, an unused vector may be either's.
        return Cohort(bundle, identifiers={} if besides else subject_cells(vectors))

    def _read_tables(self, keys: Mapping[str, Any]) -> Cohort:
        if "path" not in keys and not isinstance(keys["views"], Mapping):
            keys = {**keys, "views": files_by_name(keys["views"])}
        join = Join(keys, self.files)
        bundle, first, from_zero = join.bundle(), join.first, {}
        for view, width in zip(bundle.views.names, bundle.views.widths, strict=True):
            source = join.sources[join.inputs.file_of[view]]
            if source.from_zero is not None and width == source.width - 1:
                from_zero[view] = source.from_zero
        format_fixes_label = first.label is not None and not first.names and "labels" not in keys
        return Cohort(
            bundle,
            label=None if format_fixes_label else bundle.reading.get("label"),
            identifiers={} if "id" in keys else subject_cells(first),
            from_zero=from_zero,
            layouts={name: join.layout(name) for name in join.sources},
        )


def _as_table(variables: arrays.Variables, names: Sequence[str]) -> Source:
    """Some vectors of one length, as a table's columns."""
    vectors = [arrays.as_label_vector(variables.leaves[name]) for name in names]
    text = np.dtypes.StringDType()
    cells = np.column_stack([np.where(there, each.astype(text), "") for each, there in vectors])
    lines = np.arange(len(cells)) + variables.first_row
    return TableSource(Table(variables.path.name, tuple(names), cells, lines, decimal="."))


def _cell(file: str, view: str, row: int, column: int) -> str:
    return f"{file}, view '{view}', row {row}, column {column} (counting from 0)"
