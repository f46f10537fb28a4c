"""A tuned model's predictions for a split's test rows, unaltered or under a condition."""

import copy
from dataclasses import dataclass, replace

import numpy as np

from mvbench.clock import work_clock
from mvbench.data.dataset import Dataset
from mvbench.data.undefined import naming_rows
from mvbench.data.views import Views
from mvbench.evaluation.conditions import ScoredRows, scored_rows
from mvbench.evaluation.embeddings import compact, embedded
from mvbench.evaluation.partition import Partition
from mvbench.evaluation.recipe import BoundCondition, Recipe
from mvbench.evaluation.transduction import depends_on_other_rows
from mvbench.evaluation.tuning import Tuned
from mvbench.records import Predictions
from mvbench.tasks.base import Arrays, ModelOutputs, Task


@dataclass(frozen=True)
class Predicted:
    """`filled` says that training means stood in for absent views."""

    predictions: Predictions
    filled: bool
    seconds: float


@dataclass
class Predictor:
    """Each batch goes to a new copy of the model, which so carries nothing from one to the next.

    `batch_dependent` becomes true once a row's prediction has depended on other test rows.
    """

    recipe: Recipe
    dataset: Dataset
    rows: Partition
    tuned: Tuned
    batch_dependent: bool = False

    def predict(self, condition: BoundCondition | None = None) -> Predicted:
        """In the data's order."""
        tuned, began = self._copy(), work_clock()
        test = scored_rows(self.dataset, self.rows, self.tuned.features.generators, condition)
        views, filled = tuned.features.for_learner(test.generated)
        outputs, ids = tuned.outputs(views), self.dataset.row_ids[self.rows.test]
        with naming_rows(test.source.views, ids[test.source.order]):
            predictions = self._stored(outputs, test.source.inverse)
        seconds = work_clock() - began
        is_drawn = condition is None and "embedding" in self.recipe.task.figures
        if is_drawn and (points := embedded(tuned.model, views)) is not None:
            embedding = {"embedding": compact(points)[test.source.inverse]}
            predictions = replace(predictions, arrays=predictions.arrays | embedding)
        if not self.batch_dependent and (condition is None or self._is_last_level(condition)):
            self.batch_dependent = self._depends_on_other_rows(test, outputs)
        return Predicted(predictions, filled, seconds)

    def _copy(self) -> Tuned:
        try:
            return copy.deepcopy(self.tuned)
        except Exception:  # Such as a model that holds a lock, or a tensor with a gradient.
            return self.tuned

    def _is_last_level(self, condition: BoundCondition) -> bool:
        line = condition.variant.line
        return condition is [c for c in self.recipe.conditions if c.variant.line == line][-1]

    def _depends_on_other_rows(self, test: ScoredRows, outputs: ModelOutputs) -> bool:
        def predict(views: Views) -> ModelOutputs:
            tuned, generated = self._copy(), replace(test.generated, views=views)
            return tuned.outputs(tuned.features.for_learner(generated, new=True)[0])

        # The learner's own pipeline may have drawn noise, which `predict` does not.
        known = None if self.recipe.learner.pipeline else outputs
        return depends_on_other_rows(predict, test.generated.views, known)

    def _stored(self, outputs: ModelOutputs, order: np.ndarray) -> Predictions:
        arrays = outputs.arrays([metric.spec for metric in self.recipe.metrics])
        arrays = {name: array[order] for name, array in arrays.items()}
        return on_rows(self.recipe.task, self.dataset, self.rows.test, self.tuned.classes, arrays)


def on_rows(
    task: Task, dataset: Dataset, rows: np.ndarray, classes: np.ndarray | None, arrays: Arrays
) -> Predictions:
    """A model's arrays for some rows of a data set, with what the store keeps of those rows."""
    ids, groups = np.asarray(dataset.row_ids[rows]), dataset.group_numbers[rows]
    predictions = Predictions(rows, ids, groups, arrays, classes)
    return task.with_targets(predictions, dataset.labels_of(rows))
