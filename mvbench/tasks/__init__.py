"""The tasks. Each owns what differs between kinds of targets, and all other code is shared."""

from mvbench.errors import InputError, suggest
from mvbench.tasks.base import Task
from mvbench.tasks.classification import Classification
from mvbench.tasks.clustering import Clustering
from mvbench.tasks.regression import Regression

CLASSIFICATION, REGRESSION, CLUSTERING = Classification(), Regression(), Clustering()
TASKS: dict[str, Task] = {task.name: task for task in [CLASSIFICATION, REGRESSION, CLUSTERING]}


def task_named(name: str) -> Task:
    """The task that a suite or a stored study names."""
    if name not in TASKS:
        raise InputError(f"no task named '{name}'. {suggest(name, TASKS)}")
    return TASKS[name]


def task_of_estimator(estimator: type) -> str | None:
    """The name of the task whose scikit-learn mixin a class has, if it has one."""
    return next((name for name, task in TASKS.items() if issubclass(estimator, task.mixin)), None)
