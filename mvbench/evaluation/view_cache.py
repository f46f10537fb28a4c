"""A worker's memory of the generators that it has fitted, for the other cells of their split."""

import contextlib
import io
import pickle
import warnings
from collections.abc import Callable, Hashable
from typing import Any

import cloudpickle
import numpy as np

from mvbench.data.dataset import Dataset
from mvbench.evaluation.pipeline import FittedPipeline
from mvbench.evaluation.recipe import Pipeline

_MOST_BYTES = 200_000_000

FitGenerators = Callable[[Pipeline, Dataset, np.ndarray, int], FittedPipeline]


def fit_generators(
    steps: Pipeline, dataset: Dataset, rows: np.ndarray, seed: int
) -> FittedPipeline:
    """The data set's generators, fitted on these rows."""
    return FittedPipeline(steps, dataset.views[rows], dataset.labels_of(rows), seed)


class ViewCache:
    """`fit_generators`, remembered until the data set, the generators or the seed change.

    No cell may depend on the cells before it. So each gets a copy, with the warnings of the fit,
    and a fit that drew from numpy's global random state is not kept.
    """

    def __init__(self) -> None:
        self._dataset: Dataset | None = None
        self._split: Hashable = None
        self._kept: dict[bytes, tuple[bytes, list[Warning | str]]] = {}

    def __call__(
        self, steps: Pipeline, dataset: Dataset, rows: np.ndarray, seed: int
    ) -> FittedPipeline:
        if not steps:
            return fit_generators(steps, dataset, rows, seed)
        split, key = (cloudpickle.dumps(steps), seed), rows.tobytes()
        if dataset is not self._dataset or split != self._split:
            self._dataset, self._split, self._kept = dataset, split, {}
        if key in self._kept:
            pickled, told = self._kept[key]
        else:
            before = _global_random_state()
            with warnings.catch_warnings(record=True) as caught:
                fitted = fit_generators(steps, dataset, rows, seed)
            told, room = [each.message for each in caught], _MOST_BYTES
            room -= sum(len(each) for each, _ in self._kept.values())
            repeatable = _global_random_state() == before
            pickled = _pickled((fitted, fitted.train), room) if repeatable else b""
        for message in told:
            warnings.warn(message, stacklevel=1)
        if pickled:
            self._kept[key] = pickled, told
            fitted, fitted.train = pickle.loads(pickled)
        return fitted


def _global_random_state() -> bytes:
    return pickle.dumps(np.random.get_state())  # noqa: NPY002


def _pickled(value: Any, room: int) -> bytes:
    """Empty if `value` takes more bytes than `room`, or does not survive pickling."""

    class Bounded(io.BytesIO):
        def write(self, data: Any) -> int:
            if self.tell() + memoryview(data).nbytes > room:
                raise MemoryError
            return super().write(data)

    with contextlib.suppress(Exception):
        cloudpickle.dump(value, file := Bounded())
        pickle.loads(file.getvalue())
        return file.getvalue()
    return b""
