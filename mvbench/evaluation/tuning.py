"""Choosing a grid point, and fitting the model there. The test rows are not an input here."""

import functools
import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mvbench.clock import work_clock
from mvbench.data.dataset import Dataset
from mvbench.data.rows import Rows
from mvbench.data.undefined import naming_rows
from mvbench.data.views import Views
from mvbench.evaluation.features import Features, grid_for
from mvbench.evaluation.fitting import FoldData, Stopwatch, shared_fits
from mvbench.evaluation.grid import Point, probes, size_of
from mvbench.evaluation.label_noise import with_label_noise
from mvbench.evaluation.partition import Partition, tuning_folds
from mvbench.evaluation.recipe import Bound, BoundLearner, Recipe, Tuning
from mvbench.evaluation.scoring import score, with_positive
from mvbench.evaluation.search import run_search
from mvbench.evaluation.shuffling import Shuffled
from mvbench.evaluation.view_cache import FitGenerators, fit_generators
from mvbench.learning.folds import Fold
from mvbench.specs import MetricSpec
from mvbench.tasks.base import Calibration, ModelOutputs, Outputs, Task


@dataclass(frozen=True)
class Tuned:
    """The chosen model, what prepares rows for it, and each tried point's validation score.

    `fit_seconds` sums all `fits`. `tuning_seconds` is all the time beside the final fit.
    """

    task: Task
    model: Any
    features: Features
    classes: np.ndarray | None
    calibration: Calibration | None
    point: Point
    trials: list[tuple[Point, float | None]]
    fits: int
    fit_seconds: float
    tuning_seconds: float
    final_fit_seconds: float
    cutoff: Any = None

    def outputs(self, views: Views) -> ModelOutputs:
        """What the model says of rows that `features` has prepared."""
        outputs = self.task.outputs(self.model, views, self.classes, self.calibration)
        outputs.cutoff = self.cutoff
        return outputs


def adjusting_folds(
    task: Task, learner: BoundLearner, rows: Rows, tuning: Tuning, seed: int
) -> list[Fold]:
    """The folds on whose held-out scores a learner's calibration and threshold are learnt."""
    learns_threshold = not isinstance(learner.threshold, float | None)
    method = "threshold" if learns_threshold else learner.calibrate
    return task.calibration_folds(method, rows, tuning.folds, seed) if method else []


@dataclass(frozen=True)
class HeldOut:
    """The rows on which a fold is scored, in their random order."""

    views: Views
    labels: Any
    ids: np.ndarray


