"""Altering test rows. It comes after the fit, and is the same for every learner."""

from dataclasses import dataclass, replace

import numpy as np

from mvbench.data.dataset import Dataset
from mvbench.data.views import Views
from mvbench.evaluation.faults import running
from mvbench.evaluation.partition import Partition
from mvbench.evaluation.pipeline import FittedPipeline, Generated
from mvbench.evaluation.recipe import BoundCondition
from mvbench.evaluation.shuffling import Shuffled
from mvbench.learning.estimators import derive_seed


@dataclass(frozen=True)
class ScoredRows:
    """A split's test rows in their random order, before and after the data set's generators."""

    source: Shuffled
    generated: Generated


def scored_rows(
    dataset: Dataset,
    rows: Partition,
    generators: FittedPipeline,
    condition: BoundCondition | None = None,
) -> ScoredRows:
    """The test rows, unaltered or under a condition."""
    test, labels = dataset.views[rows.test], dataset.labels[rows.test]
    if condition and not condition.generated:
        test = altered(condition, test, dataset.views[rows.train], labels, rows.seed)
    source = Shuffled.of(test, rows.seed, condition.spec.name if condition else "test")
    made = generators.transform(source.views)
    if condition and condition.generated:
        train = generators.train.views[:]
        views = altered(condition, made.views, train, labels[source.order], rows.seed)
        made = replace(made, views=views)
    return ScoredRows(source, made)


def altered(
    condition: BoundCondition, test: Views, train: Views, labels: np.ndarray, seed: int
) -> Views:
    """What a condition makes of test rows."""
    spec, layout = condition.spec, _layout(test)
    given = [test, train, derive_seed(seed, "condition", spec.name)]
    if spec.needs_labels:
        given.append(np.array(labels))
    with running(condition):
        made = spec.make(*given, **condition.params)
        if not isinstance(made, Views) or _layout(made) != layout:
            raise ValueError(f"it must keep all rows, views and columns, but gave {made!r}")
    return made


def _layout(views: Views) -> tuple[object, ...]:
    return len(views), *views.names, *views.widths, *views.kinds
