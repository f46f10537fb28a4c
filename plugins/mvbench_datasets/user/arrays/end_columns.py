"""Labels or row numbers that were saved as a matrix's first or last column."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mvbench import Matrix, Views
from mvbench_datasets.user.categories import FEWEST_ROWS

from .bundle import Bundle
from .labels import Labels, labels_in, same_classes


def drop_label_columns(bundle: Bundle) -> Bundle:
    """The bundle without such columns, but for those that would leave a view empty."""
    views, notes, dropped = bundle.views, list(bundle.notes), []
    for at in views.of_kind("features"):
        name, width = views.names[at], views.widths[at]
        reasons = {end: _reason(views.arrays[at][:, [end]], bundle) for end in (0, width - 1)}
        found = {end: reason for end, reason in reasons.items() if reason}
        for end, reason in found.items():
            where = f"column {end} (counting from 0) of view '{name}'"
            if len(found) < width:
                dropped.append((name, end))
                notes.append(f"Left out {where}: it is {reason}.")
            else:
                notes.append(f"Kept {where}, though it is {reason}: the view has no other.")
    if dropped:
        views = _without(views, dropped)
    return replace(bundle, views=views, notes=tuple(notes), dropped=tuple(dropped))


def drop_same_columns(training: Bundle, view: str, views: Views, name: str) -> Views:
    """Another cohort's `views`, of which `name` loses the columns that the training `view` lost."""
    ends = [end for each, end in training.dropped if each == view]
    at, known = views.position(name), training.views.position(view)
    if not ends or views.widths[at] != training.views.widths[known] + len(ends):
        return views
    own, wanted = views.columns[at], training.views.columns[known]
    if own and wanted:  # Named columns may come in another order.
        kept = set(wanted)
        others = [position for position, each in enumerate(own) if each not in kept]
        ends = others if len(others) == len(ends) else ends
    return _without(views, [(name, end) for end in ends])


def _reason(column: Matrix, bundle: Bundle) -> str:
    found = labels_in(column)
    if found is None or bundle.labeled.sum() < FEWEST_ROWS:
        return ""
    if found.values.dtype.kind != "f" and (np.diff(found.values) == 1).all():
        return "a running number"
    classes = len(np.unique(bundle.labels[bundle.labeled]))
    shared = (found.present & bundle.labeled).sum()
    if shared >= 2 * classes and same_classes(found, Labels(bundle.labels, bundle.labeled)):
        return "a copy of the label"
    return ""


def _without(views: Views, dropped: Sequence[tuple[str, int]]) -> Views:
    arrays, columns = list(views.arrays), list(views.columns)
    for at, name in enumerate(views.names):
        if ends := [end for view, end in dropped if view == name]:
            kept = np.delete(np.arange(views.widths[at]), ends)
            arrays[at] = arrays[at][:, kept]
            if names := columns[at]:
                columns[at] = tuple(names[position] for position in kept)
    return views.replace(arrays=arrays, columns=columns)
