"""Tuning and fitting one of a suite's learners on all labelled rows, as a cell does on some."""

import contextlib
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from mvbench.data.dataset import Dataset
from mvbench.errors import InputError
from mvbench.evaluation.faults import part_at_fault, running
from mvbench.evaluation.features import pick_views
from mvbench.evaluation.partition import Partition
from mvbench.evaluation.preflight import Preflight
from mvbench.evaluation.recipe import Bound, Recipe
from mvbench.evaluation.tuning import Tuner
from mvbench.learning.estimators import derive_seed
from mvbench.model.fitted import Model
from mvbench.planning.datasets import load
from mvbench.suite.binding import BoundSuite
from mvbench.suite.sweeps import ablations_of
from mvbench.wording import listed

B = TypeVar("B", bound=Bound[Any])


def fit_model(suite: BoundSuite, dataset: str | None, learner: str | None) -> Model:
    """The named learner, fitted on the named data set. None stands for the suite's only one."""
    entry, tuning = _named(suite, "data set", suite.datasets, dataset), suite.tuning
    if tuning.method == "half-test":
        tuning = replace(tuning, method="cv")
    with _blaming(suite, entry):
        data = load(suite, entry)[0]
        rows = _all_rows(suite, data)
        preflight = Preflight(entry, entry.pipeline, tuning, suite.metrics[0], data, rows)
        learners = list(suite.learners)
        for each in filter(lambda each: each.ablate and learner, suite.learners):
            with contextlib.suppress(InputError):  # It has no ablations on this data set.
                learners += ablations_of(
                    each, pick_views(each, preflight.pipeline.train.views).names
                )
    chosen = _named(suite, "learner", learners, learner)
    recipe = Recipe(chosen, entry.pipeline, tuning, suite.metrics)
    with _blaming(suite, chosen), running(chosen), _seeded(rows.seed):
        preflight.cost(chosen)
        tuned = Tuner(recipe, data, rows.train, rows.validation, rows.unlabeled, rows.seed).tune()
    told = [*suite.warnings, *data.warnings, getattr(tuned.model, "defect_", "")]
    if tuned.trials and tuning is not suite.tuning:
        told.append(
            f"'tune: half-test' needs test rows, and there are none here, so '{chosen.name}' was "
            f"tuned by {tuning.folds}-fold cross-validation."
        )
    if entry.sample and len(data) >= entry.sample:
        told.append(f"Only the 'sample' of {len(data):,} rows was used. Remove the key to use all.")
    for message in filter(None, told):
        warnings.warn(message, stacklevel=3)
    return Model(entry.name, data, chosen, tuned)


def _named(suite: BoundSuite, kind: str, entries: Sequence[B], name: str | None) -> B:
    fitting = [each for each in entries if name in (None, each.name)]
    if len(fitting) == 1:
        return fitting[0]
    problem = f"several {kind}s" if name is None else f"no {kind} named '{name}'"
    names = listed([f"'{each.name}'" for each in entries], limit=40)
    raise InputError(f"{suite.source.label} has {problem}. Name one of: {names}.")


def _all_rows(suite: BoundSuite, data: Dataset) -> Partition:
    """No row is held out, so the only unlabelled ones are the data set's own."""
    seed, train = derive_seed(suite.written.seed, "model"), np.arange(len(data))
    pool = len(data) + np.arange(0 if suite.unlabeled == "none" else len(data.unlabeled or ()))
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
