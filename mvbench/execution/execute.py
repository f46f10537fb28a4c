"""Computing the pending cells and storing each as it ends."""

import contextlib
import functools
import importlib.util
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import cloudpickle
import joblib
import loky

from mvbench.errors import InputError
from mvbench.execution.folder import LOG_NAME, scratch
from mvbench.execution.pool import Finished, run_locally
from mvbench.execution.rescoring import copy_cells, score_again, score_pools
from mvbench.execution.worker import Task
from mvbench.parameters import TEXT, Count, CountOrNone, check_parameters, number, one_of
from mvbench.planning import describe
from mvbench.planning.keys import RecipeKeys
from mvbench.planning.pending import PendingWork
from mvbench.records import Outcome
from mvbench.store.database import Store


@dataclass(frozen=True)
class Resources:
    """Where cells run, and for how long at most.

    `scheduler` is a Dask scheduler's address. Without one, `jobs` defaults to as many as the cores
    allow, at `threads` for each.
    """

    jobs: CountOrNone = None
    timeout: Annotated[float | None, number(above=0) | one_of(None)] = None
    scheduler: Annotated[str | None, TEXT | one_of(None)] = None
    threads: Count = 1

    def __post_init__(self) -> None:
        check_parameters(Resources, vars(self))
        if self.scheduler is not None and not importlib.util.find_spec("distributed"):
            raise InputError("a scheduler needs Dask: pip install 'dask[distributed]'")

    @property
    def local_workers(self) -> int | None:
        """How many cells run on this machine at once, or None if they run on a cluster."""
        most = max(1, loky.cpu_count() // self.threads)
        return (self.jobs or most) if self.scheduler is None else None


def execute(
    pending: PendingWork, folder: Path, resources: Resources, on_cell: Callable[[Outcome], None]
) -> None:
    """Fill the store in `folder`, which the caller has claimed."""
    plan = pending.plan
    with _executor(resources, folder) as run_tasks, Store(folder, create=True) as store:
        study = describe.study(
            plan.suite,
            plan.records,
            plan.ablations.values(),
            pending.cells,
            plan.scored_by,
            plan.scorers.values(),
        )
        store.begin(study, pending.cells, forget=pending.to_run)
        for key, outcome in pending.known_outcomes.items():
            store.put(key, outcome)
        if plan.suite.reference:
            copy_cells(store, plan.suite.reference, pending.to_copy, plan)
        score_again(store, pending.to_score, plan)
        with scratch(folder) as shared:
            tasks = _pack(pending, shared, resources.threads)
            finished = run_tasks(tasks, shared, tuple(plan.suite.registry.files))
            with contextlib.closing(finished):
                for key, (outcome, predictions) in finished:
                    store.put(key, replace(outcome, scored_by=plan.scored_by), predictions)
                    on_cell(outcome)
        score_pools(store, pending.cells, plan.scorers)


@contextlib.contextmanager
def _executor(resources: Resources, folder: Path) -> Iterator[Callable[..., Finished]]:
    if jobs := resources.local_workers:
        log = folder.resolve() / LOG_NAME
        yield functools.partial(run_locally, jobs=jobs, timeout=resources.timeout, log=log)
    else:
        from mvbench.execution import cluster  # Dask is optional.

        with cluster.connect(str(resources.scheduler)) as client:
            yield functools.partial(cluster.run_on_cluster, client, timeout=resources.timeout)


def _pack(pending: PendingWork, folder: Path, threads: int) -> dict[str, Task]:
    """The jobs as tasks. Each data set is written once to `folder`, each recipe pickled once."""
    jobs = pending.to_run.values()
    for data in {job.data for job in jobs}:
        joblib.dump(pending.plan.datasets[data], folder / data)
    keys = RecipeKeys()
    packed = {
        identity: (cloudpickle.dumps(recipe), keys.code_of(recipe))
        for identity, recipe in {id(job.recipe): job.recipe for job in jobs}.items()
    }
    labels = {
        cell.key: f"{cell.dataset}, {cell.learner}, size {cell.train_size}, split {cell.split}"
        for cell in reversed(pending.selected)
    }
    return {
        job.key: Task(
            job.data, *packed[id(job.recipe)], job.rows, labels[job.key], threads, job.memory
        )
        for job in jobs
    }
