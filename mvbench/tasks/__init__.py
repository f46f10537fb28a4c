"""The tasks. Each owns what differs between kinds of targets, and all other code is shared."""

from mvbench.errors import InputError, suggest
from mvbench.tasks.base import Task
from mvbench.tasks.classification import Classification

CLASSIFICATION = Classification()
_TASKS: dict[str, Task] = {task.name: task for task in [CLASSIFICATION]}


def task_named(name: str) -> Task:
    """The task that a suite or a stored study names."""
    if name not in _TASKS:
        raise InputError(f"no task named '{name}'. {suggest(name, _TASKS)}")
    return _TASKS[name]