@dataclass
class Tuner:
    """Tunes on `train`. Under `half-test`, points are scored on `validation` and not refitted."""

    recipe: Recipe
    dataset: Dataset
    train: np.ndarray
    validation: np.ndarray
    unlabeled: np.ndarray
    seed: int
    generate: FitGenerators

    @classmethod
    def of(
        cls,
        recipe: Recipe,
        dataset: Dataset,
        rows: Partition,
        generate: FitGenerators = fit_generators,
    ) -> Self:
        """A tuner that knows all of a split but its test rows, and only the noisy labels."""
        dataset = with_label_noise(dataset, rows, recipe.label_noise)
        return cls(
            recipe, dataset, rows.train, rows.validation, rows.unlabeled, rows.seed, generate
        )

    def __post_init__(self) -> None:
        self._clock, self._rows = Stopwatch(), self.recipe.task.rows(self.dataset, self.train)
        self._data = self._fold(self.train, self.train[:0])
        self._trials: list[tuple[Point, float | None]] = []
        self._kept_folds: list[tuple[FoldData, HeldOut]] | None = None
        self._best: tuple[tuple[float, int], Any, Features] | None = None

    def tune(self) -> Tuned:
        """Fit the learner at the best point that the search tries. Ties go to the first."""
        learner, data, clock = self.recipe.learner, self._data, self._clock
        axes = grid_for(learner, lambda: data.features({}).train)
        began, point = work_clock(), probes(axes)[0]
        if size_of(axes) > 1:
            run_search(self.recipe.tuning.search, learner, axes, self.seed, self._score)
            metric = self.recipe.tuning_metric
            point, best = max(self._trials, key=lambda trial: _merit(metric, trial[1]))
            if best is None:
                warnings.warn(
                    f"tuning had no rows on which {metric.name} is defined, so it took the first "
                    "point",
                    stacklevel=1,
                )
        calibration, cutoff = self._adjustments(list(self._held_out_outputs(point)))
        tuning_seconds = work_clock() - began if clock.fits else 0.0
        before = clock.seconds if clock.fits else 0.0
        if self._best:
            _, model, features = self._best
            self._set_free(model, point)
        else:
            [model], features = data.fit([point]), data.features(point)
        return Tuned(
            task=self.recipe.task,
            model=model,
            features=features,
            classes=data.classes,
            calibration=calibration,
            cutoff=cutoff,
            point=point,
            trials=self._trials,
            fits=clock.fits,
            fit_seconds=clock.seconds,
            tuning_seconds=tuning_seconds,
            final_fit_seconds=clock.seconds - before,
        )

    def _score(self, points: list[Point]) -> list[float]:
        metric, learner = self.recipe.tuning_metric, self.recipe.learner
        if metric.spec.needs_probabilities:
            adjusted = learner.calibrate is not None
        elif metric.spec.needs_uncertainty:
            adjusted = learner.calibrate is not None or learner.threshold is not None
        else:
            adjusted = learner.threshold is not None and not metric.spec.needs_scores
        by_point: list[list[float | None]] = [[] for _ in points]
        for fold, held in self._folds():
            for at, model, outputs in self._outputs(fold, points, held):
                with naming_rows(held.views, held.ids):
                    if adjusted:  # On the rows that score it: one or two numbers overfit little.
                        with warnings.catch_warnings(action="ignore"):
                            outputs.cutoff = self._adjustments([(outputs, held.labels)])[1]
                    value = score(metric, outputs, held.labels)
                by_point[at].append(value)
                rank = _merit(metric, value), -len(self._trials) - at
                if fold is self._data and (not self._best or rank > self._best[0]):
                    self._best = rank, model, fold.features(points[at])
        means = list(map(_mean, by_point))
        self._trials += zip(points, means, strict=True)
        return [_merit(metric, mean) for mean in means]

    def _outputs(
        self, fold: FoldData, points: Sequence[Point], held: HeldOut
    ) -> Iterator[tuple[int, Any, ModelOutputs]]:
        """Each point's position, model and outputs on `held`, which hold until the next."""
        for fits in shared_fits(self.recipe.learner, points):
            firsts = [points[positions[0]] for positions in fits]
            views = self._prepared(fold.features(firsts[0]), held)
            for model, positions in zip(fold.fit(firsts), fits, strict=True):
                for at in positions:
                    self._set_free(model, points[at])
                    yield at, model, self.recipe.task.outputs(model, views, fold.classes, None)

    def _prepared(self, features: Features, held: HeldOut) -> Views:
        return features(held.views[:])

    def _folds(self) -> Iterator[tuple[FoldData, HeldOut]]:
        """One at a time, unless a search comes back for more: then they are kept."""
        if not self.recipe.tuning.refits:
            return iter([(self._data, self._held_out(self.validation))])
        folds = self._made(tuning_folds(self._rows, self.recipe.tuning, self.seed), only_rank=True)
        if self._trials and self._kept_folds is None:
            self._kept_folds = list(folds)
        return folds if self._kept_folds is None else iter(self._kept_folds)

    def _made(
        self, folds: list[Fold], *, only_rank: bool = False
    ) -> Iterator[tuple[FoldData, HeldOut]]:
        for fitting, choosing in folds:
            held = self.train[choosing]
            yield self._fold(self.train[fitting], held, only_rank), self._held_out(held)

    def _held_out(self, rows: np.ndarray) -> HeldOut:
        shuffled = Shuffled.of(self.dataset.views[rows], self.seed, "held out")
        rows = rows[shuffled.order]
        labels = np.asarray(self.dataset.labels[rows])
        return HeldOut(shuffled.views, labels, self.dataset.row_ids[rows])

    def _fold(self, fitting: np.ndarray, choosing: np.ndarray, only_rank: bool = False) -> FoldData:
        dataset, seen = self.dataset, self.unlabeled
        if len(choosing):  # Further unlabelled rows stay out of a fold along with their group.
            apart = np.append(np.full(len(dataset), True), dataset.unlabeled_apart_from(choosing))
            seen = seen[apart[seen]]
        return FoldData(
            self.recipe,
            dataset,
            fitting,
            seen,
            self.seed,
            self._clock,
            self.generate,
            only_rank=only_rank,
        )

    def _held_out_outputs(self, point: Point) -> Iterator[tuple[ModelOutputs, np.ndarray]]:
        recipe = self.recipe
        folds = adjusting_folds(recipe.task, recipe.learner, self._rows, recipe.tuning, self.seed)
        for fold, held in self._made(folds):
            [(_, _, outputs)] = self._outputs(fold, [point], held)
            with naming_rows(held.views, held.ids):
                outputs.numbers()
            yield outputs, held.labels

    def _adjustments(
        self, held_out: Sequence[tuple[ModelOutputs, np.ndarray]]
    ) -> tuple[Calibration | None, Any]:
        """The learner's calibration, which these outputs are given too, and then its cutoff."""
        task, learner, positive = self.recipe.task, self.recipe.learner, self.recipe.positive
        calibration = task.calibration(learner.calibrate, held_out) if learner.calibrate else None
        for outputs, _ in held_out:
            outputs.calibration = calibration
        rule: Any = learner.threshold
        if isinstance(rule, Bound):
            rule = functools.partial(_merit_of_predictions, with_positive(rule, positive))
        return calibration, None if rule is None else task.cutoff(rule, positive, held_out)

    def _set_free(self, model: Any, point: Point) -> None:
        free = self.recipe.learner.spec.prediction_params
        if setting := {name: value for name, value in point.items() if name in free}:
            model.set_params(**setting)


def _merit(metric: Bound[MetricSpec], value: float | None) -> float:
    """Higher is better, and values that are equal but for round-off are equal."""
    if value is None:
        return -math.inf
    value = value if metric.spec.higher_is_better else -value
    return float(f"{value:.12g}") if metric.spec.in_target_units else round(value, 12)


def _merit_of_predictions(
    metric: Bound[MetricSpec], targets: np.ndarray, predicted: np.ndarray
) -> float:
    return _merit(metric, score(metric, Outputs(predicted), targets))


def _mean(scores: list[float | None]) -> float | None:
    defined = [value for value in scores if value is not None]
    return math.fsum(defined) / len(defined) if defined else None
