"""One cell: tune, fit once, predict under each condition, score. A pure function of its inputs."""

import warnings
from dataclasses import replace

import numpy as np

from mvbench.clock import wall_clock
from mvbench.data.dataset import Dataset
from mvbench.errors import Unsuitable
from mvbench.evaluation.diagnostics import diagnostics_of
from mvbench.evaluation.faults import Fault, part_at_fault, recorded_warnings, running
from mvbench.evaluation.partition import Partition
from mvbench.evaluation.plain import as_plain
from mvbench.evaluation.predicting import Predictor
from mvbench.evaluation.recipe import Recipe
from mvbench.evaluation.scoring import Scorer
from mvbench.evaluation.tuning import Tuned, Tuner
from mvbench.evaluation.unsupervised import fit_and_assign
from mvbench.evaluation.view_cache import FitGenerators, fit_generators
from mvbench.records import ConditionOutcome, Level, Outcome, Predictions, Trial

Result = tuple[Outcome, Predictions | None]


def run_cell(
    recipe: Recipe, dataset: Dataset, rows: Partition, generate: FitGenerators = fit_generators
) -> Result:
    """Compute a cell. Whatever a plugin raises ends in the outcome."""
    began = wall_clock()
    # For plugins that draw from numpy's global state and have no `random_state`.
    np.random.seed(rows.seed)  # noqa: NPY002
    predictions = None
    with recorded_warnings() as told:
        try:
            with running(recipe.learner):
                scorer = Scorer(recipe.task, recipe.metrics)
                outcome, predictions = scorer.scored(*_predict(recipe, dataset, rows, generate))
        except (Exception, SystemExit) as error:
            outcome = outcome_of(error)
    seconds = wall_clock() - began
    told = list(dict.fromkeys([*told, *outcome.warnings]))
    return replace(outcome, warnings=tuple(told), total_seconds=seconds), predictions


def outcome_of(error: BaseException) -> Outcome:
    """The outcome of a cell that `error` stopped."""
    if isinstance(error, Unsuitable):
        return Outcome("skipped", str(error))
    part = part_at_fault(error)
    fault = Fault.of(error, part.plugin.name if part and part.plugin else "")
    return Outcome("failed", fault.reason, traceback=fault.traceback)


def _predict(
    recipe: Recipe, dataset: Dataset, rows: Partition, generate: FitGenerators
) -> tuple[Outcome, Predictions]:
    if not recipe.task.supervised:
        tuned, predictions, order_matters = fit_and_assign(recipe, dataset, rows)
        return replace(_outcome_of_fit(tuned), order_dependent=order_matters), predictions
    tuned = Tuner.of(recipe, dataset, rows, generate).tune()
    predictor = Predictor(recipe, dataset, rows, tuned)
    unaltered = predictor.predict()
    outcome = _outcome_of_fit(tuned)
    altered, under = _under_conditions(predictor)
    outcome = replace(
        outcome,
        predict_seconds=unaltered.seconds,
        altered=tuple(altered),
        batch_dependent=predictor.batch_dependent,
    )
    return outcome, replace(unaltered.predictions, altered=under)


def _outcome_of_fit(tuned: Tuned) -> Outcome:
    if defect := getattr(tuned.model, "defect_", ""):
        warnings.warn(defect, stacklevel=1)
    gap = getattr(tuned.model, "duality_gap_", None)
    diagnostics = diagnostics_of(tuned.model, tuned.features.train.names)
    if tuned.cutoff:
        diagnostics["threshold"] = tuned.cutoff.value
    return Outcome(
        "ok",
        params=as_plain(tuned.point),
        trials=tuple(Trial(as_plain(point), score) for point, score in tuned.trials),
        duality_gap=None if gap is None else float(gap),
        fit_seconds=tuned.fit_seconds,
        tuning_seconds=tuned.tuning_seconds,
        final_fit_seconds=tuned.final_fit_seconds,
        fits=tuned.fits,
        diagnostics=diagnostics,
    )


def _under_conditions(
    predictor: Predictor,
) -> tuple[list[ConditionOutcome], dict[Level, Predictions]]:
    """A failure under a condition costs that condition alone."""
    altered, under = [], {}
    for condition in predictor.recipe.conditions:
        at = condition.variant.at
        try:
            with running(predictor.recipe.learner):
                predicted = predictor.predict(condition)
            under[at] = predicted.predictions
            altered.append(ConditionOutcome(at, filled=predicted.filled))
        except Exception as error:
            lost = outcome_of(error)
            warnings.warn(f"no prediction under '{condition.name}': {lost.reason}", stacklevel=1)
            altered.append(ConditionOutcome(at, lost.status))
    return altered, under
