"""Carrying out an agenda: computing its cells and storing each as it ends."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import cloudpickle
import joblib
import loky

from mvbench.parameters import check_parameters, integer, number, one_of
from mvbench.runner.agenda import Agenda
from mvbench.runner.folder import LOG_NAME, scratch
from mvbench.runner.pool import run_locally
from mvbench.runner.worker import Task
from mvbench.store.database import Store
from mvbench.store.records import Outcome


@dataclass(frozen=True)
class Resources:
    """Where cells run, and for how long at most. `jobs` defaults to the number of cores."""

    jobs: Annotated[int | None, integer(at_least=1) | one_of(None)] = None
    timeout: Annotated[float | None, number(above=0) | one_of(None)] = None

    def __post_init__(self) -> None:
        check_parameters(Resources, vars(self))


def execute(
    agenda: Agenda, folder: Path, resources: Resources, on_cell: Callable[[Outcome], None]
) -> None:
    """Fill the store in `folder`, which the caller has claimed."""
    plan = agenda.plan
    with Store(folder, create=True) as store:
        store.begin(plan.study(agenda.cells), agenda.cells, forget=agenda.to_run)
        for key, outcome in plan.settled.items():
            store.put(key, outcome)
        with scratch(folder) as shared:
            finished = run_locally(
                _pack(agenda, shared),
                shared,
                tuple(plan.suite.registry.files),
                jobs=resources.jobs or loky.cpu_count(),
                timeout=resources.timeout,
                log=folder.resolve() / LOG_NAME,
            )
            with contextlib.closing(finished):
                for key, (outcome, predictions) in finished:
                    store.put(key, outcome, predictions)
                    on_cell(outcome)


def _pack(agenda: Agenda, folder: Path) -> dict[str, Task]:
    """The jobs as tasks. Each data set is written once to `folder`, each recipe pickled once."""
    jobs = agenda.to_run.values()
    for data in {job.data for job in jobs}:
        joblib.dump(agenda.plan.datasets[data], folder / data)
    recipes = {id(job.recipe): job.recipe for job in jobs}
    pickled = {identity: cloudpickle.dumps(recipe) for identity, recipe in recipes.items()}
    return {job.key: Task(job.data, pickled[id(job.recipe)], job.rows) for job in jobs}
