"""A cell of a task that is not supervised: the rows that are fitted are those that are scored.

Generators, tuning and the learner get a data set of those rows alone, shuffled and without labels.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mvbench.data.dataset import Dataset
from mvbench.data.labels import number_by_appearance
from mvbench.data.views import Views
from mvbench.evaluation.embeddings import compact, embedding_of
from mvbench.evaluation.features import Features, build_learner, pick_views
from mvbench.evaluation.fitting import FoldData
from mvbench.evaluation.partition import Partition
from mvbench.evaluation.predicting import on_rows
from mvbench.evaluation.recipe import Recipe
from mvbench.evaluation.row_order import depends_on_order
from mvbench.evaluation.shuffling import Shuffled
from mvbench.evaluation.tuning import HeldOut, Tuned, Tuner
from mvbench.evaluation.view_cache import fit_generators
from mvbench.learning.estimators import derive_seed, seed_unset
from mvbench.records import Predictions

_PROBED_ROWS, _PROBED_PER_CLUSTER = 200, 4


@dataclass(frozen=True, eq=False)
class Hidden:
    """A split as learners meet it. `source` has each row's position in the whole data set."""

    dataset: Dataset
    rows: Partition
    source: np.ndarray

    @classmethod
    def of(cls, dataset: Dataset, rows: Partition) -> "Hidden":
        shuffled = Shuffled.of(dataset.views[rows.train], rows.seed, "fitted")
        source, every = rows.train[shuffled.order], np.arange(len(rows.train))
        groups = None if dataset.groups is None else number_by_appearance(dataset.groups[source])[1]
        hidden = Dataset(
            shuffled.views, None, groups, ids=dataset.row_ids[source], gaps=dataset.gaps
        )
        return cls(hidden, replace(rows, train=every, test=every), source)


@dataclass
class _FittedRowsTuner(Tuner):
    """Scores each point on the rows that it was fitted on. Only an oracle has their `labels`."""

    labels: Any = None

    def _folds(self) -> Iterator[tuple[FoldData, HeldOut]]:
        views = pick_views(self.recipe.learner, self._data.generators.train.views)
        yield self._data, HeldOut(views, self.labels, self.dataset.row_ids)

    def _prepared(self, features: Features, held: HeldOut) -> Views:
        return held.views


def fit_and_assign(
    recipe: Recipe, dataset: Dataset, rows: Partition
) -> tuple[Tuned, Predictions, bool]:
    """The tuned model, its clusters in the data's order, and whether the rows' order matters.

    That is tried, and the embedding is kept, only in the fit on all rows.
    """
    hidden = Hidden.of(dataset, rows)
    tuner = _FittedRowsTuner.of(recipe, hidden.dataset, hidden.rows, fit_generators)
    tuner.labels = dataset.labels_of(hidden.source) if recipe.learner.oracle else None
    tuned = tuner.tune()
    outputs = tuned.outputs(tuned.features.generators.train.views)
    arrays, order_matters = outputs.arrays([metric.spec for metric in recipe.metrics]), False
    if len(rows.train) == len(dataset):
        if (embedding := embedding_of(tuned.model, len(dataset))) is not None:
            arrays["embedding"] = compact(embedding)
        order_matters = _order_matters(recipe, tuned, outputs.predicted.max() + 1, rows.seed)
    arrays = {name: array[np.argsort(hidden.source)] for name, array in arrays.items()}
    arrays["predicted"] = number_by_appearance(arrays["predicted"])[1]
    return tuned, on_rows(recipe.task, dataset, rows.train, None, arrays), order_matters


def _order_matters(recipe: Recipe, tuned: Tuned, clusters: int, seed: int) -> bool:
    """On the first few of the shuffled rows."""

    def fit(views: Views, trial: int) -> Any:
        model = build_learner(recipe.learner, tuned.point, seed)
        # Under a seed that the suite fixes, a shuffle alone would move a random start.
        seed_unset(model, derive_seed(seed, "row order", trial), also_set=True)
        recipe.task.fit(model, views, None)
        return model

    rows = tuned.features.train[: max(_PROBED_ROWS, _PROBED_PER_CLUSTER * clusters)]
    try:
        return depends_on_order(fit, rows)
    except Exception:  # So few rows need not suit its parameters.
        return False
