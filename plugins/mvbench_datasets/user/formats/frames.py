"""A pandas DataFrame in the place of a file."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from mvbench import Matrix
from mvbench.io import Table
from mvbench_datasets.user.formats.source import Numbers, Source
from mvbench_datasets.user.keys import PYTHON


class FrameSource(Source):
    """The frame as its CSV would be read, but numbers become text only where text is asked for.

    `values` has the columns of numbers, and NaN in the others. Messages name a row by its entry in
    the index.
    """

    syntax = PYTHON

    def __init__(self, name: str, frame: Any) -> None:
        names: list[str] = []
        categorical = set()
        self._frame = frame
        self._numeric: dict[int, int] = {}  # Positions in the frame, where a list is one column.
        self._written: dict[int, tuple[Table, int]] = {}
        for position, (heading, dtype) in enumerate(frame.dtypes.items()):
            if dtype.kind in "biuf":
                self._numeric[len(names)] = position
                names.append(str(heading))
                continue
            if dtype.name == "category":
                categorical.add(len(names))
            table = Table.from_frame(name, frame.iloc[:, [position]])
            for at, each in enumerate(table.names or ()):
                self._written[len(names)] = (table, at)
                names.append(each)
        super().__init__(name, names, len(names), frame.index.to_numpy())
        self.categorical = categorical
        numbers = frame.iloc[:, list(self._numeric.values())]
        self.values = np.full((len(self), self.width), np.nan)
        self.values[:, list(self._numeric)] = numbers.to_numpy(float, na_value=np.nan)

    def text(self, column: int) -> np.ndarray:
        if column in self._numeric:
            return Table.from_frame(self.name, self._frame.iloc[:, [self._numeric[column]]]).text(0)
        table, at = self._written[column]
        return table.text(at)

    def numbers(self, column: int) -> Numbers:
        if column in self._numeric:
            return self.values[:, column], np.zeros(len(self), dtype=bool)
        table, at = self._written[column]
        return table.numbers(at)

    def written(self) -> Iterable[int]:
        return self._written

    def matrix(self, columns: np.ndarray, given: Mapping[int, np.ndarray]) -> Matrix:
        block = self.values.take(columns, axis=1)
        for at in np.flatnonzero(np.isin(columns, [*given, *self._written])):
            column = int(columns[at])
            block[:, at] = given[column] if column in given else self.numbers(column)[0]
        return block
