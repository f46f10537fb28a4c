"""One cell: generate views, tune, fit, predict, score. A pure function of its inputs."""

import re
import time
import warnings
from dataclasses import replace

import numpy as np

from mvbench.data.dataset import Dataset
from mvbench.errors import Unsuitable
from mvbench.evaluation.faults import Fault, part_at_fault, running
from mvbench.evaluation.partition import Partition
from mvbench.evaluation.plain import as_plain
from mvbench.evaluation.recipe import Recipe
from mvbench.evaluation.scoring import ModelOutputs, missing_output
from mvbench.evaluation.tuning import tune
from mvbench.store.records import Outcome, Predictions, Trial

MAX_WARNINGS = 10

Result = tuple[Outcome, Predictions | None]


def run_cell(recipe: Recipe, dataset: Dataset, rows: Partition) -> Result:
    """Compute a cell. Whatever a plugin raises ends in the outcome."""
    began = time.perf_counter()
    # For plugins that draw from numpy's global state and have no `random_state`.
    np.random.seed(rows.seed)  # noqa: NPY002
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for for_developers in (DeprecationWarning, PendingDeprecationWarning, ResourceWarning):
            warnings.simplefilter("ignore", for_developers)
        try:
            with running(recipe.learner):
                outcome, predictions = _evaluate(recipe, dataset, rows)
        except (Exception, SystemExit) as error:
            outcome, predictions = outcome_of(error), None
    seconds = time.perf_counter() - began
    return replace(outcome, warnings=_distinct(caught), total_seconds=seconds), predictions


def outcome_of(error: BaseException) -> Outcome:
    """The outcome of a cell that `error` stopped."""
    if isinstance(error, Unsuitable):
        return Outcome("skipped", str(error))
    part = part_at_fault(error)
    fault = Fault.of(error, part.plugin.name if part and part.plugin else "")
    return Outcome("failed", fault.reason, traceback=fault.traceback)


def _evaluate(recipe: Recipe, dataset: Dataset, rows: Partition) -> Result:
    tuned = tune(
        recipe,
        dataset,
        train=rows.train,
        validation=rows.validation,
        unlabeled=rows.unlabeled,
        seed=rows.seed,
    )
    outputs = ModelOutputs(tuned.model, tuned.data.features(rows.test), tuned.data.classes)
    scores, row_values = outputs.evaluate(recipe.metrics, np.asarray(dataset.labels[rows.test]))
    for metric in recipe.metrics:
        if scores[metric.name] is None:
            needed = missing_output(metric.spec, tuned.model)
            cause = f"the learner gives no {needed}" if needed else "on these test rows"
            warnings.warn(f"{metric.name} is undefined: {cause}", stacklevel=1)
    if defect := getattr(tuned.model, "defect_", ""):
        warnings.warn(defect, stacklevel=1)
    gap = getattr(tuned.model, "duality_gap_", None)
    outcome = Outcome(
        "ok",
        scores=scores,
        params=as_plain(tuned.point),
        trials=tuple(Trial(as_plain(point), score) for point, score in tuned.trials),
        duality_gap=None if gap is None else float(gap),
        fit_seconds=tuned.fit_seconds,
    )
    return outcome, _predictions(recipe, dataset, rows.test, outputs, row_values)


def _predictions(
    recipe: Recipe,
    dataset: Dataset,
    test: np.ndarray,
    outputs: ModelOutputs,
    row_values: dict[str, np.ndarray],
) -> Predictions:
    specs, scores = [metric.spec for metric in recipe.metrics], outputs.scores
    # Pools are scored from what is stored, and rounding would tie the scores that a metric ranks.
    if scores is not None and not any(spec.needs_scores for spec in specs):
        scores = scores.astype(np.float32)
    predicted = np.searchsorted(outputs.classes, outputs.predicted)
    classes = np.asarray(np.union1d(outputs.classes, dataset.labels[test]))
    trained_on = Predictions(
        rows=test,
        ids=np.asarray(dataset.row_ids[test]),
        groups=dataset.group_numbers[test],
        classes=outputs.classes,
        labels=predicted,  # Until the classes include those that were never trained on.
        predicted=predicted,
        scores=scores,
        row_values=row_values,
        probabilities=outputs.probabilities if any(s.needs_probabilities for s in specs) else None,
    )
    return replace(trained_on.among(classes), labels=np.searchsorted(classes, dataset.labels[test]))


def _distinct(caught: list[warnings.WarningMessage]) -> tuple[str, ...]:
    """One line for each kind of warning. Those that differ only in their numbers are one kind."""
    kinds: dict[str, str] = {}
    for warning in caught:
        text = f"{warning.category.__name__}: {' '.join(str(warning.message).split())}"[:400]
        kinds.setdefault(re.sub(r"[-+\d.e]*\d", "", text), text)
    return tuple(kinds.values())[:MAX_WARNINGS]
