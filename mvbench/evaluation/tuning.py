"""Choosing a grid point. The test rows are not an input here."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mvbench.data.dataset import Dataset
from mvbench.data.rows import Rows
from mvbench.evaluation.fitting import FoldData, Point, Stopwatch, grid_for, split_grid
from mvbench.evaluation.partition import tuning_folds
from mvbench.evaluation.recipe import Recipe
from mvbench.evaluation.scoring import ModelOutputs


@dataclass(frozen=True)
class Tuned:
    """The chosen model, what prepares rows for it, and each grid point's validation score."""

    model: Any
    data: FoldData
    point: Point
    trials: list[tuple[Point, float | None]]
    fit_seconds: float


def tune(
    recipe: Recipe,
    dataset: Dataset,
    *,
    train: np.ndarray,
    validation: np.ndarray,
    unlabeled: np.ndarray,
    seed: int,
) -> Tuned:
    """Fit the learner at the best point of its grid. Ties go to the first."""
    clock, metric = Stopwatch(), recipe.metrics[0]
    data = FoldData(recipe, dataset, train, unlabeled, seed, clock)
    fits, settings = split_grid(recipe.learner, grid_for(recipe.learner, data.views))
    grid = [fit | setting for fit in fits for setting in settings]

    def scored(fold: FoldData, rows: np.ndarray) -> Iterator[tuple[Any, float | None]]:
        """For each point of the grid in turn, its model and its score on `rows`."""
        views, labels = fold.features(rows), np.asarray(dataset.labels[rows])
        for model in fold.fit([fit | settings[0] for fit in fits]):
            for setting in settings:
                _apply(model, setting)
                yield model, ModelOutputs(model, views, fold.classes).metric(metric, labels)

    def merit(score: float | None) -> float:
        if score is None:
            return -math.inf
        return round(score if metric.spec.higher_is_better else -score, 12)

    chosen, best = None, 0
    scores: list[float | None] = []
    if len(grid) > 1 and recipe.tuning.method == "half-test":
        for at, (model, score) in enumerate(scored(data, validation)):
            scores.append(score)
            if chosen is None or merit(score) > merit(scores[best]):
                chosen, best = model, at
        _apply(chosen, settings[best % len(settings)])
    elif len(grid) > 1:
        by_fold = []
        for fitting, choosing in tuning_folds(Rows.of(dataset)[train], recipe.tuning.folds, seed):
            # Further unlabelled rows stay out of a fold along with their group.
            apart = np.append(
                np.full(len(dataset), True), dataset.unlabeled_apart_from(train[choosing])
            )
            seen = unlabeled[apart[unlabeled]]
            fold = FoldData(recipe, dataset, train[fitting], seen, seed, clock)
            by_fold.append([score for _, score in scored(fold, train[choosing])])
        scores = [_mean([fold[at] for fold in by_fold]) for at in range(len(grid))]
        best = max(range(len(grid)), key=lambda at: merit(scores[at]))
    if scores and scores[best] is None:
        warnings.warn(
            f"tuning had no rows on which {metric.name} is defined, so it took the first point",
            stacklevel=1,
        )
    if chosen is None:
        [chosen] = data.fit([grid[best]])
    return Tuned(chosen, data, grid[best], list(zip(grid, scores, strict=False)), clock.seconds)


def _apply(model: Any, setting: Point) -> None:
    if setting:
        model.set_params(**setting)


def _mean(scores: list[float | None]) -> float | None:
    defined = [score for score in scores if score is not None]
    return math.fsum(defined) / len(defined) if defined else None
