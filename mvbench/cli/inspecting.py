"""What `mvbench inspect` prints."""

import textwrap

import numpy as np
from scipy import sparse
from tabulate import tabulate

from mvbench.cli.messages import tell
from mvbench.data.audit import audit
from mvbench.data.dataset import Dataset

_MOST_CLASSES = 30


def describe(name: str, data: Dataset) -> None:
    """Print a data set's views, classes and audit. A leak goes to standard error too."""
    classes, counts = np.unique(data.labels, return_counts=True)
    facts = [f"{len(data):,} rows", f"{len(classes)} classes"]
    for count, what in (
        (data.unlabeled and len(data.unlabeled), "more rows without a label"),
        (data.groups is not None and len(np.unique(data.groups)), "groups"),
        (data.folds is not None and len(np.unique(data.folds)), "folds"),
        (data.views.edges is not None and len(data.views.edges), "edges"),
    ):
        facts += [f"{count:,} {what}"] if count else []
    print(f"{name}: {', '.join(facts)}\n")
    headers = ["view", "columns", "stored", "lowest", "highest", "missing"]
    rows = [_view_row(*each) for each in zip(data.views.names, data.views.arrays, strict=True)]
    print(tabulate(rows, headers, disable_numparse=[0], floatfmt=".4g"), end="\n\n")
    sizes = [f"{label} ({count:,})" for label, count in zip(classes, counts, strict=True)]
    rest = f", ... (the smallest has {counts.min()})" if sizes[_MOST_CLASSES:] else ""
    print(textwrap.fill(f"Classes: {', '.join(sizes[:_MOST_CLASSES])}{rest}", 100), end="\n\n")
    found = audit(data)
    for sentence in filter(None, [found.leak_warning(name), *data.notes, *found.remarks()]):
        print(textwrap.fill(sentence, 100, initial_indent="- ", subsequent_indent="  "))
    if found.leaks:
        tell(f"Warning: {name} has a label leak.")


def _view_row(name: str, array: np.ndarray) -> list[object]:
    is_sparse = sparse.issparse(array)
    values = np.asarray(array.data) if is_sparse else array
    share = values.size / np.prod(array.shape, dtype=float)
    zero = [0.0] if share < 1 else []
    low, high = (each.reduce(values, axis=None, initial=np.nan) for each in (np.fmin, np.fmax))
    stored = f"sparse, {share:.2%} non-zero" if is_sparse else "dense"
    ends = np.fmin.reduce([low, *zero]), np.fmax.reduce([high, *zero])
    return [name, array.shape[1], stored, *ends, int(np.isnan(values).sum())]
