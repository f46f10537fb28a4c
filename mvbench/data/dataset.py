"""`Dataset`: views, their labels, and what else is known of the rows."""

import copy
import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mvbench.data.indexes import in_order, is_default
from mvbench.data.kernels import square_kernels
from mvbench.data.labels import as_row_values, as_targets, number_by_appearance
from mvbench.data.layout import Layout
from mvbench.data.provenance import Provenance
from mvbench.data.views import Views, as_views
from mvbench.errors import InputError


@dataclass(frozen=True, eq=False)
class Dataset(Provenance):
    """A multi-view data set. It also takes the keywords of `Provenance`.

    Attributes
    ----------
    views : the features. Absent rows are blanked, and kernels keep the labelled rows' columns.
    labels : each row's target: a class, which is any string or number, or a value to predict.
        None is for clustering alone.
    groups : rows that share a value stay together in every split, and tests count them as one.
    folds : the data set's own fold for each row.
    ids : a name for each row. Default: the DataFrames' index, or else its position.
    unlabeled : further rows, without labels, that semi-supervised learners may see.
    unlabeled_groups : each unlabelled row's group, where `groups` are given. A row is withheld
        along with its group. Any value that `groups` lacks stands for no group.
    """

    views: Views
    labels: Any = None
    groups: np.ndarray | None = None
    folds: np.ndarray | None = None
    ids: np.ndarray | None = None
    unlabeled: Views | None = None
    unlabeled_groups: np.ndarray | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        given = as_views(self.views)
        views, cut = square_kernels(given)
        object.__setattr__(self, "views", _without_index(views.blanked()))
        if self.labels is not None:
            labels = in_order(given.index, self.labels, "the labels")
            object.__setattr__(self, "labels", as_targets(labels, len(views)))
        if self.ids is None and given.index is not None and not is_default(given.index):
            object.__setattr__(self, "ids", given.index)
        unlabeled_index = None
        if self.unlabeled is not None:
            unlabeled = Layout.of(given).match(as_views(self.unlabeled), "the labelled rows have")
            object.__setattr__(self, "unlabeled", _without_index(cut(unlabeled).blanked()))
            unlabeled_index = unlabeled.index
        for name in ("groups", "folds", "ids", "unlabeled_groups"):
            if (values := getattr(self, name)) is not None:
                rows, index = len(views), given.index
                if name == "unlabeled_groups":
                    rows, index = len(self.unlabeled or ()), unlabeled_index
                values = as_row_values(in_order(index, values, name), rows, name)
                object.__setattr__(self, name, values)

    @staticmethod
    def from_frames(frames: Mapping[str, Any], labels: Any = None, **keys: Any) -> "Dataset":
        """From a DataFrame for each view, joined by index as the data set `file` joins by id.

        `labels`, and the keys `groups` and `folds`, are each a Series or the name of a column.
        Other keys are those of `file`, such as `task`, `categorical`, `kinds` and `missing_views`.
        """
        from mvbench.registry.catalogue import Registry

        if not (isinstance(frames, Mapping) and frames):
            raise InputError("from_frames takes a dict with a DataFrame for each view.")
        return Registry().file_reader().make(views=dict(frames), label=labels, **keys)

    def __len__(self) -> int:
        return len(self.views)

    def __repr__(self) -> str:
        labels = "no" if self.labels is None else f"{len(np.unique(self.labels))} distinct"
        return f"Dataset({self.views!r}, {labels} labels)"

    def labels_of(self, rows: np.ndarray) -> Any:
        """The labels of these rows, or None if the data set has none."""
        return None if self.labels is None else np.asarray(self.labels[rows])

    @property
    def row_ids(self) -> np.ndarray:
        """`ids`, or the rows' positions where there are none."""
        return np.arange(len(self)) if self.ids is None else self.ids

    @functools.cached_property
    def group_numbers(self) -> np.ndarray:
        """For each row, its group's number by first appearance; without groups, its position."""
        return np.arange(len(self)) if self.groups is None else number_by_appearance(self.groups)[1]

    def unlabeled_apart_from(self, rows: np.ndarray) -> np.ndarray:
        """A mask of the unlabelled rows that share no group with these labelled ones."""
        if self.groups is None or self.unlabeled_groups is None:
            return np.ones(len(self.unlabeled or ()), dtype=bool)
        withheld = set(self.groups[rows].tolist())
        return np.array([group not in withheld for group in self.unlabeled_groups.tolist()], bool)

    def check_finite(self, views: Views) -> None:
        """Raise an InputError if `views`, made from all of these rows, are not finite."""
        try:
            views.check_finite(self.ids if len(views) == len(self) else None)
        except InputError as error:
            own = [self.gaps[name] for name in views.names if name in self.gaps]
            raise InputError([*own, *self.gaps.values(), str(error)][0]) from None

    def subset(self, rows: np.ndarray) -> "Dataset":
        """The chosen rows, which keep their ids."""
        return replace(
            self,
            views=self.views[rows],
            labels=self.labels_of(rows),
            groups=None if self.groups is None else self.groups[rows],
            folds=None if self.folds is None else self.folds[rows],
            ids=self.row_ids[rows],
        )


def _without_index(views: Views) -> Views:
    """Learners must not see ids, which often tell the class or the order of the rows."""
    views = copy.copy(views)
    views.index = None
    return views
