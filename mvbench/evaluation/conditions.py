"""Altering test rows. It comes after the fit, and is the same for every learner."""

import numpy as np

from mvbench.data.dataset import Dataset
from mvbench.data.views import Views
from mvbench.evaluation.faults import running
from mvbench.evaluation.partition import Partition
from mvbench.evaluation.recipe import BoundCondition
from mvbench.learning.estimators import derive_seed


def altered_rows(condition: BoundCondition, dataset: Dataset, rows: Partition) -> Views:
    """The test rows under a condition, before any generator."""
    spec, test = condition.spec, dataset.views[rows.test]
    labels = [np.array(dataset.labels[rows.test])] if spec.needs_labels else []
    layout, seed = _layout(test), derive_seed(rows.seed, "condition", spec.name)
    with running(condition):
        made = spec.make(test, dataset.views[rows.train], seed, *labels, **condition.params)
        if not isinstance(made, Views) or _layout(made) != layout:
            raise ValueError(f"it must keep all rows, views and columns, but gave {made!r}")
    return made


def _layout(views: Views) -> tuple[object, ...]:
    return len(views), *views.names, *views.widths, *views.kinds
