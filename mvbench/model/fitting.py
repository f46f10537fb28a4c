"""Tuning and fitting one of a suite's learners on a data set, as a cell does on a split."""

import contextlib
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from mvbench.data.audit import leak_warning
from mvbench.data.dataset import Dataset
from mvbench.data.rows import Rows
from mvbench.errors import InputError, Unsuitable
from mvbench.evaluation.faults import part_at_fault, running
from mvbench.evaluation.features import pick_views
from mvbench.evaluation.partition import Partition
from mvbench.evaluation.preflight import Preflight
from mvbench.evaluation.recipe import Bound, Recipe
from mvbench.evaluation.tuning import Tuner
from mvbench.io.limits import total_memory
from mvbench.learning.estimators import derive_seed
from mvbench.model.fitted import Model
from mvbench.model.saving import versions_behind
from mvbench.planning.datasets import load, splits_to_run
from mvbench.planning.pending import too_large
from mvbench.planning.scorers import positive_class, scorer_for
from mvbench.suite.binding import BoundSuite
from mvbench.suite.sweeps import ablations_of
from mvbench.wording import listed

B = TypeVar("B", bound=Bound[Any])


def fit_model(
    suite: BoundSuite, dataset: str | None, learner: str | None, *, all_rows: bool = False
) -> Model:
    """The named learner, fitted on the named data set. None stands for the suite's only one.

    A test cohort stays out, unless `all_rows`.
    """
    if not suite.task.supervised:
        raise InputError(
            f"{suite.source.label}: {suite.task.name} assigns only the rows that it is fitted on, "
            "so there is no model to keep. Run the suite: clusters.csv has each row's cluster."
        )
    entry, tuning = _named(suite, "data set", suite.datasets, dataset), suite.tuning
    with _blaming(suite, entry):
        data = load(suite, entry)[0]
        rows = _partition(suite, entry.name, data, all_rows)
    if tuning.method == "half-test" and not len(rows.validation):
        tuning = replace(tuning, method="cv")
    metrics = scorer_for(suite, entry, data).metrics
    with _blaming(suite, entry):
        preflight = Preflight(suite.task, entry, entry.pipeline, tuning, metrics[0], data, rows)
        learners = list(suite.learners)
        for each in filter(lambda each: each.ablate and learner, suite.learners):
            with contextlib.suppress(InputError):  # It has no ablations on this data set.
                learners += ablations_of(
                    each, pick_views(each, preflight.pipeline.train.views).names
                )
    chosen = _named(suite, "learner", learners, learner)
    positive = positive_class(suite, entry, data)
    recipe = Recipe(
        suite.task, chosen, entry.pipeline, tuning, metrics, (), positive, entry.label_noise
    )
    with _blaming(suite, chosen), running(chosen), _seeded(rows.seed):
        memory = preflight.cost(chosen).memory
        if memory > total_memory():
            raise Unsuitable(too_large(memory, [memory], total_memory()))
        if leak := leak_warning(entry.name, suite.task.audit(data)):
            warnings.warn(leak, stacklevel=3)
        tuned = Tuner.of(recipe, data, rows).tune()
    told = [*suite.warnings, *data.warnings, getattr(tuned.model, "defect_", "")]
    if left_out := len(data) - len(np.unique(rows.train)):
        told.append(
            f"The test cohort of {left_out:,} rows stays out. To fit on it too, pass --all-rows, "
            "or all_rows=True."
        )
    if tuned.trials and tuning is not suite.tuning:
        told.append(
            f"'tune: half-test' needs test rows, and there are none here, so '{chosen.name}' was "
            f"tuned by {tuning.folds}-fold cross-validation."
        )
    if entry.sample and len(data) >= entry.sample:
        told.append(f"Only the 'sample' of {len(data):,} rows was used. Remove the key to use all.")
    if entry.label_noise:
        told.append(f"'label_noise' changed about {entry.label_noise:.0%} of the labels.")
    for message in filter(None, told):
        warnings.warn(message, stacklevel=3)
    versions = versions_behind([chosen, *chosen.pipeline, *entry.pipeline])
    return Model(entry.name, data, len(rows.train), chosen, tuned, versions)


def _named(suite: BoundSuite, kind: str, entries: Sequence[B], name: str | None) -> B:
    fitting = [each for each in entries if name in (None, each.name)]
    if len(fitting) == 1:
        return fitting[0]
    problem = f"several {kind}s" if name is None else f"no {kind} named '{name}'"
    names = listed([f"'{each.name}'" for each in entries], limit=40)
    raise InputError(f"{suite.source.label} has {problem}. Name one of: {names}.")


def _partition(suite: BoundSuite, name: str, data: Dataset, all_rows: bool) -> Partition:
    """Where a run scores one model on a test cohort, this is that model's split."""
    if all_rows:
        return _without_holding_out(suite, data, np.arange(len(data)))
    if suite.splitter.spec.name == "given" and data.folds is not None:
        first, *others = (split.rows for split in splits_to_run(suite, name, data) if split.rows)
        if all(np.array_equal(each.train, first.train) for each in others):
            return first
    cohort = Rows.of(data).test_cohort
    train = np.arange(len(data)) if cohort is None else np.flatnonzero(~cohort)
    return _without_holding_out(suite, data, train)


def _without_holding_out(suite: BoundSuite, data: Dataset, train: np.ndarray) -> Partition:
    """The only unlabelled rows are the data set's own, less those of the other rows' groups."""
    seed, others = derive_seed(suite.written.seed, "model"), np.setdiff1d(range(len(data)), train)
    pool = len(data) + np.flatnonzero(data.unlabeled_apart_from(others))
    if suite.unlabeled == "none":
        pool = pool[:0]
    if (most := suite.written.protocol.max_unlabeled) is not None:
        pool = np.sort(np.random.default_rng(seed).permutation(pool)[:most])
    return Partition(train, train[:0], train[:0], pool, seed)


@contextlib.contextmanager
def _blaming(suite: BoundSuite, part: Bound[Any]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        with suite.source.blame(*(part_at_fault(error) or part).where):
            raise


@contextlib.contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """For plugins that draw from numpy's global state, which is the caller's too."""
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(state)  # noqa: NPY002
