"""Trying a pairing of data and learner without fitting it, to know beforehand what cannot work."""

import contextlib
import functools
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from mvbench.data.dataset import Dataset
from mvbench.data.sums import row_sums
from mvbench.data.views import Views
from mvbench.errors import InputError, Unsuitable
from mvbench.evaluation.conditions import altered, scored_rows
from mvbench.evaluation.faults import running
from mvbench.evaluation.features import (
    build_learner,
    fit_own_pipeline,
    grid_for,
    pick_views,
    split_point,
)
from mvbench.evaluation.fitting import shared_fits, stops_early
from mvbench.evaluation.grid import Axes, Point, probes, size_of
from mvbench.evaluation.partition import Partition, tuning_folds
from mvbench.evaluation.pipeline import FittedPipeline, Generated
from mvbench.evaluation.recipe import Bound, BoundCondition, BoundLearner, Pipeline, Tuning
from mvbench.evaluation.search import check_ranges, run_search
from mvbench.evaluation.shuffling import Shuffled
from mvbench.evaluation.tuning import adjusting_folds
from mvbench.io.limits import check_memory
from mvbench.learning.adapting import check_trainable
from mvbench.learning.estimators import derive_seed
from mvbench.learning.folds import early_stopping_fold
from mvbench.records import RowSums
from mvbench.specs import DatasetSpec, MetricSpec
from mvbench.tasks import Task


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Drop warnings, which the cells will record, and keep what plugins print off stdout."""
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(sys.stderr):
        yield


def _without_gaps(views: Views) -> Views:
    """A copy with 1 in place of each value that is not finite."""
    copied = views[:]
    for array in copied.arrays:
        if array.ndim == 2:
            values = array.data if sparse.issparse(array) else array
            values[~np.isfinite(values)] = 1
    return copied


@dataclass(frozen=True)
class Cost:
    """How many fits a cell takes, and the bytes that the largest needs.

    `device` is the kind that the learner would choose by itself on this machine, if it chooses.
    """

    fits: int
    memory: float
    device: str


@dataclass
class Preflight:
    """One split of a data set, on which the view generators are tried.

    Its methods raise Unsuitable for a pairing to skip, and other InputErrors for mistakes.
    """

    task: Task
    entry: Bound[DatasetSpec]
    steps: Pipeline
    tuning: Tuning
    metric: Bound[MetricSpec]
    dataset: Dataset
    rows: Partition
    _sums: dict[str, RowSums] = field(default_factory=dict)

    @functools.cached_property
    def pipeline(self) -> FittedPipeline:
        return self._fit_pipeline(self.rows.train)

    def cost(self, learner: BoundLearner) -> Cost:
        """What a cell of this learner takes."""
        device = ""
        memory, n_unlabeled = 0.0, len(self.rows.unlabeled) if learner.spec.unlabeled else 0
        with running(learner):
            first = probes(learner.grid or {})[0]
            views = self._views_for(learner, first)
            self._check_abilities(learner, views)
            axes = grid_for(learner, lambda: views)
            check_ranges(self.tuning.search, axes)
            for point in probes(axes):
                model = build_learner(learner, point, 0)
                self.task.check_learner(learner.spec, model, self.dataset)
                tunes_pipeline = any(
                    v is not first.get(n) for n, v in split_point(learner, point)[0].items()
                )
                own = self._views_for(learner, point) if tunes_pipeline else views
                self._check_gaps(learner, model, own)
                if hasattr(model, "check_views"):
                    model.check_views(own)
                if hasattr(model, "memory_needed"):
                    memory = max(memory, model.memory_needed(own, n_unlabeled))
                if hasattr(model, "automatic_device"):
                    device = device or model.automatic_device()
            calibrated = learner.calibrate is not None
            self.task.check_outputs(model, calibrated, self.metric.spec, self.metric.name)
            if learner.threshold is not None:
                self.task.check_threshold(model, calibrated, learner.threshold, self.dataset)
            return Cost(self._fits(learner, axes), memory, device)

    def try_condition(self, condition: BoundCondition) -> None:
        """Alter the test rows once, to meet the condition's objections."""
        dataset, rows = self.dataset, self.rows
        with _quietly():
            if condition.generated:
                made = scored_rows(dataset, rows, self.pipeline, condition).generated.views
            else:
                test, train = dataset.views[rows.test], dataset.views[rows.train]
                made = altered(condition, test, train, dataset.labels[rows.test], rows.seed)
        self._sums[f"the rows under '{condition.name}'"] = row_sums(made)

    def sums(self) -> dict[str, RowSums]:
        """The sums of the generated rows, and of those under each condition that was tried."""
        with contextlib.suppress(Exception):  # The learners' cells say what failed.
            if self.steps and self._generated:
                return {"the generated rows": row_sums(self._generated.views)} | self._sums
        return self._sums

    def _fits(self, learner: BoundLearner, axes: Axes) -> int:
        rows, seed, searched, fits = (
            self.task.rows(self.dataset, self.rows.train),
            self.rows.seed,
            0,
            1,
        )
        if stops_early(learner):
            early_stopping_fold(rows, seed)
        fits += len(adjusting_folds(self.task, learner, rows, self.tuning, seed))

        def count(points: list[Point]) -> list[float]:
            nonlocal searched
            searched += sum(map(len, shared_fits(learner, points)))
            return [0.0] * len(points)

        if size_of(axes) == 1:
            return fits
        with _quietly():
            run_search(self.tuning.search, learner, axes, seed, count)
        return fits + (searched * self._folds if self.tuning.refits else searched - 1)

    @functools.cached_property
    def _folds(self) -> int:
        """The number of tuning folds, once the generators have been tried on the smallest."""
        train = self.rows.train
        folds = tuning_folds(self.task.rows(self.dataset, train), self.tuning, self.rows.seed)
        if folds:
            smallest = train[min((fitting for fitting, _ in folds), key=np.sum)]
            try:
                self._fit_pipeline(smallest)
            except Unsuitable as error:
                raise Unsuitable(f"in a tuning fold of the {len(train)} rows: {error}") from None
        return len(folds)

    def _fit_pipeline(self, train: np.ndarray) -> FittedPipeline:
        views, labels = self.dataset.views[train], self.dataset.labels_of(train)
        seed = derive_seed(self.rows.seed, "views")
        with _quietly():
            try:
                return FittedPipeline(self.steps, views, labels, seed)
            except Unsuitable:
                raise
            except Exception:
                if not views.is_finite:
                    # Missing values are the cause only if the generators work without them.
                    FittedPipeline(self.steps, _without_gaps(views), labels, seed)
                    self._check_finite(self.dataset.views)
                raise

    def _views_for(self, learner: BoundLearner, point: Point) -> Views:
        made = self.pipeline.train.views
        try:
            views = pick_views(learner, made)
        except InputError as error:
            raise Unsuitable(str(error)) from None
        if not learner.pipeline:
            return views
        with _quietly():
            labels = self.dataset.labels_of(self.rows.train)
            return fit_own_pipeline(learner, point, views, labels, self.rows.seed).train.views

    @functools.cached_property
    def _generated(self) -> Generated | None:
        """All rows after the generators, or None if those fail."""
        own, spare = self.dataset.views, self.dataset.unlabeled
        rows = own if spare is None else own.followed_by(spare)
        if not self.steps:
            return Generated(rows)
        shuffled = Shuffled.of(rows, self.rows.seed, "all")
        try:
            with _quietly():
                made = self.pipeline.transform(shuffled.views)
        except Exception:
            self._check_finite(rows)
            return None  # The cells will meet it, and say what it was.
        return replace(made, views=made.views[shuffled.inverse])

    @functools.cached_property
    def _has_gaps(self) -> bool:
        return self._generated is not None and not self._generated.views.is_finite

    def absent(self) -> dict[str, int]:
        """How many labelled rows lack each generated view, where any do."""
        views = self._generated.views if self._generated else self.pipeline.train.views
        counts = (~views.present[: len(self.dataset)]).sum(axis=0).tolist()
        return {name: count for name, count in zip(views.names, counts, strict=True) if count}

    def fills(self, learner: BoundLearner) -> bool:
        """Whether the learner is given a fill in place of absent views."""
        if not self.absent() or not self._generated:
            return False
        present = pick_views(learner, self._generated.views).present
        return not (present.any(axis=1) if learner.reads_absent_views else present).all()

    def _check_gaps(self, learner: BoundLearner, model: object, train: Views) -> None:
        if learner.pipeline and train.is_finite:
            return  # Its own pipeline may fill the gaps.
        if self._has_gaps and (made := self._generated) and not learner.spec.takes_nan(model):
            views = pick_views(learner, made.views)
            made.blame(views)
            self._check_finite(views)

    def _check_finite(self, views: Views) -> None:
        with running(self.entry):
            self.dataset.check_finite(views)

    def _check_abilities(self, learner: BoundLearner, views: Views) -> None:
        spec, given = learner.spec, views.n_views
        views.check_numeric()
        check_trainable(views)
        if given < spec.min_views:
            raise Unsuitable(f"'{spec.name}' needs at least {spec.min_views} views, not {given}.")
        if spec.max_views is not None and given > spec.max_views:
            raise Unsuitable(f"'{spec.name}' takes at most {spec.max_views} views, not {given}.")
        if views.is_sparse and spec.sparse is False:
            raise Unsuitable(f"'{spec.name}' does not take sparse views.")
        if views.is_sparse and spec.sparse is None:
            remedy = f"'{spec.name}' gets one because its spec does not say `sparse=True`."
            copies = 2 * 8 * len(self.dataset) * views.shape[1]  # Each fit copies it again.
            check_memory(copies, "a dense copy of the sparse views", remedy)
